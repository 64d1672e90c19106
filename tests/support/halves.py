"""Whole bodies and takes with parts cut away, written to a file and read back."""

from dataclasses import replace

import jostle
from jostle._core.skeleton import subtree
from jostle._core.split import part_of

THIGHS = ("leftUpperLeg", "rightUpperLeg")


def cut_off(whole, path, roles=THIGHS, *, nameless=False, keeping_skin=False):
    """Without these joints and all below them. Their skin goes too, or else onto the hips."""
    skeleton, hips = whole.skeleton, whole.humanoid.roles["hips"]
    gone = sum(subtree(skeleton, whole.humanoid.roles[role]) for role in roles) > 0
    if keeping_skin:
        whole = replace(whole, meshes=tuple(_rebound(mesh, gone, hips) for mesh in whole.meshes))
    part, _ = part_of(whole, ~gone)
    if nameless:
        names = tuple(f"node{joint}" for joint in range(len(part.skeleton)))
        part = replace(part, skeleton=replace(part.skeleton, names=names))
    jostle.save(part, path, overwrite=True)
    return jostle.load(path)


def _rebound(mesh, gone, hips):
    bones = mesh.bones.copy()
    bones[gone[mesh.bind_joints][bones]] = (mesh.bind_joints == hips).argmax()
    return replace(mesh, bones=bones)
