"""`jostle push act` and `jostle push react`: a push and a reaction, made for a body."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli.clip_options import springs_option
from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say

if TYPE_CHECKING:
    from jostle._core.character import Character

_body_argument = argument("character", help="A humanoid's file, or builtin:NAME.")
_output_option = option(
    "--output", "-o", type=Path, required=True, help="The .glb, .gltf, .fbx, .vrm or .bvh to write."
)
_map_option = option(
    "--map", "map_file", type=Path, metavar="FILE", help="A map that names its joints."
)
_LEVEL_HELP = "From 1 (very light) to 5 (very heavy); fractions will do."


@command(reads=True, writes=True, motions=True)
@_body_argument
@_output_option
@option("--level", type=float, required=True, metavar="L", help=_LEVEL_HELP)
@option(
    "--direction",
    "direction_deg",
    default=0.0,
    metavar="DEG",
    help="The way it faces and pushes: 0 is +Z, 90 is +X.",
)
@option("--hand", default="right", metavar="SIDE", help="left, right or both.")
@option("--aim", metavar="PLACE", help="Such as belly; by default the shoulder.")
@springs_option
@_map_option
def act_command(**options: Any) -> None:
    """Make a character push: it gathers itself, steps in, drives its arm out and recovers."""
    from jostle._motion.push.act import act

    _make(act, **options)


@command(reads=True, writes=True, motions=True)
@_body_argument
@_output_option
@option("--level", type=float, multiple=True, metavar="L", help=_LEVEL_HELP + " From 6 it falls.")
@option(
    "--impulse",
    "impulse_ns",
    type=float,
    multiple=True,
    metavar="NS",
    help="In N·s, in place of --level.",
)
@option(
    "--mass",
    "mass_kg",
    type=float,
    metavar="KG",
    help="For --impulse. By default 75, or by height for a child.",
)
@option(
    "--direction",
    "direction_deg",
    type=float,
    multiple=True,
    metavar="DEG",
    help="0, the default, is from behind, 90 from its right, 180 from the front.",
)
@option(
    "--at",
    type=float,
    multiple=True,
    metavar="S",
    help="Push it then, in its own clip. Repeat it, and --level or --direction, for more pushes.",
)
@option("--clip", metavar="NAME", help="Which clip, for --at.")
@option("--place", metavar="PLACE", help="Where on its body, such as 'left shoulder'.")
@option("--braced", is_flag=True, help="It sees the push coming.")
@option(
    "--library",
    type=Path,
    metavar="DIR",
    help="A folder of reactions or its index, whose best clip plays if viewers would accept it.",
)
@option("--world", multiple=True, metavar="FILE", help="A set, at whose walls it stops.")
@springs_option
@_map_option
def react_command(library: Path | None, **options: Any) -> None:
    """Make a character take a push, standing or in mid-clip: it yields, steps and carries on."""
    from jostle.push import index_reactions, load_reactions, react

    if library is not None:
        is_index = library.suffix.lower() == ".json" and not library.is_dir()
        options["library"] = (load_reactions if is_index else index_reactions)(library)
        options["on_match"] = lambda match: say(str(match))
    _make(react, **{name: value for name, value in options.items() if value not in ((), [])})


def _make(
    make: Callable[..., "Character"],
    character: str,
    output: Path,
    map_file: Path | None,
    **push: Any,
) -> None:
    from jostle._api.loading import load
    from jostle._api.saving import save
    from jostle._core.scene import played
    from jostle._io.save import check_savable
    from jostle._judge.push.levels import level_name

    body = load(character, map=map_file)
    check_savable(body, output)
    made = make(body, **push)
    save(made, output)
    clip = played(made)
    level = clip.labels["level"]
    say(
        f"{output}: clip {made.default_clip!r}, {clip.duration_s:.1f} s, "
        f"level {level:.2g} ({level_name(level)})"
    )
