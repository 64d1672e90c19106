"""A take of two or more people onto as many characters."""

import os
from collections.abc import Sequence
from functools import partial

import numpy as np

from jostle._api.choices import (
    METHOD,
    Method,
)
from jostle._api.contact_method import with_set_touches
from jostle._api.retargeting import (
    check_bodies,
    check_fps,
    check_gap,
    check_method,
    check_span,
    finished,
    marked,
    set_of,
    start_of,
)
from jostle._api.subjects import playing
from jostle._api.world import World, among_takes, clip_placed, props_of
from jostle._body.grounding import grounded_together
from jostle._body.still_legs import stood_together
from jostle._body.stray_weights import with_strays_bound
from jostle._cloth.secondary_motion import with_secondary_motion
from jostle._contact.pairing import Pairing, pair
from jostle._core.arguments import Progress, checked
from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip, cut, on_same_frames
from jostle._core.errors import JostleError
from jostle._core.filed_props import Placing, moved
from jostle._core.names import free_name, unique_names
from jostle._core.prop import Prop
from jostle._core.scene import Scene, played
from jostle._core.touch import Making
from jostle._core.transform import with_clip
from jostle._io.provenance import traced
from jostle._io.swinging import without_skirts


@checked
@traced
def duet(
    take: Scene,
    characters: Sequence[Character],
    *,
    method: Method = METHOD,
    clip: str | None = None,
    start: float = 0.0,
    end: float | None = None,
    fps: float | None = None,
    source_body: Character | None = None,
    source_bodies: Sequence[Character] | None = None,
    close_gaps_m: float = 0.0,
    edits: str | os.PathLike[str] | None = None,
    world: World | None = None,
    with_world: bool = False,
    keep_height: bool = False,
    springs: bool = True,
    progress: Progress | None = None,
) -> Scene:
    """Put a take of two or more people on characters, keeping their touches on each other too.

    Like the results of `retarget` and `retarget_all`, the scene has `clips` and `touches`.

    Args:
        take: The performers, from `load_scene`.
        characters: One for each, in the cast's order. They may be the same.
        method: "contact" keeps touches; "direct" copies rotations, and gives travel one scale.
        clip: Which of the performers' clips, where they have several.
        start: As for `retarget`, and so are `end`, `fps`, `world`, `with_world`, `keep_height`,
            `springs` and `progress`. The take's own props are part of the set.
        source_body: A character shaped like every performer.
        source_bodies: In its place, one shaped like each.
        close_gaps_m: Take a held-out hand that comes this near to the partner as touching.
        edits: An edits file, in which `who` says whose limb each edit is of.

    Raises:
        NotHumanoidError: An input has no humanoid skeleton.
        JostleError: There is not one character for each of two or more performers, or
            an argument does not fit the take.
    """
    from jostle._api.setting import setting_of
    from jostle._contact.clip_solve import Among
    from jostle._contact.duet.clip_solve import keep_contacts_together
    from jostle._contact.duet.near_misses import Closing
    from jostle._contact.duet.plan import copied_together
    from jostle._contact.source_body import with_fingers_of
    from jostle._contact.world.matching import borne_by
    from jostle._judge.measures.touch_list import playing as player
    from jostle._judge.measures.touch_list import with_touches_together

    if source_body is not None:
        if source_bodies is not None:
            raise JostleError("`source_body` is for all, and `source_bodies` for each; give one")
        source_bodies = [source_body] * len(take.cast)
    _check(take, characters, method, source_bodies, close_gaps_m)
    check_method(method, edits=edits, world=world is not None and not with_world)
    motions = list((take if clip is None else playing(take, [clip])).cast.values())
    cast: dict[str, Character] = {}
    for character in characters:
        cast[free_name(_short_name(character), cast)] = with_strays_bound(character)
    props, back = dict[str, Prop](), Placing()
    if (world is not None or take.props) and (method == "contact" or with_world):
        props, back = _set_of(take, motions, world)
    motions = stood_together(motions, characters)
    wholes = _wholes(motions, start, end, fps)
    if not keep_height:
        borne = partial(borne_by, props, 0.0) if props else None
        wholes = grounded_together(motions, wholes, borne)
    spans = [cut(clip, start, end, fps) for clip in wholes]
    rate = max(played(motion).fps for motion in motions)
    start_s = start_of(start, rate, on_frames=spans[0].fps == rate)
    performers, clips, firsts = motions, spans, []
    if source_bodies is not None:
        performers = list(map(with_fingers_of, motions, source_bodies))
        firsts = _paired(motions, spans, performers)
        clips = copied_together(firsts, fixed=True)
    bodies, asked, file = list(cast.values()), [], None
    if edits is not None:
        from jostle._io.edits_file import bodies_of, limb_edits, read_edits

        file = read_edits(edits)
        asked, both = limb_edits(file, clips[0], list(cast)), bodies_of(file, performers + bodies)
        performers, bodies = both[: len(cast)], both[len(cast) :]
    performers, bodies = ([*map(without_skirts, each)] for each in (performers, bodies))
    pairings = _paired(performers, clips, bodies, firsts)
    setting = setting_of(props, file, motions, wholes, 0.0, list(cast))
    if method == "direct":
        results = copied_together(pairings)
        room = setting.room_from(start_s, results[0], {})
    else:
        closing: Closing = {}

        def solve(among: Among, progress: Progress | None) -> list[Clip]:
            made, closed = keep_contacts_together(pairings, close_gaps_m, progress, asked, among)
            closing.update(closed)
            return made

        times_s = start_s + np.arange(spans[0].frames) / spans[0].fps
        forces = [(edit, edit.force(times_s - start_s)) for edit in asked]
        results, held, hands = setting.solved(pairings, times_s, solve, progress, forces)
        named, room = (
            dict(zip(cast, bodies, strict=True)),
            setting.room_from(start_s, results[0], held),
        )
        results = with_touches_together(performers, clips, named, results, closing, asked)
        for who, result in enumerate(results if room or hands else ()):
            players = player(performers[who], clips[who]), player(bodies[who], result)
            own = (hand.touches(slice(None), result.fps) for hand in hands if hand.who == who)
            wielded = [grip for grips in own for grip in grips]
            results[who] = with_set_touches(result, *players, room, start_s, wielded, who)
    making = Making(f"duet {method}", start_s)
    for name, result, motion, span in zip(cast, results, motions, spans, strict=True):
        made = finished(result, cast[name], motion, span, making)
        made = with_secondary_motion(cast[name], made, springs, room=room)
        made = clip_placed(cast[name], made, back)
        made = marked(made, keep_height=True) if keep_height else made
        cast[name] = with_clip(cast[name], clip_name(motion), made)
    props = moved(setting.props_of(room, with_world), back)
    names = unique_names([*cast, *props])[len(cast) :]
    return Scene(clip_name(motions[0]), cast, dict(zip(names, props.values(), strict=True)))


def _set_of(
    take: Scene, motions: Sequence[Character], world: World | None
) -> tuple[dict[str, Prop], Placing]:
    """With the take's own props that any of them comes near; and the way back to its own place."""
    from jostle._contact.world.take_points import furniture_among, points_of

    own: dict[str, Prop] = {}
    for motion in motions if take.props else ():
        own |= furniture_among(take.props, points_of(motion, played(motion), 0.0))
    given, back = among_takes(props_of(world), motions)
    return set_of(own, given), back


def _paired(
    performers: Sequence[Character],
    clips: Sequence[Clip],
    characters: Sequence[Character],
    through: Sequence[Pairing | None] = (),
) -> list[Pairing]:
    takes = zip(performers, clips, characters, through or [None] * len(clips), strict=True)
    return [pair(a, clip, b, 0.0, skins=True, through=first) for a, clip, b, first in takes]


def _wholes(
    motions: Sequence[Character],
    start: float,
    end: float | None,
    fps: float | None,
) -> list[Clip]:
    """The same frames of all, at the highest of their rates. A shorter clip holds its end."""
    clips = [played(motion) for motion in motions]
    longest = int(np.argmax([clip.duration_s for clip in clips]))
    check_span(motions[longest], clips[longest], start, end)
    check_fps(fps)
    return on_same_frames(clips)


def _short_name(character: Character) -> str:
    return character.name.rpartition(":")[2].rsplit(".", 1)[0]


def _check(
    take: Scene,
    characters: Sequence[Character],
    method: Method,
    source_bodies: Sequence[Character] | None,
    close_gaps_m: float,
) -> None:
    check_method(method, close_gaps_m=close_gaps_m, source_body=source_bodies is not None)
    check_gap(close_gaps_m)
    if (count := len(take.cast)) < 2:
        raise JostleError(
            f"{take.name}: a duet needs two performers or more, not {count}; give each one's take"
        )
    groups = {"performers": list(take.cast.values()), "characters": characters}
    if source_bodies is not None:
        groups["source bodies"] = source_bodies
    for kind, bodies in groups.items():
        if len(bodies) != count:
            raise JostleError(
                f"{take.name}: its {count} performers need {count} {kind}, not {len(bodies)}; "
                "give one for each"
            )
        check_bodies(*bodies)
    for motion in take.cast.values():
        if not motion.clips:
            clip_name(motion)
