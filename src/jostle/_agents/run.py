"""The state of a run: its agents, its agenda and its trace."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from heapq import heapify, heappush
from typing import NamedTuple, TypeAlias

from jostle._agents.actions import Act, Action
from jostle._agents.agent import Agent, Clock
from jostle._agents.checks import Target
from jostle._agents.events import Event

Judge: TypeAlias = Callable[[Act], bool | tuple[bool, float] | None]


class Task(NamedTuple):
    """Something that falls due. Nothing is polled, so a run is the same at any step size."""

    time_s: float
    order: int
    kind: str
    agent: Agent
    act: Act | None
    event: Event | None


@dataclass(slots=True, eq=False)
class Run:
    clock: Clock
    condition: str
    trace: deque[Event]
    judge: Judge | None
    actions: dict[str, Action] = field(default_factory=dict)
    agents: dict[str, Agent] = field(default_factory=dict)
    groups: dict[str, list[Agent]] = field(default_factory=dict)
    acts: dict[int, Act] = field(default_factory=dict)
    """Those under way."""
    agenda: list[Task] = field(default_factory=list)
    """A heap."""
    fresh: list[Event] = field(default_factory=list)
    """Events that no step has returned yet."""
    event_count: int = 0
    act_count: int = 0
    task_count: int = 0
    hearing: Event | None = None
    """The signal that a mind is being told of just now."""

    def holds(self, agent: Agent) -> bool:
        """Whether it is still here. Any call of a mind or a judge may have removed it."""
        return self.agents.get(agent._name) is agent

    def later(
        self,
        delay_s: float,
        kind: str,
        agent: Agent,
        act: Act | None = None,
        event: Event | None = None,
    ) -> None:
        self.task_count += 1
        # Rounded, so that sums that are equal on paper fall due together.
        time_s = max(round(self.clock.time_s + delay_s, 9), self.clock.time_s)
        heappush(self.agenda, Task(time_s, self.task_count, kind, agent, act, event))

    def drop(self, unwanted: Callable[[Task], bool]) -> None:
        # In place, since a step may be working through it.
        self.agenda[:] = (task for task in self.agenda if not unwanted(task))
        heapify(self.agenda)

    def record(
        self,
        kind: str,
        agent: str,
        name: str,
        why: str,
        cause: int | None = None,
        act: Act | None = None,
        target: Target = None,
        value: float = 0.0,
        change: float = 0.0,
        emotion: str | None = None,
    ) -> Event:
        self.event_count += 1
        event = Event(self.event_count, self.clock.time_s, kind, agent, name, why, cause)
        event.target, event.value, event.change, event.emotion = target, value, change, emotion
        if act:
            event.act, event.action, event.success = act.id, act.action.name, act.success
        self.trace.append(event)
        self.fresh.append(event)
        return event

    def onlookers(self, agent: Agent) -> Iterator[Agent]:
        for other in self.groups[agent._group]:
            if other is not agent and agent._name not in other.unaware_of:
                yield other

    def broadcast(self, kind: str, agent: Agent, act: Act | None, event: Event) -> None:
        """Each onlooker takes it in after its own reaction time."""
        for other in self.onlookers(agent):
            self.later(other.personality.reaction_s, kind, other, act, event)
