import igl
import numpy as np
import pytest

import jostle
from jostle._body.parts import Part, skin_of
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._judge.check.bones import bones_of
from jostle._judge.check.clips import check
from jostle._judge.check.rules.joints import joint_angles
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of
from tests.support.bodies import bone_errors_deg, clip_of, degrees_between, joints, world

pytestmark = pytest.mark.filterwarnings("ignore::jostle.JostleWarning")


def test_the_macarena_lands_on_the_fat_man(data, tmp_path):
    dance = jostle.load(data / "motions/cmu_143_35_macarena.bvh")
    man = jostle.load(data / "characters/makehuman_fat_male.glb")
    copy, result = (jostle.retarget(dance, man, method=m) for m in ("direct", "contact"))
    jostle.save(result, tmp_path / "out.glb")
    ours = measure(jostle.load(tmp_path / "out.glb"), direct=copy.character, rate_hz=4).figures
    assert measure(copy.character, rate_hz=4).figures.penetrating.mean > 0.5
    assert ours.penetrating.mean <= 0.02
    assert 0.8 < ours.jerk < 1.25
    findings = check(result.character, dance).findings
    assert [each for each in findings if not each.in_source] == []  # the capture has one glitch
    assert all(touch.kept for touch in result.touches)
    kept = {touch.surface for touch in result.touches if touch.kept}
    assert {"head", "torso"} <= kept
    # At the hips, the performer's hands meet inside its guessed body. That is no touch.
    left, right = joints(result.character, "leftHand", "rightHand")[round(4.9 * 24)]
    assert np.linalg.norm(left - right) > 0.4
    assert any("arm" in surface for surface in kept)


def test_every_kind_of_take_stands_on_some_character_and_every_character_takes_one(data):
    """The whole cross is in benchmarks/every_pair.py."""
    characters = [
        jostle.load(path)
        for path in sorted((data / "characters").iterdir())
        if path.suffix in (".glb", ".vrm") and "fox" not in path.name
    ]
    kinds = {}
    for path in sorted((data / "motions").glob("*.bvh")):
        motion = jostle.load(path)
        kinds.setdefault(motion.skeleton.names, motion)
    motions = list(kinds.values())
    assert len(characters) > len(motions) > 5
    for number, character in enumerate(characters):
        motion = motions[number % len(motions)]
        copy = jostle.retarget(motion, character, method="direct").character
        assert bone_errors_deg(motion, copy).mean() < 3
        result = jostle.retarget(motion, character, end=0.5).character
        head, foot = joints(result, "head", "leftFoot")[0, :, 1] / character.humanoid.height_m
        assert 0.45 < head < 1.1
        assert 0 < foot < 0.35


def test_sign_language_keeps_its_hand_shapes(data):
    signs = jostle.load(data / "motions/sign_isl_thanks_fingers.bvh")
    result = jostle.retarget(signs, jostle.load(data / "characters/makehuman_average_female.glb"))
    assert result.clip.frames == clip_of(signs).frames

    def bends(character):
        """(frames, finger joints): the angle at each knuckle and middle joint."""
        angles = []
        for side in SIDES:
            along = np.diff(joints(character, f"{side}Hand", f"{side}MiddleProximal"), axis=1)[:, 0]
            for name in FINGERS[1:]:
                first, second = np.diff(joints(character, *finger(side, name)), axis=1).swapaxes(
                    0, 1
                )
                angles += [degrees_between(along, first), degrees_between(first, second)]
        return np.transpose(angles)

    error = np.abs(bends(result.character) - bends(signs))
    assert np.ptp(bends(signs), axis=0).max() > 20
    assert error.mean() < 3
    assert np.quantile(error, 0.99) < 15


def test_an_ankle_is_not_rolled_over_to_keep_a_fat_man_s_foot_flat(data):
    rising = jostle.load(data / "motions/cmu_140_08_get_up_from_back.bvh")
    man = jostle.load(data / "characters/makehuman_fat_male.glb")
    result = jostle.retarget(rising, man, end=6).character
    angles = dict(joint_angles(bones_of(take_of(result, None))))
    assert angles["right ankle"]["ankle_side_bend"].max() < 65


def test_an_ankle_on_a_knee_rests_on_it(data):
    sitting = jostle.load(data / "motions/cmu_14_30_sit_ankle_on_knee.bvh")
    man = jostle.load(data / "characters/makehuman_fat_male.glb")
    skin = skin_of(man)
    shin = np.isin(skin.parts, (Part.RIGHT_SHIN, Part.RIGHT_FOOT))
    leg = skin.triangles[
        np.isin(skin.parts[skin.triangles], (Part.LEFT_THIGH, Part.LEFT_SHIN)).all(axis=1)
    ]

    def gap_m(method):
        result = jostle.retarget(sitting, man, method=method, start=16, end=19).character
        posed = skin.posed(world(result)[-10])
        gaps = np.sqrt(igl.point_mesh_squared_distance(posed[shin], posed, leg)[0])
        return np.where(igl.winding_number(posed, leg, posed[shin]) > 0.5, -gaps, gaps).min()

    assert abs(gap_m("contact")) < 0.02 < abs(gap_m("direct"))


def test_the_fox_is_refused(data):
    with pytest.raises(jostle.NotHumanoidError, match=r"fox.*(quadruped|four legs)"):
        jostle.retarget(
            jostle.load("builtin:clap"), jostle.load(data / "characters/fox_nonhumanoid.glb")
        )
