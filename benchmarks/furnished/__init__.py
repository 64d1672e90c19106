"""Parts of the furniture suite."""
