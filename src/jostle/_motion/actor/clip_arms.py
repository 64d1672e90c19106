"""A clip's arms on the figure, and how far the other layers have left each part as it was."""

from jostle._body import armature as slots
from jostle._core.compiled import realtime, routine
from jostle._core.limbs import towards
from jostle._core.vec import Record, fade, length, quat, sub, vec
from jostle._motion.actor.figure import CHEST_BEND, HEAD_BEND, HIPS_BEND, WAIST_BEND
from jostle._motion.actor.playing import CARRIED, OFF, SOLVED_S
from jostle._motion.actor.posing import set_joint
from jostle._motion.actor.reel import HEAD, LEFT_ARM, LOWER, TRUNK


@routine
def _moved_deg(f: Record, p: Record, bend: int) -> float:
    return length(sub(vec(f.bends, bend), vec(p.bends, bend)))


@realtime
def play_arms(
    figures: Record, plays: Record, kepts: Record, copies: Record, terrains: Record
) -> None:
    """Give the figure the clip's arms, and find which of its parts no layer has changed."""
    f, p, kept, copied, ground = figures[0], plays[0], kepts[0], copies[0].pose, terrains[0]
    if p.mode == OFF:
        return
    for side in range(2):
        taken = f.gestured_arms[side]
        for k in range(4 + slots.HAND_SLOTS):
            slot = slots.COLLAR + slots.LIMB * side + k
            slot = slot if k < 4 else slots.FINGERS + slots.HAND_SLOTS * side + k - 4
            own = quat(f.local, f.joint[slot])
            set_joint(f, f.joint[slot], towards(quat(copied.local, slot), own, taken))
        kept.groups[LEFT_ARM + side] = fade(max(taken, f.palms[side].weight), 0.0, 0.4)
        # A blend of two sound poses can put a hand through a thigh, so it is left to the solver.
        kept.groups[LEFT_ARM + side] *= fade(p.mixed_s, 0.0, SOLVED_S + 0.05)
    has_legs = p.mode >= CARRIED
    raised = abs(ground.rise[0]) + abs(ground.feet[0].height[0]) + abs(ground.feet[1].height[0])
    stepped = length(sub(vec(f.ankles, 0), vec(p.ankles, 0)))
    stepped += length(sub(vec(f.ankles, 1), vec(p.ankles, 1))) + raised * (not p.is_placed)
    kept.feet = has_legs * fade(stepped, 0.002, 0.03)
    sunk = length(sub(vec(f.pelvis, 0), vec(p.pelvis, 0)))
    kept.groups[LOWER] = kept.feet * fade(100.0 * sunk + _moved_deg(f, p, HIPS_BEND), 0.1, 4.0)
    bent = _moved_deg(f, p, WAIST_BEND) + _moved_deg(f, p, CHEST_BEND)
    kept.groups[TRUNK] = has_legs * fade(bent, 0.1, 5.0)
    kept.groups[HEAD] = fade(bent + _moved_deg(f, p, HEAD_BEND), 0.1, 5.0)
