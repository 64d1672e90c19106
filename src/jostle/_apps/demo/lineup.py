"""A scene in which unlike bodies use the same furniture, by rotation copy and by jostle."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jostle._api.choices import Method
from jostle._api.loading import BUILTIN, load
from jostle._api.retargeting import Retargeted, retarget
from jostle._api.saving import save
from jostle._api.scenes import load_scene
from jostle._contact.world.room import Room
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import clip_from_poses, poses
from jostle._core.prop import Prop, placed
from jostle._core.scene import Scene, Shot
from jostle._judge.furniture.gaps import SetGaps, Visitor
from jostle._judge.furniture.measure import SetMeasures, in_the_set
from jostle._judge.measures.gaps import KEPT_H
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.surface import surface_of
from jostle._judge.measures.touches import SKIN_RATE_HZ
from jostle._motion.puppet import moved_whole
from jostle._show.viewer.notes import figures_of
from jostle._show.viewer.values import Exhibit, Panel

_BODIES = ("giant", "heavy", "child")
_FPS = 30.0
_WAYS: Mapping[str, Method] = {"Rotation copy": "direct", "jostle": "contact"}


@dataclass(frozen=True)
class Lineup:
    motion: str
    title: str
    caption: str
    start_s: float
    angle_deg: float
    apart_m: tuple[float, float, float]
    """From each body to the next."""

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(f"{self.motion}-{name}.glb" for name in ("source", "rotation-copy", "jostle"))

    def make(self, folder: Path) -> Exhibit:
        """Everything shown and measured is read back from the written files."""
        source_path, *paths = (folder / name for name in self.files)
        save(load(BUILTIN + self.motion), source_path)
        source, bodies = load(source_path), {name: load(BUILTIN + name) for name in _BODIES}
        times_s = np.arange(0.0, take_of(source, None).clip.duration_s, 1 / SKIN_RATE_HZ)
        performed, panels = _gaps(source, source.props, times_s), []
        for path, (label, method) in zip(paths, _WAYS.items(), strict=True):
            made = {
                name: retarget(source, body, method=method, fps=_FPS, with_world=True)
                for name, body in bodies.items()
            }
            save(self._side_by_side(made), path)
            panels.append(_measured(load_scene(path), label, performed, times_s))
        return Exhibit(panels, self.title, self.caption, self.start_s)

    def _side_by_side(self, made: Mapping[str, Retargeted]) -> Scene:
        """Each with its own furniture, which is called after it."""
        cast, props = {}, {}
        for lane, (name, each) in enumerate(made.items(), -1):
            body, by_m = each.character, lane * np.array(self.apart_m)
            pose = moved_whole(body, poses(body.skeleton, each.clip), 0.0, by_m)
            clips = {self.motion: clip_from_poses(body.skeleton, pose, each.clip.fps)}
            cast[name] = replace(body, clips=clips, default_clip=self.motion, props={})
            for thing, prop in each.props.items():
                props[f"{name} {thing}"] = placed(prop, prop.translations + by_m)
        return Scene(self.motion, cast, props, shot=Shot(self.angle_deg, 18.0))


def _measured(scene: Scene, label: str, performed: SetGaps, times_s: Floats) -> Panel:
    """The figures are of all the bodies together."""
    found = [_gaps(member, scene.props, times_s) for member in scene.cast.values()]
    both = [SetMeasures(performed, gaps) for gaps in found]
    measures = {
        "set_touches_kept": float(np.mean([each.kept[each.touching] for each in both])),
        "in_set": float(np.mean([in_the_set(gaps) for gaps in found])),
    }
    return Panel(scene, label, figures=figures_of(measures))


def _gaps(body: Character, props: Mapping[str, Prop], times_s: Floats) -> SetGaps:
    player = take_of(body, None).on(surface_of(body))
    return Visitor(player, Room(props)).gaps(times_s, 2 * KEPT_H)
