"""The real skin against a set, by which these tests judge a result."""

import numpy as np

from jostle._body.parts import Part, skin_of
from jostle._contact.world.room import Room
from jostle._core.solid_queries import gaps_to
from tests.support.bodies import clip_of, world

FEET = (Part.LEFT_FOOT, Part.RIGHT_FOOT)
SEAT = (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH)


def gaps_m(character, props, frames, parts=tuple(Part)):
    """(frames, parts): the least of each."""
    skin, room, frames = skin_of(character), Room(props), np.asarray(frames)
    poses, is_used = world(character, frames), np.isin(skin.parts, parts)
    points = np.array([skin.posed(poses[k])[is_used] for k in range(len(frames))])
    placements = room.placements(frames / clip_of(character).fps)[:, 1]
    gaps = gaps_to(room.solids, placements, points, 0.2)[0]
    return np.column_stack([gaps[:, skin.parts[is_used] == part].min(axis=1) for part in parts])


def lowest_m(character, frame, parts=FEET):
    skin = skin_of(character)
    return skin.posed(world(character, np.array([frame]))[0])[np.isin(skin.parts, parts), 1].min()
