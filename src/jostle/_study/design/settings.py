"""The settings that make one stimulus."""

import hashlib
import json
from string import Template

from jostle._study.design.conditions import Stimulus
from jostle._study.design.model import Design, Settings


def settings_of(design: Design, stimulus: Stimulus) -> Settings:
    """`stimuli`, then what each level sets, then the extras, with levels in place of `$factor`."""
    merged = dict(design.stimuli)
    for name, level in stimulus.levels.items():
        merged |= design.factors[name].levels[level]
    merged |= stimulus.extra
    return {key: Template(text).safe_substitute(stimulus.levels) for key, text in merged.items()}


def settings_digest(design: Design, stimulus: Stimulus) -> str:
    text = json.dumps(settings_of(design, stimulus), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
