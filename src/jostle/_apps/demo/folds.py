"""A scene that shows sit-ups with wrinkles off and on, in white and in black, from one side."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jostle._api.loading import BUILTIN, load
from jostle._api.saving import save
from jostle._cloth.advice import judged
from jostle._cloth.bake import baked
from jostle._cloth.camera import Camera
from jostle._cloth.fit import Wrinkles, fit
from jostle._core.character import Character
from jostle._core.colour import linear
from jostle._judge.perception.model import load_model
from jostle._show.viewer.values import Exhibit, Figure, Panel

_COLOURS = {"white": "#e8e8e6", "black": "#161618"}
_CLOTHES = ("top", "trousers")
_NAMES = [f"sit_up-{colour}-{state}.glb" for colour in _COLOURS for state in ("plain", "wrinkled")]


@dataclass(frozen=True)
class Folds:
    title: str
    caption: str
    angle_deg: float
    keeps_files: bool = False
    """Every view shows the same four files, so only one need leave them."""

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(_NAMES) if self.keeps_files else ()

    def make(self, folder: Path) -> Exhibit:
        """Everything shown is read back from written files. No wrinkle is left out of them."""
        plain = load(BUILTIN + "sit_up")
        wrinkles, names, panels = fit(plain), iter(_NAMES), []
        wrinkled = baked(wrinkles)
        with TemporaryDirectory(dir=folder) as scratch:
            for colour, code in _COLOURS.items():
                red, green, blue = linear(code).tolist()
                worth = _worth(wrinkles, (red, green, blue), self.angle_deg)
                for character, state, figures in ((plain, "off", []), (wrinkled, "on", [worth])):
                    path = Path(folder if self.keeps_files else scratch, next(names))
                    save(_dyed(character, (red, green, blue)), path)
                    label = f"{colour.capitalize()}, wrinkles {state}"
                    panels.append(Panel(load(path), label, figures=figures))
        return Exhibit(panels, self.title, self.caption, 0.8, self.angle_deg)


def _dyed(character: Character, colour: tuple[float, float, float]) -> Character:
    meshes = (
        replace(mesh, material=replace(mesh.material, colour=(*colour, 1.0)))
        if mesh.material.name in _CLOTHES
        else mesh
        for mesh in character.meshes
    )
    return replace(character, meshes=tuple(meshes))


def _worth(wrinkles: Wrinkles, colour: tuple[float, float, float], angle_deg: float) -> Figure:
    model = load_model().wrinkles
    dyed = replace(wrinkles, regions=tuple(replace(r, colour=colour) for r in wrinkles.regions))
    advice = judged(dyed, model, Camera(angle_deg=angle_deg), None, keep_all=True).advice
    score = float(np.mean([row.score for row in advice]))
    is_worth_it = score >= model.detail.least.value
    return Figure("assumed worth, of 1", f"{score:.2f}", "good" if is_worth_it else "plain")
