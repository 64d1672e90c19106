"""What a scene file may hold, version 1. `play` checks what refers to what."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from jostle._io.authored_yaml import Strict

MOST_CAST, MOST_PROPS = 12, 60
PROP_KINDS = (
    *("ball", "football", "cans", "bullseye", "goal", "goal_end", "pitch"),
    *("box", "crate", "cone", "can", "vase", "bottle", "book", "purse"),
    *("chair", "stool", "bench", "table", "counter", "shelves", "doorway"),
)


def _number(low: float, high: float, what: str, default: float | None = None) -> Any:
    return Field(default, ge=low, le=high, description=f"{what} from {low:g} to {high:g}")


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _under(key: str) -> BeforeValidator:
    """A lone word stands for this one key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


def _wholly(value: object) -> object:
    """Names without numbers count in full."""
    if isinstance(value, str) or (isinstance(value, list) and all(type(v) is str for v in value)):
        return dict.fromkeys([value] if isinstance(value, str) else value, 1.0)
    return value


_Metres = Annotated[float, Field(ge=-100, le=100)]
_Size = Annotated[float, Field(ge=0.02, le=100)]
_Spot = tuple[_Metres, _Metres]
_Words = Annotated[list[str], BeforeValidator(_listed)]
_Weights = Annotated[dict[str, Annotated[float, Field(ge=-1, le=1)]], BeforeValidator(_wholly)]
_Fears = Annotated[dict[str, Annotated[float, Field(ge=0, le=1)]], BeforeValidator(_wholly)]
_SPOT = "[x, z] in metres, each within 100"
_TARGET = f"the name of a character or a prop, or {_SPOT}"
_FACTS = "a fact, such as goal, or a list of them"
_STEPS = "a step such as {do: walk, to: [1, 2]}, or a list of them"
_COLOUR = "'#rrggbb' in quotes"
_Colour = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]


class ClipEntry(Strict):
    file: str = Field(description="a motion file, or builtin:NAME")
    clip: str | None = Field(None, description="the name of a clip in the file")
    start: float = _number(0, 36_000, "seconds", 0.0)
    end: float | None = _number(0, 36_000, "seconds")
    key: float | None = _number(0, 36_000, "seconds")
    upper_body: bool = Field(False, description="true or false")


_Clips = dict[str, Annotated[ClipEntry, _under("file")]]
_CLIPS = "actions, signals or emotions, each with its file"


class StepEntry(Strict):
    do: str = Field(description="an action, such as walk or throw")
    to: str | _Spot | None = Field(None, description=_TARGET)
    at: str | _Spot | None = Field(None, description=_TARGET)
    with_: str | None = Field(None, alias="with", description="the name of a character")
    on: str | None = Field(None, description="the name of a seat, or of a prop to put a thing on")
    from_: str | None = Field(None, alias="from", description="the name of a character")
    what: str | None = Field(None, description="the name of a prop")
    says: str | None = Field(None, min_length=1, max_length=120, description="1 to 120 characters")
    tells: _Words = Field([], description=_FACTS)
    announced: bool = Field(True, description="true or false")
    facing: str | _Spot | None = Field(None, description=_TARGET)
    seconds: float | None = _number(0.1, 60, "seconds")
    wind_up: float | None = _number(1, 20, "seconds")
    confidence: float | None = _number(0, 100, "points")
    level: float | None = _number(1, 5, "a push's level")
    outcome: Literal["success", "failure"] | None = Field(None, description="success or failure")
    needs: _Words = Field([], description=_FACTS)
    achieves: _Words = Field([], description=_FACTS)
    undoes: _Words = Field([], description=_FACTS)
    risks: _Words = Field([], description=_FACTS)
    tries: int | None = Field(None, ge=1, le=20, description="a whole number from 1 to 20")
    if_cancelled: "_Steps" = Field([], description=_STEPS)
    if_succeeds: "_Steps" = Field([], description=_STEPS)
    if_fails: "_Steps" = Field([], description=_STEPS)


_Steps = Annotated[list[StepEntry], BeforeValidator(_listed)]


class LookEntry(Strict):
    skin: _Colour | None = Field(None, description=_COLOUR)
    top: _Colour | None = Field(None, description=_COLOUR)
    trousers: _Colour | None = Field(None, description=_COLOUR)
    shoes: _Colour | None = Field(None, description=_COLOUR)
    hair: _Colour | None = Field(None, description=_COLOUR)
    fringe: bool | None = Field(None, description="true or false")
    bob: bool | None = Field(None, description="true or false")


class MemberEntry(Strict):
    body: str = Field("builtin:average", description="a character's file, or builtin:NAME")
    map: str | None = Field(None, description="a map file for the body")
    look: LookEntry | None = None
    shape: dict[str, float] = Field({}, description="proportions, such as {height_m: 1.6}")
    hide: _Words = Field([], description="names of the body's meshes, with * as a wildcard")
    wrinkles: bool = Field(False, description="true or false")
    at: _Spot = Field(description=_SPOT)
    facing: str | _Spot | None = Field(None, description=_TARGET)
    has: str | None = Field(None, description="the name of a ball, or of a prop to hold")
    personality: Annotated[dict[str, str], _under("like")] = Field(
        {}, description="a name such as stubborn, or traits such as {like: steady, threshold: 40}"
    )
    skill: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(
        {}, description="actions, each with a number from 0 to 1"
    )
    sees: float = _number(0, 300, "metres", 20.0)
    likes: _Weights = Field({}, description="names, each with a number from -1 to 1")
    fears: _Fears = Field({}, description="names, each with a number from 0 to 1")
    goals: _Weights = Field({}, description="facts, each with a number from -1 to 1")
    knows: _Words = Field([], description=_FACTS)
    asks_for: str | None = Field(None, description="an action, such as pass")
    script: _Steps = Field([], description=_STEPS)
    choices: _Steps = Field([], description=_STEPS)
    clips: _Clips = Field({}, description=_CLIPS)


class PropEntry(Strict):
    kind: str | None = Field(None, description=f"one of {', '.join(PROP_KINDS)}")
    file: str | None = Field(None, description="a model's file")
    at: _Spot = Field((0.0, 0.0), description=_SPOT)
    on: str | None = Field(None, description="the name of a prop that it stands on")
    facing: str | _Spot | None = Field(None, description=_TARGET)
    size: tuple[_Size, _Size, _Size] | None = Field(
        None, description="[width, height, depth] in metres, each from 0.02 to 100"
    )
    colour: _Colour | None = Field(None, description=_COLOUR)


class ActionEntry(Strict):
    like: str | None = Field(None, description="a built-in action")
    gesture: str | None = Field(None, description="a gesture, such as point")
    signal: str | None = Field(None, description="point, wave, reject, thumbs_up or none")
    wind_up: float | None = _number(1, 20, "seconds")
    stroke: float | None = _number(0.3, 20, "seconds")
    follow_through: float | None = _number(0.3, 20, "seconds")
    within: float | None = _number(0.6, 100, "metres")
    worth: float | None = _number(-1, 1, "a number")
    worth_to_target: float | None = _number(-1, 1, "a number")


class CameraEntry(Strict):
    angle: float | None = _number(-360, 360, "degrees")
    elevation: float = _number(0, 89, "degrees", 12.0)


class SceneFile(Strict):
    version: Literal["1"]
    title: str | None = Field(None, max_length=80, description="up to 80 characters")
    about: str = Field("", description="a sentence or two")
    seed: int = Field(0, ge=0, le=2**32, description="a whole number, such as 7")
    longest: float = _number(1, 600, "seconds", 90.0)
    camera: CameraEntry | None = None
    cast: dict[str, MemberEntry] = Field(
        min_length=1,
        max_length=MOST_CAST,
        description=f"1 to {MOST_CAST} names, each with indented keys such as `at: [0, 0]`",
    )
    props: dict[str, Annotated[PropEntry, _under("kind")]] = Field(
        {}, max_length=MOST_PROPS, description=f"up to {MOST_PROPS} names, each with its kind"
    )
    actions: dict[str, ActionEntry] = Field({}, description="names, each with indented keys")
    clips: _Clips = Field({}, description=_CLIPS)
