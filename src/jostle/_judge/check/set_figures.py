"""The measures of a check in a set."""

from dataclasses import replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._judge.check.apply_rules import Observations
from jostle._judge.furniture.measure import SetMeasures, ankle_speeds, in_the_set, stood_on
from jostle._judge.measures.figures import Figures, Tally, tally
from jostle._judge.measures.ground import ANKLES, excess_cm_s
from jostle._judge.measures.playback import tracks_of
from jostle._judge.measures.touches import skin_step


def with_set_figures(figures: Figures, own: Observations, source: Observations | None) -> Figures:
    """Slide is in the frame of what is stood on, and a raised foot has no scaled height to keep."""
    assert own.standing is not None
    gaps = own.standing.gaps
    figures = replace(figures, in_set=tally(in_the_set(gaps)), raised_feet_h=Tally())
    if source is None:
        return figures
    slide = excess_cm_s(_speeds(source), _speeds(own))
    dangling = own.footing.dangling[np.arange(len(slide)) // skin_step(own.take.clip)]
    figures = replace(figures, foot_slide_cm_s=tally(slide[~dangling]))
    if source.standing is None:
        return figures
    both = SetMeasures(source.standing.gaps, gaps)
    return replace(figures, set_touches_kept=tally(both.kept[both.touching]))


def _speeds(seen: Observations) -> Floats:
    clip = seen.take.clip
    tracks = tracks_of(seen.take, seen.take.times_s, clip.fps)
    if seen.standing is None:
        return tracks.speeds(ANKLES)
    pieces = stood_on(seen.standing.gaps)[np.arange(clip.frames) // skin_step(clip)]
    return ankle_speeds(seen.standing.visitor, tracks, pieces)
