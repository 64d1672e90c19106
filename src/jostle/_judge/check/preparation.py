"""A character made ready to be checked: with a skin, upright on y = 0, one clip at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from jostle._body.floor import floor_height
from jostle._body.grounding import grounded
from jostle._body.mannequin import with_skin
from jostle._body.still_legs import needs_legs, on_still_legs
from jostle._contact.root_motion import keeps_pace, with_travel
from jostle._contact.world.matching import borne_by
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.mesh import Mesh
from jostle._core.mesh_patterns import without_meshes
from jostle._core.prop import Prop
from jostle._core.transform import transformed, with_clips
from jostle._io.performer import as_performer
from jostle._io.swinging import without_skirts, without_swing
from jostle._judge.measures.playback import AnimatedBody
from jostle._judge.measures.surface import Surface, surface_of


@dataclass(frozen=True, eq=False)
class Body:
    """What all of a character's clips share."""

    character: Character
    """As it was loaded."""
    meshes: tuple[Mesh, ...]
    """Its own, or the mannequin's."""
    surface: Surface
    """Of those meshes that are body."""


def body_of(character: Character, not_body: Sequence[str]) -> Body:
    humanoid_of(character)
    dressed = with_skin(character)
    return Body(
        character, dressed.meshes, surface_of(without_skirts(without_meshes(dressed, not_body)))
    )


def staged(
    body: Body, clip: str, floor_m: float | None, *, in_set: bool
) -> tuple[AnimatedBody, float]:
    """With where its floor was. An engine plays a skinned character on y = 0, so that is its."""
    character = as_performer(body.character, clip)
    # Feet show only a steady speed. Any other travel has to be put back to judge them.
    travel_m = character.clips[clip].travel_m
    if travel_m is not None and (in_set or not keeps_pace(character, travel_m)):
        character = with_clips(character, {clip: with_travel(character, character.clips[clip])})
    if floor_m is None and (not character.meshes or humanoid_of(character).floor_m is not None):
        floor_m = floor_height(character, character.clips[clip])
    return _stood_on_zero(body, character, clip, floor_m or 0.0)


def staged_source(
    body: Body, clip: str, target: Character, result: Clip, props: Mapping[str, Prop]
) -> tuple[AnimatedBody, float]:
    """A source as the retargeter sees it: on its floor or its set, unless it keeps its height."""
    source = as_performer(body.character, clip)
    source = on_still_legs(source, clip) if needs_legs(source, target) else source
    floor_m = floor_height(source, source.clips[clip])
    if "keep_height" in result.labels:
        return _stood_on_zero(body, source, clip, floor_m)
    borne = partial(borne_by, props, floor_m) if props else None
    on_floor, floor_m = grounded(source, source.clips[clip], borne)
    return _stood_on_zero(body, with_clips(source, {clip: on_floor}), clip, floor_m)


def _stood_on_zero(
    body: Body, character: Character, clip: str, floor_m: float
) -> tuple[AnimatedBody, float]:
    if floor_m:
        character = transformed(character, shift=(0.0, -floor_m, 0.0))
    humanoid = replace(humanoid_of(character), floor_m=0.0)
    character = replace(character, meshes=body.meshes, humanoid=humanoid)
    return alone(character, clip, without_swing(character, character.clips[clip])), floor_m


def alone(character: Character, name: str, clip: Clip) -> AnimatedBody:
    return AnimatedBody(replace(character, clips={name: clip}, default_clip=name), clip)
