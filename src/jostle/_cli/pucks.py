"""`jostle pucks`: the game in the browser, and seeded matches with nobody watching."""

from pathlib import Path
from typing import Any

from jostle._cli.declare import (
    Group,
    command,
    json_option,
    no_open_option,
    option,
    port_option,
    split_commas,
)
from jostle._cli.terminal import report, say, tracking
from jostle._core.errors import JostleError


@command()
@port_option(0)
@option("--seed", type=int, metavar="N", help="That of the first match; else it is random.")
@no_open_option
def play_command(**options: Any) -> None:
    """Play a match in the browser, with teammates who talk back, or watch one."""
    from jostle.pucks import play

    play(**options)


@command(writes=True)
@option("--matches", default=1, metavar="N", help="How many to play.")
@option("--seed", default=0, metavar="N", help="That of the first match; each next one adds 1.")
@option("--team-size", default=3, metavar="N", help="Pucks a side: 2 or 3.")
@option("--length", default=180.0, metavar="S", help="Seconds of playing time.")
@option(
    "--opponents",
    default="agents",
    metavar="KIND",
    help="Who plays blue: agents, silent or chasers.",
)
@option(
    "--personalities",
    default="",
    metavar="A,B,...",
    help="One for all, one a teammate, or red's then blue's.",
)
@option("--condition", metavar="NAME", help="full (the default), reaction, none or random.")
@option("--jobs", default=1, metavar="N", help="How many to play at once.")
@option(
    "--replays", "-o", type=Path, metavar="DIR", help="Write replays here, for view and render."
)
@option("--scene", is_flag=True, help="Play the paper's 15-second scene, in each condition.")
@json_option("Print every match, as one JSON object.")
def simulate_command(
    scene: bool,
    condition: str | None,
    seed: int,
    jobs: int,
    replays: Path | None,
    as_json: bool,
    **match: Any,
) -> None:
    """Play seeded matches with nobody watching, and report their statistics."""
    from jostle import pucks

    if scene:
        usual = {each.name: each.default for each in simulate_command.params}
        if not match.items() <= usual.items():
            raise JostleError("--scene has its own cast and length; leave out the match's options")
        report(pucks.scene(condition, seed=seed, replays=replays), as_json)
        return
    match["personalities"] = split_commas(match["personalities"].lower())
    with tracking("playing") as callbacks:
        played = pucks.simulate(
            condition=condition or "full",
            seed=seed,
            jobs=jobs,
            replays=replays,
            **match,
            **callbacks,
        )
    report(played, as_json)
    if replays is not None:
        say(f"replays are in {replays}; watch one with: jostle view {played.matches[0].replay}")


pucks_command = Group("pucks", [play_command, simulate_command], "Play or simulate Soccer Pucks.")
