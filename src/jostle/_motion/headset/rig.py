"""Everything that a headset's steps need, made once for a wearer and an avatar."""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np

from jostle._body import armature as slots
from jostle._body.mannequin.landmarks import HEIGHT
from jostle._contact.fit_cache import fit_of
from jostle._contact.slot_tracks import writer_for
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound
from jostle._core.native.calls import chained
from jostle._core.skeleton import Pose
from jostle._core.vec import Record
from jostle._io.swinging import without_skirts
from jostle._motion.actor import gait
from jostle._motion.actor.build import build_of
from jostle._motion.actor.figure import HALF_HIPS_M, LEG_M
from jostle._motion.feet import PITCHES_DEG, sole_of
from jostle._motion.headset import inference, prior
from jostle._motion.headset.build import AVATAR, builds_of
from jostle._motion.headset.cues import CUES
from jostle._motion.headset.footwork import FOOTWORK
from jostle._motion.headset.points import EYES, NAMES, POINTS
from jostle._motion.headset.steering import hold_hands, steer
from jostle._motion.headset.tracking import DEVICES, USUAL_EYES_M, follow_devices
from jostle._motion.headset.wearer import Wearer, body_of, usual_mounts
from jostle._motion.live_rig import LiveRig

_SEATS = {None: inference.EITHER, True: inference.SEATED, False: inference.UNSEATED}
_WIDEST_M, _SLIM_CALF_M = 0.2, 0.07  # the most splay, and the radius that needs none
_LOW, _BEHIND, _OFF_FLOOR = 0.85, 0.25, 0.02  # in legs


class HeadsetRig:
    """Write a frame into `devices` and `bends`, and then call `advance`."""

    def __init__(
        self,
        character: Character,
        wearer: Wearer | None,
        *,
        source_body: Character | None,
        seated: bool | None,
        close_gaps_m: float,
        grip_m: float,
        whole_hands: bool,
        springs: bool,
    ) -> None:
        self.performer = performer = source_body or body_of(wearer)
        self.live = LiveRig(performer, character, {}, whole_hands=whole_hands, springs=springs)
        core = self.live.core
        solver, self.result = core.solver, core.result
        steer(solver[0], close_gaps_m / (HEIGHT if wearer is None else wearer.height_m))

        self.mounts = usual_mounts(grip_m) if wearer is None else wearer.mounts
        self.devices = devices = _devices_of(wearer, self.mounts)
        self.bodies = bodies = np.zeros(1, inference.BODIES)
        wearing, worn = without_skirts(performer), without_skirts(character)
        bodies["builds"], bodies["bends"] = builds_of(wearing, worn), np.nan
        bodies["seat"], self.bends = _SEATS[seated], bodies["bends"][0]
        self._height_m = humanoid_of(worn).height_m
        fit, self.copy = fit_of(wearing, skin=True), solver["copy"].copy()
        bodies["writer"], driven = writer_for(fit.body, fit.armature)
        for field in ("turn", "local"):
            self.copy["performed"][field] = self.copy["pose"][field] = quat.IDENTITY

        self.footwork, self.gait = np.zeros(1, FOOTWORK), gait.new_gait(0)
        self._shoe(worn, solver[0])
        self.eyes_m = float(bodies["builds"]["eye_height"][0, AVATAR]) * self._height_m
        """The avatar's."""

        points, cues, guess = np.zeros(1, POINTS), np.zeros(1, CUES), np.zeros(1, prior.GUESS)
        self.points = points
        state, feet = (bodies, self.copy, points), (self.footwork, self.gait)
        tracks = np.zeros((len(driven), 4)), np.zeros((1, 3))
        given = core.given.rotations, core.given.translations
        start = solver["bend"][0], solver["shift"][0], solver["warm"], core.dt_s
        own = [
            bound(follow_devices, devices, points, cues, self.bends, self.copy),
            bound(inference.guess_body, points, cues, prior.network(), guess),
            bound(inference.pose_bodies, *state, cues, guess),
            bound(inference.step_under, *state, cues, guess, *feet),
            bound(inference.hand_over, *state, *feet, driven, tracks, given, start),
            bound(hold_hands, solver, self.copy, self.footwork),
        ]
        self.advance = chained([*own, *self.live.steps()])

    def reset(self) -> None:
        self.devices["warm"] = False
        if self.live.swinger is not None:
            self.live.swinger.reset()

    def eyes(self) -> Pose:
        """The avatar's, turned as a headset is."""
        pose, build = self.copy["pose"][0], self.bodies["builds"][0, AVATAR]
        at, turn = pose["at"][slots.HEAD], pose["turn"][slots.HEAD]
        at = (at + quat.rotate(turn, build["eyes"][0])) * self._height_m
        return Pose(at, quat.multiply(turn, quat.inverse(self.mounts[NAMES[EYES]].rotations)))

    def posture(self) -> Literal["standing", "crouching", "sitting"]:
        work, feet = self.footwork[0], self.gait[0]["steps"]["feet"]
        x, y, z = work["pelvis"][0]
        if not self.points["dt_s"][0] or y - self.gait["steps"]["heights"].min() > _LOW * LEG_M:
            return "standing"
        ahead = (feet["place"].mean() - complex(z, x)) * np.exp(-1j * work["hips_heading"])
        return "sitting" if ahead.real > _BEHIND * LEG_M else "crouching"

    def planted(self) -> list[bool]:
        """Each foot's being on the floor."""
        hips = self.copy["pose"]["at"][0, [slots.THIGH, slots.THIGH + slots.LIMB]]
        hips = hips * LEG_M / self.bodies["builds"]["leg"][0, AVATAR]
        spans = np.linalg.norm(hips - self.footwork["ankles"][0], axis=1)
        feet = self.gait[0]["steps"]["feet"]
        off = np.maximum(spans - LEG_M, feet["lift"]) > _OFF_FLOOR * LEG_M
        return [bool(self.points["dt_s"][0] and not up) for up in off | (feet["is_up"] > 0)]

    def _shoe(self, avatar: Character, solver: Record) -> None:
        """Give the gait the avatar's own soles, legs and hips."""
        fit, steps = fit_of(avatar, skin=True), self.gait["steps"]
        build, sole = self.bodies["builds"][0, AVATAR], sole_of(fit.body)
        size = LEG_M / build["leg"]
        own = np.array([sole.height_m, sole.advance_m]) * size / fit.armature.height_m
        ankle = size * (build["pelvis_height"] - build["leg"])
        # An upper body's added legs have no skin, and keep the figure's soles.
        if abs(own[0, PITCHES_DEG == 0] - ankle) < 0.1 * LEG_M:
            steps["heights"], steps["advances"] = own
        gait.fit_steps(steps, solver)
        build["slack"] = steps["slack_m"][0] / size
        build["eye_height"] -= build["slack"]
        hips = fit.armature.positions[[slots.THIGH, slots.THIGH + slots.LIMB], 0]
        wider = 0.5 * (hips[0] - hips[1]) * size - HALF_HIPS_M, build_of(solver).calf - _SLIM_CALF_M
        self.footwork["splay"] = np.clip(max(wider), 0.0, _WIDEST_M)
        gait.stand(self.gait[0], 0j, 0.0)


def _devices_of(wearer: Wearer | None, mounts: Mapping[str, Pose]) -> Record:
    devices = np.zeros(1, DEVICES)
    devices["at"] = devices["joints"] = math.nan
    devices["turn"] = devices["to_turn"] = devices["tracks"]["turn"] = quat.IDENTITY
    devices["is_calibrated"] = wearer is not None
    devices["eyes_m"] = USUAL_EYES_M if wearer is None else wearer.eyes_m
    devices["tracks"]["at"][0, EYES, :, 1] = devices["eyes_m"]
    for name, mount in mounts.items():
        row = NAMES.index(name)
        devices["to_point"][0, row], devices["to_turn"][0, row] = (
            mount.translations,
            mount.rotations,
        )
    return devices
