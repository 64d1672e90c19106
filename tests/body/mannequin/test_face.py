import igl
import numpy as np
import pytest

from jostle._body.mannequin import LOOKS, PRESETS, Look, mannequin
from jostle._body.parts import skin_of
from jostle._core import quat
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from jostle._motion.face import Mood, ahead, blinks, express

BODY = mannequin()


def expressed(body=BODY, target=None, **mood):
    rest = body.skeleton.rest
    pose = Pose(rest.translations[None], rest.rotations[None])
    pose = express(body, pose, ahead(body) if target is None else target, Mood(**mood))
    return forward_kinematics(body.skeleton, pose[0])


def piece(name, world):
    return skin(next(mesh for mesh in BODY.meshes if mesh.name == name + "Mesh"), world)


def eye_seen(body, world):
    """The colours of the left eye that rays from the front meet first."""
    points = [skin(mesh, world) for mesh in body.meshes]
    firsts = np.cumsum([0, *map(len, points)])
    triangles = np.concatenate([m.triangles + n for m, n in zip(body.meshes, firsts, strict=False)])
    # In millimetres, since libigl lets rays through triangles of very small area.
    points, tree = 1000 * np.concatenate(points), igl.AABB()
    tree.init(points, triangles)
    grid = np.mgrid[-0.04:0.04:40j, -0.04:0.04:40j, 1:1:1j].reshape(3, -1).T
    origins = np.ascontiguousarray(
        1000 * (world.translations[body.humanoid.roles["leftEye"]] + grid)
    )
    hits = tree.intersect_ray_first(points, triangles, origins, np.tile([0, 0, -1.0], (1600, 1)))[0]
    i = [mesh.name for mesh in body.meshes].index("leftEyeMesh")
    vertices = triangles[hits[hits >= 0], 0]
    return body.meshes[i].colours[
        vertices[(vertices >= firsts[i]) & (vertices < firsts[i + 1])] - firsts[i]
    ]


def test_both_eyes_turn_to_a_near_target():
    target = np.array([0.2, 1.5, 1.5])
    world = expressed(target=target)
    for eye in (BODY.humanoid.roles[role] for role in ("leftEye", "rightEye")):
        sight = quat.rotate(world.rotations[eye], [0, 0, 1])
        assert sight == pytest.approx(quat.unit(target - world.translations[eye]), abs=0.01)


def test_eyes_stop_short_of_a_target_behind_them():
    turn = expressed(target=np.array([1.0, 1.63, -3.0])).rotations[BODY.humanoid.roles["leftEye"]]
    assert np.degrees(quat.to_rotvec(turn)) == pytest.approx([0, 21, 0], abs=0.2)


@pytest.mark.parametrize("preset", ["average", "heavy", "cartoon"])
def test_white_and_pupil_show_until_the_lids_shut(preset):
    body = mannequin(PRESETS[preset])
    brightness = eye_seen(body, expressed(body)).mean(axis=1)
    assert (brightness > 0.8).mean() > 0.15
    assert (brightness < 0.02).mean() > 0.1
    assert len(eye_seen(body, expressed(body, lids=1.0))) == 0


def test_moods_move_the_brows_and_the_corners_of_the_mouth():
    def slope(world):
        x, y, _ = piece("rightBrow", world).T
        return y[x.argmax()] - y[x.argmin()]

    def corners(world):
        x, y, _ = piece("mouth", world).T
        return y[x.argmax()] - y[np.abs(x) < 0.002].mean()

    assert slope(expressed(worry=1.0)) > 0.005 > -0.005 > slope(expressed(worry=-1.0))
    assert corners(expressed(smile=1.0)) > 0.005 > -0.001 > corners(expressed(smile=-1.0))
    raised = piece("leftBrow", expressed(brows=1.0)) - piece("leftBrow", expressed())
    assert raised[:, 1].min() > 0.005


def test_a_blink_shuts_the_lids_from_wherever_they_are():
    assert blinks(np.array([0.0, 1.0, 2.0]), [1.0], 0.3) == pytest.approx([0.3, 1.0, 0.3])


def test_materials_share_their_normals_along_every_border():
    meshes = skin_of(BODY).meshes
    assert [m.material.name for m in meshes] == [
        "skin",
        "soles",
        "shoes",
        "hair",
        "top",
        "trousers",
    ]
    positions = np.concatenate([mesh.positions for mesh in meshes])
    both = np.hstack([positions, np.concatenate([mesh.normals for mesh in meshes])])
    assert len(np.unique(both, axis=0)) == len(np.unique(positions, axis=0)) < len(positions)


def test_each_preset_wears_its_own_colours():
    assert len({LOOKS[name].top for name in PRESETS}) == len(PRESETS)
    with pytest.raises(JostleError, match="eyes is 3"):
        Look(eyes=3)
