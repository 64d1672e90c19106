"""`jostle body`: the built-in mannequin as a file."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from jostle._cli.declare import argument, command, option
from jostle._core.errors import JostleError

_factor = partial(option, type=float, metavar="X", group="Proportions (1 is an average adult's)")


_colour = partial(option, metavar="'#RRGGBB'", group="Colours")


@command(writes=True)
@argument("preset", default="average", help="average, heavy, thin, child, giant or cartoon.")
@option("--output", "-o", type=Path, required=True, help="The .glb or .gltf to write.")
@option("--height", type=float, metavar="M", help="Floor to crown, in metres.")
@_factor("--arms", help="Arm length.")
@_factor("--legs", help="Leg length.")
@_factor("--hands", help="Hand size, fingers included.")
@_factor("--feet", help="Foot size.")
@_factor("--thumb", help="Thumb length.")
@_factor("--index", help="Index finger length.")
@_factor("--middle", help="Middle finger length.")
@_factor("--ring", help="Ring finger length.")
@_factor("--little", help="Little finger length.")
@_factor("--belly", help="Depth of the trunk at the navel.")
@_factor("--girth", help="Thickness of trunk, neck and limbs.")
@_factor("--shoulders", help="Shoulder width.")
@_factor("--head", help="Head size.")
@_colour("--skin", help="Skin colour.")
@_colour("--top", help="Colour of the top.")
@_colour("--trousers", help="Colour of the trousers.")
@_colour("--shoes", help="Shoe colour.")
@_colour("--hair", help="Colour of the hair and brows.")
def body_command(
    output: Path,
    preset: str,
    height: float | None,
    arms: float | None,
    legs: float | None,
    hands: float | None,
    feet: float | None,
    thumb: float | None,
    index: float | None,
    middle: float | None,
    ring: float | None,
    little: float | None,
    belly: float | None,
    girth: float | None,
    shoulders: float | None,
    head: float | None,
    skin: str | None,
    top: str | None,
    trousers: str | None,
    shoes: str | None,
    hair: str | None,
) -> None:
    """Write a rigged, skinned mannequin. Options replace the preset's own values."""
    from jostle._api import save
    from jostle._body.mannequin import LOOKS, PRESETS, mannequin

    name = preset.removeprefix("builtin:")
    if name not in PRESETS:
        raise JostleError(f"there is no body preset {preset!r}; choose {', '.join(PRESETS)}")
    options = {
        "height_m": height,
        "arms": arms,
        "legs": legs,
        "hands": hands,
        "feet": feet,
        "thumb": thumb,
        "index": index,
        "middle": middle,
        "ring": ring,
        "little": little,
        "belly": belly,
        "girth": girth,
        "shoulders": shoulders,
        "head": head,
    }
    given = {field: value for field, value in options.items() if value is not None}
    colours = {"skin": skin, "top": top, "trousers": trousers, "shoes": shoes, "hair": hair}
    chosen: dict[str, Any] = {key: value for key, value in colours.items() if value is not None}
    save(mannequin(replace(PRESETS[name], **given), name, replace(LOOKS[name], **chosen)), output)
