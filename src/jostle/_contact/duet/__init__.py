"""Several performers onto as many characters: where each stands, and the solver run on all."""
