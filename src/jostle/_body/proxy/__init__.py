"""A small stand-in for a character's skin, with the same layout on every body."""
