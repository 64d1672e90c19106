"""What `retarget` and `duet` say of a clip that they made."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from jostle._cli.terminal import say
from jostle._core.names import counted
from jostle._core.touch import miss_text

if TYPE_CHECKING:
    from jostle._api.libraries import RetargetedClips
    from jostle._api.retargeting import Retargeted
    from jostle._core.clip import Clip

_MISSES_LISTED = 5


def clip_as_json(name: str, clip: "Clip") -> dict[str, object]:
    return {
        "clip": name,
        "frames": clip.frames,
        "fps": clip.fps,
        "loops": clip.loops,
        "touches": [asdict(touch) | {"outcome": touch.outcome} for touch in clip.touches],
    }


def described(name: str, clip: "Clip") -> str:
    line = f"{name!r}, {counted(clip.frames, 'frame')} at {clip.fps:g} fps"
    meant = [touch for touch in clip.touches if not touch.stray]
    for kind, whose in enumerate(("touches", "touches of the partner", "touches of the set")):
        outcomes = Counter(t.outcome for t in meant if t.on_partner + 2 * t.on_set == kind)
        if judged := outcomes["kept"] + outcomes["missed"]:
            line += f", {outcomes['kept']} of {judged} {whose} kept"
        for edit in ("weakened", "ignored"):
            if count := outcomes[edit]:
                line += f", {count} {'' if judged else 'touches ' if count > 1 else 'touch '}{edit}"
    if strays := len(clip.touches) - len(meant):
        line += f", {counted(strays, 'spell')} inside the set"
    return line + ", loops" * clip.loops


def list_misses(clip: "Clip", indent: str = "  ") -> None:
    """The worst, in order of time."""
    missed = [touch for touch in clip.touches if touch.outcome == "missed"]
    worst = sorted(missed, key=lambda touch: -touch.miss_m)[:_MISSES_LISTED]
    for touch in sorted(worst, key=lambda touch: touch.start_s):
        say(f"{indent}{touch.start_s:.2f} to {touch.end_s:.2f} s: {miss_text(touch)}")
    if len(missed) > _MISSES_LISTED:
        say(f"{indent}and {len(missed) - _MISSES_LISTED} smaller; --json lists them all")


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
            list_misses(clip, "    ")
        done = len(library.clips)
        missing = sum(
            any(touch.outcome == "missed" for touch in clip.touches)
            for clip in library.clips.values()
        )
        misses = f", {missing} with missed touches" * bool(missing)
        say(f"{head['output']}: {done} of {done + len(library.failed)} clips{misses}")
    if library.failed:
        sys.exit(1)
