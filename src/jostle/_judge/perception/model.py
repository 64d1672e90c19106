"""The model file. `model.yaml` holds the values that ship, and a user's file is laid over them."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from jostle._core.arguments import checked
from jostle._core.errors import warn, worded
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Strict, read_authored

Basis: TypeAlias = Literal["published", "interpolated", "assumed", "measured", "simulated"]
_Marked: TypeAlias = Annotated[
    Basis, Field(description="published, interpolated, assumed, measured or simulated")
]
_VALUE = "a value with its basis, such as {value: 150, basis: measured}"
_SHIPPED = Path(__file__).with_name("model.yaml")


class Milliseconds(Strict):
    value: float = Field(ge=1, le=10_000, description="milliseconds, from 1 to 10000")
    basis: _Marked


class Logistic(Strict):
    source: str | None = None
    half_ms: Milliseconds = Field(description=_VALUE)
    half_without_contact_ms: Milliseconds = Field(description=_VALUE)
    width_ms: Milliseconds = Field(description=_VALUE)


class Point(Strict):
    at: float = Field(ge=0, le=1000, description="a number from 0 to 1000")
    share: float = Field(ge=0, le=1, description="a share from 0 to 1, such as 0.7 for 70%")
    basis: _Marked


class Curve(Strict):
    source: str | None = None
    points: tuple[Point, ...] = Field(
        description="a list of points such as {at: 0, share: 0.8, basis: measured}"
    )


class PushModel(Strict):
    timing: Logistic
    force: Curve
    angle: Curve


class Score(Strict):
    value: float = Field(ge=0, le=1, description="a score from 0 to 1")
    basis: _Marked


class Detail(Strict):
    source: str | None = None
    least: Score = Field(description="a value with its basis, such as {value: 0.1, basis: assumed}")
    fade_ms: Milliseconds = Field(description=_VALUE)


class WrinkleModel(Strict):
    speed: Curve
    angle: Curve
    brightness: Curve
    contrast: Curve
    size: Curve
    height: Curve
    facing: Curve
    detail: Detail


class Model(Strict):
    """Whole: every section has every table."""

    push: PushModel
    wrinkles: WrinkleModel


class _PushTables(Strict):
    timing: Logistic | None = None
    force: Curve | None = None
    angle: Curve | None = None


class _WrinkleTables(Strict):
    speed: Curve | None = None
    angle: Curve | None = None
    brightness: Curve | None = None
    contrast: Curve | None = None
    size: Curve | None = None
    height: Curve | None = None
    facing: Curve | None = None
    detail: Detail | None = None


class _File(Strict):
    version: Literal["1"]
    push: _PushTables | None = None
    wrinkles: _WrinkleTables | None = None


@checked
def load_model(path: FilePath | None = None) -> Model:
    """The model that ships, with each table that this file gives in place of its own."""
    if path is None:
        return _shipped()
    given = _tables(path)
    tables = {f"{name}.{key}": table for name in given for key, table in given[name].items()}
    if simulated := [name for name, table in tables.items() if _is_simulated(table)]:
        warn(f"{path}: {', '.join(simulated)} came from simulated observers, not from people")
    sections = {name: dict(section) | given.get(name, {}) for name, section in _shipped()}
    return Model.model_validate(sections)


def as_model(model: Model | FilePath | None) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def model_text() -> str:
    """The file that ships, with its comments, for a user to edit."""
    return _SHIPPED.read_text(encoding="utf-8")


def _is_simulated(value: object) -> bool:
    if isinstance(value, Strict):
        parts = dict(value)
        return parts.get("basis") == "simulated" or any(map(_is_simulated, parts.values()))
    return isinstance(value, tuple) and any(map(_is_simulated, value))


@cache
def _shipped() -> Model:
    return Model.model_validate(_tables(_SHIPPED))


def _tables(path: FilePath) -> dict[str, dict[str, object]]:
    """What a file gives, by section and table."""
    remedy = "write one with " + worded(
        program="jostle.write_model", command="jostle check --write-model"
    )
    document = read_authored(path, _File, "a model file", remedy)
    sections = {
        name: {key: table for key, table in section if table is not None}
        for name, section in document.values
        if isinstance(section, Strict)
    }
    for name, tables in sections.items():
        for key, table in tables.items():
            if not isinstance(table, Curve):
                continue
            place, error = (name, key, "points"), document.lines.error
            if len(table.points) < 2 or table.points[0].at != 0:
                raise error(place, "these make no curve", "give two or more, the first at 0")
            for index, (before, point) in enumerate(pairwise(table.points), 1):
                if point.at <= before.at:
                    cause = f"{point.at:g} comes after {before.at:g}"
                    raise error((*place, index, "at"), cause, "list the points in rising order")
    return sections
