"""Building a study's stimuli.

A video is named by a checksum of all that goes into it. So its name says nothing, a video that is
already there is not made again, and an interrupted build carries on where it stopped.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import Study
from jostle._apps.study.design.makers import OwnVideo, Recipe, unfilmed
from jostle._apps.study.design.manifest import (
    MANIFEST_FILE,
    Entry,
    Manifest,
    check_manifest_path,
    read_manifest,
    write_manifest,
)
from jostle._apps.study.design.plan import counts_of
from jostle._apps.study.design.settings import settings_digest
from jostle._apps.study.stimuli import cache, filming, footage
from jostle._apps.study.stimuli.confounds import confounds
from jostle._apps.study.stimuli.encoding import format_of
from jostle._apps.study.stimuli.framing import Framing, framing_of
from jostle._apps.study.stimuli.orders import Order, digest, orders_of
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.places import database_in
from jostle._core.errors import FormatError, JostleError, warn
from jostle._core.workers.locks import compiling_alone
from jostle._core.workers.pool import Pool, Task, core_count
from jostle._core.workers.worker import Result
from jostle._io.atomic import DRAFTS, check_place, guarding, write_whole
from jostle._io.html import render_html
from jostle._io.preflight import check_output
from jostle._io.seals import is_untouched
from jostle._io.uris import allowing_outside, outside_allowed

POSTER_PX = 240
REVIEW_FILE = "review.html"
Progress: TypeAlias = Callable[[float, str], None]

_MOST_WORKERS = 8
_SURVEYING = 0.1  # of the progress bar
_VIDEOS = "[0-9a-f]" * 20 + ".mp4"


@dataclass(frozen=True)
class Built:
    manifest: Manifest
    review: Path
    videos: int
    made: int
    """The other videos were already there."""
    notes: tuple[str, ...]
    """Ways in which the stimuli may not test what the design means to."""


def build(
    study: Study,
    *,
    draft: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> Built:
    """Once participants have answered, a build that would change their videos is refused."""
    orders, folder = orders_of(study), study.stimuli_folder(draft)
    count = min(jobs or min(core_count(), _MOST_WORKERS), len(orders))
    filming.forget()
    with cache.claimed(study, folder) as kept, _pool(count) as workers:
        check_output(folder / REVIEW_FILE)
        check_manifest_path(folder / MANIFEST_FILE)
        framings = _framings(orders, kept, workers, progress)
        files = {
            name: _file_name(order, framings.get(name), draft) for name, order in orders.items()
        }
        _check_unchanged(study, files, draft)
        wanted = {files[name]: name for name in orders}
        missing = {
            file: _task(orders[name], _make, framings.get(name), draft, folder / file)
            for file, name in wanted.items()
            if not _is_whole(folder / file)
        }
        for file in missing:
            if _plays(folder / file):  # only its poster is missing, and it may have been edited
                check_output(folder / file)
        for done, (_, answer) in enumerate(workers.run(missing), 1):
            answer.result()
            share = _SURVEYING + (1 - _SURVEYING) * done / len(missing)
            progress(share, f"video {done} of {len(missing)}")
        _check_unchanged(study, files, draft)  # a running server may have taken answers meanwhile
        facts = {file: asdict(footage.facts_of(folder / file)) for file in wanted}
        entries = {
            name: Entry(
                file=files[name],
                settings=settings_digest(study.design, order.stimulus),
                **facts[files[name]],
            )
            for name, order in orders.items()
        }
        manifest = Manifest(draft=draft, stimuli=entries)
        notes = confounds(study.design, manifest, folder)
        review = _write_review(study, manifest, notes)
        write_manifest(study, manifest)
        recipes = [order.recipe for order in orders.values()]
        _prune(folder, set(wanted), [Path(r.file) for r in recipes if isinstance(r, OwnVideo)])
    filming.forget()
    for note in notes:
        warn(note)
    return Built(manifest, review, len(wanted), len(missing), notes)


@contextmanager
def _pool(count: int) -> Iterator[Pool]:
    with closing(Pool.of(count)) as pool:
        try:
            yield pool
        finally:
            pool.finish()  # so that the videos in hand are not lost


def _framings(
    orders: Mapping[str, Order], kept: Path, workers: Pool, progress: Progress
) -> dict[str, Framing]:
    """For each stimulus that jostle films."""
    groups: dict[tuple[str, float], list[str]] = {}
    surveys, missing = {}, {}
    for name, order in orders.items():
        if isinstance(recipe := order.recipe, OwnVideo):
            continue
        groups.setdefault((recipe.framing, recipe.size[0] / recipe.size[1]), []).append(name)
        if survey := cache.read_survey(kept, order.survey_key):
            surveys[order.survey_key] = survey
        else:
            missing[order.survey_key] = _task(order, filming.survey)
    for done, (key, answer) in enumerate(workers.run(missing), 1):
        surveys[key] = answer.result()
        cache.write_survey(kept, key, surveys[key])
        progress(_SURVEYING * done / len(missing), f"framing {done} of {len(missing)}")
    framings: dict[str, Framing] = {}
    for group, names in groups.items():
        needs, key = [surveys[orders[name].survey_key] for name in names], digest(group)
        framing = framing_of(needs, group[1], cache.read_framing(kept, key))
        cache.write_framing(kept, key, framing)
        framings |= dict.fromkeys(names, framing)
    return framings


def _file_name(order: Order, framing: Framing | None, draft: bool) -> str:
    if framing is not None and order.recipe.seconds:
        framing = replace(framing, seconds=order.recipe.seconds)
    return f"{digest(order.key, framing and astuple(framing), draft)}.mp4"


def _task(order: Order, work: Callable[..., Result], *arguments: object) -> Task[Result]:
    levels = ", ".join(f"{name} {level}" for name, level in order.stimulus.levels.items())
    named = partial(_named, levels, outside_allowed(), partial(work, order.recipe, *arguments))
    return Task(named, unfilmed(order.recipe))


def _named(levels: str, allow_outside: bool, work: Callable[[], Result]) -> Result:
    try:
        with allowing_outside(allow_outside):
            return compiling_alone(work)
    except JostleError as error:
        raise type(error)(f"the stimulus for {levels}: {error}") from None


def _make(recipe: Recipe, framing: Framing | None, draft: bool, path: Path) -> None:
    with guarding(overwrite=True):  # `build` has seen that nothing is lost
        if isinstance(recipe, OwnVideo):
            footage.convert(recipe, draft, path)
        else:
            assert framing is not None
            filming.film(recipe, framing, format_of(recipe.size, recipe.fps, draft), path)
    footage.write_poster(path, path.with_suffix(".jpg"), POSTER_PX)


def _is_whole(video: Path) -> bool:
    """Its poster is written last."""
    return video.with_suffix(".jpg").is_file() and _plays(video)


def _plays(video: Path) -> bool:
    try:
        return video.is_file() and footage.facts_of(video).frames > 0
    except FormatError:
        return False


def _has_answers(study: Study) -> bool:
    if not (path := database_in(study.folder)).is_file():
        return False
    with Store(path) as store:
        return any(p.done and p.enrolment.source != "preview" for p in store.participants())


def _check_unchanged(study: Study, files: Mapping[str, str], draft: bool) -> None:
    if draft or not _has_answers(study):
        return
    path = study.stimuli_folder(False) / MANIFEST_FILE
    before = read_manifest(path).stimuli if path.is_file() else {}
    if changed := sum(entry.file != files.get(name) for name, entry in before.items()):
        raise JostleError(
            f"{study.path}: {changed} of the stimuli that participants have seen would change, "
            "with the design, its files or jostle itself; copy the design to a new folder, or "
            f"if it is only a correction, move {path.parent} away, build, and serve with "
            "--accept-changes"
        )


def _prune(folder: Path, videos: set[str], sources: list[Path]) -> None:
    """Only what a build wrote and nobody has changed, unless the design now takes it as footage."""
    for path in folder.glob(DRAFTS):
        with suppress(OSError):
            path.unlink()
    for path in folder.glob(_VIDEOS):
        with suppress(OSError, JostleError):
            if path.name not in videos and is_untouched(path):
                check_place(path, sources)
                path.unlink()
                path.with_suffix(".jpg").unlink()


def _write_review(study: Study, manifest: Manifest, notes: Sequence[str]) -> Path:
    page = render_html(
        __package__,
        "review.html",
        design=study.design,
        counts=counts_of(study.design),
        stimuli=stimuli_of(study.design),
        manifest=manifest,
        notes=notes,
    )
    path = study.stimuli_folder(manifest.draft) / REVIEW_FILE
    write_whole(path, page.encode())
    return path
