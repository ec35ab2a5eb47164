//! The player's `AudioStreamGenerator`, and its link to the sound thread.

use backroads_engine::player::{EnginePlayer, StreamHandle, VoiceLoader};
use godot::classes::{
    AudioServer, AudioStreamGenerator, AudioStreamGeneratorPlayback, AudioStreamPlayer3D,
};
use godot::prelude::*;

use super::sound_thread;
use crate::compat::audio_shutdown;
use crate::compat::generator_queue::GeneratorQueue;

pub struct EngineSpeaker {
    pub generator: Gd<AudioStreamGenerator>,
    voices: VoiceLoader,
    /// The last playback that was seen. Each `play()` makes a new one.
    playback: Option<InstanceId>,
    /// What is being played through it.
    stream: Option<StreamHandle>,
}

impl EngineSpeaker {
    /// At the device's own rate, so that Godot resamples only for Doppler and `pitch_scale`.
    pub fn install(mut node: Gd<AudioStreamPlayer3D>) -> Self {
        let voices = VoiceLoader::new(AudioServer::singleton().get_mix_rate() as u32);
        let mix_rate_hz = voices.mix_rate_hz() as f32;
        let mut generator = AudioStreamGenerator::new_gd();
        generator.set_mix_rate(mix_rate_hz);
        // Godot rounds the length up to a power of two.
        generator.set_buffer_length(0.75 * voices.queue_capacity_frames() as f32 / mix_rate_hz);
        node.set_stream(&generator);
        node.set_autoplay(true);
        Self {
            generator,
            voices,
            playback: None,
            stream: None,
        }
    }

    /// Keeps `player`'s engine connected to whatever playback `node` has now.
    pub fn follow(&mut self, node: &mut Gd<AudioStreamPlayer3D>, player: &EnginePlayer) {
        let playback = (node.has_stream_playback()).then(|| node.get_stream_playback());
        let playback = playback
            .flatten()
            .map(Gd::try_cast::<AudioStreamGeneratorPlayback>);
        let Some(Ok(mut playback)) = playback else {
            self.stream = None;
            return;
        };
        let id = playback.instance_id();
        let is_new_playback = self.playback.replace(id) != Some(id);
        if is_new_playback {
            // A playback reads its generator through a bare pointer while it fades out, which can
            // be after the player has been freed, and before it has made any sound.
            playback.set_meta("generator", &self.generator.to_variant());
            audio_shutdown::note_playback();
        }
        if self.voices.follow(player) || is_new_playback {
            self.stream = None;
        }
        if self.stream.is_none()
            && let Some((stream, handle)) = self.voices.open_stream()
        {
            self.stream = Some(handle);
            let capacity_frames = self.voices.queue_capacity_frames();
            sound_thread::play(stream, GeneratorQueue(playback), capacity_frames);
        }
    }
}
