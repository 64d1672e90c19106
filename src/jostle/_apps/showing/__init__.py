"""`render` and `view`, which show whatever jostle reads or makes, replays included."""
