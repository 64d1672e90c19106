"""The page in real Chromium. Every test also fails on a console error or a request."""

from dataclasses import replace

import numpy as np
import pytest
import yaml

from jostle._core.clip import cut
from jostle._core.skinning import skin
from jostle._core.touch import Touch
from jostle._core.transform import transformed
from jostle._show.viewer.page import Figure, Mark, Notes, Panel, Plot, page
from tests.show.viewer.subjects import FPS, flag, walker, world_at
from tests.show.viewer.tab import opened

MARKUP = "</script><img src=x onerror=alert(1)><!-- 腕"
HALF_TURN = np.array([0.0, 1.0, 0.0, 0.0])


def _written(folder, panels, **options):
    path = folder / "page.html"
    path.write_text(page(panels, **options), "ascii")
    return path.as_uri()


def _turned_giant():
    """It faces and travels along −Z, as a VRM 0.x avatar does."""
    return transformed(walker("giant"), turn=HALF_TURN)


@pytest.fixture(scope="module")
def pair(browser, tmp_path_factory):
    times, body = np.arange(21) / 10, walker()
    late = cut(body.clips["glide"], 1.0)
    first = Panel(
        replace(body, clips={**body.clips, MARKUP: late}),
        MARKUP,
        "glide",
        {MARKUP: Notes(findings=[])},
        figures=[Figure("touches kept", "50%", "bad")],
        findings=[Mark("pop", 1.3, 1.7, "left forearm", "9°", MARKUP, "Smooth it.", worst_s=1.6)],
        touches=[Touch("right hand", "left thigh", 0.204, 0.596, 0.0, True)],
        plots=[Plot("Depth", "cm", times, {"left": np.where(times < 0.25, np.nan, 3 * times)}, 2)],
    )
    panels = [first, Panel(_turned_giant(), "giant")]
    with opened(browser, _written(tmp_path_factory.mktemp("pair"), panels, title=MARKUP)) as tab:
        yield tab


@pytest.fixture
def tab(pair):
    """The shared page, at its first frame and its opening view."""
    pair.press("r", "Home")
    yield pair
    assert pair.problems == []


def _changed(before, after):
    return np.abs(before - after).max(axis=-1) > 40


def _body(picture):
    """Skin and clothes are coloured or dark; the backdrop, floor and shadow are pale greys."""
    body = (np.ptp(picture, axis=-1) > 30) | (picture.max(axis=-1) < 130)
    body[:42] = False  # the label
    return body


def test_scrubbing_and_stepping_land_on_frames(tab):
    tab.scrub(0.51)
    assert tab.state()["time"] == pytest.approx(1.0)
    tab.press("ArrowRight", "Shift+ArrowRight")
    tab.click("Previous frame")
    assert tab.texts(".clock > *") == ["1.50 s", "frame 30"]
    tab.press("End", "ArrowRight")
    assert tab.state()["time"] == pytest.approx(2.0)


def test_joints_agree_with_ours_between_frames_in_slow_motion(tab):
    tab.press("[", "[", "Space")
    tab.until("state.time > 0.07")
    tab.click("Pause")
    state = tab.state()
    tab.press("]", "]")
    assert (state["playing"], state["speed"]) == (False, 0.25)
    for panel, character in enumerate([walker(), _turned_giant()]):
        ours = world_at(character, state["time"]).translations
        np.testing.assert_allclose(tab.joints(panel), ours, atol=2e-4)


def test_skin_agrees_with_ours(tab):
    tab.press("Shift+ArrowRight")
    ours = skin(walker().meshes[0], world_at(walker(), 10 / FPS))
    np.testing.assert_allclose(tab.vertices(0, 0), ours, atol=2e-3)


def test_camera_follows_travel_and_evens_out_heights_and_facing(tab):
    tab.press("End")
    bodies = [_body(tab.picture(panel)) for panel in (0, 1)]
    heights = [np.ptp(np.nonzero(body)[0]) for body in bodies]
    assert heights[0] == pytest.approx(heights[1], rel=0.05)
    for body in bodies:
        assert np.nonzero(body)[1].mean() == pytest.approx(body.shape[1] / 2, abs=15)

    tab.press("Home")  # the raised left arm is on the picture's right, seen from the front
    for body in (_body(tab.picture(panel)) for panel in (0, 1)):
        rows, columns = np.nonzero(body)
        assert columns[rows < rows.min() + 4].mean() > 0.55 * body.shape[1]

    tab.press("End", "h")
    true = [np.ptp(np.nonzero(_body(tab.picture(panel)))[0]) for panel in (0, 1)]
    tab.press("h")
    assert true[0] / true[1] == pytest.approx(1.75 / 2.6, rel=0.08)


@pytest.mark.parametrize("overlay", ["Skeleton", "Proxy"])
def test_an_overlay_is_drawn_on_the_moved_body(tab, overlay):
    tab.press("End")
    plain = tab.picture(1)
    tab.click(overlay)
    drawn = _changed(plain, tab.picture(1))
    tab.click(overlay)
    assert drawn.sum() > 0.05 * _body(plain).sum()
    assert (drawn & _body(plain)).sum() > 0.7 * drawn.sum()


def test_dragging_orbits_and_the_wheel_zooms(tab):
    before, mouse = tab.state()["shot"], tab.page.mouse
    mouse.move(200, 200)
    mouse.down()
    mouse.move(300, 200)
    mouse.up()
    mouse.wheel(0, -200)
    tab.until(f"state.shot.tall < {before['tall']}")
    assert tab.state()["shot"]["azimuth"] == pytest.approx(before["azimuth"] - 0.8)


def test_clicking_a_finding_goes_to_its_frame_and_marks_its_part(tab):
    whole = tab.state()["shot"]["tall"]
    tab.page.locator(".bar.findings").click()
    picture, state = tab.picture(0), tab.state()
    assert state["time"] == pytest.approx(1.6)
    assert state["shot"]["tall"] < 0.6 * whole
    red, green, _ = picture[len(picture) // 2, picture.shape[1] // 2]
    assert red > green + 70
    assert tab.texts(".details p") == ["1.30–1.70 s · 9°", MARKUP, "Smooth it."]


def test_clicking_a_touch_gives_its_line_for_an_edits_file(tab):
    tab.page.locator(".row.touches").click()
    assert tab.state()["time"] == pytest.approx(0.4)
    assert tab.texts(".details code") == [
        "- {limb: right hand, surface: left thigh, start: 0.2, end: 0.6, action: pin}"
    ]
    tab.click("ignore")
    tab.click("Copy")
    tab.page.get_by_text("Copied").wait_for()
    (edit,) = yaml.safe_load(tab.page.evaluate("navigator.clipboard.readText()"))
    assert (edit["start"], edit["end"], edit["action"]) == (0.2, 0.6, "ignore")


def test_a_touch_is_pinned_on_the_body_only_while_it_lasts(tab):
    for key, tags in [("Shift+ArrowRight", ["on left thigh"]), ("t", []), ("t", ["on left thigh"])]:
        tab.press(key)
        tab.until("state.settled")
        assert tab.texts(".pin") == tags
    tab.press("Shift+ArrowRight")
    tab.until("state.settled")
    assert tab.texts(".pin") == []


def test_a_plot_reads_out_its_value_and_leaves_gaps(tab):
    assert tab.texts(".reading") == ["left –"]
    assert tab.page.locator(".curve").get_attribute("d").startswith("M150.0 ")
    tab.press("Shift+ArrowRight")
    assert tab.texts(".reading") == ["left 1.5"]


def test_choosing_a_clip_changes_the_pose_and_the_notes(tab):
    tab.page.get_by_label("Clip").select_option(index=1)
    joints, bars, clean = tab.joints(0), tab.texts(".bar"), tab.texts(".clean")
    tab.page.get_by_label("Clip").select_option(index=0)
    np.testing.assert_allclose(joints, world_at(walker(), 1.0).translations, atol=2e-4)
    assert (bars, clean) == ([], ["No findings"])


def test_names_stay_text(tab):
    assert tab.page.title() == MARKUP
    assert tab.texts(".cell h2") == [MARKUP, "giant"]
    assert tab.texts(".cell option") == ["glide", MARKUP]
    assert tab.page.locator("img").count() == 0


def test_a_narrow_window_holds_everything(tab):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    tab.press("n")
    tab.until("state.settled")
    boxes = [each.bounding_box() for each in tab.page.locator(".window, .deck, .details").all()]
    tab.page.set_viewport_size({"width": 900, "height": 520})
    assert len(boxes) == 4
    for box in boxes:
        assert box["x"] + box["width"] <= 360.5
        assert box["height"] > 80


def test_it_plays_at_once_with_textures_and_morph_targets(visit, tmp_path):
    tab = visit(_written(tmp_path, [Panel(flag(), "flag")]), size=(500, 400), moving=True)
    tab.until("state.playing && state.time > 0.2")
    tab.press("Space")
    width = np.ptp(tab.vertices(0, 0)[:, 0])
    assert width == pytest.approx(0.4 * (1 + tab.state()["time"]), abs=1e-4)
    column = tab.picture(0)[:, 250]
    assert column[len(column) // 3].argmax() == 0
    assert column[2 * len(column) // 3].argmax() == 2


def test_an_ignored_touch_is_shown_as_neither_kept_nor_short(browser, tmp_path):
    ignored = Touch("left hand", "head", 0.2, 0.6, 0.0, False, "ignored")
    with opened(browser, _written(tmp_path, [Panel(walker(), "a", touches=[ignored])])) as tab:
        (row,) = tab.texts(".row.touches.plain")
        assert "ignored" in row
