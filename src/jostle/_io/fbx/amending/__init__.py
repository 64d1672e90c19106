"""A character that came as FBX, written as that file with more in it."""
