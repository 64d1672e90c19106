"""Two performers onto two characters: where each stands, and the solver run on both."""
