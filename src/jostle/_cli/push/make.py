"""`jostle push act` and `jostle push react`: a push and a reaction, made for a body."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle._cli.terminal import say

if TYPE_CHECKING:
    from jostle._core.character import Character

_Body = Annotated[
    str, typer.Argument(metavar="CHARACTER", help="A humanoid's file, or builtin:NAME.")
]
_Output = Annotated[
    Path, typer.Option("--output", "-o", help="The .glb, .gltf, .vrm or .bvh to write.")
]
_Map = Annotated[
    Path | None, typer.Option("--map", metavar="FILE", help="A map that names its joints.")
]
_LEVEL_HELP = "From 1 (very light) to 5 (very heavy); fractions will do."


def act_command(
    character: _Body,
    output: _Output,
    level: Annotated[float, typer.Option(metavar="L", help=_LEVEL_HELP)],
    direction: Annotated[
        float, typer.Option(metavar="DEG", help="The way it faces and pushes: 0 is +Z, 90 is +X.")
    ] = 0.0,
    hand: Annotated[str, typer.Option(metavar="SIDE", help="left or right.")] = "right",
    map_file: _Map = None,
) -> None:
    """Make a character push: it gathers itself, steps in, drives its arm out and recovers."""
    from jostle._api import load
    from jostle._io.save import check_savable
    from jostle._motion.push.act import act

    body = load(character, map=map_file)
    check_savable(body, output)
    _write(act(body, level=level, direction_deg=direction, hand=hand), output)


def react_command(
    character: _Body,
    output: _Output,
    level: Annotated[float | None, typer.Option(metavar="L", help=_LEVEL_HELP)] = None,
    impulse: Annotated[
        float | None, typer.Option(metavar="NS", help="In N·s, in place of --level.")
    ] = None,
    mass: Annotated[
        float | None,
        typer.Option(metavar="KG", help="For --impulse. By default 75, or by height for a child."),
    ] = None,
    direction: Annotated[
        float,
        typer.Option(
            metavar="DEG", help="0 is from behind, 90 from its right, 180 from the front."
        ),
    ] = 0.0,
    map_file: _Map = None,
) -> None:
    """Make a character take a push: it yields, steps to catch itself and settles."""
    from jostle._api import load
    from jostle._io.save import check_savable
    from jostle._motion.push.react import react

    body = load(character, map=map_file)
    check_savable(body, output)
    made = react(body, level=level, impulse_ns=impulse, direction_deg=direction, mass_kg=mass)
    _write(made, output)


def _write(made: "Character", output: Path) -> None:
    from jostle._api import save
    from jostle._core.scene import played
    from jostle._judge.push.levels import level_name

    save(made, output)
    clip = played(made)
    level = clip.labels["level"]
    say(
        f"{output}: clip {made.default_clip!r}, {clip.duration_s:.1f} s, "
        f"level {level:.2g} ({level_name(level)})"
    )
