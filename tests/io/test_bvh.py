import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from jostle._core import quat
from jostle._core.errors import FormatError, JostleWarning
from jostle._core.transform import with_clip
from jostle._io.bvh.euler import from_euler, to_euler
from jostle._io.bvh.scan import scan_rows
from jostle._io.origin import declared_roles, end_sites, format_name, rescaled
from jostle._io.read import read
from jostle._io.save import save
from tests.io.files import BVH, SPINE, at_rest, played, wiggle

pytestmark = pytest.mark.filterwarnings("error")

HEAD, ROWS = BVH[: BVH.index("0 90 0 0")], BVH[BVH.index("0 90 0 0") :]
ORDERS = list(itertools.permutations(range(3)))


def test_values(reread):
    take = reread(BVH)
    clip = take.clips["take"]
    assert (take.name, format_name(take), declared_roles(take)) == ("take.bvh", "BVH", {})
    assert take.skeleton.names == ("Hips", "Leg", "Spine")
    assert take.skeleton.parents.tolist() == [-1, 0, 0]
    assert (clip.fps, clip.frames) == (120, 3)
    assert_allclose(played(take).translations[1, 1], [1.5 + 5, 91 + 10, 2], atol=1e-5)
    for joint, order, angles in [(0, "ZXY", [15, 25, 35]), (1, "XYZ", [-170, 80, 100])]:
        expected = Rotation.from_euler(order, angles, degrees=True).as_quat()
        assert quat.angle_between(clip.rotations[2, joint], expected) < 1e-6
    assert {j: site.tolist() for j, site in end_sites(take).items()} == {
        1: [0, -40.5, 0],
        2: [0, 20, 0],
    }


DIALECTS = {
    "crlf": BVH.replace("\n", "\r\n"),
    "cr": BVH.replace("\n", "\r"),
    "bom": "\ufeff" + BVH,
    "utf-16": BVH.encode("utf-16"),
    "utf-16 without a mark": BVH.encode("utf-16-le"),
    "tabs": BVH.replace(" ", "\t"),
    "blank lines": "\n" + BVH.replace("\n", " \n\n"),
    "lower case": BVH.lower(),
    "upper case": BVH.upper(),
    "braces on the line": re.sub(r"\n\s*\{", " {", BVH),
    "hierarchy on one line": HEAD.replace("\n", " ") + "\n" + ROWS,
    "exponents": BVH.replace("12.5", "1.25E+1").replace("91", "9.1e1"),
    "decimal commas": BVH.replace(".", ","),
    "comments": "# by hand\n" + BVH.replace("MOTION", "// so far\nMOTION") + "# the end\n",
    "loose colons": BVH.replace("Frames: ", "Frames : ").replace("Time: ", "Time:"),
    "no frame count": BVH.replace("Frames: 3\n", ""),
    "wrapped rows": HEAD + ROWS.replace(" ", "\n"),
    "rows on one line": HEAD + ROWS.replace("\n", " "),
    "padding": BVH + "\x1a\0\0",
    "no last newline": BVH.rstrip(),
}


@pytest.fixture(params=["short", "long"])
def either_parser(request, monkeypatch):
    if request.param == "long":
        monkeypatch.setattr("jostle._io.bvh.text._LONG_BYTES", 0)


def test_the_compiled_parser_agrees_with_python_or_declines():
    for letters in itertools.product(["", *"-+.07eE"], repeat=5):
        word = "".join(letters)
        try:
            expected = [1, float(word)]
        except ValueError:
            assert scan_rows(f"1\t{word}", 2) is None, word
        else:
            found = scan_rows(f"1\t{word}", 2)
            is_extreme = re.search(r"(?i)e[-+]?\d{3}", word)
            assert is_extreme if found is None else found == pytest.approx(expected, 1e-14, 0), word


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_the_same(reread, dialect):
    clean, take = reread(BVH), reread(DIALECTS[dialect])
    assert [name.lower() for name in take.skeleton.names] == ["hips", "leg", "spine"]
    assert take.clips["take"].fps == 120
    assert_allclose(played(take).translations, played(clean).translations)
    assert_allclose(played(take).rotations, played(clean).rotations)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "ascii") for name in ("Bip01 L Thigh", "rig:Leg.L", "Toe End", "End", "MOTION")),
        ("Hüfte", "latin-1"),
        ("épaule", "latin-1"),
        ("左ひざボーン", "shift_jis"),  # one of its bytes is a brace
        ("左ひざ", "utf-8"),
    ],
)
def test_names(reread, name, encoding):
    take = reread(BVH.replace("Leg", name).encode(encoding))
    assert take.skeleton.names == ("Hips", name, "Spine")


def test_names_are_unique_and_cannot_drive_a_terminal(reread):
    take = reread(BVH.replace("Leg", "Hips").replace("Spine", "a\x1b[2Jb"))
    assert take.skeleton.names == ("Hips", "Hips_2", "a [2Jb")


@pytest.mark.parametrize(
    ("printed", "fps"),
    [
        (".0083333", 120),
        ("0.008333", 120),
        ("0.0167", 60),
        ("0.016666", 60),
        ("0.033", 30),
        ("0.0333333351", 30),
        ("0.033367", 30000 / 1001),
        ("0.008342", 120000 / 1001),
        ("0.04", 25),
        ("0.008", 125),
        ("0.013889", 72),
        ("0.033000", 1 / 0.033),
        ("2", 0.5),
    ],
)
def test_rate_is_snapped_only_within_its_digits(reread, printed, fps):
    assert reread(BVH.replace("0.0083333", printed)).clips["take"].fps == pytest.approx(fps, 1e-12)


@pytest.mark.parametrize("declared", [0, 2, 4, 10**11])
def test_rows_outrank_the_frame_count(reread, declared):
    with pytest.warns(JostleWarning, match=f"declares {declared} frames but holds 3"):
        take = reread(BVH.replace("Frames: 3", f"Frames: {declared}"))
    assert take.clips["take"].frames == 3


def test_a_skeleton_without_frames_has_no_clip(reread):
    take = reread(HEAD.replace("Frames: 3", "Frames: 0"))
    assert (len(take.skeleton), len(take.clips)) == (3, 0)


@pytest.mark.parametrize(("hips", "spine"), [("0 90 0", "0 12.5 0"), ("0 0 0", "0 0 0")])
def test_positions_replace_or_add_to_offsets_as_the_bones_show(reread, hips, spine):
    head = HEAD.replace("3 Yrotation", "6 Xposition Yposition Zposition Yrotation")
    take = reread(head + f"{hips} 0 0 0 0 0 0 {spine} 0 0 0\n" * 3)
    assert_allclose(played(take).translations[0], [[0, 90, 0], [10, 85, 0], [0, 102.5, 0]])


def test_a_joint_may_have_fewer_channels(reread):
    head = HEAD.replace("3 Xrotation Yrotation Zrotation", "1 Zrotation")
    take = reread(head.replace("3 Yrotation Xrotation Zrotation", "0") + "0 0 0 0 0 0 90\n" * 3)
    assert_allclose(quat.rotate(played(take).rotations[0, 1], [1, 0, 0]), [0, 1, 0], atol=1e-6)


@pytest.mark.usefixtures("either_parser")
def test_a_long_take_is_whole_and_its_faults_are_placed(reread):
    rows = [f"{frame} 90 0 0 0 {frame % 90}.000000000 0 0 0 0 0 0\n" for frame in range(60_000)]
    head = HEAD.replace("Frames: 3", "Frames: 60000")
    clip = reread(head + "".join(rows)).clips["take"]
    assert_allclose(clip.translations[:, 0, 0], np.arange(60_000))
    assert_allclose(clip.rotations[:, 0, 1], np.sin(np.radians(np.arange(60_000) % 90 / 2)), 1e-6)
    rows[59_000] = "1 2 3\n"
    with pytest.raises(FormatError, match="line 59028: the row has 3 numbers"):
        reread(head + "".join(rows))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BVH.replace("-170", "NaN"), "line 30: value 7 is 'NaN'"),
        (BVH.replace("-170", "-1.#IND"), "line 30: value 7 is '-1.#IND'"),
        (BVH[:-8], "line 30: the row has 9 numbers .* cut short"),
        (BVH.replace("1.5 ", ""), "line 29: the row has 11 numbers but the joints have 12"),
        (HEAD, "declares 3 frames and holds none"),
        (BVH[:150], "the file ends before .* cut short"),
        (BVH.replace("12.5", "inf"), "line 17: expected a number for OFFSET"),
        (BVH.replace("0.0083333", "0"), "line 27: Frame Time is 0"),
        (BVH.replace("3 Xrotation", "3 Wrotation"), "line 9: expected a channel"),
        ("HIERARCHY\n" + "JOINT a {\n" * 2000, "nested joints is over the limit"),
    ],
    ids=lambda value: value if len(value) < 80 else "",
)
@pytest.mark.usefixtures("either_parser")
def test_faults_are_named(reread, text, message):
    with pytest.raises(FormatError, match=f"^take.bvh: .*{message}"):
        reread(text)


@pytest.mark.parametrize("axes", ORDERS)
def test_euler_angles_match_scipy_and_come_back(axes):
    angles = np.random.default_rng(0).uniform(-180, 180, (50, 3))
    angles[:2, 1] = 90, -90
    turns = Rotation.from_euler("".join("XYZ"[a] for a in axes), angles, degrees=True).as_quat()
    assert quat.angle_between(from_euler(angles, axes), turns).max() < 2e-6
    assert quat.angle_between(from_euler(to_euler(turns, axes) % 360, axes), turns).max() < 2e-6


def test_written_angles_do_not_jump_in_a_somersault():
    angles = np.linspace([0, 0, 10], [400, 720, 10], 100)
    assert_allclose(to_euler(from_euler(angles, (2, 0, 1)), (2, 0, 1)), angles, atol=0.01)


def test_a_bvh_is_saved_in_its_own_units_and_orders(reread, tmp_path):
    take = reread(BVH.replace("Leg", "L Leg"))
    metres = rescaled(rescaled(take, 0.5), 0.1)
    assert_allclose(end_sites(metres)[2], [0, 1, 0])
    save(metres, tmp_path / "out.bvh")
    again = read(tmp_path / "out.bvh")
    assert again.skeleton.names == take.skeleton.names
    assert again.clips["out"].fps == 120
    assert_allclose(played(again).translations, played(take).translations, atol=1e-4)
    assert quat.angle_between(played(again).rotations, played(take).rotations).max() < 1e-5
    assert_allclose(end_sites(again)[1], [0, -40.5, 0])
    channels = re.compile("CHANNELS.*")
    assert channels.findall((tmp_path / "out.bvh").read_text()) == channels.findall(BVH)


def test_other_skeletons_are_saved_in_centimetres_from_their_rest(gltf, reread, tmp_path):
    gltf.nodes[SPINE]["name"] = "Lower back"
    body = reread(gltf)
    body = with_clip(body, "move", wiggle(body.skeleton, joints=[1, 2, 3]))
    save(body, tmp_path / "out.bvh")
    again = read(tmp_path / "out.bvh")
    assert again.skeleton.names == ("Armature", "Hips", "Lower_back", "Head")
    assert_allclose(at_rest(again).translations, 100 * at_rest(body).translations[:4], atol=1e-4)
    assert_allclose(played(again).translations, 100 * played(body).translations[:, :4], atol=1e-3)
    save(replace(body, clips={}), tmp_path / "rest.bvh")
    still = played(read(tmp_path / "rest.bvh")).translations
    assert_allclose(still, at_rest(again).translations[None], atol=1e-4)


def test_several_roots_and_odd_names_are_written_as_any_reader_needs(gltf, reread, tmp_path):
    names = ["Rig", "a {b}", "a  b", "MOTION", "End Site", "# 左", "JOINT"]
    gltf.nodes[:] = [{"name": name, "translation": [1, 2, n]} for n, name in enumerate(names)]
    gltf.nodes[0]["children"], gltf.nodes[3]["children"] = [1, 2], [4, 5]
    del gltf.root["scenes"], gltf.root["skins"]
    rig = reread(gltf)
    rig = with_clip(rig, "take", wiggle(rig.skeleton))
    save(rig, tmp_path / "out.bvh")
    text = (tmp_path / "out.bvh").read_text("utf-8")
    assert re.findall(r"(?m)^\s*ROOT (.*)", text) == ["Rig_2"]
    again = reread(text)
    assert again.skeleton.names[1:] == (
        "Rig",
        "a__b_",
        "a__b",
        "MOTION",
        "End_Site",
        "#_左",
        "JOINT",
    )
    assert_allclose(played(again).translations[:, 1:] / 100, played(rig).translations, atol=1e-5)


def test_real_takes_hold_the_frames_that_they_declare(data):
    for path in sorted((data / "motions").glob("*.bvh")):
        declared = int(re.search(r"Frames:\s*(\d+)", path.read_text("latin-1"))[1])
        assert read(path).clips[path.stem].frames == declared, path.name
