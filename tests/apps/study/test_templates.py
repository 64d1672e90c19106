"""The templates: their counts are the papers', and each builds."""

import json
from collections import Counter
from dataclasses import replace

import av
import numpy as np
import pytest

from jostle import push
from jostle._apps.study.design.conditions import Stimulus, stimuli_of
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.design.manifest import built
from jostle._apps.study.design.plan import counts_of, plan_for
from jostle._apps.study.design.settings import recipe_of
from jostle._apps.study.stimuli.build import build
from jostle._apps.study.stimuli.filming import survey
from jostle._apps.study.stimuli.shots import take_of
from jostle._apps.study.templates import start_study, templates
from tests.apps.study.analysis.support import run

# Groups, the videos that one person is tested on, and the trials in each of their blocks.
COUNTS = {
    "3motion": (3, 1, [1]),
    "blank": (1, 4, [4]),
    "push-angle": (1, 56, [168]),
    "push-force": (2, 50, [75, 75]),
    "push-rating": (1, 60, [90, 90]),
    "push-rating-one": (1, 60, [45] * 4),
    "push-timing": (2, 96, [72] * 4),
    "retargeting": (1, 54, [18]),
    "soccer-pucks": (1, 4, [4, 1]),
    "wrinkles-movement": (1, 36, [36]),
    "wrinkles-texture": (1, 72, [72]),
}
# Here a template keeps every level of one factor, the last of the others, and a frame a second.
# `python -m benchmarks.stimuli` builds them whole.
VARIED = {
    "3motion": "condition",
    "blank": "method",
    "push-angle": "view",
    "push-force": "contact",
    "push-rating": "actor",
    "push-rating-one": "role",
    "push-timing": "reaction",
    "retargeting": "method",
    "soccer-pucks": "condition",
    "wrinkles-movement": "wrinkles",
    "wrinkles-texture": "top",
}


def template(name, folder):
    return open_study(start_study(name, folder))


def test_init_lists_the_templates(capsys):
    status, out, _ = run(capsys, "study", "init", "--json")
    assert (status, list(json.loads(out)["templates"])) == (0, list(COUNTS))
    assert "How far may a reaction veer" in run(capsys, "study", "init")[1]


def test_init_never_writes_over_a_design(capsys, tmp_path):
    folder = tmp_path / "new" / "angle"
    status, out, _ = run(capsys, "study", "init", "push-angle", "-o", folder, "--json")
    assert (status, json.loads(out)["trials"]) == (0, 168)
    status, _, err = run(capsys, "study", "init", "blank", "-o", folder)
    assert (status, "may hold your work" in err) == (2, True)
    assert counts_of(open_study(folder).design).trials == 168
    status, _, err = run(capsys, "study", "init", "push-angel", "-o", tmp_path / "other")
    assert (status, "nearest: 'push-angle'" in err) == (2, True)


@pytest.mark.parametrize("name", templates())
def test_a_templates_counts_follow_its_paper(name, tmp_path):
    design = template(name, tmp_path).design
    trials = [trial for trial in plan_for(design, 0).trials if trial.kind == "main"]
    videos = {video.stimulus.key for trial in trials for video in trial.videos}
    blocks = Counter((trial.task.name, trial.block) for trial in trials)
    assert (counts_of(design).groups, len(videos), list(blocks.values())) == COUNTS[name]


def test_the_angle_study_stays_within_the_papers_seven_reactions(tmp_path):
    study = template("push-angle", tmp_path)
    recipes = [recipe_of(study.design, study.lines, s) for s in stimuli_of(study.design).values()]
    assert {round((r.direction + r.veer) / 22.4) for r in recipes} == set(range(-3, 4))


@pytest.mark.parametrize(
    ("name", "levels", "errors"),
    [
        ("push-timing", {"level": "5", "reaction": "early", "offset": "250"}, (-250, 0, 0)),
        ("push-force", {"source_level": "5", "target_level": "3"}, (0, -2, 0)),
        ("push-angle", {"push": "22", "distortion": "45"}, (0, 0, -45)),
    ],
)
def test_a_push_has_the_error_that_its_levels_name_and_no_other(name, levels, errors, tmp_path):
    study = template(name, tmp_path)
    levels = {key: next(iter(each.levels)) for key, each in study.design.factors.items()} | levels
    take = take_of(recipe_of(study.design, study.lines, Stimulus(levels)))
    judged = push.judge(take.subject)
    measured = (judged.timing_ms, judged.level_mismatch, judged.angle_deg)
    assert (np.abs(np.subtract(measured, errors)) < (25, 0.3, 6)).all(), measured
    landing_s = push.analyse(take.subject.cast["target"]).start_s - errors[0] / 1000
    assert landing_s - take.start_s == pytest.approx(1.25, abs=0.02)


def test_the_camera_that_follows_the_pucks_sees_the_same_room_in_each_condition(tmp_path):
    study = template("soccer-pucks", tmp_path)
    stimuli = (Stimulus({"condition": level}) for level in ("anticipation", "random"))
    recipes = [recipe_of(study.design, study.lines, each) for each in stimuli]
    assert recipes[0].camera == "follow"
    assert np.array_equal(*(survey(recipe).points for recipe in recipes))


@pytest.mark.parametrize("name", templates())
def test_a_template_builds_as_a_draft(name, tmp_path):
    study = template(name, tmp_path)
    design = study.design
    factors = {
        key: each.model_copy(update={"levels": dict([*each.levels.items()][-1:])})
        for key, each in design.factors.items()
    }
    factors[VARIED[name]] = design.factors[VARIED[name]]
    tasks = tuple(task.model_copy(update={"practice": ()}) for task in design.tasks)
    cut = {"factors": factors, "tasks": tasks, "stimuli": design.stimuli | {"fps": "1"}}
    study = replace(study, design=design.model_copy(update=cut))

    result = build(study, draft=True, jobs=1)
    assert result.notes == ()
    entries = built(study, draft=True).stimuli.values()
    assert len({(each.width, each.height, each.frames) for each in entries}) == 1
    films = []
    for file in {entry.file for entry in entries}:
        with av.open(str(result.review.parent / file)) as video:
            films.append(np.array([f.to_ndarray(format="gray") for f in video.decode(video=0)]))
    assert len(films) == len(stimuli_of(study.design)) > 1
    assert len({film.tobytes() for film in films}) == len(films)
    assert all((np.ptp(film, axis=0) > 30).sum() > 50 for film in films), "something moves"
