"""Everything that a step reads and keeps, as one block of plain data.

Copying the block copies the solver, so a run can be forked or replayed. Routines call it `s`. Where
they also take an `o`, that is the owner of the surface: `s` again, or its view of a partner.
"""

import numpy as np

from jostle._body.proxy.layout import HAND_PROBES, PARTS, PROXY, SURFACE
from jostle._contact.rotation_copy import COPY
from jostle._contact.solver.dofs import DOFS, JOINTS, STAGE_START
from jostle._contact.solver.least_squares import SYSTEM
from jostle._contact.solver.relations import FINGERTIP_PAIRS, RELATIONS
from jostle._contact.solver.tuning import TUNING

FAR = 1.0
"""In place of a gap that is too wide to matter."""

FLOOR = PARTS
"""The floor's place in `SOLVER.gaps`, after the body's parts."""

SUPPORTS = 9

_WIDTHS = np.diff(STAGE_START)
STIFFNESS_START = np.cumsum([0, *(_WIDTHS[:2] * (_WIDTHS[:2] + 1) // 2), _WIDTHS[2]])
"""How stiffly each stage's solution is held: the lower triangles of the stance's and the arms'
matrices, row by row, then the diagonal of the fingers'."""
STIFFNESS = int(STIFFNESS_START[-1])

# The egocentric coordinates of each relation: what the performer did, in the character's terms.
_EGOCENTRIC = np.dtype(
    [
        ("gap", "f8", RELATIONS),  # negative where the performer's own limb is buried
        ("emphasis", "f8", RELATIONS),
        ("hysteresis", "f8", RELATIONS),  # see `egocentric.snap_near_miss`
        ("wanted_gap", "f8", RELATIONS),
        ("importance", "f8", RELATIONS),
        ("share", "f8", (RELATIONS, HAND_PROBES)),  # each probe's part in the touch; sums to 1
        ("tip_gap", "f8", (RELATIONS, 5)),
        # These four are in the surface part's frame.
        ("entry", "f8", (RELATIONS, 3)),  # the side of the performer that the limb came from
        ("goal", "f8", (RELATIONS, 3)),
        ("normal", "f8", (RELATIONS, 3)),
        ("facing", "f8", (RELATIONS, 4)),
    ],
    align=True,
)

# Distances that were looked up earlier in this frame, in the surface part's frame.
_QUERY_CACHE = np.dtype(
    [
        ("probes", "i8", RELATIONS),  # a bit for each that has been looked up
        ("at", "f4", (RELATIONS, HAND_PROBES, 3)),
        ("direction", "f4", (RELATIONS, HAND_PROBES, 3)),
        ("distance", "f4", (RELATIONS, HAND_PROBES)),
    ],
    align=True,
)

# Two hands, of one body or of two.
HAND_PAIR = np.dtype(
    [
        ("parts", "i8", 2),  # ours, and the surface owner's
        ("gap", "f8"),
        ("hysteresis", "f8"),
        ("share", "f8", (2, HAND_PROBES)),
        ("offset", "f8", (1, 3)),  # wanted, from their touching probes to ours
        ("entry", "f8", (1, 3)),
        ("pair_gaps", "f8", (HAND_PROBES, HAND_PROBES)),
        ("nearest", "f8", HAND_PROBES),
        ("others", "f8", (4, HAND_PROBES)),
    ],
    align=True,
)

_TIPS = np.dtype(
    [
        ("watched", "u1", len(FINGERTIP_PAIRS)),
        ("weight", "f8", len(FINGERTIP_PAIRS)),
        ("gap", "f8", len(FINGERTIP_PAIRS)),
        ("place", "f8", (len(FINGERTIP_PAIRS), 2)),
        ("direction", "f8", (len(FINGERTIP_PAIRS), 3)),
    ],
    align=True,
)

# Filled in a view of a partner, and zero otherwise.
_PARTNER = np.dtype(
    [
        ("source_scale", "f8"),  # from its body heights to ours
        ("target_scale", "f8"),
        ("ratio", "f8"),  # of a gap between the characters to that between the performers
        ("reach_goal", "f8", (2, 3)),  # where each of our hands last had to be
        ("reach_share", "f8", 2),
    ],
    align=True,
)

# Left foot, right foot, left hand, right hand.
_PLANTS = np.dtype(
    [
        ("offset", "f8", (4, 3)),  # of the goal from the performer's scaled ankle or wrist
        ("goal", "f8", (4, 3)),
        ("hold", "f8", 4),  # 1 where the goal must be met, 0 where it is a hint
        ("grounded", "f8", 4),
        ("height", "f8", 4),  # of the performer's sole or hand
        ("facing", "f8", (4, 4)),
        ("speed", "f8", 4),
        ("pivot_speed", "f8", 4),
        ("last_at", "f8", (4, 3)),
        ("last_turn", "f8", (4, 4)),
        ("support_slot", "i8", SUPPORTS),  # or -1 while it is far from the floor
        ("support_point", "f8", (SUPPORTS, 3)),
        ("support_height", "f8", SUPPORTS),  # the performer's
        ("arm_length", "f8"),
    ],
    align=True,
)

SOLVER = np.dtype(
    [
        ("tuning", TUNING),
        ("copy", COPY),
        ("source_proxy", PROXY),
        ("target_proxy", PROXY),
        ("source", SURFACE),
        ("target", SURFACE),
        ("inflation", "f8", PARTS),  # how much stouter the performer is than its proxy
        ("joints", JOINTS),
        ("system", SYSTEM),
        ("ego", _EGOCENTRIC),
        ("queries", _QUERY_CACHE),
        ("hands", HAND_PAIR),
        ("tips", _TIPS),
        ("partner", _PARTNER),
        ("partner_gap", "f8", 2),  # the performer's gap from each hand to a partner's nearer hand
        ("shift", "f8", (3, 3)),  # added to the copied pose, and to where each foot lands
        ("copied_wrist", "f8", (2, 3)),
        ("plants", _PLANTS),
        ("legs", "?"),  # whether the stance and the floor are solved
        ("whole_hands", "?"),  # or only the wrists are placed, by a few of each hand's probes
        ("near_miss", "f8"),  # the performer's hand touches what it comes this near to
        ("dt_s", "f8"),
        ("warm", "?"),  # whether there was a frame before this one
        ("guide", "f8", DOFS),  # the correction that continuity asks for
        ("guide_weight", "f8", DOFS),
        ("emphasis", "f8", (2, PARTS + 1)),  # for each hand and surface
        ("least_emphasis", "f8", 2),
        ("stiffness", "f4", STIFFNESS),
        ("probe_gap", "f8", HAND_PROBES),
        ("probe_normal", "f8", (HAND_PROBES, 3)),
        ("target_gap", "f8", RELATIONS),  # the character's gap
        ("gaps", "f8", (2, PARTS + 1, 2)),  # of each hand to each surface: performer, character
    ],
    align=True,
)
