"""What the bare skeletons of a scene are dressed in."""

from itertools import cycle

from jostle._body.mannequin import LOOKS, Look
from jostle._core.colour import linear
from jostle._core.scene import Scene

_SAME_COLOUR = 0.01


def cast_looks(scene: Scene) -> list[Look]:
    """One for each member. Bare ones differ from each other, and from the built-in bodies there."""
    worn = [mesh.material.colour[:3] for each in scene.cast.values() for mesh in each.meshes]
    free = [
        look
        for look in LOOKS.values()
        if all(abs(linear(look.top) - colour).max() > _SAME_COLOUR for colour in worn)
    ]
    looks = cycle(free or LOOKS.values())
    return [Look() if each.meshes else next(looks) for each in scene.cast.values()]
