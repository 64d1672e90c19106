"""A character that acts from frame to frame. README.md gives the design."""
