"""Picking meshes by the names that a user gives."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from weakref import WeakKeyDictionary

from jostle._core.character import Character, body_meshes
from jostle._core.errors import JostleError
from jostle._core.mesh import Mesh

_WITHOUT: WeakKeyDictionary[Character, dict[tuple[Mesh, ...], Character]] = WeakKeyDictionary()


def matches(name: str, pattern: str) -> bool:
    """A name matches itself, and a pattern with `*` and `?`. Brackets mean nothing special."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def is_named(mesh: Mesh, pattern: str) -> bool:
    """By its own name or its material's, in either case."""
    names = (mesh.name, mesh.material.name)
    return any(matches(name.casefold(), pattern.casefold()) for name in names)


def check_named(meshes: Sequence[Mesh], patterns: Sequence[str], option: str, if_none: str) -> None:
    """Refuse a pattern that names none of them. `if_none` is the remedy where there is no mesh."""
    for pattern in patterns:
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = ", ".join(dict.fromkeys(mesh.name for mesh in meshes))
            remedy = f"choose from {names}" if meshes else if_none
            raise JostleError(f"{option} {pattern!r} names no mesh; {remedy}")


def without_meshes(character: Character, patterns: Sequence[str]) -> Character:
    """Without the meshes that have one of these names, or a material that has.

    The same meshes give the same object each time, so that the body is fitted only once.
    """
    meshes = tuple(m for m in character.meshes if not any(is_named(m, p) for p in patterns))
    if character.meshes and not set(meshes) & set(body_meshes(character)):
        raise JostleError(
            f"{character.name}: without {', '.join(patterns)} it has no body; name fewer meshes"
        )
    if len(meshes) == len(character.meshes):
        return character
    return _WITHOUT.setdefault(character, {}).setdefault(meshes, replace(character, meshes=meshes))
