"""A `.npy` or `.npz` file to a character, in the file's own units and axes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import FormatError
from jostle._core.names import printable
from jostle._io.arrays.numpy_file import Stored, stored_arrays
from jostle._io.arrays.positions import (
    arrangement_of,
    character_of,
    chosen_layout,
    named,
    usual_rate,
)
from jostle._io.arrays.smpl.reader import read_smpl
from jostle._io.arrays.stated import frame_rate, stated
from jostle._io.origin import Origin

# What the arrays of an archive are called, the likeliest first, in lower case and with no "_".
_POSITIONS = (
    "positions jointpositions globaljointpositions posedjoints joints3d keypoints3d positions3d "
    "worldlandmarks poseworldlandmarks joints keypoints landmarks reconstruction motion points xyz"
)
_CONFIDENCES = "confidence confidences conf scores keypointscores visibility"
_NAMES, _PARENTS = "names jointnames keypointnames", "parents parentindices"


def read_arrays(path: Path) -> Character:
    """The names and shapes of its arrays decide what kind of motion it is."""
    arrays = stored_arrays(path)
    return read_smpl(path, arrays) or _read_positions(path, arrays)


def _read_positions(path: Path, arrays: Mapping[str, Stored]) -> Character:
    stored, layout = _positions_among(path.name, arrays), chosen_layout(stated().layout)
    names, parents = _called(arrays, _NAMES), _called(arrays, _PARENTS)
    if layout is None and names is not None:
        layout = named(path.name, names.texts(), parents.numbers() if parents else None)
    found = arrangement_of(stored.place, stored.numbers(), layout)
    if (scores := _called(arrays, _CONFIDENCES)) is not None and not found.has_features:
        found = replace(found, takes=with_confidence(scores.place, found.takes, scores.numbers()))
    fps = frame_rate(path.name, arrays, usual_rate(found, layout))
    origin = Origin(path=path.absolute(), format="NumPy")
    return character_of(path.name, printable(path.stem) or "motion", found, fps, origin)


def with_confidence(place: str, takes: Floats, scores: Floats) -> Floats:
    """(takes, frames, points, 4), from scores whose axes are in any order."""
    shape, scores = takes.shape[:3], scores.squeeze()
    wanted = tuple(size for size in shape if size > 1)
    if sorted(scores.shape) != sorted(wanted):
        raise FormatError(
            f"{place}: its shape is {scores.shape}; give {wanted}, one for each point"
        )
    if scores.shape != wanted:
        scores = scores.transpose(np.argsort(scores.shape)[np.argsort(np.argsort(wanted))])
    return np.concatenate([takes[..., :3], scores.reshape(*shape, 1)], axis=-1)


def _called(arrays: Mapping[str, Stored], words: str) -> Stored | None:
    plain = {name.lower().replace("_", ""): each for name, each in arrays.items()}
    return next((plain[word] for word in words.split() if word in plain), None)


def _positions_among(name: str, arrays: Mapping[str, Stored]) -> Stored:
    if len(arrays) == 1:
        return next(iter(arrays.values()))
    large = {key: each for key, each in arrays.items() if not each.is_text and each.shape[1:]}
    solid = [each for each in large.values() if len(each.shape) > 2]
    chosen = _called(large, _POSITIONS) or _called(arrays, _POSITIONS)
    for some in (solid, [*large.values()]):
        chosen = chosen or (some[0] if len(some) == 1 else None)
    if chosen is None:
        found = ", ".join(f"{key} {each.shape}" for key, each in arrays.items())
        raise FormatError(
            f"{name}: it is not plain which of its arrays is the motion: {found:.200}; save the "
            "joints as `positions`, of shape (frames, points, 3)"
        )
    return chosen
