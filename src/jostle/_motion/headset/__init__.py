"""A whole body from a headset, two hands and any further trackers."""
