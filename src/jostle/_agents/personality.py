"""The numbers that make one agent unlike another."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import inf
from types import MappingProxyType

from jostle._agents import checks

_SHARES = ("optimism", "heed")


@dataclass(frozen=True, slots=True, kw_only=True)
class Personality:
    """The four feedback values default to those of Soccer Pucks. The rest are our assumptions."""

    threshold: float = 50.0
    """Below this many points of confidence it calls an action off."""
    gain_if_expecting: float = 30.0
    loss_if_expecting: float = 15.0
    gain_if_doubting: float = 15.0
    loss_if_doubting: float = 30.0
    expects_from: float = 50.0
    """The confidence, before feedback, from which it expects success."""
    form_per_success: float = 5.0
    form_per_failure: float = 8.0
    form_half_life_s: float = 120.0
    optimism: float = 0.5
    """The chance that it gives others, until it has seen them try."""
    heed: float = 0.4
    """How far calls and pointing sway its next choice, from 0 to 1."""
    cheer: float = 0.0
    """Its mood before anything has happened, from -1 to 1."""
    temper: float = 1.0
    """Multiplies its anger."""
    reaction_s: float = 0.3
    """From something happening to its noticing."""
    half_life_s: float = 3.0
    """Of its emotions."""

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self)):
            span = (0.0, 1.0) if name in _SHARES else (0.0, inf if name.endswith("_s") else 100.0)
            if name == "cheer":
                span = (-1.0, 1.0)
            elif name.endswith("half_life_s"):
                span = (0.001, inf)
            object.__setattr__(self, name, checks.number(name, getattr(self, name), *span))


PERSONALITIES: Mapping[str, Personality] = MappingProxyType(
    {
        "steady": Personality(),
        "stubborn": Personality(
            threshold=15.0, loss_if_expecting=5.0, loss_if_doubting=10.0, heed=0.05
        ),
        "obliging": Personality(threshold=55.0, loss_if_expecting=30.0, heed=0.8, temper=0.5),
        "cheerful": Personality(cheer=0.6, optimism=0.8, form_per_failure=4.0, temper=0.5),
        "anxious": Personality(
            threshold=55.0, expects_from=65.0, optimism=0.1, form_per_failure=12.0, heed=0.6
        ),
        "hothead": Personality(
            threshold=30.0, cheer=-0.3, temper=1.6, heed=0.2, reaction_s=0.2, half_life_s=5.0
        ),
    }
)


def personality_of(value: object) -> Personality:
    if isinstance(value, Personality):
        return value
    return PERSONALITIES[checks.choice("personality", value, PERSONALITIES)]
