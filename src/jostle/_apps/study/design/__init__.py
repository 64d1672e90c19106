"""A study as its researcher wrote it, and what follows from that. Needs no 3D code."""
