"""Bodies against a set, on the real skin."""
