"""The demo's scenes, in the order of their tabs."""

from pathlib import Path
from typing import Protocol

from jostle._apps.demo.comparison import Comparison
from jostle._apps.demo.folds import Folds
from jostle._apps.demo.handshake import Handshake
from jostle._apps.demo.lineup import Lineup
from jostle._apps.demo.shove import Shove
from jostle._apps.demo.story import Story
from jostle._show.viewer.values import Exhibit


class Scene(Protocol):
    """Anything that can write its files and show them. It may be sent to another process."""

    @property
    def files(self) -> tuple[str, ...]:
        """The names of the files that `make` writes."""

    def make(self, folder: Path) -> Exhibit: ...


SCENES: tuple[Scene, ...] = (
    Comparison(
        "belly_pat",
        "heavy",
        "Belly pat",
        "Both hands pat the belly, and this body has far more of it than the performer.",
        angle_deg=35.0,
    ),
    Story("throw"),
    Story("pass"),
    Story("shove"),
    Story("theft"),
    Lineup(
        "sit_chair",
        "Chair",
        "One take and one chair, for bodies 1.15, 1.75 and 2.6 m tall. The seat is 45 cm high.",
        start_s=5.0,
        angle_deg=50.0,
        apart_m=(0.85, 0.0, -1.0),
    ),
    Lineup(
        "climb_stairs",
        "Stairs",
        "The same four steps, for legs from 49 to 125 cm long. Each foot has its tread to find.",
        start_s=3.6,
        angle_deg=125.0,
        apart_m=(-1.15, 0.0, -1.1),
    ),
    Lineup(
        "lift_box",
        "Box",
        "The box keeps its size. Each takes it from the floor in both hands, to the same table.",
        start_s=5.5,
        angle_deg=58.0,
        apart_m=(1.7, 0.0, 0.0),
    ),
    Shove(),
    Folds(
        "Wrinkles, side",
        "Folds as plain morph targets. Viewers gained most from them in slow motion, on bright "
        "cloth and from the side, where they change the outline.",
        angle_deg=90.0,
        keeps_files=True,
    ),
    Folds(
        "Wrinkles, front",
        "From the front, viewers gained almost nothing. They were tested under ambient light, so "
        "for a lit scene like this one the scores are an extrapolation.",
        angle_deg=0.0,
    ),
    Comparison(
        "facepalm",
        "cartoon",
        "Facepalm",
        "A palm goes to the face, on a head of nearly twice the size.",
        angle_deg=-35.0,
    ),
    Comparison(
        "clap",
        "giant",
        "Clap",
        "Wider shoulders and longer arms: do the hands still meet?",
        angle_deg=10.0,
        close_up=True,
    ),
    Comparison(
        "hands_on_hips",
        "cartoon",
        "Hands on hips",
        "Large hands come to rest on the hips of a short, round body.",
        angle_deg=10.0,
    ),
    Comparison(
        "arms_crossed",
        "heavy",
        "Arms crossed",
        "Thick arms have to fold over each other, and over a deep chest.",
    ),
    Comparison(
        "chin_rest",
        "cartoon",
        "Chin rest",
        "A hand has to stay still under the chin, which is far lower on so large a head.",
        angle_deg=-35.0,
    ),
    Comparison(
        "floor_sit",
        "heavy",
        "Sitting on the floor",
        "The seat rests on the floor and the hands on the knees, which have a belly to clear.",
        angle_deg=35.0,
    ),
    Handshake(),
    Comparison(
        "head_scratch",
        "child",
        "Head scratch",
        "A child has shorter arms, and more head to reach around.",
        angle_deg=-15.0,
    ),
    Comparison(
        "steeple",
        "giant",
        "Fingertips",
        "Five pairs of fingertips meet, between shoulders that are further apart.",
        angle_deg=0.0,
        close_up=True,
    ),
    Comparison(
        "kneel",
        "giant",
        "Kneel",
        "One knee goes to the floor and a hand rests on the other, on a body 2.6 m tall.",
        angle_deg=50.0,
    ),
    Comparison(
        "walk",
        "heavy",
        "Walk",
        "The arms swing past wider hips, and each foot should stay where it lands.",
        angle_deg=35.0,
    ),
)
