"""Each stimulus's recipe with its files found, and a key for all that goes into it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._apps.batch.release import this_release
from jostle._apps.study.design.conditions import Stimulus, stimuli_of
from jostle._apps.study.design.folder import Study
from jostle._apps.study.design.makers import FILES, MODELS, OwnVideo, Recipe
from jostle._apps.study.design.settings import place_of, recipe_of
from jostle._body.mannequin import PRESETS
from jostle._core.errors import JostleError
from jostle._io.atomic import note_input
from jostle._io.members import file_and_member
from jostle._io.uris import from_disk, referring_through
from jostle._motion.builtin import MOTIONS

_NOT_THE_TAKE = {"size", "fps", "framing", "background", "floor", "light"}


@dataclass(frozen=True)
class Order:
    stimulus: Stimulus
    recipe: Recipe
    """Its paths are absolute."""
    key: str
    """Of its settings, its files' content, and the code that would make it."""
    survey_key: str
    """The same, without what cannot change the room that it needs."""


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:20]


def orders_of(study: Study) -> dict[str, Order]:
    """By `Stimulus.key`. A file that is missing or unreadable is reported at its line."""
    found = cache(partial(_found, study.folder))
    orders = {}
    for name, stimulus in stimuli_of(study.design).items():
        recipe = recipe_of(study.design, study.lines, stimulus)
        facts, paths = recipe.model_dump(), dict[str, object]()
        for key in (key for key in (*FILES, "bodies") if facts.get(key)):
            try:
                if key == "bodies":
                    pairs = (each.split("=", 1) for each in facts[key])
                    bodies = {who: found("character", body) for who, body in pairs}
                    paths[key] = tuple(f"{who}={path}" for who, (path, _) in bodies.items())
                    facts[key] = {who: checksum for who, (_, checksum) in bodies.items()}
                else:
                    paths[key], facts[key] = found(key, facts[key])
            except JostleError as error:
                cause, _, remedy = str(error).partition("; ")
                place = place_of(study.design, stimulus, key)
                raise study.lines.error(place, cause, remedy) from None
        code = None if isinstance(recipe, OwnVideo) else this_release()
        take = {key: value for key, value in facts.items() if key not in _NOT_THE_TAKE}
        recipe = recipe.model_copy(update=paths)
        orders[name] = Order(stimulus, recipe, digest(facts, code), digest(take, code))
    return orders


def _found(folder: Path, key: str, name: str) -> tuple[str, str]:
    """A setting's file by its full name, and a checksum of it and of all that it refers to."""
    is_builtin = name.startswith(BUILTIN) and key in (*MODELS, "scene")
    full = name if is_builtin else str(folder.absolute() / name)
    if key == "scene":
        from jostle._apps.stage.script import files_of, read_play, scene_path

        checksums = [_checksum(scene_path(full), name)]
        for each in files_of(read_play(full)):
            try:
                checksums.append(_found(folder, "character", each)[1])
            except JostleError:  # it is a map or a prop, or else the stage will say what is wrong
                checksums.append(_checksum(Path(each), each))
        return full, digest(checksums)
    if key not in MODELS:
        return full, _checksum(Path(full), name)
    if is_builtin:
        if name.removeprefix(BUILTIN) not in (*PRESETS, *MOTIONS):
            load(name)  # which lists them
        return name, name
    path, member = file_and_member(full)
    parts = [member, _checksum(path, name)]

    def noted(place: str, start: Path, reference: tuple[str, ...], outside: bool) -> bytes:
        content = from_disk(place, start, reference, outside)
        parts.append(hashlib.sha256(content).hexdigest())
        return content

    with referring_through(noted):
        load(full)
    return full, digest(parts)


def _checksum(path: Path, name: str) -> str:
    note_input(path)
    try:
        if not path.is_file():
            remedy = "put it there, or give its path from the design's folder"
            # Only another case or ending: a name that is merely near is another condition's file.
            stem = path.stem.casefold()
            if like := sorted(p.name for p in path.parent.glob("*") if p.stem.casefold() == stem):
                remedy = f"rename {like[0]}, which is there, or correct the design"
            raise JostleError(f"there is no file {name}; {remedy}")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise JostleError(f"{name} cannot be read ({error.strerror}); check it") from None
