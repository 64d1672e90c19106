"""Making the demo's scenes, and putting their files and their page in a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from jostle._demo.folder import claim, fill
from jostle._demo.scenes import Scene
from jostle._viewer.page import bundle, gallery
from jostle._viewer.values import Exhibit

PAGE = "index.html"


def build_demo(folder: Path, scenes: Sequence[Scene], made: Callable[[Exhibit], None]) -> Path:
    """Returns the page's path. `made` hears of each scene; no file is written until the last."""
    names = [name for scene in scenes for name in scene.files]
    bundle()
    claim(folder, [*names, PAGE])
    exhibits = []
    with TemporaryDirectory(prefix="jostle-demo-") as drafts:
        for scene in scenes:
            exhibits.append(scene.make(Path(drafts)))
            made(exhibits[-1])
        files = {name: Path(drafts, name).read_bytes() for name in names}
        files[PAGE] = gallery(exhibits, title="jostle").encode()
    fill(folder, files)
    return folder / PAGE
