"""Perception studies."""
