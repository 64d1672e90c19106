"""Joint positions as a motion."""
