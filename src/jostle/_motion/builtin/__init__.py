"""The built-in motions."""

from jostle._motion.builtin.catalogue import MOTIONS, Motion, builtin_motion

__all__ = ["MOTIONS", "Motion", "builtin_motion"]
