"""How well takes are put on the floor: `python -m benchmarks.grounding [--data DIR]`.

Real takes are given simulated faults of height, and compared with themselves once grounded.
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np

import jostle
from benchmarks.data import add_data_option, at_hand, every_real, real
from jostle._body.floor import floor_height
from jostle._body.grounding import grounded
from jostle._core.character import clip_name
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._io.performer import as_performer

# Each gives the hips' heights from the true ones, and the share of the take that has passed.
FAULTS = {
    "no root height": lambda y, share, s: np.full_like(y, y[0]),
    "rises 3 cm/s": lambda y, share, s: y + 0.03 * s,
    "sinks 3 cm/s": lambda y, share, s: y - 0.03 * s,
    "wanders 10 cm": lambda y, share, s: y + 0.1 * np.sin(2 * np.pi * s / 6),
    "rises 30 cm midway": lambda y, share, s: y + 0.3 * np.clip((share - 0.25) / 0.5, 0, 1),
}


def hips_m(body, clip, floor_m):
    return (
        world_track(body.skeleton, clip, body.humanoid.roles["hips"]).translations[:, 1] - floor_m
    )


def with_fault(body, clip, fault):
    hips, seconds = body.humanoid.roles["hips"], np.arange(clip.frames) / clip.fps
    track = world_track(body.skeleton, clip, hips)
    places = track.translations.copy()
    places[:, 1] = fault(places[:, 1], seconds / seconds[-1], seconds)
    return with_world_track(body.skeleton, clip, hips, replace(track, translations=places))


def takes(paths):
    for path in sorted(paths):
        motion = jostle.load(path)
        for name in motion.clips:
            body = as_performer(motion, name)
            label = path.stem if len(motion.clips) == 1 else f"{path.stem}: {name}"
            yield label, body, body.clips[clip_name(body, name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--worst", type=int, default=0, help="name this many takes for each fault")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    data = options.data
    groups = {
        "level ground": [*takes(every_real(data, "motions/*.bvh"))],
        "furniture": [*takes(p for p in at_hand(data, "world/cmu*") if "_set" not in p.name)],
        "keyed": [*takes(real(data, f"characters/{n}*.glb") for n in ("quat", "kay"))],
    }
    for group, members in groups.items():
        sound, moved = [], []
        for name, body, clip in members:
            truth = hips_m(body, clip, floor_height(body, clip))
            change = np.abs(hips_m(body, *grounded(body, clip)) - truth).max()
            if change:
                moved.append(f"{name} by {100 * change:.0f} cm")
            elif clip.duration_s > 2.0:
                sound.append((name, body, clip, truth))
        print(f"{group}: {len(moved)} of {len(members)} are moved", *moved, sep="\n    ")
        for label, fault in FAULTS.items() if group != "keyed" else ():
            errors = []
            for _, body, clip, truth in sound:
                faulty = with_fault(body, clip, fault)
                both = (faulty, floor_height(body, faulty)), grounded(body, faulty)
                errors.append([100 * np.abs(hips_m(body, *each) - truth).mean() for each in both])
            before, after = np.transpose(errors)
            print(
                f"  {label:20} mean error {before.mean():5.1f} cm, grounded {after.mean():4.1f}; "
                f"within 3 cm in {np.sum(after < 3)} of {len(after)} takes"
            )
            for i in np.argsort(-after)[: options.worst]:
                print(f"      {sound[i][0]}: {before[i]:.1f}, grounded {after[i]:.1f}")


if __name__ == "__main__":
    main()
