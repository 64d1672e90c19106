"""The design file, version 1. Levels are text, as they were written."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from jostle._apps.study.analysis.spec import Analysis, Names, Observers
from jostle._apps.study.design.questions import Check, Levels, Name, Question, Text
from jostle._io.authored_yaml import Strict

Settings: TypeAlias = dict[str, str]
"""How a stimulus is made. `$name` stands for the level of the factor of that name."""
Url: TypeAlias = Annotated[str, Field(pattern=r"^https?://[^\s/]+\S*$")]

_SETTINGS = "settings of one value each, such as {level: 3}"
_QUESTIONS = "a list of questions, each with a name, a type and a prompt"
_URL = "an address that starts with https://"
_FLAG = "true or false"


def _with_settings(levels: object) -> object:
    """A list of levels is short for levels that set nothing."""
    if isinstance(levels, dict):
        return {level: settings or {} for level, settings in levels.items()}
    if not isinstance(levels, list) or not all(isinstance(level, str) for level in levels):
        raise ValueError("give a list such as [back, front], or lines of `level: {setting: value}`")
    if len(set(levels)) < len(levels):
        raise ValueError("give each level once")
    return {level: {} for level in levels}


class Factor(Strict):
    levels: Annotated[dict[str, Settings], BeforeValidator(_with_settings)] = Field(
        min_length=1, description="one level or more, each with settings of one value"
    )
    between: bool = Field(False, description=_FLAG)
    """Each participant sees one level only."""
    unit: str = Field("", max_length=20, description="a unit, such as ms")


class Practice(Strict):
    """A trial before the ones that count. Factors that it leaves out take their first level."""

    show: Levels = Field(default_factory=dict, description="levels, such as {offset_ms: 0}")
    set: Settings = Field(default_factory=dict, description=_SETTINGS)
    text: Text | None = None
    ask: bool = Field(True, description=_FLAG)
    """False makes it an example, which is only watched."""


class Reference(Strict):
    """A labelled video, always first, beside those that are compared."""

    label: Text
    set: Settings = Field(min_length=1, description=_SETTINGS)


class Task(Strict):
    """Every combination of the within factors, `repetitions` times."""

    name: Name
    instructions: Text | None = None
    questions: tuple[Question, ...] = Field(min_length=1, description=_QUESTIONS)
    shuffle_questions: bool = Field(False, description=_FLAG)
    only: dict[str, Names] = Field(
        default_factory=dict, description="the levels to keep, such as {level: [1, 5]}"
    )
    compare: Name | None = None
    """A factor whose levels are shown side by side in one trial."""
    reference: Reference | None = None
    blocks: Names = Field((), description="a list of factors, the outermost first")
    repetitions: int = Field(1, ge=1, le=100, description="a number from 1 to 100")
    practice: tuple[Practice, ...] = Field((), description="a list such as [{show: {level: 1}}]")
    start: Literal["auto", "click"] = Field("auto", description="auto or click")
    replay: bool = Field(False, description=_FLAG)


class Prolific(Strict):
    completion_url: Url = Field(description=_URL)
    no_consent_url: Url | None = Field(None, description=_URL)


class Design(Strict):
    version: Literal["1"]
    title: Text
    """Participants see it."""
    language: str = Field(
        "en",
        pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$",
        description="a language's code, such as de or pt-BR",
    )
    words: dict[str, Text] = Field(
        default_factory=dict, description="lines such as `continue: Weiter`"
    )
    """In place of the page's own."""
    seed: int = Field(1, ge=0, description="a whole number, 0 or more")
    consent: Text
    instructions: Text | None = None
    debrief: Text | None = None
    demographics: tuple[Question, ...] = Field((), description=_QUESTIONS)
    closing: tuple[Question, ...] = Field((), description=_QUESTIONS)
    """Asked once, after the last trial."""
    factors: dict[str, Factor] = Field(
        min_length=1, description="lines such as `speed: {levels: [slow, fast]}`"
    )
    stimuli: Settings = Field(description="`make:` and its settings, each with one value")
    tasks: tuple[Task, ...] = Field(min_length=1, description="a list of tasks")
    attention: tuple[Check, ...] = Field((), description=_QUESTIONS)
    prolific: Prolific | None = None
    analysis: Analysis = Analysis()
    observers: Observers = Observers()

    @property
    def between(self) -> tuple[str, ...]:
        return tuple(name for name, factor in self.factors.items() if factor.between)

    @property
    def within(self) -> tuple[str, ...]:
        return tuple(name for name, factor in self.factors.items() if not factor.between)

    @property
    def questions(self) -> dict[str, Question]:
        """Every question, by its name."""
        asked = [question for task in self.tasks for question in task.questions]
        every = (*self.demographics, *asked, *self.attention, *self.closing)
        return {question.name: question for question in every}
