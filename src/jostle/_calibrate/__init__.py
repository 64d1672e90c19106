"""A performer's body, from guided self-touches or a tape measure."""
