"""`batch`: files and folders of motions onto several characters."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from jostle._api.choices import (
    FORMAT,
    METHOD,
    ROOT_MOTION,
    TIMEOUT_S,
    Format,
    Method,
    RootMotion,
)
from jostle._api.records import Record
from jostle._api.subjects import listed
from jostle._apps.batch.jobs import Input, Options, Setup
from jostle._apps.batch.rows import Summary, as_json_object
from jostle._apps.batch.run import Watcher, run_batch
from jostle._body.positions.layouts import NAMES as LAYOUTS
from jostle._core.arguments import Progress, checked, reporter
from jostle._core.errors import JostleError, arg, names_flags
from jostle._io.arrays.stated import stated, stating
from jostle._io.atomic import FilePath, guarding
from jostle._io.folders import identity
from jostle._io.uris import allowing_outside, outside_allowed


class Batch(Record):
    """How a `batch` went: the object that `jostle batch --json` prints."""

    folder: str
    """Where the results are."""
    csv: str
    """The summary as a table."""
    html: str
    """The summary as a page."""
    checked: bool
    """Whether the results were ranked by `check`."""
    counts: Record
    """How many results have each status: failed, pending, flawed, warned, clean and skipped."""
    up_to_date: int
    """How many an earlier run had made."""
    seconds: float
    """How long it took."""
    results: tuple[Record, ...]
    """One for each clip on each character, worst first. Each has `status`, `motion`, `clip`,
    `character`, `output`, `error`, `faults`, `warnings` and the table's figures."""
    passed_over: tuple[str, ...]
    """What the folders hold that is no motion."""
    _summary: Summary

    @property
    def passed(self) -> bool:
        """Whether the command would exit with 0: no job failed, and no clip failed `check`."""
        return not self._summary.exit_status


@checked
def batch(
    motions: FilePath | Sequence[FilePath],
    onto: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    format: Format = FORMAT,
    check: bool = False,
    limits: FilePath | None = None,
    force: bool = False,
    timeout: float = TIMEOUT_S,
    method: Method = METHOD,
    clip: str | None = None,
    start: float = 0.0,
    end: float | None = None,
    fps: float | None = None,
    loop: bool | None = None,
    root_motion: RootMotion = ROOT_MOTION,
    keep_height: bool = False,
    springs: bool = True,
    animation_only: bool = False,
    key_error_mm: float | None = None,
    wrinkles: bool = False,
    wrinkle_spec: FilePath | None = None,
    source_body: FilePath | None = None,
    map: FilePath | Sequence[FilePath] | None = None,
    character_map: FilePath | Sequence[FilePath] | None = None,
    edits: FilePath | None = None,
    world: FilePath | Sequence[FilePath] | None = None,
    with_world: bool = False,
    source_fps: float | None = None,
    layout: FilePath | None = None,
    smpl_model: FilePath | None = None,
    allow_outside: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    status: Callable[[str], None] | None = None,
    log: Callable[[str], None] | None = None,
) -> Batch:
    """Put many motions on several characters, on all cores. Call it again to resume or update.

    Other processes do the work, and what is up to date is told from the files, so every input is
    a path or `builtin:NAME`. A motion that fails is a row of the result, and raises nothing.

    Args:
        motions: Files, folders or built-ins.
        onto: The characters.
        output: The folder for the results and their summary.
        jobs: How many at once; one a core by default.
        scheduler: The address of a Dask cluster to run on instead.
        format: What to write.
        check: Rank the results by `check`.
        limits: A file of your own limits for that.
        force: Redo what is up to date too.
        timeout: Fail a job that makes no progress for so many seconds.
        method: As for `retarget`, and so are `start`, `end`, `fps`, `loop`, `root_motion`,
            `keep_height`, `springs` and `edits`.
        clip: Take only this clip of each file; all by default.
        animation_only: As for `save`, and so are `key_error_mm` and `overwrite`.
        wrinkles: Fold the clothes too, as `wrinkle` does.
        wrinkle_spec: Fold them as this file says.
        source_body: A character shaped like the performers.
        map: Map files, each for the motions that it fits.
        character_map: Map files, each for the bodies that it fits.
        world: The files of a set that all the motions are played in, as for `retarget`.
        with_world: Save the set in each result.
        allow_outside: As for `load`, and so are `source_fps`, `layout` and `smpl_model`.
        progress: Called now and then with the share done, from 0 to 1.
        status: Called just before it with a few words, such as "3 of 40, 1 failed".
        log: Called with a line of news, such as that the cluster has no workers yet.

    Raises:
        JostleError: Something that all the jobs share is wrong.
    """
    if jobs is not None and scheduler is not None:
        raise JostleError(
            f"{arg('jobs')} is for this machine, and {arg('scheduler')} for a cluster; give one"
        )
    if jobs is not None and jobs < 1:
        raise JostleError(f"{arg('jobs', jobs)}: nothing would run; give 1 or more")
    files, characters = _inputs(motions), _inputs(onto)
    if not (files and characters):
        raise JostleError("a batch needs a motion and a character; give one of each at the least")

    report = reporter(progress, status)

    with stating(source_fps, layout, smpl_model):
        said = stated()
    is_known = said.layout is None or said.layout.lower() in LAYOUTS
    with guarding(overwrite=overwrite), allowing_outside(allow_outside):
        # Plain floats, since these go into JSON, and 30 must give the same checksum as 30.0.
        options = Options(
            suffix=f".{format}",
            method=method,
            clip=clip,
            start=float(start),
            end=None if end is None else float(end),
            fps=None if fps is None else float(fps),
            loop=None if loop is None else bool(loop),
            root_motion=root_motion,
            keep_height=bool(keep_height),
            springs=bool(springs),
            with_world=bool(with_world),
            animation_only=bool(animation_only),
            key_error_mm=None if key_error_mm is None else float(key_error_mm),
            wrinkles=bool(wrinkles) or wrinkle_spec is not None,
            check=bool(check),
            allow_outside=bool(outside_allowed()),
            source_fps=said.fps and float(said.fps),
            layout=said.layout if is_known else None,
            smpl_model=said.smpl_model and str(Path(said.smpl_model).absolute()),
        )
        setup = Setup(
            characters=tuple({identity(each.name): each for each in characters}.values()),
            options=options,
            source_body=_input(source_body),
            world=_inputs(world),
            maps=_inputs(map),
            character_maps=_inputs(character_map),
            edits=_input(edits),
            layout=None if is_known else _input(said.layout),
            wrinkle_spec=_input(wrinkle_spec),
            limits=_input(limits),
            timeout_s=float(timeout),
            names_flags=names_flags(),
        )
        names, watcher = [each.name for each in files], Watcher(report, log or (lambda _: None))
        summary = run_batch(
            names, setup, Path(output), watcher, workers=jobs, scheduler=scheduler, force=force
        )
    return Batch(as_json_object(summary), _summary=summary)


def _input(path: FilePath | None) -> Input | None:
    return None if path is None else Input(os.fspath(path))


def _inputs(paths: FilePath | Sequence[FilePath] | None) -> tuple[Input, ...]:
    return tuple(Input(os.fspath(path)) for path in listed(paths))
