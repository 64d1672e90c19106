"""Soccer Pucks."""
