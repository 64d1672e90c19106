"""Scenes played by agents, as animation."""
