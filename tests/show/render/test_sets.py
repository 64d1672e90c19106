import numpy as np
from PIL import Image

import jostle
from jostle._show.sets import shown_props
from tests.io.figures import stick
from tests.support.boxes import corners, obj_text


def test_a_room_hides_nobody_and_leaves_the_framing_alone(tmp_path):
    body = stick().write(tmp_path / "body.glb")
    (tmp_path / "red.mtl").write_text("newmtl red\nKd 1 0 0\n")
    start = "mtllib red.mtl\nusemtl red\n"
    room = obj_text(inward=True, room=corners((-2, 0, -2), (2, 2.6, 2)))
    ground = obj_text(ground=corners((-300, -1, -300), (300, 0, 300)))
    pictures = []
    for name, text in (("room", room), ("ground", ground)):
        (tmp_path / f"{name}.obj").write_text(start + text)
        options = {"at": 0, "size": (160, 90), "no_labels": True, "elevation": 30}
        path = jostle.render(body, tmp_path / "a.png", world=tmp_path / f"{name}.obj", **options)
        pictures.append(np.asarray(Image.open(path)).astype(int))
    indoors, outdoors = (np.ptp(each, axis=-1) < 30 for each in pictures)  # the figure is grey
    assert 50 < outdoors.sum() < 0.1 * outdoors.size  # the ground reaches behind the eye
    middle = np.s_[:, 65:95]
    assert (indoors[middle] != outdoors[middle]).sum() < 0.1 * outdoors.sum()


def test_a_set_is_flat_shaded_and_sorted_by_what_each_piece_is(tmp_path):
    stools = {f"stool{i}": corners((0.5, 0, 0.3 * i), (0.7, 0.4, 0.3 * i + 0.2)) for i in range(3)}
    far, wall = corners((30, 0, 0), (31, 1, 1)), corners((-2, 0, 1), (2, 3, 1.1))
    (tmp_path / "set.obj").write_text(obj_text(**stools, far=far, wall=wall))
    cast = {"ann": jostle.load(stick().write(tmp_path / "body.glb"))}
    shown = shown_props(jostle.Scene("s", cast, jostle.load_world(tmp_path / "set.obj").props))
    meshes = [mesh for each in shown for mesh in each.prop.meshes]
    assert [len(mesh.triangles) for mesh in meshes] == [36, 12, 12]
    assert [each[2:] for each in shown] == [(True, False), (False, True), (False, False)]
    assert meshes[1].positions[:, 1].max() == 3
    assert all(np.abs(mesh.normals).max(axis=1).min() == 1 for mesh in meshes)
