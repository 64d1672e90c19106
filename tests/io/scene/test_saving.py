"""A scene as one glTF."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._api.scenes import load_scene
from jostle._core.clip import cut
from jostle._core.errors import JostleError, JostleWarning
from jostle._core.scene import Scene, played
from jostle._core.skinning import skin
from jostle._core.touch import Touch
from jostle._core.transform import transformed, with_clip
from jostle._io.origin import declared_roles, rescaled
from tests.io.files import HEAD, data_uri, full_gltf, png
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.io.scene.casts import assert_alike, bare, json_of, passing, places, world
from tests.show.viewer.subjects import flag, walker


def _skin(character, time_s):
    meshes = sorted(character.meshes, key=lambda mesh: mesh.name)
    return np.concatenate([skin(mesh, world(character, time_s)) for mesh in meshes])


def _decorated(path, licence):
    """A VRM 0.x with a light, a variant, and textures that only extensions refer to."""
    gltf = full_gltf()
    gltf.attributes["NORMAL"] = gltf.accessor([[0, 0, 1]] * 4)
    gltf.root["extensions"]["VRM"]["meta"] = {"licenseName": licence, "texture": 0}
    gltf.root["asset"]["copyright"] = f"{licence} makers"
    image = gltf.add("images", {"name": licence, "uri": data_uri(png(), "image/png")})
    sheen = {"sheenColorTexture": {"index": gltf.add("textures", {"source": image})}}
    other = gltf.add("materials", {"name": licence, "extensions": {"KHR_materials_sheen": sheen}})
    mappings = [{"material": other, "variants": [0]}]
    gltf.primitive["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    gltf.nodes[HEAD]["extensions"] = {"KHR_lights_punctual": {"light": 0}, "ACME_aim": {"at": 1}}
    gltf.root["extensions"] |= {
        "KHR_lights_punctual": {"lights": [{"type": "point", "name": licence}]},
        "KHR_materials_variants": {"variants": [{"name": licence}]},
    }
    gltf.root["extensionsUsed"] = [*gltf.root["extensions"], "KHR_materials_sheen", "ACME_aim"]
    return jostle.load(gltf.write(path))


@pytest.fixture(scope="module")
def avatars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("avatars")
    one, other = (_decorated(folder / f"{name}.vrm", name) for name in ("CC0", "CC_BY"))
    moved = transformed(rescaled(other, 0.5), shift=(3.0, 0.0, 0.0))
    scene = Scene("nod", {"a": one, "b": moved})
    with pytest.warns(JostleWarning) as caught:
        jostle.save(scene, folder / "both.glb")
    return scene, folder / "both.glb", [str(each.message) for each in caught]


def test_everyone_comes_back_where_they_were(saved):
    back = load_scene(saved)
    assert list(back.cast) == ["ann", "bob"]
    assert_alike(back, passing())
    for found, made in zip(back.cast.values(), passing().cast.values(), strict=True):
        assert set(found.skeleton.names) >= set(made.skeleton.names)
        np.testing.assert_allclose(_skin(found, 0.7), _skin(made, 0.7), atol=1e-4)


def test_one_animation_drives_everyone_and_no_names_collide(saved):
    root = json_of(saved)
    (animation,) = root["animations"]
    names = [node["name"] for node in root["nodes"]]
    assert len(set(names)) == len(names)
    driven = {names[channel["target"]["node"]] for channel in animation["channels"]}
    assert {"ann:hips", "bob:hips"} <= driven


def test_each_keeps_its_own_rate_length_touches_and_labels(tmp_path):
    touch = Touch("left hand", "partner's torso", 0.2, 0.4, 0.0, True)
    short = replace(cut(played(walker()), 0, 1, 50.0), touches=(touch,), labels={"level": 3.0})
    cast = {"a": bare(with_clip(walker(), "short", short)), "b": bare(walker()), "flag": flag()}
    cast["still"] = replace(bare(walker()), clips={})
    jostle.save(Scene("x", cast), tmp_path / "x.gltf")
    a, b, cloth, still = load_scene(tmp_path / "x.gltf").cast.values()
    assert (played(a).fps, played(a).frames, played(b).fps, played(b).frames) == (50, 51, 20, 41)
    assert (played(a).touches, played(a).labels) == ((touch,), {"level": 3.0})
    assert (played(b).touches, played(b).labels) == ((), {})
    assert played(cloth).weights.tolist() == [[0.0], [1.0]]
    assert not still.clips


def test_saving_what_was_read_changes_nothing(saved, tmp_path):
    jostle.save(load_scene(saved), tmp_path / "again.glb")
    assert json_of(tmp_path / "again.glb")["nodes"] == json_of(saved)["nodes"]
    assert_alike(load_scene(tmp_path / "again.glb"), passing())


def test_a_member_is_saved_without_the_others(saved, tmp_path):
    jostle.save(jostle.load(f"{saved}#bob"), tmp_path / "bob.glb")
    alone = jostle.load(tmp_path / "bob.glb")
    np.testing.assert_allclose(places(alone), places(passing().cast["bob"]), atol=1e-4)
    assert (tmp_path / "bob.glb").stat().st_size < 0.6 * saved.stat().st_size


def test_a_files_own_axes_and_units_are_undone(avatars):
    scene, path, _ = avatars
    for found, made in zip(load_scene(path).cast.values(), scene.cast.values(), strict=True):
        np.testing.assert_allclose(_skin(found, 0.5), _skin(made, 0.5), atol=1e-4)
        assert list(found.meshes[0].morphs) == list(made.meshes[0].morphs)
        assert found.skeleton.names[declared_roles(found)["head"]] == "Head"


def test_extensions_still_point_at_their_own_things(avatars):
    root = json_of(avatars[1])
    shared = root["extensions"]
    heads = [node for node in root["nodes"] if node["name"].endswith("Head")]
    for name, head, mesh in zip(("CC0", "CC_BY"), heads, root["meshes"], strict=True):
        light = head["extensions"]["KHR_lights_punctual"]["light"]
        assert shared["KHR_lights_punctual"]["lights"][light]["name"] == name
        (mapping,) = mesh["primitives"][0]["extensions"]["KHR_materials_variants"]["mappings"]
        assert shared["KHR_materials_variants"]["variants"][mapping["variants"][0]]["name"] == name
        sheen = root["materials"][mapping["material"]]["extensions"]["KHR_materials_sheen"]
        texture = root["textures"][sheen["sheenColorTexture"]["index"]]
        assert root["images"][texture["source"]]["name"] == name
    assert len({image["bufferView"] for image in root["images"]}) == 1


def test_what_is_lost_is_told_and_licences_stay(avatars, tmp_path):
    _, path, warned = avatars
    assert sum("no VRM avatar" in each for each in warned) == 2
    assert sum("ACME_aim" in each for each in warned) == 2
    root = json_of(path)
    assert root["asset"]["copyright"] == "CC0 makers; CC_BY makers"
    notes = [node["extras"]["jostle"] for node in root["nodes"] if "extras" in node]
    assert [(note["version"], note["member"]["VRM"]) for note in notes] == [
        (1, {"licenseName": "CC0"}),
        (1, {"licenseName": "CC_BY"}),
    ]
    jostle.save(jostle.load(f"{path}#b"), tmp_path / "b.glb")
    asset = json_of(tmp_path / "b.glb")["asset"]
    assert (asset["copyright"], asset["extras"]["VRM"]) == (
        "CC_BY makers",
        notes[1]["member"]["VRM"],
    )


def test_the_validator_finds_no_errors(errors, saved, avatars, tmp_path):  # noqa: F811
    mixed = Scene("x", {"a": bare(walker()), "b": flag(), "c": flag()})
    jostle.save(mixed, tmp_path / "mixed.gltf")
    jostle.save(passing(), tmp_path / "keys.glb", animation_only=True, key_error_mm=1.0)
    paths = [saved, avatars[1], tmp_path / "mixed.gltf", tmp_path / "keys.glb"]
    assert errors(paths) == [set()] * 4


def test_bad_paths_and_empty_scenes_are_refused(saved, tmp_path):
    before = saved.read_bytes()
    for scene, path, cause in (
        (passing(), tmp_path / "x.bvh", "cannot hold a scene"),
        (passing(), tmp_path / "x.vrm", "cannot hold a scene"),
        (Scene("none", {}), tmp_path / "x.glb", "nobody"),
        (load_scene(saved), saved, "input"),
    ):
        with pytest.raises(JostleError, match=cause):
            jostle.save(scene, path)
    assert (list(tmp_path.iterdir()), saved.read_bytes()) == ([], before)


@pytest.mark.filterwarnings("ignore::jostle._core.errors.JostleWarning")
def test_real_characters_survive(data, errors, tmp_path):  # noqa: F811
    names = ("vrm0_godette.vrm", "vrm1_human_male.vrm", "kaykit_barbarian_chibi.glb")
    bodies = {name[:6]: jostle.load(data / "characters" / name) for name in names}
    cast = {k: jostle.retarget(walker(), v, method="direct").character for k, v in bodies.items()}
    jostle.save(Scene("real", cast), tmp_path / "real.glb")
    back = load_scene(tmp_path / "real.glb")
    assert_alike(back, Scene("real", cast))
    for name, found in back.cast.items():
        textures = [mesh.material.texture for mesh in bodies[name].meshes]
        assert [mesh.material.texture for mesh in found.meshes] == textures
    assert errors([tmp_path / "real.glb"]) == [set()]
