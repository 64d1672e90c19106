"""A scene's props and timelines, as the page's script reads them."""

from dataclasses import asdict

import numpy as np

from jostle._core.events import Curve
from jostle._core.scene import Scene, captions_of
from jostle._show.sets import CUT_ABOVE, CUT_AHEAD, shown_props
from jostle._show.viewer.blobs import Blobs, Json
from jostle._show.viewer.bodies import pack_rigid

_CURVE_HZ = 30.0
_MOST_POINTS = 100_000


def pack_set(scene: Scene, blobs: Blobs) -> Json:
    """All that a scene holds beside its cast."""
    props = [
        {
            "name": name,
            "fps": float(prop.fps),
            "castsShadow": casts_shadow,
            "cut": [CUT_AHEAD, CUT_ABOVE] if is_wall else None,
            "translations": blobs.add(prop.translations, "f4"),
            "rotations": blobs.add(prop.rotations, "f4"),
            "scales": blobs.add(prop.scales, "f4"),
            **pack_rigid(prop.meshes, blobs),
        }
        for name, prop, casts_shadow, is_wall in shown_props(scene)
    ]
    stories = [
        {
            "name": name,
            "events": [asdict(event) for event in timeline.events if event.kind != "caption"],
            "curves": [_pack_curve(curve, scene.duration_s, blobs) for curve in timeline.curves],
        }
        for name, timeline in scene.timelines.items()
    ]
    return {"props": props, "stories": stories, "captions": list(map(asdict, captions_of(scene)))}


def _pack_curve(curve: Curve, duration_s: float, blobs: Blobs) -> Json:
    """As a plot, which needs a value at every frame to read out."""
    times_s = np.linspace(0, duration_s, min(round(duration_s * _CURVE_HZ), _MOST_POINTS) + 1)
    values = np.interp(times_s + 1e-6, curve.times_s, curve.values)
    return {
        "title": curve.label,
        "unit": "",
        "limit": curve.threshold,
        "range": list(curve.limits),
        "times": blobs.add(times_s, "f4"),
        "curves": [{"name": "", "values": blobs.add(values, "f4")}],
    }
