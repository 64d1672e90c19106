"""A clip's keys, as the page's script reads them."""

from collections.abc import Sequence

import numpy as np

from jostle._core import quat
from jostle._core.clip import Clip
from jostle._core.mesh import MorphKey
from jostle._show.viewer.blobs import Blobs, Json

_QUANTUM = 32767  # 16-bit quaternions are right to 0.004°


def pack_clip(clip: Clip, morphs: Sequence[MorphKey], blobs: Blobs) -> Json:
    return {
        "fps": float(clip.fps),
        "frames": clip.frames,
        "rotated": clip.rotated.tolist(),
        "rotations": blobs.add(np.rint(quat.unit(clip.rotations) * _QUANTUM), "i2"),
        "moved": clip.moved.tolist(),
        "translations": blobs.add(clip.translations, "f4"),
        "morphed": [morphs.index(key) for key in clip.morphed],
        "weights": blobs.add(clip.weights, "f4"),
    }
