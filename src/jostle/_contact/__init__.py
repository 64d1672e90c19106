"""Rotation copy and the contact solver."""
