"""`jostle body`: the built-in mannequin as a file."""

from functools import partial
from pathlib import Path
from typing import Any

import jostle
from jostle._api.choices import PRESET
from jostle._cli.declare import argument, command, option

_factor = partial(option, type=float, metavar="X", group="Proportions (1 is an average adult's)")
_colour = partial(option, metavar="'#RRGGBB'", group="Colours")


@command(writes=True)
@argument("preset", default=PRESET, help="average, heavy, thin, child, giant or cartoon.")
@option("--output", "-o", type=Path, required=True, help="The .glb, .gltf or .fbx to write.")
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
def body_command(output: Path, **options: Any) -> None:
    """Write a rigged, skinned mannequin. Options replace the preset's own values."""
    jostle.save(jostle.body(**options), output)
