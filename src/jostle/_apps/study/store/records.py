"""What is stored about a participant and an answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Source: TypeAlias = Literal["person", "preview", "simulated"]
Status: TypeAlias = Literal["complete", "incomplete"]
Phase: TypeAlias = Literal["demographics", "practice", "main", "attention", "closing"]
Levels: TypeAlias = Mapping[str, str]
"""Each factor's level, spelt as in the design."""

PREFIXES = {"person": "p", "preview": "preview", "simulated": "simulated"}


def name_of(number: int, source: Source) -> str:
    """Such as `p007`. The name alone says when no participant gave the answers."""
    return f"{PREFIXES[source]}{number:03}"


@dataclass(frozen=True)
class Enrolment:
    """What is settled when someone starts."""

    source: Source
    steps: int
    """How many screens of questions there are to finish."""
    slot: int = 0
    """The place in the design's counterbalancing."""
    group: Levels = field(default_factory=dict)
    """The levels of the factors between participants."""
    draft: bool = False
    """Whether the stimuli were drafts."""


@dataclass(frozen=True)
class Identity:
    """Who someone is elsewhere, such as on Prolific. It is exported only on request."""

    external_id: str | None = None
    external_study: str | None = None
    external_session: str | None = None


@dataclass(frozen=True)
class Participant:
    number: int
    enrolment: Enrolment
    identity: Identity
    done: int
    """How many screens are finished, which is also the index of the next."""
    started: float
    seen: float
    """Seconds since 1970, as is `started`."""

    @property
    def name(self) -> str:
        return name_of(self.number, self.enrolment.source)

    @property
    def status(self) -> Status:
        return "complete" if self.done >= self.enrolment.steps else "incomplete"


@dataclass(frozen=True)
class Answer:
    """One question on one screen. Of compared videos, each has its own."""

    question: str
    kind: str
    response: str
    """In words: `yes`, a choice, free text, or the number. Empty if the question was skipped."""
    value: float | None = None
    """As a number: 1 for yes or chosen and 0 for not, a rating, or a rank from 1."""
    phase: Phase = "main"
    task: str = ""
    block: int | None = None
    trial: int | None = None
    repetition: int | None = None
    factors: Levels = field(default_factory=dict)
    item: str = ""
    """Of a compared video, its level of the compared factor."""
    place: int | None = None
    """Of a compared video, from 1 on the left."""
    stimulus: str = ""
    """The name of the video's file, or the names of all that the question was about."""
    correct: bool | None = None
    """For a question with a right answer, such as an attention check."""
    rt_ms: float | None = None


@dataclass(frozen=True)
class Playback:
    """What the browser measured on one screen. All are None where nothing was measured."""

    frames: int | None = None
    dropped_frames: int | None = None
    plays: int | None = None
    sync_error_ms: float | None = None
    """The furthest apart that videos side by side were."""
    hidden_ms: float | None = None
    """How long the page was out of sight."""
    video_px: int | None = None
    """How wide a video was on the screen, in the device's pixels."""


@dataclass(frozen=True)
class Stored:
    """An answer with whose it is, and when it came in seconds since 1970."""

    participant: int
    answer: Answer
    playback: Playback = Playback()
    received: float | None = None
    revision: int | None = None
    """Of the design, as it was served."""


@dataclass(frozen=True)
class Revision:
    """One state of the design that was served."""

    number: int
    file: bytes
    outline: Mapping[str, str]
    """A digest of each part that answers depend on."""
