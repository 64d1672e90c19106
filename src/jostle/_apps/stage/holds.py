"""What a story has a character grab, kick and shove, for its clip's contact events."""

from collections.abc import Iterator

import numpy as np

from jostle._apps.stage.action_cues import picked_up_s
from jostle._apps.stage.story import Story
from jostle._apps.stage.world_state import ground_of
from jostle._body.roles import SIDES
from jostle._core.easing import frame_at
from jostle._core.touch import PARTNERS, Hold
from jostle._motion.acting.performance import Performance

_SHOVE_S = 0.2
_KICK_S = 0.05


def holds_of(story: Story, who: str, acted: dict[str, Performance]) -> tuple[Hold, ...]:
    found = [*_carried(story, who), *_kicked(story, acted[who]), *_shoved(story, who, acted)]
    return tuple(sorted(found, key=lambda hold: hold.start_s))


def _carried(story: Story, who: str) -> Iterator[Hold]:
    """A ball is in the right hand from when it is caught or picked up until it is thrown."""
    file = story._play.file
    for name in (name for name, prop in file.props.items() if prop.kind == "ball"):
        since_s = 0.0 if ground_of(file).holders[name] == who else None
        for deed in (each for each in story._deeds if each.ball == name and each.done):
            if deed.kind == "fetch" and deed.who == who:
                since_s = picked_up_s(deed)
            elif deed.flight and deed.who == who and since_s is not None:
                yield Hold("right hand", name, since_s, deed.commit_s, grips=True)
                since_s = None
            elif deed.flight and deed.success and deed.partner == who:
                since_s = deed.resolve_s
        if since_s is not None:
            yield Hold("right hand", name, since_s, story.duration_s, grips=True)


def _kicked(story: Story, performance: Performance) -> Iterator[Hold]:
    """The ball is that of the deed that is nearest in time."""
    props = story._play.file.props
    deeds = [each for each in story._deeds if each.ball and props[each.ball].kind != "ball"]
    for touch in performance.ball if deeds else ():
        if touch.kind != "rest":
            at_s = touch.time_s
            deed = min(deeds, key=lambda each: max(each.start_s - at_s, at_s - each.end_s))
            yield Hold(f"{touch.side} foot", str(deed.ball), at_s, at_s + _KICK_S)


def _shoved(story: Story, who: str, acted: dict[str, Performance]) -> Iterator[Hold]:
    """With the hand that is nearer to the other's head."""
    for deed in story._deeds:
        if (deed.who, deed.kind) == (who, "shove") and deed.done and deed.partner:
            frame = min(frame_at(deed.resolve_s), acted[who].clip.frames - 1)
            head = acted[deed.partner].frames["head"].translations[frame]
            hands = [acted[who].frames[f"{side}Hand"].translations[frame] for side in SIDES]
            side = SIDES[int(np.linalg.norm(hands - head, axis=1).argmin())]
            span_s = deed.resolve_s, deed.resolve_s + _SHOVE_S
            yield Hold(f"{side} hand", f"{PARTNERS}torso", *span_s, partner=deed.partner)
