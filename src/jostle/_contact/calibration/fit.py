"""The likeliest body on which the held palms lie."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.likeness.girth_fields import LEVELS
from jostle._body.likeness.measurements import MEASURES, readings
from jostle._body.likeness.model import Model, measure_rows
from jostle._contact.calibration.holds import Hold
from jostle._contact.calibration.touches import (
    PALMS,
    PosedHold,
    body_vertices,
    meeting,
    other_hand,
    palm_gap,
    pose_hold,
    skin_gap,
    under_palm,
)
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import humanoid_of

TOUCH_H = 0.007
"""How far a touch is taken to be off, for the tracker and for how hard the hand presses: one
standard deviation, in body heights."""

_PALMS_SHARE = 0.5  # of that, between two palms, where no trunk's shape is in doubt
# So many times as far off are the touches of a take that is not the routine: those that hover,
# and those that are buried, as hands in ordinary mocap often are.
_CASUAL, _SUNK = 4.0, 16.0
_FEW_PLACES = 5
_STEPS = 5
_OUTLIER = 3.0  # standard deviations from where the other touches put the skin
_SAME_PLACE_H = 0.03


@dataclass(frozen=True, eq=False)
class Contact:
    posed: PosedHold
    place: str
    vertices: Ints
    """The skin that the hand may be on."""


@dataclass(frozen=True, eq=False)
class Fitted:
    measures_m: dict[str, float]
    spread_m: dict[str, float]
    """One standard deviation of each."""
    contacts: list[Contact]
    gaps_m: Floats
    """(contacts,): what is left between each hand and the fitted skin."""
    used: Bools
    """(contacts,): false where the others contradict it."""


def is_sparse(places: Iterable[str]) -> bool:
    """Whether too little of the trunk is touched for the touches to check one another."""
    return len({place for place in places if place.startswith(tuple(LEVELS))}) < _FEW_PLACES


def contacts_of(model: Model, holds: Sequence[Hold], amounts: Floats) -> list[Contact]:
    """The holds that may be a palm on the body, or on the other palm."""
    flesh, contacts = model.flesh, []
    points, vertices = flesh.points(amounts), body_vertices(flesh)
    normals = flesh.normals(points)
    for hold in holds:
        posed = pose_hold(flesh, hold)
        if (met := meeting(flesh, posed)) == PALMS:
            contacts.append(Contact(posed, PALMS, other_hand(flesh, posed)))
        elif met is None and (found := under_palm(flesh, posed, points, normals, vertices)):
            contacts.append(Contact(posed, *found))
    return contacts


def fit(model: Model, holds: Sequence[Hold], known_m: Mapping[str, float]) -> Fitted:
    """Gauss-Newton on the touches, the known measures and what is usual, all together."""
    flesh, amounts = model.flesh, model.at_rest()
    for _ in range(2 if known_m else 0):
        errors, slopes = measure_rows(model, amounts, known_m)
        amounts = amounts - np.linalg.lstsq(slopes, errors, rcond=None)[0]
    contacts = contacts_of(model, holds, amounts)
    usual_m = TOUCH_H * humanoid_of(flesh.body).height_m * np.sqrt(_repeats(model, contacts))
    usual_m[[each.place == PALMS for each in contacts]] *= _PALMS_SHARE
    sparse = is_sparse(each.place for each in contacts)
    for step in range(_STEPS + 1):
        points = flesh.points(amounts)
        normals = flesh.normals(points)
        gaps = [
            gauge(flesh, each.posed, points, normals, each.vertices)
            for each in contacts
            for gauge in [palm_gap if each.place == PALMS else skin_gap]
        ]
        gaps_m = np.array([gap.metres for gap in gaps])
        slack_m = usual_m * (np.where(gaps_m < 0.0, _SUNK, _CASUAL) if sparse else 1.0)
        gap_slopes = np.reshape([gap.slopes for gap in gaps], (-1, len(amounts))) / slack_m[:, None]
        errors, slopes = measure_rows(model, amounts, known_m)
        change, used, covariance = _robust_step(errors, slopes, gaps_m / slack_m, gap_slopes)
        amounts = amounts + change * (step < _STEPS)

    values, rates = readings(model.gauges, amounts)
    spreads = np.sqrt(np.einsum("ma,ab,mb->m", rates, covariance, rates))
    measures_m, spread_m = (dict(zip(MEASURES, v.tolist(), strict=True)) for v in (values, spreads))
    return Fitted(measures_m, spread_m, contacts, gaps_m, used)


def _repeats(model: Model, contacts: Sequence[Contact]) -> Floats:
    """(contacts,): how many are at each one's place. A tracker errs alike each time that a pose
    is struck, so repeats share one vote."""
    palms = np.reshape([each.posed.palm for each in contacts], (-1, 3))
    apart = np.linalg.norm(palms[:, None] - palms, axis=-1)
    return np.asarray((apart < _SAME_PLACE_H * humanoid_of(model.flesh.body).height_m).sum(axis=1))


def _robust_step(
    errors: Floats, slopes: Floats, gaps: Floats, gap_slopes: Floats
) -> tuple[Floats, Bools, Floats]:
    """A least-squares step, the touches that it heeds, and its covariance. Touches that the rest
    contradict, such as a hand that paused in the air, are dropped one at a time."""
    used = np.ones(len(gaps), dtype=bool)
    while True:
        covariance = np.linalg.inv(slopes.T @ slopes + gap_slopes[used].T @ gap_slopes[used])
        change = -covariance @ (errors @ slopes + gaps[used] @ gap_slopes[used])
        leverage = np.einsum("ta,ab,tb->t", gap_slopes, covariance, gap_slopes)
        # This equals each touch's error against a fit made without it, over that error's spread.
        studentised = (
            used * (gaps + gap_slopes @ change) / np.sqrt(np.maximum(1.0 - leverage, 1e-6))
        )
        # A hand can hover but cannot sink, so of two that disagree the outer one is doubted.
        studentised = np.maximum(studentised, -0.6 * studentised)
        if studentised.max(initial=0.0) < _OUTLIER:
            return change, used, covariance
        used[studentised.argmax()] = False
