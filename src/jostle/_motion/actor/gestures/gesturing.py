"""The layer of gestures and gaze: its state, made and told what to do."""

import math
import struct

import numpy as np

from jostle._body.places import Atlas
from jostle._body.proxy.layout import TORSO
from jostle._body.roles import arm
from jostle._contact.fit_cache import fit_of
from jostle._core.character import humanoid_of
from jostle._core.compiled import bound
from jostle._core.errors import JostleError
from jostle._core.skeleton import forward_kinematics
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity, Gesture
from jostle._motion.actor.figure import performer
from jostle._motion.actor.gestures.arm_angles import model
from jostle._motion.actor.gestures.arms import arm_lags, move_arms
from jostle._motion.actor.gestures.expression import EXPRESSION, express
from jostle._motion.actor.gestures.features import features_step
from jostle._motion.actor.gestures.gaze import GAZE, bend_spine
from jostle._motion.actor.gestures.mouth import MESH
from jostle._motion.actor.gestures.repertoire import GESTURES
from jostle._motion.actor.gestures.schedule import DOING, GESTURING, MOST_GESTURES, Going
from jostle._motion.actor.gestures.strokes import NOBODY
from jostle._motion.actor.gestures.tables import tables
from jostle._motion.actor.gestures.trunk import set_channels, trunk_lags
from jostle._motion.actor.gestures.turns import EITHER, ORDER
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.face import JOINTS

_NUMBERS = {name: k for k, name in enumerate(GESTURES)}
_SIDES = {None: EITHER, "left": 0, "right": 1}
_NOWHERE = (0.0, 0.0, 0.0)
# Much quicker than a field at a time.
_write_order, _write_look = struct.Struct("qq8d???").pack_into, struct.Struct("?3d").pack_into


class Gesturing:
    """The layer that gestures, looks and makes faces."""

    def __init__(self, cast: Cast) -> None:
        self._cast, states, gazes = cast, np.zeros(1, GESTURING), np.zeros(1, GAZE)
        state, travel, carriage = states[0], cast.gait["travel"], cast.gait["carriage"]
        state["turns"]["asked_s"], state["tracks"]["owner"] = -math.inf, NOBODY
        state["tracks"]["lags"][:DOING], state["tracks"]["lags"][DOING:] = arm_lags(), trunk_lags()
        state["build"] = _build_of(cast)
        self._count, self._reaches = states["count"], state["reaches"]
        self._orders, self._gaze = state["orders"].view(np.uint8).data, gazes.view(np.uint8).data
        going = Going(
            travel["place"], travel["heading"][0], carriage["going"][0], carriage["alarm"][0]
        )
        faces = _new_face(cast)
        self.steps = {
            Order.CHANNELS: bound(set_channels, cast.figure, states, going, tables()),
            Order.BENDS: bound(bend_spine, cast.figure, states, gazes, going, tables()),
            Order.ARMS: bound(move_arms, cast.figure, states, going, tables()),
            Order.BLEND: bound(express, cast.figure, states, gazes, faces, tables()),
        }
        if step := features_step(cast, faces["shown"][0]):
            self.steps[Order.CHARACTER] = step

    def give(self, activity: Activity) -> None:
        cast, gestures, look_at = self._cast, activity.gestures, activity.look_at
        if not isinstance(gestures, tuple | list) or len(gestures) > MOST_GESTURES:
            raise JostleError(
                f"{cast.character.name}: gestures is {gestures!r:.60}; give a list of up to "
                f"{MOST_GESTURES}, such as [Gesture('wave')]"
            )
        for k, gesture in enumerate(gestures):
            self._order(k, gesture)
        self._count[0] = len(gestures)
        self._reaches[0] = activity.left_hand is not None
        self._reaches[1] = activity.right_hand is not None
        point = _NOWHERE if look_at is None else cast.seen(look_at)
        _write_look(self._gaze, 0, look_at is not None, *point)

    def _order(self, k: int, gesture: Gesture) -> None:
        cast = self._cast
        try:
            aim, at, in_s = gesture.aim, gesture.at, gesture.resolves_in_s
            _write_order(
                self._orders,
                k * ORDER.itemsize,
                _NUMBERS[gesture.name],
                _SIDES[gesture.side],
                gesture.intensity,
                math.inf if in_s is None else in_s / cast.pace,
                *(_NOWHERE if aim is None else cast.seen(aim)),
                *(_NOWHERE if at is None else cast.seen(at)),
                aim is not None,
                at is not None,
                gesture.quiet,
            )
        except (AttributeError, KeyError):
            fault = f"{gesture!r:.60} is not a gesture; give one such as Gesture('wave')"
            if isinstance(gesture, Gesture):
                fault = f"there is no gesture {gesture.name!r}; choose {', '.join(GESTURES)}"
            raise JostleError(f"{cast.character.name}: {fault}") from None


def _new_face(cast: Cast) -> Record:
    faces, random = np.zeros(1, EXPRESSION), np.random.default_rng(abs(cast.seed))
    faces["joints"] = [*map(performer().skeleton.names.index, JOINTS)]
    faces["bends_mouth"] = not any(mesh == MESH for mesh, _ in cast.morphs)
    faces["random"], faces["blink_s"] = random.integers(1, 2**31 - 1), -math.inf
    faces["next_blink_s"] = random.uniform(0.5, 4.0)
    return faces


def _build_of(cast: Cast) -> tuple[float, ...]:
    humanoid = humanoid_of(cast.character)
    at = forward_kinematics(cast.character.skeleton, humanoid.tpose).translations / cast.size
    shoulder, elbow, wrist = (at[humanoid.roles[role]] for role in arm("left")[1:])
    arm_m = math.dist(shoulder, elbow) + math.dist(elbow, wrist)
    # A rig without eyes has them part of the way up its head.
    head_m = at[humanoid.roles["head"], 1]
    eyes_m = head_m + 0.4 * (humanoid.height_m / cast.size - head_m)
    if "leftEye" in humanoid.roles:
        eyes_m = at[humanoid.roles["leftEye"], 1]
    out_m = 0.5 * math.dist(shoulder, at[humanoid.roles["rightUpperArm"]])
    arm_share, broader_m = arm_m / model().arm_m("left"), out_m - model().at("leftUpperArm")[0]
    return shoulder[1], eyes_m, arm_share, broader_m, _stoutness(cast)


def _stoutness(cast: Cast) -> float:
    fit = fit_of(cast.character, skin=True)
    trunk = Atlas(fit.body, fit.armature, fit.proxy).grid(TORSO)[0] * fit.armature.height_m
    return float(np.interp(np.ptp(trunk[:, 2]) / cast.size, (0.5, 1.3), (0.0, 1.0)))
