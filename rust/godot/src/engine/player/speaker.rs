//! The player's `AudioStreamGenerator`, and its link to the pump.

use std::sync::Arc;

use backroads_engine::acoustics::MIX_RATES_HZ;
use backroads_engine::runtime::{DEEPEST_QUEUE_S, EngineVoice};
use backroads_jobs::Task;
use godot::classes::{
    AudioServer, AudioStreamGenerator, AudioStreamGeneratorPlayback, AudioStreamPlayer3D,
};
use godot::prelude::*;

use super::pump::{self, Connection};
use super::worker::{SharedRuntime, Worker};
use crate::compat::audio_shutdown;
use crate::engine::voicing;

pub struct Speaker {
    pub generator: Gd<AudioStreamGenerator>,
    mix_rate_hz: u32,
    /// The engine that has our voice. After a swap it is the old one, until the new one's is built.
    voiced: Option<SharedRuntime>,
    /// One at a time, however quickly the definition is edited.
    building: Task<(SharedRuntime, Box<EngineVoice>)>,
    /// The playback that the pump is filling. Each `play()` makes a new one.
    connected: Option<(InstanceId, Connection)>,
    /// The last playback that was made to keep the generator alive.
    guarded: Option<InstanceId>,
}

impl Speaker {
    /// At the device's own rate, so that Godot resamples only for Doppler and `pitch_scale`.
    pub fn install(player: &mut Gd<AudioStreamPlayer3D>) -> Self {
        let device_rate_hz = AudioServer::singleton().get_mix_rate() as u32;
        let mix_rate_hz = device_rate_hz.clamp(*MIX_RATES_HZ.start(), *MIX_RATES_HZ.end());
        let mut generator = AudioStreamGenerator::new_gd();
        generator.set_mix_rate(mix_rate_hz as f32);
        let speaker = Self {
            generator: generator.clone(),
            mix_rate_hz,
            voiced: None,
            building: Task::default(),
            connected: None,
            guarded: None,
        };
        // Godot rounds the length up to a power of two.
        generator.set_buffer_length(0.75 * speaker.capacity_frames() as f32 / mix_rate_hz as f32);
        player.set_stream(&generator);
        player.set_autoplay(true);
        speaker
    }

    fn capacity_frames(&self) -> usize {
        ((1.1 * DEEPEST_QUEUE_S * f64::from(self.mix_rate_hz)) as usize).next_power_of_two() - 1
    }

    /// Keeps `worker`'s engine connected to whatever playback `player` has now.
    pub fn follow(&mut self, player: &mut Gd<AudioStreamPlayer3D>, worker: &Worker, seed: u64) {
        let playback = player
            .has_stream_playback()
            .then(|| player.get_stream_playback())
            .flatten();
        let Some(mut playback) =
            playback.and_then(|playback| playback.try_cast::<AudioStreamGeneratorPlayback>().ok())
        else {
            self.connected = None;
            return;
        };
        let id = playback.instance_id();
        if self.guarded.replace(id) != Some(id) {
            // A playback reads its generator through a bare pointer while it fades out, which can
            // be after the player has been freed, and before it has made any sound.
            playback.set_meta("generator", &self.generator.to_variant());
            audio_shutdown::note_playback();
        }
        self.voice(worker, seed);
        let Some(runtime) = self.voiced.clone() else {
            return;
        };
        if (self.connected.as_ref()).is_some_and(|(connected, _)| *connected == id) {
            return;
        }
        self.connected = Some((id, pump::connect(runtime, playback, self.capacity_frames())));
    }

    fn voice(&mut self, worker: &Worker, seed: u64) {
        let is_current = |runtime: &SharedRuntime| Arc::ptr_eq(runtime, worker.runtime());
        if let Some((runtime, mut voice)) = self
            .building
            .poll()
            .filter(|(runtime, _)| is_current(runtime))
        {
            self.connected = None;
            if let Some(old) = self.voiced.replace(Arc::clone(&runtime))
                && let Some(old_voice) = old.lock().voice()
            {
                voice.inherit_pace(old_voice);
            }
            runtime.lock().set_voice(voice);
        }
        if self.building.is_idle() && !self.voiced.as_ref().is_some_and(is_current) {
            let (model, runtime) = (Arc::clone(worker.model()), Arc::clone(worker.runtime()));
            let mix_rate_hz = self.mix_rate_hz;
            self.building = Task::spawn(move || {
                (
                    runtime,
                    Box::new(EngineVoice::new(
                        &model,
                        voicing::of(&model),
                        seed,
                        mix_rate_hz,
                    )),
                )
            });
        }
    }
}
