"""Combinations of levels, and the stimulus that each one shows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

from jostle._apps.study.design.model import Design, Practice, Settings, Task
from jostle._apps.study.design.questions import Levels


@dataclass(frozen=True)
class Stimulus:
    levels: Levels
    """Of every factor, in the design's order."""
    extra: Settings = field(default_factory=dict)
    """What a reference or a practice trial sets on top."""

    @property
    def key(self) -> str:
        """Its name in the manifest. It gives the condition away, so participants never see it."""
        return json.dumps([self.levels, self.extra], sort_keys=True, ensure_ascii=False)


@dataclass(frozen=True)
class Video:
    """One place in a trial."""

    stimulus: Stimulus
    level: str | None = None
    """Of the factor that the task compares. None for a lone video and for the reference."""
    label: str | None = None
    """Only the reference has one."""


def crossed(design: Design, names: Iterable[str], task: Task | None = None) -> list[Levels]:
    """Every combination of these factors' levels, or of those that a task keeps."""
    only = task.only if task else {}
    kept = {name: only.get(name) or design.factors[name].levels for name in names}
    return [dict(zip(kept, levels, strict=True)) for levels in product(*kept.values())]


def groups(design: Design) -> list[Levels]:
    """With no between factor there is one group, which is empty."""
    return crossed(design, design.between)


def cells(design: Design, task: Task) -> list[Levels]:
    """The within levels of each trial of one repetition."""
    return crossed(design, (name for name in design.within if name != task.compare), task)


def completed(design: Design, levels: Levels) -> Levels:
    """In the design's order, with the first level of each factor that is missing."""
    return {
        name: levels.get(name, next(iter(factor.levels))) for name, factor in design.factors.items()
    }


def videos_of(
    design: Design, task: Task, levels: Levels, practice: Practice | None = None
) -> list[Video]:
    """What a trial shows: any reference, then the rest in the design's order."""
    extra = practice.set if practice else {}
    shown = []
    if task.reference:
        stimulus = Stimulus(completed(design, levels), extra | task.reference.set)
        shown.append(Video(stimulus, label=task.reference.label))
    if task.compare is None:
        return [*shown, Video(Stimulus(completed(design, levels), extra))]
    return shown + [
        Video(Stimulus(completed(design, levels | one), extra), one[task.compare])
        for one in crossed(design, [task.compare], task)
    ]


def stimuli_of(design: Design) -> dict[str, Stimulus]:
    """Everything that any participant can be shown, by key."""
    found: list[Stimulus] = []
    for group, task in product(groups(design), design.tasks):
        trials = [videos_of(design, task, group | cell) for cell in cells(design, task)]
        trials += [videos_of(design, task, group | each.show, each) for each in task.practice]
        found += [video.stimulus for videos in trials for video in videos]
    for group, check in product(groups(design), design.attention):
        if check.show is not None:
            found.append(Stimulus(completed(design, group | check.show)))
    return {stimulus.key: stimulus for stimulus in found}
