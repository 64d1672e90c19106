# Runs the engines guide's scripts in Godot 4, a frame at a time. benchmarks/godot.py sets it up.
extends SceneTree


func _initialize():
	_run.call_deferred(JSON.parse_string(FileAccess.get_file_as_string("res://job.json")))


func _run(job):
	create_timer(600).timeout.connect(quit)  # if the script fails
	var answer = {"clips": {}, "places": []}
	for file in ["moves.glb", "plain.glb"]:
		answer.clips[file] = {}
		for name in load("res://" + file).get_animation_list():
			var clip = load("res://" + file).get_animation(name)
			answer.clips[file][name] = clip.loop_mode == Animation.LOOP_LINEAR
	var hero = _hero(job)
	var skeleton = hero.find_children("*", "Skeleton3D")[0]
	await process_frame  # which comes before the frame is played
	for frame in range(job.frames):
		await process_frame
		answer.places.append(job.joints.map(_place.bind(skeleton)))
	while hero.player.is_playing() and not answer.clips["moves.glb"][job.clip]:
		await process_frame  # for the events of its last frame
	hero.free()
	answer.held_deg = _held_deg(job)
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


func _hero(job):
	var hero = load("res://hero.glb").instantiate()
	hero.set_script(load("res://hero.gd"))
	hero.root_bone = job.root
	root.add_child(hero)
	hero.player.play("moves/" + job.clip)
	return hero


func _place(name, skeleton):
	var bone = skeleton.find_bone(name.replace(":", "_"))
	var at = skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin
	return [at.x, at.y, at.z]


# How far a bone is left from its rest when another file's rest pose follows the clip.
func _held_deg(job):
	var hero = _hero(job)
	var skeleton = hero.find_children("*", "Skeleton3D")[0]
	hero.player.seek(0.5, true)
	hero.player.add_animation_library("rest", load("res://rest.glb"))
	hero.player.play("rest/rest")
	hero.player.seek(0.0, true)
	var worst = 0.0
	for bone in range(skeleton.get_bone_count()):
		var rest = skeleton.get_bone_rest(bone).basis.get_rotation_quaternion()
		worst = max(worst, rest.angle_to(skeleton.get_bone_pose_rotation(bone)))
	hero.free()
	return rad_to_deg(worst)
