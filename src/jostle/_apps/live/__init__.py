"""`jostle live`: between a tracker and a renderer."""
