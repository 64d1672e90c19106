"""Many motions onto several characters, on all cores or on a cluster."""
