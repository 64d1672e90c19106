"""Which place in the counterbalancing a newcomer takes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from jostle._apps.study.design.questions import Levels
from jostle._apps.study.store.records import Participant


def free_slot(
    holders: Iterable[Participant], groups: Sequence[Levels], group_of: Callable[[int], Levels]
) -> int:
    """The first slot that nobody holds, in one of the smallest groups.

    So a dropout's very plan goes to a newcomer. If the dropout then comes back, two people share
    that slot, and their group is passed over until the others have caught up.
    """
    held, sizes = set(), Counter[frozenset[tuple[str, str]]]()
    for each in holders:
        held.add(each.enrolment.slot)
        sizes[frozenset(each.enrolment.group.items())] += 1
    least = min(sizes[frozenset(group.items())] for group in groups)
    return next(
        slot
        for slot in count()
        if slot not in held and sizes[frozenset(group_of(slot).items())] == least
    )
