"""What the person at a window does, and how its page says so."""

import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.errors import JostleError, arg

_KEY = re.compile("space|[^wasd\\W_]", re.ASCII | re.IGNORECASE)
_FURTHEST_M = 1e6


@dataclass(frozen=True, eq=False)
class Controls:
    """What the user has done since the last frame. Places and directions are in the world."""

    dt_s: float
    """The seconds to step by."""
    stick: Floats | None = None
    """(3,) of length 1: where the arrows or W, A, S and D point, as the camera sees it."""
    clicked: str | tuple[float, float, float] | None = None
    """The name of a character other than the player, or a point on the floor."""
    shift: bool = False
    """Shift is held, or its switch is on. With a click, as it was then."""
    pressed: frozenset[str] = field(default_factory=frozenset)
    """The names of buttons."""


def check_buttons(buttons: Mapping[str, str]) -> None:
    keys = [key.lower() for key in buttons.values()]
    for name, key in buttons.items():
        if not _KEY.fullmatch(key) or keys.count(key.lower()) > 1:
            raise JostleError(
                f"{arg('buttons')}: {name!r} cannot have the key {key!r}; give each its own: "
                '"Space", a digit, or a letter other than W, A, S and D, which walk'
            )


def controls_in(message: bytes, names: Collection[str], buttons: Collection[str]) -> Controls:
    """Raises ValueError for anything that a page of this window would not send."""
    try:
        sent = json.loads(message)
        stick, clicked, pressed = sent.get("stick"), sent.get("clicked"), sent.get("pressed", ())
        if stick is not None:
            stick = np.array([each / math.hypot(*stick) for each in _on_floor(stick)])
        if clicked is not None and not isinstance(clicked, str):
            clicked = _on_floor(clicked)
        if (isinstance(clicked, str) and clicked not in names) or {*pressed} - {*buttons}:
            raise ValueError("no such character or button")
    except (TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise ValueError("these are no controls") from error
    return Controls(0.0, stick, clicked, sent.get("shift") is True, frozenset(pressed))


def _on_floor(pair: list[float]) -> tuple[float, float, float]:
    x, z = pair
    if not math.hypot(x, z) < _FURTHEST_M:
        raise ValueError("no such place")
    return float(x), 0.0, float(z)
