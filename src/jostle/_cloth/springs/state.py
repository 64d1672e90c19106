"""The flat state of everything that swings on one character. Lengths are metres."""

from typing import Any, NamedTuple

import numpy as np

from jostle._core.arrays import Floats, Ints
from jostle._core.vec import Record

LEVER = 0.06
"""Body heights. Skin that is nearer to its joints is moved less and less by turning them."""
INFLUENCES = 4
ROW_LINKS = 24
"""How many links one contact can move: those nearest to it."""


def _record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


_VEC, _QUAT = ("f8", (1, 3)), ("f8", (1, 4))

WHOLE = _record(
    is_started="?",
    hips="i8",
    legs=("i8", (2, 3)),  # hips, knees and ankles
    height="f8",
    rate="f8",  # the fewest steps a second
    gravity="f8",
    margin="f8",  # kept between skin that swings and whatever it meets
    floor="f8",
    step="f8",  # seconds
    rows="i8",  # how many are in use
)
JOINT = _record(
    source="i8",  # in the skeleton; every other joint index is into these records
    parent="i8",
    link="i8",
    is_carried="?",  # a link, or below one
    is_body="?",  # the hips, or below them
    has_role="?",
    tpose=_QUAT,
    last_move=_VEC,  # as given in the last frame
    last_turn=_QUAT,
    move=_VEC,  # from its parent, in this step
    turn=_QUAT,
    place=_VEC,  # in the world
    frame=_QUAT,
    old_place=_VEC,  # a step ago
    old_frame=_QUAT,
)
LINK = _record(
    joint="i8",
    parent="i8",  # the link above, or -1
    root="i8",  # the joint at the top of its chain
    rest=_QUAT,
    axis=_VEC,  # to its tail, in its own frame
    length="f8",
    tail=_VEC,
    velocity=_VEC,
    way=_VEC,  # from its joint to its tail, in the world
    # With a VRM's settings:
    is_declared="?",
    stiffness="f8",
    pull=_VEC,
    drag="f8",
    radius="f8",
    centre="i8",
    colliders=("i8", (2,)),  # the first, and the one after the last
    # With ours:
    load="f8",  # how many links hang from its joint
    hold=_VEC,  # the acceleration that keeps its shape, in the frame that its chain hangs from
    bending="f8",  # the acceleration for each radian that it is bent from the link above
    is_skirt="?",
    is_raised="?",  # as far as a skirt may be
    side=_VEC,  # of cloth: across it, in that same frame
    damping="f8",  # per second, of its speed against the top of its chain
    air="f8",  # and of its speed through the air
    start=_VEC,  # its tail when the step began
    free=_VEC,  # and where that goes if it meets nothing
    offset=_VEC,  # from the tail above to its joint
    shift=_VEC,  # what contacts ask of its tail
    # The top of a chain gives a little, since no turn can free the skin that is beside it.
    seat=_VEC,  # its joint's own translation
    slide=_VEC,  # how far it is from there
    nudge=_VEC,  # what contacts ask of that, in the world
)
COLLIDER = _record(
    joint="i8", start=_VEC, end=_VEC, radius="f8", is_inside="?", is_plane="?", normal=_VEC
)
TIE = _record(links=("i8", (2,)), length="f8")
"""Two links of different chains, which cloth joins."""
POINT = _record(
    joints=("i8", (INFLUENCES,)),
    weights=("f8", (INFLUENCES,)),
    offsets=("f8", (INFLUENCES, 3)),
    root="i8",  # the joint at the top of the nearest chain
    lowest="f8",  # over the floor
    outward=_VEC,  # of a skirt, in the frame of the hips
    place=_VEC,
    old_place=_VEC,
)
"""A vertex of the skin that swings."""
STRAND, SKIRT, CAPE = range(3)
FACE = _record(points=("i8", (3,)), kind="i8", hem="f8", lever="f8", outward=_VEC)
"""Cloth is anticlockwise from outside, and the body above the T-pose height `hem` belongs behind
it. `outward` is in the frame of its first point's heaviest joint."""
BALL = _record(joint="i8", offset=_VEC, radius="f8", height="f8", place=_VEC, old_place=_VEC)
"""A sphere of the body. `height` is in the T-pose."""
TRUNK, HEAD, LEG, ARM = range(4)
CLUSTER = _record(balls=("i8", (2,)), kind="i8", place=_VEC, radius="f8")
"""Neighbouring balls, and a sphere round them."""
TURNING, SLIDING = range(2)
ROW = _record(
    count="i8",
    links=("i8", (ROW_LINKS,)),
    slopes=("f8", (ROW_LINKS, 3)),  # of the gap, by each link's shift
    slides=("f8", (ROW_LINKS,)),  # and by its nudge along `way`
    way=_VEC,
    gaps=("f8", (2,)),  # as `TURNING` and as `SLIDING` see it
    gives=("f8", (2,)),  # how far a unit of push opens it
    push="f8",
    most="f8",
)
"""A contact, as a linear bound."""


class Springs(NamedTuple):
    whole: Record
    joints: Record
    links: Record
    colliders: Record
    ties: Record
    points: Record
    faces: Record
    balls: Record
    clusters: Record
    clearances: Floats
    """(faces, balls): how far from a ball's centre a face stays. No further than it was made."""
    nearby: Ints
    """Room for a list of clusters."""
    rows: Record
