"""Plays one file's clip on another's character in Blender. benchmarks/engines.py gives the job."""

import json
import sys
from pathlib import Path

import bpy

job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = round(job["fps"])


def imported(path: str) -> list:
    """Its armature, and then its meshes' shape keys in the order of the meshes' names."""
    before = set(scene.objects)
    bpy.ops.import_scene.gltf(filepath=path)
    new = sorted(set(scene.objects) - before, key=lambda each: each.name.removesuffix(".001"))
    keys = [each.data.shape_keys for each in new if each.type == "MESH" and each.data.shape_keys]
    return [next(each for each in new if each.type == "ARMATURE"), *keys]


rig, *shapes = givers = imported(job["character"])
if job["animation"] != job["character"]:
    givers = imported(job["animation"])
for owner, giver in zip([rig, *shapes], givers, strict=True):
    strip = giver.animation_data.nla_tracks[job["clip"]].strips[0]
    playing = owner.animation_data_create()
    playing.action, playing.action_slot = strip.action, strip.action_slot

places, weights = [], []
for frame in range(job["frames"]):
    scene.frame_set(frame)
    heads = (rig.matrix_world @ rig.pose.bones[name].head for name in job["joints"])
    places.append([(x, z, -y) for x, y, z in heads])
    weights.append([[block.value for block in keys.key_blocks[1:]] for keys in shapes])
answer = {"version": bpy.app.version_string, "places": places, "weights": weights}
Path(job["answer"]).write_text(json.dumps(answer), encoding="utf-8")
