"""What a participant is asked."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from jostle._io.authored_yaml import Strict

NAME = r"[A-Za-z][A-Za-z0-9_]{0,39}"

Name: TypeAlias = Annotated[
    str,
    Field(
        pattern=f"^{NAME}$",
        description="a name of letters, digits and _, such as offset_ms",
    ),
]
Text: TypeAlias = Annotated[str, Field(min_length=1, max_length=20_000, description="some text")]
"""Plain text, never HTML. A blank line starts a paragraph."""
Levels: TypeAlias = dict[str, str]
"""A level for each of some factors."""
Kind: TypeAlias = Literal[
    "yes_no", "likert", "slider", "number", "choice", "text", "side_by_side", "ranking"
]

RATINGS = ("yes_no", "likert", "slider")
"""Where a trial compares videos, these are asked about each of them."""
COMPARISONS = ("side_by_side", "ranking")
"""These are answered with the videos themselves: one of them, or all in order."""


class Question(Strict):
    """An answer's value: 1 for yes and 0 for no, 1 to `points` on a Likert scale, a number from
    `min` to `max`, one of the `options`, text, the chosen video's level, or a rank for each level
    with 1 the best.
    """

    name: Name
    type: Kind = Field(
        description="yes_no, likert, slider, number, choice, text, side_by_side or ranking"
    )
    prompt: Text
    labels: tuple[str, ...] = Field((), description="a list, such as [Very light, Very heavy]")
    """The words for yes and no; or a scale's two ends; or one for each point of a Likert scale."""
    points: int = Field(5, ge=2, le=11, description="a number of points from 2 to 11")
    min: float = Field(0, description="a number")
    max: float = Field(100, description="a number")
    step: float = Field(1, gt=0, description="a number above 0")
    options: tuple[str, ...] = Field((), description="a list of the answers to choose from")
    required: bool = Field(True, description="true or false")


class Check(Question):
    """An attention check: a question with one right answer."""

    correct: str = Field(description="the right answer: yes, no, a number or one of the options")
    show: Levels | None = Field(None, description="the levels of a video, such as {offset_ms: 0}")

    @property
    def expected(self) -> float | str:
        """The right answer as a value."""
        if self.type == "yes_no":
            return float(self.correct == "yes")
        return self.correct if self.type == "choice" else float(self.correct)
