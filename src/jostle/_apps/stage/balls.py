"""A ball that is thrown or kicked, caught or trapped, dribbled, and left to come to rest."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from jostle._apps.stage.aim import BALL_RADIUS_M
from jostle._apps.stage.company import Company
from jostle._apps.stage.handling import Hands
from jostle._apps.stage.places import LEVEL, UP, apart_m, heading_to, left_of, way_to
from jostle._apps.stage.rehearsal import Task
from jostle._apps.stage.story import Deed
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import world_poses
from jostle._core.directions import way_of
from jostle._core.easing import FPS, beneath, frame_at
from jostle._core.scene import played
from jostle._core.series import runs_of
from jostle._core.touch import Hold

_GRAVITY, _BOUNCE = 9.81, 0.5
_HIGHEST_ARC_M = 2.5  # a longer flight hangs in the air, as in a cartoon, to stay in the picture
_ROLLING_S, _KICK_S = 0.7, 0.05
_AHEAD, _ASIDE = 0.065, 0.055  # of a body's height, from its toes to a ball at its right foot
_SHOE_M, _CARRIED_S, _CURLING_S = 0.025, 0.5, 0.3
_WIDE = 0.25  # of a foot's length ahead of its ankle: half its width
_TOUCHED_AT, _SWINGING_M_S = 0.8, 0.6  # a share of the foot's swing
_CAUGHT_AT = 0.26  # of an arm, under the shoulder
_RADIUS_M = BALL_RADIUS_M["football"]


def at_feet(company: Company, who: str, place: Floats, heading_deg: float) -> Floats:
    """Where a football lies ready for one who stands there."""
    height_m, ahead = company.roles[who].height_m, way_of(heading_deg)
    return np.asarray(
        place * LEVEL
        + (_AHEAD * height_m + _on_the_toes_m(company, who)) * ahead
        - _ASIDE * height_m * left_of(ahead)
        + _RADIUS_M * UP
    )


def _on_the_toes_m(company: Company, who: str) -> float:
    """From an ankle to the centre of a ball that its foot touches."""
    return company.builds[who].toes_m + _SHOE_M + _RADIUS_M


def kick_off(company: Company) -> None:
    for who, member in company.file.cast.items():
        if member.has and company.file.props[member.has].kind == "football":
            actor = company.actors[who]
            company.things[member.has].state[:3] = at_feet(
                company, who, actor.place, actor.heading_deg
            )


def send(company: Company, hands: Hands, deed: Deed) -> None:
    """Its flight, from wherever the hand or foot has it, and what becomes of it."""
    assert deed.flight is not None
    name, flight, lasts_s = str(deed.ball), deed.flight, deed.resolve_s - deed.commit_s
    ball, is_kept = company.things[name], deed.success and deed.partner is not None
    lands = _received(company, hands, deed, deed.partner) if deed.partner else None
    if deed.kind != "throw":
        company.holds[deed.who].append(
            Hold("right foot", name, deed.commit_s, deed.commit_s + _KICK_S)
        )

    def leave(left_s: float) -> None:
        start, end = ball.centre.copy(), lands() if lands and is_kept else flight.lands
        speed_m_s = apart_m(start, end) / lasts_s

        def motion(time_s: float) -> Floats:
            if time_s <= left_s + lasts_s + 1e-6:
                return np.append(_flying(deed, start, end, (time_s - left_s) / lasts_s), 0.0)
            rests = end if is_kept else flight.rests
            return np.append(_settling(end, rests, speed_m_s, time_s - left_s - lasts_s), 0.0)

        ball.go(motion, left_s, 0.0)

    company.at(deed.commit_s, leave)


def _received(company: Company, hands: Hands, deed: Deed, who: str) -> Callable[[], Floats]:
    """The other's catch or trap. Gives where the ball is then."""
    part, actor, at_s, name = (
        company.parts[who],
        company.actors[who],
        deed.resolve_s,
        str(deed.ball),
    )
    heading_deg, build = heading_to(deed.places[who], deed.path[0]), company.builds[who]
    part.headings.append((deed.commit_s - 1.0, heading_deg))
    part.busy.append((deed.commit_s - 1.0, at_s + 0.5))
    start_s, sender = at_s - (0.8 if deed.kind == "throw" else 1.3), company.actors[deed.who]

    @cache
    def where() -> Floats:
        if deed.kind == "throw":
            task = Task("catch", build.shoulder_m - _CAUGHT_AT * build.arm_m)
            stance = company.understudy(who).stance(task, np.zeros(3), [heading_deg], lambda _: 0.0)
            # It goes on facing the thrower, so the ball comes as far to its side as it needs.
            gap = quat.rotate(quat.about(UP, heading_deg - stance.heading_deg), -stance.place)
            return np.asarray(actor.place + gap + task.up_m * UP)
        return at_feet(company, who, actor.place, heading_deg)

    def palm() -> Floats:
        return where() - BALL_RADIUS_M["ball"] * company.hand(who).facing

    if deed.kind == "throw":
        end_s, caught_s = (at_s + 0.6, at_s) if deed.success else (at_s, None)
        part.gesture(start_s, end_s, "catch", caught_s, aim=sender, at=palm, side="right")
        if deed.success:
            hands.take(name, [who], at_s)
    elif deed.success:
        part.gesture(start_s, at_s + 0.5, "trap", at_s, aim=sender, at=where, side="right")
        company.holds[who].append(Hold("right foot", name, at_s, at_s + _KICK_S))
    return where


def dribble(company: Company, deed: Deed) -> None:
    """While they are stepped it only keeps ahead. Then it is given to the foot's real swings."""
    who, name, part = deed.who, str(deed.ball), company.parts[deed.who]
    ball, actor = company.things[name], company.actors[who]
    rests = at_feet(company, who, deed.path[-1], part.heading_at(deed.start_s))
    part.gesture(deed.start_s, deed.resolve_s - 0.4, "dribble")

    def ahead(time_s: float) -> Floats:
        is_over = time_s >= deed.resolve_s - 0.5
        return np.append(
            rests if is_over else at_feet(company, who, actor.place, actor.heading_deg), 0.0
        )

    def touched(cast: Mapping[str, Character]) -> None:
        first, last = frame_at(deed.start_s), frame_at(deed.resolve_s)
        is_untouched = all(
            d.start_s >= deed.start_s for d in company.story._deeds if d.ball == name
        )
        lies = None if is_untouched else ball.track[first][:3]
        ahead_m = _on_the_toes_m(company, who)
        touches = _touches(cast[who], (first, last), lies, rests, ahead_m)
        company.holds[who] += [
            Hold("right foot", name, at_s, at_s + _KICK_S) for at_s, _ in touches
        ]
        rows = range(0 if is_untouched else first, min(last + 1, len(ball.track)))
        stops = (max(deed.resolve_s - 0.3, touches[-1][0] + 0.2), rests)
        centres = _rolling([*touches, stops], np.array(rows) / FPS)
        _keep_ahead(centres, cast[who], rows, [*touches, stops], ahead_m)
        _keep_aside(centres, cast[who], rows, company.builds[who].toes_m)
        ball.track[rows.start : rows.stop] = [np.append(centre, 0.0) for centre in centres]

    company.at(deed.start_s, lambda now_s: ball.go(ahead, now_s))
    company.afterwards.append(touched)


def _touches(
    character: Character,
    frames: tuple[int, int],
    lies: Floats | None,
    rests: Floats,
    ahead_m: float,
) -> list[tuple[float, Floats]]:
    """The times and centres at which the right foot takes a ball on, late in each swing."""
    humanoid, clip = humanoid_of(character), played(character)
    rows = np.arange(frames[0], min(frames[1] + 1, clip.frames))
    foot = (
        world_poses(character.skeleton, clip, rows).translations[:, humanoid.roles["rightFoot"]]
        * LEVEL
    )
    steps_m = np.linalg.norm(np.diff(foot, axis=0), axis=1)
    touches: list[tuple[float, Floats]] = []
    for start, end in runs_of(steps_m * FPS > _SWINGING_M_S):
        gone_m, way = np.cumsum(steps_m[start:end]), way_to(foot[start], foot[end])
        centres = foot[start + 1 : end + 1] + ahead_m * way + _RADIUS_M * UP
        late = int(np.searchsorted(gone_m, _TOUCHED_AT * gone_m[-1]))
        if gone_m[-1] < 0.15 * humanoid.height_m or apart_m(centres[late], rests) < 0.35:
            continue
        if lies is not None and not touches:  # it lies still until the foot comes up to it
            nearest = int(np.linalg.norm(centres - lies, axis=1).argmin())
            touches.append((rows[start + 1 + nearest] / FPS, lies))
            if nearest > late - 4:
                continue
        touches.append((rows[start + 1 + late] / FPS, centres[late]))
    return touches or [(float(np.mean(frames)) / FPS, rests if lies is None else lies)]


def _keep_ahead(
    centres: Floats,
    character: Character,
    rows: range,
    touches: list[tuple[float, Floats]],
    ahead_m: float,
) -> None:
    """A foot that swings on after its touch takes the ball with it."""
    humanoid = humanoid_of(character)
    for (at_s, start), (_, end) in pairwise(touches):
        frames = np.arange(frame_at(at_s), min(frame_at(at_s + _CARRIED_S), rows.stop))
        world, way = world_poses(character.skeleton, played(character), frames), way_to(start, end)
        own = frames - rows.start
        gaps_m = (centres[own] - world.translations[:, humanoid.roles["rightFoot"]]) @ way
        least_m = min(ahead_m, gaps_m[0]) if len(own) else 0.0
        centres[own] += np.outer(np.maximum(least_m - gaps_m, 0.0), way)


def _keep_aside(centres: Floats, character: Character, rows: range, toes_m: float) -> None:
    """The ball curls to the right, round a left foot that would come down on it."""
    roles, frames = humanoid_of(character).roles, np.array(rows)
    at = world_poses(character.skeleton, played(character), frames).translations
    right = quat.unit((at[:, roles["rightUpperLeg"]] - at[:, roles["leftUpperLeg"]]) * LEVEL)
    gap, room_m = (centres - at[:, roles["leftFoot"]]) * LEVEL, _RADIUS_M + _WIDE * toes_m
    aside_m, ahead_m = np.sum(gap * right, axis=1), np.sum(gap * np.cross(UP, right), axis=1)
    beyond_m = ahead_m - np.clip(ahead_m, 0.0, toes_m)
    needs_m = np.sqrt(np.maximum(room_m**2 - beyond_m**2, 0.0)) - np.maximum(aside_m, 0.0)
    centres -= beneath(-np.maximum(needs_m, 0.0), _CURLING_S)[:, None] * right


def _rolling(touches: list[tuple[float, Floats]], times_s: Floats) -> Floats:
    """From each touch to the next, slowing, and it waits there if there is time."""
    track = np.tile(touches[0][1], (len(times_s), 1))
    for number, ((from_s, start), (until_s, end)) in enumerate(pairwise(touches), 2):
        takes_s, slowing = max(until_s - from_s, 1e-3), 1.0 if number == len(touches) else 0.35
        if takes_s > 2 * _ROLLING_S:
            takes_s, slowing = min(_ROLLING_S + 0.5 * apart_m(start, end), takes_s), 1.0
        share = np.clip((times_s - from_s) / takes_s, 0.0, 1.0)
        track += np.outer(share + slowing * share * (1.0 - share), end - start)
    return track


def _flying(deed: Deed, start: Floats, end: Floats, share: float) -> Floats:
    if deed.kind == "pass" and end[1] < 2.0 * start[1]:
        return start + (share + 0.3 * share * (1.0 - share)) * (end - start)
    arc_m = min(_GRAVITY * (deed.resolve_s - deed.commit_s) ** 2 / 8.0, _HIGHEST_ARC_M)
    return np.asarray(start + share * (end - start) + 4 * share * (1 - share) * arc_m * UP)


def _settling(start: Floats, end: Floats, speed_m_s: float, t: float) -> Floats:
    """It slows to its place, and drops and bounces on the way."""
    lasts_s = min(max(apart_m(start, end) / max(0.7 * speed_m_s, 0.1), 0.12), 0.7)
    drop_m = max(start[1] - end[1], 0.0)
    height = max(drop_m - 0.5 * _GRAVITY * t * t, 0.0)
    up_m_s = float(np.sqrt(2 * _GRAVITY * drop_m))
    lands_s = up_m_s / _GRAVITY
    for _ in range(4):
        up_m_s, hop_s = _BOUNCE * up_m_s, max(t - lands_s, 0.0)
        height += max(hop_s * (up_m_s - 0.5 * _GRAVITY * hop_s), 0.0)
        lands_s += 2 * up_m_s / _GRAVITY
    return np.asarray(end + np.exp(-t / lasts_s) * (start - end) * LEVEL + height * UP)
