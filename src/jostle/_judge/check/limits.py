"""The limits file: how large a fault may be, and what it counts as."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, model_validator

from jostle._core.errors import worded
from jostle._core.mesh_patterns import matches
from jostle._io.atomic import FilePath
from jostle._io.authored_yaml import Place, Strict, nearest, read_authored
from jostle._judge.check import joint_ranges
from jostle._judge.furniture.gaps import INSIDE_H
from jostle._judge.furniture.touches import GRIPPED_H
from jostle._judge.measures.burial import BURIED_H
from jostle._judge.measures.gaps import KEPT_H
from jostle._judge.measures.touches import LOST_S

Percent: TypeAlias = Annotated[
    float, Field(gt=0, le=100, description="a percentage of body height, over 0 and up to 100")
]
Depth: TypeAlias = Annotated[
    float, Field(ge=0.5, le=100, description="a percentage of body height, from 0.5 to 100")
]
Seconds: TypeAlias = Annotated[float, Field(ge=0, le=3600, description="seconds, from 0 to 3600")]
Degrees: TypeAlias = Annotated[float, Field(ge=0, le=360, description="degrees, from 0 to 360")]


class _Section(Strict):
    @model_validator(mode="before")
    @classmethod
    def _as_people_write(cls, value: object) -> object:
        """A heading may have nothing under it, and a list of one name needs no brackets."""
        if not isinstance(value, dict):
            return {} if value is None else value
        value = dict(value)
        for key, field in cls.model_fields.items():
            if isinstance(field.default, dict | tuple) and value.get(key, "") is None:
                del value[key]
            elif isinstance(field.default, tuple) and isinstance(value.get(key), str):
                value[key] = [value[key]]
        return value


class Rule(_Section):
    level: Literal["error", "warning", "off"] = Field(
        default="error", description="error, warning or off"
    )

    @model_validator(mode="before")
    @classmethod
    def _spelt_short(cls, value: object) -> object:
        """`pop: off` stands for `pop: {level: off}`, which YAML 1.1 tools write back as false."""
        value = {"level": value} if isinstance(value, str) else value
        if isinstance(value, dict) and isinstance(level := value.get("level"), str):
            level = "off" if level.lower() == "false" else level.lower()
            return {**value, "level": level}
        return value


class ArmInBody(Rule):
    """A hand or forearm inside the torso, the head or a leg."""

    depth_percent: Depth = 1.5
    duration_s: Seconds = 0.05


class ArmInArm(Rule):
    """A hand or forearm through the other forearm."""

    depth_percent: Depth = 1.0
    duration_s: Seconds = 0.1


class LegInLeg(Rule):
    """One leg inside the other."""

    depth_percent: Depth = 1.5
    duration_s: Seconds = 0.05


class LimbBuried(Rule):
    """An upper arm or a leg sunk in the torso, the head or the opposite limb."""

    depth_percent: float = Field(
        default=100 * BURIED_H,
        ge=1,
        le=100,
        description="a percentage of body height, from 1 to 100",
    )
    duration_s: Seconds = 0.1


class InPartner(Rule):
    """In a scene, any part inside another character's torso, head or legs."""

    depth_percent: Depth = 1.5
    duration_s: Seconds = 0.05


class InSet(Rule):
    """Any part inside a prop, or a hand inside one that moves."""

    depth_percent: Depth = 100 * INSIDE_H
    held_depth_percent: Percent = 100 * GRIPPED_H
    duration_s: Seconds = LOST_S


class SetTouchLost(Rule):
    """A seat, back, knee, foot, elbow or hand that misses a prop that the source's touches."""

    gap_percent: Depth = 100 * KEPT_H
    duration_s: Seconds = LOST_S


class TouchLost(Rule):
    """A hand that misses what it touches in the source."""

    gap_percent: Depth = 100 * KEPT_H
    duration_s: Seconds = LOST_S


class TouchMoved(Rule):
    """A touch that lands on the same part as in the source, but elsewhere."""

    distance_percent: Percent = 8.0
    duration_s: Seconds = 0.3
    face_deg: Degrees = 30.0


class HandWanders(Rule):
    """A hand that moves within a second in which the source's rests."""

    distance_percent: Percent = 3.0


class FootSlide(Rule):
    """A planted foot that moves over the floor, or the prop that it stands on."""

    distance_percent: Percent = 2.5


class FootFloating(Rule):
    """A foot that stands above the floor, or the prop under it."""

    height_percent: Percent = 1.5


class FootSunken(Rule):
    """A foot under the floor."""

    depth_percent: Percent = 1.5
    duration_s: Seconds = 0.1


class BodySunken(Rule):
    """Any other part under the floor, but not hair or a skirt."""

    depth_percent: Percent = 3.0
    duration_s: Seconds = 0.1


class BodyHovering(Rule):
    """A body that stays in the air, with no jump, stair or seat to explain it."""

    height_percent: Percent = 4.0
    duration_s: Seconds = 0.3


class OffBalance(Rule):
    """A body on the move whose weight stays outside its feet, and which does not fall."""

    distance_percent: Percent = 12.0


class SkinTorn(Rule):
    """An edge of the skin that stretches into a spike."""

    stretch_percent: Percent = 25.0


class SkinLeft(Rule):
    """Skin that stays behind when the body or a limb moves."""

    distance_percent: Percent = 10.0


class MotionLost(Rule):
    """A bend or twist of the source that is missing, backwards or flipped."""

    angle_deg: Degrees = 20.0


class Pop(Rule):
    """A jump from one frame to the next that the motion around it does not lead to."""

    angle_deg: Degrees = 12.0
    distance_percent: Percent = 2.0


class Jitter(Rule):
    """A lasting shake, faster than a performer moves."""

    amplitude_percent: Percent = 0.25
    duration_s: Seconds = 0.25


class JointLimit(Rule):
    """A joint bent or twisted further than a body can."""

    duration_s: Seconds = 0.05
    ranges_deg: dict[str, Degrees] = Field(
        default={}, description="lines of `movement: degrees`, to 360"
    )


Accepted: TypeAlias = Annotated[
    float, Field(gt=0, lt=100, description="a percentage of viewers, between 0 and 100")
]


class PushRule(Rule):
    accepted_percent: Accepted = 65.0


class PushTiming(PushRule):
    """In a scene, a reaction so early or late that fewer viewers accept it."""

    accepted_percent: Accepted = 50.0


class PushForce(PushRule):
    """In a scene, a reaction so much harder or softer than its push that fewer accept it."""


class PushAngle(PushRule):
    """In a scene, a reaction so far off the line of its push that fewer accept it."""


class Rules(_Section):
    arm_in_body: ArmInBody = ArmInBody()
    arm_in_arm: ArmInArm = ArmInArm()
    leg_in_leg: LegInLeg = LegInLeg()
    limb_buried: LimbBuried = LimbBuried()
    in_partner: InPartner = InPartner()
    in_set: InSet = InSet()
    set_touch_lost: SetTouchLost = SetTouchLost()
    touch_lost: TouchLost = TouchLost()
    touch_moved: TouchMoved = TouchMoved()
    hand_wanders: HandWanders = HandWanders()
    foot_slide: FootSlide = FootSlide()
    foot_floating: FootFloating = FootFloating()
    foot_sunken: FootSunken = FootSunken()
    body_sunken: BodySunken = BodySunken()
    body_hovering: BodyHovering = BodyHovering()
    off_balance: OffBalance = OffBalance()
    skin_torn: SkinTorn = SkinTorn()
    skin_left: SkinLeft = SkinLeft()
    motion_lost: MotionLost = MotionLost()
    pop: Pop = Pop()
    jitter: Jitter = Jitter()
    push_timing: PushTiming = PushTiming()
    push_force: PushForce = PushForce()
    push_angle: PushAngle = PushAngle()
    joint_limit: JointLimit = JointLimit()


class Settings(_Section):
    """What may differ from clip to clip."""

    floor_m: float | None = Field(
        default=None, ge=-1e6, le=1e6, description="the floor's height in metres"
    )
    rules: Rules = Rules()


class Limits(Settings):
    version: Literal["1"] = "1"
    not_body: tuple[str, ...] = Field(default=(), description="a list of mesh or material names")
    clips: dict[str, Settings] = Field(default={}, description="clip names, each with its `rules`")

    def for_clip(self, clip: str) -> Settings:
        """The settings with every entry of `clips` that matches laid over them, in order."""
        values = self.model_dump(include=set(Settings.model_fields))
        for pattern, settings in self.clips.items():
            if matches(clip, pattern):
                values = _overlaid(values, settings.model_dump(exclude_unset=True))
        return Settings.model_validate(values)


class _File(Limits):
    version: Literal["1"] = Field()


def read_limits(path: FilePath) -> Limits:
    """A limits file. What it leaves out has its default."""
    remedy = "write one with " + worded(
        program="jostle.write_limits", command="jostle check --write-limits"
    )
    document = read_authored(path, _File, "a limits file", remedy)
    limits = document.values
    holders: dict[Place, Settings] = {("clips", key): each for key, each in limits.clips.items()}
    for holder, settings in {(): limits, **holders}.items():
        for name in settings.rules.joint_limit.ranges_deg:
            if name not in joint_ranges.DEFAULTS:
                place = (*holder, "rules", "joint_limit", "ranges_deg", name)
                remedy = nearest(name, joint_ranges.DEFAULTS)
                raise document.lines.error(place, "there is no such movement", remedy)
    return limits


def default_text() -> str:
    """A limits file that holds every default."""
    lines = [
        "# Limits for jostle check. Whatever is left out has the value shown here.",
        "# A level is error, warning or off; only an error fails the check.",
        "# Percentages are of the body's height, but accepted_percent is of viewers.",
        "# A fault shorter than duration_s passes.",
        "version: 1",
        "",
        "not_body: []  # meshes or materials to leave out, such as [Cape, 'Hair*']",
        "floor_m: null  # null is 0 under a skinned character, and found under a bare skeleton",
        "",
        "rules:",
    ]
    for name, rule in Rules():
        lines.append(f"  {name}:  # {type(rule).__doc__}")
        lines += [f"    {key}: {value}" for key, value in rule if key != "ranges_deg"]
    lines.append("    ranges_deg:")
    for name, degrees in sorted(joint_ranges.DEFAULTS.items()):
        published = joint_ranges.PUBLISHED.get(name)
        basis = "assumed" if published is None else f"published {published:g}, and our margin"
        lines.append(f"      {name}: {degrees:g}  # {basis}")
    lines += [
        "",
        "# Other settings for some clips, by name or pattern. Later entries win.",
        "# clips:",
        "#   'Moonwalk*':",
        "#     rules:",
        "#       foot_slide: off",
    ]
    return "\n".join(lines) + "\n"


def _overlaid(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return under | {
        key: _overlaid(under[key], value) if isinstance(value, dict) else value
        for key, value in over.items()
    }
