"""C3D to a character that has one root joint for each marker."""

from pathlib import Path

import numpy as np

from jostle._body.mapping.detect import upright_turn
from jostle._body.mapping.findings import Finding
from jostle._body.mapping.geometry import AXES
from jostle._body.mapping.space import UNITS
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import FormatError
from jostle._core.names import printable, unique_names
from jostle._core.skeleton import Pose, Skeleton
from jostle._io.c3d.markers import C3dOrigin, Markers
from jostle._io.c3d.parameters import Parameters, read_parameters
from jostle._io.c3d.points import read_points

REFUSAL = (
    "not a humanoid: it holds C3D markers and no skeleton; solve them to a skeleton in your mocap "
    "tool, and export FBX or BVH"
)
# A model's outputs are stored as points too, and are told apart only by these lists.
_NOT_PLACES = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")
_FACING = {"+Y": "+Z", "-Y": "-Z", "+Z": "-Y", "-Z": "+Y", "+X": "+Z", "-X": "+Z"}


def read_c3d(path: Path) -> Character:
    """The markers that are ever seen, in metres and Y up."""
    data = path.read_bytes()
    parameters = read_parameters(path.name, data)
    points = read_points(path.name, data, parameters)
    stated = parameters.continued("POINT:LABELS") + [""] * points.seen.shape[1]
    outputs = {name for kind in _NOT_PLACES for name in parameters.continued(f"POINT:{kind}")}
    chosen = [i for i in np.flatnonzero(points.seen.any(axis=0)) if stated[i] not in outputs - {""}]
    if not chosen:
        raise FormatError(f"{path.name}: no marker is seen in any frame; export it again")
    names = [stated[i] or f"marker_{i + 1}" for i in chosen]
    seen = points.seen[:, chosen]
    positions = _bridged(points.positions[:, chosen], seen)

    some = slice(None, None, 1 + len(seen) // 200)
    unit = _unit(parameters, positions[some])
    up = _up(parameters, positions[some] * unit.value)
    to_ours = quat.to_matrix(upright_turn(up.value, _FACING[up.value])).round() * unit.value
    positions_m = (positions @ to_ours.T).astype(np.float32)
    subjects, labels = zip(*(_split(name, parameters) for name in names), strict=True)
    markers = Markers(tuple(unique_names(names)), labels, subjects, positions_m, seen, points.fps)

    count, none = len(names), np.zeros(0, dtype=np.int64)
    rest = Pose(positions_m[0].astype(float), quat.identity(count))
    turns = np.zeros((len(seen), 0, 4), dtype=np.float32)
    clip = Clip(points.fps, none, turns, np.arange(count), positions_m)
    origin = C3dOrigin(
        path=path.absolute(),
        format="C3D",
        markers=markers,
        metres_per_file_unit=unit,
        up=up,
    )
    return Character(
        path.name,
        Skeleton(markers.names, np.full(count, -1), rest),
        clips={printable(path.stem) or "take": clip},
        _origin=origin,
        _refusal=REFUSAL,
    )


def _bridged(positions: Floats, seen: Bools) -> Floats:
    frames = np.arange(len(seen))
    for marker in np.flatnonzero(~seen.all(axis=0)):
        known = frames[seen[:, marker]]
        for axis in range(3):
            positions[:, marker, axis] = np.interp(frames, known, positions[known, marker, axis])
    return positions


def _split(name: str, parameters: Parameters) -> tuple[str, str]:
    """A marker's subject and label."""
    subjects = parameters.texts.get("SUBJECTS:NAMES", [])
    pairs = zip(parameters.texts.get("SUBJECTS:LABEL_PREFIXES", []), subjects, strict=False)
    for prefix, subject in sorted(pairs, key=lambda pair: -len(pair[0])):
        if prefix and name.startswith(prefix):
            return subject, name.removeprefix(prefix)
    subject, _, label = name.rpartition(":")
    return subject or (subjects[0] if len(subjects) == 1 else ""), label


def _unit(parameters: Parameters, positions: Floats) -> Finding[float]:
    stated = parameters.text("POINT:UNITS").lower()
    spelled = {"millim": "mm", "centim": "cm", "met": "m", "inch": "in", "f": "ft"}
    stated = next((unit for start, unit in spelled.items() if stated.startswith(start)), stated)
    if stated in UNITS:
        return Finding(UNITS[stated], "the file")
    size = float(np.median(np.ptp(positions, axis=1).max(axis=-1)))
    unit = "mm" if size > 500 else "cm" if size > 20 else "m"
    return Finding(UNITS[unit], "the markers' spread", "medium")


def _up(parameters: Parameters, positions_m: Floats) -> Finding[str]:
    """The axis along which the lowest marker stays near 0 and the rest are above it.

    POINT:Y_SCREEN only settles ties. It is a display setting, and some files have it upside down.
    """
    stated = parameters.text("POINT:Y_SCREEN").upper()
    stated = stated if stated in AXES else f"+{stated}"
    scores = {}
    for name, axis in AXES.items():
        heights_m = positions_m @ axis
        low_m, usual_m = np.quantile(heights_m.min(axis=1), [0.1, 0.7])
        spread_m = float(np.median(np.ptp(heights_m, axis=1)))
        on_floor = -0.1 < low_m < 0.15 and usual_m < 0.3 and spread_m > 0.2
        scores[name] = (on_floor, on_floor and spread_m > 1.2, name == stated, name == "+Z")
    up = max(scores, key=lambda name: scores[name])
    if scores[up][0]:
        return Finding(up, "the lowest markers stay on the floor")
    return Finding(up, "the file" if up == stated else "usual for C3D", "medium")
