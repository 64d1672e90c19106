"""A built-in scene of the stage, played by its agents."""

from dataclasses import dataclass
from pathlib import Path

from jostle._api.loading import BUILTIN
from jostle._api.saving import save
from jostle._api.scenes import load_scene
from jostle._apps.stage.staging import stage
from jostle._show.viewer.values import Exhibit, Panel


@dataclass(frozen=True)
class Story:
    name: str

    @property
    def files(self) -> tuple[str]:
        return (f"stage-{self.name}.glb",)

    def make(self, folder: Path) -> Exhibit:
        """Everything shown is read back from the written file."""
        staged, path = stage(BUILTIN + self.name), folder / self.files[0]
        save(staged.scene, path)
        caption = (
            f"{staged.story.about} No script states a feeling: the timeline says why each came."
        )
        panel = Panel(load_scene(path), f"jostle stage {BUILTIN}{self.name}")
        return Exhibit([panel], staged.story.name, caption)
