"""A body in a set: the way that it takes through it, and what it sits and stands on."""
