"""Made poses put through the contact solver: a body onto itself, which leaves only what it is
directed to do and what keeps it out of itself and of others."""

from collections.abc import Sequence

import numpy as np

from jostle._contact.clip_solve import keep_contacts
from jostle._contact.editing.direction import Direction, Figure
from jostle._contact.editing.emphasis import Emphasis
from jostle._contact.fit_cache import fit_of
from jostle._contact.pairing import pair
from jostle._contact.solver.tuning import Tuning
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import clip_from_poses, poses
from jostle._core.easing import FPS
from jostle._core.skeleton import Pose, subtree
from jostle._core.vec import Record

QUICK = Tuning(
    draft_fps=FPS,
    arm_smooth_s=0.08,
    leg_smooth_s=0.04,
    trunk_smooth_s=0.15,
    reach_weight=4000.0,
    reach_delta=0.0015,
    clearance_weight=500.0,
)
"""For a push or a slap, which is over in a few frames and has to keep its instant."""


def figure_of(character: Character, pose: Pose) -> Figure:
    return Figure(fit_of(character, skin=True), pose)


def solved(
    cast: Sequence[tuple[Character, Pose]],
    direction: Direction | None = None,
    emphasis: Emphasis | None = None,
    tuning: Tuning | None = None,
    stoop: tuple[Floats, Floats] | None = None,
) -> Pose:
    """The first body's (frames, joints) poses. The others stay as they are, and are in its way.

    Joints that the solver knows nothing of, such as a face's, keep their motion. It starts from
    the `stoop`: bends and a move of the hips, as `duet.spheres.bent` takes them.
    """
    character, own = cast[0]
    pairings = [
        pair(each, clip_from_poses(each.skeleton, pose, FPS), each, 0.0, skins=True)
        for each, pose in cast
    ]

    def own_only(array: Record) -> list[Record]:
        return [array] + [array[:, :0]] * (len(cast) - 1)

    shifts, bends = [], []
    if stoop is not None:
        shift = np.zeros((len(stoop[1]), 3, 3), np.float32)
        shift[:, 0] = stoop[1] / humanoid_of(character).height_m
        shifts, bends = own_only(shift), own_only(stoop[0].astype(np.float32))
    clip = keep_contacts(
        pairings,
        edits=[emphasis.records(who) for who in range(len(cast))] if emphasis else None,
        directions=own_only(direction.records[:, None]) if direction else None,
        shifts=shifts,
        bends=bends,
        held=range(1, len(cast)),
        tuning=tuning,
    )[0]
    result = poses(character.skeleton, clip)
    kept = subtree(character.skeleton, humanoid_of(character).roles["hips"])
    kept[pairings[0].driven] = False
    result.rotations[:, kept] = own.rotations[:, kept]
    result.translations[:, kept] = own.translations[:, kept]
    return result
