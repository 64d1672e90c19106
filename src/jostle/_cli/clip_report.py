"""What `retarget` and `duet` say of a clip that they made."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from jostle._cli.terminal import say

if TYPE_CHECKING:
    from jostle._rig.clip import Clip

_MISSES_LISTED = 5


def clip_as_json(name: str, clip: "Clip") -> dict[str, object]:
    return {
        "clip": name,
        "frames": clip.frames,
        "fps": clip.fps,
        "loops": "loop" in clip.labels,
        "touches": [asdict(touch) for touch in clip.touches],
    }


def described(name: str, clip: "Clip") -> str:
    line = f"{name!r}, {clip.frames} frame{'s' * (clip.frames > 1)} at {clip.fps:g} fps"
    if clip.touches:
        line += f", {sum(touch.kept for touch in clip.touches)} of {len(clip.touches)} touches kept"
    return line + ", loops" * ("loop" in clip.labels)


def list_misses(clip: "Clip") -> None:
    missed = [touch for touch in clip.touches if not touch.kept]
    for touch in sorted(missed, key=lambda touch: touch.start_s - touch.end_s)[:_MISSES_LISTED]:
        say(
            f"  {touch.start_s:.2f} to {touch.end_s:.2f} s: the {touch.limb} stays "
            f"{100 * touch.miss_m:.0f} cm from the {touch.surface}"
        )
    if len(missed) > _MISSES_LISTED:
        say(f"  and {len(missed) - _MISSES_LISTED} shorter ones; --json lists them all")
