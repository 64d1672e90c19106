"""Dynamic cloth wrinkles, after Larboulette and Cani, and where they are worth their cost."""
