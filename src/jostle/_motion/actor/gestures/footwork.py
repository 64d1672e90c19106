"""Gestures that are all in the feet. `moves` has their steps, and the posture over them."""

from jostle._motion.actor.gestures.keys import Routine, Step, key


def _only(step: Step, **face: float) -> Routine:
    # To grip makes the right foot the usual one.
    return Routine(
        lead=(key(0.5, None, None, both=None, through=False, **face),), steps=(step,), grips=True
    )


FOOTWORK = {
    "jump": _only(Step("jump", (0.0, 0.15, 0.8, 1.5))),
    "stamp": _only(Step("stamp", (0.0, 0.15, 0.6, 1.0)), worry=-0.4),
    "crouch": _only(Step("crouch")),
    "shoot": _only(Step("shoot"), worry=-0.5),
    "pass": _only(Step("pass")),
    "trap": _only(Step("trap")),
    "dribble": _only(Step("dribble")),
}
