"""The people in one skeleton, found from its shape alone."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.floor import spread_poses
from jostle._body.mapping.names import read_name
from jostle._body.roles import REQUIRED
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage, subtree
from jostle._core.split import part_of
from jostle._io.detection import detect_humanoid
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.origin import Origin

_TRUNK = [
    k for k, role in enumerate(REQUIRED) if role.endswith(("hips", "head", "UpperArm", "UpperLeg"))
]
_LIMB_JOINTS = 3
_SAME_PLACE = 0.03  # of the body's size
_COMPARED_FRAMES = 8
_LEAST_DOUBTFUL = 0.5  # of the height of the body that it may be a part of


@dataclass(frozen=True, eq=False)
class _Body:
    top: int
    """The highest joint that has nobody else below it."""
    joints: Ints
    """Those of the required roles, in the whole skeleton."""
    height: float
    """In the file's units."""
    is_skinned: bool
    is_doubtful: bool
    """Its limbs have neither a humanoid's names nor the usual proportions."""


def people_in(raw: Character) -> list[list[int]]:
    """For each of two or more people, the joints that their subtrees hang from. Else nothing.

    A rig may hold one person's skeleton twice, for its controls or its clothes. The two are then
    in one place, and are one person.
    """
    branches = _body_branches(raw.skeleton)
    if all(len(below) < 2 for below in branches.values()):
        return []
    people = _people(raw, branches, -1)
    return sorted([body.top for body in each] for each in people) if len(people) > 1 else []


def may_hold_a_body(skeleton: Skeleton) -> bool:
    return bool(_body_branches(skeleton))


def person(raw: Character, tops: list[int]) -> Character:
    """What hangs from these joints, as if it had been read from a file of its own."""
    part, index = part_of(raw, _below(raw.skeleton, tops))
    return replace(part, _origin=_part_origin(raw._origin, index))


def moves(clip: Clip) -> bool:
    """Exporters key those who stand by too, so having tracks is not enough."""
    tracks = (clip.rotations, clip.translations, clip.weights)
    return any(values.size and np.ptp(values, axis=0).max() > 1e-5 for values in tracks)


def _below(skeleton: Skeleton, tops: list[int]) -> Bools:
    return np.asarray(np.any([subtree(skeleton, top) for top in tops], axis=0))


def _part_origin(origin: object, index: Ints) -> Origin | None:
    if not isinstance(origin, Origin):
        return None
    if not isinstance(origin, FbxOrigin):  # which knows its joints by name
        origin = Origin(
            path=origin.path, format=origin.format, metres_per_unit=origin.metres_per_unit
        )
    return replace(
        origin,
        with_scenery=None,
        roles={role: int(index[j]) for role, j in origin.roles.items() if index[j] >= 0},
        end_sites={int(index[j]): site for j, site in origin.end_sites.items() if index[j] >= 0},
        bind_turns={int(index[j]): t for j, t in origin.bind_turns.items() if index[j] >= 0},
    )


def _body_branches(skeleton: Skeleton) -> dict[int, list[int]]:
    """Each joint's children that could hold a body: limbs fork twice there, one above the other.

    The roots are the children of -1. This is all that a file of one person usually costs.
    """
    parents = skeleton.parents.tolist()
    heights, limbs, forks = ([0] * (len(parents) + 1) for _ in range(3))
    branches: dict[int, list[int]] = {}
    for joint in reversed(range(len(parents))):
        parent = parents[joint]
        heights[joint] += 1
        forks[joint] += limbs[joint] >= 2
        heights[parent] = max(heights[parent], heights[joint])
        forks[parent] = max(forks[parent], forks[joint])
        limbs[parent] += heights[joint] >= _LIMB_JOINTS
        if forks[joint] >= 2 and not _is_limb(skeleton.names[joint]):
            branches.setdefault(parent, []).insert(0, joint)
    return branches


def _is_limb(name: str) -> bool:
    """Whether it is named as a limb or as a control, below which no whole person hangs."""
    hint = read_name(name)
    return bool(hint.bones and (hint.side or hint.helper))


def _people(raw: Character, branches: dict[int, list[int]], top: int) -> list[list[_Body]]:
    """Those at and below a joint, each as the one or more bodies that are theirs."""
    parting = top
    while len(branches.get(parting, ())) == 1:
        parting = branches[parting][0]
    below = [each for child in branches.get(parting, ()) for each in _people(raw, branches, child)]
    people = _merged(raw, below)
    is_plain = len(people) > 1 and not any(each[0].is_doubtful for each in people)
    if is_plain or (top < 0 and len(people) < 2) or (whole := _body(raw, top)) is None:
        return people
    # With enough helper bones a hand passes for a small body, its fingers for limbs.
    least = _LEAST_DOUBTFUL * whole.height
    people = [each for each in people if not each[0].is_doubtful or each[0].height > least]
    return people if len(people) > 1 else [[whole]]


def _merged(raw: Character, found: list[list[_Body]]) -> list[list[_Body]]:
    """Twins are joined. Beside a skin, a bare skeleton that nothing moves is only rigging."""
    people: list[list[_Body]] = []
    for bodies in sorted(found, key=lambda each: not each[0].is_skinned):
        twin = next((each for each in people if _is_same(raw, each[0], bodies[0])), None)
        if twin is not None:
            twin += bodies
        elif (
            bodies[0].is_skinned
            or not (people and people[0][0].is_skinned)
            or _takes(raw, bodies[0])
        ):
            people.append(bodies)
    return people


def _body(raw: Character, top: int) -> _Body | None:
    with warnings.catch_warnings(action="ignore"):  # whoever is kept is examined again
        part, found = detect_humanoid(raw if top < 0 else person(raw, [top]))
    if found is None:
        return None
    # A joint that was added stands for the nearest of the file's own.
    lines = (lineage(part.skeleton, found.humanoid.roles[role]) for role in REQUIRED)
    own = ((part.skeleton.names[joint] for joint in line) for line in lines)
    names = [next(name for name in line if name in raw.skeleton.names) for line in own]
    joints = np.array([raw.skeleton.names.index(name) for name in names])
    is_doubtful = any(found.roles[role].confidence == "low" for role in REQUIRED)
    return _Body(top, joints, found.humanoid.height_m, bool(part.meshes), is_doubtful)


def _takes(raw: Character, body: _Body) -> list[str]:
    """The names of the clips that key this body."""
    return [name for name, clip in raw.clips.items() if np.isin(body.joints, clip.rotated).any()]


def _is_same(raw: Character, one: _Body, other: _Body) -> bool:
    def coincide(pose: Pose, roles: slice | list[int] = slice(None)) -> bool:
        places: Floats = forward_kinematics(raw.skeleton, pose).translations
        own, others = places[..., one.joints[roles], :], places[..., other.joints[roles], :]
        return bool(np.abs(own - others).mean() < _SAME_PLACE * np.ptp(own, axis=-2).max() / 3)

    own, others = _takes(raw, one), _takes(raw, other)
    if not own or not others:
        # The armature of an outfit may have been left with its limbs in another pose.
        return coincide(raw.skeleton.rest) or coincide(raw.skeleton.rest, _TRUNK)
    return coincide(spread_poses(raw.skeleton, raw.clips[others[0]], _COMPARED_FRAMES))
