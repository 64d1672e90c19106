"""An agent: what it believes, wants, does and feels, and what it asks of its mind."""

from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from jostle._agents import checks
from jostle._agents.actions import Act, Intention
from jostle._agents.checks import Target
from jostle._agents.events import Event
from jostle._agents.personality import Personality, personality_of

FAINTEST = 0.1
"""An emotion weaker than this is not felt."""
HEARD_S = 2.0
MOST_FORM = 30.0

SETTABLE: dict[str, Callable[[Any], Any]] = {
    "personality": personality_of,
    "beliefs": lambda value: checks.table("beliefs", value),
    "desires": lambda value: checks.numbers("desires", value, -1.0, 1.0),
    "liking": lambda value: checks.numbers("liking", value, -1.0, 1.0),
    "fears": lambda value: checks.numbers("fears", value, 0.0, 1.0),
    "expectations": lambda value: {
        name: checks.numbers(f"expectations[{name!r}]", chances, 0.0, 1.0)
        for name, chances in checks.table("expectations", value).items()
    },
    "request": lambda value: None if value is None else checks.name("the request", value),
    "unaware_of": lambda value: set(checks.names("unaware_of", value)),
}
"""An agent's public fields, each with what checks and copies a new value."""


@dataclass(slots=True)
class Clock:
    """What all the agents of a run share."""

    world: Any
    """Their `World`. It is built on agents, so they know it only as a handle to pass on."""
    seed: int
    time_s: float = 0.0


@dataclass(slots=True, unsafe_hash=True)
class Shown:
    """What to draw on an agent now, under the world's condition."""

    signal: str | None = None
    target: Target = None
    """Where the signal aims."""
    emotion: str | None = None
    intensity: float = 0.0


@dataclass(slots=True)
class Face:
    """The last signal and emotion put on show."""

    signal: str | None = None
    target: Target = None
    until_s: float | None = None
    """None while the signal lasts as long as `act` is being announced."""
    act: int | None = None
    emotion: str | None = None
    intensity: float = 0.0
    since_s: float = 0.0
    draws: int = 0


@dataclass(slots=True, eq=False, repr=False)
class Agent:
    """Made by `World.add`. A game may set its public fields, its `mind` and `human`."""

    _name: str
    _human: bool
    personality: Personality
    beliefs: dict[str, Any]
    """Facts and whatever else its mind reads. To be saved, values must fit JSON."""
    desires: dict[str, float]
    """What each fact is worth to it, from -1 to 1."""
    liking: dict[str, float]
    """Of other agents, from -1 to 1. It takes no advice from those below 0."""
    expectations: dict[str, dict[str, float]]
    """The chance that it gives each agent at each action. Outcomes move it."""
    request: str | None
    """An action that it wants done to it, such as a pass. It waves when a friend announces
    anything else, until it gets it."""
    unaware_of: set[str]
    """Members of its group that it cannot perceive just now."""
    _mind: "Mind"
    _group: str
    _clock: Clock
    fears: dict[str, float] = field(default_factory=dict)
    """Of other agents, from 0 to 1. Their objections deter it, whether it likes them or not."""
    _acts: list[Act] = field(default_factory=list)
    _feelings: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Intensity, and when it had it. They fade when read, so that time costs nothing."""
    _early: set[str] = field(default_factory=set)
    """Gladness that it feels at a prospect alone, and that ends with it."""
    _form: tuple[float, float] = (0.0, 0.0)
    _heard: list[Event] = field(default_factory=list)
    _dropped: list[tuple[Intention, float]] = field(default_factory=list)
    _face: Face = field(default_factory=Face)
    _draws: int = 0
    _thinking: bool = False
    """Whether a decision is on the agenda."""
    _decided_s: float | None = None

    def __setattr__(self, key: str, value: object) -> None:
        object.__setattr__(self, key, SETTABLE[key](value) if key in SETTABLE else value)

    def __repr__(self) -> str:
        return f"<Agent {self._name!r}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def world(self) -> Any:
        """Its `World`, for a mind to act through. It is the new one after a restore."""
        return self._clock.world

    @property
    def mind(self) -> "Mind":
        return self._mind

    @mind.setter
    def mind(self, mind: "Mind | None") -> None:
        self.world._hand_over(self, mind, self._human)

    @property
    def human(self) -> bool:
        """It is never made to decide, answer or give way. It still feels."""
        return self._human

    @human.setter
    def human(self, human: bool) -> None:
        self.world._hand_over(self, self._mind, human)

    @property
    def group(self) -> str:
        return self._group

    @property
    def time_s(self) -> float:
        return self._clock.time_s

    @property
    def acts(self) -> tuple[Act, ...]:
        """Those under way, oldest first."""
        return tuple(self._acts)

    @property
    def announcing(self) -> Act | None:
        """The act that can still be called off. There is never more than one."""
        for act in self._acts:
            if act.stage == "interruptible":
                return act
        return None

    @property
    def emotions(self) -> dict[str, float]:
        """What it feels now, strongest first, each from 0.1 to 1."""
        now = ((name, intensity(self, name)) for name in self._feelings)
        return dict(sorted((p for p in now if p[1] >= FAINTEST), key=lambda pair: -pair[1]))

    @property
    def form(self) -> float:
        """Points from -30 to 30 that past outcomes add to its confidence."""
        points, since_s = self._form
        return faded(points, self.time_s - since_s, self.personality.form_half_life_s)

    @property
    def mood(self) -> float:
        """From -1 to 1: its cheer, moved by its form."""
        return max(-1.0, min(1.0, self.personality.cheer + self.form / MOST_FORM))

    @property
    def heard(self) -> tuple[Event, ...]:
        """The last signal of each other agent, if made within two seconds."""
        return tuple(each for each in self._heard if self.time_s - each.time_s <= HEARD_S)

    @property
    def dropped(self) -> tuple[tuple[Intention, float], ...]:
        """The last few intentions that it called off, oldest first, each with the time."""
        return tuple(self._dropped)

    @property
    def shown(self) -> Shown:
        face = self._face
        emotion, strength = face.emotion, shown_intensity(self)
        if strength < FAINTEST:
            emotion, strength = None, 0.0
        if face.until_s is None or self._clock.time_s < face.until_s:
            return Shown(face.signal, face.target, emotion, strength)
        return Shown(None, None, emotion, strength)

    def random(self) -> float:
        """From 0 to 1. Each agent has its own seeded stream, which is saved with the world."""
        self._draws += 1
        return draw(self._clock.seed, self.name, self._draws)


@dataclass(frozen=True, slots=True)
class Opinion:
    """What an onlooker makes of an announced act. Its emotion follows from this."""

    chance: float
    """That the act succeeds, from 0 to 1."""
    stake: float
    """What success is worth to it over failure, from -1 to 1."""
    signal: str | None = None
    """One of the four signals, or a gesture of the game's own."""
    target: Target = None
    """Where the signal aims."""
    approves: bool | None = None
    """None leaves it to the signal, or else to whether it wants success and expects it."""
    why: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "chance", checks.number("the chance", self.chance, 0.0, 1.0))
        object.__setattr__(self, "stake", checks.number("the stake", self.stake, -1.0, 1.0))
        object.__setattr__(self, "target", checks.target(self.target))
        if self.signal is not None:
            checks.name("the signal", self.signal)
        if self.approves is not None:
            checks.flag("approves", self.approves)


class Mind:
    """Decides nothing, and answers as its desires suggest. Override what should differ."""

    think_s: float = 0.2
    """How often an agent that is free is asked to decide."""

    def decide(self, agent: Agent) -> Intention | None:
        """What to begin now, if anything."""
        return None

    def consider(self, agent: Agent, act: Act, opinion: Opinion) -> Opinion:
        """Its opinion of an announced act, given the one that its desires suggest."""
        return opinion

    def hear(self, agent: Agent, signal: Event) -> None:
        """Told of each signal that the agent notices. It may answer through `agent.world`."""

    def state(self) -> Any:
        """What must be saved with the world. It must fit JSON."""
        return None

    def restore(self, state: Any) -> None:
        """Take back what `state` gave."""


def draw(*key: object) -> float:
    """A random number that depends on the key alone, so that a stream's state is a count."""
    return int.from_bytes(blake2b(ascii(key).encode(), digest_size=6).digest()) / 2.0**48


def faded(value: float, age_s: float, half_life_s: float) -> float:
    return float(value * 0.5 ** (age_s / half_life_s))


def intensity(agent: Agent, emotion: str) -> float:
    value, since_s = agent._feelings.get(emotion, (0.0, 0.0))
    return faded(value, agent._clock.time_s - since_s, agent.personality.half_life_s)


def shown_intensity(agent: Agent) -> float:
    face = agent._face
    return faded(face.intensity, agent._clock.time_s - face.since_s, agent.personality.half_life_s)


def worth(agent: Agent, intention: Intention) -> tuple[float, float]:
    """What success and failure would bring it, by its desires."""
    desires = agent.desires
    gain = loss = 0.0
    for fact in intention.achieves:
        gain += desires.get(fact, 0.0)
    for fact in intention.undoes:
        gain -= desires.get(fact, 0.0)
    for fact in intention.risks:
        loss += desires.get(fact, 0.0)
    return gain, loss


def heeds(agent: Agent, other: str) -> bool:
    return agent.liking.get(other, 0.0) >= 0.0
