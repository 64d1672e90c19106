"""Where a set takes a body in a frame. A file's is planned ahead, and a stream's as it comes."""

import numpy as np

from jostle._core.vec import NO_TURN, Record

SEAT, THIGHS, BACK, CROWN, KNEES = range(5)
"""What can rest on a set, besides hands and feet. The right knee follows the left."""
RESTS = KNEES + 2

ROUTE = np.dtype(
    [
        ("lead", "f8", (1, 3)),  # added to the copied pose
        # For each foot: what the performer's stands on, in its heights, from which its scaled
        # steps are measured; where that is for the character; and how it is tilted there.
        ("level", "f8", (2, 3)),
        ("foothold", "f8", (2, 3)),
        ("tilt", "f8", (2, 4)),
        ("rests", "f8", (RESTS,)),  # how far each of the performer's touches the set, up to 1
        ("seated", "f8"),  # how far the hips keep to the lead, and the legs make up for it
        ("standoff", "f8"),  # how far the real skin of the seat stands out from its proxy
    ],
    align=True,
)


def level_route(*shape: int) -> Record:
    """Over a bare floor."""
    route = np.zeros(shape, ROUTE)
    route["tilt"] = NO_TURN
    return route
