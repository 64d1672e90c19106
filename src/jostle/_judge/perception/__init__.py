"""What viewers notice, from a model file that a user can replace."""
