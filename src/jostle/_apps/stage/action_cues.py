"""Deeds as cues: walks, kicks, throws, shoves and the rest, for the actor and for its partner."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from jostle._api.retargeting import retarget
from jostle._apps.stage.aim import BALL_RADIUS_M
from jostle._apps.stage.camera import opened
from jostle._apps.stage.casting import CustomClip, Role, blamed
from jostle._apps.stage.places import UP, heading_to, turn_deg, way_to
from jostle._apps.stage.planning import STOOPING_S
from jostle._apps.stage.repertoire import MEETINGS, OWN
from jostle._apps.stage.shove import Shove, shove
from jostle._apps.stage.story import Deed, Story
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.scene import Shot, played
from jostle._motion.acting.cues import Cue, Face, Gesture, Go, Move, Splice, Stages, points_of
from jostle._motion.acting.performance import Performance

ADULT_M = 1.75
_ATOMIC_S = 0.8  # all the preparation of an action that is not announced
_KICK_S, _STROKE_S, _WINDING_S, _MOOD_S = 1.3, 0.35, 3.0, 1.3
_FADE_S, _FAR_M = 0.4, 50.0
_PUSHING_S, _REELING_S, _RECOVERED_S = (-0.8, 1.4), -0.25, 0.7  # from the contact, and the end


@dataclass(eq=False)
class Part:
    """What one character has to do."""

    cues: list[Cue] = field(default_factory=list)
    busy: list[tuple[float, float]] = field(default_factory=list)
    """Spans in which the body has no room for a feeling."""
    headings: list[tuple[float, float]] = field(default_factory=list)
    """From each time, the way in which those cues leave it facing."""
    visits: dict[Go, Deed] = field(default_factory=dict)
    """Walks up to another character, who may have stepped off the story's mark."""


def parts_of(story: Story, roles: Mapping[str, Role], shot: Shot) -> dict[str, Part]:
    doing = _Doing(story, roles, shot)
    for deed in story._deeds:
        doing.add(deed)
    doing.add_holds()
    return {who: doing.parts[who] for who in roles}


def corrected(part: Part, acted: Mapping[str, Performance]) -> list[Cue]:
    """Its cues, with each visit led to where the other really stands, as after a kick."""

    def led(go: Go) -> Go:
        deed = part.visits[go]
        host = str(deed.partner)
        off = points_of(acted[host].place, go.arrive_s) - deed.places[host]
        facing = None if go.facing is None else off + np.asarray(go.facing)
        return replace(go, to=off + np.asarray(go.to), facing=facing)

    return [led(cue) if isinstance(cue, Go) and cue in part.visits else cue for cue in part.cues]


def spliced(
    bound: CustomClip, start_s: float, end_s: float | None, upper_only: bool = False
) -> Splice:
    upper_only = upper_only or bound.upper_body
    return Splice(start_s, bound.source, bound.name, bound.span_s, None, None, end_s, upper_only)


class _Doing:
    def __init__(self, story: Story, roles: Mapping[str, Role], shot: Shot) -> None:
        self.story, self.roles, self.shot = story, roles, shot
        self.parts: dict[str, Part] = defaultdict(Part)
        self.shoves = {
            deed: self._shove(deed) for deed in story._deeds if deed.kind == "shove" and deed.done
        }

    def add(self, deed: Deed) -> None:
        if not deed.is_staged:
            self._move(deed)
        elif deed.kind == "shove":
            self._square_up(deed)
        elif deed.done or self.story._winds_up:
            self._stroke(deed)
        if deed.done and deed.flight and deed.partner:
            self._receive(deed, deed.partner)

    def add_holds(self) -> None:
        """A ball is carried whenever the hand is not throwing, catching or picking it up."""
        file = self.story._play.file
        for who, member in file.cast.items():
            has_ball = member.has is not None and file.props[member.has].kind == "ball"
            since_s: float | None = -1.0 if has_ball else None
            spans = []
            for deed in self.story._deeds:
                if deed.kind == "throw" and deed.who == who and since_s is not None:
                    if deed.done or self.story._winds_up:
                        spans.append((since_s, self._wind_up_s(deed)))
                        since_s = deed.cancelled_s
                elif deed.kind == "throw" and deed.partner == who and deed.done and deed.success:
                    since_s = deed.resolve_s + 0.6
                elif deed.kind == "fetch" and deed.who == who:
                    since_s = deed.resolve_s if file.props[str(deed.ball)].kind == "ball" else None
            spans += [] if since_s is None else [(since_s, self.story.duration_s + 1.0)]
            for start_s, end_s in (span for span in spans if span[1] > span[0] + 0.2):
                hold = Gesture("hold", Stages(start_s, start_s, start_s, end_s))
                self.parts[who].cues.append(hold)

    def _bound(self, deed: Deed) -> CustomClip | None:
        return self.roles[deed.who].clips.get(deed.kind if deed.approaches else deed.step.entry.do)

    def _face(self, who: str, time_s: float, stand: Floats, aim: Floats) -> None:
        self.parts[who].cues.append(Face(time_s, aim))
        self.parts[who].headings.append((time_s, heading_to(stand, aim)))

    def _move(self, deed: Deed) -> None:
        part, end, aim = self.parts[deed.who], deed.path[-1], deed.aim
        ball = deed.ball and self.story._play.file.props[deed.ball].kind
        if bound := self._bound(deed):
            part.cues.append(spliced(bound, deed.start_s, deed.resolve_s, deed.walk is not None))
        if deed.walk is None:
            if aim is not None:
                self._face(deed.who, deed.start_s, end, aim)
            return
        if deed.approaches and deed.step.manner.kind in MEETINGS:
            end, aim = self._meeting(deed)
        elif aim is not None and deed.kind == "fetch":
            end = aim + 0.22 * self.roles[deed.who].height_m * way_to(aim, end)
        elif aim is not None and not (ball or deed.approaches):
            aim = end + way_of(opened(heading_to(end, aim), self.shot))
        picks_up = deed.kind == "fetch"
        arrive_s = deed.resolve_s - STOOPING_S * (picks_up and ball == "ball")
        radius_m = BALL_RADIUS_M["football"] if ball and not picks_up else None
        go = Go(deed.walk.sets_off_s, arrive_s, end, deed.path[1:-1], aim, radius_m)
        part.cues.append(go)
        if deed.partner and not (deed.approaches and deed.step.manner.kind == "shove"):
            part.visits[go] = deed
        part.busy.append((deed.start_s, deed.resolve_s))
        ahead = (deed.path[-2], end) if aim is None else (end, aim)
        part.headings.append((deed.start_s, heading_to(*ahead)))
        if picks_up and ball == "ball":
            assert aim is not None
            low_s, top = picked_up_s(deed), aim + 2 * BALL_RADIUS_M["ball"] * UP
            stages = Stages(arrive_s, low_s - 0.3, low_s, deed.resolve_s)
            part.cues.append(Gesture("pick_up", stages, at=top))
        if deed.approaches and deed.partner and deed.step.manner.kind in MEETINGS:
            turn_s = max(deed.resolve_s - 1.2, deed.start_s)
            # A far point, so that the way is the same for one who stands off the mark.
            mark = deed.places[deed.partner]
            far = mark + _FAR_M * way_to(mark, deed.path[-1])
            self._face(deed.partner, turn_s, mark, far)
            if deed.step.manner.kind == "shove" and self._has_acted(deed.partner, deed.start_s):
                # A shove is made on the mark, and a kick or a stagger may have led off it.
                self.parts[deed.partner].cues.append(Go(turn_s, deed.resolve_s, mark, facing=far))

    def _has_acted(self, who: str, by_s: float) -> bool:
        return any(who in (d.who, d.partner) and d.start_s < by_s for d in self.story._deeds)

    def _meeting(self, approach: Deed) -> tuple[Floats, Floats]:
        """Where these two bodies must stand to meet, and the point to face from there."""
        assert approach.aim is not None
        size = sum(self.roles[str(n)].height_m for n in (approach.who, approach.partner)) / ADULT_M
        stand = approach.aim + 0.5 * size * (approach.path[-1] - approach.aim)
        return stand, approach.aim

    def _wind_up_s(self, deed: Deed) -> float:
        """When the body starts on an action. A signal, or the look of a mood, comes first."""
        instant_s = _instant_s(deed)
        if not self.story._winds_up:
            return max(instant_s - _ATOMIC_S, deed.start_s)
        if deed.kind in ("shoot", "pass") or deed.step.manner.signal:
            return max(instant_s - _KICK_S, deed.start_s)
        spare_s = max(deed.commit_s - deed.start_s - _WINDING_S, 0.0)
        return deed.start_s + min(spare_s, _MOOD_S) * (deed.kind == "throw")

    def _stroke(self, deed: Deed) -> None:
        part, stand, aim = self.parts[deed.who], deed.path[0], deed.aim
        start_s, instant_s = self._wind_up_s(deed), _instant_s(deed)
        end_s = instant_s + (0.6 if deed.kind in ("shoot", "pass") else 0.5)
        stages = Stages(start_s, instant_s - _STROKE_S, instant_s, end_s, deed.cancelled_s)
        if aim is not None and deed.kind in ("throw", OWN):
            turn_s = deed.start_s if self.story._winds_up else max(start_s - 0.6, deed.start_s)
            self._face(deed.who, turn_s, stand, aim)
        if start_s >= (deed.cancelled_s or end_s):
            return
        part.busy.append((start_s, deed.cancelled_s or end_s))
        if deed.partner and aim is not None and deed.kind == OWN:
            aim = aim + 0.75 * self.roles[deed.partner].height_m * UP
        elif aim is not None and deed.kind == OWN:
            aim = aim + 0.6 * self.roles[deed.who].height_m * UP
        sent = deed.flight.lands if deed.flight and deed.done else aim
        if bound := self._bound(deed):
            self._play(deed, bound, start_s)
        elif deed.kind == "shoot":
            part.cues.append(Move("shoot", stages, aim=sent))
        elif deed.kind == "pass":
            part.cues.append(Move("pass", stages, aim=sent))
        else:
            name = deed.step.manner.gesture if deed.kind == OWN else deed.kind
            partner = deed.partner if deed.kind == "high_five" else None
            part.cues.append(Gesture(name, stages, aim=None if partner else aim, partner=partner))
        if aim is not None and deed.done:
            part.headings.append((start_s, heading_to(stand, aim)))
        if deed.kind == "high_five" and deed.partner and deed.done:
            start_s = max(start_s, instant_s - 0.9)
            stages = Stages(start_s, stages.commit_s, instant_s, end_s)
            self.parts[deed.partner].cues.append(Gesture("high_five", stages, partner=deed.who))
            self.parts[deed.partner].busy.append((deed.start_s, end_s))

    def _play(self, deed: Deed, bound: CustomClip, start_s: float) -> None:
        """A user's clip, timed so that its key is the release, the kick or the outcome."""
        (first_s, last_s), instant_s = bound.span_s, _instant_s(deed)
        earliest_s = deed.start_s if self.story._winds_up else start_s
        start_s = max(instant_s - (bound.key_s - first_s) - _FADE_S, earliest_s)
        end_s = min(deed.cancelled_s or deed.end_s, instant_s + last_s - bound.key_s)
        if end_s > start_s + 2 * _FADE_S or deed.done:
            cue = replace(spliced(bound, start_s, end_s), key_s=bound.key_s, resolve_s=instant_s)
            self.parts[deed.who].cues.append(cue)
            self.parts[deed.who].busy.append((start_s, end_s))

    def _receive(self, deed: Deed, who: str) -> None:
        part, stand, at_s = self.parts[who], deed.places[who], deed.resolve_s
        self._face(who, deed.commit_s - 1.0, stand, deed.path[0])
        stages = Stages(at_s - 0.8, at_s - 0.3, at_s, at_s + 0.5, None if deed.success else at_s)
        if deed.kind == "throw":
            reach = self.roles[who].height_m * (0.72 * UP + 0.22 * way_to(stand, deed.path[0]))
            part.cues.append(Gesture("catch", stages, aim=deed.path[0] + reach, at=stand + reach))
        elif deed.success:
            part.cues.append(Move("trap", stages, aim=deed.path[0]))
        part.busy.append((deed.commit_s - 1.0, stages.end_s))

    def _shove(self, deed: Deed) -> Shove:
        assert deed.aim is not None
        pusher, target = self.roles[deed.who].body, self.roles[str(deed.partner)].body
        level, action = deed.step.level, None
        with blamed(self.story._play, deed.step.place):
            if bound := self._bound(deed):
                start_s, end_s = bound.span_s
                moved = retarget(bound.source, pusher, clip=bound.name, start=start_s, end=end_s)
                action = moved.character
            way_deg = heading_to(deed.path[0], deed.aim)
            # The hand away from the audience, so that both turn their fronts to it.
            hand = "left" if turn_deg(self.shot.angle_deg, way_deg) > 0 else "right"
            return shove(pusher, target, deed.aim, way_deg, level, hand, action)

    def _square_up(self, deed: Deed) -> None:
        assert deed.aim is not None
        ours, theirs = self.parts[deed.who], self.parts[str(deed.partner)]
        if self.story._winds_up:
            start_s, end_s = deed.start_s, deed.resolve_s + _PUSHING_S[0] - 0.1
            stages = Stages(start_s, start_s + 1.0, end_s, end_s, deed.cancelled_s)
            aim = deed.aim + 0.85 * self.roles[str(deed.partner)].height_m * UP
            ours.cues.append(Gesture("square_up", stages, aim=aim))
            ours.busy.append((start_s, deed.cancelled_s or deed.resolve_s))
            if deed.cancelled_s is not None:
                start_s, end_s = deed.cancelled_s, deed.cancelled_s + 1.3
                stages = Stages(start_s, start_s + 0.3, start_s + 0.8, end_s)
                ours.cues.append(Gesture("back_off", stages, aim=aim))
                ours.busy.append((start_s, end_s))
        if not deed.done:
            return
        made, contact_s = self.shoves[deed], deed.resolve_s
        zero_s, length_s = contact_s - made.contact_s, played(made.target).duration_s
        first_s, last_s = (made.contact_s + each for each in _PUSHING_S)
        pushing_s = (max(first_s, 0.0), min(last_s, length_s))
        reeling_s = (made.contact_s + _REELING_S, length_s - _RECOVERED_S)
        for part, body, span_s in (
            (ours, made.pusher, pushing_s),
            (theirs, made.target, reeling_s),
        ):
            part.cues.append(Splice(zero_s + span_s[0], body, span_s=span_s, placed=True))
            part.busy.append((zero_s + span_s[0] - _FADE_S, zero_s + span_s[1]))


def picked_up_s(fetch: Deed) -> float:
    return fetch.resolve_s - 0.5 * STOOPING_S


def _instant_s(deed: Deed) -> float:
    """A ball leaves at the point of no return; anything else is done when it is resolved."""
    return deed.commit_s if deed.flight else deed.resolve_s
