"""A replay as a scene of props, which `view` and `render` show and `save` writes as glTF."""

from jostle._apps.pucks.show.staging import replay_scene

__all__ = ["replay_scene"]
