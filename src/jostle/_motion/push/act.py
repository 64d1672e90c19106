"""A push: an actor shoves a body that is not there, and is recorded."""

import numpy as np

from jostle._body.proxy.layout import TORSO
from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.directions import way_of
from jostle._core.easing import FPS, frame_at, least_jerk
from jostle._core.errors import JostleError, arg
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.gestures.shoving import BESIDE_M
from jostle._motion.actor.recorder import Recorder
from jostle._motion.push.aim import atlas_of, check_place, usual_height
from jostle._motion.push.common import check_angle, labelled, level_asked, settle
from jostle._motion.push.shove import Stroke

# For an adult, in seconds from the contact.
_BEFORE_S, _AFTER_S = 1.25, 2.1
_WINDING_S = 1.2
_FOLLOWING_S = 0.3  # and up to a third longer for a light push
_WIDE = 0.3  # of an arm, from the trunk to a hand that passes it
_LOWEST = 0.55  # of its shoulder's height


@checked
def act(
    character: Character,
    *,
    level: float,
    direction_deg: float = 0.0,
    hand: str = "right",
    aim: str | None = None,
    springs: bool = True,
) -> Character:
    """The character with a new default clip, in which it pushes. The clip is labelled `level`.

    Args:
        character: Any humanoid, skinned or bare.
        level: From 1 (very light) to 5 (very heavy); fractions will do.
        direction_deg: The way that it faces and pushes: 0 is +Z, and 90 is +X.
        hand: "left", "right" or "both".
        aim: A place such as "belly", on a body like its own. By default the shoulder.
        springs: As for `retarget`.

    Raises:
        JostleError: It is no humanoid, or an argument is out of range.
    """
    level = level_asked(character, level, None, None)
    check_angle("direction_deg", direction_deg)
    check_place("aim", aim)
    actor = Actor(character, heading_deg=direction_deg, springs=springs)
    stroke, along = Stroke(actor, level, hand), way_of(direction_deg)
    aside_m, height_m = stroke.shoulder_m[0], stroke.shoulder_m[1] - 0.06 * stroke.arm_m
    if aim is not None:
        height_m = usual_height(character, aim)
    if height_m < _LOWEST * stroke.shoulder_m[1]:
        raise JostleError(
            f"{character.name}: {arg('aim', aim)} is too low to shove; aim from the hips up"
        )
    aside_m = BESIDE_M * stroke.size if hand == "both" else aside_m
    aside_m = max(aside_m, _beside_the_trunk_m(character, stroke, height_m))
    signs = [1.0 if side == "left" else -1.0 for side in stroke.sides]
    skin = stroke.reach_m * along + np.outer(signs, aside_m * way_of(direction_deg + 90.0))
    skin[:, 1], facing = height_m, np.tile(along, (len(signs), 1))

    recorder = Recorder(actor.character, fps=FPS)
    looking = Activity(look_at=3.0 * stroke.reach_m * along + actor.eyes)
    following_s = _FOLLOWING_S * (4.0 - stroke.effort) / 3.0
    settle(actor)
    for frame in range(-frame_at(_BEFORE_S * stroke.pace), frame_at(_AFTER_S * stroke.pace) + 1):
        t, activity = frame / (FPS * stroke.pace), looking
        if t > -_WINDING_S:
            gone = stroke.follows_m * least_jerk(np.array(t / following_s)) * along
            activity = stroke.activity(looking, -frame / FPS, skin + gone, facing, along)
        recorder.add(actor.step(1.0 / FPS, activity))
    return labelled(actor.character, f"push_{level:.3g}", recorder.clip(), level)


def _beside_the_trunk_m(character: Character, stroke: Stroke, up_m: float) -> float:
    """How far out a stroke must go to pass a trunk that is much wider than its shoulders, or 0."""
    atlas = atlas_of(character)
    points = atlas.grid(TORSO)[0] * atlas.armature.height_m
    half_m = float(points[np.argsort(np.abs(points[:, 1] - up_m))[:100], 0].max())
    is_wide = half_m > stroke.shoulder_m[0] + 0.5 * _WIDE * stroke.arm_m
    return half_m + _WIDE * stroke.arm_m if is_wide else 0.0
