"""The choices that a function and its command share. `--help` imports this, so it stays light."""

from typing import Literal, TypeAlias

Method: TypeAlias = Literal["contact", "direct"]
RootMotion: TypeAlias = Literal["keep", "in-place", "root-bone"]
Format: TypeAlias = Literal["glb", "gltf", "fbx", "vrm", "vrma", "bvh"]
Movement: TypeAlias = Literal["auto", "fixed", "follow"]
Floor: TypeAlias = Literal["grid", "shadow", "none"]

METHOD: Method = "contact"
ROOT_MOTION: RootMotion = "keep"
FORMAT: Format = "glb"
PRESET = "average"
TIMEOUT_S = 900.0
