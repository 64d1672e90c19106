"""Telling apart the nodes of several characters in one file, since engines bind by name."""

import re
from collections.abc import Iterable, Mapping

from jostle._core.names import unique_names

_LONGEST = 24  # Blender cuts a bone's name at 63 bytes


def namespaces(members: Mapping[str, Iterable[str]]) -> list[str]:
    """A prefix for the names of each member's nodes. All are empty unless two share a name."""
    keys = [{_engine_key(name) for name in names} for names in members.values()]
    if len(set().union(*keys)) == sum(map(len, keys)):
        return [""] * len(members)
    words = [re.sub(r"\W", "_", member)[-_LONGEST:] for member in members]
    return [f"{word}:" for word in unique_names(words)]


def _engine_key(name: str) -> str:
    """Importers drop or replace punctuation, and some ignore case."""
    return re.sub(r"[\W_]", "", name).casefold()
