"""The summary of a batch: a row for each clip on each character, worst first."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from jostle._apps.batch.jobs import ClipResult, Job, Options, Outcome
from jostle._apps.batch.naming import SUMMARY_CSV, SUMMARY_HTML
from jostle._io.folders import FoundMotions

STATUSES = ("failed", "pending", "flawed", "warned", "clean", "skipped")
"""From worst to best."""
_NO_CLIP = ClipResult("")


@dataclass(frozen=True)
class Row:
    status: str
    motion: str
    character: str
    output: str = ""
    """From the output folder; empty if this clip was not written."""
    clip: ClipResult = _NO_CLIP
    error: str = ""
    warnings: tuple[str, ...] = ()
    up_to_date: bool = False
    """An earlier run made it."""

    @property
    def full_error(self) -> str:
        """It starts with the motion's path, since a name alone may be in many folders."""
        name = Path(self.motion).name
        return f"{self.motion}: " + self.error.removeprefix(f"{self.motion}: ").removeprefix(
            f"{name}: "
        )

    @property
    def reasons(self) -> list[str]:
        """Worst first."""
        faults = [f"{f.start_s:.2f} to {f.end_s:.2f} s: {f.message}" for f in self.clip.faults]
        return [*filter(None, [self.error]), *faults, *self.warnings]


@dataclass(frozen=True)
class Summary:
    folder: Path
    rows: list[Row]
    passed_over: list[str]
    options: Options
    seconds: float

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(row.status for row in self.rows)
        return {status: found[status] for status in STATUSES}

    @property
    def up_to_date(self) -> int:
        return sum(row.up_to_date for row in self.rows if row.output)

    @property
    def exit_status(self) -> int:
        if self.counts["failed"]:
            return 2
        # A clip that could not be checked has not passed.
        unpassed = (row.output and row.clip.check_errors != 0 for row in self.rows)
        return int(self.options.check and any(unpassed))


def rows_of(
    jobs: Sequence[Job],
    outcomes: Mapping[Job, Outcome],
    current: Container[Job],
    characters: Sequence[str],
    found: FoundMotions,
) -> list[Row]:
    """The order does not depend on which job finished first."""
    named = {motion.name for motion in found.motions if motion.named}
    rows = [Row("failed", name, "", error=error) for name, error in found.unreadable.items()]
    for job in jobs:
        outcome, character = outcomes.get(job), characters[job.character]
        if outcome is None:
            rows.append(Row("pending", job.motion, character, error="the run ended before it"))
        elif outcome.is_still and job.motion not in named:
            rows.append(Row("skipped", job.motion, character, error="it holds no animation"))
        elif outcome.error:
            rows.append(Row("failed", job.motion, character, error=outcome.error))
        else:
            rows += _clip_rows(job, character, outcome, job in current)
    return sorted(rows, key=lambda r: (STATUSES.index(r.status), -r.clip.badness, -len(r.warnings)))


def _clip_rows(job: Job, character: str, outcome: Outcome, is_current: bool) -> Iterator[Row]:
    for clip in outcome.clips:
        if clip.error:
            yield Row("failed", job.motion, character, clip=clip, error=clip.error)
            continue
        # A warning about another clip of the file is not this one's.
        others = [f"clip {each.name!r}" for each in outcome.clips if each is not clip]
        said = tuple(text for text in outcome.warnings if not any(o in text for o in others))
        flaws = clip.touches_missed if clip.check_errors is None else clip.check_errors
        status = "flawed" if flaws else "warned" if said or clip.check_warnings else "clean"
        yield Row(status, job.motion, character, job.output, clip, "", said, is_current)


def row_values(row: Row) -> dict[str, object]:
    """As `--json` and the page have it. The CSV has the same columns, up to `badness`."""
    clip, is_made = row.clip, bool(row.output)
    figures = {
        "frames": clip.frames,
        "fps": round(clip.fps, 3),
        "duration_s": round(clip.duration_s, 3),
        "touches": clip.touches,
        "touches_missed": clip.touches_missed,
        "worst_miss_m": round(clip.worst_miss_m, 4),
        "check_errors": clip.check_errors,
        "check_warnings": clip.check_warnings,
        "badness": round(clip.badness, 2),
    }
    return {
        "status": row.status,
        "motion": row.motion,
        "clip": clip.name or None,
        "character": row.character,
        "output": row.output or None,
        "up_to_date": row.up_to_date,
        **(figures if is_made else dict.fromkeys(figures)),
        "error": row.error or None,
        "faults": [
            asdict(each) | {"start_s": round(each.start_s, 3), "end_s": round(each.end_s, 3)}
            for each in clip.faults
        ],
        "warnings": list(row.warnings),
    }


def as_json_object(summary: Summary) -> dict[str, object]:
    return {
        "version": 1,
        "folder": str(summary.folder),
        "csv": str(summary.folder / SUMMARY_CSV),
        "html": str(summary.folder / SUMMARY_HTML),
        "checked": summary.options.check,
        "counts": summary.counts,
        "up_to_date": summary.up_to_date,
        "seconds": round(summary.seconds, 2),
        "results": [row_values(row) for row in summary.rows],
        "passed_over": summary.passed_over,
    }
