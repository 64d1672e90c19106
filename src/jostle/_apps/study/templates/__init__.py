"""Designs to start from. Each file's first line says what it is."""

from pathlib import Path

from jostle._apps.study.design.folder import DESIGN_FILE
from jostle._core.errors import JostleError
from jostle._io.atomic import guarding, make_folder, write_whole
from jostle._io.authored_yaml import nearest

_FOLDER = Path(__file__).parent


def templates() -> dict[str, str]:
    """What each is, by name."""
    return {
        path.stem: path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
        for path in sorted(_FOLDER.glob("*.yaml"), key=lambda path: path.stem)
    }


def start_study(name: str, folder: Path) -> Path:
    """Write a template as a folder's design, and return its path."""
    if name not in (known := templates()):
        raise JostleError(f"there is no template {name!r:.60}; {nearest(name, known)}")
    path = folder / DESIGN_FILE
    make_folder(folder)
    with guarding(irreplaceable=True):  # people may have answered it, even as it is
        write_whole(path, (_FOLDER / f"{name}.yaml").read_bytes())
    return path
