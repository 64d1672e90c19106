"""The values that everything else passes around, and their kinematics.

Conventions are glTF's: metres, seconds, right-handed, Y up, characters face +Z (so their left
is +X), quaternions xyzw. Only the file formats convert.
"""
