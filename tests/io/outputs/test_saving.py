"""What Python's writers may replace, and how a result is known again."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image

import jostle
from jostle._io.atomic import drafted, guarding, write_whole
from jostle._io.preflight import check_output
from jostle._io.seals import RECORD_VARIABLE
from jostle.push import act, load_reactions, pair, react
from jostle.stage import stage, tell
from tests.apps.batch.support import command
from tests.apps.study.served import video
from tests.io.outputs.support import short, snapshot, write_model, write_take
from tests.io.outputs.test_commands import SCENE, STORED
from tests.support.bodies import builtin

HERO = "hero.gltf hero.bin hero.png"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_record_of_its_own(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv(RECORD_VARIABLE, str(tmp_path / "record"))


def bare():
    return replace(short(builtin("clap")), meshes=())


def retargeted(make=jostle.retarget):
    take = jostle.load("take.bvh", map="map.yaml")
    return make(take, jostle.load("hero.gltf"), method="direct")


def saving(value):
    return lambda path, **options: jostle.save(value, path, **options)


def duet():
    take = jostle.load_scene("take.bvh", "take.bvh")
    return jostle.duet(take, [jostle.load("hero.gltf"), bare()], method="direct")


def pushed():
    return pair(act(jostle.load("hero.gltf"), level=2), react(bare(), level=2), contact=False)


# How to get a writer, the file that it writes, and what the value was made from.
WRITERS = {
    "loaded": (lambda: saving(jostle.load("hero.gltf")), "o.gltf", HERO),
    "retargeted": (lambda: saving(retargeted()), "o.bvh", f"take.bvh map.yaml {HERO}"),
    "its character": (lambda: saving(retargeted().character), "o.vrma", f"take.bvh {HERO}"),
    "library": (lambda: saving(retargeted(jostle.retarget_all)), "o.glb", f"take.bvh {HERO}"),
    "duet": (lambda: saving(duet()), "o.glb", f"take.bvh {HERO}"),
    "pair": (lambda: saving(pushed()), "o.glb", HERO),
    "prop": (
        lambda: saving(jostle.Scene("set", {}, {"it": jostle.load_prop("hero.gltf")})),
        "o.glb",
        HERO,
    ),
    "staged": (lambda: saving(stage("scene.yaml")), "o.glb", f"scene.yaml {HERO}"),
    "calibration": (
        lambda: saving(jostle.calibrate(jostle.load("take.bvh"), tape={"waist": 0.9})),
        "o.json",
        "take.bvh",
    ),
    "wrinkled": (lambda: saving(jostle.wrinkle(retargeted())), "o.glb", f"take.bvh {HERO}"),
    "spec": (lambda: jostle.wrinkle(retargeted()).save_spec, "o.yaml", f"take.bvh {HERO}"),
    "trace": (lambda: tell("scene.yaml").save, "o.json", f"scene.yaml {HERO}"),
    "index": (lambda: load_reactions(STORED / "reactions.json").save, "o.json", ""),
}


@pytest.mark.parametrize(("make", "name", "read"), WRITERS.values(), ids=WRITERS)
def test_nothing_is_lost_and_a_second_save_needs_no_keyword(make, name, read):
    write_take("take.bvh")  # a result of jostle's, which is still an input here
    write_model("hero.gltf", short(builtin("clap")))
    Path("map.yaml").write_text("version: 1\n")
    Path("scene.yaml").write_text(SCENE)
    save, output = make(), Path(name)

    def refused(cause, **options):
        before = snapshot()
        with pytest.raises(jostle.JostleError, match=cause):
            save(output, **options)
        assert snapshot() == before

    for source in read.split():
        os.link(source, output)
        refused("also an input", overwrite=True)
        output.unlink()
    output.write_text("mine")
    refused("overwrite=True")
    save(output, overwrite=True)
    save(output)
    output.write_bytes(output.read_bytes() + b" ")
    refused("overwrite=True")


def test_a_texture_is_named_as_one_under_any_spelling_even_if_jostle_drew_it():
    Path("model").mkdir()
    write_model("model/hero.gltf", short(builtin("clap")), "../skin.png")
    line = "render model/hero.gltf --size 64x64 --at 0 -o"
    for is_ours in (False, True):
        before = snapshot()
        for spelling in ("skin.png", "model/../skin.png", Path("skin.png").absolute()):
            status, _, said = command(f"{line} {spelling}")
            assert (status, "hero.gltf refers to it" in said) == (2, True)
        assert snapshot() == before
        if not is_ours:
            assert (
                command("render builtin:clap --size 64x64 --at 0 -o skin.png --overwrite")[0] == 0
            )


def test_a_result_is_not_replaced_by_another_kind():
    write_take("take.bvh")
    with pytest.raises(jostle.JostleError, match="of this kind"):
        tell("builtin:throw").save("take.bvh")
    tell("builtin:throw").save("it.json")
    with pytest.raises(jostle.JostleError, match="of this kind"):
        jostle.save(jostle.calibrate(tape={"height": 1.7}), "it.json")


def test_a_result_that_was_only_looked_at_and_an_empty_file_are_replaced():
    Path("out.glb").touch()
    jostle.save(bare(), "out.glb")
    looked_at = jostle.load("out.glb")
    jostle.save(replace(bare(), clips={}, default_clip=None), "out.glb")
    assert (len(looked_at.clips), len(jostle.load("out.glb").clips)) == (1, 0)


def picture(path):
    with drafted(path) as draft:
        Image.new("RGB", (4, 4), "red").save(draft, Path(path).suffix[1:])


def is_red(path):
    Image.open(path).verify()
    return Image.open(path).convert("RGB").getpixel((3, 3)) == (255, 0, 0)


SEALED = {
    "a.glb": (lambda p: jostle.save(bare(), p), lambda p: jostle.load(p).clips),
    "a.gltf": (lambda p: jostle.save(bare(), p), lambda p: json.loads(Path(p).read_bytes())),
    "a.png": (picture, is_red),
    "a.gif": (picture, is_red),
    "a.mp4": (lambda p: write_whole(p, video(9)), lambda p: [*av.open(p).decode()]),
    "a.svg": (lambda p: write_whole(p, b"<svg>\n</svg>\n"), ElementTree.parse),
}


@pytest.mark.parametrize("name", SEALED)
def test_a_sealed_result_is_sound_and_is_known_on_another_machine(tmp_path, name):
    write, is_sound = SEALED[name]
    write(name)
    first = Path(name).read_bytes()
    assert is_sound(name)
    assert not (tmp_path / "record").exists()
    check_output(shutil.copy(name, f"moved-{name}"))
    write(name)
    assert Path(name).read_bytes() == first
    for at in (0, len(first) // 2, first.index(b"jostle-seal") + 20, len(first) - 1):
        Path(name).write_bytes(first[:at] + bytes([first[at] ^ 1]) + first[at + 1 :])
        with pytest.raises(jostle.JostleError, match="may hold your work"):
            check_output(name)


def test_a_recorded_result_is_known_when_moved_and_with_other_line_endings(monkeypatch):
    write_take("take.bvh")
    Path("moved.bvh").write_bytes(Path("take.bvh").read_bytes().replace(b"\n", b"\r\n"))
    check_output("moved.bvh")
    assert sorted(os.listdir()) == ["moved.bvh", "take.bvh"]  # noqa: PTH208
    monkeypatch.setenv(RECORD_VARIABLE, "take.bvh/no folder")
    write_take("take.bvh")  # the same bytes again lose nothing
    with pytest.raises(jostle.JostleError, match="may hold your work"):
        check_output("take.bvh")


@pytest.mark.parametrize("name", ["take.glb", "take.bvh"])
def test_a_performance_is_not_replaced_by_the_next(name):
    with guarding(irreplaceable=True):
        jostle.save(bare(), name)
    with pytest.raises(jostle.JostleError, match="may hold your work"):
        check_output(name)


def test_a_file_that_is_edited_during_the_work_is_kept():
    write_take("take.bvh")
    with guarding():
        check_output("take.bvh")
        Path("take.bvh").write_text("mine")
        with pytest.raises(jostle.JostleError, match="may hold your work"):
            write_take("take.bvh")
    assert snapshot() == {Path("take.bvh"): b"mine"}


@pytest.mark.parametrize("make", ["duet", "pair", "stage"])
def test_a_scene_keeps_each_characters_other_clips(make):
    clap, kick = (short(builtin(name)).clips["take"] for name in ("clap", "kick"))
    clips = {"Idle": replace(clap, labels={"level": 2.0}), "take": kick}
    jostle.save(replace(bare(), clips=clips), "hero.glb")
    hero = jostle.load("hero.glb")
    if make == "duet":
        scene = jostle.duet(
            jostle.Scene("t", {"a": bare(), "b": bare()}), [hero] * 2, method="direct"
        )
    elif make == "pair":
        scene = pair(act(hero, level=2), react(hero, level=2), contact=False)
    else:
        Path("scene.yaml").write_text(SCENE.replace("hero.gltf", "hero.glb"))
        scene = stage("scene.yaml").scene
    jostle.save(scene, "once.glb")
    jostle.save(jostle.load_scene("once.glb"), "twice.gltf")
    names = [each["name"] for each in json.loads(Path("twice.gltf").read_bytes())["animations"]]
    assert (names[0], len(set(names))) == ("once.glb", len(names))
    for name, member in jostle.load_scene("twice.gltf").cast.items():
        assert member.default_clip == "once.glb"
        assert member.clips["Idle"].labels == {"level": 2.0}
        assert len(member.clips) == len(scene.cast[name].clips)
        for own, clip in hero.clips.items():
            assert np.allclose(member.clips[own].rotations, clip.rotations, atol=1e-6)
