"""Three people and more. The takes are composed: no capture of three is at hand."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._body.proxy.layout import HAND, SIDE
from jostle._cli.main import main
from jostle._contact.duet.plan import copied_together, plan_together
from jostle._contact.pairing import pair
from jostle._core import quat
from jostle._core.clip import sliced
from jostle._core.scene import Scene
from jostle._core.touch import miss_text
from jostle._core.transform import transformed
from tests.support.bodies import acted, builtin, clip_of, joints, with_only

TRIO = ("child", "average", "heavy")


@cache
def ring(gap_m=0.0):
    """Three who face inwards and hold hands, away from the origin."""
    arms = {
        "leftUpperArm": [0, -30, -45],
        "rightUpperArm": [0, 30, 45],
        "leftHand": [-80, 0, 0],
        "rightHand": [80, 0, 0],
    }
    one = acted(builtin("average"), 8, **arms)
    x, _, z = joints(one, "leftMiddleProximal")[0, 0]
    radius_m = z + (x + gap_m) / np.tan(np.pi / 3)
    one = transformed(one, shift=(0.0, 0.0, -radius_m))
    turns = quat.from_rotvec(np.outer(np.arange(3), [0.0, 2 * np.pi / 3, 0.0]))
    cast = [transformed(one, turn=turn, shift=(2.0, 0.0, 1.0)) for turn in turns]
    return Scene("ring", dict(zip("abc", cast, strict=True)))


def paired(take, names):
    members = zip(take.cast.values(), names, strict=True)
    return [pair(each, clip_of(each), builtin(name), 0.0, skins=True) for each, name in members]


def test_a_ring_keeps_its_hands_and_each_touch_names_its_partner(tmp_path):
    jostle.save(jostle.duet(ring(), [builtin(name) for name in TRIO]), tmp_path / "ring.glb")
    made = jostle.load_scene(tmp_path / "ring.glb")
    for who, clip in enumerate(made.clips.values()):
        held = {(t.limb, t.partner, t.kept) for t in clip.touches if t.surface.endswith("hand")}
        assert held == {
            ("right hand", TRIO[(who + 1) % 3], True),
            ("left hand", TRIO[(who + 2) % 3], True),
        }
    lost = replace(made.touches[0], surface="partner's head", miss_m=0.2, partner="ann")
    assert "20 cm from the head of ann" in miss_text(lost)
    measures = jostle.check(made, source=ring()).measures
    assert (measures["partner_touches_kept"], measures["partner_penetrating"]) == (1.0, 0.0)


def test_each_hand_of_a_ring_is_closed_on_its_own_neighbour():
    closing = plan_together(paired(ring(0.1), TRIO), 0.3).closing
    closed = {way: np.argwhere(shares[0] == 1.0).tolist() for way, shares in closing.items()}
    assert closed == {
        **{(who, (who + 1) % 3): [[1, HAND]] for who in range(3)},
        **{(who, (who + 2) % 3): [[0, HAND + SIDE]] for who in range(3)},
    }


def test_those_who_never_come_near_are_not_compared():
    take = ring()
    far = transformed(take.cast["a"], shift=(6.0, 0.0, 0.0))
    plan = plan_together(paired(replace(take, cast={"far": far, **take.cast}), ("thin", *TRIO)))
    assert plan.groups == [[0], [1, 2, 3]]
    assert {who for way in plan.closing for who in way} == {1, 2, 3}


def test_a_fixed_copy_is_right_wherever_two_are_nearest():
    walker = with_only(builtin("walk"), sliced(clip_of(builtin("walk")), slice(0, 90)))
    path = joints(walker, "hips")[:, 0] * (1, 0, 1)
    still, bodies = acted(builtin("average"), 90, clip_of(walker).fps), ("giant", "child", "giant")
    behind = transformed(still, shift=path[0] - (0, 0, 0.6))
    ahead = transformed(still, shift=path[-1] + (0, 0, 0.6))
    pairings = paired(Scene("take", {"a": behind, "b": walker, "c": ahead}), bodies)
    a, b, c = (
        joints(with_only(builtin(name), clip), "hips")[:, 0, ::2]
        for name, clip in zip(bodies, copied_together(pairings, fixed=True), strict=True)
    )
    assert np.allclose(b[0] - a[0], c[-1] - b[-1], atol=0.05)


def test_the_command_takes_any_number_of_people(tmp_path, capsys):
    take, out = tmp_path / "take.glb", tmp_path / "out.glb"
    jostle.save(ring(), take)
    words = [word for name in TRIO for word in (str(take), f"builtin:{name}")]
    with pytest.raises(SystemExit, match="0"):
        main(["duet", *words, "--method", "direct", "--json", "-o", str(out)])
    assert [member["name"] for member in json.loads(capsys.readouterr().out)["cast"]] == list(TRIO)
    for fewer, message in ((5, "nobody plays it"), (4, "need 3 characters, not 2")):
        with pytest.raises(SystemExit, match="2"):
            main(["duet", *words[:fewer], "-o", str(out)])
        assert message in capsys.readouterr().err
