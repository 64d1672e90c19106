"""MP4 and GIF files, decoded again, and the command that writes them."""

import json
import sys
from fractions import Fraction
from importlib import metadata

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from jostle._cli.main import main
from jostle._core.extras import install_line
from jostle._io.save import save
from jostle._show.render.backdrop import Setting
from jostle._show.render.film import film_of, frames
from jostle._show.render.gif import save_gif
from jostle._show.render.mp4 import save_mp4
from tests.judge.blocks import figure
from tests.show.render.scenes import falling_hand, red_pixels

SIZE = (200, 150)


def _expected(film):
    return np.array(list(frames(film, lambda pixels: pixels[..., :3].astype(int))))


def _decoded(path):
    """(frames, height, width, 3), and each frame's start and then the end, in seconds."""
    if path.suffix == ".gif":
        with Image.open(path) as file:
            read = [
                (np.array(f.convert("RGB")), f.info["duration"])
                for f in ImageSequence.Iterator(file)
            ]
        return np.array([f for f, _ in read]), np.cumsum([0, *(ms for _, ms in read)]) / 1000
    with av.open(path) as file:
        read = [(frame.to_ndarray(format="rgb24"), frame.time) for frame in file.decode(video=0)]
        return np.array([f for f, _ in read]), [*(time for _, time in read), file.duration / 1e6]


def _run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(["render", *map(str, arguments)])
    return ending.value.code


@pytest.fixture
def take(tmp_path):
    save(falling_hand(), tmp_path / "take.glb")
    return tmp_path / "take.glb"


@pytest.mark.parametrize(("write", "name"), [(save_mp4, "a.mp4"), (save_gif, "a.gif")])
@pytest.mark.parametrize("fps", [12, 30])
def test_the_file_holds_the_film_at_its_true_times(tmp_path, write, name, fps):
    film, shares = film_of([falling_hand()], size=SIZE, fps=fps), []
    write(film, tmp_path / name, shares.append)
    (decoded, times), expected = _decoded(tmp_path / name), _expected(film)
    assert decoded.shape == (fps, 150, 200, 3)
    assert times == pytest.approx(np.arange(fps + 1) / fps, abs=0.0051)
    assert np.abs(decoded - expected).mean(axis=(1, 2, 3)).max() < 2.5
    hands = [[red_pixels(frame).mean(axis=0) for frame in each] for each in (decoded, expected)]
    assert np.abs(np.subtract(*hands)).max() < 2  # MP4 keeps colour for 2 by 2 pixels
    assert shares == pytest.approx(np.arange(1, fps + 1) / fps)


def test_an_mp4_is_tagged_h264_with_its_index_first(tmp_path):
    save_mp4(film_of([figure()], size=SIZE, fps=29.97), tmp_path / "a.mp4")
    with av.open(tmp_path / "a.mp4") as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        # In the numbers of ITU-T H.273: BT.709 matrix and primaries, sRGB curve; video range.
        assert (codec.colorspace, codec.color_primaries, codec.color_trc) == (1, 1, 13)
        assert codec.color_range == 1
        assert file.streams.video[0].average_rate == Fraction(30000, 1001)
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize(
    ("colour", "codes"),
    [
        ((255, 255, 255), (235, 128, 128)),
        ((0, 0, 0), (16, 128, 128)),
        ((255, 0, 0), (63, 102, 240)),
        ((0, 0, 255), (32, 240, 118)),
    ],
)
def test_an_mp4_has_the_codes_of_bt709_colour_bars(tmp_path, colour, codes):
    save_mp4(
        film_of([figure()], size=(256, 64), setting=Setting(colour, "none")), tmp_path / "a.mp4"
    )
    with av.open(tmp_path / "a.mp4") as file:
        planes = next(file.decode(video=0)).planes
        assert [bytes(plane)[0] for plane in planes] == pytest.approx(codes, abs=1)


def test_a_gif_loops_keeps_its_background_and_stores_only_changes(tmp_path):
    for name, end_s in (("one.gif", 0.01), ("all.gif", None)):
        options = {"size": SIZE, "end_s": end_s, "setting": Setting((250, 251, 252), "shadow")}
        save_gif(film_of([figure(frames=31)], **options), tmp_path / name)
    with Image.open(tmp_path / "all.gif") as file:
        assert (file.info["loop"], file.n_frames) == (0, 30)
    assert (_decoded(tmp_path / "all.gif")[0][:, :, :5] == (250, 251, 252)).all()
    assert (tmp_path / "all.gif").stat().st_size < (tmp_path / "one.gif").stat().st_size + 1000


@pytest.mark.parametrize(("write", "name"), [(save_mp4, "a.mp4"), (save_gif, "a.gif")])
def test_an_interrupted_film_leaves_the_old_file(tmp_path, write, name):
    def interrupt(share):
        if share > 0.5:
            raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(film_of([falling_hand()], size=SIZE), tmp_path / name, interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["out.mp4", "out.gif"])
def test_the_command_writes_the_span_that_is_asked_for(take, name):
    span = ["--start", 0.2, "--end", 0.8, "--fps", 10, "--speed", 0.5]
    look = ["--size", "320x160", "--background", "102030", "--floor", "none", "--no-labels"]
    assert _run(take, take, "-o", take.with_name(name), *span, *look) == 0
    decoded, times = _decoded(take.with_name(name))
    assert (decoded.shape, times[-1]) == ((12, 160, 320, 3), pytest.approx(1.2))
    assert decoded[5, 0, 0].tolist() == pytest.approx((16, 32, 48), abs=3)


def test_the_command_writes_a_transparent_still_without_hidden_meshes(take):
    output, reds = take.with_name("out.png"), []
    for hidden in ([], ["--hide", "lefthand"]):
        look = ["--size", "201x151", "--background", "transparent", *hidden]
        assert _run(take, "-o", output, "--at", 0.5, *look) == 0
        with Image.open(output) as picture:
            assert (picture.size, picture.mode) == ((201, 151), "RGBA")
            assert picture.getchannel("A").getextrema() == (0, 255)
            reds.append(len(red_pixels(picture)))
    assert reds[0] > reds[1] == 0


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", ["--size", "101x100"], "give --size 102x100"),
        ("a.gif", ["--fps", "60"], "above 50 fps"),
        ("a.gif", ["--background", "transparent"], "only a PNG"),
        ("a.png", ["--background", "sparkly"], "is no colour"),
        ("a.mp4", ["--times", "1"], "--times does not apply to a video"),
        ("a.png", ["--at", "1", "--fps", "9"], "--fps does not apply to a still"),
        ("missing/a.mp4", [], "does not exist"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(take, capsys, name, options, message):
    assert _run(take, "-o", take.parent / name, *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert list(take.parent.iterdir()) == [take]


def test_without_av_an_mp4_gives_the_install_line(take, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert _run(take, "-o", take.with_name("a.mp4")) == 2
    assert "needs the video extra; run pip install" in capsys.readouterr().err
    assert _run(take, "-o", take.with_name("a.gif"), "--size", "64x64") == 0


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        (None, '".[video]" in a checkout of jostle'),
        ({"url": "file:///my%20copy", "dir_info": {}}, 'my copy[video]"'),
        (
            {"url": "file:///copy", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            '"jostle[video] @ git+file:///copy@abc"',
        ),
    ],
)
def test_the_install_line_names_where_this_copy_came_from(tmp_path, monkeypatch, source, ending):
    if source is not None:
        (tmp_path / "direct_url.json").write_text(json.dumps(source))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    assert install_line("video").endswith(ending)


def test_the_morph_cube_changes_shape(data, tmp_path):
    look = ["--size", "96x96", "--background", "blue", "--floor", "none", "--no-labels"]
    assert _run(data / "formats/morph_cube.glb", "-o", tmp_path / "a.gif", "--fps", 5, *look) == 0
    areas = (_decoded(tmp_path / "a.gif")[0][..., 0] > 20).sum(axis=(1, 2))
    assert areas.min() < 0.7 * areas[0]
