@tool
extends RefCounted
## A folder with a copy of the shipped single, which imports a kit and names a recording.

const SHIPPED := "res://addons/backroads/engines"

var path: String
var engine_path: String
var kit_path: String
var wav_path: String


func _init(folder: String) -> void:
	path = folder
	engine_path = folder.path_join("thumper.mr")
	kit_path = folder.path_join("parts/kit.mr")
	wav_path = folder.path_join("sounds/pipe.wav")
	write(kit_path, FileAccess.get_file_as_string(SHIPPED.path_join("parts/kit.mr")))
	write(engine_path, FileAccess.get_file_as_string(SHIPPED.path_join("single.mr")))
	edit(engine_path, "responses.minimal_muffling_01", 'impulse_response("sounds/pipe.wav")')
	write_wav(1000)


## Writes a decaying click of this many frames.
func write_wav(frame_count: int) -> void:
	var data := PackedByteArray()
	data.resize(2 * frame_count)
	for frame in frame_count:
		data.encode_s16(2 * frame, roundi(20000.0 * exp(-frame / 100.0) * cos(frame * 0.2)))
	var sound := AudioStreamWAV.new()
	sound.format = AudioStreamWAV.FORMAT_16_BITS
	sound.data = data
	DirAccess.make_dir_recursive_absolute(wav_path.get_base_dir())
	sound.save_to_wav(wav_path)


## Makes the script name its files as only Windows would find them.
func misspell_paths() -> void:
	edit(engine_path, "engine_sim.mr", "Engine_Sim.mr")
	edit(engine_path, "parts/kit.mr", "Parts\\KIT.mr")
	edit(engine_path, "sounds/pipe.wav", "SOUNDS\\Pipe.Wav")


## Makes the kit give each crank twice its throw, with a deck to suit.
func double_stroke_in_kit() -> void:
	edit(kit_path, "stroke / 2", "stroke")


func edit(file_path: String, from: String, to: String) -> void:
	var text := FileAccess.get_file_as_string(file_path)
	assert(from in text)
	write(file_path, text.replace(from, to))


func write(file_path: String, text: String) -> void:
	DirAccess.make_dir_recursive_absolute(file_path.get_base_dir())
	FileAccess.open(file_path, FileAccess.WRITE).store_string(text)


func remove(folder := path) -> void:
	var directory := DirAccess.open(folder)
	directory.include_hidden = true
	for file in directory.get_files():
		directory.remove(file)
	for child in directory.get_directories():
		remove(folder.path_join(child))
	DirAccess.remove_absolute(folder)
