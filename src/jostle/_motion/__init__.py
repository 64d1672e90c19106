"""Generated movement: the built-in motions."""
