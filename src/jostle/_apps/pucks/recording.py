"""Snapshots into a replay."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from jostle._apps.pucks.pitch import PITCH
from jostle._apps.pucks.replay import Event, Player, Replay, Span, Track
from jostle._apps.pucks.snapshot import PuckView, Snapshot

FPS = 30


def replay_of(
    frames: Sequence[Snapshot],
    players: Sequence[Player],
    events: Sequence[Event],
    title: str,
    seed: int,
) -> Replay:
    """`frames` are 1 / FPS seconds apart, from the start of the match."""

    def track(field: str) -> Track:
        return np.array([[getattr(puck, field) for puck in frame.pucks] for frame in frames])

    def spans(key: Callable[[PuckView], tuple[str, str]], graded: bool = False) -> Iterator[Span]:
        for player in range(len(players)):
            start = 0
            for (name, detail), run in groupby((frame.pucks[player] for frame in frames), key):
                strengths = [view.strength for view in run]
                end = start + len(strengths)
                if name:
                    peak = round(max(strengths), 2) if graded else 1.0
                    yield Span(
                        player, name, round(start / FPS, 3), round(end / FPS, 3), detail, peak
                    )
                start = end

    return Replay(
        title=title,
        condition=frames[0].condition,
        seed=seed,
        fps=FPS,
        pitch=PITCH,
        players=tuple(players),
        clock_s=np.array([frame.clock_s for frame in frames]),
        ball=np.array([frame.ball for frame in frames]),
        places=track("place"),
        headings=np.unwrap(track("heading"), axis=0),
        gazes=track("gaze"),
        aims=track("aim"),
        confidences=track("confidence"),
        signals=tuple(spans(lambda view: (view.signal, ""))),
        emotions=tuple(spans(lambda view: (view.emotion, view.why), graded=True)),
        stages=tuple(spans(lambda view: (view.stage, view.action))),
        events=tuple(events),
    )
