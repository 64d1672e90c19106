"""A whole batch: find the motions, do what is not up to date, and summarise everything."""

import hashlib
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from jostle._apps.batch.jobs import BUILTIN, Finished, Job, Outcome, Setup
from jostle._apps.batch.naming import as_file, check_apart, plan_jobs
from jostle._apps.batch.ownership import check_result, check_summaries, write_result
from jostle._apps.batch.preflight import packed_setup, try_setup
from jostle._apps.batch.recipes import Recipes
from jostle._apps.batch.rows import Summary, rows_of
from jostle._apps.batch.state import STATE_FOLDER, Made, State, opened_state
from jostle._apps.batch.tables import write_summary
from jostle._apps.batch.worker import on_cores
from jostle._core.errors import JostleError, arg, warn
from jostle._core.workers.pool import core_count
from jostle._io.atomic import DRAFTS
from jostle._io.folders import SUFFIXES, FoundMotions, MotionFile, find_motions
from jostle._io.members import file_and_member


@dataclass(frozen=True)
class Watcher:
    progress: Callable[[float, str], None]
    """Takes the share done of what this run has to do, and a few words on it."""
    say: Callable[[str], None]


@dataclass
class _Tally:
    """What has become of each job so far."""

    watcher: Watcher
    outcomes: dict[Job, Outcome] = field(default_factory=dict)
    current: set[Job] = field(default_factory=set)
    due: int = 0
    failed: int = 0
    shares: dict[Job, float] = field(default_factory=dict)
    compiled: bool = False

    def hear(self, job: Job, kind: str, value: float) -> None:
        if kind == "progress":
            self.shares[job] = value
            self.show()
        elif kind == "compiling" and not self.compiled:
            self.compiled = True
            self.watcher.say("compiling for this machine: first run only, about a minute")

    def show(self) -> None:
        done = len(self.outcomes) - len(self.current)
        words = f"{done} of {self.due}" + (f", {self.failed} failed" if self.failed else "")
        self.watcher.progress((done + sum(self.shares.values())) / self.due, words)


def run_batch(
    given: Sequence[str],
    setup: Setup,
    folder: Path,
    watcher: Watcher,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Summary:
    """The summary is written even when the run is cut short, with the jobs left as pending.

    Raises:
        JostleError: Something that all jobs share is wrong. A bad motion is only a row.
    """
    began = time.monotonic()
    characters = [each.name for each in setup.characters]
    shared = (
        setup.source_body,
        setup.edits,
        setup.layout,
        setup.limits,
        setup.wrinkle_spec,
        *setup.world,
        *setup.maps,
        *setup.character_maps,
    )
    others = [*characters, *(each.name for each in shared if each)]
    found = _find(given, [folder, *others])
    jobs = plan_jobs(found.motions, characters, setup.options.suffix)
    check_apart(folder, jobs, given, [*others, *(each.name for each in found.motions)])
    sides = try_setup(setup)
    named = {each.name for each in found.motions if each.named}
    tally = _Tally(watcher)

    with ExitStack() as stack:
        if scheduler is not None:
            from jostle._apps.batch.cluster import connected, on_cluster

            client = stack.enter_context(connected(scheduler))
        state = stack.enter_context(opened_state(folder))
        check_summaries(folder, state)
        _sweep(folder, jobs)
        recipes = Recipes(setup, sides, state)
        try:
            for done, job in enumerate(() if force else jobs):
                watcher.progress(done / len(jobs), "finding what is up to date")
                if (outcome := _if_current(job, folder, state, recipes)) is not None:
                    tally.outcomes[job] = outcome
                    tally.current.add(job)
            for job in (job for job in jobs if job not in tally.current):
                try:
                    check_result(folder, job.output, state)
                except JostleError as error:
                    tally.outcomes[job] = Outcome(error=str(error))
                    tally.failed += 1
            due = _longest_first([job for job in jobs if job not in tally.outcomes])
            tally.due = len(jobs) - len(tally.current)
            results: Generator[Finished, None, None]
            if scheduler is not None and due:
                results = on_cluster(client, packed_setup(setup, sides), due, watcher.say)
            else:
                results = on_cores(setup, due, workers or core_count(), tally.hear)
            with closing(results):
                for finished in results:
                    job = finished.job
                    tally.outcomes[job] = outcome = _keep(finished, folder, state, recipes)
                    tally.shares.pop(job, None)
                    tally.failed += bool(outcome.error) and (
                        job.motion in named or not outcome.is_still
                    )
                    tally.show()
        finally:
            rows = rows_of(jobs, tally.outcomes, tally.current, characters, found)
            seconds = time.monotonic() - began
            summary = Summary(folder, rows, found.passed_over, setup.options, seconds)
            write_summary(summary, state)
    used = {outcome.map for outcome in tally.outcomes.values()}
    for index, each in enumerate(setup.maps):
        is_faulty = any(each.name in outcome.error for outcome in tally.outcomes.values())
        if index not in used and not is_faulty:
            warn(
                f"{each.name}: it was used for no motion; a character's goes in "
                f"{arg('character_map')}"
            )
    return summary


def _find(given: Sequence[str], leave_out: Sequence[str | Path]) -> FoundMotions:
    paths = [n for n in given if not n.startswith(BUILTIN) and file_and_member(n)[1] is None]
    found = find_motions(paths, [file_and_member(name)[0] for name in leave_out], STATE_FOLDER)
    for name in sorted(set(given) - set(paths)):
        found.motions.append(MotionFile(name, PurePath(as_file(name).name), True))
    if not found.motions:
        raise JostleError(
            next(iter(found.unreadable.values()), None)
            or f"{', '.join(given)}: there is no motion there; give files that end in "
            f"{', '.join(SUFFIXES)}, or folders that hold them"
        )
    return found


def _sweep(folder: Path, jobs: Sequence[Job]) -> None:
    """Removes the drafts that a killed run left."""
    for inner in {"", STATE_FOLDER, *(job.output.rpartition("/")[0] for job in jobs)}:
        with suppress(OSError):
            for draft in (folder / inner).glob(DRAFTS):
                draft.unlink()


def _if_current(job: Job, folder: Path, state: State, recipes: Recipes) -> Outcome | None:
    """Whatever failed, even one clip of many, is tried again."""
    made = state.made.get(job.output)
    if made is None or made.recipe != recipes.of(job, made.outcome.references):
        return None
    if made.sha256 and made.sha256 != state.checksum(folder / job.output):
        return None
    return None if any(clip.error for clip in made.outcome.clips) else made.outcome


def _longest_first(jobs: list[Job]) -> list[Job]:
    """By the size of the file, so that no core is left alone with a long take at the end."""

    def size(job: Job) -> int:
        try:
            return Path(job.motion).stat().st_size
        except (OSError, ValueError):
            return 0

    return sorted(jobs, key=size, reverse=True)


def _keep(finished: Finished, folder: Path, state: State, recipes: Recipes) -> Outcome:
    job, outcome = finished.job, finished.outcome
    if outcome.error and not outcome.is_still:
        return outcome
    path, checksum = None, ""
    if not outcome.is_still:
        path, checksum = folder / job.output, hashlib.sha256(finished.content).hexdigest()
        try:
            write_result(folder, job.output, finished.content, state)
        except JostleError as error:
            return Outcome(error=str(error))
    recipe = recipes.of(job, outcome.references)
    if recipes.changed_meanwhile(job, outcome.references):
        recipe = ""
    state.record(job.output, Made(recipe, checksum, outcome), path)
    return outcome
