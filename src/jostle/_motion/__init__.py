"""Generated movement: the built-in motions, acting, pushes and reactions."""
