import numpy as np

from jostle._core.mesh import Material
from jostle._core.prop import Prop, prop_mesh
from tests.judge.blocks import box


def block(low, high):
    """Positions and triangles."""
    low, high = np.array(low, float), np.array(high, float)
    return box((low + high) / 2, (high - low) / 2, cuts=1)


def prop(*shapes, **tracks):
    return Prop(tuple(prop_mesh("shape", *shape, Material()) for shape in shapes), **tracks)


def slab(top_m, **tracks):
    """Wide enough to stand on."""
    return prop(block((-3, top_m - 0.5, -3), (3, top_m, 3)), **tracks)
