"""Remembering what is slow to make and always the same, such as the mannequin."""

from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar, cast

Given = ParamSpec("Given")
Made = TypeVar("Made")


def remembered(most: int) -> Callable[[Callable[Given, Made]], Callable[Given, Made]]:
    """Like `lru_cache`, but each caller has a copy of its own, whose arrays it may write to."""

    def decorate(make: Callable[Given, Made]) -> Callable[Given, Made]:
        kept = cast(Callable[Given, Made], lru_cache(most)(make))

        @wraps(make)
        def copied(*values: Given.args, **named: Given.kwargs) -> Made:
            return deepcopy(kept(*values, **named))

        return copied

    return decorate
