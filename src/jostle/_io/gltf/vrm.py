"""What the VRM extensions say about the body."""

from jostle._body.roles import PARENT
from jostle._io.gltf.entry import Entry

VRM_0, VRM_1, VRMA = "VRM 0.x", "VRM 1.0", "VRMA"
ANIMATION = "VRMC_vrm_animation"

_EXTENSIONS = {VRM_1: "VRMC_vrm", VRM_0: "VRM", VRMA: ANIMATION}


def dialect(top: Entry) -> str:
    """The format's name. A file with both extensions counts as the newer."""
    extensions = top.child("extensions")
    return next((name for name, key in _EXTENSIONS.items() if key in extensions), "glTF")


def role_nodes(top: Entry) -> dict[str, int]:
    """VRM 1.0 role names to nodes."""
    if (name := dialect(top)) in (VRM_1, VRMA):
        listed = top.child("extensions", _EXTENSIONS[name], "humanoid", "humanBones")
        bones = {role: listed.child(role) for role in listed.data}
    else:
        bones = {
            _newer_name(bone.text("bone", "")): bone
            for bone in top.child("extensions", "VRM", "humanoid").children("humanBones")
        }
    # Some exporters list the bones that the avatar lacks, with node -1.
    return {
        role: bone.index("node", "nodes")
        for role, bone in bones.items()
        if role in PARENT and bone.data.get("node") not in (None, -1)
    }


def _newer_name(role: str) -> str:
    role = role.replace("ThumbProximal", "ThumbMetacarpal")
    return role.replace("ThumbIntermediate", "ThumbProximal")
