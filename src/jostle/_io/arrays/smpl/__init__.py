"""SMPL, SMPL-H and SMPL-X parameters as a motion. The README beside this gives the method."""
