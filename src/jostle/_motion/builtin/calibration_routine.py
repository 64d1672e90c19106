"""The calibration routine: a round of held self-touches, to be watched and copied."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin import mannequin
from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import clip_from_poses
from jostle._core.easing import FPS, during, frame_at
from jostle._core.skeleton import Pose
from jostle._motion import arms, hands
from jostle._motion.builtin.arm_paths import Visit, hanging, perform
from jostle._motion.builtin.arm_placement import Grip, Limb, spot_on
from jostle._motion.builtin.idle import IdlePosture, place_of, stand
from jostle._motion.builtin.self_touches import FLAT_HAND, Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import sole_of
from jostle._motion.posture import change, posture

STEP_S = 4.0
HOLD_S = (1.3, 2.9)
"""Within each step."""


@dataclass(frozen=True, eq=False)
class Place:
    """Where a left palm lies. A right one mirrors it."""

    part: Part
    level: float
    """From 0 at the hip joints to 1 at the shoulder joints; on the head, 0 is at the eyes."""
    outward: tuple[float, float, float]
    pointing: tuple[float, float, float]
    easy: Floats
    detour: Floats


@dataclass(frozen=True, eq=False)
class Step:
    prompt: str
    left: Place | None = None
    right: Place | None = None
    """With neither, the hands meet each other."""


def _flat(**degrees: float) -> Floats:
    return posture(fan=3, oppose=-15, adduct=14, thumb=2, knuckle=6, curl=6, **degrees)


_FORWARD, _OUT = change(swing=10, twist=-24, flex=-8), change(spread=12, elbow=6)
_DOWN = (0.0, -1.0, 0.0)
# fmt: off
_CROWN = Place(
    Part.HEAD, 0.0, (0.15, 1.0, 0.0), (-1.0, 0.2, 0.0),
    _flat(shrug=18, swing=140, spread=40, twist=45, elbow=90, pronate=-50, flex=25),
    change(swing=-10, elbow=-10, twist=-20),
)
_EAR = Place(
    Part.HEAD, 0.08, (1.0, 0.0, 0.1), (-0.1, 0.8, -0.6),
    _flat(shrug=8, swing=90, spread=40, twist=5, elbow=132, pronate=-10, flex=-10),
    change(twist=-18, elbow=-8),
)
_BROW = Place(
    Part.HEAD, 0.09, (0.1, 0.0, 1.0), (-0.9, 0.45, 0.0),
    _flat(shrug=6, hunch=8, swing=95, spread=25, twist=50, elbow=115, pronate=-60, flex=15),
    change(twist=-14, elbow=-14),
)
_NAPE = Place(
    Part.HEAD, 0.06, (0.15, 0.0, -1.0), (-1.0, 0.0, -0.1),
    _flat(shrug=18, hunch=-8, swing=150, spread=55, twist=10, elbow=130, pronate=-20, flex=15),
    change(spread=20, twist=-20, elbow=-14),
)
_CHEST = Place(
    Part.TORSO, 0.74, (0.1, 0.0, 1.0), (-1.0, 0.45, 0.0),
    _flat(hunch=6, swing=20, spread=20, twist=66, elbow=118, flex=10), _FORWARD,
)
_BELLY = Place(
    Part.TORSO, 0.33, (0.25, 0.0, 1.0), (-1.0, -0.15, 0.1),
    _flat(hunch=4, swing=4, spread=18, twist=66, elbow=85, flex=10), _FORWARD,
)
_BELT = Place(
    Part.TORSO, 0.14, (0.25, 0.0, 1.0), (-1.0, -0.55, 0.0),
    _flat(hunch=8, swing=2, spread=12, twist=70, elbow=66, flex=10), _FORWARD,
)
_RIBS = Place(
    Part.TORSO, 0.62, (1.0, 0.0, 0.2), (-0.2, -0.3, 0.9),
    _flat(shrug=10, swing=-35, spread=55, twist=60, elbow=130, flex=10), _OUT,
)
_WAIST = Place(
    Part.TORSO, 0.33, (1.0, 0.0, 0.05), (-0.1, -0.2, 1.0),
    _flat(swing=-32, spread=45, twist=60, elbow=105, pronate=10, flex=-25), _OUT,
)
_HIP = Place(
    Part.TORSO, 0.02, (1.0, 0.0, 0.0), (0.0, -1.0, 0.35),
    _flat(swing=-28, spread=25, twist=35, elbow=68, flex=-20), _OUT,
)
_BACK = Place(
    Part.TORSO, 0.3, (0.75, 0.0, -1.0), (-0.5, -0.85, -0.1),
    _flat(hunch=-10, swing=-50, spread=25, twist=70, elbow=85, pronate=-70, flex=-20),
    change(swing=-12, spread=18, elbow=-12),
)
_SEAT = Place(
    Part.TORSO, 0.02, (0.8, 0.0, -1.0), (-0.3, -1.0, 0.0),
    _flat(hunch=-8, swing=-42, spread=12, twist=40, elbow=55, pronate=-70, flex=-15),
    change(swing=-12, spread=12),
)
_THIGH = Place(
    Part.LEFT_THIGH, -0.2, (0.15, 0.0, 1.0), _DOWN,
    _flat(hunch=8, swing=4, spread=2, twist=50, elbow=30, pronate=40, flex=-5),
    change(swing=14, spread=6),
)
# fmt: on

STEPS = (
    Step("Press your palms together in front of your chest"),
    Step("Hold your hands flat, with the middle fingertips touching end to end"),
    Step("Lay one palm on top of your head", right=_CROWN),
    Step("Lay your palms on the sides of your head", _EAR, _EAR),
    Step("Lay one palm on your forehead, and the other on the back of your head", _NAPE, _BROW),
    Step("Lay your right palm on your chest, and your left on your navel", _BELLY, _CHEST),
    Step("Lay your left palm on your chest, and your right on your belt buckle", _CHEST, _BELT),
    Step("Lay your palms on the sides of your ribs, as high as you can", _RIBS, _RIBS),
    Step("Lay your palms on the sides of your waist, fingers forward", _WAIST, _WAIST),
    Step("Lay your palms on the sides of your hips, elbows bent", _HIP, _HIP),
    Step("Lay your palms on the small of your back", _BACK, _BACK),
    Step("Lay your palms on your back pockets", _SEAT, _SEAT),
    Step("Lay your palms on the fronts of your thighs", _THIGH, _THIGH),
)
DURATION_S = STEP_S * len(STEPS)
HOLDS_S: Holds = tuple((i * STEP_S + HOLD_S[0], i * STEP_S + HOLD_S[1]) for i in range(len(STEPS)))


def demonstration() -> Character:
    """The average body doing every step in turn. Its arms drop between them, so that each can be
    copied on its own."""
    body, t = mannequin(name="calibration"), np.arange(frame_at(DURATION_S) + 1) / FPS
    times = np.arange(frame_at(STEP_S) + 1) / FPS
    standing, limbs, down = hanging(
        body, stand(body, sole_of(body), times, IdlePosture()), IdlePosture()
    )
    names = body.skeleton.names
    left = [i for i, name in enumerate(names) if name.startswith("left") and _is_arm(name)]
    right = [names.index(names[joint].replace("left", "right")) for joint in left]
    places = {place for step in STEPS for place in (step.left, step.right) if place}
    visits = {place: _visit(limbs["left"], standing, down["left"], place) for place in places}
    meetings = (_meeting(standing, times, each) for each in (_palms(body), _fingertips(body)))

    turns = []
    for step in STEPS:
        own = standing.rotations.copy()
        both = None if step.left or step.right else next(meetings)
        for side, joints, place in zip(SIDES, (left, right), (step.left, step.right), strict=True):
            if pose := visits[place] if place else both:
                own[:, joints] = pose.rotations[:, left] * [1.0, *mirror(side)[[0, 0]], 1.0]
        turns.append(own[:-1])
    frames = np.arange(len(t))
    pose = Pose(
        standing.translations[frames % (len(times) - 1)],
        np.concatenate(turns).take(frames, axis=0, mode="wrap"),
    )
    mood = Mood(smile=0.3 + 0.0 * t, lids=blinks(t, tuple(end + 0.5 for _, end in HOLDS_S)))
    clip = clip_from_poses(body.skeleton, express(body, pose, ahead(body), mood), FPS)
    return replace(body, clips={body.name: clip})


def _is_arm(name: str) -> bool:
    return not any(word in name for word in ("Leg", "Foot", "Toes", "Eye", "Lid", "Brow"))


def _visit(limb: Limb, standing: Pose, down: Floats, place: Place) -> Pose:
    hip, shoulder, eye = (
        place_of(limb.body, limb.body.skeleton.rest, f"left{role}")
        for role in ("UpperLeg", "UpperArm", "Eye")
    )
    start = np.array([0.0, place.level * (shoulder[1] - hip[1]), 0.0])
    start[1] += eye[1] if place.part == Part.HEAD else hip[1]
    start[0] = hip[0] * (place.part == Part.LEFT_THIGH)
    spot = spot_on(limb, [place.part], start, place.outward)
    grip = Grip(place.easy, "Palm", spot, FLAT_HAND, place.pointing)
    return perform(limb, standing, down, Visit(grip, 0.3, HOLD_S, STEP_S - 0.15, place.detour))


def _palms(body: Character) -> tuple[Pose, Pose]:
    closed = arms.against_mirror(body, *hands.flat(body), pitch_deg=45.0)
    apart = humanoid_of(body).height_m * np.array([0.06, 0.0, 0.0])
    return arms.moved(body, closed, apart, arms.palm_inwards(45.0, open_deg=10.0)), closed


def _fingertips(body: Character) -> tuple[Pose, Pose]:
    # Palms down, with the fingers pointing across the chest and a little forward.
    inward = quat.from_rotvec(np.radians([0.0, -160.0, 0.0]))
    out_m = -quat.rotate(inward, humanoid_of(body).tips["leftHand"])[0]
    closed = arms.raised(body, body.skeleton.rest, inward, float(out_m), drop=0.3)
    apart = humanoid_of(body).height_m * np.array([0.06, -0.02, 0.02])
    return arms.moved(body, closed, apart, inward), closed


def _meeting(standing: Pose, times_s: Floats, keys: tuple[Pose, Pose]) -> Pose:
    """The left arm rising to the first pose, closing to the second, and going back."""
    closure = during(times_s, *HOLD_S, 0.45)[:, None]
    raised = during(times_s, HOLD_S[0] - 0.2, HOLD_S[1] + 0.2, 0.85)[:, None]
    up = quat.slerp(keys[0].rotations, keys[1].rotations, closure)
    return Pose(standing.translations, quat.slerp(standing.rotations, up, raised))
