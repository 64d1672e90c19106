"""`jostle calibrate`: a performer's body, from self-touches or a tape."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle._cli.terminal import progress, say, show
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._contact.calibration.result import Calibration

_UNITS_M = {"": 1.0, "m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, '"': 0.0254}
_LIVE = "Live, from a VMC tracker"
_ASSUMED = "usual for this skeleton and the other measures"


def _tape(meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="LENGTH", help=meaning, rich_help_panel="Tape (such as 0.94, 94cm or 37in)"
    )
    return option


def _live(metavar: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, help=meaning, rich_help_panel=_LIVE
    )
    return option


def calibrate_command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .json to write.")],
    take: Annotated[
        str | None,
        typer.Argument(metavar="TAKE", help="Self-touches like those of builtin:calibration."),
    ] = None,
    clip: Annotated[
        str | None, typer.Option(metavar="NAME", help="The clip, if the take has several.")
    ] = None,
    map_file: Annotated[
        Path | None, typer.Option("--map", metavar="FILE", help="A map for the take.")
    ] = None,
    height: Annotated[str | None, _tape("Floor to crown. Needed if there is no take.")] = None,
    chest: Annotated[str | None, _tape("Girth, level with the nipples.")] = None,
    waist: Annotated[str | None, _tape("Girth, level with the navel.")] = None,
    hips: Annotated[str | None, _tape("Girth, round the buttocks.")] = None,
    thigh: Annotated[str | None, _tape("Girth, a hand's breadth below the crotch.")] = None,
    calf: Annotated[str | None, _tape("Greatest girth.")] = None,
    upper_arm: Annotated[str | None, _tape("Girth, round the relaxed biceps.")] = None,
    head: Annotated[str | None, _tape("Girth, above the brows and over the hair.")] = None,
    hand: Annotated[str | None, _tape("Wrist to the tip of the middle finger.")] = None,
    arm_span: Annotated[str | None, _tape("Fingertip to fingertip, if there is no take.")] = None,
    inseam: Annotated[str | None, _tape("Floor to crotch, if there is no take.")] = None,
    listen: Annotated[
        str | None, _live("[HOST:]PORT", "Prompt for each touch, and record it from this port.")
    ] = None,
    replay: Annotated[
        str | None, _live("FILE", "Play this clip as the tracker, to try it.")
    ] = None,
    countdown: Annotated[float, _live("S", "Time to get ready.")] = 5.0,
    pace: Annotated[float, _live("S", "Time for each touch.")] = 6.0,
    record: Annotated[Path | None, _live("FILE", "Also keep the take, as .bvh or .glb.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the measures and holds, as one JSON object.")
    ] = False,
) -> None:
    """Measure a performer from a take of self-touches, a tape or both, for --source-body."""
    from jostle._api import load, save
    from jostle._api.calibrating import calibrate
    from jostle._io.atomic import check_output, guarding
    from jostle._io.body_file import KIND, check_body_path

    given = {
        **{"height": height, "chest": chest, "waist": waist, "hips": hips, "thigh": thigh},
        **{"calf": calf, "upper_arm": upper_arm, "head": head, "hand": hand},
        **{"arm_span": arm_span, "inseam": inseam},
    }
    tape = {name: _metres(name, text) for name, text in given.items() if text is not None}
    is_live = listen is not None or replay is not None
    if is_live and take is not None:
        raise JostleError("--listen and --replay record a take; leave them out, or the TAKE")
    if record is not None and not is_live:
        raise JostleError("--record keeps a live take; add --listen, or leave it out")
    file = replay if take is None else take
    if file is None and (clip is not None or map_file is not None):
        raise JostleError("--clip and --map are about a file; give a TAKE, or leave them out")
    check_output(output, [file, map_file], KIND)
    check_body_path(output)
    motion = None if file is None else load(file, map=map_file)
    if is_live:
        from jostle._cli.calibrate_live import check_live, recorded

        check_live(tape, countdown, pace, record, motion)
        motion, clip = recorded(listen, motion, clip, countdown, pace), None
        if record is not None:
            with guarding(irreplaceable=replay is None):
                save(motion, record)
    with progress("calibrating") as report:
        result = calibrate(motion, clip=clip, tape=tape, progress=report)
    save(result, output)
    if as_json:
        measures = {name: asdict(measure) for name, measure in result.measures.items()}
        holds = [asdict(held) for held in result.holds]
        print(json.dumps({"output": str(output), "measures": measures, "holds": holds}))
    else:
        show(_table(result))
        say(f"{output}: give it as --source-body, or look at it with `jostle view`")


def _metres(name: str, text: str) -> float:
    found = re.fullmatch(r'\s*(\d+(?:\.\d*|,\d\d?)?|\.\d+)\s*(m|cm|mm|in|"|)\s*', text.lower())
    if found is None:
        raise JostleError(
            f"--{name.replace('_', '-')} {text!r:.40} is not a length; give metres, or name the "
            "unit, as in 0.94, 94cm or 37in"
        )
    return float(found[1].replace(",", ".")) * _UNITS_M[found[2]]


def _table(result: "Calibration") -> list[str]:
    lines = []
    for name, measure in result.measures.items():
        spread = f"+/- {100 * measure.spread_m:.1f}" if measure.spread_m else ""
        places = ", ".join(place.removeprefix(f"{name}, ") for place in measure.evidence)
        why = {"touches": f": {places}", "assumed": f": {_ASSUMED}"}.get(measure.basis, "")
        label = name.replace("_", " ")
        lines.append(f"{label:<10}{100 * measure.metres:6.1f} cm  {spread:<9} {measure.basis}{why}")
    if used := [abs(held.gap_m) for held in result.holds if held.used]:
        lines.append(f"holds used: {len(used)}, at most {100 * max(used):.1f} cm from the skin")
    lines += [
        f"left out: {held.hand} hand at {held.start_s:.1f} s ({held.place}), "
        f"{100 * abs(held.gap_m):.0f} cm {'off' if held.gap_m > 0 else 'inside'} the skin"
        for held in result.holds
        if not held.used
    ]
    return lines
