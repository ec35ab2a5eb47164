# runs-alone
extends TestCase
## Godot takes Doppler speed from successive positions, so it would hear a shift as a leap.

const Microphone := preload("res://tests/engine/microphone.gd")
const TONE_HZ := 1000.0
const SAMPLE_RATE_HZ := 44_100
const OFFSET_M := Vector3(0.0, 0.0, -2000.0)
## Keeps a node's tracking alive, and bends the pitch by only 0.03%.
const CREEP_M_S := 0.1

var camera := Camera3D.new()
var player := AudioStreamPlayer3D.new()
var origin := FloatingOrigin.new()
var microphone := Microphone.new()
## Only one node moves, since the leaps of two that travel together would cancel.
var creeper: Node3D = camera
var speed_m_s := CREEP_M_S
var next_tick_action := Callable()


func _init() -> void:
	camera.doppler_tracking = Camera3D.DOPPLER_TRACKING_PHYSICS_STEP
	player.doppler_tracking = AudioStreamPlayer3D.DOPPLER_TRACKING_PHYSICS_STEP
	player.position.z = -5.0
	player.stream = _tone()
	player.autoplay = true
	origin.enabled = false
	for node in [camera, player, origin, microphone]:
		add_child(node)


func _physics_process(delta_s: float) -> void:
	if next_tick_action.is_valid():
		next_tick_action.call()
		next_tick_action = Callable()
	creeper.position.z += speed_m_s * delta_s


func test_a_shift_keeps_the_pitch_that_a_moving_camera_hears() -> void:
	assert_less(await _blip_hz(_shift), 0.02 * TONE_HZ, "the change of pitch")
	assert_near(camera.position, -OFFSET_M, 0.1, "the camera's position")


func test_a_shift_keeps_the_pitch_of_a_moving_player() -> void:
	creeper = player
	assert_less(await _blip_hz(_shift), 0.02 * TONE_HZ, "the change of pitch")
	assert_near(camera.position, -OFFSET_M, 0.1, "the camera's position")


func test_a_shift_keeps_the_pitch_that_a_moving_listener_hears() -> void:
	var listener := AudioListener3D.new()
	if not "doppler_tracking" in listener:
		skip("a listener tracks Doppler from Godot 4.5")
		listener.free()
		return
	listener.set("doppler_tracking", Camera3D.DOPPLER_TRACKING_PHYSICS_STEP)
	add_child(listener)
	listener.make_current()
	creeper = listener
	assert_less(await _blip_hz(_shift), 0.02 * TONE_HZ, "the change of pitch")


func test_a_sound_that_recedes_at_a_tenth_of_its_speed_stays_low_through_a_shift() -> void:
	creeper = player
	speed_m_s = -34.3
	player.attenuation_model = AudioStreamPlayer3D.ATTENUATION_DISABLED
	assert_less(await _blip_hz(_shift, TONE_HZ / 1.1), 0.02 * TONE_HZ, "the change of pitch")


func test_the_pitch_follows_the_speed_again_even_with_a_shift_in_every_tick() -> void:
	creeper = player
	player.attenuation_model = AudioStreamPlayer3D.ATTENUATION_DISABLED
	await simulate_ticks(5)
	var running_count := 0
	for tick in 20:
		origin.shift_to(tick + 1, 0, 0)
		running_count += int(player.is_physics_processing_internal())
		await simulate_ticks(1)
	assert_greater(running_count, 3, "the ticks in which the player keeps up")
	speed_m_s = -34.3
	assert_less(await _blip_hz(_shift, TONE_HZ / 1.1), 0.02 * TONE_HZ, "the change of pitch")


func test_the_same_move_by_hand_makes_a_blip_for_a_moving_camera() -> void:
	assert_greater(await _blip_hz(_move_by_hand), 0.5 * TONE_HZ, "the change of pitch")


func test_the_same_move_by_hand_makes_a_blip_for_a_moving_player() -> void:
	creeper = player
	assert_greater(await _blip_hz(_move_by_hand), 0.5 * TONE_HZ, "the change of pitch")


func _shift() -> void:
	origin.shift_to(OFFSET_M.x, OFFSET_M.y, OFFSET_M.z)


func _move_by_hand() -> void:
	for node: Node3D in [camera, player]:
		node.position -= OFFSET_M


## The furthest that the pitch strays in the tick of a move and the next four. The game is held
## still after each, so that its pitch lasts until it is heard, however busy the machine is.
func _blip_hz(move: Callable, pitch_hz := TONE_HZ) -> float:
	await simulate_seconds(0.5)
	# A player works out its pitch only once the mixer has run.
	microphone.record_still(0.0)
	await get_tree().physics_frame
	await get_tree().process_frame
	assert_near(_pitch_hz(), pitch_hz, 0.02 * TONE_HZ, "the pitch before the move")
	next_tick_action = move
	var blip_hz := 0.0
	for tick in 5:
		await get_tree().physics_frame
		await get_tree().process_frame
		blip_hz = maxf(blip_hz, absf(_pitch_hz() - pitch_hz))
	# The mixer must let go of the playback before the game quits, or it leaks.
	player.stop()
	microphone.record_still(0.0)
	return blip_hz


## Counts rising zero crossings, as a blip can be octaves away.
func _pitch_hz() -> float:
	var seconds := 0.1
	var samples := microphone.record_still(seconds)
	assert_greater(Microphone.rms(samples), 0.01, "the tone's level")
	var crossings := 0
	for index in range(1, samples.size()):
		crossings += int(samples[index - 1] < 0.0 and samples[index] >= 0.0)
	return crossings / seconds


func _tone() -> AudioStreamWAV:
	var frame_count := roundi(10.0 * SAMPLE_RATE_HZ / TONE_HZ)
	var data := PackedByteArray()
	data.resize(2 * frame_count)
	for frame in frame_count:
		data.encode_s16(2 * frame, roundi(8000.0 * sin(TAU * TONE_HZ * frame / SAMPLE_RATE_HZ)))
	var tone := AudioStreamWAV.new()
	tone.format = AudioStreamWAV.FORMAT_16_BITS
	tone.mix_rate = SAMPLE_RATE_HZ
	tone.data = data
	tone.loop_mode = AudioStreamWAV.LOOP_FORWARD
	tone.loop_end = frame_count
	return tone
