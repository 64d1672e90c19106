"""Arrays and images as text, each stored once however many panels use it."""

import base64
import zlib
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Json: TypeAlias = dict[str, Any]


@dataclass
class Blobs:
    """The page's binary data. `add` returns a reference, which blobs.js turns into the array."""

    texts: list[str] = field(default_factory=list)
    proxies: dict[str, Json | None] = field(default_factory=dict)
    """By the packed body that each was fitted to, since panels often share a body."""
    _places: dict[bytes, int] = field(default_factory=dict)

    def add(self, values: ArrayLike | bytes, kind: Literal["u1", "u2", "u4", "i2", "f4"]) -> Json:
        data = values if isinstance(values, bytes) else np.asarray(values, f"<{kind}").tobytes()
        if data not in self._places:
            self._places[data] = len(self.texts)
            self.texts.append(base64.b64encode(zlib.compress(data, 3)).decode())
        return {"blob": self._places[data], "kind": kind}
