# Plays one file's clip on another's character in Godot 3. benchmarks/engines.py gives the job.
# Only the editor can import, so this is a plugin, which waits for the import and then quits.
tool
extends EditorPlugin


func _process(_delta):
	var file = File.new()
	file.open("res://job.json", File.READ)
	var job = parse_json(file.get_as_text())
	var paths = ["res://" + job.character.get_file(), "res://" + job.animation.get_file()]
	if not file.file_exists(paths[0] + ".import") or not file.file_exists(paths[1] + ".import"):
		return
	set_process(false)
	call_deferred("_play", job, paths)
	get_tree().call_deferred("quit")


func _play(job, paths):
	var character = load(paths[0]).instance()
	var library = load(paths[1]).instance()
	var player = AnimationPlayer.new()
	add_child(character)
	character.add_child(player)
	var clips = library.get_node("AnimationPlayer")
	player.add_animation("clip", clips.get_animation(job.clip))
	player.play("clip")
	var skeleton = character.find_node("Skeleton")
	var bones = {}
	for bone in range(skeleton.get_bone_count()):
		bones[_plain(skeleton.get_bone_name(bone))] = bone
	var places = []
	for frame in range(job.frames):
		player.seek(frame / job.fps, true)
		var row = []
		for name in job.joints:
			var bone = bones[_plain(name)]
			var at = (skeleton.global_transform * skeleton.get_bone_global_pose(bone)).origin
			row.append([at.x, at.y, at.z])
		places.append(row)
	var file = File.new()
	file.open(job.answer, File.WRITE)
	file.store_string(to_json({"version": Engine.get_version_info().string, "places": places}))
	file.close()


# The importer changes the case, punctuation and leading zeros of bones' names.
func _plain(name):
	var others = RegEx.new()
	others.compile("[^a-z0-9]|(?<![0-9])0+")
	return others.sub(name.to_lower(), "", true)
