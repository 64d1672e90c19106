"""Up the built-in stairs. Times are in seconds."""

import numpy as np

from jostle._body.props.furniture import GOING_M, RISE_M, RISERS, stairs
from jostle._body.props.shapes import UP
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import blurred, during, ease, keyed
from jostle._core.prop import Prop, placed
from jostle._core.skeleton import Pose
from jostle._motion.builtin.on_foot import keep_in_reach, lean, paces, posed, stepped, swung
from jostle._motion.builtin.self_touches import Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.posture import change

_FOOT_M = 1.25  # from where it stands to the first edge
_ANKLE_M = 0.025  # beyond each edge: the heel hangs over, and the toes have room to rise


def climb(body: Character, t: Floats, _: Holds) -> Pose:
    """It walks to the stairs, takes them a step at a time, and stands on the landing."""
    treads = _FOOT_M + _ANKLE_M + GOING_M * np.arange(RISERS)
    landing = treads[-1] + 0.3
    rising = paces(0, 1.72, 0.66, [*treads, landing, landing])
    rising["push_deg"][:-1] = 16.0
    take = stepped(t, np.concatenate([paces(0, 0.55, 0.58, [0.42, _FOOT_M - 0.34]), rising]))
    heights = RISE_M * np.minimum(np.arange(len(rising)) + 1, RISERS)
    take["ankles"][..., 1] += (feet := swung(t, rising, heights))
    for count, (side, off_s, on_s, *_) in enumerate(rising[:-1].tolist()):
        # A foot rises ahead of its swing, to clear the edges.
        share = ease(t, off_s, on_s)
        detour = (0.0, 0.08 + 0.06 * (count == RISERS), -0.15 * (count > 0))
        take["ankles"][:, side] += np.outer(4.0 * share * (1.0 - share), detour)
    # The body rises on a leg only once that is on its stair.
    risen = np.interp(t - 0.16, t, blurred(feet.mean(axis=1), 0.8))
    climbing = during(t, 2.4, 4.2, 0.8)
    take["pelvis"][:, 0, 1] = blurred(take["pelvis"][:, 0, 1], 0.15)  # it dipped for level ground
    take["pelvis"][:, 0] += np.column_stack([0.0 * t, risen, 0.04 * climbing])
    nod = keyed(t, {0.2: 0, 1.2: 16, 2.4: 12, 3.6: 2, 4.6: -4, 5.8: 0})
    lean(take, 9.0 * climbing, 6.0 * climbing, nod, 0.85)
    take["arms"] += change(elbow=20 * climbing, swing=-8 * climbing, spread=2 * climbing)[:, None]
    keep_in_reach(take)
    pose, gone = posed(take), take["pelvis"][:, 0] - take["pelvis"][0, 0]
    gaze = ahead(body, 0.0, -35.0 * during(t, 0.8, 3.4, 0.5)) + gone
    mood = Mood(smile=0.6 * during(t, 4.9, 5.7, 0.6), lids=blinks(t, (0.4, 2.7, 5.2)))
    return express(body, pose, gaze, mood)


def furnish(*_: object) -> dict[str, Prop]:
    return {"stairs": placed(stairs(), (0.0, 0.0, _FOOT_M), quat.about(UP, 180.0))}
