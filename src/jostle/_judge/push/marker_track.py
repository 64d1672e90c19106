"""A body's track from optical markers, by the names of the common marker sets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jostle._body.mass import DE_LEVA, Sex
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import JostleError
from jostle._io.c3d.markers import Markers
from jostle._judge.push.levels import ADULT_LEG_M
from jostle._judge.push.touch import Points
from jostle._judge.push.track import Track

_LANDMARKS = {
    "head": "FHD BHD HDF HDB HEAD",
    "shoulder": "SHO SAJ SAE ACR SHOULDER",
    "elbow": "ELB HLE HME ELBOW",
    "wrist": "WRA WRB WRI WR RSP USP UHE WRIST",
    "knuckle": "FIN HM2 HM5 HAND",
    "hip": "ASI PSI ASIS PSIS FWT BWT IAS IPS HIP",
    "knee": "KNE FLE FME KNEE",
    "ankle": "ANK FAL TAM ANKLE",
    "heel": "HEE FCC HEEL",
    "toe": "TOE FM1 FM2 FM5 MT5",
}
"""What follows L or R in Plug-in Gait, the CMU set, Qualisys's anatomical set and plain words."""
_SEGMENTS = {
    "head": ("head", "head"),
    "trunk": ("shoulder", "hip"),
    "upper_arm": ("shoulder", "elbow"),
    "forearm": ("elbow", "wrist"),
    "hand": ("wrist", "knuckle"),
    "thigh": ("hip", "knee"),
    "shank": ("knee", "ankle"),
    "foot": ("heel", "toe"),
}


@dataclass(frozen=True, eq=False)
class Subject:
    """One person's markers."""

    name: str
    markers: Markers
    own: Sequence[int]

    def landmark(self, side: str, *names: str) -> list[int]:
        """The markers at these landmarks, on side "L" or "R"."""
        labels = {side + each for name in names for each in _LANDMARKS[name].split()}
        return [index for index in self.own if _plain(self.markers.labels[index]) in labels]


def subjects_of(markers: Markers, file: str) -> list[Subject]:
    """The people in a file. Stray markers with no subject count only where there is no other."""
    markers = markers if any(markers.subjects) else _split_at_underscores(markers)
    names = [name for name in dict.fromkeys(markers.subjects) if name] or [""]
    owners = np.array(markers.subjects)
    return [
        Subject(name or Path(file).stem, markers, np.flatnonzero(owners == name).tolist())
        for name in names
    ]


def _split_at_underscores(markers: Markers) -> Markers:
    """Some systems write `Ann_LASI`. A subject is whatever comes before a left hip's label."""
    hips = "|".join(_LANDMARKS["hip"].split())
    found = (re.fullmatch(rf"(.+)_L(?:EFT)?_?(?:{hips})", each, re.I) for each in markers.labels)
    known = sorted({each[1] for each in found if each}, key=len, reverse=True)
    subjects = [next((n for n in known if own.startswith(f"{n}_")), "") for own in markers.labels]
    labels = (own[len(n) + bool(n) :] for own, n in zip(markers.labels, subjects, strict=True))
    return replace(markers, subjects=tuple(subjects), labels=tuple(labels))


def named(markers: Markers, names: Sequence[str], file: str) -> list[int]:
    """Markers by their whole names, or by labels that only one subject has. Case is ignored."""
    from jostle._io.authored_yaml import nearest  # pydantic is slow to import

    found = []
    for name in names:
        matches = [i for i, each in enumerate(markers.names) if each.lower() == name.lower()]
        matches = matches or [i for i, e in enumerate(markers.labels) if e.lower() == name.lower()]
        if not matches:
            remedy = nearest(name, markers.names, "jostle inspect lists them")
            raise JostleError(f"{file}: it has no marker {name!r}; {remedy}")
        if len(matches) > 1:
            choices = " or ".join(markers.names[index] for index in matches)
            raise JostleError(f"{file}: several markers are called {name!r}; give {choices}")
        found += matches
    return found


def points_of(markers: Markers, indices: Sequence[int]) -> Points:
    def points(times_s: Floats) -> Floats:
        frames = np.rint(times_s * markers.fps).astype(int).clip(0, len(markers.positions_m) - 1)
        return np.asarray(markers.positions_m[frames][:, list(indices)], dtype=float)

    return points


def marked_track(subject: Subject, sex: Sex, body: Sequence[int] = ()) -> tuple[Track, list[str]]:
    """The track, and what had to be assumed. `body` stands in where no name is known."""
    places = subject.markers.positions_m
    at = {
        (side, name): places[:, indices].mean(axis=1, dtype=float)
        for side in "LR"
        for name in _LANDMARKS
        if (indices := subject.landmark(side, name))
    }
    frames, notes = len(places), []
    if ("L", "hip") not in at or ("R", "hip") not in at:
        centre = places[:, list(body or subject.own)].mean(axis=1, dtype=float)
        ahead = np.tile([1.0, 0.0, 0.0], (frames, 1))
        track = Track(
            subject.markers.fps,
            ADULT_LEG_M,
            centre,
            centre[:, None],
            np.zeros((frames, 0, 3)),
            ahead,
        )
        return track, [
            "no pelvis markers are known by name, so the markers' mean stands for the centre of "
            "mass, the legs are an adult's, and the direction is from the file's +Z"
        ]

    centre, missing = np.zeros((frames, 3)), 0.0
    whole = sum(
        mass * (1 if n in ("head", "trunk") else 2) for n, (mass, _) in DE_LEVA[sex].items()
    )
    for side in "LR":
        for name, ends in _SEGMENTS.items():
            mass, along = DE_LEVA[sex][name]
            share = mass / whole / (2 if name in ("head", "trunk") else 1)
            # A segment with no markers rides on the pelvis.
            known = [at[side, end] for end in ends if (side, end) in at] or [at[side, "hip"]]
            missing += share * any((side, end) not in at for end in ends)
            centre += share * (known[0] + along / 100 * (known[-1] - known[0]))
    if missing > 0.1:
        notes.append(f"{missing:.0%} of the mass lacks markers, and moves with the nearest")

    def both(*names: str) -> list[tuple[Floats, Floats]]:
        return [(at["L", n], at["R", n]) for n in names if ("L", n) in at and ("R", n) in at]

    # Pelvis markers sit about as far above the hip joint as the ankle's does above the floor.
    legs = [at[side, "hip"] - at[side, "ankle"] for side in "LR" if (side, "ankle") in at]
    leg_m = float(np.percentile(np.linalg.norm(legs, axis=-1), 90)) if legs else 0.0
    upper = [(left + right) / 2 for left, right in both("shoulder", "head")] or [centre]
    feet = [foot for pair in both("heel", "toe") for foot in pair]
    track = Track(
        fps=subject.markers.fps,
        leg_m=leg_m or ADULT_LEG_M,
        centre_m=centre,
        upper_m=np.stack(upper, axis=1),
        feet_m=np.stack(feet, axis=1) if len(feet) == 4 else np.zeros((frames, 0, 3)),
        leftward=np.sum([quat.unit(left - right) for left, right in both("hip", "shoulder")], 0),
    )
    return track, notes


def _plain(label: str) -> str:
    return re.sub(r"^(L)EFT|^(R)IGHT", r"\1\2", re.sub(r"[\W_]", "", label.upper()))
