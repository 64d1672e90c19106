"""Retarget a BVH onto a GLB as an animator would script it in Blender: the speed peer.

    python blender_retarget.py MOTION.bvh CHARACTER.glb PAIRS.json OUT.glb

PAIRS.json maps the character's bone names to the BVH's, hips first:

    {"pelvis": "Hips", "spine_01": "Spine", "upperarm_l": "LeftArm", ...}

It imports both, constrains the character (rotation for every pair, location for the hips), bakes
and exports. Both rigs must face the same way and be Y up. Touches are not kept.
"""

import argparse
import json
import time
from pathlib import Path

import bpy
from mathutils import Matrix, Quaternion


def import_armature(operator, **options):
    before = set(bpy.data.objects)
    operator(**options)
    armatures = [thing for thing in set(bpy.data.objects) - before if thing.type == "ARMATURE"]
    return max(armatures, key=lambda armature: len(armature.data.bones))


def head(armature, name):
    return armature.matrix_world @ armature.data.bones[name].head_local


def leg_height(armature, names):
    """From the lowest mapped joint up to the hips, at rest."""
    return head(armature, names[0]).z - min(head(armature, name).z for name in names)


def alignments(source, target, pairs):
    """For each mapped bone, the world turn that lays it along the source's bone at rest.

    Without it, an A-posed character would hold its arms 45 degrees off a T-posed take.
    """
    bones = target.data.bones
    above = {
        n: next((b.name for b in bones[n].parent_recursive if b.name in pairs), None) for n in pairs
    }
    turns = {None: Quaternion()}
    for name in sorted(pairs, key=lambda name: len(bones[name].parent_recursive)):
        below = [child for child in pairs if above[child] == name]
        turns[name] = turns[above[name]]
        if len(below) == 1:
            ours = head(target, below[0]) - head(target, name)
            theirs = head(source, pairs[below[0]]) - head(source, pairs[name])
            if min(ours.length, theirs.length) > 1e-6:
                turns[name] = ours.rotation_difference(theirs)
    return turns


def add_guides(source, target, pairs):
    """Hang from each source bone a bone with the character's axes, so that rolls don't matter."""
    turns = alignments(source, target, pairs)
    bpy.context.view_layer.objects.active = source
    bpy.ops.object.mode_set(mode="EDIT")
    guides = {}
    for name, source_name in pairs.items():
        rest = (target.matrix_world @ target.data.bones[name].matrix_local).to_quaternion()
        guide = source.data.edit_bones.new(f"guide_{len(guides)}")
        guide.tail = (0, 1, 0)
        guide.parent = source.data.edit_bones[source_name]
        guide.matrix = Matrix.LocRotScale(guide.parent.head, turns[name] @ rest, None)
        guides[name] = guide.name
    bpy.ops.object.mode_set(mode="OBJECT")
    return guides


def constrain(source, target, pairs):
    scale = leg_height(target, list(pairs)) / leg_height(source, list(pairs.values()))
    guides = add_guides(source, target, pairs)
    source.scale = (scale, scale, scale)
    hips = next(iter(pairs))
    for name, kind in [(hips, "COPY_LOCATION"), *((name, "COPY_ROTATION") for name in pairs)]:
        constraint = target.pose.bones[name].constraints.new(kind)
        constraint.target, constraint.subtarget = source, guides[name]


def bake(target, pairs, first, last):
    # Hidden meshes are not skinned at every frame, which spares the bake much of its time.
    meshes = [thing for thing in bpy.context.scene.objects if thing.type == "MESH"]
    for mesh in meshes:
        mesh.hide_viewport = True
    bpy.ops.object.select_all(action="DESELECT")
    target.select_set(True)
    bpy.context.view_layer.objects.active = target
    bpy.ops.object.mode_set(mode="POSE")
    for bone in target.pose.bones:
        selectable = bone if hasattr(bone, "select") else bone.bone  # it moved in Blender 5
        selectable.select = bone.name in pairs
    bpy.ops.nla.bake(
        frame_start=first,
        frame_end=last,
        only_selected=True,
        visual_keying=True,
        clear_constraints=True,
        bake_types={"POSE"},
        channel_types={"LOCATION", "ROTATION"},
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    for mesh in meshes:
        mesh.hide_viewport = False


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("motion", "character", "pairs", "output"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    pairs = json.loads(options.pairs.read_text(encoding="utf-8"))
    marks = {"start": time.perf_counter()}

    bpy.ops.wm.read_factory_settings(use_empty=True)
    source = import_armature(
        bpy.ops.import_anim.bvh, filepath=str(options.motion), update_scene_fps=True
    )
    take = source.animation_data.action
    first, last = map(round, take.frame_range)
    target = import_armature(bpy.ops.import_scene.gltf, filepath=str(options.character))
    marks["import"] = time.perf_counter()

    constrain(source, target, pairs)
    bake(target, pairs, first, last)
    target.animation_data.action.name = options.motion.stem + "_retargeted"
    bpy.data.objects.remove(source)
    bpy.data.actions.remove(take)
    marks["bake"] = time.perf_counter()

    # The bake keyed every frame, so sampling them again on export would only cost time.
    bpy.ops.export_scene.gltf(filepath=str(options.output), export_force_sampling=False)
    marks["export"] = time.perf_counter()
    times = list(marks.values())
    seconds = {step: round(marks[step] - times[i], 3) for i, step in enumerate(list(marks)[1:])}
    print(json.dumps({"frames": last - first + 1, "seconds": seconds}))


if __name__ == "__main__":
    main()
