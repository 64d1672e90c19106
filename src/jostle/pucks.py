"""Play or simulate Soccer Pucks, with the pucks extra. The names in `__all__` are public."""

from jostle._apps.pucks.running import play, scene, simulate
from jostle._apps.pucks.settings import CONDITIONS

__all__ = ["CONDITIONS", "play", "scene", "simulate"]
