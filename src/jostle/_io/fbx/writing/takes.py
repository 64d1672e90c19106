"""Curves to a take: a stack with one layer, its curve nodes and their keys."""

from collections.abc import Iterable, Sequence

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._io.fbx.records import Each, Encoded, Record, deflated, record
from jostle._io.fbx.writing.curves import ROTATION, SCALING, TRANSLATION, Curve
from jostle._io.fbx.writing.draft import Draft, note, properties, setting, titled
from jostle._io.gltf.entry import Json

_AXES = ("d|X", "d|Y", "d|Z")
_NODES = {
    TRANSLATION: ("T", _AXES),
    ROTATION: ("R", _AXES),
    SCALING: ("S", _AXES),
}
_LINEAR = (
    record("KeyAttrFlags", np.array([0x104], dtype=np.int32)),
    # No slopes, and the default tangent weights as two 16-bit thirds.
    record("KeyAttrDataFloat", np.array([0, 0, 0x0D050D05, 0], dtype=np.int32).view(np.float32)),
)
_TIME_MODES = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 29.97: 9, 25: 10, 24: 11, 1000: 12}
_TIME_MODES |= {23.976: 13, 96: 15, 72: 16, 59.94: 17}
_CUSTOM_MODE = 14
_WORTH_DEFLATING = 64  # keys


def add_take(
    draft: Draft, name: str, fps: float, frames: int, curves: Iterable[Curve], notes: Json | None
) -> None:
    """It runs from time 0. `notes` become the stack's user property."""
    start, stop = np.int64(0), _ticks(draft, fps, np.array([frames - 1]))[0]
    spans = [
        setting(f"{span}{end}", "KTime", time)
        for span in ("Local", "Reference")
        for end, time in (("Start", start), ("Stop", stop))
    ]
    rows = properties(*spans, *([] if notes is None else [note(notes)]))
    stack = draft.add("AnimationStack", titled(name, "AnimStack"), "", rows)
    layer = draft.add("AnimationLayer", titled("BaseLayer", "AnimLayer"), "")
    draft.connect(layer, stack)
    times = [record(span, start, stop) for span in ("LocalTime", "ReferenceTime")]
    draft.takes.append(Record("Take", (name,), [record("FileName", f"{name}.tak"), *times]))
    add_curves(draft, layer, fps, frames, curves)


def add_curves(draft: Draft, layer: int, fps: float, frames: int, curves: Iterable[Curve]) -> None:
    """To the layer of a take of this rate and length."""
    kinds: dict[str, list[Curve]] = {}
    for curve in curves:
        kinds.setdefault(curve.name, []).append(curve)
    keys = _Keys(frames)
    for kind, own in kinds.items():
        keys.add(own, _add_nodes(draft, layer, kind, own))
    keys.write(draft, fps)


def time_settings(draft: Draft, fps: float, duration_s: float) -> list[Record]:
    """The properties of `GlobalSettings` that give the scene's rate and span."""
    return [
        setting("TimeMode", "enum", _TIME_MODES.get(round(fps, 3), _CUSTOM_MODE)),
        setting("TimeSpanStart", "KTime", np.int64(0)),
        setting("TimeSpanStop", "KTime", np.int64(round(duration_s * draft.ticks_per_s))),
        setting("CustomFrameRate", "double", float(fps)),
    ]


def _ticks(draft: Draft, fps: float, frames: Floats | Ints) -> Ints:
    return np.asarray(np.rint(frames * (draft.ticks_per_s / fps)), dtype=np.int64)


def _node_of(kind: str) -> tuple[str, tuple[str, ...]]:
    """The name and channels of a property's curve node. Any but a transform is one number."""
    return _NODES.get(kind) or (kind, (f"d|{kind}",))


def _add_nodes(draft: Draft, layer: int, kind: str, curves: Sequence[Curve]) -> Ints:
    name, channels = _node_of(kind)
    firsts = np.array([curve.values[0] for curve in curves], dtype=float).T
    rows = (
        record("P", channel, "Number", "", "A", Each(values))
        for channel, values in zip(channels, firsts, strict=True)
    )
    title = titled(name, "AnimCurveNode")
    nodes = draft.add_alike(len(curves), "AnimationCurveNode", title, "", properties(*rows))
    draft.connect_all(nodes.tolist(), [layer] * len(curves))
    draft.connect_all(nodes.tolist(), [curve.target for curve in curves], kind)
    return nodes


class _Keys:
    """A take's curves, gathered by how many keys they have, since those are written as one."""

    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._ends = np.unique([0, frames - 1])
        # By the number of keys, or None for every frame: values, frames, nodes and channels.
        self._groups: dict[int | None, list[tuple[Floats, Floats | Ints | None, int, str]]] = {}

    def add(self, curves: Sequence[Curve], nodes: Ints) -> None:
        for (_, name, values, frames), node in zip(curves, nodes.tolist(), strict=True):
            # The cheap test comes first, since most tracks that move fail it.
            is_still = len(values) == 1 or (
                values[0, 0] == values[len(values) // 2, 0] and (values == values[0]).all()
            )
            if is_still:
                values, frames = values[:1].repeat(len(self._ends), axis=0), self._ends
            count = None if frames is None else len(frames)
            self._groups.setdefault(count, []).append((values.T, frames, node, name))

    def write(self, draft: Draft, fps: float) -> None:
        for count, group in self._groups.items():
            values = np.concatenate([each[0] for each in group], dtype=np.float32)
            times: Each | Encoded | Ints
            if count is None:
                times = _ticks(draft, fps, np.arange(self._frames))
                times = deflated(times) if self._frames >= _WORTH_DEFLATING else times
            else:
                frames = np.array([each[1] for each in group])
                times = Each(_ticks(draft, fps, frames).repeat([len(e[0]) for e in group], axis=0))
            ids = draft.add_alike(
                len(values),
                "AnimationCurve",
                titled("", "AnimCurve"),
                "",
                record("Default", Each(values[:, 0].astype(float))),
                record("KeyVer", 4008),
                record("KeyTime", times),
                record("KeyValueFloat", Each(values)),
                *_LINEAR,
                record("KeyAttrRefCount", np.array([values.shape[1]], dtype=np.int32)),
            )
            links: dict[str, list[tuple[int, int]]] = {}
            ends = ((node, to) for _, _, node, name in group for to in _node_of(name)[1])
            for curve, (node, to) in zip(ids.tolist(), ends, strict=True):
                links.setdefault(to, []).append((curve, node))
            for to, pairs in links.items():
                children, parents = zip(*pairs, strict=True)
                draft.connect_all(children, parents, to)
