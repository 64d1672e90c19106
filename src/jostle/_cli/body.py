"""`jostle body`: the built-in mannequin as a file."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from jostle._core.errors import JostleError


def _factor(meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="X", help=meaning, rich_help_panel="Proportions (1 is an average adult's)"
    )
    return option


def _colour(meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="'#RRGGBB'", help=meaning, rich_help_panel="Colours"
    )
    return option


def body_command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .glb or .gltf to write.")],
    preset: Annotated[
        str,
        typer.Argument(metavar="PRESET", help="average, heavy, thin, child, giant or cartoon."),
    ] = "average",
    height: Annotated[
        float | None, typer.Option(metavar="M", help="Floor to crown, in metres.")
    ] = None,
    arms: Annotated[float | None, _factor("Arm length.")] = None,
    legs: Annotated[float | None, _factor("Leg length.")] = None,
    hands: Annotated[float | None, _factor("Hand size, fingers included.")] = None,
    feet: Annotated[float | None, _factor("Foot size.")] = None,
    thumb: Annotated[float | None, _factor("Thumb length.")] = None,
    index: Annotated[float | None, _factor("Index finger length.")] = None,
    middle: Annotated[float | None, _factor("Middle finger length.")] = None,
    ring: Annotated[float | None, _factor("Ring finger length.")] = None,
    little: Annotated[float | None, _factor("Little finger length.")] = None,
    belly: Annotated[float | None, _factor("Depth of the trunk at the navel.")] = None,
    girth: Annotated[float | None, _factor("Thickness of trunk, neck and limbs.")] = None,
    shoulders: Annotated[float | None, _factor("Shoulder width.")] = None,
    head: Annotated[float | None, _factor("Head size.")] = None,
    skin: Annotated[str | None, _colour("Skin colour.")] = None,
    top: Annotated[str | None, _colour("Colour of the top.")] = None,
    trousers: Annotated[str | None, _colour("Colour of the trousers.")] = None,
    shoes: Annotated[str | None, _colour("Shoe colour.")] = None,
    hair: Annotated[str | None, _colour("Colour of the hair and brows.")] = None,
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
