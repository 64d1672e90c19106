"""Plays one file's clip on another's character in Blender. benchmarks/engines.py gives the job."""

import json
import sys
from pathlib import Path

import bpy

job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = round(job["fps"])


def imported_armature(path: str) -> bpy.types.Object:
    before = set(scene.objects)
    bpy.ops.import_scene.gltf(filepath=path)
    return next(each for each in set(scene.objects) - before if each.type == "ARMATURE")


rig = giver = imported_armature(job["character"])
if job["animation"] != job["character"]:
    giver = imported_armature(job["animation"])
strip = giver.animation_data.nla_tracks[job["clip"]].strips[0]
playing = rig.animation_data_create()
playing.action, playing.action_slot = strip.action, strip.action_slot

places = []
for frame in range(job["frames"]):
    scene.frame_set(frame)
    heads = (rig.matrix_world @ rig.pose.bones[name].head for name in job["joints"])
    places.append([(x, z, -y) for x, y, z in heads])
answer = {"version": bpy.app.version_string, "places": places}
Path(job["answer"]).write_text(json.dumps(answer), encoding="utf-8")
