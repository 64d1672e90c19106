"""The ways to make a stimulus, and the settings of each."""

from typing import Annotated, Literal, TypeAlias, TypeVar, cast

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from jostle._io.authored_yaml import Strict
from jostle.agents import CONDITIONS

_COLOUR = "#[0-9a-fA-F]{6}"
_FLAG = "true or false"
_SIDES_PX = range(64, 4097, 2)


def _size(text: object) -> object:
    sides = text.lower().split("x") if isinstance(text, str) else []
    if len(sides) != 2 or not all(s.isdecimal() and int(s[:9]) in _SIDES_PX for s in sides):
        raise ValueError("give an even width and height from 64 to 4096, such as 1280x720")
    return sides


def _names(text: object) -> object:
    return [name.strip() for name in text.split(",")] if isinstance(text, str) else text


def _bodies(bodies: tuple[str, ...]) -> tuple[str, ...]:
    if not all(all(each.partition("=")) for each in bodies):
        raise ValueError("give NAME=CHARACTER with commas between, such as Bob=builtin:heavy")
    return bodies


def _condition(name: str) -> str:
    if name not in CONDITIONS:
        raise ValueError(f"give one of {', '.join(CONDITIONS)}")
    return name


Size: TypeAlias = Annotated[tuple[int, int], BeforeValidator(_size)]
Names: TypeAlias = Annotated[tuple[str, ...], BeforeValidator(_names)]
Colour: TypeAlias = Annotated[
    str | None, Field(pattern=f"^{_COLOUR}$", description="a colour in quotes, such as '#f0f0f0'")
]
Number: TypeAlias = Annotated[float, AfterValidator(lambda value: value + 0.0)]
"""Without -0, which `-$offset` can give, and which would be built apart from 0."""
Degrees: TypeAlias = Annotated[Number, Field(ge=-360, le=360, description="degrees, up to 360")]
Level: TypeAlias = Annotated[
    float, Field(ge=0.25, le=6.5, description="1 (very light) to 5 (very heavy)")
]
Seconds: TypeAlias = Annotated[
    float | None, Field(ge=0.1, le=3600, description="seconds, from 0.1 to 3600")
]
Time: TypeAlias = Annotated[Number, Field(ge=0, description="seconds, 0 or more")]
Rate: TypeAlias = Annotated[float, Field(ge=1, le=120, description="frames a second, up to 120")]
Seed: TypeAlias = Annotated[int, Field(ge=0, description="a whole number, 0 or more")]


class OwnVideo(Strict):
    """What is left out stays as the file has it."""

    file: str = Field(description="the video's path from the design's folder")
    start: Time = 0
    seconds: Seconds = None
    size: Size | None = None
    fps: Rate | None = None


class Picture(Strict):
    """How anything that jostle makes is filmed."""

    size: Size = (1280, 720)
    fps: Rate = 30
    seconds: Seconds = None
    """By default, the longest of those that share its framing."""
    angle: Degrees | None = None
    elevation: float | None = Field(None, ge=0, le=90, description="degrees, from 0 to 90")
    camera: Literal["fixed", "follow"] = Field("fixed", description="fixed or follow")
    focus: str | None = None
    framing: str = ""
    """Stimuli with the same word here share one distance, zoom and length."""
    background: str = Field(
        "studio",
        pattern=f"^(studio|white|matched|{_COLOUR})$",
        description="studio, white, matched or a colour in quotes, such as '#808080'",
    )
    floor: Literal["grid", "shadow", "none"] = Field("grid", description="grid, shadow or none")
    light: Literal["studio", "flat"] = Field("studio", description="studio or flat")


class Push(Picture):
    pusher: str = "builtin:average"
    target: str = "builtin:thin"
    level: Level = 3
    reaction_level: Level | None = Field(None, description="1 (very light) to 5 (very heavy)")
    direction: Degrees = 0
    veer: Degrees = 0
    delay_ms: Number = Field(0, ge=-500, le=500, description="milliseconds, from -500 to 500")
    contact: bool = Field(True, description=_FLAG)
    show: Literal["both", "pusher", "target"] = Field("both", description="both, pusher or target")
    hand: Literal["left", "right"] | None = Field(None, description="left or right")
    take: int = Field(1, ge=1, le=5, description="a number from 1 to 5")
    lead: Time = 1.25
    action: str | None = None
    action_clip: str | None = None
    action_at: Time | None = None
    reaction: str | None = None
    reaction_clip: str | None = None
    reaction_at: Time | None = None


class Motion(Picture):
    motion: str = Field(description="a motion's file, or one such as builtin:walk")
    clip: str | None = None
    start: Time = 0
    character: str | None = None
    method: Literal["contact", "direct", "source"] = Field(
        "contact", description="contact, direct or source"
    )
    wrinkles: bool = Field(False, description=_FLAG)
    wrinkle_spec: str | None = None
    cloth: Names = ()
    top: Names = ("top",)
    top_colour: Colour = None
    skin: Names = ("skin",)
    skin_colour: Colour = None

    @model_validator(mode="before")
    @classmethod
    def _source_keeps_its_body(cls, values: dict[str, str]) -> dict[str, str]:
        """So one source serves beside every character."""
        is_source = values.get("method") == "source"
        return {key: text for key, text in values.items() if not (is_source and key == "character")}


class Staged(Picture):
    scene: str = Field(description="a scene's file, or one such as builtin:throw")
    condition: Annotated[str, AfterValidator(_condition)] = "full"
    seed: Seed | None = None
    bodies: Annotated[Names, AfterValidator(_bodies)] = ()


class Pucks(Picture):
    condition: Literal["full", "reaction", "none", "random"] = Field(
        "full", description="full, reaction, none or random"
    )
    seed: Seed = 0
    replay: str | None = None


Filmed: TypeAlias = Push | Motion | Staged | Pucks
Recipe: TypeAlias = OwnVideo | Filmed

MAKERS: dict[str, type[Recipe]] = {
    "video": OwnVideo,
    "push": Push,
    "motion": Motion,
    "stage": Staged,
    "pucks": Pucks,
}
MODELS = ("pusher", "target", "action", "reaction", "motion", "character")
FILES = (*MODELS, "file", "wrinkle_spec", "scene", "replay")
"""The settings that name a file. `MODELS` are characters and motions."""

AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)


def unfilmed(recipe: AnyRecipe) -> AnyRecipe:
    """With the usual picture settings, so that it is equal for every view of one take."""
    usual = {key: field.default for key, field in Picture.model_fields.items()}
    return cast(AnyRecipe, recipe.model_copy(update={} if isinstance(recipe, OwnVideo) else usual))
