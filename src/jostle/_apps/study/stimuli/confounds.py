"""Ways in which built stimuli differ by more than their factors, or by less."""

from collections.abc import Iterator
from filecmp import cmp
from pathlib import Path

from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.manifest import Entry, Manifest
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.settings import settings_of


def confounds(design: Design, manifest: Manifest, folder: Path) -> tuple[str, ...]:
    """One line each. References and practice trials are not judged, and stimuli that the design
    frames apart are not compared.
    """
    shown = [
        (stimulus.levels, settings_of(design, stimulus).get("framing", ""), manifest.stimuli[key])
        for key, stimulus in stimuli_of(design).items()
        if not stimulus.extra
    ]
    notes: list[str] = []
    for name in design.factors:
        alike: dict[tuple[str, ...], list[Entry]] = {}
        for levels, framing, entry in shown:
            others = tuple(level for other, level in levels.items() if other != name)
            alike.setdefault((framing, *others), []).append(entry)
        if sets := [entries for entries in alike.values() if len(entries) > 1]:
            notes += _notes(name, sets, folder)
    return tuple(notes)


def _notes(name: str, sets: list[list[Entry]], folder: Path) -> Iterator[str]:
    """Each set differs in this factor alone."""
    pairs = ((folder / first.file, folder / each.file) for first, *rest in sets for each in rest)
    if all(cmp(*pair, shallow=False) for pair in pairs):
        yield (
            f"every level of {name} shows the same video; use ${name} in a setting, "
            "or give its levels settings"
        )
    if any(len({(entry.width, entry.height) for entry in entries}) > 1 for entries in sets):
        yield f"the videos' size goes with {name}, and may give it away; set `size`"
    lengths = [[entry.frames / entry.fps for entry in entries] for entries in sets]
    if (spread_s := max(max(each) - min(each) for each in lengths)) > 0.1:
        yield (
            f"the videos' length goes with {name}, by up to {spread_s:.1f} s, and may give it "
            "away; set `seconds`"
        )
    if any(len({round(entry.fps, 2) for entry in entries}) > 1 for entries in sets):
        yield f"the videos' frame rate goes with {name}, and may give it away; set `fps`"
