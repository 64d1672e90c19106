"""Applications, each built on the public API."""
