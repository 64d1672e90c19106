"""The options that the commands which make clips share, each declared once."""

from pathlib import Path
from typing import Any, get_args

import click

from jostle._api.choices import (
    METHOD,
    ROOT_MOTION,
    Method,
    RootMotion,
)
from jostle._cli.declare import option

_LOOPS = {"auto": None, "yes": True, "no": False}


method_option = option(
    "--method",
    type=click.Choice(get_args(Method)),
    default=METHOD,
    help="contact keeps touches; direct only copies rotations.",
)
fps_option = option("--fps", type=float, metavar="N", help="Frame rate; the motion's by default.")
keep_height_option = option(
    "--keep-height", is_flag=True, help="Leave the body at the motion's height, even in mid-air."
)
events_option = option(
    "--events", type=Path, metavar="FILE", help="Write the footsteps and grabs to this .json too."
)
springs_option = option(
    "--no-springs",
    "springs",
    is_flag=True,
    callback=lambda _, __, is_given: not is_given,
    help="Leave hair, skirts and tails still, for an engine's own physics.",
)
_WORLD = (
    option(
        "--world",
        multiple=True,
        metavar="FILE",
        callback=lambda _, __, value: list(value) or None,
        help="A set in the motion's space: glTF, FBX or OBJ. It may be repeated.",
    ),
    option("--with-world", is_flag=True, help="Write the set into the output too."),
)
_RESULT = (
    fps_option,
    option(
        "--loop",
        type=click.Choice(list(_LOOPS)),
        default="auto",
        callback=lambda _, __, value: _LOOPS[value],
        help="Whether the result must loop; auto looks at the motion.",
    ),
    option(
        "--root-motion",
        type=click.Choice(get_args(RootMotion)),
        default=ROOT_MOTION,
        help="Keep the travel on the hips, take it out, or give it and the turning to a root bone.",
    ),
    keep_height_option,
    springs_option,
    option("--animation-only", is_flag=True, help="Write the bones and new clips, with no meshes."),
    option(
        "--key-error-mm",
        type=float,
        metavar="MM",
        help="Drop keys while no joint or skin moves by more than this. Try 1.",
    ),
    option("--wrinkles", is_flag=True, help="Fold the clothes too, as `jostle wrinkle` does."),
    option("--wrinkle-spec", type=Path, metavar="FILE", help="Fold the clothes as this spec says."),
)


def world_options(function: Any) -> Any:
    return _WORLD[0](_WORLD[1](function))


def result_options(function: Any) -> Any:
    """Those that shape what is written, in the order that the help lists them."""
    for each in reversed(_RESULT):
        function = each(function)
    return function
