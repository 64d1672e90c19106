"""Making a push and a reaction for any humanoid, and pairing them."""
