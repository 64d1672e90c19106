"""Each stimulus's recipe with its files found, and a key for all that goes into it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from jostle._api import BUILTIN, load
from jostle._batch.release import this_release
from jostle._errors import JostleError
from jostle._formats.scene.read import file_and_member
from jostle._formats.uris import from_disk, referring_through
from jostle._study.design.conditions import Stimulus, stimuli_of
from jostle._study.design.folder import Study
from jostle._study.design.makers import FILES, MODELS, OwnVideo, Recipe, Staged
from jostle._study.design.settings import place_of, recipe_of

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
    checksums: dict[str, str] = {}
    orders = {}
    for name, stimulus in stimuli_of(study.design).items():
        recipe = recipe_of(study.design, study.lines, stimulus)
        facts, paths = recipe.model_dump(), {}
        for key in (key for key in (*FILES, "bodies") if facts.get(key)):
            try:
                if isinstance(recipe, Staged) and key == "bodies":
                    pairs = [each.split("=", 1) for each in recipe.bodies]
                    found = [(who, *_found(study, body, True, checksums)) for who, body in pairs]
                    paths[key] = tuple(f"{who}={path}" for who, path, _ in found)
                    facts[key] = [(who, checksum) for who, _, checksum in found]
                else:
                    paths[key], facts[key] = _found(study, facts[key], key in MODELS, checksums)
            except JostleError as error:
                cause, _, remedy = str(error).rpartition("; ")
                raise study.lines.error(
                    place_of(study.design, stimulus, key), cause, remedy
                ) from None
        code = None if isinstance(recipe, OwnVideo) else this_release()
        take = {key: value for key, value in facts.items() if key not in _NOT_THE_TAKE}
        recipe = recipe.model_copy(update=paths)
        orders[name] = Order(stimulus, recipe, digest(facts, code), digest(take, code))
    return orders


def _found(study: Study, name: str, is_model: bool, known: dict[str, str]) -> tuple[str, str]:
    """A file's full name and a checksum, which for a model covers its buffers and textures."""
    if name.startswith(BUILTIN):
        return name, name
    full = str(study.folder.absolute() / name)
    if full not in known:
        path, member = file_and_member(full) if is_model else (Path(full), None)
        parts = [member]
        try:
            if not path.is_file():
                remedy = "put it there, or give its path from the design's folder"
                raise JostleError(f"there is no file {name}; {remedy}")
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise JostleError(f"{name} cannot be read ({error.strerror}); check it") from None

        def noted(place: str, folder: Path, reference: tuple[str, ...], outside: bool) -> bytes:
            content = from_disk(place, folder, reference, outside)
            parts.append(hashlib.sha256(content).hexdigest())
            return content

        if is_model:
            with referring_through(noted):
                load(full)
        known[full] = digest(parts)
    return full, known[full]
