"""The repertoire as arrays, which all actors share."""

from functools import cache
from typing import NamedTuple

import numpy as np

from jostle._core.vec import Record
from jostle._motion.actor.gestures.arm_angles import ARM_KEY, placed
from jostle._motion.actor.gestures.keys import CHANNELS, Arm, Routine
from jostle._motion.actor.gestures.repertoire import GESTURES, ROUTINES, Forms

_FORMS = np.dtype([(field, "i8") for field in Forms._fields], align=True)  # -1 for none
_ROUTINE = np.dtype(
    [
        *((part, "i8") for part in ("lead", "loop", "blow", "after", "end")),  # its first key
        ("let_go_s", "f8"),
        ("centre", "i8", 2),  # the loop's first arm keys
        ("wants", "u1", 2),  # the leading arm, and the other
        *((flag, "?") for flag in ("grips", "paired", "talks", "takes_the_trunk", "steps")),
    ],
    align=True,
)
_KEY = np.dtype(
    [
        ("travel_s", "f8"),
        ("to_blow_s", "f8"),  # from leaving for it to the resolution, with no loop between
        ("arms", "i8", 2),  # -1 for one that stays
        ("values", "f8", len(CHANNELS)),
        ("sets", "u1", len(CHANNELS)),
        ("through", "?"),
    ],
    align=True,
)


class Tables(NamedTuple):
    gestures: Record
    """In the order of `GESTURES`."""
    routines: Record
    keys: Record
    arms: Record


@cache
def tables() -> Tables:
    keys = [key for routine in ROUTINES for key in routine.keys]
    arms = list(dict.fromkeys(arm for key in keys for arm in (key.arm, key.other) if arm))
    number: dict[Routine | Arm | None, int] = {None: -1}
    number |= {each: k for k, each in enumerate(ROUTINES)}
    number |= {arm: k for k, arm in enumerate(arms)}
    made = Tables(
        np.array([(rank, *map(number.get, forms)) for rank, *forms in GESTURES.values()], _FORMS),
        np.zeros(len(ROUTINES), _ROUTINE),
        np.zeros(len(keys), _KEY),
        np.array([placed(arm) for arm in arms], ARM_KEY),
    )
    for row, key in zip(made.keys, keys, strict=True):
        row["travel_s"], row["through"] = key.travel_s, key.through
        row["arms"] = number[key.arm], number[key.other]
        row["values"] = [key.channels.get(name, 0.0) for name in CHANNELS]
        row["sets"] = [name in key.channels for name in CHANNELS]
    end = 0
    for row, routine in zip(made.routines, ROUTINES, strict=True):
        parts = routine.lead, routine.loop, routine.blow, routine.after
        lead, loop, blow, after, end = np.cumsum([end, *map(len, parts)]).tolist()
        row["lead"], row["loop"], row["blow"], row["after"], row["end"] = (
            lead,
            loop,
            blow,
            after,
            end,
        )
        for field in ("let_go_s", "grips", "paired", "talks", "takes_the_trunk"):
            row[field] = getattr(routine, field)
        row["steps"], row["wants"] = bool(routine.steps), made.keys["arms"][lead:end].max(0) >= 0
        row["centre"] = [[*hand[hand >= 0], -1][0] for hand in made.keys["arms"][loop:blow].T]
        towards = [*range(lead, loop), *range(blow, after)][::-1]
        made.keys["to_blow_s"][towards] = np.cumsum(made.keys["travel_s"][towards])
    return made
