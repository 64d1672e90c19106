"""The built-in body: one smooth skin, made from a `Shape` or fitted to a bare skeleton."""

from jostle._body.mannequin.appearance import LOOKS, Look
from jostle._body.mannequin.rig import mannequin
from jostle._body.mannequin.shape import PRESETS, Shape
from jostle._body.mannequin.skin_fitting import dress, with_skin

__all__ = ["LOOKS", "PRESETS", "Look", "Shape", "dress", "mannequin", "with_skin"]
