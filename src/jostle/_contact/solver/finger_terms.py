"""Fingers against a skin or a plane."""

from jostle._body.proxy.layout import FINGER_PROBES, PROBE_START
from jostle._contact.solver.dofs import WORLD
from jostle._contact.solver.drape_terms import drape_reach, note_surface
from jostle._contact.solver.hands import side_of_hand
from jostle._contact.solver.least_squares import huber, keep_clear, pull, weight_for
from jostle._contact.solver.surfaces import CHARACTER, FAR, probe_gaps
from jostle._core.compiled import routine
from jostle._core.vec import Record, fade, quat, rotate, vec


@routine
def finger_terms(s: Record, o: Record, row: Record, c: Record) -> None:
    """Keep fingers out of a surface, and close captured ones that touch it in the source."""
    tuning, margin = s.tuning, s.tuning.margin
    side = side_of_hand(c.effector)
    reach = max(margin, drape_reach(s, side))
    if probe_gaps(s, o, row, CHARACTER, c, (reach, 0.0, reach), FINGER_PROBES) >= FAR:
        return
    for k in range(FINGER_PROBES):
        gap, i = s.probe_gap[k], PROBE_START[c.effector] + k
        if gap >= reach:
            continue
        out = rotate(quat(row.turn, CHARACTER), vec(s.probe_normal, k))
        note_surface(s, side, k, gap, out)
        if gap < margin:
            slot, at = s.target_proxy.probe_slot[i], vec(s.target.probe, i)
            # What a finger cannot clear by bending a little is the arm's to clear.
            weight = tuning.hand_clearance_weight * huber(min(gap, 0.0), tuning.finger_delta)
            keep_clear(s, slot, at, WORLD, out, gap, weight)
            if k % 3 == 2 and c.gap < FAR and not s.hands[side].is_free:
                theirs = c.tip_gap[k // 3]
                share = fade(theirs, tuning.finger_delta, tuning.touching)
                share *= fade(gap, 0.5 * margin, margin) * min(c.emphasis, 1.0)
                weight = weight_for(share, tuning.wrap_weight)
                pull(s, slot, at, WORLD, out, gap - max(theirs, 0.0), weight)
