"""From a raw skeleton to its humanoid, and to the transform that puts it in our space."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.floor import GUESSWORK, read_floor
from jostle._body.mapping.anatomy import assign_roles
from jostle._body.mapping.evidence import Figure, Placed, gather, place
from jostle._body.mapping.findings import Finding, Overrides, Repair, RepairableError, given
from jostle._body.mapping.geometry import (
    AXES,
    Y,
    Z,
    across,
    arc,
    cross,
    degrees,
    length,
    nearest_axis,
    standing,
)
from jostle._body.mapping.neutral import Neutral, neutral_pose, stance
from jostle._body.mapping.pieces import true_pieces
from jostle._body.mapping.repairs import repair_for, unskinned_limbs
from jostle._body.mapping.space import (
    after_first_frame,
    character_units,
    inserted_first_frame,
    is_spread,
    is_still,
    modelled_first_frame,
    motion_up,
    performer_units,
)
from jostle._body.mapping.tpose import humanoid_from
from jostle._body.roles import SIDES
from jostle._body.stoop import stoop_deg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Humanoid, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.errors import warn
from jostle._core.lazy import Lazy
from jostle._core.skeleton import Pose
from jostle._core.transform import transformed

FEW_CLIPS = 4
"""How many of a file's clips are decoded to find a take among them."""
_MOST_LIFT = 0.015  # of the body's height: how wrong the guessed height of an ankle may be

Stance = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Detection:
    """All that was found. Lengths and axes are the raw character's."""

    humanoid: Humanoid
    roles: Mapping[str, Finding[int]]
    metres_per_unit: Finding[float]
    up: Finding[str]
    facing: Finding[str]
    rest_pose: Finding[str]
    """The shape of the pose that the T-pose was made from."""
    floor: Finding[float | None]
    """Along the up axis; None where each clip has its own."""
    first_frames: Mapping[str, Finding[bool]]
    """Whether each clip's is skipped. Asking may decode the clip."""

    @property
    def skip_first_frame(self) -> Finding[bool]:
        """Whether that of one of the first few clips is."""
        some = [self.first_frames[name] for name in list(self.first_frames)[:FEW_CLIPS]]
        return max(some, key=lambda each: each.value, default=Finding(False, "there are no frames"))


def detect_capture(
    character: Character,
    take: Clip | None,
    ends: Mapping[int, Floats],
    overrides: Overrides,
    stated_up: str | None = None,
    has_own_rest: bool = True,
    declared: Mapping[str, int] | None = None,
) -> Detection:
    """Map a bare skeleton and its take, whose units, axes and floor may be anything."""
    figure, found = _figure_and_roles(character, take, ends, declared or {}, overrides)
    for role in (declared or {}).keys() & found.keys() - overrides.roles.keys():
        found[role] = Finding(found[role].value, "the layout")
    roles = {role: finding.value for role, finding in found.items()}
    rest = stance(figure, roles, figure.rest)
    if overrides.up is not None:
        up = given(overrides.up)
    elif stated_up is not None:
        up = Finding(stated_up, "the positions" if declared else "the format's own")
    else:
        up = motion_up(figure, roles, nearest_axis(rest[0]) if rest and has_own_rest else None)
    axis = AXES[up.value]

    skip, first = Finding(False, "there are no frames"), None
    if declared:
        skip = Finding(False, "any reference pose was dropped from the positions")
    elif take is not None:
        skip, first = _first_frame(figure, roles, take)
    if overrides.skip_first_frame is not None:
        skip = given(overrides.skip_first_frame)
    neutral = neutral_pose(figure, roles, _offsets(figure, roles, take), axis, first)
    humanoid = humanoid_from(figure, roles, neutral, axis)

    floor: Finding[float | None] = Finding(0.0, "there is no motion to show it", "low")
    if take is not None:
        played = after_first_frame(take) if skip.value else take
        humanoid, floor = _with_floor(figure, humanoid, played, axis, overrides.floor or 0.0)
    if overrides.floor is not None:
        floor = given(overrides.floor)
    return Detection(
        humanoid,
        found,
        _units(overrides, performer_units(humanoid.height_m)),
        up,
        _facing(overrides, rest, up.value),
        _rest_shape(neutral, roles),
        floor,
        dict.fromkeys(character.clips, skip),
    )


def detect_character(
    character: Character,
    declared: Mapping[str, int],
    overrides: Overrides,
    bind_turns: Mapping[int, Floats] | None = None,
    whole: Collection[str] = (),
) -> Detection:
    """Map a file that states its axes. Its clips are read only if it has no mesh to go by.

    The clips named in `whole` are known to have no reference pose before them.
    """
    bare = not character.meshes and not declared
    take, stills = _take_and_stills(character) if bare else (None, [])
    figure, found = _figure_and_roles(character, take, {}, declared, overrides, bind_turns)
    roles = {role: finding.value for role, finding in found.items()}
    rest = stance(figure, roles, figure.rest)
    up = (
        Finding(nearest_axis(rest[0]), "the rest pose") if rest else Finding("+Y", "assumed", "low")
    )
    if take is not None and not is_spread(figure.rest, roles):
        rest, up = None, motion_up(figure, roles, "+Y")
    up = up if overrides.up is None else given(overrides.up)
    facing = _facing(overrides, rest, up.value)
    for key, stated, shown in zip(("up", "facing"), (up, facing), rest or (), strict=False):
        if stated.basis == "map" and degrees(AXES[stated.value], shown) > 46:
            warn(
                f"{character.name}: the map has {key}: {stated.value}, but with these roles the "
                f"rest pose has {nearest_axis(shown)}, which is used; check the roles' sides"
            )
    if declared:
        figure = replace(figure, bind=None)  # VRM defines the rest pose as the T-pose
    skip, first = Finding(False, "clips play whole"), None
    if take is not None:
        skip, first = _first_frame(figure, roles, take)
    skip = skip if overrides.skip_first_frame is None else given(overrides.skip_first_frame)
    axis = AXES[up.value]
    neutral = neutral_pose(figure, roles, _offsets(figure, roles, take), axis, first, stills)
    if neutral.modelled:
        # A rigger's soles are flat and knees true, whereas a keyed take may stay on tiptoe.
        figure = replace(figure, moving=False)
    unskinned = unskinned_limbs(figure, found)
    humanoid = replace(humanoid_from(figure, roles, neutral, axis), unskinned=unskinned)
    if take is not None:
        played = after_first_frame(take) if skip.value else take
        humanoid, _ = _with_floor(figure, humanoid, played, axis, overrides.floor or 0.0)

    def first_frame(name: str) -> Finding[bool]:
        if skip.basis == "map" or (name in whole and not bare):
            return skip
        judge = inserted_first_frame if bare else modelled_first_frame
        return judge(character.skeleton, roles, character.clips[name])

    return Detection(
        humanoid,
        found,
        _units(overrides, character_units(humanoid.height_m, bare=take is not None)),
        up,
        facing,
        _rest_shape(neutral, roles),
        Finding(None, "y = 0, unless a clip plainly stands elsewhere")
        if overrides.floor is None
        else given(overrides.floor),
        Lazy(character.clips, first_frame),
    )


def upright_turn(up: str, facing: str) -> Floats:
    """The rotation that takes these axes to +Y and +Z."""
    return quat.from_matrix(np.round(standing(AXES[up], cross(AXES[up], AXES[facing]))))


def stood_up(character: Character, clip: str) -> Character:
    """A character to read this clip from, turned if both its rest and the clip are not Y up.

    Loading cannot turn a glTF, which is written back as it came.
    """
    roles, skeleton = humanoid_of(character).roles, character.skeleton
    at = place(skeleton, skeleton.rest).positions
    feet = (at[roles["leftFoot"]] + at[roles["rightFoot"]]) / 2
    is_stooped = stoop_deg(place(skeleton, humanoid_of(character).tpose).positions, roles) > 0
    rest_up = nearest_axis(at[roles["leftUpperLeg" if is_stooped else "head"]] - feet)
    if rest_up == "+Y":
        return character
    figure = gather(replace(character, meshes=()), {}, character.clips[clip], {})
    # A rest that is a frame of the take may be lying down, and then the format is believed.
    is_posed = not character.meshes and not is_spread(figure.rest, roles)
    up = motion_up(figure, roles, "+Y" if is_posed else rest_up).value
    return transformed(character, turn=upright_turn(up, usual_facing(up)))


def _figure_and_roles(
    character: Character,
    take: Clip | None,
    ends: Mapping[int, Floats],
    declared: Mapping[str, int],
    overrides: Overrides,
    bind_turns: Mapping[int, Floats] | None = None,
) -> tuple[Figure, dict[str, Finding[int]]]:
    chosen = {role: joint for role, joint in overrides.roles.items() if joint is not None}
    figure = gather(character, ends, take, {**declared, **chosen}, bind_turns)
    found = assign_roles(figure, declared, overrides)
    repair = repair_for(figure, found)
    if repair is None:
        pieces = true_pieces(character, figure, {role: each.value for role, each in found.items()})
        if any(mesh.piece != (index in pieces) for index, mesh in enumerate(character.meshes)):
            repair = Repair(pieces=pieces)
    if repair is not None:
        raise RepairableError("its skin and its limbs do not fit together", repair)
    return figure, found


def _take_and_stills(character: Character) -> tuple[Clip | None, list[Placed]]:
    """The first clip that moves, and the poses of the first few that do not."""
    skeleton, clips = (
        character.skeleton,
        [character.clips[n] for n in list(character.clips)[:FEW_CLIPS]],
    )
    stills = [place(skeleton, poses(skeleton, c, slice(0, 1))[0]) for c in clips if is_still(c)]
    return min(clips, key=is_still, default=None), stills


def _first_frame(
    figure: Figure, roles: Mapping[str, int], take: Clip
) -> tuple[Finding[bool], Placed | None]:
    """Whether frame 0 is an inserted reference pose, and if so that pose."""
    skip = inserted_first_frame(figure.skeleton, roles, take)
    first = place(figure.skeleton, poses(figure.skeleton, take, slice(0, 1))[0])
    return skip, first if skip.value else None


def _units(overrides: Overrides, detected: Finding[float]) -> Finding[float]:
    return detected if overrides.metres_per_unit is None else given(overrides.metres_per_unit)


def _facing(overrides: Overrides, rest: Stance | None, up: str) -> Finding[str]:
    if overrides.facing is not None and overrides.facing[1] != up[1]:
        return given(overrides.facing)
    if rest is not None and nearest_axis(rest[0]) == up:
        return Finding(nearest_axis(across(rest[1], AXES[up])), "the rest pose")
    basis = "usual for this up axis; the rest pose does not show it"
    return Finding(usual_facing(up), basis, "medium")


def usual_facing(up: str) -> str:
    return nearest_axis(arc(Y, AXES[up]) @ Z)


def _offsets(figure: Figure, roles: Mapping[str, int], take: Clip | None) -> Floats:
    """Bones as the take has them: position channels below the hips replace the stated offsets."""
    offsets = np.array(figure.skeleton.rest.translations, dtype=float)
    if take is not None:
        inside = figure.below[roles["hips"], take.moved] & (take.moved != roles["hips"])
        some = take.translations[:: 1 + take.frames // 64, inside]
        offsets[take.moved[inside]] = np.sort(some, axis=0)[len(some) // 2]
    return offsets


def _with_floor(
    figure: Figure, humanoid: Humanoid, take: Clip, up: Floats, expected: float
) -> tuple[Humanoid, Finding[float | None]]:
    """Find the floor. A bare ankle's height is a guess, which a floor near `expected` corrects."""
    floor = read_floor(figure.skeleton, humanoid, take, up)
    level = floor.level_m
    is_near = abs(level - expected) <= GUESSWORK * humanoid.height_m
    if humanoid.legless:
        return humanoid, Finding(level, "the height of the hips, as it has no legs", "medium")
    if not floor.standing:
        basis = "the body's underside; no foot stands flat"
        return humanoid, Finding(expected if is_near else level, basis, "medium")
    found: Finding[float | None] = Finding(level, "planted feet")
    if floor.aloft > 1 / 3:
        basis = f"planted feet, but the body is above it for {floor.aloft:.0%} of the take"
        found = Finding(level, basis, "medium")
    if not is_near:
        return humanoid, found
    world = place(figure.skeleton, humanoid.tpose).positions
    feet = figure.below[[humanoid.roles[f"{side}Foot"] for side in SIDES]].any(axis=0)
    most = _MOST_LIFT * humanoid.height_m
    lift = min(max(level - expected, -most, -float(world[feet, 1].min())), most)
    raised = humanoid.tpose.translations + np.outer(figure.skeleton.parents < 0, lift * Y)
    tpose = Pose(raised, humanoid.tpose.rotations)
    humanoid = replace(humanoid, tpose=tpose, height_m=humanoid.height_m + lift)
    return humanoid, replace(found, value=level - lift)


def _rest_shape(neutral: Neutral, roles: Mapping[str, int]) -> Finding[str]:
    positions = neutral.pose.positions
    arm = positions[roles["leftLowerArm"]] - positions[roles["leftUpperArm"]]
    lift = degrees(arm, -Y) if length(arm) else 0.0
    shape = "T" if lift > 72 else "A" if lift > 22 else "arms down"
    return Finding(shape if neutral.authored else "none", neutral.basis, neutral.confidence)
