"""`jostle push library`: what a folder of reactions covers, and what it lacks."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import progress, show
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._motion.reaction_library.coverage import WantedReaction
    from jostle._motion.reaction_library.library import ReactionLibrary

_LISTED = 40
_LEFT_OUT_LISTED = 8


@command(reads=True, writes=True)
@argument("folder", type=Path, metavar="DIR", help="A folder of reactions, or an index of one.")
@option("--output", "-o", type=Path, metavar="OUT.json", help="Write the index, for an engine.")
@option("--plot", type=Path, metavar="OUT.png", help="Draw the coverage as a picture.")
@option(
    "--clip",
    "clips",
    multiple=True,
    metavar="NAME",
    help="Only this clip, or a pattern such as 'Hit*'.",
)
@option("--within-deg", default=22, metavar="DEG", help="How far a push may be from its reaction.")
@option("--model", type=Path, metavar="FILE", help="Your own model of what viewers accept.")
@option("--map", "map_file", type=Path, metavar="FILE", help="A map for each file that it fits.")
@option("--json", "as_json", is_flag=True, help="Print the reactions and takes as one JSON object.")
def library_command(
    folder: Path,
    output: Path | None,
    plot: Path | None,
    clips: list[str],
    within_deg: int,
    model: Path | None,
    map_file: Path | None,
    as_json: bool,
) -> None:
    """Index a folder of reactions, draw its coverage, and list the fewest takes to complete it."""
    from jostle._api.reactions import index_reactions
    from jostle._io.atomic import write_whole
    from jostle._io.preflight import check_output
    from jostle._motion.reaction_library.chart import coverage_picture
    from jostle._motion.reaction_library.coverage import check_within, covered, gaps_deg
    from jostle._motion.reaction_library.index_file import check_index_name
    from jostle._motion.reaction_library.library import load_reactions

    check_within(within_deg)
    if output is not None:
        check_index_name(output)
    if plot is not None and plot.suffix.lower() != ".png":
        raise JostleError(f"{plot}: the plot is a PNG; give a name that ends in .png")
    for path, kind in ((output, "index"), (plot, "")):
        if path is not None:
            check_output(path, [folder, model, map_file], kind)
    if folder.suffix.lower() == ".json" and not folder.is_dir():
        if clips or model is not None or map_file is not None:
            raise JostleError(f"{folder}: --clip, --model and --map need the folder; give that")
        library = load_reactions(folder)
    else:
        with progress("indexing") as report:
            library = index_reactions(
                folder, clips=clips, model=model, map=map_file, progress=report
            )
    takes = library.extra_takes(within_deg=within_deg)
    if output is not None:
        library.save(output)
    if plot is not None:
        write_whole(plot, coverage_picture(library.reactions, takes, within_deg))

    share = float(covered(library.reactions, within_deg).mean())
    gap_deg = float(gaps_deg(library.reactions).max())
    if as_json:
        values = {
            "version": 1,
            "reactions": [asdict(each) for each in library.reactions],
            "left_out": [asdict(each) for each in library.left_out],
            "within_deg": within_deg,
            "covered": round(share, 4),
            "worst_angle_deg": gap_deg if math.isfinite(gap_deg) else None,
            "extra_takes": [asdict(each) for each in takes],
        }
        print(json.dumps(values, allow_nan=False))
    else:
        show([*_contents(library), *_coverage(library, takes, within_deg, share, gap_deg)])


def _contents(library: "ReactionLibrary") -> list[str]:
    ordered = sorted(library.reactions, key=lambda r: (round(r.level), r.direction_deg % 360))
    lines = ["level   deg  impulse  starts  reaction"] * bool(ordered)
    for each in ordered[:_LISTED]:
        notes = " (a flinch)" * (each.kind == "flinch") + " (cut short)" * each.cut_short
        figures = f"{each.level:5.1f} {each.direction_deg:5} {each.impulse_ns:5.0f} Ns"
        lines.append(f"{figures} {each.start_s:5.2f} s  {each.file}: {each.clip}{notes}")
    if len(ordered) > _LISTED:
        lines.append(f"and {len(ordered) - _LISTED} more; --json lists them all")
    for title, failed in (("not reactions", False), ("could not be read", True)):
        entries = [each for each in library.left_out if each.failed == failed]
        lines += ["", f"{title}: {len(entries)}"] * bool(entries)
        for entry in entries[:_LEFT_OUT_LISTED]:
            lines.append("  " + ": ".join(filter(None, (entry.file, entry.clip, entry.reason))))
        if len(entries) > _LEFT_OUT_LISTED:
            lines.append(f"  and {len(entries) - _LEFT_OUT_LISTED} more; --json lists them all")
    return lines


def _coverage(
    library: "ReactionLibrary",
    takes: tuple["WantedReaction", ...],
    within_deg: int,
    share: float,
    gap_deg: float,
) -> list[str]:
    from jostle._motion.reaction_library.chart import coverage_lines
    from jostle._motion.reaction_library.coverage import comes_from

    lines = ["", *coverage_lines(library.reactions, takes, within_deg), ""]
    lines.append(
        f"{math.floor(100 * share)}% of pushes are within one level and {within_deg} degrees of a "
        "reaction" + (f", and all within {gap_deg:g}." if math.isfinite(gap_deg) else ".")
    )
    if not takes:
        return [*lines, "No more takes are needed."]
    lines.append(f"The fewest takes that cover the rest: {len(takes)}")
    for take in takes:
        options = f"--level {take.level} --direction {take.direction_deg}"
        lines.append(f"  {options:<28}from {comes_from(take.direction_deg)}")
    return [*lines, "Record them, or pass those options to `jostle push react`."]
