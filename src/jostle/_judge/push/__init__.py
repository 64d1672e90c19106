"""Measuring and judging pushes, after Hoyet, McDonnell and O'Sullivan, "Push it Real"."""
