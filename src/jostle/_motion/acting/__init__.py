"""Timed cues, acted out by any humanoid: `cues` go into `engine`, and a `performance` comes out."""
