"""What made pushes and reactions share: their force, their clock and their clip."""

import math
from collections.abc import Sequence
from dataclasses import replace

from jostle._body.sizes import leg_length_m
from jostle._body.stray_weights import with_strays_bound
from jostle._cloth.secondary_motion import with_secondary_motion
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses
from jostle._core.easing import FPS
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose
from jostle._core.transform import with_clip
from jostle._judge.push import levels
from jostle._motion.feet import Sole
from jostle._motion.footwork import Step
from jostle._motion.push.recovery import Legs

LEAST_LEVEL, MOST_LEVEL = 0.05, 7.0
_ADULT_HIP_TO_ANKLE_M = 0.83


def level_asked(
    character: Character, level: float | None, impulse_ns: float | None, mass_kg: float | None
) -> float:
    """The level that a user gave, as such or as an impulse on this body."""
    if (level is None) == (impulse_ns is None):
        raise JostleError(
            f"say how hard the push is with one of {arg('level')} and {arg('impulse_ns')}"
        )
    if mass_kg is not None and impulse_ns is None:
        raise JostleError(
            f"{arg('mass_kg')} does not change a level; give it with {arg('impulse_ns')}, or leave "
            "it out"
        )
    if mass_kg is not None and not 0 < mass_kg < math.inf:
        raise JostleError(f"{arg('mass_kg', mass_kg)} is no body's; give kilograms above 0")
    if impulse_ns is not None:
        body = leg_length_m(character), mass_kg or levels.assumed_mass_kg(character)
        least, most = (levels.impulse_of_level(each, *body) for each in (LEAST_LEVEL, MOST_LEVEL))
        if not least <= impulse_ns <= most:
            raise JostleError(
                f"{character.name}: {arg('impulse_ns', impulse_ns)} is outside what a body of "
                f"{body[1]:.3g} kg can show on its feet; give {least:.3g} to {most:.3g} N·s"
            )
        return levels.level_of_impulse(impulse_ns, *body)
    assert level is not None
    if not LEAST_LEVEL <= level <= MOST_LEVEL:
        raise JostleError(
            f"{arg('level', level)} is out of range; give 1 (very light) to 5 (very heavy), or at "
            f"the extremes {LEAST_LEVEL:g} to {MOST_LEVEL:g}"
        )
    return level


def impulse_on(character: Character, level: float) -> float:
    """In N·s, as `Actor.push` takes it."""
    mass_kg = levels.assumed_mass_kg(character)
    return levels.impulse_of_level(level, leg_length_m(character), mass_kg)


def check_angle(name: str, degrees: float) -> None:
    if not math.isfinite(degrees):
        raise JostleError(f"{arg(name, degrees)} is no direction; give a number of degrees")


def size_of(character: Character) -> float:
    """Beside the assumed adult. Lengths go with this, and times with its square root."""
    return leg_length_m(character) / levels.ADULT_LEG_M


def legs_of(sole: Sole, size: float) -> Legs:
    return Legs(
        float(sole.footprint[0]) / size, min(sole.leg_m / size / _ADULT_HIP_TO_ANKLE_M, 1.0)
    )


def sized_steps(steps: Sequence[Step], legs: float, pace: float, start_s: float) -> list[Step]:
    """An adult's steps as a body's own, with `legs` to a metre and `pace` to a second."""
    return [
        replace(
            step,
            off_s=start_s + pace * step.off_s,
            on_s=start_s + pace * step.on_s,
            place=legs * step.place,
            lift=legs * step.lift,
            detour=None if step.detour is None else legs * step.detour,
        )
        for step in steps
    ]


def playing(
    character: Character, name: str, pose: Pose, level: float, springs: bool = True
) -> Character:
    """The character with these poses as its default clip."""
    clip = clip_from_poses(character.skeleton, pose, FPS)
    clip = replace(clip, labels={"level": float(level)})
    return with_clip(
        with_strays_bound(character), name, with_secondary_motion(character, clip, springs)
    )
