"""A small scene with props and events."""

from dataclasses import replace
from functools import cache

import numpy as np

from jostle import Curve, Event, Scene, Shot, Timeline
from jostle._body.props.ball_spin import rolled
from jostle._body.props.pitch import goal_end
from jostle._body.props.small_props import box, football
from jostle._core.prop import placed
from jostle._core.transform import transformed
from tests.show.viewer.subjects import walker

TIMES = np.arange(61) / 24
PATH = np.column_stack([TIMES - 1, 0.11 + 0 * TIMES, 2 + 0 * TIMES])
STORY = Timeline(
    (
        Event("interruptible", "throw", 0.2, 0.8, "expects to hit"),
        Event("uninterruptible", "throw", 0.8, 1.2),
        Event("resolution", "throw", 1.2, 1.2, "it <b>hits</b>"),
        Event("emotion", "happy_for", 1.3, 2.0, "better than expected", 0.75),
    ),
    (Curve("confidence", [0, 1, 1, 2], [60, 60, 90, 90], 40),),
)
SCORE = Timeline((Event("caption", "0 - 0", 0, 1), Event("caption", "1 - 0", 1, 2.5)))


@cache
def things():
    """A ball rolls along +X for 2.5 s, and a blue box is there only in the second second."""
    shown = ((TIMES >= 1) & (TIMES < 2))[:, None]
    props = {
        "pitch": goal_end(6, 5),
        "ball": placed(football(), PATH, rolled(PATH, 0.11), fps=24),
        "box": placed(box(colour="#0000ff"), (0, 0, 1), scales=shown, fps=24),
    }
    return Scene("things", {}, props, {"match": SCORE}, Shot(0, 30, margin_m=0.3))


@cache
def peopled(count=1):
    names = ("ann", "bob", "cy")[:count]
    cast = {name: transformed(walker(), shift=(2.0 + 2 * i, 0, 0)) for i, name in enumerate(names)}
    return replace(things(), cast=cast, timelines={"ann": STORY, "match": SCORE})
