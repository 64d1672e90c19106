"""Pushes and reactions, after Hoyet, McDonnell and O'Sullivan, "Push it Real"."""
