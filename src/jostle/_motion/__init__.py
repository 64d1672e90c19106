"""Generated movement: the built-in motions."""

from jostle._motion.builtin import MOTIONS, Motion, builtin_motion

__all__ = ["MOTIONS", "Motion", "builtin_motion"]
