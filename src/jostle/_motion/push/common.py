"""What made pushes and reactions share: their force, their clock and their clip."""

import math
from dataclasses import replace

from jostle._body.sizes import leg_length_m
from jostle._body.stray_weights import with_strays_bound
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, arg
from jostle._core.transform import with_clip
from jostle._judge.push import levels
from jostle._motion.actor.actor import Actor

LEAST_LEVEL, MOST_LEVEL = 0.05, 7.0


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
                f"{body[1]:.3g} kg can show; give {least:.3g} to {most:.3g} N·s"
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


def settle(actor: Actor) -> None:
    """Let a new actor come to stand as it will, before it is recorded."""
    for _ in range(3):
        actor.step(0.2)


def labelled(character: Character, name: str, clip: Clip, level: float) -> Character:
    """The character with this as its default clip."""
    clip = replace(clip, labels={"level": float(level)})
    return with_clip(with_strays_bound(character), name, clip)
