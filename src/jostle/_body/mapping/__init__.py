"""Finding the humanoid in a skeleton. It starts at `detect.py` and knows nothing of files."""
