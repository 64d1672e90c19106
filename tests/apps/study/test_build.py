"""Building: own videos, the cache, what a file may give away, and the shared camera."""

import json
from fractions import Fraction

import av
import numpy as np
import pytest

from jostle import JostleError, JostleWarning
from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.design.manifest import built
from jostle._apps.study.stimuli.build import build
from jostle._apps.study.stimuli.cache import claimed
from jostle._apps.study.stimuli.framing import Survey, camera_of, framing_of
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.places import database_in
from jostle._apps.study.store.records import Enrolment
from tests.apps.study.analysis.support import run

DESIGN = """\
version: 1
title: <Clips>
consent: Agreed?
tasks: [{name: main, questions: [{name: good, type: yes_no, prompt: "Good?"}]}]
factors: {%s}
stimuli: {%s}
"""
COLOURS = {"secretred": (200, 30, 30), "secretblue": (30, 30, 200)}


def study_of(folder, factors="clip: {levels: [secretred, secretblue]}", stimuli="", make=None):
    stimuli = (make or "make: video, file: $clip.mov") + (stimuli and f", {stimuli}")
    (folder / "design.yaml").write_text(DESIGN % (factors, stimuli), encoding="utf-8")
    return open_study(folder)


def record(path, colour, size=(96, 64), times=range(0, 1000, 100), rotation=0):
    """White in the top left corner, and greener in each frame. Times are in milliseconds."""
    with av.open(str(path), "w") as file:
        file.metadata["title"] = path.stem
        stream = file.add_stream("png", 10, width=size[0], height=size[1], pix_fmt="rgb24")
        stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, time_ms in enumerate(times):
            pixels = np.full((size[1], size[0], 3), np.add(colour, (0, 10 * index, 0)), np.uint8)
            pixels[:16, :16] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


@pytest.fixture
def folder(tmp_path):
    for name, colour in COLOURS.items():
        record(tmp_path / f"{name}.mov", colour)
    return tmp_path


def paths(study, draft=False):
    manifest, place = built(study, draft), study.stimuli_folder(draft)
    return [place / manifest.stimuli[key].file for key in stimuli_of(study.design)]


def pictures(path):
    with av.open(str(path)) as file:
        frames = (f.reformat(format="rgb24", src_colorspace="ITU709") for f in file.decode(video=0))
        return np.array([frame.to_ndarray() for frame in frames], dtype=int)


def test_own_videos_keep_their_pictures_and_lose_their_names(folder, capsys):
    study = study_of(folder)
    status, out, _ = run(capsys, "study", "build", folder, "--json", "--jobs", 2)
    assert (status, json.loads(out)["made"], json.loads(out)["notes"]) == (0, 2, [])
    for path, (name, colour) in zip(paths(study), COLOURS.items(), strict=True):
        assert name.encode() in (folder / f"{name}.mov").read_bytes()
        content = path.read_bytes()
        assert b"secret" not in content + path.name.encode()
        expected = np.add(colour, np.outer(range(10), (0, 10, 0)))
        assert np.abs(pictures(path)[:, 40, 60] - expected).max() <= 4
        # What Safari and Firefox need as well as Chromium.
        assert content.index(b"moov") < content.index(b"mdat")
        with av.open(str(path)) as file:
            codec = file.streams.video[0].codec_context
            assert (codec.name, codec.profile, codec.pix_fmt) == ("h264", "High", "yuv420p")


def test_a_video_whose_tags_are_not_utf_8_is_read_or_refused_for_that(tmp_path):
    path = tmp_path / "cafXX.nut"
    record(path, (200, 30, 30))
    assert b"cafXX" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafXX", b"caf\xe9\xff"))
    study = study_of(tmp_path, "clip: {levels: [cafXX]}", make="make: video, file: $clip.nut")
    if int(av.__version__.partition(".")[0]) < 19:
        with pytest.raises(JostleError, match="its tags are not UTF-8; save it without"):
            build(study, jobs=1)
    else:
        build(study, jobs=1)
        assert len(pictures(*paths(study))) == 10


def test_a_phones_video_is_made_upright_even_and_steady(tmp_path):
    record(tmp_path / "a.mov", (0, 0, 0), (97, 65), (0, 100, 400, 500), rotation=-90)
    study = study_of(tmp_path, "clip: {levels: [a]}", "fps: 10, start: 0.1, seconds: 0.7")
    build(study)
    seen = pictures(*paths(study))
    assert seen.shape == (7, 96, 64, 3)
    assert seen[0, 5, -5].min() > 240
    assert np.rint(seen[:, 60, 20, 1] / 10).tolist() == [1, 1, 1, 2, 3, 3, 3]


def test_videos_that_differ_in_size_or_length_are_reported_and_can_be_evened(folder):
    record(folder / "secretblue.mov", (30, 30, 200), (64, 64), range(0, 500, 100))
    with pytest.warns(JostleWarning):
        notes = build(study_of(folder), jobs=1).notes
    assert [note.rpartition("; ")[2] for note in notes] == ["set `size`", "set `seconds`"]
    study = study_of(folder, stimuli="size: 96x64, seconds: 1")
    assert build(study, jobs=1).notes == ()
    seen = pictures(paths(study)[1])
    assert seen.shape == (10, 64, 96, 3)
    assert (seen[0, 40, 5].max() < 10, seen[0, 40, 48, 2] > 190) == (True, True)


def test_a_factor_that_changes_nothing_is_reported(folder):
    with pytest.warns(JostleWarning, match="every level of clip shows the same video"):
        build(study_of(folder, make="make: video, file: secretred.mov"), jobs=1)


def test_only_what_changed_is_built_again(folder):
    study = study_of(folder)
    build(study, jobs=1)
    red, blue = paths(study)
    (red.parent / "mine.mp4").write_bytes(b"kept")
    assert build(study, jobs=1).made == 0
    record(folder / "secretblue.mov", (0, 0, 90))
    assert build(study, jobs=1).made == 1
    assert (paths(study)[0], blue.exists(), (red.parent / "mine.mp4").exists()) == (red, 0, 1)
    red.write_bytes(red.read_bytes()[:200])
    assert build(study, jobs=1).made == 1
    with pytest.raises(JostleError, match="changed since the build"):
        built(study_of(folder, stimuli="fps: 5"))


def test_an_interrupted_build_carries_on(folder):
    def interrupt(*_):
        raise KeyboardInterrupt

    study = study_of(folder)
    with pytest.raises(KeyboardInterrupt):
        build(study, jobs=1, progress=interrupt)
    with pytest.raises(JostleError, match="not been built"):
        built(study)
    assert build(study, jobs=1).made == 1


def test_a_draft_is_marked_and_never_taken_for_the_real_thing(folder):
    study = study_of(folder)
    review = build(study, draft=True, jobs=1).review
    assert "drafts" in review.read_text(encoding="utf-8")
    assert np.abs(pictures(paths(study, True)[1])[:, 2, 2] - (190, 30, 30)).max() < 30
    with pytest.raises(JostleError, match="only draft stimuli"):
        built(study)


def test_videos_that_people_have_seen_are_not_changed(folder):
    study = study_of(folder)
    build(study, jobs=1)
    before = paths(study)
    study.data_folder.mkdir()
    with Store(database_in(folder), create=True) as store:
        store.record(store.enrol(Enrolment("person", 2, draft=False)).number, 0, [])
    assert build(study, jobs=1).made == 0
    record(folder / "secretblue.mov", (0, 0, 90))
    with pytest.raises(JostleError, match="1 of the stimuli that participants have seen"):
        build(study, jobs=1)
    assert paths(study) == before


def test_nor_are_they_if_the_first_answer_comes_during_a_build(folder):
    study = study_of(folder)
    build(study, jobs=1)
    before = paths(study)
    record(folder / "secretblue.mov", (0, 0, 90))
    study.data_folder.mkdir()
    with Store(database_in(folder), create=True) as store:
        number = store.enrol(Enrolment("person", 2, draft=False)).number
        with pytest.raises(JostleError, match="participants have seen"):
            build(study, jobs=1, progress=lambda *_: store.record(number, 0, []))
    assert paths(study) == before


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, r"line 6: stimuli.file: there is no file secretblue.mov"),
        (b"", "clip secretblue: .*cannot be read as a video"),
        (b"not a video" * 50, "clip secretblue: .*cannot be read as a video"),
    ],
)
def test_a_bad_video_is_named(folder, content, words):
    (folder / "secretblue.mov").unlink()
    if content is not None:
        (folder / "secretblue.mov").write_bytes(content)
    with pytest.raises(JostleError, match=words):
        build(study_of(folder), jobs=1)


def test_a_video_in_other_capitals_or_with_another_ending_is_pointed_out(folder):
    (folder / "secretblue.mov").rename(folder / "SecretBlue.MP4")
    with pytest.raises(JostleError, match=r"rename SecretBlue\.MP4, which is there"):
        build(study_of(folder), jobs=1)


def test_one_build_runs_at_a_time(folder):
    study = study_of(folder)
    with claimed(study, folder), pytest.raises(JostleError, match="already being built"):
        build(study)


def test_one_framing_holds_every_stimulus_and_outlasts_a_small_change():
    def survey(reach_m, angle_deg):
        return Survey(
            np.array([(0, 0, 0), (0, 1.8, 0), (0, 1, reach_m)]), angle_deg, 12, 1.8, reach_m
        )

    surveys = [survey(1, -90), survey(4, -90), survey(4, 60)]
    framing, widest = framing_of(surveys, 1.25, None), 0.0
    for each in surveys:
        camera = camera_of(framing, each.angle_deg, 12)
        seen = (each.points - camera.eye) @ camera.axes.T
        widest = max(widest, np.abs(camera.zoom * seen[:, :2] / seen[:, 2:] / (0.625, 0.5)).max())
    assert (widest, framing.seconds) == (pytest.approx(0.94, abs=0.01), 4)
    assert framing_of([*surveys, survey(4.1, -90)], 1.25, framing).zoom == framing.zoom
    assert framing_of([*surveys, survey(6, -90)], 1.25, framing).target != framing.target
    assert framing_of(surveys[:1], 1.25, framing) == framing_of(surveys[:1], 1.25, None)


def test_pushes_look_alike_until_the_reaction_and_one_level_rebuilds_alone(tmp_path):
    make = "make: push, level: 2, delay_ms: $delay, size: 160x128, fps: 4, seconds: 2.5"
    study = study_of(tmp_path, "delay: {levels: [-300, 0]}", "contact: false", make)
    build(study, jobs=1)
    early, timely = map(pictures, paths(study))
    changed = (np.abs(early - timely).max(axis=3) > 40).sum(axis=(1, 2))
    assert changed[0] == 0
    assert changed[6] > 10 * max(changed[:4].max(), 10)  # until then, the target only sways
    study = study_of(tmp_path, "delay: {levels: [-200, 0]}", "contact: false", make)
    assert build(study, jobs=1).made == 1


def test_wrinkles_change_the_cloth_alone_before_a_grey_that_matches(tmp_path):
    factors = "folds: {levels: [false, true]}, top: {levels: ['#f0f0f0', '#161616']}"
    make = "make: motion, motion: 'builtin:sit_up', wrinkles: $folds, top_colour: $top, cloth: top"
    look = "camera: follow, light: flat, background: matched, angle: 90, size: 400x300"
    study = study_of(tmp_path, factors, f"{look}, start: 1.5, seconds: 1, fps: 1", make)
    build(study, jobs=1)
    white, black, folded, _ = (pictures(path)[0] for path in paths(study))
    rows, columns = np.nonzero(np.abs(white - folded).max(axis=2) > 20)
    assert len(rows) > 20
    assert max(np.ptp(rows), np.ptp(columns)) < 110
    assert np.ptp(white[0, 0]) <= 2
    assert 40 < black[0, 0, 0] < white[0, 0, 0] - 40
    lit = white[white.min(axis=2) > 215]
    assert np.abs(np.diff(lit.mean(axis=0))).max() < 2, "flat light has no tint"


def test_own_mocap_and_characters_are_filmed(tmp_path, data):
    motion, body = data / "motions/cmu_12_01_walk.bvh", data / "characters/cesium_man.glb"
    make = f"make: motion, motion: '{motion}', character: '{body}', method: $how"
    study = study_of(tmp_path, "how: {levels: [source, direct]}", "seconds: 2, fps: 1", make)
    assert build(study, draft=True, jobs=1).notes == ()
    assert all(np.abs(np.diff(pictures(path), axis=0)).max() > 60 for path in paths(study, True))


def test_the_review_page_filters_and_plays(folder, browser):
    page = browser.new_page()
    page.goto(build(study_of(folder), jobs=1).review.as_uri())
    assert page.inner_text("h1") == "Stimuli: <Clips>"
    page.select_option("select", label="secretblue")
    assert page.locator("main figure:visible b").all_inner_texts() == ["secretblue"]
    page.click("#together")
    page.wait_for_function("document.querySelector('dialog video').currentTime > 0")
    assert page.evaluate("document.querySelector('dialog video').videoWidth") == 96


def test_an_outdated_video_stays_if_it_was_edited_or_is_now_footage(folder):
    build(study_of(folder), jobs=1)
    edited, reused = paths(study_of(folder))
    edited.write_bytes(edited.read_bytes() + b"mine")
    footage = f"make: video, file: stimuli/{reused.name}, seconds: $length"
    assert build(study_of(folder, "length: {levels: [0.3, 0.5]}", make=footage), jobs=1).made == 2
    assert (edited.exists(), reused.exists()) == (True, True)
