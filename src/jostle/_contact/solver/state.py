"""Everything that a step reads and keeps, as one block of plain data.

The block holds a `SOLVER` for each body, and the table of surfaces. Copying it copies the solver,
so a run can be forked or replayed. Routines call a body's record `s`, and a surface's owner `o`.
"""

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import HAND_PROBES, PARTS, PROXY, SOLE_POINTS, SURFACE
from jostle._contact.rotation_copy import COPY
from jostle._contact.solver.contacts import CONTACT, CONTACTS, FORESIGHT
from jostle._contact.solver.directed_terms import DIRECTION
from jostle._contact.solver.dofs import DOFS, JOINTS, WIDTH
from jostle._contact.solver.edits import EDIT, MAX_EDITS
from jostle._contact.solver.hands import HAND_STATE
from jostle._contact.solver.least_squares import SYSTEM
from jostle._contact.solver.relations import FINGERTIP_PAIRS, FLOOR, RELATION, RELATIONS
from jostle._contact.solver.route import ROUTE
from jostle._contact.solver.set_planes import PLANES
from jostle._contact.solver.surfaces import ROW
from jostle._contact.solver.tuning import TUNING
from jostle._core.vec import Record

SUPPORTS = 9
MASSES = 3
_PAIRED = (slots.HAND, slots.FOREARM, slots.UPPER_ARM, slots.FOOT)
FOLLOWED = (*(slot + side for slot in _PAIRED for side in (0, slots.LIMB)), slots.HEAD, slots.HIPS)
"""The slots whose places in the copied pose are kept."""
WRISTS, ELBOWS, SHOULDERS, ANKLES, TRUNK = range(0, len(FOLLOWED), 2)
"""Where each two start."""

BODY_STIFFNESS = WIDTH * (WIDTH + 1) // 2
STIFFNESS = BODY_STIFFNESS + DOFS - WIDTH
"""How stiffly a solution is held: the lower triangle of the body's matrix, row by row, then the
diagonal of the fingers'."""

# Every probe of one hand against every probe of another.
_HAND_PAIR = np.dtype(
    [
        ("gaps", "f8", (HAND_PROBES, HAND_PROBES)),
        ("nearest", "f8", HAND_PROBES),
        ("others", "f8", (4, HAND_PROBES)),  # x, y, z and radius, in rows so that loops vectorise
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

# Left foot, right foot, left hand, right hand. Places and turns are in the ground's frame.
_PLANTS = np.dtype(
    [
        ("offset", "f8", (4, 3)),  # of the goal from the performer's scaled ankle or wrist
        ("goal", "f8", (4, 3)),
        ("copied", "f8", (2, 3)),  # each ankle, before the body took its route
        ("slip", "f8", (4, 3)),  # from the goal to where the solve put it, as far as it is held
        ("hold", "f8", 4),  # 1 where the goal must be met, 0 where it is a hint
        ("grounded", "f8", 4),
        ("height", "f8", 4),  # of the performer's sole or hand
        ("facing", "f8", (4, 4)),
        ("speed", "f8", 4),
        ("pivot_speed", "f8", 4),
        ("last_at", "f8", (4, 3)),
        ("last_turn", "f8", (4, 4)),
        ("sole", "f8", (2, SOLE_POINTS, 3)),  # of one limb: the performer's, the character's
        ("support_slot", "i8", SUPPORTS),  # or -1 while it is far from the ground
        ("support_point", "f8", (SUPPORTS, 3)),
        ("support_height", "f8", SUPPORTS),  # the performer's
    ],
    align=True,
)

# The character's weight, as a few points that ride slots.
_BALANCE = np.dtype(
    [
        ("slot", "i8", MASSES),
        ("offset", "f8", (MASSES, 3)),
        ("share", "f8", MASSES),
        ("copied", "f8", (1, 3)),  # their centre in the copied pose
        ("standing", "f8"),  # 1 while the feet alone bear it
    ],
    align=True,
)

SOLVER = np.dtype(
    [
        ("system", SYSTEM),
        ("joints", JOINTS),
        ("tuning", TUNING),
        ("relations", RELATION, RELATIONS),
        ("copy", COPY),
        ("source_proxy", PROXY),
        ("target_proxy", PROXY),
        ("source", SURFACE),
        ("target", SURFACE),
        ("index", "i8"),  # among the bodies
        ("height_m", "f8", 2),  # the performer's and the character's
        ("arm_length", "f8"),
        ("inflation", "f8", PARTS),  # how much stouter the performer is than its proxy
        ("is_guessed", "?"),  # the performer came with no skin
        ("partner_ratio", "f8"),  # of a gap between characters to that between performers
        ("is_held", "?"),  # it keeps its copied pose, and is only a surface for the others
        ("legs", "?"),  # whether the stance and the ground are solved
        ("whole_hands", "?"),  # or only the wrists are placed, by a few of each hand's probes
        ("near_miss", "f8"),  # the performer's hand touches what it comes this near to
        ("dwell", "f8"),  # the tuning's, or 0 in a stream
        # Given for a frame.
        ("dt_s", "f8"),
        ("shift", "f8", (3, 3)),  # added to the copied pose, and to where each foot lands
        ("bend", "f8", (slots.FINGERS, 3)),  # world turns of the copied pose, if it `is_bent`
        ("is_bent", "?"),
        ("route", ROUTE, (1,)),
        ("edits", EDIT, (MAX_EDITS,)),
        ("edit_count", "i8"),
        ("direction", DIRECTION, (1,)),
        ("surveying", "?"),
        ("foresight", "f4", FORESIGHT),  # of each contact: key, size and reading; then 0
        ("guide", "f8", DOFS),  # the correction that continuity asks for
        ("guide_weight", "f8", DOFS),
        # Kept from frame to frame.
        ("warm", "?"),  # whether there was a frame before this one
        ("contacts", CONTACT, (PARTS, CONTACTS)),  # by effector
        ("contact_surface", "i8", (PARTS, CONTACTS)),
        ("contact_count", "i8", PARTS),  # some of which may be closed
        ("plants", _PLANTS),
        ("slack", "f8", 4),  # of each directed limb: the share taken off its posture weights
        ("hands", HAND_STATE, (2,)),
        # Worked out within a frame.
        ("copied_at", "f8", (len(FOLLOWED), 3)),
        ("help", "f8", 2),  # how much each arm may ask of the rest of the body
        ("bent", "f8"),  # how far the trunk has moved since its grids were skinned
        ("balance", _BALANCE),
        ("planes", PLANES),
        ("hand_pair", _HAND_PAIR),
        ("tips", _TIPS),
        ("probe_gap", "f8", HAND_PROBES),
        ("probe_normal", "f8", (HAND_PROBES, 3)),
        ("stiffness", "f4", STIFFNESS),
        ("gaps", "f8", (2, FLOOR + 1, 2)),  # of each hand to each own part: performer, character
    ],
    align=True,
)


def blank_state(bodies: int) -> Record:
    """A block whose fields are `bodies`, of `SOLVER`, and `surfaces`, of `ROW`."""
    fields = [("bodies", SOLVER, (bodies,)), ("surfaces", ROW, (2 + PARTS * bodies,))]
    return np.zeros((), np.dtype(fields, align=True))
