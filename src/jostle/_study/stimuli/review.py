"""review.html: every stimulus beside its condition, for the researcher alone."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from jostle._formats.atomic import write_whole
from jostle._study.design.conditions import Stimulus, stimuli_of
from jostle._study.design.folder import Study
from jostle._study.design.manifest import Entry, Manifest
from jostle._study.design.plan import counts_of

POSTER_PX = 240
REVIEW_FILE = "review.html"
_PAGE = Path(__file__).with_name("review.html")
_DRAFT = "These are small, jerky drafts. Build without --draft before anyone takes part."


def write_review(study: Study, manifest: Manifest, notes: Sequence[str]) -> Path:
    design, stimuli = study.design, stimuli_of(study.design)
    menus = (
        f"<label>{escape(name)} <select><option value=''>all</option>"
        + "".join(f"<option>{escape(level)}</option>" for level in factor.levels)
        + "</select></label>"
        for name, factor in design.factors.items()
    )
    page = Template(_PAGE.read_text(encoding="utf-8")).substitute(
        title=escape(design.title),
        summary=f"{counts_of(design)}.",
        notes="".join(
            f"<p class=note>{escape(n)}</p>" for n in [_DRAFT] * manifest.draft + [*notes]
        ),
        menus="\n".join(menus),
        cards="\n".join(_card(each, manifest.stimuli[key]) for key, each in stimuli.items()),
    )
    path = study.stimuli_folder(manifest.draft) / REVIEW_FILE
    write_whole(path, page.encode())
    return path


def _card(stimulus: Stimulus, entry: Entry) -> str:
    def tags(values: dict[str, str], tag: str) -> str:
        return "".join(
            f"<span>{escape(name)} <{tag}>{escape(value)}</{tag}></span>"
            for name, value in values.items()
        )

    facts = f"{entry.width}x{entry.height}, {entry.fps:.4g} fps, {entry.frames / entry.fps:.2f} s"
    return (
        f"<figure><button data-file={entry.file} title=Play><img loading=lazy alt='Four moments' "
        f"src={entry.file.removesuffix('.mp4')}.jpg "
        f"style='aspect-ratio:{4 * entry.width}/{entry.height}'></button>"
        f"<figcaption>{tags(stimulus.levels, 'b')}{tags(stimulus.extra, 'i')}"
        f"<small>{entry.file}, {facts}</small></figcaption></figure>"
    )
