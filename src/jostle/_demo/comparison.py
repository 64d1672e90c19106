"""A scene that puts one built-in motion on another body, by rotation copy and by jostle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from jostle._api import BUILTIN, load, retarget, save
from jostle._check.lint import check
from jostle._motion import MOTIONS
from jostle._rig.character import Character
from jostle._viewer.notes import figures_of, marks_of
from jostle._viewer.values import Exhibit, Panel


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
        panels = [
            Panel(source, "Source"),
            _result("Rotation copy", source, body, "direct", copy_path),
            _result("jostle", source, body, "contact", own_path),
        ]
        holds_s = MOTIONS[self.motion].holds_s
        start_s = holds_s[0][0] if holds_s else 0.0
        return Exhibit(panels, self.title, self.caption, start_s, self.angle_deg, self.close_up)


def _result(
    label: str, source: Character, body: Character, method: Literal["contact", "direct"], path: Path
) -> Panel:
    result = retarget(source, body, method=method)
    save(result, path)
    written = load(path)
    report = check(written, source, source_start_s=0.0)
    return Panel(
        written,
        label,
        figures=figures_of(report.measures),
        findings=marks_of(report.findings),
        touches=result.touches,
    )
