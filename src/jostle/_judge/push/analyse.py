"""The biomechanical analysis of one push, as in section 4.1 of Hoyet et al."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Literal

import numpy as np

from jostle._body.mass import DE_LEVA, Sex
from jostle._core.arguments import checked
from jostle._core.arrays import Floats
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, arg, worded
from jostle._core.scene import Scene, played, with_cast
from jostle._io.c3d.markers import Markers, markers_of
from jostle._judge.push.levels import ADULT_LEG_M, ADULT_MASS_KG, assumed_mass_kg, direction_vector
from jostle._judge.push.marker_track import marked_track, named, points_of, subjects_of
from jostle._judge.push.reaction import (
    Reaction,
    find_pushes,
    find_reactions,
    reaction_over,
    strongest_change,
)
from jostle._judge.push.touch import Contact, contacts_between, contacts_of, world_at
from jostle._judge.push.track import Track, track_of

_LEAST_LEVEL = 0.4
_LONGEST_PUSH_S = 1.5
_OVERLAP_S, _EDGE_S = 0.15, 0.05


@dataclass(frozen=True, eq=False)
class Analysis:
    """One push as its target took it. With none in the take, the five figures are None."""

    target: str
    mass_kg: float
    _track: Track = field(repr=False)
    _reaction: Reaction | None = field(repr=False)
    _contact: Contact | None = field(default=None, repr=False)
    pusher: str | None = None
    """Whose hand was on the target, if one was."""
    period: Literal["contact", "motion", "given"] = "motion"
    """What set the start and the end."""
    notes: tuple[str, ...] = ()

    @property
    def found(self) -> bool:
        return self._reaction is not None

    @property
    def doubtful(self) -> bool:
        """It may be the body's own movement."""
        return self._reaction is not None and self._reaction.doubtful

    @property
    def impulse_ns(self) -> float | None:
        return self.mass_kg * self._reaction.speed_m_s if self._reaction else None

    @property
    def level(self) -> float | None:
        """1 to 5 on the paper's scale, with fractions, and beyond it at either end."""
        return self._reaction.level if self._reaction else None

    @property
    def direction_deg(self) -> float | None:
        """The way that it is sent: 0 is forward, 90 to its left, and 180 backward."""
        return self._reaction.direction_deg if self._reaction else None

    @property
    def start_s(self) -> float | None:
        return self._reaction.start_s if self._reaction else None

    @property
    def end_s(self) -> float | None:
        return self._reaction.end_s if self._reaction else None


@dataclass(frozen=True, eq=False)
class _Touch:
    by: str
    contact: Contact
    from_m: Floats
    """(3,): where the hand's owner is as it starts."""


@dataclass(frozen=True, eq=False)
class _Person:
    name: str
    track: Track
    mass_kg: float
    notes: Sequence[str]
    touches: Sequence[_Touch]


@checked
def analyse(
    subject: Character | Scene,
    *,
    pushed: str | None = None,
    clip: str | None = None,
    mass_kg: float | None = None,
    sex: Sex = "male",
    on: Literal["joints", "mesh"] | None = None,
    hand_markers: Sequence[str] = (),
    body_markers: Sequence[str] = (),
    period_s: tuple[float, float] | None = None,
) -> Analysis:
    """Measure a push: its period, impulse, level and direction.

    Args:
        subject: The pushed person alone, a scene that holds the pusher too, or a C3D take.
        pushed: Who is pushed, of a scene's cast or a C3D file's subjects. Found by default.
        clip: Which clip, of a character that has several.
        mass_kg: By default 75 for an adult. It scales the impulse, and never the level.
        sex: Which of De Leva's tables.
        on: What the contact is read from. By default the mesh, if both have one.
        hand_markers: The markers on the pushing hand. By default, those of the common sets.
        body_markers: The markers near where it lands. By default, the nearest.
        period_s: The start and end, to overrule what is found.

    Raises:
        JostleError: It is neither a humanoid nor markers, or an argument does not fit it.
    """
    if mass_kg is not None and not 0 < mass_kg < 1e5:
        raise JostleError(
            f"{arg('mass_kg', mass_kg)} is no body's mass; give kilograms, such as 75"
        )
    if sex not in DE_LEVA or on not in (None, "joints", "mesh"):
        raise JostleError(f"sex={sex!r}, on={on!r}: give male or female, and joints or mesh")
    if isinstance(subject, Character):
        chosen = replace(subject, default_clip=clip_name(subject, clip))
        subject = Scene(subject.name, {subject.name: chosen})
    elif clip is not None:
        raise JostleError(f"{subject.name}: a scene has chosen its clips; give clip to load_scene")
    marked = [
        each for each in map(markers_of, with_cast(subject).cast.values()) if each is not None
    ]
    if marked and len(subject.cast) > 1:
        raise JostleError(f"{subject.name}: markers are read from one file; put both people in it")
    if marked:
        people = _marked(marked[0], subject.name, pushed, sex, hand_markers, body_markers)
    elif hand_markers or body_markers:
        raise JostleError(f"{subject.name}: it has no markers; give a C3D file, or name none")
    else:
        people = _rigged(subject, pushed, sex, on)
    results = [
        _analysed(each, period_s, is_alone=len(people) == 1 == len(subject.cast)) for each in people
    ]
    best = max(results, key=_plainness)
    return best if mass_kg is None else replace(best, mass_kg=mass_kg)


def _rigged(
    scene: Scene, pushed: str | None, sex: Sex, on: Literal["joints", "mesh"] | None
) -> list[_Person]:
    _check_name(scene.name, pushed, list(scene.cast))
    for member in scene.cast.values():
        humanoid_of(member)
    if pushed is None and len(scene.cast) > 1:
        from jostle._judge.push.judge import find_push  # pydantic is slow to import

        push = find_push(scene)
        pushed = push.target if push else None
    people = []
    for name in scene.cast if pushed is None else [pushed]:
        target = scene.cast[name]
        track, touches = track_of(target, played(target), sex), []
        for other, pusher in scene.cast.items():
            if other != name:
                by = on or ("mesh" if pusher.meshes and target.meshes else "joints")
                pair = (pusher, played(pusher), target, played(target))
                for each in contacts_between(*pair, track.times_s, by):
                    at = world_at(pusher, played(pusher), np.array([each.start_s])).translations
                    touches.append(_Touch(other, each, at[0, humanoid_of(pusher).roles["hips"]]))
        people.append(_Person(name, track, assumed_mass_kg(target), (), touches))
    return people


def _marked(
    markers: Markers,
    file: str,
    pushed: str | None,
    sex: Sex,
    hand_names: Sequence[str],
    body_names: Sequence[str],
) -> list[_Person]:
    subjects = subjects_of(markers, file)
    markers = subjects[0].markers
    _check_name(file, pushed, [each.name for each in subjects])
    hand, body = named(markers, hand_names, file), named(markers, body_names, file)
    hands = {each.name: [("", hand)] for each in subjects if hand}
    for target, other in permutations(subjects, 2) if not hand else ():
        for side in ("left", "right"):
            if indices := other.landmark(side[0].upper(), "wrist", "knuckle"):
                hands.setdefault(target.name, []).append((side, indices))
    people = []
    for each in subjects:
        own = [index for index in each.own if index not in hand]
        is_pusher = len(subjects) > 1 and len(own) < len(each.own)
        if pushed not in (None, each.name) or is_pusher or not own or not set(body) <= set(own):
            continue
        track, notes = marked_track(replace(each, own=own), sex, body)
        touches = []
        for side, indices in hands.get(each.name, []):
            points = (points_of(markers, indices), points_of(markers, body or own))
            periods = contacts_of(*points, track.times_s, "markers", named=bool(hand and body))
            owner = markers.subjects[indices[0]]
            theirs = [
                i for i, name in enumerate(markers.subjects) if name == owner and i not in own
            ]
            for period in periods:
                from_m = points_of(markers, theirs)(np.array([period.start_s]))[0].mean(axis=0)
                touches.append(_Touch(owner or file, replace(period, hand=side), from_m))
        if hands and not touches:
            notes.append("no hand comes to rest near its markers")
        ratio = track.leg_m / float(np.clip(track.leg_m, 0.85 * ADULT_LEG_M, 1.15 * ADULT_LEG_M))
        people.append(_Person(each.name, track, ADULT_MASS_KG * ratio**3, notes, touches))
    if not people:
        raise JostleError(
            f"{file}: these markers leave nobody to be pushed; name those on the pusher's hand "
            f"with {arg('hand_markers')}, and those on one other person with {arg('body_markers')}"
        )
    return people


def _check_name(file: str, name: str | None, names: Sequence[str]) -> None:
    if name is not None and name not in names:
        raise JostleError(f"{file}: it holds nobody called {name!r}; give {' or '.join(names)}")


def _analysed(person: _Person, period_s: tuple[float, float] | None, *, is_alone: bool) -> Analysis:
    track = person.track
    result = Analysis(person.name, person.mass_kg, track, None, notes=tuple(person.notes))
    if period_s is not None:
        if not 0 <= period_s[0] < period_s[1] <= track.duration_s + 0.5 / track.fps:
            raise JostleError(
                f"{person.name}: {period_s[0]:g} to {period_s[1]:g} s is no period of it; "
                f"give a start and a later end from 0 to {track.duration_s:.2f} s"
            )
        return replace(result, _reaction=reaction_over(track, *period_s), period="given")

    alone, notes = find_reactions(track) if person.touches else [], list(person.notes)
    moved = [(own, each) for each in person.touches if (own := _under(track, each, alone))]
    if not moved:
        if not is_alone:
            notes.append("no touch moves it" if person.touches else "no hand comes to rest on it")
        alone = find_pushes(track)
        notes += _doubts(alone) if alone else [_why_not(track)]
        return replace(result, _reaction=next(iter(alone), None), notes=tuple(notes))

    reaction, touch = max(moved, key=lambda each: each[0].level)
    contact = touch.contact
    whole = next((each for each in alone if _overlaps(each, contact)), reaction)
    if whole.speed_m_s > 1.1 * reaction.speed_m_s:
        notes.append(
            "it gathers speed outside the contact too: its own motion shows level "
            f"{whole.level:.1f}, from {whole.start_s:.2f} to {whole.end_s:.2f} s"
        )
    if reaction.doubtful:
        notes.append("it could have moved like this by itself, so this may be no push")
    is_whole = (reaction.start_s, reaction.end_s) == (contact.start_s, contact.end_s)
    if not is_whole:
        notes.append(f"the hand stays from {contact.start_s:.2f} to {contact.end_s:.2f} s")
    toward = touch.from_m - track.centre_m[track.frame_at(contact.start_s)]
    kind = "pull" if toward @ direction_vector(reaction.heading_deg) > 0 else reaction.kind
    return replace(
        result,
        _reaction=replace(reaction, kind=kind),
        _contact=contact,
        pusher=touch.by,
        period="contact" if is_whole else "motion",
        notes=tuple(notes),
    )


def _under(track: Track, touch: _Touch, alone: Sequence[Reaction]) -> Reaction | None:
    """The push within a contact, if there is one."""
    contact = touch.contact
    own = next((each for each in alone if _overlaps(each, contact)), None)
    over = reaction_over(track, contact.start_s, contact.end_s)
    is_long = contact.end_s - contact.start_s > _LONGEST_PUSH_S
    if own is None:
        # People come to a stop as they shake hands, and set off as they let go.
        is_sent = over.level >= _LEAST_LEVEL and over.after_m_s > 2 * over.before_m_s
        return replace(over, doubtful=True) if is_sent and not is_long else None
    if is_long:
        return own
    # The feet's braking is no part of the push, though the hand may stay on through it.
    if contact.start_s < own.start_s + _EDGE_S and contact.end_s > own.end_s - _EDGE_S:
        return replace(own, start_s=contact.start_s, end_s=contact.end_s, doubtful=False)
    if contact.start_s < own.end_s < contact.end_s:
        over = replace(reaction_over(track, contact.start_s, own.end_s), end_s=contact.end_s)
    return own if over.level < _LEAST_LEVEL else over


def _overlaps(reaction: Reaction, contact: Contact) -> bool:
    return contact.start_s < reaction.end_s and reaction.start_s < contact.end_s + _OVERLAP_S


def _doubts(found: Sequence[Reaction]) -> list[str]:
    first, others = found[0], ", ".join(f"{each.start_s:.2f}" for each in found[1:])
    said = {
        "it only flinches: time and direction are the chest's or the head's": (
            first.kind == "flinch"
        ),
        "the take starts or ends during the push, so the impulse is a lower bound": first.cut_short,
        "it moves nearly as sharply by itself, so this may be no push": first.doubtful,
        f"there are other sudden changes at {others} s": bool(others),
    }
    return [text for text, applies in said.items() if applies]


def _why_not(track: Track) -> str:
    change = strongest_change(track)
    if change is None:
        return "its centre of mass does not change speed"
    return (
        f"its sharpest change of velocity, {change.speed_m_s:.2f} m/s from {change.start_s:.2f} to "
        f"{change.end_s:.2f} s, looks like its own movement; "
        + worded(
            program="`period_s` measures any period", command="--start and --end measure any period"
        )
    )


def _plainness(analysis: Analysis) -> tuple[bool, float]:
    return analysis.pusher is not None, analysis.level or -math.inf
