"""FBX in. `reader` and `images` run in our process, and the rest in a child."""
