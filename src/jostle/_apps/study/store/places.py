"""Where a study keeps its databases. Try-outs never share a file with real answers."""

from pathlib import Path

from jostle._apps.study.store.schema import is_database
from jostle._core.errors import JostleError

_FOLDER = "data"


def database_in(folder: Path, *, draft: bool = False, simulated: bool = False) -> Path:
    """`folder` is the study's."""
    name = "-".join(["simulated"] * simulated + ["draft"] * draft) or "answers"
    return folder / _FOLDER / f"{name}.sqlite"


def databases_in(folder: Path) -> list[Path]:
    return sorted((folder / _FOLDER).glob("*.sqlite"))


def find_database(given: Path, *, draft: bool = False) -> Path:
    """Given a study's folder, its design, or the database itself. The design is not read."""
    if is_database(given) or given.suffix.lower() == ".sqlite":
        return given
    if not given.exists():
        raise JostleError(f"{given}: there is no such study; give its folder, design or database")
    path = database_in(given if given.is_dir() else given.parent, draft=draft)
    if not path.is_file():
        others = " or ".join(map(str, sorted(path.parent.glob("*.sqlite"))))
        remedy = f"name {others} instead" if others else "`jostle study serve` collects them"
        raise JostleError(f"{path}: there are no answers here yet; {remedy}")
    return path
