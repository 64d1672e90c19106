"""Making the demo's scenes, and putting their files and their page in a folder."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from jostle._apps.demo.scenes import Scene
from jostle._core.workers.pool import core_count, in_order
from jostle._io.atomic import make_folder, write_whole
from jostle._io.preflight import check_output
from jostle._show.viewer.page import bundle, gallery
from jostle._show.viewer.values import Exhibit

PAGE = "index.html"
_MOST_WORKERS = 8


def build_demo(folder: Path, scenes: Sequence[Scene], made: Callable[[Exhibit], None]) -> Path:
    """Returns the page's path. `made` hears of each scene; no file is written until the last."""
    names = [name for scene in scenes for name in scene.files]
    bundle()
    _claim(folder, [*names, PAGE])
    exhibits = []
    with TemporaryDirectory(prefix="jostle-demo-") as drafts:
        for exhibit in _exhibits(scenes, Path(drafts)):
            exhibits.append(exhibit)
            made(exhibit)
        files = {name: Path(drafts, name).read_bytes() for name in names}
        files[PAGE] = gallery(exhibits, title="jostle").encode()
    for name, data in files.items():
        write_whole(folder / name, data)
    return folder / PAGE


def _claim(folder: Path, names: Sequence[str]) -> None:
    make_folder(folder)
    for name in names:
        check_output(folder / name)


def _exhibits(scenes: Sequence[Scene], folder: Path) -> Iterator[Exhibit]:
    """The first is made alone, so that the others find its kernels compiled; then all at once."""
    first, *others = scenes
    yield first.make(folder)
    count = min(core_count(), _MOST_WORKERS)
    yield from in_order([partial(scene.make, folder) for scene in others], count)
