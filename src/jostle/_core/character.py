"""A character: a skeleton, what is known of its anatomy, its meshes and its clips."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from jostle._core.arguments import check_pose
from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, NotHumanoidError, arg
from jostle._core.mesh import Mesh
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose, Skeleton


class Follower(NamedTuple):
    """A joint that another one drives. Both go by name."""

    joint: str
    leader: str
    """Empty for its own parent, whichever that is."""
    kind: Literal["offset", "snap", "rotation", "roll", "aim"]
    """It stays where it rests in its leader's frame, or takes that frame itself, or has one of
    VRM's node constraints."""
    axis: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """Its own, about which it rolls or which it aims."""
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Humanoid:
    """Which joint is which, and the pose that all humanoids have in common."""

    roles: Mapping[str, int]
    """VRM 1.0 bone names to joint indices. Each role's joint lies below its parent role's."""
    tpose: Pose
    """Upright with soles flat on y = 0, hips over the origin, facing +Z. Upper and lower legs
    point exactly down and hinge about X. Upper arms, forearms and hands point exactly along ±X
    with palms down, and elbows hinge about Y. Fingers are straight. Trunk, collarbones, head
    and feet keep the rig's own neutral shape."""
    height_m: float
    """Floor to crown in `tpose`: of the skin if there is one, else estimated."""
    tips: Mapping[str, Floats] = field(default_factory=dict)
    """Where the head, hands, feet, toes and last finger bones end: role to (3,) metres in that
    joint's own frame."""
    floor_m: float | None = None
    """The world y of the floor under every clip, where a map states it."""
    unskinned: str = ""
    """If its limbs do not move its skin, that cause and the remedy. It is still a sound motion."""
    followers: tuple[Follower, ...] = ()
    """The bones of a second armature, IK targets, and those with a VRM constraint."""
    swings: Mapping[str, bool] = field(default_factory=dict)
    """What a map says of joints, by name: whether each swings, with all that is below it."""
    legless: bool = False
    """Whether it is an upper body alone. Its leg joints are then jostle's, and are never saved."""


@dataclass(frozen=True, eq=False)
class Character:
    """What a file holds. Mocap is a character with clips and no meshes."""

    name: str
    skeleton: Skeleton
    meshes: tuple[Mesh, ...] = ()
    clips: Mapping[str, Clip] = field(default_factory=dict)
    """By name, in the file's order. A file's clips are decoded when first used."""
    humanoid: Humanoid | None = None
    """None when the skeleton is not a humanoid's."""
    default_clip: str | None = None
    """The clip to use when none is named: the last that jostle added."""
    props: Mapping[str, Prop] = field(default_factory=dict)
    """The things in its file that are no part of it, in its own space."""
    _origin: object = field(default=None, repr=False)
    """What its format needs to write the file back whole."""
    _refusal: str = field(default="", repr=False)
    """Why there is no `humanoid`, with the remedy."""
    _inputs: tuple[tuple[Path, str], ...] = field(default=(), repr=False)
    """The files that it was made from, which saving it must not replace."""


def humanoid_of(character: Character) -> Humanoid:
    """The character's anatomy, or an error that says why it has none."""
    if character.humanoid is None:
        reason = character._refusal or "it has no humanoid skeleton"
        raise NotHumanoidError(f"{character.name}: {reason}")
    return character.humanoid


def check_fits(caller: str, character: Character, pose: Pose) -> None:
    """Raise unless it is one pose, with a row for each of the character's joints."""
    joints = len(character.skeleton)
    arrays = pose.translations, pose.rotations
    if [getattr(each, "shape", None) for each in arrays] != [(joints, 3), (joints, 4)]:
        check_pose(caller, pose)
        raise JostleError(
            f"{character.name}: a pose has translations {np.shape(arrays[0])} and rotations "
            f"{np.shape(arrays[1])}; give arrays of ({joints}, 3) and ({joints}, 4), a row a joint"
        )


def body_meshes(character: Character) -> tuple[Mesh, ...]:
    """The meshes that are body: the skinned ones and rigid pieces, or failing those all."""
    return tuple(m for m in character.meshes if m.piece or not m.rigid) or character.meshes


def clip_name(character: Character, name: str | None = None) -> str:
    """The name of the clip that is meant, or an error that lists the choices."""
    names = list(character.clips)
    if not names:
        raise JostleError(f"{character.name}: it holds no animation; give a file with a clip")
    if name is None:
        name = character.default_clip or (names[0] if len(names) == 1 else None)
    if name not in character.clips or name is None:
        cause = f"it holds {len(names)} clips" if name is None else f"it has no clip {name!r}"
        raise JostleError(
            f"{character.name}: {cause}; choose with {arg('clip')}: {', '.join(names)}"
        )
    return name
