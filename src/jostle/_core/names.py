"""Names that are safe to print and can be told apart."""

from collections.abc import Container, Sequence


def printable(name: str) -> str:
    """The name on one line, without control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in name).strip()


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def free_name(name: str, taken: Container[str]) -> str:
    """The name itself, or the first of `name_2`, `name_3`, ... that is not taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def unique_names(names: Sequence[str]) -> list[str]:
    """The names in order. The first of each keeps it, and repeats are numbered."""
    taken = set(names)
    numbers: dict[str, int] = {}
    result = []
    for name in names:
        candidate, number = name, numbers.get(name, 1)
        while name in numbers and candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        numbers[name] = number
        taken.add(candidate)
        result.append(candidate)
    return result
