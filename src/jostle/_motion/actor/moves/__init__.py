"""What the hips and feet do for a gesture."""
