"""People found in a file, whoever wrote it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import jostle
from jostle._api.scenes import load_scene
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses, poses
from jostle._core.errors import JostleError, JostleWarning
from jostle._core.scene import Scene, played
from jostle._core.skeleton import Pose, Skeleton
from jostle._core.transform import transformed
from jostle._io.scene.people import people_in
from tests.cli.test_retarget_command import command  # noqa: F401
from tests.io.scene.casts import assert_alike, bare, passing, places, rewritten, strip
from tests.show.viewer.subjects import flag, walker


def _in_one_skeleton(*people):
    """As a program writes them that joins armatures: one skeleton, and one skin."""
    names, parents, meshes = [], [], []
    for number, each in enumerate(people):
        first = len(names)
        names += [f"p{number}:{name}" for name in each.skeleton.names]
        parents += [parent + first if parent >= 0 else -1 for parent in each.skeleton.parents]
        meshes += [replace(mesh, bind_joints=mesh.bind_joints + first) for mesh in each.meshes]

    def joined(parts):
        return Pose(
            np.concatenate([part.translations for part in parts], axis=-2),
            np.concatenate([part.rotations for part in parts], axis=-2),
        )

    skeleton = Skeleton(tuple(names), np.array(parents), joined([p.skeleton.rest for p in people]))
    motion = joined([poses(each.skeleton, played(each)) for each in people])
    clips = {"take": clip_from_poses(skeleton, motion, played(people[0]).fps)}
    return Character("crowd", skeleton, tuple(meshes), clips)


def _one_animation_each(root):
    (animation,) = root["animations"]
    bobs = {i for i, node in enumerate(root["nodes"]) if node["name"].startswith("bob")}
    root["animations"] = [
        {
            "name": name,
            "samplers": animation["samplers"],
            "channels": [c for c in animation["channels"] if (c["target"]["node"] in bobs) == mine],
        }
        for name, mine in (("first", False), ("second", True))
    ]


@pytest.mark.parametrize("changes", [[strip], [_one_animation_each, strip]])
def test_no_names_or_notes_are_needed(saved, tmp_path, changes):
    found = load_scene(rewritten(saved, tmp_path / "plain.glb", *changes))
    assert list(found.cast) == ["character_1", "character_2"]
    assert_alike(found, passing())
    for one, other in zip(found.cast.values(), passing().cast.values(), strict=True):
        assert one.humanoid.height_m == pytest.approx(other.humanoid.height_m, abs=0.01)


def test_a_bare_skeleton_is_found_beside_a_skin_and_scenery_is_reported(tmp_path):
    ann, bob = passing().cast.values()
    jostle.save(Scene("x", {"ann": ann, "bob": bare(bob), "flag": flag()}), tmp_path / "x.glb")
    with pytest.warns(JostleWarning, match="belong to none"):
        found = load_scene(rewritten(tmp_path / "x.glb", tmp_path / "plain.glb", strip))
    assert_alike(found, passing())
    assert [bool(each.meshes) for each in found.cast.values()] == [True, False]


def test_one_skin_over_two_people_is_shared_out(tmp_path):
    jostle.save(_in_one_skeleton(*passing().cast.values()), tmp_path / "crowd.glb")
    found = load_scene(tmp_path / "crowd.glb")
    assert list(found.cast) == ["p0", "p1"]
    assert_alike(found, passing())
    for one, other in zip(found.cast.values(), passing().cast.values(), strict=True):
        assert sorted(len(m.triangles) for m in one.meshes) == sorted(
            len(m.triangles) for m in other.meshes
        )


def test_a_bvh_may_have_two_roots(tmp_path):
    ann, bob = map(bare, passing().cast.values())
    bob = transformed(bare(walker()), shift=(1.0, 0.0, 0.5))
    heads, rows = [], []
    for each in (ann, bob):
        jostle.save(each, tmp_path / "one.bvh")
        head, motion = (tmp_path / "one.bvh").read_text().split("MOTION\n")
        heads.append(head.removeprefix("HIERARCHY\n"))
        rows.append(motion.splitlines())
    lines = [*rows[0][:2], *(f"{a} {b}" for a, b in zip(rows[0][2:], rows[1][2:], strict=True))]
    (tmp_path / "two.bvh").write_text(f"HIERARCHY\n{''.join(heads)}MOTION\n" + "\n".join(lines))
    assert_alike(load_scene(tmp_path / "two.bvh"), Scene("two", {"a": ann, "b": bob}), atol=0.02)


def test_a_second_skeleton_in_the_same_place_is_the_same_person():
    assert people_in(_in_one_skeleton(walker(), bare(walker()))) == []
    beside = transformed(bare(walker()), shift=(0.6, 0.0, 0.0))
    assert len(people_in(_in_one_skeleton(walker(), beside))) == 2


def test_what_passes_for_a_small_body_on_each_wrist_is_part_of_the_person():
    body = bare(walker())
    # Short legs and long arms, as fingers would give.
    stretch = [3.0 if "Arm" in name or "Hand" in name else 1.0 for name in body.skeleton.names]
    rest = replace(
        body.skeleton.rest, translations=body.skeleton.rest.translations * np.c_[stretch]
    )
    odd = transformed(replace(body, skeleton=replace(body.skeleton, rest=rest)), scale=0.05)
    whole = _in_one_skeleton(body, odd, transformed(odd, turn=quat.from_rotvec((0, 1, 0))))
    parents, count = whole.skeleton.parents.copy(), len(body.skeleton)
    parents[[count, 2 * count]] = [body.humanoid.roles[f"{s}Hand"] for s in ("left", "right")]
    names = tuple(f"j{joint}" for joint in range(3 * count))
    assert people_in(replace(whole, skeleton=Skeleton(names, parents, whole.skeleton.rest))) == []


def test_keys_that_begin_late_stay_late(saved, tmp_path):
    def delay(top):
        strip(top)
        (animation,) = top["animations"]
        half = len(animation["channels"]) // 2
        for channel in animation["channels"][half:]:
            sampler = animation["samplers"][channel["sampler"]]
            for key, width in (
                ("input", 4),
                ("output", {"rotation": 16}.get(channel["target"]["path"], 12)),
            ):
                own = dict(top["accessors"][sampler[key]])
                own |= {
                    "count": own["count"] - 10,
                    "byteOffset": own.get("byteOffset", 0) + 10 * width,
                }
                top["accessors"].append(own)
                sampler[key] = len(top["accessors"]) - 1

    _, bob = load_scene(rewritten(saved, tmp_path / "late.glb", delay)).cast.values()
    expected = places(passing().cast["bob"], (0.5, 0.5, 1.5))
    np.testing.assert_allclose(places(bob, (0.0, 0.5, 1.5)), expected, atol=1e-4)


def test_mangled_notes_are_passed_over(saved, tmp_path):
    def mangle(root):
        root["animations"][0]["extras"]["jostle"]["cast"] = {"ann": 3, "bob": {"fps": "fast"}}
        for node in root["nodes"]:
            if "extras" in node:
                node["extras"]["jostle"]["member"] |= {
                    "roles": {"hat": 1},
                    "asset": [],
                    "prefix": 7,
                }

    assert_alike(load_scene(rewritten(saved, tmp_path / "odd.glb", mangle)), passing())


def test_one_character_is_a_cast_of_one_and_a_hash_may_be_in_its_name(tmp_path):
    jostle.save(bare(walker()), tmp_path / "take #2.glb")
    ((name, only),) = load_scene(tmp_path / "take #2.glb").cast.items()
    assert (name, only.name) == ("take #2", "take #2.glb")
    assert list(load_scene("builtin:child").cast) == ["child"]


def test_load_takes_the_member_that_is_named_or_else_warns(saved):
    ann, bob = passing().cast.values()
    np.testing.assert_allclose(places(jostle.load(f"{saved}#2")), places(bob), atol=1e-4)
    with pytest.warns(JostleWarning, match=r"2 characters \(ann, bob\).*pass.glb#bob"):
        np.testing.assert_allclose(places(jostle.load(saved)), places(ann), atol=1e-4)
    with pytest.raises(JostleError, match=r"no character 'cat'.*ann, bob"):
        jostle.load(f"{saved}#cat")


@pytest.mark.parametrize(
    "line", ["retarget IN IN -o out.bvh --method direct", "batch IN --onto IN -o o --method direct"]
)
def test_a_map_written_for_a_member_is_used_for_it(saved, command, line):  # noqa: F811
    member = f"{saved}#2"
    assert command(f"inspect {member} --write-map map.yaml")[0] == 0
    Path("map.yaml").write_text(Path("map.yaml").read_text().replace("  hips:", "  hipz:"))
    status, _, err = command(f"{line.replace('IN', member)} --map map.yaml")
    assert status == 2
    assert "hipz" in err
    assert "used for no motion" not in err


def test_bad_requests_are_refused(saved):
    with pytest.raises(JostleError, match="no clip 'run'; choose with `clip`: pass"):
        load_scene(saved, clip="run")
    with pytest.raises(JostleError, match=r"is a list of 2.*give a path"):
        load_scene([saved, saved])
    with pytest.raises(JostleError, match="2 maps for 1 files"):
        load_scene(saved, maps=[None, None])
