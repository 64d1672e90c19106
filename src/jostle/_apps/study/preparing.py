"""From a template to a design, and from the design to its videos."""

from collections.abc import Callable
from pathlib import Path

from jostle._api.records import Record
from jostle._apps.study import templates as known
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.design.plan import counts_of
from jostle._apps.study.design.words import WORDS
from jostle._core.arguments import Progress, check_range, checked, reporter
from jostle._core.extras import require
from jostle._io.atomic import FilePath, guarding
from jostle._io.uris import allowing_outside


def templates() -> dict[str, str]:
    """What each design that `init` can start from is about, by name."""
    return known.templates()


def words() -> dict[str, str]:
    """The participants' page's own words in English, to translate under a design's `words`."""
    return dict(WORDS)


@checked
def init(template: str, output: FilePath | None = None, *, overwrite: bool = False) -> Record:
    """Start a study's folder, with a design to edit.

    Args:
        template: One of `templates()`.
        output: The folder. By default, the template's name.
        overwrite: Replace a design that is there.

    Returns:
        `design`, the file's path, and its counts: `stimuli`, `groups` and `trials`.

    Raises:
        JostleError: There is no such template, or the folder has another design.
    """
    with guarding(overwrite=overwrite):
        path = known.start_study(template, Path(output or template))
    counts = counts_of(open_study(path).design)
    values = {"version": 1, "design": str(path), **counts._asdict()}
    return Record(values, [f"wrote {path}: {counts}"])


@checked
def build(
    study: FilePath = ".",
    *,
    draft: bool = False,
    jobs: int | None = None,
    allow_outside: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
    status: Callable[[str], None] | None = None,
) -> Record:
    """Make a study's videos, and a page to review them on. Only what has changed is made again.

    Args:
        study: Its folder or design file.
        draft: Quick, small and marked: to look at, not to run.
        jobs: How many processes. By default, one a core.
        allow_outside: As for `jostle.load`.
        overwrite: As for `jostle.save`.
        progress: Called now and then with the share done, from 0 to 1.
        status: Called just before it with a few words, such as "video 3 of 40".

    Returns:
        The counts as from `init`, `draft`, the number of `videos` and how many were `made` now,
        the path of the `review` page, and `notes` on what may confound the study.

    Raises:
        JostleError: The design has a mistake, the study extra is missing, or videos that people
            have answered would change.
    """
    check_range("jobs", jobs, 1)
    require("av", "study", "building stimuli")
    from jostle._apps.study.stimuli.build import build as build_stimuli

    with guarding(overwrite=overwrite), allowing_outside(allow_outside):
        opened = open_study(study)
        built = build_stimuli(opened, draft=draft, jobs=jobs, progress=reporter(progress, status))
    counts = counts_of(opened.design)
    videos = {"draft": draft, "videos": built.videos, "made": built.made}
    places = {"review": str(built.review), "notes": built.notes}
    kept = built.videos - built.made
    lines = [
        str(counts),
        f"{built.made} {'draft ' * draft}videos made, and {kept} kept from before",
        f"review them in {built.review}",
    ]
    return Record({"version": 1, **counts._asdict(), **videos, **places}, lines)
