"""Characters that show intent and feel the outcome."""
