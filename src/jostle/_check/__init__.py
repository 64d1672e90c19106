"""Measures taken on the real skinned mesh."""
