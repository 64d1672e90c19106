"""Staged actions, confidence and appraisal. It needs no 3D code."""
