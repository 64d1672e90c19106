"""Where the real mocap and characters are, for every benchmark and test. data.tsv lists them."""

import argparse
import csv
import hashlib
import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]
_BESIDE = _CHECKOUT.parent / "shared" / "data"
FOLDER = Path(
    os.environ.get("JOSTLE_DATA") or (_BESIDE if _BESIDE.is_dir() else _CHECKOUT / "data")
)
_REMEDY = "`python -m benchmarks.download` gets it; JOSTLE_DATA names another folder"
# These cannot be downloaded.
_STAND_INS = {
    "characters/makehuman_average_female.glb": "average",
    "characters/makehuman_bulky_male.glb": "giant",
    "characters/makehuman_child.glb": "child",
    "characters/makehuman_fat_male.glb": "heavy",
    "characters/makehuman_long_arms.glb": "giant",
    "characters/makehuman_thin_tall_male.glb": "thin",
}


@dataclass(frozen=True)
class Listed:
    """A row of data.tsv, where "-" stands for nothing."""

    name: str
    """Its path in the folder."""
    origin: str
    """A "copy" of its source, "converted" from that to BVH, or "made" by a script that is lost."""
    repository: str
    """On GitHub."""
    path: str
    blob: str
    """Git's name for the content of a copy, which still finds it after the source has changed."""
    sha256: str
    """Of the file that the published figures were measured on."""
    credit: str
    licence: str
    recipe: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def is_in(self, folder: Path) -> bool:
        """Whether that very file is there."""
        return (folder / self.name).is_file() and self.matches((folder / self.name).read_bytes())


@cache
def listed() -> dict[str, Listed]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: Listed(**row) for row in csv.DictReader(file, delimiter="\t")}


def add_data_option(parser: argparse.ArgumentParser) -> None:
    text = "the folder of real files; %(default)s by default"
    parser.add_argument("--data", type=Path, default=FOLDER, metavar="DIR", help=text)


def real(folder: Path, pattern: str) -> Path:
    """The one listed file that matches, or a built-in for a body that cannot be downloaded."""
    if pattern in _STAND_INS and not (folder / pattern).is_file():
        return Path(_stand_in(pattern).name, Path(pattern).name)
    (path,) = every_real(folder, pattern)
    return path


@cache
def _stand_in(name: str) -> tempfile.TemporaryDirectory[str]:
    """A folder that holds it, until the process ends."""
    import jostle

    body, folder = f"builtin:{_STAND_INS[name]}", tempfile.TemporaryDirectory()
    jostle.save(jostle.load(body), Path(folder.name, Path(name).name))
    print(f"{body} stands in for {name}: these are NOT the published figures.", file=sys.stderr)
    return folder


def every_real(folder: Path, pattern: str) -> list[Path]:
    """Every listed file that matches. Without one of them the benchmark ends, with status 2."""
    names = [name for name in listed() if Path(name).match(pattern)] or [pattern]
    for name in names:
        if not (folder / name).is_file():
            made = name in listed() and listed()[name].origin == "made"
            remedy = "it cannot be downloaded; benchmarks/data.tsv says how it was made"
            print(f"{folder / name} is missing: {remedy if made else _REMEDY}", file=sys.stderr)
            raise SystemExit(2)
    return [folder / name for name in names]


def at_hand(folder: Path, pattern: str) -> list[Path]:
    """Those of the listed files that match and are there. It says how many are left out."""
    paths = [folder / name for name in listed() if Path(name).match(pattern)]
    found = [path for path in paths if path.is_file()]
    if missing := len(paths) - len(found):
        note = f"Without {missing} of {folder / pattern}, these are not the published figures."
        print(note, file=sys.stderr)
    return found
