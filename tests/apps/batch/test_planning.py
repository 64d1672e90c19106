import os
from itertools import product
from pathlib import Path, PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle._apps.batch.naming import character_folders, plan_jobs
from jostle._io.folders import MotionFile, find_motions
from tests.apps.batch.support import command, write_motion


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def outputs(*places):
    motions = [MotionFile(place, PurePath(place), False) for place in places]
    return [job.output.removeprefix("a/") for job in plan_jobs(motions, ["a.glb"], ".glb")]


def places(*given, **options):
    return [motion.place.as_posix() for motion in find_motions(given, **options).motions]


def test_a_walk_takes_motions_once_and_passes_over_the_rest():
    touch("in/a.BVH", "in/._a.bvh", "in/.git/b.bvh", "in/x/y/c.fbx", "in/notes.txt", "in/hero.glb")
    touch("in/old/.made/lock", "in/old/hero/a.glb")
    found = find_motions(["in", "in/x", "in/a.BVH"], ["in/hero.glb"], ".made")
    assert [(m.place.as_posix(), m.named) for m in found.motions] == [
        ("a.BVH", True),
        ("x/y/c.fbx", False),
    ]
    assert [Path(name).name for name in found.passed_over] == ["notes.txt", "old"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_link_that_leads_back_is_followed_once():
    touch("in/x/a.bvh")
    Path("in/x/again").symlink_to(Path("in").absolute())
    assert places("in") == ["x/a.bvh"]


def test_places_start_from_the_folder_that_holds_everything_given():
    touch("day/one/walk.bvh", "day/two/walk.bvh")
    assert places("day/one") == places("day/one/walk.bvh") == ["walk.bvh"]
    assert places("day/two/walk.bvh", "day/one") == ["two/walk.bvh", "one/walk.bvh"]


def test_namesakes_get_files_of_their_own():
    assert outputs("x/run.bvh", "y/run.bvh") == ["x/run.glb", "y/run.glb"]
    assert outputs("run.bvh", "run.fbx", "v1.2.bvh") == ["run_bvh.glb", "run_fbx.glb", "v1.2.glb"]
    assert outputs("Run.bvh", "run.bvh", "run_2.bvh") == ["Run.glb", "run_3.glb", "run_2.glb"]
    assert outputs("\u00e9.bvh", "e\u0301.bvh") == ["\u00e9.glb", "e\u0301_2.glb"]
    assert character_folders(["a/hero.glb", "b/Hero.glb", "builtin:heavy"]) == [
        *("a_hero", "b_Hero", "heavy")
    ]
    assert character_folders(["hero.glb", "hero.vrm"]) == ["hero_glb", "hero_vrm"]


_PARTS = (("", "d/", "D/"), "aA", ("", "_2", "_bvh"), (".bvh", ".BVH", ".fbx"))


@given(st.sets(st.sampled_from(["".join(parts) for parts in product(*_PARTS)])))
def test_no_two_outputs_are_one_file_where_case_is_ignored(names):
    assert len({name.lower() for name in outputs(*sorted(names))}) == len(names)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere --onto builtin:thin -o out", "nowhere: there is no such file or folder"),
        ("empty --onto builtin:thin -o out", "there is no motion there"),
        ("in --onto nobody.glb -o out", "nobody.glb: there is no such file"),
        ("in --onto builtin:thin -o in", "mixed with these motions"),
        ("in/thin --onto builtin:thin -o in", "mixed with these motions"),
        ("in/thin/a.glb --onto builtin:thin -o in", "it is also an input"),
        ("in --onto builtin:thin -o empty/notes.txt", "cannot be written"),
        ("in --onto builtin:thin -o out --jobs 0", "--jobs 0"),
        ("in --onto builtin:thin -o out --jobs 2 --scheduler x", "give one"),
        ("in --onto builtin:thin -o out --timeout 0", "--timeout 0"),
        ("in --onto builtin:thin -o out --fps 0", "not a frame rate"),
        ("in --onto builtin:thin -o out --start 2 --end 1", "not after --start"),
        ("in --onto builtin:thin -o out --format vrm", "--format vrm: builtin:thin is not a VRM"),
        ("in --onto builtin:thin -o out --format bvh --animation-only", "does not apply"),
        ("in --onto builtin:thin -o out --limits empty/notes.txt", "add --check"),
        ("in --onto builtin:thin -o out --map empty/notes.txt", "it is not a map"),
    ],
)
def test_a_mistake_that_every_job_shares_is_one_line_and_writes_nothing(words, message):
    touch("empty/notes.txt")
    write_motion("in/thin/a.glb")
    before = sorted(Path().rglob("*"))
    status, out, err = command(f"batch {words}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(Path().rglob("*")) == before
