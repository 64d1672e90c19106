"""A scene that puts a handshake on two unlike bodies, by rotation copy and by jostle."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from jostle._api.duet import duet
from jostle._api.loading import BUILTIN, load
from jostle._api.saving import save
from jostle._api.scenes import load_scene
from jostle._core.scene import Scene
from jostle._judge.measures.partner import Meeting, meeting_of, partner_figures
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.surface import surface_of
from jostle._judge.measures.touches import SKIN_RATE_HZ
from jostle._motion.builtin.handshake import HOLD_S, handshake
from jostle._show.viewer.notes import figures_of
from jostle._show.viewer.values import Exhibit, Panel

_CAPTION = "A child shakes hands with a heavy adult. The performers' fingers were not captured."


@dataclass(frozen=True)
class Handshake:
    @property
    def files(self) -> tuple[str, ...]:
        return tuple(f"handshake-{name}.glb" for name in ("source", "rotation-copy", "jostle"))

    def make(self, folder: Path) -> Exhibit:
        """Everything shown and measured is read back from the written files."""
        source_path, copy_path, own_path = (folder / name for name in self.files)
        save(handshake(), source_path)
        source, cast = load_scene(source_path), [load(BUILTIN + b) for b in ("child", "heavy")]
        save(duet(source, cast, method="direct"), copy_path)
        save(duet(source, cast), own_path)
        panels, performed = [Panel(source, "Source")], _meeting(source)
        for path, label in ((copy_path, "Rotation copy"), (own_path, "jostle")):
            scene = load_scene(path)
            kept, inside = partner_figures(performed, _meeting(scene))
            figures = figures_of({"touches_kept": kept.mean, "penetrating": inside.mean})
            panels.append(Panel(scene, label, figures=figures))
        return Exhibit(panels, "Handshake", _CAPTION, HOLD_S[0])


def _meeting(scene: Scene) -> Meeting:
    first, second = ((take_of(each, None), surface_of(each)) for each in scene.cast.values())
    return meeting_of((first, second), np.arange(0.0, first[0].clip.duration_s, 1 / SKIN_RATE_HZ))
