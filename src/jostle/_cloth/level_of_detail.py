"""Which regions to show: those worth most, within a budget, coming and going without a pop."""

import math
from numbers import Integral

import numpy as np

from jostle._cloth.camera import Camera, aimed
from jostle._cloth.fit import Wrinkles
from jostle._cloth.perceived_value import PACE_S, placing, speeds, subject_of, worth_of
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._judge.perception.model import Detail, WrinkleModel

_LOYALTY = 1.3  # a region that is shown counts for this much more, so that near ties do not flicker
_RESCORE_S = 0.09  # scores cost more than the wrinkles do, and a fade is far slower than this


def check_budget(budget: int | None) -> None:
    if budget is not None and (not isinstance(budget, Integral) or budget < 1):
        raise JostleError(
            f"{arg('budget', budget)} is out of range; give how many regions may show at once, "
            "such as 2"
        )


class Fader:
    """Gains from scores, a frame at a time. Never more than `budget` are above 0, so a region
    waits for its place until the one that it displaces has faded out."""

    def __init__(self, detail: Detail, budget: int | None) -> None:
        self._least, self._fade_s = detail.least.value, detail.fade_ms.value / 1000
        self._budget = budget
        self._levels: Floats | None = None
        self._heights_m: Floats | float = 0.0

    def step(self, scores: Floats, heights_m: Floats, dt_s: float) -> Floats:
        """(regions,) from 0 to 1. The first step starts at its goal."""
        levels = np.zeros(len(scores)) if self._levels is None else self._levels
        claims = scores * np.where(levels > 0, _LOYALTY, 1.0)
        ranked = np.argsort(-claims, kind="stable")[: self._budget]
        wanted = ranked[(claims[ranked] >= self._least) & (claims[ranked] > 0)]
        # Cloth that was smooth a frame ago has nothing to fade.
        stride = np.where(self._heights_m <= 0, 1.0, dt_s / self._fade_s)
        after = np.maximum(levels - stride, 0.0)
        after[wanted] = np.minimum(levels + stride, 1.0)[wanted]
        if self._budget is not None:
            new = wanted[levels[wanted] == 0]
            room = self._budget - np.count_nonzero(after[levels > 0])
            after[new[room:]] = 0.0
        self._levels, self._heights_m = after, heights_m
        return smoothstep(after)


def faded(
    detail: Detail, scores: Floats, heights_m: Floats, fps: float, budget: int | None
) -> Floats:
    """(frames, regions) gains for a whole clip. Each region starts to fade in before it counts."""
    frames = len(scores)
    # A clip that ends as it starts may be looped, so it is entered from its own end.
    loops = frames > 2 and np.allclose(heights_m[0], heights_m[-1], atol=0.02 * heights_m.max())
    lead = min(round(detail.fade_ms.value / 1000 * fps), frames - 1)
    padded = np.concatenate([scores, scores[1 : lead + 1] if loops else 0.0 * scores[:lead]])
    coming = np.lib.stride_tricks.sliding_window_view(padded, lead + 1, axis=0).max(axis=-1)
    fader = Fader(detail, budget)
    for frame in range(max(frames - 1 - 8 * lead, 0), frames - 1) if loops else ():
        fader.step(coming[frame], heights_m[frame], 1 / fps)
    return np.array([fader.step(coming[f], heights_m[f], 1 / fps) for f in range(frames)])


class LiveDetail:
    """The same choice from the past alone. A following camera keeps to the first frame's facing."""

    def __init__(self, model: WrinkleModel, wrinkles: Wrinkles, budget: int | None) -> None:
        """There must be a region."""
        self._model, self._fader = model, Fader(model.detail, budget)
        regions, self._driver = wrinkles.regions, wrinkles.driver
        self._subject = subject_of(wrinkles.character, regions, wrinkles.skin_colour)
        self._firsts = np.searchsorted(self._driver.regions, np.arange(len(regions)))
        self._square_speed = np.zeros((1, len(regions)))
        self._before: tuple[Floats, Floats] | None = None
        self._scores: Floats = np.zeros(len(regions))
        self._waited_s = 0.0

    def step(self, pose: Pose, weights: Floats, camera: Camera, dt_s: float) -> Floats:
        """The (1, targets) weights of one parent-relative pose, faded, `dt_s` after the last."""
        if camera.name is not None:
            raise JostleError(
                f"camera {camera.name!r} is in a file, so it has no place in a live frame; give "
                "the camera a position_m"
            )
        if not 0 <= dt_s < math.inf:
            raise JostleError(f"dt_s is {dt_s}; give the seconds since the last frame")
        heights_m = np.maximum.reduceat(weights[0] * self._driver.heights_m, self._firsts)
        self._waited_s += dt_s
        if self._before is None or self._waited_s >= _RESCORE_S:
            self._rescore(pose, heights_m, camera)
        return weights * self._fader.step(self._scores, heights_m, dt_s)[self._driver.regions]

    def _rescore(self, pose: Pose, heights_m: Floats, camera: Camera) -> None:
        if not (np.isfinite(pose.rotations).all() and np.isfinite(pose.translations).all()):
            return  # a lost frame must not spoil the running speed
        subject, one = self._subject, Pose(pose.translations[None], pose.rotations[None])
        placed = placing(subject, forward_kinematics(subject.character.skeleton, one))
        about_hips = placed.about_hips_m
        before, front = self._before or (about_hips, placed.fronts[0])
        waited_s = max(self._waited_s, _RESCORE_S)
        self._before, self._waited_s = (about_hips, front), 0.0
        square = speeds(subject, np.concatenate([before, about_hips]), 1 / waited_s) ** 2
        self._square_speed += -math.expm1(-2 * waited_s / PACE_S) * (square - self._square_speed)
        sight = aimed(camera, placed.hips_m, front, subject.height_m)
        pace = np.sqrt(self._square_speed)
        worth = worth_of(self._model, subject, placed, pace, heights_m[None], sight)
        self._scores = worth.scores[0]
