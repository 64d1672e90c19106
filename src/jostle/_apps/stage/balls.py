"""Where a ball is at every frame: in a hand, at the feet, in flight, and coming to rest."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from jostle._apps.stage.action_cues import picked_up_s
from jostle._apps.stage.aim import BALL_RADIUS_M
from jostle._apps.stage.places import LEVEL, UP, apart_m
from jostle._apps.stage.story import Deed, Story
from jostle._apps.stage.world_state import ground_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.easing import FPS, frame_at, least_jerk
from jostle._motion.acting.cues import points_of
from jostle._motion.acting.performance import Performance
from jostle._motion.acting.reaching import palm_of

_GRAVITY, _BOUNCE = 9.81, 0.5
_HIGHEST_ARC_M = 2.5  # a longer flight hangs in the air, as in a cartoon, to stay in the picture
_ROLLING_S, _SCOOP_S = 0.7, 0.3


def ball_track(story: Story, name: str, acted: Mapping[str, Performance]) -> Floats:
    """(frames, 3): its centre."""
    kind, ground = str(story._play.file.props[name].kind), ground_of(story._play.file)
    radius_m, t = BALL_RADIUS_M[kind], next(iter(acted.values())).times_s
    deeds = [each for each in story._deeds if each.ball == name and each.done]
    track = np.tile(ground.places[name] + radius_m * UP, (len(t), 1))

    def kept(who: str, since_s: float, lies: Floats | None = None) -> Floats:
        if kind == "ball":
            return _in_hand(acted[who], radius_m)
        sent_s = (d.commit_s for d in deeds if d.flight and d.commit_s > since_s)
        return _at_feet(acted[who], radius_m, (since_s, min(sent_s, default=t[-1]) + 0.05), lies)

    if holder := ground.holders[name]:
        track = kept(holder, 0.0)
    for deed in deeds:
        if deed.kind == "fetch" and kind == "ball":
            share = least_jerk((t - picked_up_s(deed)) / _SCOOP_S + 0.5)[:, None]
            track += share * (kept(deed.who, 0.0) - track)
        elif deed.kind == "fetch":
            frame = frame_at(deed.resolve_s)
            track[frame:] = kept(deed.who, deed.resolve_s, track[frame])[frame:]
        elif deed.flight is not None:
            leaves, lands = frame_at(deed.commit_s), frame_at(deed.resolve_s)
            if deed.success and deed.partner:
                after = kept(deed.partner, deed.resolve_s - 0.1)[lands:]
            else:
                speed = apart_m(track[leaves], deed.flight.lands) * FPS / (lands - leaves)
                after = _settling(deed.flight.lands, deed.flight.rests, speed, t[lands:] - t[lands])
            track[leaves:lands] = _flying(deed, track[leaves], after[0], lands - leaves)
            track[lands:] = after
    return track


def _in_hand(performance: Performance, radius_m: float) -> Floats:
    hand = performance.frames["rightHand"]
    offset = palm_of(performance.character, "right") - radius_m * UP
    return np.asarray(hand.translations + quat.rotate(hand.rotations, offset))


def _at_feet(
    performance: Performance, radius_m: float, span_s: tuple[float, float], lies: Floats | None
) -> Floats:
    """It rolls from each touch to the next, slowing, and waits there if there is time."""
    t, since_s = performance.times_s, span_s[0]
    touches = [(b.time_s, b.centre) for b in performance.ball if since_s <= b.time_s <= span_s[1]]
    if lies is not None:
        touches = [(since_s, lies), *touches]
    if not touches:
        ahead = way_of(float(np.interp(since_s, t, performance.heading_deg)))
        touches = [(since_s, points_of(performance.place, since_s) + 0.4 * ahead + radius_m * UP)]
    track = np.tile(touches[0][1], (len(t), 1))
    for (from_s, start), (until_s, end) in pairwise(touches):
        takes_s = max(until_s - from_s, 1e-3)
        slowing = 0.35
        if takes_s > 2 * _ROLLING_S:
            takes_s, slowing = _ROLLING_S + 0.5 * apart_m(start, end), 1.0
        share = np.clip((t - from_s) / min(takes_s, max(until_s - from_s, 1e-3)), 0.0, 1.0)
        track += np.outer(share + slowing * share * (1.0 - share), end - start)
    return track


def _flying(deed: Deed, start: Floats, end: Floats, frames: int) -> Floats:
    share = np.arange(frames) / frames
    if deed.kind == "pass" and end[1] < 2.0 * start[1]:
        return np.asarray(start + np.outer(share + 0.3 * share * (1.0 - share), end - start))
    arc_m = min(_GRAVITY * (frames / FPS) ** 2 / 8.0, _HIGHEST_ARC_M)
    return np.asarray(
        start + np.outer(share, end - start) + np.outer(4 * share * (1 - share), arc_m * UP)
    )


def _settling(start: Floats, end: Floats, speed_m_s: float, t: Floats) -> Floats:
    """It slows to its place, and drops and bounces on the way."""
    lasts_s = float(np.clip(apart_m(start, end) / max(0.7 * speed_m_s, 0.1), 0.12, 0.7))
    drop_m = max(start[1] - end[1], 0.0)
    height = np.maximum(drop_m - 0.5 * _GRAVITY * t * t, 0.0)
    up_m_s = float(np.sqrt(2 * _GRAVITY * drop_m))
    lands_s = up_m_s / _GRAVITY
    for _ in range(4):
        up_m_s, hop_s = _BOUNCE * up_m_s, np.maximum(t - lands_s, 0.0)
        height += np.maximum(hop_s * (up_m_s - 0.5 * _GRAVITY * hop_s), 0.0)
        lands_s += 2 * up_m_s / _GRAVITY
    left = np.outer(np.exp(-t / lasts_s), (start - end) * LEVEL)
    return np.asarray(end + left + np.outer(height, UP))
