"""What Python packs into the page."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from jostle import JostleError, JostleWarning
from jostle._body.parts import Part, skin_of
from jostle._core import quat
from jostle._core.skinning import skin
from jostle._show.viewer import page as pages
from jostle._show.viewer.notes import figures_of
from jostle._show.viewer.page import Panel, page
from jostle._show.viewer.places import place_of
from jostle._show.viewer.proxy import proxy_of
from tests.show.viewer.subjects import flag, walker, world_at


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def test_a_body_that_is_shown_twice_is_stored_once():
    once, twice = (data_of(page([Panel(walker(), "a")] * count)) for count in (1, 2))
    assert twice["blobs"] == once["blobs"]


def test_the_page_keeps_the_licence_of_three_js():
    html = page([Panel(flag(), "flag")])
    assert re.search(r"Copyright \(c\) 2010-\d+ three\.js authors\s+Permission is hereby", html)


def test_a_missing_bundle_says_how_to_build_it(monkeypatch, tmp_path):
    monkeypatch.setattr(pages, "_BUNDLE", tmp_path)
    with pytest.raises(JostleError, match=r"was not built.*python viewer/bundle\.py"):
        page([Panel(flag(), "flag")])


def test_a_damaged_texture_is_left_out_with_a_warning():
    with pytest.warns(JostleWarning, match="texture of 'cloth'"):
        data = data_of(page([Panel(flag(b"not an image"), "flag")]))
    assert data["exhibits"][0]["panels"][0]["body"]["meshes"][0]["image"] is None


def test_a_bare_skeleton_is_dressed_and_one_with_no_clip_rests():
    bare = replace(walker(), meshes=(), clips={})
    (panel,) = data_of(page([Panel(bare, "bare")]))["exhibits"][0]["panels"]
    assert panel["body"]["meshes"]
    assert [(clip["name"], clip["frames"]) for clip in panel["clips"]] == [("rest pose", 1)]


def test_the_proxy_lies_on_the_posed_skin():
    from scipy.spatial import KDTree

    body = walker()
    world, proxy = world_at(body, 0.5), proxy_of(body)
    vertices = KDTree(skin_of(body).posed(world))
    assert np.median(vertices.query(skin(proxy.grid, world))[0]) < 0.015
    joints = proxy.probe_joints
    centres = world.translations[joints] + quat.rotate(world.rotations[joints], proxy.probes[:, :3])
    assert np.abs(vertices.query(centres)[0] - proxy.probes[:, 3]).max() < 0.04


@pytest.mark.parametrize("part", Part)
def test_a_part_s_place_is_amid_its_skin(part):
    body = walker()
    world, surface, place = world_at(body, 0.5), skin_of(body), place_of(body, part.label)
    joint = place["joint"]
    point = world.translations[joint] + quat.rotate(world.rotations[joint], np.array(place["at"]))
    own = surface.posed(world)[surface.parts == part]
    assert place["part"] == part
    assert np.linalg.norm(point - (own.min(axis=0) + own.max(axis=0)) / 2) < 0.1


@pytest.mark.parametrize("name", ["left elbow", "leftLowerArm", "left lower arm"])
def test_a_joint_can_be_named_in_words_or_by_role(name):
    assert place_of(walker(), name)["joint"] == walker().humanoid.roles["leftLowerArm"]


def test_figures_never_round_a_fault_away():
    figures = figures_of({"touches_kept": 0.998, "penetrating": 0.001, "foot_slide_cm_s": None})
    assert [figure.value for figure in figures] == ["99%", "1%"]
