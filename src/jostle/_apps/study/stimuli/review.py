"""review.html: every stimulus beside its condition, for the researcher alone."""

from collections.abc import Sequence
from pathlib import Path

from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import Study
from jostle._apps.study.design.manifest import Manifest
from jostle._apps.study.design.plan import counts_of
from jostle._io.atomic import write_whole
from jostle._io.html import render_html

POSTER_PX = 240
REVIEW_FILE = "review.html"


def write_review(study: Study, manifest: Manifest, notes: Sequence[str]) -> Path:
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
