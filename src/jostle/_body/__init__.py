"""Humanoid roles, body parts, surface proxies and the built-in mannequin."""
