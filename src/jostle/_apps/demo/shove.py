"""A scene that shows one push four times: as it should be, and with each of three errors."""

from dataclasses import dataclass
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._api.push_react import react
from jostle._api.saving import save
from jostle._api.scenes import load_scene
from jostle._judge.perception.push import Share
from jostle._judge.push.judge import judge_push
from jostle._motion.push.act import act
from jostle._motion.push.pair import pair
from jostle._show.viewer.values import Exhibit, Figure, Panel

_LEVEL = 4.0
_VERSIONS = {  # the reaction's level, its delay in ms, and its angle in degrees
    "Correct": (_LEVEL, 0.0, 0.0),
    "Late": (_LEVEL, 250.0, 0.0),
    "Under-reacted": (_LEVEL - 2.0, 0.0, 0.0),
    "Misdirected": (_LEVEL, 0.0, -67.0),
}
_CAPTION = (
    "One heavy push from behind. Each figure is the share of viewers predicted to accept the "
    "timing, the force or the direction, as measured in the saved file."
)


@dataclass(frozen=True)
class Shove:
    @property
    def files(self) -> tuple[str, ...]:
        return tuple(f"push-{label.lower()}.glb" for label in _VERSIONS)

    def make(self, folder: Path) -> Exhibit:
        """Everything shown and predicted is read back from the written files."""
        action, body = act(load(BUILTIN + "average"), level=_LEVEL), load(BUILTIN + "thin")
        # The hand always comes from straight behind, so a misdirected target goes off sideways.
        needed = {(level, angle_deg) for level, _, angle_deg in _VERSIONS.values()}
        reactions = {each: react(body, level=each[0], direction_deg=each[1]) for each in needed}
        panels = []
        for name, label in zip(self.files, _VERSIONS, strict=True):
            level, delay_ms, angle_deg = _VERSIONS[label]
            made = pair(action, reactions[level, angle_deg], delay_ms=delay_ms, angle_deg=angle_deg)
            save(made, folder / name)
            panels.append(_judged(folder / name, label))
        return Exhibit(panels, "Push", _CAPTION)


def _judged(path: Path, label: str) -> Panel:
    scene = load_scene(path)
    found = judge_push(scene)
    assert found is not None
    figures = [
        _figure("accept timing", found.timing_share),
        _figure("accept force", found.force_share),
        _figure("accept direction", found.angle_share),
    ]
    return Panel(scene, label, figures=figures)


def _figure(label: str, share: Share) -> Figure:
    return Figure(label, f"{share.value:.0%}", "good" if share.value >= 0.5 else "bad")
