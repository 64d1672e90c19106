"""Pictures, with no display or GPU."""
