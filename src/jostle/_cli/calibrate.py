"""`jostle calibrate`: a performer's body, from self-touches or a tape."""

import json
import re
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import progress, say, show
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._contact.calibration.result import Calibration

_UNITS_M = {"": 1.0, "m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, '"': 0.0254}
_USUAL_HEIGHT_M = 1.7
_LIVE = "Live, from a VMC tracker"
_ASSUMED = "usual for this skeleton and the other measures"


_tape = partial(option, metavar="LENGTH", group="Tape (such as 0.94, 94cm or 37in)")


@command(reads=True, writes=True, motions=True)
@argument("take", required=False, help="Self-touches like those of builtin:calibration.")
@option("--output", "-o", type=Path, required=True, help="The .json to write.")
@option("--clip", metavar="NAME", help="The clip, if the take has several.")
@option("--map", "map_file", type=Path, metavar="FILE", help="A map for the take.")
@_tape("--height", help="Floor to crown. Needed if there is no take.")
@_tape("--chest", help="Girth, level with the nipples.")
@_tape("--waist", help="Girth, level with the navel.")
@_tape("--hips", help="Girth, round the buttocks.")
@_tape("--thigh", help="Girth, a hand's breadth below the crotch.")
@_tape("--calf", help="Greatest girth.")
@_tape("--upper-arm", help="Girth, round the relaxed biceps.")
@_tape("--head", help="Girth, above the brows and over the hair.")
@_tape("--hand", help="Wrist to the tip of the middle finger.")
@_tape("--arm-span", help="Fingertip to fingertip, if there is no take.")
@_tape("--inseam", help="Floor to crotch, if there is no take.")
@option(
    "--listen",
    metavar="[HOST:]PORT",
    group=_LIVE,
    help="Prompt for each touch, and record it from this port.",
)
@option("--replay", metavar="FILE", group=_LIVE, help="Play this clip as the tracker, to try it.")
@option("--countdown", default=5.0, metavar="S", group=_LIVE, help="Time to get ready.")
@option("--pace", default=6.0, metavar="S", group=_LIVE, help="Time for each touch.")
@option(
    "--record",
    type=Path,
    metavar="FILE",
    group=_LIVE,
    help="Also keep the take, as .bvh, .glb or .fbx.",
)
@json_option("Print the measures and holds, as one JSON object.")
def calibrate_command(
    output: Path,
    take: str | None,
    clip: str | None,
    map_file: Path | None,
    listen: str | None,
    replay: str | None,
    countdown: float,
    pace: float,
    record: Path | None,
    as_json: bool,
    **lengths: str | None,
) -> None:
    """Measure a performer from a take of self-touches, a tape or both, for --source-body."""
    from jostle._api.calibrating import calibrate
    from jostle._api.loading import load
    from jostle._api.saving import save
    from jostle._io.atomic import guarding
    from jostle._io.body_file import KIND, check_body_path
    from jostle._io.preflight import check_output

    tape = {name: _metres(name, text) for name, text in lengths.items() if text is not None}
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
        from jostle import record_calibration
        from jostle._contact.calibration.tape import check_tape

        # Whatever will be refused must not waste the performance.
        check_tape(tape, _USUAL_HEIGHT_M)
        if record is not None:
            check_output(record, [file, map_file])
            if record.suffix.lower() not in (".bvh", ".glb", ".fbx"):
                raise JostleError(
                    f"{record}: a take cannot be kept so; end the name with .bvh, .glb or .fbx"
                )
        motion = record_calibration(
            listen, replay=motion, clip=clip, countdown=countdown, pace=pace
        )
        clip = None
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
