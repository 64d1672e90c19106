"""How a mesh with added vertices descends from the mesh that its file holds."""

from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Refinement:
    """The first `kept` vertices are the file's, in order. Each later one mixes up to three."""

    kept: int
    corners: Ints
    """(added vertices, 3): indices below `kept`."""
    shares: Floats
    """(added vertices, 3); rows sum to 1."""


def extended(values: Floats, refinement: Refinement) -> Floats:
    """A (kept, n) attribute with rows for the added vertices."""
    added = np.einsum("vc,vcn->vn", refinement.shares, values[refinement.corners])
    return np.concatenate([values, added.astype(values.dtype)])
