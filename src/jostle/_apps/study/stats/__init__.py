"""The statistics of perception studies."""
