"""Files that people write: YAML, checked by a pydantic model, with errors that name line and key.

Scalars stay text until the model converts them: YAML's own typing would turn a joint called `01`,
`no` or `1e3` into something else. So a model declares `version: Literal["1"]`. A field's
`description` completes the remedy "give ..."; a field without one gets pydantic's wording.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from jostle._core.errors import FormatError
from jostle._io.atomic import FilePath, reading

Model = TypeVar("Model", bound=BaseModel)
Place: TypeAlias = tuple[str | int, ...]
"""Keys and list indices, from the top of the file."""

_MAX_BYTES = 1 << 20
_MAX_VALUES = 200_000  # aliases can make a small file stand for billions
_MAX_DEPTH = 16


class Strict(BaseModel):
    """A base for the models: unknown keys, NaN and infinity are refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)


@dataclass(frozen=True)
class Lines:
    """Where each key and list item of a file is."""

    path: Path
    numbers: Mapping[Place, int]
    in_file: bool = True
    """False for a program's own values. They have no lines, and `path` only names them."""

    def line(self, place: Place) -> int:
        """That place's line, or failing that the line of what holds it."""
        holders = (place[:end] for end in range(len(place), 0, -1))
        return next((self.numbers[each] for each in holders if each in self.numbers), 1)

    def error(self, place: Place, cause: str, remedy: str) -> FormatError:
        """An error at that place's line."""
        line = self.line(place) if self.in_file else None
        key = "".join(f"[{step}]" if isinstance(step, int) else f".{step:.80}" for step in place)
        return _error(self.path, line, f"{key[1:]}: {cause}" if place else cause, remedy)


@dataclass(frozen=True)
class Authored(Generic[Model]):
    """A file's values, and its lines for the errors that only the caller can find."""

    values: Model
    lines: Lines


def read_authored(
    path: FilePath, model: type[Model], kind: str, remedy: str, *, data: bytes | None = None
) -> Authored[Model]:
    """Read and validate a file, or the `data` that it once held.

    `kind` completes "it is not ...", such as "a map", and `remedy` says how to come by one.
    """
    path = Path(path)
    with reading(path), path.open("rb") if data is None else BytesIO(data) as file:
        top = _compose(path, file.read(_MAX_BYTES + 1), kind)
    if not isinstance(top, yaml.MappingNode):
        raise _error(path, 1, f"it is not {kind}", remedy)
    return _validated(*_plain(path, top), model)


def given_authored(values: Mapping[str, object], model: type[Model], name: str) -> Authored[Model]:
    """Validate a program's dict as if it were such a file. Its errors name the key."""
    numbers: dict[Place, int] = {}
    lines = Lines(Path(name), numbers, in_file=False)

    def convert(value: object, place: Place) -> object:
        numbers[place] = 1
        if len(numbers) > _MAX_VALUES or len(place) > _MAX_DEPTH:
            raise lines.error(place[:1], "it is too large, or holds itself", "give plain values")
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, Mapping):
            # PyYAML reads the key `on` as True.
            named = {"on" if key is True else str(key): each for key, each in value.items()}
            return {key: convert(each, (*place, key)) for key, each in named.items()}
        if isinstance(value, list | tuple):
            return [convert(each, (*place, index)) for index, each in enumerate(value)]
        return str(value) if isinstance(value, int | float | PathLike) else value

    return _validated(convert(values, ()), lines, model)


def _validated(plain: object, lines: Lines, model: type[Model]) -> Authored[Model]:
    try:
        return Authored(model.model_validate(plain), lines)
    except ValidationError as error:
        raise explained(error, model, lines) from None


def nearest(word: str, choices: Iterable[str], otherwise: str | None = None) -> str:
    """A remedy for a misspelling: the likeliest choices, else `otherwise`, else all of them."""
    lowered = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower()[:200], lowered, n=3, cutoff=0.5)
    if near:
        return "nearest: " + ", ".join(repr(lowered[choice]) for choice in near)
    return otherwise or f"the choices are {', '.join(lowered.values())}"


def _error(path: Path, line: int | None, cause: str, remedy: str) -> FormatError:
    where = f"{path}: line {line}" if line else path
    return FormatError(" ".join(f"{where}: {cause}; {remedy}".split()))


def _compose(path: Path, data: bytes, kind: str) -> yaml.Node | None:
    if len(data) > _MAX_BYTES:
        raise FormatError(f"{path}: it is over 1 MB, so it is not {kind}; check the path")
    try:
        node: yaml.Node | None = yaml.compose(data, yaml.SafeLoader)
    except yaml.reader.ReaderError as error:
        line = data[: error.position].count(b"\n") + 1
        raise _error(path, line, f"it is not text ({error.reason})", "save it as UTF-8") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"it is not YAML ({getattr(error, 'problem', None) or 'unreadable'})"
        remedy = "correct it, and quote unusual names"
        for unseen, name in (("\t", "tabs"), ("\N{NO-BREAK SPACE}", "no-break spaces")):
            if unseen.encode() in data:
                remedy = f"replace its {name} with plain spaces"
        raise _error(path, mark.line + 1 if mark else 1, cause, remedy) from None
    return node


def _plain(path: Path, top: yaml.Node) -> tuple[object, Lines]:
    """Dictionaries, lists, text and None."""
    numbers: dict[Place, int] = {}
    lines = Lines(path, numbers)

    def convert(node: yaml.Node, place: Place, holders: tuple[yaml.Node, ...]) -> object:
        if len(numbers) > _MAX_VALUES:
            raise lines.error(place[:1], "it holds too many values", "write it without aliases")
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value
        if node in holders or len(place) > _MAX_DEPTH:
            return node  # no model takes one, so this is refused in the model's words
        result: dict[str | int, object] = {}
        for step, marker, child in _children(node):
            numbers[*place, step] = marker.start_mark.line + 1
            if step in result:
                raise lines.error((*place, step), "it is given twice", "remove one")
            result[step] = convert(child, (*place, step), (*holders, node))
        return list(result.values()) if isinstance(node, yaml.SequenceNode) else result

    return convert(top, (), ()), lines


def _children(node: yaml.Node) -> Iterator[tuple[str | int, yaml.Node, yaml.Node]]:
    """Each child's key or index, the node that has its line, and the child."""
    if isinstance(node, yaml.SequenceNode):
        yield from ((index, item, item) for index, item in enumerate(node.value))
    else:
        for key, value in node.value:
            yield key.value if isinstance(key, yaml.ScalarNode) else "?", key, value


def explained(error: ValidationError, model: type[BaseModel], lines: Lines) -> FormatError:
    """The first of a model's complaints, at its line."""
    # A file of another version may well have other keys, and a misspelt key is also a missing one.
    first = min(
        error.errors(),
        key=lambda each: (each["loc"] != ("version",), each["type"] != "extra_forbidden"),
    )
    kind, found, steps = first["type"], first["input"], first["loc"]
    # pydantic's place also names the member of a union that it tried.
    place: Place = ()
    for step in steps:
        if (*place, step) in lines.numbers:
            place = (*place, step)
    if kind == "missing":
        place = (*place, steps[-1])
    keys, expected = _field_at(model, place)

    if place == ("version",):
        if kind == "missing":
            return lines.error(place, "it is missing", "add `version: 1`")
        expected = "1, the only version that this jostle reads"
    if kind == "missing":
        return lines.error(place, "it is missing", f"give {expected}" if expected else "add it")
    if kind == "extra_forbidden":
        return lines.error(place, "there is no such key", nearest(str(place[-1]), keys))
    if isinstance(found, str):
        cause = f"{found!r:.60} will not do"
    elif found is None:
        cause = "it is empty"
    else:
        cause = "this is not a name" if kind == "string_type" else "this will not do"
    if kind == "value_error":
        return lines.error(place, cause, first["msg"].removeprefix("Value error, "))
    if kind == "model_type":
        expected = expected or "indented lines of `key: value`"
    remedy = f"give {expected}" if expected else first["msg"].replace("Input should", "it should")
    return lines.error(place, cause, remedy)


def _field_at(model: type[BaseModel], place: Place) -> tuple[list[str], str | None]:
    """The keys of the model that holds a place, and the description of the place's field."""
    holder: type[BaseModel] | None = model
    keys: list[str] = []
    description = None
    for step in place:
        if holder is not None and isinstance(step, str):
            fields = {field.alias or name: field for name, field in holder.model_fields.items()}
            keys = list(fields)
            if step in fields:
                description, holder = fields[step].description, _model_in(fields[step].annotation)
    return keys, description


def _model_in(annotation: object) -> type[BaseModel] | None:
    """The first model in a type such as `list[Edit] | None`."""
    if arguments := get_args(annotation):
        return next(filter(None, map(_model_in, arguments)), None)
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation if is_model else None  # type: ignore[return-value]
