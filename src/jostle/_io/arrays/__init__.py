"""Motion in NumPy files: joint positions, and the parameters of body models."""
