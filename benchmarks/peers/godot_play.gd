# Plays one file's clip on another's character in Godot 4. benchmarks/engines.py gives the job.
extends SceneTree


func _initialize():
	_play.call_deferred(JSON.parse_string(FileAccess.get_file_as_string("res://job.json")))


func _play(job):
	quit()  # after this frame, also if the script fails
	var character = load("res://" + job.character.get_file()).instantiate()
	root.add_child(character)
	var player = AnimationPlayer.new()
	character.add_child(player)
	if job.animation == job.character:
		player = character.get_node("AnimationPlayer")
	else:
		player.add_animation_library("", load("res://" + job.animation.get_file()))
	player.play(job.clip)
	var skeleton = character.find_children("*", "Skeleton3D")[0]
	var bones = job.joints.map(func(name): return skeleton.find_bone(name.replace(":", "_")))
	var places = []
	var weights = []
	for frame in range(job.frames):
		player.seek(frame / job.fps, true)
		places.append(bones.map(_place.bind(skeleton)))
		weights.append(character.find_children("*", "MeshInstance3D").map(_weights))
	var answer = {"version": Engine.get_version_info().string, "places": places, "weights": weights}
	FileAccess.open(job.answer, FileAccess.WRITE).store_string(JSON.stringify(answer))


func _place(bone, skeleton):
	var at = skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin
	return [at.x, at.y, at.z]


func _weights(mesh):
	return range(mesh.get_blend_shape_count()).map(mesh.get_blend_shape_value)
