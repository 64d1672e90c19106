"""The step in a large set."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import jostle
from benchmarks.data import real
from benchmarks.timing.inputs import Bench
from benchmarks.timing.rows import Row
from benchmarks.timing.solver import BODY, allocated, record, typical_ms
from jostle._core.arrays import Floats
from jostle._core.character import humanoid_of
from jostle._core.joint_tracks import world_track
from jostle._core.mesh import Material
from jostle._core.prop import Prop, placed, prop_mesh

_TAKES = ("cmu_91_26_hand_on_stomach_walk", "cmu_143_35_macarena")
_FURNITURE = ("chair", "table_medium", "stool", "box_small")
_CELLS = 317  # a side, which makes just over 200,000 triangles
_MARGIN_M = 2.0
_ASIDE_M = 0.35  # from the hips to the nearest furniture, so that a swinging hand meets it
_FAR_M, _COPIES = 50.0, 4


def world(bench: Bench) -> Iterator[Row]:
    """The step on 200,000 triangles of bumpy ground with furniture in reach, on one core"""
    body = jostle.load(bench.body(BODY))
    for name in _TAKES:
        motion = jostle.load(bench.motion(name))
        plain = record(motion, body, end=10.0)
        hips = world_track(body.skeleton, plain.result.clip, humanoid_of(body).roles["hips"])
        near = set_round(hips.translations, bench)
        far = [
            placed(prop, prop.translations + np.array([_FAR_M * (copy + 1), 0.0, 0.0]))
            for copy in range(_COPIES)
            for prop in near
        ]
        steps = [
            replace(plain, stream=jostle.Stream(motion, body, world=w)) for w in (near, near + far)
        ]
        none_ms, near_ms, far_ms = typical_ms(plain, *steps)
        for kind, statistic in (("median", np.median), ("mean", np.mean)):
            beside = {"ms": statistic(near_ms), "with_none_ms": statistic(none_ms)}
            ratio = float(statistic(near_ms) / statistic(none_ms))
            beside["triangles"] = _triangles(near)
            yield Row(f"{name}: {kind} over none", ratio, "×", at_most=2, beside=beside)
        ratio, beside = float(far_ms.mean() / near_ms.mean()), {"triangles": _triangles(near + far)}
        yield Row(f"{name}: mean with more far away", ratio, "×", at_most=1.1, beside=beside)
    yield from allocated(steps[0])


def set_round(path_m: Floats, bench: Bench) -> list[Prop]:
    """Ground under the (frames, 3) hips, and furniture on either side of their way."""
    low, high = path_m.min(axis=0), path_m.max(axis=0)
    x, z = np.meshgrid(*np.linspace(low - _MARGIN_M, high + _MARGIN_M, _CELLS + 1).T[::2])
    hills = 0.08 * np.sin(1.7 * x) * np.cos(1.3 * z) + 0.02 * np.sin(9.0 * x + 7.0 * z)
    y = hills + np.random.default_rng(0).uniform(-0.003, 0.003, x.shape)
    at = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    cells = at + np.array([(0, _CELLS + 1, _CELLS + 2), (0, _CELLS + 2, 1)])
    points = np.column_stack([x.ravel(), y.ravel(), z.ravel()])
    props = [Prop((prop_mesh("ground", points, cells.reshape(-1, 3), Material()),))]
    across = 0 if high[0] - low[0] < high[2] - low[2] else 2
    for number, name in enumerate(_FURNITURE):
        model = jostle.load_prop(real(bench.data, f"props/{name}.glb"))
        corners = np.vstack([mesh.positions for mesh in model.meshes])[:, across]
        place = (low + (high - low) * (0.3 + 0.4 * (number // 2))) * (1.0, 0.0, 1.0)
        place[2 - across] += (number // 2 - 0.5) * max(1.5 - (high - low)[2 - across], 0.0)
        if number % 2:
            place[across] = high[across] + _ASIDE_M - corners.min()
        else:
            place[across] = low[across] - _ASIDE_M - corners.max()
        props.append(placed(model, place))
    return props


def _triangles(props: list[Prop]) -> int:
    return sum(len(mesh.triangles) for prop in props for mesh in prop.meshes)
