"""What `retarget` and `duet` say of a clip that they made."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from jostle._cli.terminal import say

if TYPE_CHECKING:
    from jostle._api.libraries import RetargetedClips
    from jostle._api.retargeting import Retargeted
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


def report_clip(result: "Retargeted", head: dict[str, Any], as_json: bool) -> None:
    name = str(result.character.default_clip)
    if as_json:
        print(json.dumps(head | clip_as_json(name, result.clip)))
    else:
        say(f"{head['output']}: clip {described(name, result.clip)}")
        list_misses(result.clip)


def report_library(library: "RetargetedClips", head: dict[str, Any], as_json: bool) -> None:
    if as_json:
        clips = [clip_as_json(name, clip) for name, clip in library.clips.items()]
        failed = [{"clip": name, "error": error} for name, error in library.failed.items()]
        print(json.dumps({**head, "clips": clips, "failed": failed}))
    else:
        for name, clip in library.clips.items():
            say(f"  {described(name, clip)}")
        done = len(library.clips)
        say(f"{head['output']}: {done} of {done + len(library.failed)} clips")
    if library.failed:
        sys.exit(1)
