"""`jostle pucks simulate`: seeded matches, their statistics and their replays."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli.declare import command, option
from jostle._cli.terminal import progress, say, show
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._apps.pucks.tally import Result

_LISTED = 20
_MOST_MATCHES = 1_000_000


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
@option("--json", "as_json", is_flag=True, help="Print every match, as one JSON object.")
def simulate_command(
    matches: int,
    seed: int,
    team_size: int,
    length: float,
    opponents: str,
    personalities: str,
    condition: str | None,
    jobs: int,
    replays: Path | None,
    scene: bool,
    as_json: bool,
) -> None:
    """Play seeded matches with nobody watching, and report their statistics."""
    from jostle._core.extras import require

    require("pymunk", "pucks", "Soccer Pucks")
    from jostle._apps.pucks.settings import Settings
    from jostle._apps.pucks.simulate import play_all, totals

    if not 1 <= matches <= _MOST_MATCHES:
        raise JostleError(f"--matches {matches}: give a number from 1 to {_MOST_MATCHES}")
    if jobs < 1:
        raise JostleError(f"--jobs {jobs}: nothing would run; give 1 or more")
    names = tuple(name.strip().lower() for name in personalities.split(",") if name.strip())
    first = Settings(team_size, length, seed, condition or "full", ("agents", opponents), names)
    if scene:
        if matches != 1 or first != Settings(seed=seed, condition=first.condition):
            raise JostleError("--scene has its own cast and length; leave out the match's options")
        _scene(condition, seed, replays, as_json)
        return

    from dataclasses import replace

    every = [replace(first, seed=seed + number) for number in range(matches)]
    _prepare(replays, [f"match-{each.seed}" for each in every])
    results, rows = [], []
    with progress("playing") as report:
        for result, data in play_all(every, jobs, replays is not None):
            results.append(result)
            rows.append(_row(result) | _keep(data, replays, f"match-{result.seed}"))
            report(len(results) / matches, f"{len(results)} of {matches}")
    summary = totals(results)
    if as_json:
        settings = {
            "team_size": team_size,
            "length_s": length,
            "condition": first.condition,
            "opponents": opponents,
            "personalities": list(first.cast),
        }
        print(json.dumps({"version": 1, "settings": settings, "totals": summary, "matches": rows}))
    else:
        show(_lines(results, summary, opponents))
    if replays is not None:
        say(f"replays are in {replays}; watch one with: jostle view {rows[0]['replay']}")


def _scene(condition: str | None, seed: int, folder: Path | None, as_json: bool) -> None:
    from jostle._apps.pucks.replay_file import encode_replay
    from jostle._apps.pucks.scene import paper_scene
    from jostle._apps.pucks.settings import CONDITIONS

    conditions = CONDITIONS if condition is None else [condition]
    _prepare(folder, [f"scene-{name}" for name in conditions])
    rows, lines = [], []
    for name in conditions:
        replay = paper_scene(name, seed)
        row = {"seed": seed, "condition": name, "score": replay.score_at(replay.duration_s)}
        rows.append(row | _keep(encode_replay(replay), folder, f"scene-{name}"))
        lines.append(f"{name}: {rows[-1].get('replay', 'add --replays DIR to keep it')}")
        lines += [f"  {event.time_s:4.1f} s  {event.text}" for event in replay.events]
    if as_json:
        print(json.dumps({"version": 1, "matches": rows}))
    else:
        show(lines)


def _prepare(folder: Path | None, stems: list[str]) -> None:
    from jostle._apps.pucks.replay_file import SUFFIX
    from jostle._io.preflight import check_output

    if folder is None:
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise JostleError(
            f"{folder}: it cannot be made a folder ({error.strerror}); choose another for --replays"
        ) from None
    for stem in stems:
        check_output(folder / f"{stem}{SUFFIX}")


def _keep(data: bytes | None, folder: Path | None, stem: str) -> dict[str, Any]:
    from jostle._apps.pucks.replay_file import SUFFIX
    from jostle._io.atomic import write_whole

    if data is None or folder is None:
        return {}
    path = folder / f"{stem}{SUFFIX}"
    write_whole(path, data)
    return {"replay": str(path)}


def _row(result: "Result") -> dict[str, Any]:
    from dataclasses import asdict

    row = asdict(result)
    del row["counts"]
    return row | result.counts


def _lines(results: "list[Result]", summary: dict[str, Any], opponents: str) -> list[str]:
    lines = [f"seed {r.seed}: Red {r.score[0]}, Blue {r.score[1]}" for r in results[:_LISTED]]
    if len(results) > _LISTED:
        lines.append(f"and {len(results) - _LISTED} more; --json lists them all")
    lines += ["", f"{'in all':<18}{'Red (agents)':>14}{f'Blue ({opponents})':>16}"]
    for name, pair in summary.items():
        if isinstance(pair, list):
            shares = name in ("possession", "pass_completion")
            red, blue = ("-" if v is None else f"{v:.0%}" if shares else str(v) for v in pair)
            lines.append(f"{name.replace('_', ' '):<18}{red:>14}{blue:>16}")
    off = summary["steps_off_pitch"]
    return [
        *lines,
        "",
        f"Draws: {summary['draws']}. Longest stall: {summary['longest_stall_s']:.1f} s. "
        + (f"The ball was off the pitch for {off} steps." if off else "The ball stayed in."),
    ]
