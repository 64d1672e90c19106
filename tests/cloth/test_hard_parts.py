"""What wrinkles leave alone: metal, rigid pieces, bare skin, and what the user excludes."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import jostle
from jostle._api.wrinkles import wrinkle
from jostle._cloth.exclusions import excluded
from jostle._cloth.folds import folds_of
from jostle._cloth.parameterisation import Hits
from jostle._cloth.placement import Placement, Spec, Zone
from jostle._cloth.profile import amplitude_table
from jostle._cloth.surface import surface_of
from jostle._cloth.wardrobe import wardrobe_of
from jostle._core.mesh import Material
from tests.cloth.sheet import DEPTH_M, REGION, panel, sheet, spec_file
from tests.support.bodies import builtin

SHIRT = panel("shirt", -0.25, 0.25)
WHITE = (1.0, 1.0, 1.0, 1.0)


def png(*texels):
    image = io.BytesIO()
    Image.fromarray(np.uint8([texels])).save(image, "PNG")
    return image.getvalue()


def on_one_bone(mesh):
    return replace(mesh, weights=np.tile([0.0, 1.0, 0.0], (len(mesh.positions), 1)))


def rises(result, index=0):
    """Where a mesh's vertices are, and how far the whole target moves them."""
    mesh = result.character.meshes[index]
    moves = [morph.positions for key, morph in mesh.morphs.items() if key[1] in result.targets]
    return mesh.positions, np.linalg.norm(sum(moves, 0 * mesh.positions), axis=1)


def assert_flat_right_of(result, edge_m):
    """And that it gets there by a fade: folds are low within a centimetre of the edge."""
    points, rise = rises(result)
    assert rise[points[:, 0] >= edge_m].max() < 1e-4
    assert rise[points[:, 0] >= edge_m - 0.01].max() < 0.1 * rise.max()
    assert rise.max() > 0.015


def edited_gltf(character, folder, *models):
    """Saved, and read again with these for its materials' `pbrMetallicRoughness`."""
    path = folder / "edited.gltf"
    jostle.save(character, path)
    top = json.loads(path.read_text())
    for material, model in zip(top["materials"], models, strict=True):
        material["pbrMetallicRoughness"] = model
    path.write_text(json.dumps(top))
    return jostle.load(path)


@pytest.mark.parametrize("kind", ["weighted", "unskinned", "named"])
def test_a_plate_in_the_cloths_material_stays_and_nothing_comes_through(kind, tmp_path):
    plate = replace(panel("piece", 0.02, 0.2, DEPTH_M + 0.002), material=SHIRT.material)
    plate = {
        "weighted": on_one_bone(plate),
        "unskinned": replace(on_one_bone(plate), rigid=True),
        "named": replace(plate, name="Greave_L"),
    }[kind]
    result = wrinkle(sheet(SHIRT, plate), spec=spec_file(tmp_path, REGION))
    assert not rises(result, 1)[1].any()
    assert_flat_right_of(result, 0.02)
    assert ("left alone, as rigid pieces: piece/shirt" in result.notes) == (kind == "weighted")


def test_a_plate_joined_to_the_cloth_is_told_by_its_rim_and_flat_cloth_on_one_bone_is_not():
    def softness(step_m):
        x, y, _ = SHIRT.positions.T
        is_plate = (np.abs(x) < 0.1) & (np.abs(y) < 0.15)
        weights = np.where(is_plate[:, None], [0.0, 1.0, 0.0], SHIRT.weights)
        points = SHIRT.positions + np.outer(is_plate, [0.0, 0.0, step_m])
        surface = surface_of(sheet(replace(SHIRT, positions=points, weights=weights)))
        return wardrobe_of(surface, Spec()).is_cloth, is_plate[SHIRT.triangles].all(axis=1)

    is_cloth, is_plate = softness(0.3)
    assert is_cloth.tolist() == (~is_plate).tolist()
    assert softness(0.0)[0].all()


def test_a_stud_is_hard_whatever_its_weights():
    stud = replace(panel("shirt", 0.0, 0.002, DEPTH_M + 0.002), name="part")
    surface = surface_of(sheet(SHIRT, stud))
    assert wardrobe_of(surface, Spec()).is_cloth.tolist() == (surface.owners == 0).tolist()


def test_naming_cloth_overrules_only_where_it_can_mean_nothing_else():
    plate = replace(on_one_bone(panel("piece", 0.0, 0.2, 0.21)), material=SHIRT.material)
    surface = surface_of(sheet(SHIRT, plate))
    for pattern, owner in (("shirt", 0), ("piece", 1)):
        is_cloth = wardrobe_of(surface, Spec(cloth=(pattern,))).is_cloth
        assert is_cloth.tolist() == (surface.owners == owner).tolist()


def test_metal_painted_across_triangles_stays(tmp_path):
    # U is x + 0.5, and the transform shifts it: the metal starts at x = 0.03, inside a triangle.
    texture = png(*[[0, 200, 0]] * 63, *[[0, 80, 255]] * 37)
    shift = {"KHR_texture_transform": {"offset": [0.1, 0.0]}}
    model = {"metallicRoughnessTexture": {"index": 0, "extensions": shift}}
    painted = sheet(replace(SHIRT, material=Material("shirt", WHITE, texture)))
    spec = spec_file(tmp_path, REGION)
    result = wrinkle(edited_gltf(painted, tmp_path, model), spec=spec)
    assert_flat_right_of(result, 0.03)
    assert "left alone, as metal: part of shirt" in result.notes
    assert_flat_right_of(wrinkle(result.character, spec=spec), 0.03)


@pytest.mark.parametrize(
    ("name", "model", "other", "is_metal"),
    [
        ("a", {}, {}, False),
        ("a", {}, {"metallicFactor": 0}, False),
        ("a", {"roughnessFactor": 0.5}, {}, False),
        ("a", {"metallicFactor": 1}, {"metallicFactor": 1}, False),
        ("a", {"metallicFactor": 0.5, "roughnessFactor": 0.3}, {"metallicFactor": 0}, False),
        ("coat", {"metallicFactor": 1, "roughnessFactor": 0.3}, {"metallicFactor": 0}, False),
        ("a", {"roughnessFactor": 0.3}, {"metallicFactor": 0}, True),
        ("a", {"metallicFactor": 1}, {"metallicFactor": 0}, True),
        ("a", {"metallicFactor": 1, "roughnessFactor": 0.3}, {}, True),
    ],
)
def test_a_factor_left_at_its_default_is_not_metal(name, model, other, is_metal, tmp_path):
    both = sheet(panel(name, -0.2, 0.0), panel("b", 0.0, 0.2))
    surface = surface_of(edited_gltf(both, tmp_path, model, other))
    assert wardrobe_of(surface, Spec()).is_cloth[surface.owners == 0].all() != is_metal


def test_slack_makes_slight_folds_slight_and_leaves_deep_ones():
    exact = Placement("knee", "middle", 0.3, 0.2, 0.05)
    full, eased = (amplitude_table(folds_of(replace(exact, slack=s)))[:, 0] for s in (0.0, 0.3))
    assert full[10] > 0.25 * full[-1]  # at 5% compression
    assert eased[10] < 0.25 * full[10]
    assert eased[-1] == pytest.approx(full[-1])
    assert (np.diff(eased) > 0).all()


def excluding(folder, text, *regions):
    path = spec_file(folder, *regions)
    path.write_text(f"{path.read_text()}exclude: {text}\n")
    return path


def test_a_zone_and_a_region_are_excluded_and_the_saved_spec_says_so(tmp_path):
    zone = "{joint: middle, from_m: -0.3, to_m: 0.3, around_deg: 50, arc_deg: 90}"
    spec = excluding(tmp_path, f"[oth*, {zone}]", REGION, REGION.replace("mid,", "other,"))
    result = wrinkle(sheet(SHIRT), spec=spec)
    assert result.regions == ("mid",)
    assert {"left out, as told: other", "left alone, as told: part of shirt"} <= set(result.notes)
    assert_flat_right_of(result, DEPTH_M * np.tan(np.radians(5.0)))
    result.save_spec(tmp_path / "saved.yaml")
    assert wrinkle(sheet(SHIRT), spec=tmp_path / "saved.yaml")._fitted.spec == result._fitted.spec


@pytest.mark.parametrize(
    ("what", "below_knee_m"),
    [("leftLowerLeg", (0.0, 0.4)), (Zone("leftLowerLeg", 0.1, 0.2), (0.1, 0.2))],
)
def test_a_shin_is_excluded_by_its_bone_or_in_part(what, below_knee_m):
    surface = surface_of(builtin("average"))
    count = len(surface.triangles)
    is_out = excluded(surface, Spec(exclude=(what,)))(
        Hits(np.arange(count), np.full((count, 3), 1 / 3))
    )
    knee = surface.world.translations[surface.character.humanoid.roles["leftLowerLeg"]]
    x, y, _ = surface.points[surface.triangles[is_out]].mean(axis=1).T
    assert x.min() > 0
    assert (knee[1] - y.max(), knee[1] - y.min()) == pytest.approx(below_knee_m, abs=0.035)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[shrit]", r"line 4: exclude\[0\]: .* no region, .* 'shrit'; nearest: 'shirt'"),
        ("[{joint: midle, from_m: 0, to_m: 1}]", r"exclude\[0\].joint: .*nearest: 'middle'"),
        ("[{joint: low, from_m: 1, to_m: 0}]", r"exclude\[0\].to_m: the zone has no length"),
        ("[{joint: low, from_m: 1}]", r"exclude\[0\].to_m: it is missing; give metres"),
        ("[{joint: low, from_m: 0, to: 1}]", r"exclude\[0\].to: .* no such key; nearest: 'to_m'"),
        ("shirt", "give a list of names or zones"),
        ("[shirt]", r"no cloth .*left alone, as told: shirt.*exclude less"),
    ],
)
def test_a_wrong_exclusion(text, message, tmp_path):
    with pytest.raises(jostle.JostleError, match=message):
        wrinkle(sheet(SHIRT), spec=excluding(tmp_path, text, REGION))


def test_a_wrong_name_to_exclude_without_a_spec(tmp_path):
    with pytest.raises(jostle.JostleError, match=r"exclude.*'sleve'; nearest: 'sleeve'"):
        wrinkle(sheet(), spec=spec_file(tmp_path, REGION), exclude="sleve")


def in_one_skin(names, material, us):
    """Some of the mannequin's meshes, with nothing in their names, at these places of a texture."""
    body = builtin("average")
    parts = {mesh.name: mesh for mesh in body.meshes}
    meshes = (
        replace(m, name="a", material=material, colours=None, uvs=np.full((len(m.positions), 2), u))
        for m, u in zip(map(parts.get, names), us, strict=True)
    )
    return replace(body, meshes=tuple(meshes))


@pytest.mark.parametrize("texture", [None, png([60, 150, 60], [60, 70, 120])], ids=["plain", "orc"])
def test_clothes_in_a_material_called_skin_are_found(texture):
    figure = in_one_skin(
        ["skin", "top", "trousers"], Material("skin", WHITE, texture), [0, 0.7, 0.7]
    )
    skin, *clothes = figure.meshes
    loose = (replace(mesh, positions=mesh.positions + 0.001) for mesh in clothes)
    surface = surface_of(replace(figure, meshes=(skin, *loose)))
    is_cloth = wardrobe_of(surface, Spec()).is_cloth
    assert is_cloth[surface.owners > 0].mean() > 0.99
    assert not is_cloth[surface.owners == 0].any()


def test_a_figure_whose_skin_is_painted_in_the_engine_folds_but_for_head_and_hands(data):
    surface = surface_of(jostle.load(data / "characters/kenney_large_male.fbx"))
    is_cloth = wardrobe_of(surface, Spec()).is_cloth
    at = {r: surface.world.translations[j] for r, j in surface.character.humanoid.roles.items()}
    x, y, _ = np.abs(surface.points[surface.triangles].mean(axis=1).T)
    assert is_cloth[np.abs(y - at["leftLowerLeg"][1]) < 0.2 * at["leftLowerLeg"][1]].all()
    assert not is_cloth[(y > 1.05 * at["head"][1]) | (x > 1.05 * at["leftHand"][0])].any()


def test_a_naked_body_is_refused_with_its_cause():
    naked = in_one_skin(["skin"], Material("skin", (0.72, 0.5, 0.36, 1.0)), [0])
    with pytest.raises(jostle.JostleError, match=r"no cloth .*\(bare, being .* plain skin: a/skin"):
        wrinkle(naked)
