extends Node
## Hears a bus. Sound runs on the wall clock, even where ticks run faster.

## The dummy driver takes 4,096 frames at a time, so a change can be three such bites away.
const SETTLING_S := 0.4

var bus_name := &"Master"
var _capture := AudioEffectCapture.new()


func _enter_tree() -> void:
	_capture.buffer_length = 4.0
	AudioServer.add_bus_effect(AudioServer.get_bus_index(bus_name), _capture, 0)


func _exit_tree() -> void:
	AudioServer.remove_bus_effect(AudioServer.get_bus_index(bus_name), 0)


## Records while the game runs on at about real time.
func record(seconds: float, settling_s := SETTLING_S) -> PackedFloat32Array:
	_capture.clear_buffer()
	var next_frame_us := Time.get_ticks_usec()
	while not _has(settling_s + seconds):
		await get_tree().process_frame
		next_frame_us += 16667
		OS.delay_usec(maxi(0, next_frame_us - Time.get_ticks_usec()))
	return _take(settling_s, seconds)


## Records with the game held still, so the revs stay where they are.
func record_still(seconds: float) -> PackedFloat32Array:
	_capture.clear_buffer()
	while not _has(SETTLING_S + seconds):
		OS.delay_msec(5)
	return _take(SETTLING_S, seconds)


static func rms(samples: PackedFloat32Array) -> float:
	var energy := 0.0
	for sample in samples:
		energy += sample * sample
	return sqrt(energy / samples.size())


## The strongest frequency within a tenth of [param near_hz], to a quarter of a percent.
static func line_near_hz(samples: PackedFloat32Array, near_hz: float, rate_hz := 0.0) -> float:
	var windowed := samples.duplicate()
	for index in samples.size():
		windowed[index] *= 1.0 - cos(TAU * index / samples.size())
	var best := Vector2.ZERO
	for step in range(-40, 41):
		var frequency_hz := near_hz * (1.0 + 0.0025 * step)
		var power := _power(
			windowed, frequency_hz / (rate_hz if rate_hz else AudioServer.get_mix_rate())
		)
		if power > best.y:
			best = Vector2(frequency_hz, power)
	return best.x


## How far Godot's mix of three turns of a loop is from that of its samples written out three times.
static func worst_seam_error(loop: AudioStreamWAV) -> float:
	var turn := loop.data.slice(0, 2 * loop.loop_end)
	var unrolled: AudioStreamWAV = loop.duplicate()
	unrolled.loop_mode = AudioStreamWAV.LOOP_DISABLED
	unrolled.data = turn + turn + turn + turn
	var frame_count := int(3 * loop.loop_end * AudioServer.get_mix_rate() / loop.mix_rate)
	var mixes := []
	for stream in [loop, unrolled]:
		var playback: AudioStreamPlayback = stream.instantiate_playback()
		playback.start()
		mixes.append(playback.mix_audio(1.0, frame_count))
	var worst := 0.0
	for index in frame_count:
		worst = maxf(worst, absf(mixes[0][index].x - mixes[1][index].x))
	return worst


## Goertzel's algorithm.
static func _power(samples: PackedFloat32Array, cycles_per_sample: float) -> float:
	var coefficient := 2.0 * cos(TAU * cycles_per_sample)
	var newer := 0.0
	var older := 0.0
	for sample in samples:
		var next := sample + coefficient * newer - older
		older = newer
		newer = next
	return newer * newer + older * older - coefficient * newer * older


func _has(seconds: float) -> bool:
	return _capture.get_frames_available() > seconds * AudioServer.get_mix_rate()


func _take(skipped_s: float, seconds: float) -> PackedFloat32Array:
	_capture.get_buffer(int(skipped_s * AudioServer.get_mix_rate()))
	var samples := PackedFloat32Array()
	for frame in _capture.get_buffer(int(seconds * AudioServer.get_mix_rate())):
		samples.append(0.5 * (frame.x + frame.y))
	return samples
