"""Advice on retargeting again, which is only given where it would change something."""

from dataclasses import replace

from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.touch import Making

_KEY = "key the hand onto the place that the source touches"
_COPIED_DEG = 1.0


def with_method_seen(clip: Clip, bone_error_deg: Floats) -> Clip:
    """A BVH notes no method, but only in a rotation copy do all limbs point as the source's do."""
    is_noted = clip.making is not None and clip.making.method
    if (
        not is_noted
        and (bone_error_deg < _COPIED_DEG).any()
        and not (bone_error_deg >= _COPIED_DEG).any()
    ):
        return replace(clip, making=Making("direct"))
    return clip


def for_touch(clip: Clip) -> str:
    if _may_gain(clip, "direct", "duet direct"):
        return f"retarget with --method contact, or {_KEY}"
    if clip.making is not None and clip.making.method == "contact":
        return f"pin or ignore the touch with --edits (jostle view gives its line), or {_KEY}"
    return _KEY


def for_wander(clip: Clip) -> str:
    return "pin the touch with --edits, or " * _may_gain(clip, "contact") + "key the hand still"


def for_partner_touch(clip: Clip) -> str:
    return _together(clip) + _KEY


def for_inside(clip: Clip, limb: str = "arm") -> str:
    return f"move the {limb} clear" + ", or retarget with --method contact" * _may_gain(
        clip, "direct", "duet direct"
    )


def for_inside_partner(clip: Clip) -> str:
    return _together(clip) + "move the two apart"


def for_inside_set(clip: Clip) -> str:
    return _in_set(clip) + "move the prop or the limb clear"


def for_set_touch(clip: Clip) -> str:
    return _in_set(clip) + "move the prop within reach"


def _in_set(clip: Clip) -> str:
    """Only a clip that was fitted to a set lists touches of one."""
    is_fitted = any(touch.on_set for touch in clip.touches)
    return "retarget with --world and --method contact, or " * (not is_fitted)


def _together(clip: Clip) -> str:
    if _may_gain(clip, "direct", "contact"):
        return "retarget the two together with jostle duet, or "
    return "retarget with --method contact, or " * _may_gain(clip, "duet direct")


def _may_gain(clip: Clip, *methods: str) -> bool:
    """Whether it is known to have been made by one of these methods."""
    return clip.making is not None and clip.making.method in methods
