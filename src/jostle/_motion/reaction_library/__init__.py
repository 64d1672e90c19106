"""A library of reactions, and the choice of one for a push."""
