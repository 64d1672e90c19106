"""What `retarget` and `duet` say of a clip that they made."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from jostle._cli.terminal import say
from jostle._core.names import counted, printable
from jostle._core.touch import Touch, miss_text

if TYPE_CHECKING:
    from jostle._api.libraries import RetargetedClips
    from jostle._api.retargeting import Retargeted
    from jostle._core.character import Character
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


def events_as_json(character: "Character", clip: "Clip") -> dict[str, object]:
    from jostle._contact.contact_events import contacts_of
    from jostle._io.events_file import event_rows

    return {"events": event_rows(contacts_of(character, clip).events)}


def described(name: str, clip: "Clip") -> str:
    line = f"{name!r}, {counted(clip.frames, 'frame')} at {clip.fps:g} fps"
    meant = [touch for touch in clip.touches if not touch.stray and not touch.held]
    strays = Counter(touch.under_floor for touch in clip.touches if touch.stray)
    for is_under, where in ((True, "under the floor"), (False, "inside the set")):
        if strays[is_under]:
            line += f", {counted(strays[is_under], 'spell')} {where}"
    grips = [touch for touch in clip.touches if touch.held and touch.on_set and not touch.stray]
    for thing in dict.fromkeys(grip.surface for grip in grips):
        kept = [grip.kept for grip in grips if grip.surface == thing]
        line += f", {sum(kept)} of {len(kept)} grips on {printable(thing)} kept"
    for kind, whose in ((2, "touches of the set"), (0, "touches"), (1, "touches of the partner")):
        outcomes = Counter(t.outcome for t in meant if t.on_partner + 2 * t.on_set == kind)
        if judged := outcomes["kept"] + outcomes["missed"]:
            line += f", {outcomes['kept']} of {judged} {whose} kept"
        for edit in ("weakened", "ignored"):
            if count := outcomes[edit]:
                line += f", {count} {'' if judged else 'touches ' if count > 1 else 'touch '}{edit}"
    if displaced := sum(touch.held and not touch.on_set for touch in clip.touches):
        line += f", {displaced} touch{'es' * (displaced > 1)} let go to hold on"
    return line + ", loops" * clip.loops


def list_misses(clip: "Clip", indent: str = "  ") -> None:
    """The worst: spells under the floor, grips, the set's and then the rest, each in time order."""
    missed = [touch for touch in clip.touches if touch.outcome == "missed"]
    worst = sorted(missed, key=lambda touch: (_rank(touch), -touch.miss_m))[:_MISSES_LISTED]
    for touch in sorted(worst, key=lambda touch: (_rank(touch), touch.start_s)):
        say(f"{indent}{touch.start_s:.2f} to {touch.end_s:.2f} s: {miss_text(touch)}")
    if len(missed) > _MISSES_LISTED:
        rest = "more" if any(touch.on_set for touch in missed) else "smaller"
        say(f"{indent}and {len(missed) - _MISSES_LISTED} {rest}; --json lists them all")


def _rank(touch: Touch) -> int:
    return -2 * touch.under_floor - touch.held - touch.on_set


def report_clip(result: "Retargeted", head: dict[str, Any], as_json: bool) -> None:
    name = str(result.character.default_clip)
    if as_json:
        print(
            json.dumps(
                head
                | clip_as_json(name, result.clip)
                | events_as_json(result.character, result.clip)
            )
        )
    else:
        say(f"{head['output']}: clip {described(name, result.clip)}")
        list_misses(result.clip)


def report_library(library: "RetargetedClips", head: dict[str, Any], as_json: bool) -> None:
    if as_json:
        clips = [
            clip_as_json(name, clip) | events_as_json(library.character, clip)
            for name, clip in library.clips.items()
        ]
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
