"""Scenes played by agents, as animation. The names in `__all__` are public."""

from jostle._apps.stage.script import write_scene
from jostle._apps.stage.simulation import tell
from jostle._apps.stage.staging import Staged, stage
from jostle._apps.stage.story import Story
from jostle.agents import CONDITIONS

__all__ = ["CONDITIONS", "Staged", "Story", "stage", "tell", "write_scene"]
