"""Matches for a program to run: simulated, scripted, or in the browser. Physics loads on use."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from jostle._api.records import Record
from jostle._api.subjects import listed
from jostle._apps.pucks.replay_file import SUFFIX, encode_replay
from jostle._apps.pucks.scene import paper_scene
from jostle._apps.pucks.settings import CONDITIONS, Settings
from jostle._core.arguments import Progress, check_range, checked, reporter
from jostle._core.errors import arg, worded
from jostle._core.extras import require
from jostle._core.messages import say
from jostle._io.atomic import FilePath, guarding, make_folder, write_whole
from jostle._io.preflight import check_output
from jostle._show.serving import listen, run
from jostle._show.viewer.serve import open_in_browser

_LISTED = 20
_MOST_MATCHES = 1_000_000


@checked
def play(
    *,
    port: int = 0,
    seed: int | None = None,
    no_open: bool = False,
    on_serving: Callable[[str], None] | None = None,
) -> None:
    """Serve the game to this machine's browser, to play or to watch. It returns at Ctrl+C.

    Args:
        port: The port; 0 takes a free one.
        seed: That of the first match. By default it is random.
        no_open: Do not start a browser.
        on_serving: Called with the page's address, which otherwise goes to standard error.

    Raises:
        JostleError: The port is taken, or the pucks extra is missing.
    """
    check_range("port", port, 0, 65535)
    for module in ("pymunk", "starlette", "uvicorn", "websockets"):
        require(module, "pucks", "Soccer Pucks")
    from jostle._apps.pucks.web.app import game_app
    from jostle._apps.pucks.web.table import Table

    app, listener = game_app(Table(seed)), listen(port=port)
    with listener.socket:
        if on_serving is None:
            say(f"playing at {listener.url} (Ctrl+C stops it)")
        else:
            on_serving(listener.url)
        if not no_open:
            open_in_browser(listener.url)
        run(app, listener)


@checked
def simulate(
    matches: int = 1,
    *,
    seed: int = 0,
    team_size: int = 3,
    length: float = 180.0,
    opponents: str = "agents",
    personalities: str | Sequence[str] = (),
    condition: str = "full",
    jobs: int = 1,
    replays: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    status: Callable[[str], None] | None = None,
) -> Record:
    """Play seeded matches with nobody watching, and report their statistics.

    Args:
        matches: How many to play.
        seed: That of the first match; each next one adds 1.
        team_size: Pucks a side: 2 or 3.
        length: Seconds of playing time.
        opponents: Who plays blue: "agents", "silent" or "chasers".
        personalities: One for all, one a teammate, or red's and then blue's.
        condition: One of `CONDITIONS`. It changes what is shown, and never the play.
        jobs: How many to play at once. The results are the same.
        replays: A folder in which to write replays, for `jostle.view` and `jostle.render`.
        overwrite: As for `jostle.save`.
        progress: Called after each match with the share done, from 0 to 1.
        status: Called just before it with a few words, such as "3 of 40".

    Returns:
        The `settings`, the `totals` and each of the `matches`. Pairs are red's, then blue's.

    Raises:
        JostleError: A setting is out of range, or the pucks extra is missing.
    """
    require("pymunk", "pucks", "Soccer Pucks")
    from jostle._apps.pucks.simulate import play_all, totals

    check_range("matches", matches, 1, _MOST_MATCHES)
    check_range("jobs", jobs, 1)
    sides, cast = ("agents", opponents), tuple(listed(personalities))
    first = Settings(int(team_size), float(length), int(seed), condition, sides, cast)
    every = [replace(first, seed=first.seed + number) for number in range(matches)]
    results, rows, report = [], [], reporter(progress, status)
    with guarding(overwrite=overwrite):
        _prepare(replays, [f"match-{each.seed}" for each in every])
        for result, data in play_all(every, jobs, replays is not None):
            results.append(result)
            row = asdict(result)
            del row["counts"]
            rows.append(row | result.counts | _keep(data, replays, f"match-{result.seed}"))
            report(len(results) / matches, f"{len(results)} of {matches}")
    settings = {
        "team_size": first.team_size,
        "length_s": first.length_s,
        "condition": condition,
        "opponents": opponents,
        "personalities": first.cast,
    }
    summary = totals(results)
    values = {"version": 1, "settings": settings, "totals": summary, "matches": rows}
    return Record(values, _lines(rows, summary, opponents))


@checked
def scene(
    condition: str | None = None,
    *,
    seed: int = 0,
    replays: FilePath | None = None,
    overwrite: bool = False,
) -> Record:
    """Play the paper's 15-second scene. The play is the same in every condition.

    Args:
        condition: One of `CONDITIONS`. By default, each of them.
        seed: It picks the random gestures.
        replays: As for `simulate`, and so is `overwrite`.

    Returns:
        `matches`, each with its `seed`, `condition`, `score` and, if it was kept, `replay`.

    Raises:
        JostleError: There is no such condition, or the pucks extra is missing.
    """
    Settings(seed=seed, condition=condition or "full")  # it refuses what will not do
    conditions = CONDITIONS if condition is None else [condition]
    rows, lines = [], []
    with guarding(overwrite=overwrite):
        _prepare(replays, [f"scene-{name}" for name in conditions])
        for name in conditions:
            replay = paper_scene(name, seed)
            kept = _keep(encode_replay(replay), replays, f"scene-{name}")
            score = replay.score_at(replay.duration_s)
            rows.append({"seed": seed, "condition": name, "score": score, **kept})
            hint = f"add {arg('replays', 'DIR')} to keep it"
            lines.append(f"{name}: {kept.get('replay', hint)}")
            lines += [f"  {event.time_s:4.1f} s  {event.text}" for event in replay.events]
    return Record({"version": 1, "matches": rows}, lines)


def _prepare(folder: FilePath | None, stems: list[str]) -> None:
    if folder is not None:
        make_folder(folder)
        for stem in stems:
            check_output(Path(folder, stem + SUFFIX))


def _keep(data: bytes | None, folder: FilePath | None, stem: str) -> dict[str, Any]:
    if data is None or folder is None:
        return {}
    write_whole(path := Path(folder, stem + SUFFIX), data)
    return {"replay": str(path)}


def _lines(rows: list[dict[str, Any]], summary: dict[str, Any], opponents: str) -> list[str]:
    lines = ["seed {}: Red {}, Blue {}".format(r["seed"], *r["score"]) for r in rows[:_LISTED]]
    if len(rows) > _LISTED:
        whole = worded(program="`matches`", command="--json")
        lines.append(f"and {len(rows) - _LISTED} more; {whole} lists them all")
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
