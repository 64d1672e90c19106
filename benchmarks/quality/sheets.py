"""Pictures of the suite's results. The source alone chooses the moments, never the scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from jostle._core.character import Character, clip_name
from jostle._judge.measures.source import Source
from jostle._show.render.contact_sheet import contact_sheet, labelled_grid
from jostle._show.render.options import without_props
from jostle._show.render.shots import shots

_LABELS = {"direct": "rotation copy", "contact": "jostle"}
_MOMENTS = 4


def touching_moments(source: Source) -> list[float]:
    """Times spread evenly over the samples that touch, or over the take if too few do."""
    times_s = source.take.times_s[source.frames]
    touching = source.touched.any(axis=(1, 2))
    if touching.sum() >= _MOMENTS:
        times_s = times_s[touching]
    return times_s[((np.arange(_MOMENTS) + 0.5) / _MOMENTS * len(times_s)).astype(int)].tolist()


def draw_take(
    source: Source, results: Mapping[str, Character], path: Path
) -> dict[str, Image.Image]:
    """Write a sheet of close-ups, and give each row's whole figure at one of those moments."""
    rows = {"source": source.take.character, **{_LABELS[m]: c for m, c in results.items()}}
    rows = {label: without_props(character) for label, character in rows.items()}
    times_s = touching_moments(source)
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet = contact_sheet(
        list(rows.values()), times_s=times_s, size=(420, 420), focus="upper", labels=list(rows)
    )
    sheet.save(path)
    return {
        label: shots(each, each.clips[clip_name(each)], [times_s[_MOMENTS // 2]], (400, 520), 20)[0]
        for label, each in rows.items()
    }


def draw_body(
    takes: Sequence[str], columns: Sequence[Mapping[str, Image.Image]], path: Path
) -> None:
    """Write a body's sheet from what `draw_take` gave for each take."""
    labels = list(columns[0])
    rows = [[column[label] for column in columns] for label in labels]
    labelled_grid(rows, labels, takes).save(path)
