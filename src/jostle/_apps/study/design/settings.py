"""The settings that make one stimulus, and where in the design each was written."""

import hashlib
import json
import re
from collections.abc import Iterator

from pydantic import ValidationError

from jostle._apps.study.design.conditions import Stimulus
from jostle._apps.study.design.makers import MAKERS, Recipe
from jostle._apps.study.design.model import Design, Settings
from jostle._io.authored_yaml import Lines, Place, explained, nearest

MENTION = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z]\w*))")
"""`$factor`, or `${factor}` where more letters follow."""
_SHARED = ("size", "fps", "seconds")


def settings_of(design: Design, stimulus: Stimulus) -> Settings:
    """`stimuli`, then what each level sets, then the extras, with levels in place of `$factor`.

    A change of maker drops the settings before it, but for those that every maker has.
    """
    merged = dict(design.stimuli)
    of_levels = (design.factors[name].levels[level] for name, level in stimulus.levels.items())
    for layer in (*of_levels, stimulus.extra):
        if "make" in merged and layer.get("make", merged["make"]) != merged["make"]:
            merged = {key: text for key, text in merged.items() if key in _SHARED}
        merged |= layer
    return {
        key: MENTION.sub(lambda found: stimulus.levels[found[1] or found[2]], text)
        for key, text in merged.items()
    }


def settings_digest(design: Design, stimulus: Stimulus) -> str:
    text = json.dumps(settings_of(design, stimulus), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def written(design: Design) -> Iterator[tuple[Place, Settings]]:
    """Every set of settings in the file. Later ones overrule earlier ones."""
    yield ("stimuli",), design.stimuli
    for name, factor in design.factors.items():
        for level, settings in factor.levels.items():
            yield ("factors", name, "levels", level), settings
    for index, task in enumerate(design.tasks):
        for number, practice in enumerate(task.practice):
            yield ("tasks", index, "practice", number, "set"), practice.set
        if task.reference:
            yield ("tasks", index, "reference", "set"), task.reference.set


def place_of(design: Design, stimulus: Stimulus, key: str) -> Place:
    """Where a stimulus got a setting from."""

    def applies(place: Place, settings: Settings) -> bool:
        if place[0] == "factors":
            return stimulus.levels[str(place[1])] == place[3]
        return place[0] == "stimuli" or settings[key] == stimulus.extra.get(key)

    places = [place for place, each in written(design) if key in each and applies(place, each)]
    return (*(places[-1] if places else ("stimuli",)), key)


def recipe_of(design: Design, lines: Lines, stimulus: Stimulus) -> Recipe:
    settings = settings_of(design, stimulus)
    maker = settings.pop("make", None)
    if maker not in MAKERS:
        cause = "it is missing" if maker is None else f"there is no maker {maker!r:.60}"
        raise lines.error(place_of(design, stimulus, "make"), cause, nearest(maker or "", MAKERS))
    try:
        return MAKERS[maker].model_validate(settings)
    except ValidationError as error:
        keys = {*settings, *(str(each["loc"][0]) for each in error.errors())}
        places = {key: place_of(design, stimulus, key) for key in keys}
        numbers: dict[Place, int] = {(key,): lines.line(place) for key, place in places.items()}
        raise explained(error, MAKERS[maker], Lines(lines.path, numbers)) from None
