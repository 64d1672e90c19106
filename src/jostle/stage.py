"""Scenes played by agents, as animation. The names in `__all__` are public."""

from jostle._stage.staging import Staged, stage
from jostle._stage.story import Story
from jostle._stage.telling import tell
from jostle.agents import CONDITIONS

__all__ = ["CONDITIONS", "Staged", "Story", "stage", "tell"]
