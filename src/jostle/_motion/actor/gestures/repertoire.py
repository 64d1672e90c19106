"""Every gesture by name, and the routines that it may play."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from jostle._motion.actor.gestures import everyday
from jostle._motion.actor.gestures.actions import ACTIONS
from jostle._motion.actor.gestures.emotions import EMOTIONS
from jostle._motion.actor.gestures.footwork import FOOTWORK
from jostle._motion.actor.gestures.keys import Routine
from jostle._motion.actor.gestures.shoving import SHOVES
from jostle._motion.actor.gestures.signals import REFUSAL, SIGNALS


class Rank(IntEnum):
    """The higher takes an arm from the lower."""

    MOOD = 0
    EMOTION = 1
    ACTION = 2
    SIGNAL = 3
    REACH = 4
    """A hand that the activity puts on a point."""
    GRIP = 5


class Forms(NamedTuple):
    rank: Rank
    usual: Routine
    quiet: Routine | None = None
    strong: Routine | None = None
    unaimed: Routine | None = None


GESTURES: Mapping[str, Forms] = {
    **{name: Forms(Rank.SIGNAL, routine) for name, routine in (SIGNALS | everyday.SIGNALS).items()},
    "reject": Forms(Rank.SIGNAL, SIGNALS["reject"], unaimed=REFUSAL),
    **{name: Forms(Rank.ACTION, routine) for name, routine in (ACTIONS | everyday.ACTIONS).items()},
    "speak": Forms(Rank.ACTION, everyday.ACTIONS["speak"], quiet=everyday.MOUTHING),
    **{name: Forms(Rank.ACTION, usual, strong=hard) for name, (usual, hard) in SHOVES.items()},
    **{name: Forms(Rank.ACTION, routine) for name, routine in FOOTWORK.items()},
    **{name: Forms(Rank.EMOTION, e.shown, e.quiet, e.strong) for name, e in EMOTIONS.items()},
}
ROUTINES: tuple[Routine, ...] = tuple(
    dict.fromkeys(form for forms in GESTURES.values() for form in forms[1:] if form is not None)
)
