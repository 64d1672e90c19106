import warnings
from contextlib import suppress

import numpy as np
import pytest

import jostle
from jostle._core.errors import FormatError
from jostle._core.topology import area_vectors
from tests.support.boxes import corners, extent, obj_text

TEXT = """# a tile, and an L whose fan would fold over
mtllib two words.mtl
v 0 0 0
v 0 0 1
v 1 0 1 1.0
v 1 0 0
vt 0 0
vn 0 2 0
o Tile
usemtl Material #1
f 1/1/1 2/1/1 3//1
usemtl unknown
f 1 3 \\
  4
g Ell
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
v 0 0 0
v 2 0 0
f -6 -5 -4 -3 -2 -1  # concave
v 9 9 9
l 1 2
"""


@pytest.fixture
def written(tmp_path):
    (tmp_path / "two words.mtl").write_text("newmtl Material #1\nKd 1 0.5 0\n")

    def write(text, encoding="utf-8"):
        (path := tmp_path / "set.obj").write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_groups_are_props_with_their_colours_and_normals(written, ending, encoding):
    props = jostle.load_world(written(TEXT.replace("\n", ending), encoding)).props
    assert list(props) == ["Tile", "Ell"]
    painted, plain = props["Tile"].meshes
    assert painted.material.colour == (1, 0.5, 0, 1)
    assert painted.normals.tolist() == [[0, 1, 0]] * 3
    assert plain.normals is None
    assert plain.positions[plain.triangles[0]].tolist() == [[0, 0, 0], [1, 0, 1], [1, 0, 0]]
    (ell,) = props["Ell"].meshes
    assert np.abs(area_vectors(ell.positions, ell.triangles)).sum() / 2 == pytest.approx(3)


def test_a_name_can_state_the_unit_and_the_up_axis(written):
    path = written(obj_text(a=corners((0, 0, 0), (100, 200, 50))))
    for prop in (
        jostle.load_world(f"{path}#CM,z-up").props["a"],
        jostle.load_prop(f"{path}#z-up,0.01"),
    ):
        np.testing.assert_allclose(extent(prop), [(0, 0, -2), (1, 0.5, 0)], atol=1e-6)
    with pytest.raises(FormatError, match=r"'furlong' is no unit or up axis; .*cm, mm, in, ft"):
        jostle.load_world(f"{path}#furlong")


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("v 0 0 1", "v 0 0", "line 4: '0 0' is not three numbers"),
        ("v 0 0 1", "v 0 nan 1", "line 4: '0 nan 1' is not three usable numbers"),
        ("3//1", "0//1", "line 11: a face has vertex 0, but there are 11"),
        ("3//1", "3//2", "line 11: a face has normal 2, but there are 1"),
        ("3//1", "x", "line 11: 'x' is not the number of a vertex"),
        (" 3//1", "", "line 11: a face needs three corners"),
        ("f -6", "f -11", "line 22: a face has vertex -11"),
        (TEXT, "v 0 0 0", "it has no faces"),
        (TEXT, "version https://git-lfs.github.com", "Git LFS pointer"),
    ],
    ids=range(9),
)
def test_damage_is_named_with_its_line(written, good, bad, cause):
    with pytest.raises(FormatError, match=cause):
        jostle.load_world(written(TEXT.replace(good, bad, 1)))


def test_any_cut_gives_props_or_our_error(written):
    for end in range(0, len(TEXT), 3):
        with suppress(FormatError), warnings.catch_warnings(action="ignore"):
            assert jostle.load_world(written(TEXT[:end])).props


def test_colours_come_only_from_its_own_folder(written, tmp_path):
    written("")
    (path := tmp_path / "inner" / "set.obj").parent.mkdir()
    path.write_text(TEXT.replace("mtllib ", "mtllib ../"))
    with pytest.warns(UserWarning, match="outside the model's folder"):
        assert jostle.load_world(path).props["Tile"].meshes[0].material.colour[2] == 0.8
    assert (
        jostle.load_world(path, allow_outside=True).props["Tile"].meshes[0].material.colour[2] == 0
    )


def test_it_is_no_character(written):
    with pytest.raises(FormatError, match=r"no skeleton.*it can be a set"):
        jostle.load(written(TEXT))
