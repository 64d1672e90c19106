"""Measuring a performer from their self-touches, or with a tape."""
