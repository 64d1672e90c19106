"""Which takes go onto which bodies, and what is required of the results."""

from dataclasses import dataclass
from pathlib import Path

SOURCE_BODY = "m2m_male.glb"


@dataclass(frozen=True)
class Case:
    """A span of a file in `motions/`, or of a built-in."""

    file: str
    start_s: float = 0.1
    end_s: float = 10.1

    @property
    def name(self) -> str:
        return Path(self.file.replace(":", "_")).stem


@dataclass(frozen=True)
class Body:
    """A file in `characters/`, or a built-in."""

    file: str
    group: str

    @property
    def name(self) -> str:
        return Path(self.file.replace(":", "_")).stem


TAKES = (
    Case("cmu_143_35_macarena.bvh"),
    Case("cmu_25_01_teapot_hands_on_hips.bvh"),
    Case("cmu_79_68_cold_arms_crossed.bvh"),
    Case("cmu_91_26_hand_on_stomach_walk.bvh"),
    Case("cmu_13_04_sit_chin_in_hand.bvh", 10.0, 20.0),
    Case("cmu_22_03_comfort_face_in_hands_a.bvh"),
    Case("cmu_114_16_sit_on_floor.bvh"),
    Case("cmu_111_03_crawl.bvh"),
)
BODIES = (
    Body("makehuman_average_female.glb", "human"),
    Body("makehuman_bulky_male.glb", "human"),
    Body("makehuman_child.glb", "human"),
    Body("makehuman_fat_male.glb", "human"),
    Body("makehuman_long_arms.glb", "human"),
    Body("makehuman_thin_tall_male.glb", "human"),
    Body("m2m_bunny.glb", "stylised"),
    Body("kaykit_barbarian_chibi.glb", "stylised"),
    Body("vrm0_godette.vrm", "stylised"),
)

HELD_OUT_TAKES = (
    Case("cmu_13_14_laugh.bvh"),
    Case("cmu_14_30_sit_ankle_on_knee.bvh"),
    Case("cmu_40_10_wait_for_bus.bvh"),
    Case("cmu_141_13_stretch_yawn.bvh"),
    Case("cmu_13_18_boxing.bvh"),
    Case("cmu_14_14_jacks_squats_stretch.bvh"),
    Case("cmu_140_08_get_up_from_back.bvh"),
    Case("rokoko_dance.bvh"),
    Case("sign_isl_thanks_fingers.bvh"),
)
HELD_OUT_BODIES = (
    Body("quaternius_mannequin_anims.glb", "human"),
    Body("vrm1_human_male.vrm", "human"),
    Body("builtin:heavy", "human"),
    Body("cesium_man.glb", "stylised"),
    Body("vrm0_cool_banana.vrm", "stylised"),
)

BUILTIN_TAKES = (
    Case("builtin:clap", 0.0),
    Case("builtin:hands_on_hips", 0.0),
    Case("builtin:arms_crossed", 0.0),
    Case("builtin:belly_pat", 0.0),
    Case("builtin:facepalm", 0.0),
    Case("builtin:kneel", 0.0),
    Case("builtin:sit_up", 0.0),
    Case("builtin:walk", 0.0),
)
BUILTIN_BODIES = (
    *(Body(f"builtin:{name}", "human") for name in ("heavy", "thin", "child", "giant")),
    Body("builtin:cartoon", "stylised"),
)

Limits = dict[str, tuple[float | None, float | None]]
"""Measure to its least and greatest allowed value."""

MOST_CHANGE_H = 0.02

_EVERY_GROUP: Limits = {
    "repeat_later_h": (None, MOST_CHANGE_H),
    "repeat_export_h": (None, MOST_CHANGE_H),
    "foot_slide_cm_s": (None, 0.2),
    "floor_h": (None, 0.01),
    "raised_feet_h": (None, 0.01),
}
REQUIRED: dict[str, Limits] = {
    "human": {
        "touches_kept": (0.98, None),
        "right_place": (0.93, None),
        "penetrating": (None, 0.005),
        "buried": (None, 0.07),
        "wander_h": (None, 0.02),
        **_EVERY_GROUP,
        "jerk": (0.8, 1.25),
        "bone_error_deg": (None, 12.0),
    },
    "stylised": {
        "touches_kept": (0.90, None),
        "right_place": (0.75, None),
        "penetrating": (None, 0.02),
        "buried": (None, 0.20),
        "wander_h": (None, 0.03),
        **_EVERY_GROUP,
        "jerk": (0.8, 1.3),
        "bone_error_deg": (None, 20.0),
    },
}
"""Of each group's samples together, whether the takes are given skinned or bare."""
REQUIRED_OF_EACH_BODY: dict[str, Limits] = {
    "human": {"touches_kept": (0.95, None), "buried": (None, 0.15)},
    "stylised": {"touches_kept": (0.75, None)},
}
