"""Judgement: measures on the real skin, the rules of `check`, pushes, and what viewers notice."""
