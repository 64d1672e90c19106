"""The built-in body: one smooth skin, made from a `Shape` or fitted to a bare skeleton."""

from jostle._body.mannequin.dress import dress, with_skin
from jostle._body.mannequin.look import LOOKS, Look
from jostle._body.mannequin.rig import mannequin
from jostle._body.mannequin.shape import PRESETS, Shape

__all__ = ["LOOKS", "PRESETS", "Look", "Shape", "dress", "mannequin", "with_skin"]
