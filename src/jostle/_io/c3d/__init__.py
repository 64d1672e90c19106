"""C3D markers in."""
