"""From the solver's gaps in each frame to touches with names and times."""

import numpy as np

from jostle._body.parts import Part
from jostle._body.proxy.layout import NECK, TORSO
from jostle._retarget.solver.state import FLOOR
from jostle._rig.arrays import Floats, Ints
from jostle._rig.series import runs_of
from jostle._rig.touch import Touch

LIMBS = ("left hand", "right hand")
SURFACES = {part.label: (int(part),) for part in Part} | {"torso": (TORSO, NECK), "floor": (FLOOR,)}
"""The solver's surfaces under each name that a touch can have."""
PARTNERS = "partner's "

# In body heights, as in docs/measures.md. A touch lasts until the hand is clearly away.
_TOUCHING, _LEFT, _KEPT = 0.01, 0.02, 0.015
_TELLING = ("head", "floor", *LIMBS)
_SHORTEST_S = 0.08


def touches_in(
    gaps: Floats, fps: float, height_m: float, duration_s: float, on_partner: bool = False
) -> tuple[Touch, ...]:
    """`gaps` is (frames, hand, surface, performer or character), in body heights."""
    touches = []
    for side, limb in enumerate(LIMBS):
        holding = (gaps[:, side, :, 0] < _TOUCHING) & (gaps[:, side, :, 1] <= _KEPT)
        for surface, columns in SURFACES.items():
            if side == 1 and surface == LIMBS[0] and not on_partner:
                continue  # told once, from the left hand
            theirs, ours = gaps[:, side, list(columns)].min(axis=1).T
            if surface.endswith("forearm"):
                # Hands that meet also come near each other's wrists, which is no second touch.
                to_hand = gaps[:, side, columns[0] + 1, 0]
                theirs = np.where((to_hand < _TOUCHING) & (theirs > 0), _LEFT, theirs)
            # A clap is over in a frame or two; elsewhere that is a brush in passing.
            for frames in _spans(theirs, 1 if surface in LIMBS else _SHORTEST_S * fps):
                miss = max(float(np.sort(ours[frames])[len(frames) // 2]), 0.0)
                # A hand on a knee touches thigh and shin, and keeping either will do.
                held = holding[frames].max(axis=1).mean() > 0.5
                if miss > _KEPT and held and surface not in _TELLING:
                    continue
                start_s, end_s = (round(min(int(f) / fps, duration_s), 3) for f in frames[[0, -1]])
                miss_m = round(miss * height_m, 4)
                name = PARTNERS + surface if on_partner else surface
                touches.append(Touch(limb, name, start_s, end_s, miss_m, miss <= _KEPT))
    return tuple(sorted(touches, key=lambda touch: touch.start_s))


def touching_now(gaps: Floats) -> tuple[tuple[str, str], ...]:
    """Limb and surface of each touch that is kept in one frame's gaps."""
    least = {name: gaps[:, list(columns)].min(axis=1) for name, columns in SURFACES.items()}
    return tuple(
        (limb, surface)
        for side, limb in enumerate(LIMBS)
        for surface, gap in least.items()
        if gap[side, 0] < _TOUCHING and gap[side, 1] <= _KEPT
    )


def _spans(gaps: Floats, fewest: float) -> list[Ints]:
    """The touching frames of each approach that has enough of them."""
    edges = runs_of(gaps < _LEFT)
    spans = [first + np.flatnonzero(gaps[first:last] < _TOUCHING) for first, last in edges]
    # A single frame at either end is the tail of something that the clip does not show.
    ends = ([0], [len(gaps) - 1]) if len(gaps) > 1 else ()
    return [frames for frames in spans if len(frames) >= fewest and frames.tolist() not in ends]
