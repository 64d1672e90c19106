"""Things in the hands: real takes onto real bodies, measured on the skin of the written files.

No freely licensed take has a moving object, so the props were fitted to these by an edits file,
and not captured. A contact is one hand in one frame of its grip. It is kept if the hand's skin is
within 5 mm of the thing, and it is not closed on air. Depths are the worst of any hand, or of the
rest of the body but the arms, in any frame. A rest is how far the thing is from where the performer
had it before and after.

Exit status: 0 when every requirement is met, 1 when one is not, 2 for bad usage or input.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.furnished.cases import BODIES
from benchmarks.quality.runs import load_body
from benchmarks.suite import chosen
from jostle._api.holding import fitted_things
from jostle._body.grounding import grounded_together
from jostle._body.parts import Part, skin_of
from jostle._body.props.shapes import block, prop_of, rod
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._contact.holding.things import FittedProp, gaps_of
from jostle._contact.world.room import Room, shape_of
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import on_same_frames, world_poses
from jostle._core.errors import collected_warnings
from jostle._core.prop import Prop, transforms_at
from jostle._core.scene import Scene, played
from jostle._core.solids import solids_of
from jostle._io.edits_file import read_edits
from jostle._judge.furniture.fists import empty_fists_h
from jostle._judge.furniture.gaps import Visitor
from jostle._judge.measures.touch_list import playing

LEAST_KEPT, DEEPEST_MM = 0.95, 5.0
_TOUCHING_M, _REACH_M = 0.005, 0.02
_HANDS = (Part.LEFT_HAND, Part.RIGHT_HAND)


@dataclass(frozen=True)
class Case:
    name: str
    takes: tuple[str, ...]
    held: Mapping[str, Any]
    is_required: bool = True


CASES = (
    Case("box lift", ("115_06_lift_box",), {"for": "held 1", "use": "box_small.glb", "size": 0.3}),
    Case("sword", ("02_07_sword",), {"for": "held 1", "use": "sword_2handed.gltf", "size": 1.1}),
    Case(
        "hand-over",
        ("22_13_pass_soda_a", "23_13_pass_soda_b"),
        {"use": "builtin:can", "size": 0.1, "who": 1, "hand": "left", "to": 2},
    ),
    Case("thin sword", ("02_07_sword",), {"for": "held 1", "use": "builtin:sword"}, False),
    Case("broom", ("143_28_broom",), {"for": "held 1", "use": "broom", "sweeps": True}, False),
    Case("box carry", ("143_11_pick_up_box",), {"for": "held 1", "use": "builtin:box"}, False),
    Case("suitcase", ("70_01_suitcase",), {"use": "suitcase", "hand": "right"}, False),
)


@dataclass(frozen=True)
class Row:
    case: str
    body: str
    contacts: int
    kept: float
    fingers: float
    """How many of a hand's five touch it, on average."""
    curl_deg: float
    """Of the straightest of the four fingers of any gripping hand, at its first two joints."""
    finger_mm: float
    body_mm: float
    rest_mm: float
    wrist_deg: float
    """The furthest that a gripping hand is bent from its forearm."""
    warnings: list[str]

    @property
    def failed(self) -> bool:
        return self.kept < LEAST_KEPT or self.finger_mm > DEEPEST_MM


def _made(name: str) -> Prop:
    if name == "broom":
        shapes = [rod((0, 0.04, 0), (0, 1.35, 0), 0.014, "#b98a4e")]
        return prop_of(name, [*shapes, block((0, 0.04, 0), (0.36, 0.08, 0.07), "#b33a2c")])
    corners = [(-0.075, 0.35, 0), (-0.075, 0.41, 0), (0.075, 0.41, 0), (0.075, 0.35, 0)]
    shapes = [rod(corners[k], corners[k + 1], 0.01, "#2b2b2b") for k in range(3)]
    return prop_of(name, [*shapes, block((0, 0.18, 0), (0.52, 0.36, 0.15), "#7a4a2a", 0.02)])


def edits_for(case: Case, data: Path, out: Path) -> Path:
    use, path = case.held["use"], out / f"{case.name.replace(' ', '_')}.yaml"
    if use in ("broom", "suitcase"):
        jostle.save(Scene(use, {}, {use: _made(use)}), out / f"{use}.glb", overwrite=True)
        use += ".glb"
    elif not use.startswith("builtin:"):
        use = str(real(data, f"props/{use}").resolve())
    path.write_text(json.dumps({"version": 1, "held": [{**case.held, "use": use}]}), "utf-8")
    return path


def run(case: Case, body: Character, data: Path, out: Path) -> Row:
    take = jostle.load_scene(*(real(data, f"world/cmu_{name}.fbx") for name in case.takes))
    edits, motions = edits_for(case, data, out), list(take.cast.values())
    path = out / f"{edits.stem}_{Path(body.name).stem}.glb"
    with collected_warnings() as warnings:
        if len(motions) == 1:
            jostle.save(jostle.retarget(motions[0], body, edits=edits), path, overwrite=True)
        else:
            jostle.save(jostle.duet(take, [body, body], edits=edits), path, overwrite=True)
    with collected_warnings():
        clips = grounded_together(motions, on_same_frames([played(each) for each in motions]))
        cast = [str(number + 1) for number in range(len(motions))]
        (fitted,) = fitted_things(read_edits(edits), motions, clips, 0.0, Room(), cast).values()
    assert isinstance(fitted, FittedProp)
    return Row(
        case.name, Path(body.name).stem, *measured(jostle.load_scene(path), fitted), warnings
    )


def measured(
    scene: Scene, fitted: FittedProp
) -> tuple[int, float, float, float, float, float, float, float]:
    (prop,), cast = scene.props.values(), list(scene.cast.values())
    times_s = np.arange(played(cast[0]).frames) / played(cast[0]).fps
    gaps, bends = zip(*(_gaps_and_bends(member, prop, times_s) for member in cast), strict=True)
    is_on = [grip.holds(times_s) for grip in fitted.grips]
    own = [(grip.who, grip.side, rows) for grip, rows in zip(fitted.grips, is_on, strict=True)]
    held = np.vstack([gaps[who][rows, 6 * side : 6 * side + 6] for who, side, rows in own])
    empty = [_empty_fists(member, prop, times_s) for member in cast]
    is_empty = np.concatenate([empty[who][rows, side] for who, side, rows in own])
    ours, theirs = (_middle(each, times_s) for each in (prop, fitted))
    rests = np.linalg.norm(ours - theirs, axis=1)[~np.any(is_on, axis=0)]
    depths_mm = 1000.0 * np.maximum(-np.min(gaps, axis=(0, 1)), 0.0)
    return (
        len(held),
        float(np.mean((held[:, 0] < _TOUCHING_M) & ~is_empty)),
        float(np.mean(np.sum(held[:, 1:] < _TOUCHING_M, axis=1))),
        float(min(np.median(bends[who][rows, side, 1:].min(axis=1)) for who, side, rows in own)),
        float(depths_mm[:-1].max()),
        float(depths_mm[-1]),
        float(1000.0 * rests.max(initial=0.0)),
        float(max(bends[who][rows, side, 0].max() for who, side, rows in own)),
    )


def _empty_fists(member: Character, prop: Prop, times_s: Floats) -> Bools:
    """(frames, 2)."""
    visitor = Visitor(playing(member, played(member)), Room({"held": prop}))
    return np.column_stack([empty_fists_h(visitor, side, times_s) > 0.0 for side in range(2)])


def _middle(prop: Prop, times_s: Floats) -> Floats:
    places, turns, _ = transforms_at(prop, times_s)
    positions = shape_of("", prop)[0]
    return places + quat.rotate(turns, 0.5 * (positions.min(axis=0) + positions.max(axis=0)))


def _gaps_and_bends(member: Character, prop: Prop, times_s: Floats) -> tuple[Floats, Floats]:
    """(frames, 13): the least gap of each hand and its five fingers, and last of all but the arms.
    Then (frames, 2, 5) degrees of each wrist, and of each finger at its first two joints."""
    skin, roles, solid = skin_of(member), humanoid_of(member).roles, solids_of([shape_of("", prop)])
    groups = []
    for side, part in zip(SIDES, _HANDS, strict=True):
        bones = ([roles.get(role, -1) for role in finger(side, name)[1:]] for name in FINGERS)
        groups += [skin.parts == part, *(np.isin(skin.joints, each) for each in bones)]
    groups.append(skin.parts < Part.LEFT_UPPER_ARM)
    world, (places, turns, _) = (
        world_poses(member.skeleton, played(member)),
        transforms_at(prop, times_s),
    )
    least = np.zeros((len(times_s), len(groups)))
    for frame in range(len(times_s)):
        own = (skin.posed(world[frame]) - places[frame]) @ quat.to_matrix(turns[frame])
        gaps = gaps_of(solid, own[None], _REACH_M)[0]
        least[frame] = [gaps[group].min(initial=_REACH_M) for group in groups]
    chains = [("LowerArm", "Hand", "MiddleProximal", "MiddleProximal")]
    chains += [("Hand", *finger("", name)) for name in FINGERS[1:]]
    joints = [[[roles[side + bone] for bone in chain] for chain in chains] for side in SIDES]
    ways = quat.unit(np.diff(world.translations[:, joints], axis=3))
    bends = np.degrees(np.arccos(np.sum(ways[..., 1:, :] * ways[..., :-1, :], axis=-1).clip(-1, 1)))
    bends[:, :, 0, 1] = 0.0
    return least, bends.sum(axis=-1)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.held", description=__doc__)
    add_data_option(parser)
    add = parser.add_argument
    add("--bodies", nargs="+", metavar="WORD", help="only bodies with a word in their name")
    add("--takes", nargs="+", metavar="WORD", help="only cases with a word in their name")
    add("--json", action="store_true", help="one JSON object in place of the table")
    add("--out", type=Path, metavar="DIR", help="keep the retargeted files here")
    options = parser.parse_args(argv)
    cases = [c for c in CASES if not options.takes or any(w in c.name for w in options.takes)]
    try:
        with tempfile.TemporaryDirectory(prefix="jostle-held-") as scratch:
            (out := options.out or Path(scratch)).mkdir(parents=True, exist_ok=True)
            bodies = [load_body(options.data, each.file) for each in chosen(BODIES, options.bodies)]
            rows = [run(case, body, options.data, out) for case in cases for body in bodies]
    except jostle.JostleError as error:
        print(error, file=sys.stderr)
        return 2
    if options.json:
        print(json.dumps({"rows": [{**asdict(row), "failed": row.failed} for row in rows]}))
    else:
        print("The props were fitted to the takes, and not captured.")
        print(f"{'':37}contacts    kept fingers  curl  finger in  body in     rest  wrist")
        for row in rows:
            print(
                f"{row.case:10} {row.body:25} {row.contacts:8} {row.kept:7.1%} {row.fingers:7.1f} "
                f"{row.curl_deg:4.0f}° {row.finger_mm:7.1f} mm {row.body_mm:5.0f} mm "
                f"{row.rest_mm:5.1f} mm {row.wrist_deg:5.0f}°{'  MISSED' * row.failed}"
            )
        print(*dict.fromkeys(warning for row in rows for warning in row.warnings), sep="\n")
    required = {case.name for case in cases if case.is_required}
    return int(any(row.failed and row.case in required for row in rows))


if __name__ == "__main__":
    sys.exit(main())
