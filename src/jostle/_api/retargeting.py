"""One motion onto one character."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from jostle._api.choices import (
    METHOD,
    ROOT_MOTION,
    Method,
    RootMotion,
)
from jostle._api.contact_method import Take, with_contacts, with_own_touches
from jostle._api.world import World, in_set, props_of, props_with
from jostle._body.floor import floor_height
from jostle._body.grounding import grounded
from jostle._body.roles import LIMB_BONES
from jostle._body.sockets import in_hands
from jostle._body.still_legs import needs_legs, on_still_legs
from jostle._body.stray_weights import with_strays_bound
from jostle._contact import loops
from jostle._contact import root_motion as travel
from jostle._contact.extra_bones import with_extra_bones
from jostle._contact.loop_detection import Cycle, find_cycle
from jostle._contact.pairing import copied, pair, same_rig, same_skin
from jostle._core.arguments import Progress, checked
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip, cut
from jostle._core.errors import JostleError, arg, worded
from jostle._core.following import followed
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._core.touch import Making, Touch
from jostle._core.transform import with_clip
from jostle._io.gltf.expression_transfer import with_expressions
from jostle._io.origin import is_capture
from jostle._io.performer import as_performer
from jostle._io.provenance import traced
from jostle._io.root_joint import with_root_for

_MOST_GROWTH = 2.0
_MAX_FPS = 1000.0
_WIDEST_MISS_M = 0.5


@dataclass(frozen=True, eq=False)
class Retargeted:
    """What `retarget` made. `save` takes it as it is."""

    character: Character
    """The character with the new clip added, as its default clip."""
    clip: Clip
    """The new clip."""
    props: Mapping[str, Prop] = field(default_factory=dict)
    """Saved with it: what it holds, the furniture of its edits, and the set if that was asked."""

    @property
    def clips(self) -> Mapping[str, Clip]:
        """The new clip by its name, as `retarget_all` and `duet` give theirs."""
        return {clip_name(self.character): self.clip}

    @property
    def touches(self) -> tuple[Touch, ...]:
        """The touches in the motion, in order of time. A rotation copy looks for none."""
        return self.clip.touches

    @property
    def loops(self) -> bool:
        """Whether the motion was taken to be a loop."""
        return self.clip.loops


@checked
@traced
def retarget(
    motion: Character,
    character: Character,
    *,
    method: Method = METHOD,
    clip: str | None = None,
    start: float = 0.0,
    end: float | None = None,
    fps: float | None = None,
    source_body: Character | None = None,
    edits: str | os.PathLike[str] | None = None,
    world: World | None = None,
    with_world: bool = False,
    loop: bool | None = None,
    root_motion: RootMotion = ROOT_MOTION,
    keep_height: bool = False,
    springs: bool = True,
    progress: Progress | None = None,
) -> Retargeted:
    """Put a motion on a character. Neither input is changed.

    Args:
        motion: A loaded file that holds a clip.
        character: The body to animate.
        method: "contact" keeps touches; "direct" only copies rotations.
        clip: Which of the motion's clips, where it has several.
        start: Seconds into the clip at which to begin. The result starts at time 0.
        end: Seconds into the clip at which to stop; its end by default.
        fps: The result's frame rate; the clip's by default.
        source_body: A character shaped like the performer. By default the motion's own mesh
            serves, and a bare skeleton gets an average body.
        edits: An edits file, to direct limbs and their touches, put in furniture and held things,
            and name what is not body.
        world: A set in the motion's space: files, props or what `load_world` returned. It keeps its
            size and place, and the character adapts. The motion's own `props` are part of it.
        with_world: Put the set among the result's `props`, to be saved with it.
        loop: Whether the result's end must lead into its start. By default it does if the
            motion's does. True also closes a gap in the motion.
        root_motion: "keep" leaves travel on the hips. "in-place" takes it out and keeps it in
            the clip's `travel_m`. "root-bone" moves it and the turning to the top bone, which is
            added if the rig has none on the floor.
        keep_height: Leave the body at the motion's own height, even where it rests on nothing.
        springs: Swing hair, skirts and tails. False leaves them to an engine's own physics.
        progress: Called now and then with the share done, from 0 to 1.

    Raises:
        NotHumanoidError: An input has no humanoid skeleton.
        JostleError: An argument does not fit the motion.
    """
    check_arguments(motion, character, method, fps, source_body, edits)
    name, character = clip_name(motion, clip), with_strays_bound(character)
    check_method(method, world=world is not None and not with_world)
    is_fitted = method == "contact" and any(a is not None for a in (source_body, edits, world))
    as_it_is = not is_fitted and is_own_clip(motion, character, method)
    motion = motion if as_it_is else as_performer(motion, name)
    motion = on_still_legs(motion, name) if needs_legs(motion, character) else motion
    props: dict[str, Prop] = {}
    if (world is not None or motion.props) and (method == "contact" or with_world):
        given, (motion,) = in_set(props_of(world), [motion], name)
        props = set_of(props_with(motion, name, floor_height(motion, motion.clips[name])), given)
    whole = replace(motion.clips[name], travel_m=None)  # it fits only the body it was made for
    check_span(motion, whole, start, end)
    if not as_it_is and not is_capture(motion):
        _check_size(motion, cut(whole, start, end))
    if as_it_is:
        floor_m = 0.0
    elif keep_height:
        floor_m = floor_height(motion, whole)
    elif props:
        from jostle._contact.world.matching import borne_by

        borne = partial(borne_by, props, floor_height(motion, whole))
        whole, floor_m = grounded(motion, whole, borne)
    else:
        whole, floor_m = grounded(motion, whole)
    span = cut(whole, start, end)
    file = None
    if edits is not None:
        from jostle._io.edits_file import read_edits

        file = read_edits(edits)
    setting = None
    if (method == "contact" and not as_it_is) or props:
        from jostle._api.setting import setting_of

        setting = setting_of(props, file, [motion], [whole], floor_m)
    cycle = None if loop is False else find_cycle(motion, span, force=bool(loop))
    if method == "contact" and setting is not None and setting.room:
        cycle = _among_things(motion, cycle, loop, root_motion)
        if world is not None:
            from jostle._api.furnishing import warn_of_bare_supports
            from jostle._contact.world.matching import check_match

            span_s = start, start + span.duration_s
            check_match(setting.room, motion, whole, floor_m, span_s)
            warn_of_bare_supports(setting.room, motion, whole, floor_m, span_s)
    if cycle is None:
        span = cut(whole, start, end, fps)
    else:
        if loop or (method == "contact" and not as_it_is):
            span = loops.closed(motion, span, cycle, eased=bool(loop))
        if fps is not None and abs(fps - span.fps) > 1e-6:
            span = loops.resampled(motion, span, cycle, fps)
        if loop and not cycle.repeats_first:  # an engine's round ends at the last key
            span = loops.unrolled(motion, span, cycle, np.arange(span.frames + 1))
            cycle = replace(cycle, repeats_first=True)
    start_s = start_of(start, whole.fps, on_frames=cycle is not None or span.fps == whole.fps)
    result, room = span, None
    if as_it_is:
        result = span if method == "direct" else with_own_touches(character, span, start_s)
    elif method == "contact" and setting is not None:
        take = Take(motion, whole, floor_m, span, start_s, cycle)
        result, room = with_contacts(take, character, source_body, file, setting, progress)
    else:
        result = copied(pair(motion, span, character, floor_m))
    if not as_it_is:
        result = finished(result, character, motion, span, Making(method, start_s))
    if setting is not None:
        room = setting.room_from(start_s, result, {}) if room is None else room
    if not as_it_is:
        from jostle._cloth.secondary_motion import with_secondary_motion

        result = with_secondary_motion(character, result, springs, cycle, room)
    if setting is not None and room is not None:
        result, props = setting.finished(character, result), setting.props_of(room, with_world)
    if root_motion == "in-place":
        result = travel.in_place(character, result, cycle)
    elif root_motion == "root-bone":
        character, root, result = with_root_for(character, result)
        result = travel.on_root_bone(character, root, result, cycle)
    result = result if root_motion == "keep" else followed(character, result)
    result = marked(result, loop=cycle is not None, keep_height=keep_height)
    result = marked(result, root_bone=root_motion == "root-bone")
    return Retargeted(with_clip(character, name, result), result, props)


def is_own_clip(motion: Character, character: Character, method: Method) -> bool:
    """Whether there is nothing to carry over. Touches also go by skin, weapons and set."""
    if not same_rig(motion, character):
        return False
    is_armed_alike = len(in_hands(motion)) == len(in_hands(character))
    return method == "direct" or (
        is_armed_alike and same_skin(motion, character) and not motion.props
    )


def set_of(own: Mapping[str, Prop], given: Mapping[str, Prop]) -> dict[str, Prop]:
    """A take's own props, and those that were given with it."""
    props = dict(given)
    for name, prop in own.items():
        props[free_name(name, props)] = prop
    return props


def _among_things(
    motion: Character, cycle: Cycle | None, loop: bool | None, root_motion: RootMotion
) -> Cycle | None:
    """A set stays where it is, so only what keeps its place can go round in it."""
    if root_motion == "in-place":
        raise JostleError(
            f"{motion.name}: {arg('root_motion', root_motion)} would take the character away from "
            f"its set and what it holds; use {arg('root_motion', 'root-bone')}, or keep the travel"
        )
    if cycle is None or not (cycle.shift_m.any() or cycle.turn_rad):
        return cycle
    if loop:
        raise JostleError(
            f"{motion.name}: it travels, so its next round would miss the set; "
            f"leave {arg('loop')} out"
        )
    return None


def start_of(start: float, fps: float, *, on_frames: bool) -> float:
    """Where in its source a result starts. One that keeps the source's frames starts on one."""
    return round(start * fps) / fps if on_frames else float(start)


def finished(
    result: Clip, character: Character, motion: Character, span: Clip, making: Making
) -> Clip:
    """With the other bones, the morphs and the gaze of the motion's `span`, and how it was made."""
    result = with_extra_bones(replace(result, making=making), character, motion, span)
    return with_expressions(result, character, motion, span)


def marked(clip: Clip, **marks: bool) -> Clip:
    """With the labels that say how it was made, and without those of these that it came with."""
    labels = {key: value for key, value in clip.labels.items() if key not in marks}
    return replace(clip, labels=labels | {key: 1.0 for key in marks if marks[key]})


def check_arguments(
    motion: Character,
    character: Character,
    method: Method,
    fps: float | None,
    source_body: Character | None,
    edits: object,
) -> None:
    """Raise whatever is wrong regardless of the clip."""
    check_method(method, edits=edits, source_body=source_body)
    check_bodies(motion, character, source_body)
    check_fps(fps)


def _check_size(motion: Character, span: Clip) -> None:
    """Scale is not carried over, so a body that is shrunk out of sight would be dragged along."""
    ends = np.isin(span.moved, [humanoid_of(motion).roles[end] for _, end in LIMB_BONES])
    sizes = np.linalg.norm(span.translations[:, ends], axis=-1).sum(axis=1)
    if ends.sum() == len(LIMB_BONES) and sizes.max() > _MOST_GROWTH * sizes.min():
        raise JostleError(
            f"{motion.name}: the clip scales the whole body, to {sizes.min() / sizes.max():.0%} of "
            "its largest size, which cannot be carried over; delete the scale keys, or choose a "
            f"span without them by {arg('start')} and {arg('end')}"
        )


def check_span(motion: Character, clip: Clip, start: float, end: float | None) -> None:
    if not 0 <= start <= clip.duration_s:
        raise JostleError(
            f"{motion.name}: {arg('start', start)} is outside the clip; "
            f"give a time from 0 to {clip.duration_s:.2f} s"
        )
    if end is not None and (math.isnan(end) or end <= start):
        raise JostleError(
            f"{motion.name}: {arg('end', end)} is not after {arg('start', start)}; raise it"
        )


def check_method(method: Method, **about_touches: object) -> None:
    """Refuse the arguments that were given and would do nothing."""
    given = [name for name, value in about_touches.items() if value]
    if method == "direct" and given:
        raise JostleError(
            f"{arg(given[0])} is about touches, which a rotation copy does not look for; "
            f"leave it out, or use {arg('method', 'contact')}"
        )


def check_bodies(*bodies: Character | None) -> None:
    for body in filter(None, bodies):
        humanoid_of(body)


def check_gap(close_gaps_m: float) -> None:
    if not 0 <= close_gaps_m <= _WIDEST_MISS_M:
        gap = worded(
            program=arg("close_gaps_m", close_gaps_m), command=f"a gap of {100 * close_gaps_m:g} cm"
        )
        most = worded(program=f"{_WIDEST_MISS_M:g} m", command=f"{100 * _WIDEST_MISS_M:g} cm")
        raise JostleError(f"{gap} is no near miss; give one from 0 to {most}")


def check_fps(fps: float | None) -> None:
    if fps is not None and not 1 <= fps <= _MAX_FPS:
        raise JostleError(f"{arg('fps', fps)} is not a frame rate; give one from 1 to {_MAX_FPS:g}")
