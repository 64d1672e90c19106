"""Skin that is weighted to the root, on a body that walks off."""

import warnings
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.parts import Part, skin_of
from jostle._body.stray_weights import with_strays_bound
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from tests.contact.clips.takes import marching, rooted
from tests.support.bodies import world

WALK = marching(metres=3.0)


def on_root(mesh, chosen, share=1.0):
    """With this share of some vertices' weight on a root that the skin did not have."""
    slot, root = len(mesh.bind_joints), np.eye(4)[None].copy()
    root[0, :3, :3] = [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
    stray = share * np.isin(np.arange(len(mesh.bones)), chosen)[:, None]
    return replace(
        mesh,
        bones=np.column_stack([mesh.bones, np.full(len(stray), slot)]),
        weights=np.column_stack([mesh.weights * (1 - stray), stray]),
        bind_joints=np.append(mesh.bind_joints, 0),
        inverse_binds=np.concatenate([mesh.inverse_binds, root]),
    )


def piece(name, corners):
    body = rooted().meshes[0]
    plain = {"normals": None, "uvs": None, "colours": None, "morphs": {}}
    mesh = replace(body, name=name, positions=np.array(corners), triangles=np.array([[0, 1, 2]]))
    return on_root(replace(mesh, bones=body.bones[:3], weights=body.weights[:3], **plain), range(3))


def filed(path, *meshes):
    jostle.save(replace(rooted(), meshes=meshes), path)
    return jostle.load(path)


def at_the_end(character, path):
    """The skin in the last frame of the file that is written."""
    jostle.save(jostle.retarget(WALK, character, method="direct"), path)
    result = jostle.load(path)
    return skin_of(result).posed(world(result)[-1])


@pytest.mark.parametrize("share", [1.0, 0.3, 0.01])
def test_stray_vertices_follow_the_skin_around_them(tmp_path, share):
    body = rooted().meshes[0]
    patch = np.argsort(np.linalg.norm(body.positions - body.positions[700], axis=1))[:25]
    broken = filed(tmp_path / "a.glb", on_root(body, [*patch, 5, 1500, 2500], share))
    with pytest.warns(jostle.JostleWarning, match="vertices.*follow 'Root'"):
        mended = at_the_end(broken, tmp_path / "b.glb")
    right = at_the_end(filed(tmp_path / "c.glb", body), tmp_path / "d.glb")
    assert np.linalg.norm(mended - right, axis=1).max() < (0.02 if share == 1.0 else 1e-4)


@pytest.mark.parametrize("parts", [("LEFT_HAND",), ("LEFT_FOOT", "RIGHT_FOOT")])
def test_a_whole_hand_or_foot_goes_to_its_own_bones(tmp_path, parts):
    body = rooted().meshes[0]
    chosen = np.flatnonzero(np.isin(skin_of(rooted()).parts, [Part[name] for name in parts]))
    broken = filed(tmp_path / "a.glb", on_root(body, chosen[chosen < len(body.bones)]))
    with warnings.catch_warnings(action="ignore"):
        mended = at_the_end(broken, tmp_path / "b.glb")
    right = at_the_end(filed(tmp_path / "c.glb", body), tmp_path / "d.glb")
    assert np.linalg.norm((mended - mended.mean(0)) - (right - right.mean(0)), axis=1).max() < 0.04
    assert mended[:, 1].min() == pytest.approx(right[:, 1].min(), abs=0.02)


def test_vertices_with_no_weights_follow_the_skin_around_them(tmp_path):
    body, path = rooted().meshes[0], tmp_path / "a.glb"
    right = at_the_end(filed(path, body), tmp_path / "d.glb")
    data, mesh = bytearray(path.read_bytes()), jostle.load(path).meshes[0]
    weights = mesh.weights[:, :4].astype("<f4")
    start = data.index(weights[:8].tobytes())
    tip = int(np.argmax(mesh.positions[:, 0]))
    data[start + 16 * tip : start + 16 * tip + 16] = bytes(16)
    (tmp_path / "b.glb").write_bytes(data)
    with pytest.warns(jostle.JostleWarning, match="1 vertices have no weights"):
        broken = jostle.load(tmp_path / "b.glb")
    assert np.linalg.norm(at_the_end(broken, tmp_path / "c.glb") - right, axis=1).max() < 0.005


def test_a_button_goes_along_and_a_pedestal_stays(tmp_path):
    body = rooted().meshes[0]
    at = skin(body, forward_kinematics(rooted().skeleton, rooted().skeleton.rest))
    front = at[np.argmax(at[:, 2] - 10 * np.abs(at[:, 1] - 0.7))]
    button = piece("button", front + 0.01 * np.eye(3))
    pedestal = piece("pedestal", [[0.0, 0, 0], [0.5, 0, 0], [0, 0, -0.5]])
    with pytest.warns(jostle.JostleWarning, match="3 vertices"):
        end = at_the_end(filed(tmp_path / "a.glb", body, button, pedestal), tmp_path / "b.glb")
    assert np.linalg.norm(end[:-6] - end[-6], axis=1).min() < 0.02
    assert np.allclose(end[-3:], pedestal.positions, atol=1e-5)


def test_a_sound_body_is_left_as_it_is():
    body = replace(rooted(), meshes=(on_root(rooted().meshes[0], []),))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert with_strays_bound(body) is body


def test_an_actor_walks_off_with_them(tmp_path):
    broken = filed(tmp_path / "a.glb", on_root(rooted().meshes[0], [5, 1500, 2500]))
    with pytest.warns(jostle.JostleWarning, match="follow 'Root'"):
        actor = jostle.Actor(broken, at=(0, 0, 5))
    posed = forward_kinematics(broken.skeleton, actor.step(0.0))
    assert skin(actor.character.meshes[0], posed)[:, 2].min() > 4.5
