"""FBX out: objects and connections made from our values, in a `Draft`."""
