"""The public functions, and the values that they return. `jostle` says which is where."""
