"""The contact solver: one compiled step that corrects one frame of a rotation copy.

Lengths are in body heights, so that one set of weights serves every body. `step` is the way in.
"""
