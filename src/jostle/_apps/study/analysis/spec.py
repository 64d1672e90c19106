"""The `analysis` and `observers` sections of a design file."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from jostle._io.authored_yaml import Strict

Names: TypeAlias = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(description="a name, or a list of names"),
]
Where: TypeAlias = Annotated[
    dict[str, Names], Field(description="factors with their levels, such as {level: [1, 2]}")
]


class Exclude(Strict):
    incomplete: bool = Field(default=True, description="true or false")
    failed_checks_over: int = Field(
        default=0, ge=0, description="the attention checks that one may fail"
    )
    dropped_frames_over: float = Field(default=0.1, ge=0, le=1, description="a share from 0 to 1")
    faster_than_ms: float = Field(default=0, ge=0, description="milliseconds, or 0 for no limit")


class Derived(Strict):
    """A factor made from others. A level counts as its number, or else as its place from 1."""

    of: Names = Field(description="one factor, or two for the first minus the second")
    take: Literal["size", "sign", "groups"] = Field(description="size, sign or groups")
    names: tuple[str, str, str] = Field(
        default=("negative", "zero", "positive"),
        description="three names: below, at and above zero",
    )
    groups: dict[str, Names] = Field(
        default_factory=dict, description="new levels, each with the old ones it holds"
    )


class Planned(Strict):
    kind: Literal["anova", "psychometric", "ranks", "t", "shares"] = Field(
        description="anova, psychometric, ranks, t or shares"
    )
    title: str | None = None
    questions: Names = ()
    factors: Names = ()
    """What is compared. A psychometric curve runs along the first, and there is one curve for
    each level of the others."""
    where: Where = Field(default_factory=dict)
    each: Names = ()
    """The test is run apart for each level of these."""
    lowest_of: str | None = None
    """In each cell, only the level of this factor with the lowest mean is kept."""
    post_hoc: Literal["newman-keuls", "holm"] = Field(
        default="newman-keuls", description="newman-keuls or holm"
    )
    higher: str | None = None
    """For `t`: the level expected to score higher, which adds a one-sided test."""
    expect: Names = ()
    """For `study power`: the effects that the study must find, such as `A:B`, or `a > b`."""
    precision: float | None = Field(default=None, gt=0, description="half the width of an interval")
    """For `study power`: how closely each threshold must be known."""


class ModelTable(Strict):
    """How one table of the model file is measured."""

    table: Literal[
        "push.timing",
        "push.force",
        "push.angle",
        "wrinkles.angle",
        "wrinkles.speed",
        "wrinkles.brightness",
        "wrinkles.contrast",
    ]
    question: str | None = None
    along: str
    at: dict[str, float] = Field(
        default_factory=dict, description="a number for each level, such as {side: 90}"
    )
    where: Where = Field(default_factory=dict)
    without_contact: Where = Field(default_factory=dict)
    gain: Where = Field(default_factory=dict)
    """For wrinkles: the trials that have them. The others are what they are compared with."""


class Analysis(Strict):
    alpha: float = Field(
        default=0.05, gt=0, le=0.5, description="a significance level such as 0.05"
    )
    exclude: Exclude = Exclude()
    derived: dict[str, Derived] = Field(default_factory=dict)
    tests: tuple[Planned, ...] = ()
    model: tuple[ModelTable, ...] = ()


class Falloff(Strict):
    """Yes falls as 1 / (1 + exp((x - half) / width)). A negative width makes it rise."""

    along: str
    half: float
    width: float


class Shift(Strict):
    when: Where = Field(default_factory=dict)
    add: float = 0.0
    """In points of a scale, or in log odds for yes or no, a choice and a ranking."""
    half: float = 0.0
    """Added to the curve's half-way point."""
    option: str | None = None
    """For a choice: the option that gains."""


class Tendency(Strict):
    """How observers answer some questions."""

    questions: Names = ()
    mean: float | None = None
    """A point on the scale, or the share of yes. By default the middle."""
    curve: Falloff | None = None
    shifts: tuple[Shift, ...] = ()


class Observers(Strict):
    """Assumptions, all of them. Noise and spreads are standard deviations."""

    noise: float = Field(
        default=0.2, gt=0, le=2, description="a share of the scale's range, such as 0.2"
    )
    shared_noise: float = Field(default=0.5, ge=0, le=1, description="a share from 0 to 1")
    """How much of the noise's variance is common to all ratings of one video."""
    spread: float = Field(default=0.4, ge=0, le=10, description="a number from 0 to 10")
    """Between people: in units of the noise for a rating, and log odds for yes or no."""
    effect_spread: float = Field(default=0.3, ge=0, le=10, description="a share of each effect")
    lapses: float = Field(default=0.03, ge=0, le=1, description="a share of trials, from 0 to 1")
    answers: tuple[Tendency, ...] = ()
