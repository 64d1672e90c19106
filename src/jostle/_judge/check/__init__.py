"""`check`: rules that turn measures into findings. It starts at `clips.py` and `scene.py`."""
