"""What `retarget` says of touches, against what `check` finds and against brute force."""

import json
from dataclasses import replace

import igl
import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import jostle
from jostle._body.parts import Part
from jostle._cli.clip_report import described
from jostle._cli.main import main
from jostle._core import quat
from jostle._core.scene import Scene
from jostle._core.touch import Making, Touch, miss_text
from jostle._core.transform import transformed
from jostle._judge.check.clips import check
from jostle._judge.check.scene import check_scene
from jostle._judge.measures import gaps
from jostle._judge.measures.playback import skins_of, take_of
from jostle._judge.measures.skin_tree import FLOOR
from jostle._judge.measures.surface import surface_of
from jostle._judge.measures.touch_list import own_touches, playing, with_touches_together
from tests.judge.blocks import figure
from tests.judge.check.test_against_source import ON_CHEST, reaching
from tests.judge.faults import builtin, clip_of, found, resampled, with_only
from tests.support import bodies
from tests.support.bodies import shaped

OFF_CHEST = (0.0, 1.5, 0.29)


def listed(source, result):
    return own_touches(playing(source, clip_of(source)), playing(result, clip_of(result)))


@pytest.fixture(scope="module")
def barrel():
    return bodies.barrel()


@pytest.fixture(scope="module")
def claps():
    return resampled(builtin("clap"), 30.0, 0.0, 2.0)


@pytest.mark.parametrize("most_nodes", [1 << 18, 40])
def test_gaps_are_those_of_every_vertex_in_any_pose(monkeypatch, most_nodes):
    monkeypatch.setattr(gaps, "_MOST_NODES", most_nodes)
    body = resampled(builtin("facepalm"), 2.0, 0.0, 0.5)
    clip, random = clip_of(body), np.random.default_rng(0)
    wrung = quat.from_rotvec(random.normal(0.0, 0.7, (*clip.rotations.shape[:2], 3)))
    clip = replace(clip, rotations=quat.multiply(clip.rotations, wrung).astype(np.float32))
    take, surface = take_of(with_only(body, clip), None), surface_of(body)
    parts = [Part.TORSO, Part.HEAD, Part.LEFT_THIGH, Part.RIGHT_FOREARM, Part.RIGHT_HAND]
    wanted = np.zeros((2, FLOOR + 1), bool)
    wanted[0, [*parts, FLOOR]] = True
    player = take.on(surface)
    ours = gaps.gaps_h(player, player, take.times_s, wanted, enough_h=-1e9)[0] * surface.height_m
    for gaps_m, skin in zip(ours, skins_of(take, surface, take.times_s), strict=True):
        hand, truth = skin[surface.hands[0]], []
        for part in parts:
            triangles = surface.part_trees[part].triangles.astype(np.int64)
            truth.append(np.sqrt(igl.point_mesh_squared_distance(hand, skin, triangles)[0].min()))
        assert gaps_m[0, [*parts, FLOOR]] == approx([*truth, hand[:, 1].min()], abs=1e-6)
        assert np.isinf(gaps_m[~wanted]).all()


@pytest.mark.parametrize(("frames", "kept"), [(2, True), (3, False), (30, False)])
def test_a_touch_is_missed_just_when_check_finds_it_lost(frames, kept):
    source, result = reaching(ON_CHEST), reaching(OFF_CHEST, 15, 15 + frames)
    (touch,) = listed(source, result)
    lost = found(check(result, source), "touch_lost")
    assert (touch.surface, touch.kept, len(lost)) == ("torso", kept, 1 - kept)
    assert 100 * touch.miss_m == approx(lost[0].size if lost else 0.0, abs=0.01)


@pytest.mark.parametrize(
    ("depth_m", "frames", "sunk"), [(0.029, 20, False), (0.05, 2, False), (0.05, 8, True)]
)
def test_a_touch_is_not_kept_while_its_forearm_is_in_the_trunk(depth_m, frames, sunk, tmp_path):
    elbow = np.tile((0.55, 1.55, 0.0), (30, 1))
    elbow[10 : 10 + frames] = (0.19 - depth_m, 1.3, 0.0)
    result = figure(frames=30, leftHand=ON_CHEST, leftLowerArm=elbow)
    (touch,) = listed(figure(frames=30, leftHand=ON_CHEST), result)
    assert (touch.kept, touch.sunk, touch.miss_m) == (not sunk, sunk, approx(depth_m * sunk))
    assert ("5 cm inside the body" in miss_text(touch)) == sunk
    jostle.save(with_only(result, replace(clip_of(result), touches=(touch,))), tmp_path / "a.glb")
    assert clip_of(jostle.load(tmp_path / "a.glb")).touches == (touch,)


def test_a_touch_of_the_floor_is_judged_by_both():
    source, result = (figure(frames=10, leftHand=(0.5, y, 0.5)) for y in (0.0, 0.3))
    (touch,) = listed(source, result)
    (lost,) = found(check(result, source), "touch_lost")
    assert (touch.surface, touch.kept, "floor" in lost.message) == ("floor", False, True)
    assert lost.size == approx(100 * touch.miss_m, abs=0.01)
    assert [touch.kept for touch in listed(source, source)] == [True]


@pytest.mark.parametrize(
    "options", [{}, {"start": 0.51, "end": 1.8, "fps": 25}, {"loop": True, "fps": 20}]
)
def test_a_written_result_has_the_misses_that_were_listed(claps, barrel, options, tmp_path):
    made = jostle.retarget(claps, barrel, **options)
    jostle.save(made, tmp_path / "out.glb")
    lost = found(check(jostle.load(tmp_path / "out.glb"), claps), "touch_lost")
    missed = [touch for touch in made.touches if not touch.kept]
    assert missed
    for touch in missed:
        assert any(f.start_s - 0.01 <= touch.worst_s <= f.end_s + 0.01 for f in lost)
    for finding in lost:
        assert any(t.start_s - 0.01 <= finding.worst_s <= t.end_s + 0.01 for t in missed)
        assert "--method" not in finding.remedy


def test_the_source_body_decides_what_is_touched(claps):
    wide = shaped(shoulders=1.4, arms=0.85)
    made = jostle.retarget(claps, wide, source_body=wide)
    assert not [touch for touch in made.touches if "hand" in touch.surface]
    assert found(check(made.character, claps), "touch_lost")
    assert not found(check(made.character, claps, source_body=wide), "touch_lost")


@pytest.mark.parametrize(("action", "word"), [("ignore", "ignored"), ("weaken", "weakened")])
def test_a_touch_that_is_let_go_is_neither_kept_nor_missed(claps, barrel, action, word, tmp_path):
    lines = "".join(f"\n- {{limb: {s} hand, action: {action}}}" for s in ("left", "right"))
    (tmp_path / "edits.yaml").write_text(f"version: 1\ntouches:{lines}")
    jostle.save(jostle.retarget(claps, barrel, edits=tmp_path / "edits.yaml"), tmp_path / "out.glb")
    written = jostle.load(tmp_path / "out.glb")
    touches = clip_of(written).touches
    assert {touch.outcome for touch in touches} == {word}
    assert described("a", clip_of(written)).endswith(f"{len(touches)} touches {word}")
    report = check(written, claps)
    assert (found(report, "touch_lost"), report.measures["touches_kept"]) == ([], None)
    assert word in report.notes[0]


def test_a_library_names_its_misses(claps, barrel, tmp_path, capsys):
    files = [tmp_path / name for name in ("in.glb", "body.glb")]
    jostle.save(replace(claps, clips=dict.fromkeys("ab", clip_of(claps))), files[0])
    jostle.save(barrel, files[1])
    with pytest.raises(SystemExit, match="0"):
        main(["retarget", *map(str, files), "--all-clips", "-o", str(tmp_path / "out.glb")])
    said = capsys.readouterr().err
    assert said.count("cm from the right hand") >= 2
    assert "2 of 2 clips, 2 with missed touches" in said


def test_touches_on_a_partner_are_judged_and_counted_apart():
    def pair(gap_m):
        """One keeps its right hand on its own chest, and holds its left to the other's back."""
        first = figure(frames=10, rightHand=ON_CHEST, leftHand=(0.0, 1.5, 0.81 - gap_m))
        other = figure(frames=10)
        return [first, transformed(other, shift=(0.0, 0.0, 1.0))]

    source, result = pair(0.0), pair(0.1)
    clips = [[clip_of(each) for each in cast] for cast in (source, result)]
    cast, closed = dict(zip("ab", result, strict=True)), {(0, 1): np.zeros((10, 2, FLOOR))}
    first, _ = with_touches_together(source, clips[0], cast, clips[1], closed)
    assert "1 of 1 touches kept, 0 of 1 touches of the partner kept" in described("a", first)
    scenes = [Scene("two", dict(zip("ab", cast, strict=True))) for cast in (result, source)]
    (lost,) = [each for each in check_scene(*scenes).findings if each.rule == "touch_lost"]
    assert [100 * t.miss_m for t in first.touches if t.on_partner] == approx([lost.size], abs=0.01)

    # A near miss that was to be closed counts as a touch, for both.
    closed[0, 1][:, 0, Part.TORSO] = 1.0
    first, _ = with_touches_together(result, clips[1], cast, clips[1], closed)
    assert [(t.edit, t.outcome) for t in first.touches if t.on_partner] == [("pinned", "missed")]
    pinned = Scene("two", {"a": with_only(result[0], first), "b": result[1]})
    assert "touch_lost" in {each.rule for each in check_scene(pinned, scenes[0]).findings}


@pytest.mark.parametrize(
    ("making", "advised"),
    [(None, False), (Making("direct"), True), (Making("contact"), False), (Making(), False)],
)
def test_the_contact_method_is_advised_only_if_it_was_not_used(making, advised):
    path = np.repeat([ON_CHEST, OFF_CHEST, (0.0, 1.5, 0.1)], 10, axis=0)
    result, source = figure(frames=30, leftHand=path), figure(frames=30, leftHand=ON_CHEST)
    report = check(with_only(result, replace(clip_of(result), making=making)), source)
    for rule in ("touch_lost", "arm_in_body"):
        assert ("--method contact" in found(report, rule)[0].remedy) == advised


@pytest.mark.parametrize("method", ["direct", "contact"])
def test_a_bvh_shows_whether_it_is_a_rotation_copy(claps, barrel, method, tmp_path):
    jostle.save(jostle.retarget(claps, barrel, method=method, fps=15), tmp_path / "out.bvh")
    report = check(jostle.load(tmp_path / "out.bvh"), claps)
    advised = {"--method contact" in each.remedy for each in found(report, "touch_lost")}
    assert advised == {method == "direct"}


def test_a_result_with_no_edits_or_method_noted_opens_as_the_contact_methods(tmp_path):
    body, path = figure(frames=2), tmp_path / "out.gltf"
    jostle.save(body, path)
    document = json.loads(path.read_text())
    row = {"limb": "left hand", "surface": "head", "start_s": 0, "end_s": 1, "miss_m": 0.2}
    document["animations"][0]["extras"]["jostle"]["touches"] = [row | {"kept": False}]
    path.write_text(json.dumps(document))
    clip = clip_of(jostle.load(path))
    assert (clip.touches, clip.making) == ((Touch(**row, kept=False),), Making("contact"))
    assert clip.touches[0].outcome == "missed"
