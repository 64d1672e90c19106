"""A scene that puts one built-in motion on another body, by rotation copy and by jostle."""

from dataclasses import dataclass
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._api.retargeting import retarget
from jostle._api.saving import save
from jostle._core.arrays import Bools
from jostle._core.character import humanoid_of
from jostle._judge.check import remedies
from jostle._judge.check.limits import Rules
from jostle._judge.check.rules.inside import arm_in_body
from jostle._judge.check.rules.touch import reached, touch_lost
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.source import Source, analyse_source
from jostle._judge.measures.surface import surface_of
from jostle._judge.measures.touches import SKIN_RATE_HZ, touched_in
from jostle._motion.builtin import MOTIONS
from jostle._show.viewer.notes import figures_of, marks_of
from jostle._show.viewer.values import Exhibit, Figure, Panel


@dataclass(frozen=True)
class Comparison:
    motion: str
    body: str
    title: str
    caption: str
    """What is asked of the bodies. How they do is for the measured figures to say."""
    angle_deg: float = 20.0
    close_up: bool = False

    @property
    def files(self) -> tuple[str, str, str]:
        stem = f"{self.motion}-{self.body}"
        return f"{self.motion}-source.glb", f"{stem}-rotation-copy.glb", f"{stem}-jostle.glb"

    def make(self, folder: Path) -> Exhibit:
        """Everything shown and measured is read back from the written files."""
        source_path, copy_path, own_path = (folder / name for name in self.files)
        save(load(BUILTIN + self.motion), source_path)
        source, body = load(source_path), load(BUILTIN + self.body)
        save(retarget(source, body, method="direct"), copy_path)
        save(retarget(source, body), own_path)
        surface = surface_of(source)
        performed = analyse_source(source, rate_hz=SKIN_RATE_HZ, surface=surface)
        player = performed.take.on(surface)
        touched = touched_in(player, player, performed.take.times_s[performed.frames])
        height = Figure("the performer's height", f"{humanoid_of(source).height_m:.2f} m")
        panels = [
            Panel(source, "Source", figures=[height]),
            _measured(copy_path, "Rotation copy", performed, touched),
            _measured(own_path, "jostle", performed, touched),
        ]
        holds_s = MOTIONS[self.motion].holds_s
        start_s = holds_s[0][0] if holds_s else 0.0
        return Exhibit(panels, self.title, self.caption, start_s, self.angle_deg, self.close_up)


def _measured(path: Path, label: str, performed: Source, touched: Bools) -> Panel:
    """Only the two rules behind the figures are run: a whole check takes three times as long."""
    written = load(path)
    surface = surface_of(written)
    measures, rules = measure(written, performed, surface=surface), Rules()
    player, arms = take_of(written, None).on(surface), measures.arms.contacts
    touches = reached(touched, player, player, measures.times_s)
    inside, missing = remedies.for_inside(player.clip), remedies.for_touch(player.clip)
    rate_hz, height_m = 1 / float(measures.times_s[1]), humanoid_of(written).height_m
    findings = [
        *arm_in_body(arms, rate_hz, height_m, rules.arm_in_body, inside).findings,
        *touch_lost(
            touches, arms.penetrating, rate_hz, height_m, rules.touch_lost, missing
        ).findings,
    ]
    figures = figures_of(measures.figures.means())
    return Panel(written, label, figures=figures, findings=marks_of(findings) or None)
