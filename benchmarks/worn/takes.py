"""Which takes the headset is judged on, and which its prior is fitted to. None is in both."""

from pathlib import Path

from benchmarks.data import listed
from benchmarks.quality.cases import Case

REQUIRED = (
    Case("cmu_143_35_macarena.bvh"),
    Case("cmu_25_01_teapot_hands_on_hips.bvh"),
    Case("cmu_79_68_cold_arms_crossed.bvh"),
    Case("cmu_91_26_hand_on_stomach_walk.bvh"),
    Case("cmu_12_01_walk.bvh"),
    Case("cmu_104_13_stumble_walk.bvh"),
)
"""The suite's standing takes, and the walks."""
FURTHER = (
    Case("cmu_13_14_laugh.bvh"),
    Case("cmu_22_01_pull_up_a.bvh"),
    Case("cmu_141_13_stretch_yawn.bvh"),
    Case("cmu_02_03_run.bvh"),
    Case("cmu_22_03_comfort_face_in_hands_a.bvh"),
    Case("cmu_14_30_sit_ankle_on_knee.bvh"),
)
TUNED_ON = (
    "cmu_143_35",
    "cmu_79_68",
    "cmu_12_01",
    "cmu_91_26",
    "cmu_104_13",
    "cmu_13_14",
    "cmu_22_01",
)
"""Those that were looked at while the constants were chosen. The rest are held out."""

# A second copy of a take, a fall, and those that leave the floor.
_UNFIT = ("rawnames", "rug_pull", "_set.", "stairs", "ladder", "ledge", "uneven", "143_19")


def fitting_takes() -> list[str]:
    judged = {case.file for case in (*REQUIRED, *FURTHER)}
    names = [n for n in listed() if n.startswith(("motions/cmu_", "world/cmu_"))]
    return [
        name
        for name in names
        if Path(name).name not in judged and not any(word in name for word in _UNFIT)
    ]
