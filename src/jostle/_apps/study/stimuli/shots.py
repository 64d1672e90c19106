"""What is filmed for a stimulus. Paths in a recipe are absolute by now."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from jostle._api.loading import load
from jostle._api.push_react import react
from jostle._api.retargeting import retarget
from jostle._api.wrinkles import wrinkle
from jostle._apps.study.design.makers import Filmed, Motion, Pucks, Push, Staged, unfilmed
from jostle._body.mannequin import Look, dress
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.colour import linear
from jostle._core.directions import heading_of
from jostle._core.easing import frame_at
from jostle._core.errors import JostleError
from jostle._core.mesh import Mesh
from jostle._core.mesh_patterns import is_named
from jostle._core.scene import Scene
from jostle._motion.push.act import act
from jostle._motion.push.pair import PUSHER, TARGET, joined, take
from jostle._show.render.cast import Subject

_Method: TypeAlias = Literal["contact", "direct"]

# How each further take of a generated push departs from the first: in level, and in degrees.
_TAKES = ((0, 0), (-0.12, 6), (0.12, -6), (0.06, 10), (-0.06, -10))
_PUSH_ANGLE_DEG = -115.0  # behind the pusher, from where the hand shows
_OF_THE_SKIN = ("lowerLids", "leftLidMesh", "rightLidMesh", "mouthMesh")  # of a built-in's face


class Stand(NamedTuple):
    """The frame in which a shared camera stands."""

    origin: tuple[float, float, float]
    heading_deg: float


@dataclass(frozen=True, eq=False)
class StimulusShot:
    subject: Subject
    """A character plays its default clip."""
    start_s: float = 0.0
    """When the video starts. Before 0, everyone holds their first pose."""
    guide: Subject | None = None
    """What the camera is placed by, where that is not the subject itself."""
    stand: Stand | None = None
    """Without one, the camera goes by the middle of its guide and the way that this faces."""
    angle_deg: float | None = None
    """Where the design gives none."""


def take_of(recipe: Filmed) -> StimulusShot:
    return _take(unfilmed(recipe))


@lru_cache(256)  # each is wanted twice, to measure and to film; and they share their meshes
def _take(recipe: Filmed) -> StimulusShot:
    if isinstance(recipe, Push):
        return _push(recipe)
    if isinstance(recipe, Motion):
        return _motion(recipe)
    return _staged(recipe) if isinstance(recipe, Staged) else _pucks(recipe)


def forget_takes() -> None:
    for cached in (_take, _load, _moved, _wrinkled, _action, _reaction):
        cached.cache_clear()


_load = lru_cache(8)(load)


def _push(recipe: Push) -> StimulusShot:
    """The hand lands `lead` seconds in, whatever the delay, and the camera goes by the push."""
    harder, turn_deg = _TAKES[recipe.take - 1]
    level, hand = recipe.level + harder, recipe.hand
    felt = level if recipe.reaction_level is None else recipe.reaction_level + harder
    if recipe.action:
        action = _moved(recipe.action, recipe.action_clip, recipe.pusher, "contact")
    else:
        action = _action(recipe.pusher, level, hand or "right")
    if recipe.reaction:
        reaction = _moved(recipe.reaction, recipe.reaction_clip, recipe.target, "contact")
    else:
        reaction = _reaction(recipe.target, felt, recipe.direction + recipe.veer + turn_deg)
    takes = take(action, None, "action"), take(reaction, None, "reaction")
    at_s = recipe.action_at, recipe.reaction_at
    scene, met = joined(*takes, at_s, hand, None, recipe.delay_ms, recipe.veer, recipe.contact)
    struck = met.target.world(met.reaction[frame_at(met.start_s)])
    x, _, z = struck.translations[humanoid_of(reaction).roles["hips"]].tolist()
    if recipe.show != "both":
        shown = PUSHER if recipe.show == "pusher" else TARGET
        scene = replace(scene, cast={shown: scene.cast[shown]})
    start_s = met.start_s - recipe.delay_ms / 1000 - recipe.lead
    stand = Stand((x, 0.0, z), heading_of(met.along))
    return StimulusShot(scene, start_s, stand=stand, angle_deg=_PUSH_ANGLE_DEG)


@lru_cache(32)
def _action(body: str, level: float, hand: str) -> Character:
    return act(_load(body), level=level, hand=hand)


@lru_cache(32)
def _reaction(body: str, level: float, direction_deg: float) -> Character:
    return react(_load(body), level=level, direction_deg=direction_deg)


def _motion(recipe: Motion) -> StimulusShot:
    body = recipe.character
    method: _Method = "contact" if body and recipe.method == "contact" else "direct"
    moved = _moved(recipe.motion, recipe.clip, body, method)
    if recipe.wrinkles:
        moved = _wrinkled(moved, recipe.wrinkle_spec, recipe.cloth)
    for key, names, colour in (
        ("top", recipe.top, recipe.top_colour),
        ("skin", recipe.skin, recipe.skin_colour),
    ):
        if colour is not None:
            moved = _dyed(moved, key, names, colour)
    # By the rotation copy, so that neither the method nor wrinkles move the camera.
    return StimulusShot(moved, recipe.start, _moved(recipe.motion, recipe.clip, body, "direct"))


@lru_cache(8)
def _moved(motion: str, clip: str | None, body: str | None, method: _Method) -> Character:
    """With no body, the motion keeps its own, and a bare skeleton gets the mannequin."""
    source = _load(motion)
    if body is not None:
        return retarget(source, _load(body), clip=clip, method=method).character
    source = replace(source, default_clip=clip_name(source, clip))
    if source.meshes:
        return source
    return retarget(source, dress(source, look=Look()), method="direct").character


@lru_cache(4)
def _wrinkled(character: Character, spec: str | None, cloth: tuple[str, ...]) -> Character:
    name = clip_name(character)
    made = wrinkle(replace(character, clips={name: character.clips[name]}), spec=spec, cloth=cloth)
    if not made.regions:
        cause = f"clip {name!r} folds none of its cloth, so it would look the same with wrinkles"
        raise JostleError(f"{character.name}: {cause}; give another motion, or a wrinkle_spec")
    return made.character


def _dyed(character: Character, key: str, names: tuple[str, ...], colour: str) -> Character:
    """One plain colour, in place of any texture."""
    red, green, blue = linear(colour).tolist()
    for name in names:
        if not any(is_named(mesh, name) for mesh in character.meshes):
            known = ", ".join(dict.fromkeys(mesh.name for mesh in character.meshes))
            cause = f"it has no mesh or material {name!r} for {key}_colour"
            raise JostleError(f"{character.name}: {cause}; set `{key}:` to some of {known}")

    chosen = [mesh for mesh in character.meshes if any(is_named(mesh, name) for name in names)]
    change = linear(colour) / np.maximum(chosen[0].material.colour[:3], 1e-3)

    def dyed(mesh: Mesh) -> Mesh:
        if mesh in chosen:
            paint = replace(mesh.material, colour=(red, green, blue, 1.0), texture=None)
            return replace(mesh, material=paint)
        if key == "skin" and mesh.name in _OF_THE_SKIN and mesh.colours is not None:
            return replace(mesh, colours=np.minimum(mesh.colours * change, 1.0))
        return mesh

    return replace(character, meshes=tuple(map(dyed, character.meshes)))


def _staged(recipe: Staged) -> StimulusShot:
    from jostle._apps.stage.staging import stage

    bodies = dict(each.split("=", 1) for each in recipe.bodies)
    staged = stage(recipe.scene, condition=recipe.condition, seed=recipe.seed, bodies=bodies)
    return _with_shot(staged.scene)


def _pucks(recipe: Pucks) -> StimulusShot:
    from jostle._apps.pucks.show import replay_scene

    if recipe.replay:
        from jostle._apps.pucks.replay_file import read_replay

        return _with_shot(replay_scene(read_replay(recipe.replay)))
    from jostle._apps.pucks.scene import paper_scene

    return _with_shot(replay_scene(paper_scene(recipe.condition, recipe.seed)))


def _with_shot(scene: Scene) -> StimulusShot:
    """Seen from the side that the scene suggests, which its conditions share."""
    return StimulusShot(
        scene, stand=Stand((0.0, 0.0, 0.0), scene.shot.angle_deg) if scene.shot else None
    )
