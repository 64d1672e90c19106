"""Where wrinkles go with no spec, what is taken for cloth, and the weights of a frame."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import jostle
from jostle._api.wrinkles import wrinkle
from jostle._cloth.placement import Spec
from jostle._cloth.surface import surface_of
from jostle._cloth.wardrobe import wardrobe_of
from jostle._core.clip import poses
from jostle._core.mesh import Material
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import morphed, skin
from tests.cloth.sheet import REGION, panel, sheet, spec_file
from tests.io.gltf.test_validator import errors  # noqa: F401
from tests.support.bodies import acted, builtin

RAMP = np.linspace(0.0, 1.0, 21)[:, None]


@pytest.fixture(scope="module")
def bent():
    turns = {"leftLowerLeg": RAMP * (120, 0, 0), "leftLowerArm": RAMP * (0, -90, 0)}
    return wrinkle(acted(builtin("average"), len(RAMP), **turns))


def test_only_cloth_that_the_clip_compresses_is_wrinkled(bent):
    assert bent.regions == ("left_knee_back", "left_knee_front")
    assert [mesh.name for mesh in bent.character.meshes if mesh.morphs] == ["trousers"]
    assert "left out, with too little cloth: left_elbow, right_elbow" in bent.notes


def test_folds_stand_out_from_the_back_of_that_knee(bent):
    character = bent.character
    (mesh,) = (mesh for mesh in character.meshes if mesh.morphs)
    world = forward_kinematics(character.skeleton, character.humanoid.tpose)
    knee = world.translations[character.humanoid.roles["leftLowerLeg"]]
    before = skin(mesh, world)
    moves = (
        skin(morphed(mesh, {("trousers", "jostle_wrinkle_left_knee_back"): 1.0}), world) - before
    )
    size = np.linalg.norm(moves, axis=1)
    assert 0.01 < size.max() < 0.03
    assert before[size.argmax(), 2] < knee[2]
    assert np.linalg.norm(before[size > 0] - knee, axis=1).max() < 0.25
    assert before[size > 0, 0].min() > 0
    assert ((moves * mesh.normals).sum(axis=1) >= 0.9 * size).all()


def test_live_weights_are_the_baked_ones_and_nothing_at_rest(bent):
    clip, skeleton = bent.character.clips["take"], bent.character.skeleton
    live = np.array([bent.weights(poses(skeleton, clip)[frame]) for frame in range(clip.frames)])
    assert tuple(name for _, name in clip.morphed) == bent.targets
    np.testing.assert_allclose(live, clip.weights, atol=1e-6)
    assert 0.8 < live.max() <= 1.0
    assert not bent.weights(skeleton.rest).any()


def test_a_lost_or_misshapen_pose(bent):
    rest = bent.character.skeleton.rest
    assert not bent.weights(Pose(rest.translations, rest.rotations * np.nan)).any()
    with pytest.raises(jostle.JostleError, match=r"the pose has shapes \(3, 3\)"):
        bent.weights(rest[:3])


def test_a_saved_spec_gives_the_same_on_another_export(bent, tmp_path):
    bent.save_spec(tmp_path / "spec.yaml")
    jostle.save(bent._fitted.source, tmp_path / "plain.glb")
    again = wrinkle(jostle.load(tmp_path / "plain.glb"), spec=tmp_path / "spec.yaml")
    assert again._fitted.spec == bent._fitted.spec
    weights = (each.character.clips["take"].weights for each in (again, bent))
    np.testing.assert_allclose(*weights, atol=1e-3)


def test_no_more_than_max_active_even_between_keys(tmp_path):
    # The first wins early on, and the second, which has taller folds in the end, later.
    second = REGION.replace("mid,", "late,") + ", height: 1.5"
    spec = spec_file(tmp_path, f"{REGION}, spread: start", second)
    free, limited = (wrinkle(sheet(), spec=spec, max_active=most) for most in (None, 2))
    every, few = (each.character.clips["squeeze"].weights > 0 for each in (free, limited))
    names = np.array([name for _, name in limited.character.clips["squeeze"].morphed])

    def most(active):
        return max(len(set(names[row])) for row in active[1:] | active[:-1])

    assert (most(every), most(few)) == (4, 2)
    pose = poses(sheet().skeleton, sheet().clips["squeeze"])[8]
    assert np.count_nonzero(limited.weights(pose)) == 2


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("Tops_01_CLOTH", "cloth, by name"),
        ("N00_000_00_Body_00_SKIN", "not cloth, by name"),
        ("Wolf3D_Outfit_Footwear", "not cloth, by name"),
        ("SkinTightSuit", "cloth, by name"),
        ("Ch03_Body", "taken for cloth"),
        ("laptop", "taken for cloth"),
    ],
)
def test_names(name, verdict):
    (note,) = wardrobe_of(surface_of(sheet(panel(name, -0.2, 0.2))), Spec()).notes
    assert note.startswith(verdict)


def test_the_users_word_beats_the_names():
    surface = surface_of(sheet(panel("shirt", -0.2, 0.0), panel("skin", 0.0, 0.2)))
    told = wardrobe_of(surface, Spec(cloth=("SK*",))).is_cloth
    assert told.tolist() == (surface.owners == 1).tolist()
    assert not wardrobe_of(surface, Spec(skin=("shirt",))).is_cloth.any()


@pytest.mark.parametrize("name", ["atlas", "skin"])
def test_one_texture_is_told_apart_by_colour(name):
    body = builtin("average")
    parts = {mesh.name: mesh for mesh in body.meshes}
    image = io.BytesIO()
    Image.fromarray(np.uint8([[[92, 58, 40], [60, 70, 120]]])).save(image, "PNG")
    material = Material(name, (1.0, 1.0, 1.0, 1.0), image.getvalue())
    meshes = tuple(
        replace(m, name="a", material=material, uvs=np.full((len(m.positions), 2), u))
        for m, u in ((parts["skin"], 0.25), (parts["top"], 0.75))
    )
    surface = surface_of(replace(body, meshes=meshes))
    assert wardrobe_of(surface, Spec()).is_cloth.tolist() == (surface.owners == 1).tolist()


@pytest.mark.filterwarnings("ignore::jostle.JostleWarning")
@pytest.mark.parametrize(
    "name", ["characters/rocketbox_male_biped.fbx", "formats/valid_avatar_meshopt.glb"]
)
def test_real_bodies_need_no_spec(name, data, errors, tmp_path):  # noqa: F811
    walked = jostle.retarget(builtin("walk"), jostle.load(data / name), method="direct", end=1.0)
    result = wrinkle(walked)
    assert {"left_knee_back", "right_knee_back", "left_hip"} <= set(result.regions)
    jostle.save(result, tmp_path / "on.glb")
    on, *off = errors([tmp_path / "on.glb", *([data / name] if name.endswith(".glb") else [])])
    assert {code for code, _ in on} <= {code for each in off for code, _ in each}
    clip = jostle.load(tmp_path / "on.glb").clips["walk"]
    (knee,) = (i for i, key in enumerate(clip.morphed) if key[1] == "jostle_wrinkle_left_knee_back")
    assert np.ptp(clip.weights[:, knee]) > 0.3
