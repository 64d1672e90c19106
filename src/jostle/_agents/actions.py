"""What can be done, what an agent means to do, and one doing of it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from jostle._agents import checks
from jostle._agents.checks import Target
from jostle._core.errors import JostleError

STAGES = (
    "interruptible",
    "uninterruptible",
    "moving",
    "resolution",
    "follow_through",
    "done",
    "cancelled",
)
TIMES = ("interruptible_s", "uninterruptible_s", "moving_s", "follow_through_s")
MOVE: dict[str, Any] = {
    "interruptible_s": 0.0,
    "uninterruptible_s": 0.0,
    "follow_through_s": 0.0,
    "plain": True,
}
_FREEING = ("uninterruptible", "moving", "follow_through", "done")


@dataclass(frozen=True, slots=True)
class Action:
    """A kind of thing to do, and how long its stages last. None is "until the game says"."""

    name: str
    interruptible_s: float | None = 1.0
    """The intent is shown, others answer, and it can be called off. None waits for `commit`."""
    uninterruptible_s: float | None = 0.5
    """From the point of no return to the outcome. None waits for `resolve`."""
    follow_through_s: float = 1.0
    _: KW_ONLY
    signal: str | None = None
    """The gesture that announces it, such as "point"."""
    frees_at: str = "follow_through"
    """The stage from which the actor's mind may start something else, overlapping this."""
    plain: bool = False
    """A plain move has no anticipation: it is `moving` for `moving_s`, and then resolves."""
    moving_s: float | None = None

    def __post_init__(self) -> None:
        checks.name("an action's name", self.name)
        for key in TIMES:
            object.__setattr__(self, key, _length(key, self.name, getattr(self, key)))
        checks.choice("stage for frees_at called", self.frees_at, _FREEING)
        object.__setattr__(self, "plain", checks.flag(f"plain of {self.name}", self.plain))
        if self.signal is not None:
            checks.name(f"the signal of {self.name}", self.signal)

    @classmethod
    def move(cls, name: str, moving_s: float | None = None, **others: Any) -> "Action":
        """A plain move, such as walking or dribbling."""
        return cls(name, moving_s=moving_s, **(MOVE | others))


@dataclass(frozen=True, slots=True)
class Intention:
    """An action with its target. Facts are any words that desires and beliefs also use."""

    action: str
    target: Target = None
    confidence: float = 70.0
    """Points from 0 to 100, from what the agent believes. Its form is added when it begins."""
    _: KW_ONLY
    achieves: Sequence[str] = ()
    """Facts that success makes true. Here and below, one may stand for a list of one."""
    undoes: Sequence[str] = ()
    """Facts that success makes false."""
    risks: Sequence[str] = ()
    """Facts that failure makes true."""
    needs: Sequence[str] = ()
    """Facts that the built-in minds wait to believe."""
    chance: float | None = None
    """Of success, from 0 to 1, when the world draws the outcome. Else the stated confidence is
    taken as true, and a plain move succeeds."""
    announced: bool = True
    """False hides the anticipation, so that nobody can answer it."""
    times: dict[str, float | None] = field(default_factory=dict, hash=False)
    """Stage lengths in place of the action's own, such as {"moving_s": 2.5}."""
    otherwise: "Intention | None" = None
    """What a scripted mind does if this is called off."""
    why: str = ""

    def __post_init__(self) -> None:
        name = checks.name("an intention's action", self.action)
        tidy: dict[str, object] = {
            "announced": checks.flag(f"announced of {name}", self.announced),
            "target": checks.target(self.target),
            "confidence": checks.number(f"the confidence of {name}", self.confidence, 0.0, 100.0),
            "times": {
                checks.choice("stage length", key, TIMES): _length(key, name, value)
                for key, value in checks.table("times", self.times).items()
            },
            "why": str(self.why),
        }
        if self.chance is not None:
            tidy["chance"] = checks.number(f"the chance of {name}", self.chance, 0.0, 1.0)
        for key in ("achieves", "undoes", "risks", "needs"):
            if (facts := getattr(self, key)) != ():
                tidy[key] = checks.names(f"{key} of {name}", facts)
        if not isinstance(self.otherwise, Intention | None):
            raise JostleError(f"otherwise of {name} is {self.otherwise!r}; give an Intention")
        for key, value in tidy.items():
            object.__setattr__(self, key, value)


def _length(key: str, action: str, value: object) -> float | None:
    """No call ends a follow-through, so that one cannot be left to the game."""
    if value is None and key != "follow_through_s":
        return None
    return checks.number(f"{action}'s {key}", value, 0.0)


def timed(action: Action, intention: Intention) -> Action:
    """The action with the intention's own stage lengths."""
    times: dict[str, Any] = intention.times
    return replace(action, **times) if times else action


def described(intention: Intention) -> str:
    return intention.action + aimed(intention.target)


def aimed(target: Target) -> str:
    if target is None:
        return ""
    return f" ({target if isinstance(target, str) else ', '.join(f'{v:.1f}' for v in target)})"


@dataclass(slots=True)
class Outlook:
    """How one agent sees an act."""

    chance: float
    stake: float
    """What success is worth over failure, from -1 to 1."""
    whose: str | None = None
    """The friend for whose sake it cares, when it has little at stake itself."""
    fear: float = 0.0
    objected: bool = False
    answer: float = 0.0
    """How it took the outcome, from -1 to 1, for the actor's final appraisal."""


@dataclass(slots=True, eq=False)
class Act:
    """One doing of an action. Read it freely; change it through the world."""

    id: int
    agent: str
    action: Action
    intention: Intention
    confidence: float
    """Points from 0 to 100, with form and feedback."""
    expects_success: bool
    stage: str = "interruptible"
    since_s: float = 0.0
    """When the stage began."""
    success: bool | None = None
    quality: float = 1.0
    """How clear the success or failure was, from 0 to 1."""
    _own: float = 0.0
    """Confidence before feedback."""
    _feedback: dict[str, bool] = field(default_factory=dict)
    """Who has answered, and whether in favour. Each counts once, with its latest answer."""
    _outlooks: dict[str, Outlook] = field(default_factory=dict)
    _event: int | None = None
    """The one that began this stage."""

    @property
    def target(self) -> Target:
        return self.intention.target


def holds_actor(act: Act) -> bool:
    """Whether the actor is too busy with this to decide on anything else."""
    return STAGES.index(act.stage) < STAGES.index(act.action.frees_at)
