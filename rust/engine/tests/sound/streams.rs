//! A player's voice through a swap of engines.

use std::sync::Arc;

use backroads_engine::player::{EnginePlayer, SoundStream, VoiceLoader};
use backroads_engine::{EngineLayout, ModelCache};

fn wait_for_voice(voices: &mut VoiceLoader, player: &EnginePlayer) {
    while !voices.follow(player) {
        std::thread::yield_now();
    }
}

/// What an empty queue is given, and whether the stream is still open.
fn drawn(stream: &mut SoundStream) -> (Vec<f32>, bool) {
    let mut sound = Vec::new();
    let is_open = stream.fill(|| 0, |samples| sound.extend_from_slice(samples));
    (sound, is_open)
}

#[test]
fn the_old_engine_is_heard_until_the_new_has_a_voice_and_then_fades_from_its_last_sample() {
    let model = ModelCache::default().default_model();
    let (mut player, mut voices) = (EnginePlayer::default(), VoiceLoader::new(48_000));
    (player.settings.is_lockstep, player.state.throttle) = (true, 1.0);
    player.settings.held_rpm = 0.5 * EngineLayout::default().redline_rpm;
    player.set_model(Arc::clone(&model), 0);
    assert!(voices.open_stream().is_none());
    wait_for_voice(&mut voices, &player);
    let (mut stream, handle) = voices.open_stream().unwrap();
    (0..10).for_each(|_| player.tick(1.0 / 60.0, || None));

    player.set_model(model, 1);
    assert!(!voices.follow(&player));
    let (sound, is_open) = drawn(&mut stream);
    let last = *sound.last().unwrap();
    assert!(is_open && last != 0.0);

    wait_for_voice(&mut voices, &player);
    drop(handle);
    let (release, is_open) = drawn(&mut stream);
    assert!(!is_open && (release[0] / last - 1.0).abs() < 0.01);
    assert!(release.is_sorted_by(|a, b| a.abs() >= b.abs()));
    assert_eq!(release.last(), Some(&0.0));
}
