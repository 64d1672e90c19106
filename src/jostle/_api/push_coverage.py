"""What a library of reactions covers, and what it lacks."""

import math
from dataclasses import asdict
from pathlib import Path

from jostle._api.records import Record
from jostle._core.arguments import checked
from jostle._core.errors import JostleError, worded
from jostle._io.atomic import FilePath, guarding, write_whole
from jostle._motion.reaction_library.chart import coverage_lines, coverage_picture
from jostle._motion.reaction_library.coverage import WantedReaction, comes_from, covered, gaps_deg
from jostle._motion.reaction_library.library import ReactionLibrary
from jostle._motion.reaction_library.reactions import WITHIN_DEG

_LISTED = 40
_LEFT_OUT_LISTED = 8


@checked
def coverage(
    library: ReactionLibrary,
    *,
    within_deg: int = WITHIN_DEG,
    plot: FilePath | None = None,
    overwrite: bool = False,
) -> Record:
    """What `jostle push library` prints: the fields of its `--json`, and its tables as `str`.

    Args:
        library: What `index_reactions` or `load_reactions` returned.
        within_deg: How far a push may be from its reaction.
        plot: A .png in which to draw the coverage.
        overwrite: As for `jostle.save`.

    Returns:
        The `reactions`, what was `left_out`, the share of pushes that is `covered`, the
        `worst_angle_deg` to a reaction, and the fewest `extra_takes` that would cover the rest.

    Raises:
        JostleError: The angle is out of range, or the plot cannot be written.
    """
    takes = library.extra_takes(within_deg=within_deg)
    if plot is not None:
        check_plot_name(plot)
        with guarding(overwrite=overwrite):
            write_whole(plot, coverage_picture(library.reactions, takes, within_deg))
    share = float(covered(library.reactions, within_deg).mean())
    gap_deg = float(gaps_deg(library.reactions).max())
    values = {
        "version": 1,
        "reactions": [asdict(each) for each in library.reactions],
        "left_out": [asdict(each) for each in library.left_out],
        "within_deg": within_deg,
        "covered": round(share, 4),
        "worst_angle_deg": gap_deg if math.isfinite(gap_deg) else None,
        "extra_takes": [asdict(each) for each in takes],
    }
    return Record(values, [*_contents(library), *_gaps(library, takes, within_deg, share, gap_deg)])


def check_plot_name(path: FilePath) -> None:
    if Path(path).suffix.lower() != ".png":
        raise JostleError(f"{path}: the plot is a PNG; give a name that ends in .png")


def _whole() -> str:
    return worded(program="as_json()", command="--json")


def _contents(library: ReactionLibrary) -> list[str]:
    ordered = sorted(library.reactions, key=lambda r: (round(r.level), r.direction_deg % 360))
    lines = ["level   deg  impulse  starts  reaction"] * bool(ordered)
    for each in ordered[:_LISTED]:
        notes = " (a flinch)" * (each.kind == "flinch") + " (cut short)" * each.cut_short
        figures = f"{each.level:5.1f} {each.direction_deg:5} {each.impulse_ns:5.0f} Ns"
        lines.append(f"{figures} {each.start_s:5.2f} s  {each.file}: {each.clip}{notes}")
    if len(ordered) > _LISTED:
        lines.append(f"and {len(ordered) - _LISTED} more; {_whole()} lists them all")
    for title, failed in (("not reactions", False), ("could not be read", True)):
        entries = [each for each in library.left_out if each.failed == failed]
        lines += ["", f"{title}: {len(entries)}"] * bool(entries)
        for entry in entries[:_LEFT_OUT_LISTED]:
            lines.append("  " + ": ".join(filter(None, (entry.file, entry.clip, entry.reason))))
        if len(entries) > _LEFT_OUT_LISTED:
            lines.append(f"  and {len(entries) - _LEFT_OUT_LISTED} more; {_whole()} lists them all")
    return lines


def _gaps(
    library: ReactionLibrary,
    takes: tuple[WantedReaction, ...],
    within_deg: int,
    share: float,
    gap_deg: float,
) -> list[str]:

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
