"""The trace: what happened, and why."""

from dataclasses import dataclass

from jostle._agents.actions import aimed
from jostle._agents.checks import Target

KINDS = ("decide", "stage", "signal", "confidence", "sense", "feel", "appraise", "happen", "show")
SIGNALS = ("point", "wave", "reject", "thumbs_up")
EMOTIONS = (
    "joy",
    "frustration",
    "anger",
    "hope",
    "confidence",
    "excitement",
    "fear",
    "relief",
    "surprise",
    "happy_for",
    "sorry_for",
)


# Not frozen, which would make it several times slower to build.
@dataclass(slots=True, unsafe_hash=True)
class Event:
    id: int
    time_s: float
    kind: str
    agent: str
    name: str
    """The action, stage, signal, sensation, emotion or fact."""
    why: str
    cause: int | None = None
    """The event that led to this one."""
    act: int | None = None
    action: str | None = None
    """The name of that act's action."""
    target: Target = None
    value: float = 0.0
    """Points of confidence, an intensity, or at a resolution its quality."""
    change: float = 0.0
    """How far confidence or an emotion moved."""
    emotion: str | None = None
    """What the actor broadcasts with a stage."""
    success: bool | None = None
    """Of the act, once it has resolved."""

    def __str__(self) -> str:
        name, value = self.name, self.value
        what = {
            "decide": f"decides to {name}{aimed(self.target)}",
            "stage": f"{self.action}: {name.replace('_', '-')}",
            "signal": f"signals {name}{aimed(self.target)}",
            "confidence": f"confidence {self.change:+.0f} to {value:.0f}",
            "sense": f"senses {name.replace('_', ' ')}",
            "feel": f"feels {'less ' * (self.change < 0)}{name}{aimed(self.target)} {value:.2f}",
            "appraise": f"looks back on {self.action}: form {self.change:+.0f} to {value:.0f}",
            "show": f"shows {name}",
        }.get(self.kind, name)
        if self.kind == "happen":
            blamed = f", for which {self.agent} is blamed" if self.agent else ""
            return f"{self.time_s:6.2f}  {name} comes true{blamed}; {self.why}"
        return f"{self.time_s:6.2f}  {self.agent} {what}; {self.why}"
