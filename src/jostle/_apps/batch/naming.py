"""Where each result goes."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

from jostle._apps.batch.jobs import BUILTIN, Job
from jostle._core.errors import JostleError, arg
from jostle._io.folders import MotionFile, identity
from jostle._io.members import file_and_member

SUMMARY_CSV, SUMMARY_HTML = "summary.csv", "summary.html"


def as_file(name: str) -> PurePath:
    """A path to name results after, for `builtin:heavy` and `scene.glb#ann` too."""
    if name.startswith(BUILTIN):
        return PurePath(_plain(name.removeprefix(BUILTIN)))
    file, member = file_and_member(name)
    return (file if member is None else file.with_stem(f"{file.stem}_{_plain(member)}")).absolute()


def character_folders(characters: Sequence[str]) -> list[str]:
    """Each character's stem. Namesakes are told apart by their folders, or else their suffixes."""
    files = list(map(as_file, characters))
    stems = Counter(_folded(file.stem) for file in files)
    places = [
        PurePath(f"{file.parent.name or 'builtin'}_{file.name}")
        if stems[_folded(file.stem)] > 1 and len({other.parent for other in files}) > 1
        else PurePath(file.name)
        for file in files
    ]
    return _distinct(places, (SUMMARY_CSV, SUMMARY_HTML))


def plan_jobs(motions: Sequence[MotionFile], characters: Sequence[str], suffix: str) -> list[Job]:
    """Motion by motion. No two outputs are one file, even where case and accents are ignored."""
    folders = character_folders(characters)
    names = _distinct([motion.place for motion in motions])
    return [
        Job(motion.name, index, f"{folder}/{name}{suffix}")
        for motion, name in zip(motions, names, strict=True)
        for index, folder in enumerate(folders)
    ]


def check_apart(
    folder: Path, jobs: Sequence[Job], given: Sequence[str], inputs: Sequence[str]
) -> None:
    """Refuse a run that would write over an input, or whose results the next run would read."""
    homes = {folder / job.output.partition("/")[0] for job in jobs}
    ours = {identity(home) for home in homes}
    for name in given:
        if Path(name).is_dir():
            real = Path(os.path.realpath(name))
            if identity(real) == identity(folder) or ours & set(
                map(identity, (real, *real.parents))
            ):
                raise JostleError(
                    f"{name}: the results would be mixed with these motions; give {arg('output')} "
                    f"a folder of its own, such as {Path(name, 'retargeted')}"
                )
    read = {identity(file_and_member(name)[0]) for name in inputs}
    for output in (SUMMARY_CSV, SUMMARY_HTML, *(job.output for job in jobs)):
        if os.path.lexists(folder / output) and identity(folder / output) in read:
            raise JostleError(
                f"{folder / output}: it is also an input; give {arg('output')} another folder"
            )


def _distinct(places: Sequence[PurePath], reserved: Sequence[str] = ()) -> list[str]:
    """The places without suffixes: `walk`, or `walk_bvh` beside `walk_fbx`, or last `walk_2`."""
    bare = [(place.parent / place.stem).as_posix() for place in places]
    kinds = Counter(
        stem
        for stem, _ in {(_folded(b), p.suffix.lower()) for b, p in zip(bare, places, strict=True)}
    )
    wanted = [
        f"{name}_{place.suffix[1:].lower()}" if kinds[_folded(name)] > 1 and place.suffix else name
        for name, place in zip(bare, places, strict=True)
    ]
    spoken_for, taken, names = set(map(_folded, wanted)), set(reserved), []
    for wish in wanted:
        name, number = wish, 1
        while _folded(name) in taken or (number > 1 and _folded(name) in spoken_for):
            number += 1
            name = f"{wish}_{number}"
        taken.add(_folded(name))
        names.append(name)
    return names


def _plain(word: str) -> str:
    return re.sub(r"[^\w-]", "_", word) or "_"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
