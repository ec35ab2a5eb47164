//! Plays one looped sound at a level and pitch that follow the tyres.

use std::sync::LazyLock;

use backroads_skid::effects::loops;
use godot::classes::audio_stream_player_3d::DopplerTracking;
use godot::classes::node::InternalMode;
use godot::classes::{AudioStream, AudioStreamPlayer3D, RigidBody3D};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::compat::audio_shutdown;
use crate::support::wav;

pub static SQUEAL: Loop = Loop::new(loops::squeal);
pub static SCRUB: Loop = Loop::new(loops::scrub);

/// A built-in sound. It is synthesised once, and all vehicles share its stream.
pub struct Loop {
    samples: LazyLock<Vec<f32>>,
    stream: Mutex<Option<InstanceId>>,
}

impl Loop {
    const fn new(synthesise: fn() -> Vec<f32>) -> Self {
        Self {
            samples: LazyLock::new(synthesise),
            stream: Mutex::new(None),
        }
    }

    pub fn stream(&self) -> Gd<AudioStream> {
        let mut made = self.stream.lock();
        if let Some(Ok(stream)) = made.map(Gd::try_from_instance_id) {
            return stream;
        }
        let stream = wav::looping(&self.samples, loops::RATE_HZ);
        *made = Some(stream.instance_id());
        stream.upcast()
    }
}

/// Where and how both sounds are heard.
#[derive(Clone)]
pub struct SoundSettings {
    pub volume_db: f64,
    pub unit_size_m: f64,
    pub bus: StringName,
}

impl Default for SoundSettings {
    fn default() -> Self {
        Self {
            volume_db: 0.0,
            unit_size_m: 10.0,
            bus: "Master".into(),
        }
    }
}

/// An internal child of the effects node. It is stopped in silence, and so costs nothing.
pub struct LoopPlayer {
    player: Gd<AudioStreamPlayer3D>,
    volume_db: f64,
    starts: u32,
}

impl LoopPlayer {
    pub fn new(parent: &mut Node3D) -> Self {
        let mut player = AudioStreamPlayer3D::new_alloc();
        player.set_as_top_level(true);
        (parent.add_child_ex(&player).internal(InternalMode::BACK)).done();
        Self {
            starts: player.instance_id().to_i64() as u32 % 97,
            player,
            volume_db: 0.0,
        }
    }

    pub fn tune(&mut self, stream: &Gd<AudioStream>, hearing: &SoundSettings) {
        if !self.player.is_instance_valid() {
            return;
        }
        if self.player.get_stream().as_ref() != Some(stream) {
            self.player.set_stream(stream);
        }
        self.player.set_bus(&hearing.bus);
        self.player.set_unit_size(hearing.unit_size_m as f32);
        self.volume_db = hearing.volume_db;
    }

    /// Stops it even while it is paused, so that it does not resume.
    pub fn stop(&mut self) {
        if self.player.is_instance_valid() {
            self.player.stop();
        }
    }

    /// `level` is an amplitude. With no `vehicle` it stays where it was.
    pub fn play(&mut self, level: f64, pitch: f64, vehicle: Option<&Gd<RigidBody3D>>) {
        if !(self.player.is_instance_valid() && self.player.is_inside_tree()) {
            return;
        }
        let player = &mut *self.player;
        if level == 0.0 {
            if player.is_playing() {
                player.stop();
            }
            return;
        }
        if let Some(vehicle) = vehicle {
            player.set_global_position(vehicle.get_global_position());
        }
        // Close to the listener Godot caps the volume, which would flatten the level.
        let volume_db = (self.volume_db + 20.0 * level.log10()) as f32;
        player.set_volume_db(volume_db);
        player.set_max_db(volume_db + 3.0);
        player.set_pitch_scale(pitch as f32);
        if !player.is_playing() {
            // Setting it makes Godot forget where the last slide ended.
            player.set_doppler_tracking(DopplerTracking::DISABLED);
            player.set_doppler_tracking(DopplerTracking::PHYSICS_STEP);
            // Each slide starts elsewhere in the loop, so that no two sound alike.
            self.starts = (self.starts + 37) % 97;
            let length_s = player.get_stream().map_or(0.0, |it| it.get_length());
            let from_s = length_s as f32 * self.starts as f32 / 97.0;
            player.play_ex().from_position(from_s).done();
            audio_shutdown::note_playback();
        }
    }
}
