"""Joint positions to a skeleton and its rotations. README.md gives the method."""
