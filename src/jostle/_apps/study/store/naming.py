"""Which participant a word means: by the name that we gave them, or by the ID in their link.

A lab's IDs can look like our names and count other people. Deleting cannot be undone, so a word
is matched exactly, and is never tried as one thing after failing as the other.
"""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from jostle._apps.study.store.database import Store
from jostle._apps.study.store.records import PREFIXES, Participant
from jostle._apps.study.store.tidy import timestamp
from jostle._core.errors import JostleError, arg, worded

Kind: TypeAlias = Literal["name", "id"]

_LIKE_A_NAME = re.compile(rf"(?:{'|'.join(PREFIXES.values())})([0-9]+)", re.IGNORECASE)
_LISTING = "`jostle study export --participants` lists them"


def described(person: Participant) -> str:
    known_as = person.identity.external_id
    who = "no ID" if known_as is None else f"ID {known_as!r}"
    return f"{person.name} ({who}, started {timestamp(person.started)})"


def participant_called(store: Store, word: str, kind: Kind | None = None) -> Participant:
    """With no `kind`, only a word that can mean nobody else will do."""
    people = store.participants()
    kind = kind or _kind_of(store, people, word)
    found = [each for each in people if _called(each)[kind] == word]
    if len(found) == 1:
        return found[0]
    sort = "ID" if kind == "id" else kind
    cause = f"{len(found) or 'no'} participant{'s have' if found else ' has'} the {sort} {word!r}"
    remedy = _choices(people, word) or _LISTING
    if found:
        remedy = "give " + " or ".join(arg("name", each.name) for each in found)
    raise JostleError(f"{store.path}: {cause}; {remedy}")


def _called(person: Participant) -> dict[Kind, str | None]:
    return {"name": person.name, "id": person.identity.external_id}


def _kind_of(store: Store, people: Sequence[Participant], word: str) -> Kind:
    if not (shape := _LIKE_A_NAME.fullmatch(word)) or shape[1] != f"{int(shape[1]):03}":
        return "id"
    if not any(_LIKE_A_NAME.fullmatch(each.identity.external_id or "") for each in people):
        return "name"
    for each in (each for each in people if each.identity.external_id == word):
        if each.name == word.lower() or int(shape[1]) > store.last_number():
            return "id"
    cause = f"{word!r} could be jostle's name for one person or your ID for another"
    if all((each.identity.external_id or "").lower() != word.lower() for each in people):
        cause += ", and nobody here has that ID"
    raise JostleError(f"{store.path}: {cause}; {_choices(people, word) or _LISTING}")


def _choices(people: Sequence[Participant], word: str) -> str:
    """The options that name each person whom the word resembles."""
    wanted = word.strip(" '").casefold()
    choices = [
        worded(program=f"{kind}={called!r}", command=f'--{kind} "{called}"')
        + f" for {described(each)}"
        for each in people
        for kind, called in _called(each).items()
        if called and called.strip().casefold() == wanted
    ]
    return f"give {', or '.join(choices)}" if choices else ""
