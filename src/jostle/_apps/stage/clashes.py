"""What still goes through what, once a scene is animated, for its writer to put right."""

from collections.abc import Iterator

import numpy as np

from jostle._apps.stage.company import Company
from jostle._apps.stage.places import LEVEL
from jostle._apps.stage.prop_kinds import size_of
from jostle._apps.stage.repertoire import MEETINGS
from jostle._apps.stage.script import mistake
from jostle._apps.stage.world_state import ground_of
from jostle._core.arrays import Floats
from jostle._core.easing import FPS

_TRUNK = 0.09  # its radius, in body heights


def clashes(company: Company) -> Iterator[str]:
    """For each step in which a body or a ball passes through something, its line and a remedy."""
    story, play = company.story, company.story._play
    places = {who: np.array(track) for who, track in company.places.items()}
    t, told = np.arange(len(next(iter(places.values())))) / FPS, set[frozenset[str]]()
    heights_m = {who: role.height_m for who, role in company.roles.items()}
    handled = {deed.thing for deed in story._deeds}
    solids = {n: each for n, each in ground_of(play.file).solids.items() if n not in handled}

    def gaps_m(points: Floats) -> Iterator[tuple[str, Floats]]:
        for who, place in places.items():
            apart_m = np.linalg.norm((points - place) * LEVEL, axis=1)
            yield who, np.maximum(apart_m - _TRUNK * heights_m[who], points[:, 1] - heights_m[who])
        for name, solid in solids.items():
            above_m = points[:, 1] - size_of(play.file.props[name])[1]
            yield name, np.maximum(solid.gap_m(points) - 0.01, above_m)

    for deed in (each for each in story._deeds if each.done):
        if deed.flight is not None:
            mover, verb, radius_m = str(deed.ball), "goes", 0.0
            points = np.array(company.things[mover].track)[:, :3]
            span_s = (deed.commit_s, deed.resolve_s)
        elif deed.walk is not None or deed.kind == "shove":
            mover, verb = (deed.who, "walks") if deed.walk else (str(deed.partner), "staggers")
            points, radius_m = places[mover], _TRUNK * heights_m[mover]
            span_s = (deed.start_s, deed.resolve_s) if deed.walk else (deed.resolve_s, deed.end_s)
        else:
            continue
        meant = deed.step.target if deed.flight or deed.kind in MEETINGS else None
        own = {d.step.target for d in story._deeds if d.who == mover and d.seat is not None}
        during = (span_s[0] <= t) & (t <= span_s[1])
        for other, gap_m in gaps_m(points):
            pair, hits_s = frozenset((mover, other)), t[during & (gap_m < radius_m)]
            if len(hits_s) and other not in (mover, deed.who, meant, *own) and pair not in told:
                told.add(pair)
                cause = f"{mover} {verb} through {other} at {hits_s[0]:.1f} s"
                yield str(mistake(play.lines, deed.step.place, cause, "give them more room"))
