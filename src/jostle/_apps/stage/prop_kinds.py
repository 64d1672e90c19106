"""The kinds of prop: how large they are, and which can be held, sat on or stood on."""

from jostle._apps.stage.aim import BALL_RADIUS_M
from jostle._apps.stage.scene_file import PropEntry, SceneFile
from jostle._body.props.furniture import SEAT_M, TABLE_M
from jostle._body.props.household import SIZES_M

BALLS = ("ball", "football")
SEATS = ("chair", "stool", "bench", "box", "crate", None)
TOPS = (*SEATS, "table", "counter")
PAINTED = ("ball", "box", "can", "vase", "bottle", "book", "purse")
ONE_SIZE = (*BALLS, "cans", "can", "chair", "stool", "table", "vase", "bottle", "book", "purse")

_FIXED = ("cans", "bullseye", "goal", "goal_end", "pitch", "counter", "shelves", "doorway")
_SIZES_M: dict[str | None, tuple[float, float, float]] = {
    "cans": (0.56, 1.3, 0.36),
    "bullseye": (0.7, 1.65, 0.5),
    "goal": (3.0, 2.0, 1.0),
    "goal_end": (12.0, 0.02, 10.0),
    "pitch": (24.0, 0.02, 15.0),
    "box": (0.4, 0.4, 0.4),
    "crate": (0.6, 0.45, 0.4),
    "cone": (0.3, 0.45, 0.3),
    "can": (0.12, 0.15, 0.12),
    "chair": (0.48, 0.9, 0.5),
    "stool": (0.4, 0.75, 0.4),
    "table": TABLE_M,
    None: (0.5, 0.5, 0.5),
}
_SIZES_M.update(SIZES_M.items())
# The longest side of what goes in one hand, in two, and between two people.
_IN_A_HAND_M, _IN_THE_ARMS_M, _BETWEEN_TWO_M = 0.3, 0.7, 2.5


def size_of(prop: PropEntry) -> tuple[float, float, float]:
    """Its width, height and depth."""
    if prop.kind in BALL_RADIUS_M:
        across_m = 2 * BALL_RADIUS_M[prop.kind]
        return across_m, across_m, across_m
    return prop.size or _SIZES_M[prop.kind]


def top_m(prop: PropEntry) -> float:
    """The height at which it is sat on, or a thing stands on it."""
    return SEAT_M if prop.kind == "chair" else size_of(prop)[1]


def is_small(prop: PropEntry) -> bool:
    """Whether it is held in one hand."""
    width_m, height_m, depth_m = size_of(prop)
    return max(width_m, height_m, depth_m) <= _IN_A_HAND_M and min(width_m, depth_m) <= 0.16


def why_not_lifted(file: SceneFile, name: str, people: int) -> tuple[str, str] | None:
    """The cause and a remedy, if so many cannot lift it."""
    prop = file.props[name]
    longest_m = max(size_of(prop))
    if prop.kind == "football":
        return "a football is played with the feet", "`fetch` it, and `dribble`"
    if prop.kind in _FIXED or longest_m > _BETWEEN_TWO_M:
        return f"nobody can lift {name}", "name something smaller"
    if any(other.on == name for other in file.props.values()):
        return f"something stands on {name}", "put that somewhere else"
    if people == 1 and longest_m > _IN_THE_ARMS_M:
        return f"{name} is too large for one", "`carry` it `with` another"
    if people == 2 and is_small(prop):
        return f"{name} is too small for two", "leave `with` out"
    return None
