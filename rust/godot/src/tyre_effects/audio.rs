//! Plays the squeal and the scrub, at levels and pitches that follow the tyres.

use std::sync::LazyLock;

use backroads_skid::effects::{TyreSound, loops};
use godot::classes::audio_stream_player_3d::DopplerTracking;
use godot::classes::node::InternalMode;
use godot::classes::{AudioStream, AudioStreamPlayer3D, RigidBody3D, World3D};
use godot::prelude::*;

use crate::compat::audio_shutdown;
use crate::support::node_link::NodeLink;
use crate::support::wav;
use crate::world;

/// At this volume or less, nothing is played.
const SILENT_DB: f64 = -80.0;

/// The built-in squeal and scrub, each synthesised once.
static SAMPLES: [LazyLock<Vec<f32>>; 2] =
    [LazyLock::new(loops::squeal), LazyLock::new(loops::scrub)];

/// A world's slot: the streams of [`SAMPLES`], which its vehicles share.
#[derive(Default)]
struct BuiltInStreams([NodeLink; 2]);

pub struct TyreAudio {
    pub squeal_stream: Option<Gd<AudioStream>>,
    pub scrub_stream: Option<Gd<AudioStream>>,
    pub bus: StringName,
    pub volume_db: f64,
    pub unit_size_m: f64,
    /// The squeal's and the scrub's, from the node's first entry into a running game.
    pub players: Option<[LoopPlayer; 2]>,
}

impl Default for TyreAudio {
    fn default() -> Self {
        Self {
            squeal_stream: None,
            scrub_stream: None,
            bus: "Master".into(),
            volume_db: 0.0,
            unit_size_m: 10.0,
            players: None,
        }
    }
}

impl TyreAudio {
    /// Hands the settings to the players.
    pub fn apply(&mut self, world: &Gd<World3D>) {
        let streams = [&self.squeal_stream, &self.scrub_stream];
        for (index, player) in self.players.iter_mut().flatten().enumerate() {
            if let Some(player) = player.get() {
                let stream = streams[index]
                    .clone()
                    .unwrap_or_else(|| built_in(index, world));
                if player.get_stream().as_ref() != Some(&stream) {
                    player.set_stream(&stream);
                }
                player.set_bus(&self.bus);
                player.set_unit_size(self.unit_size_m as f32);
            }
        }
    }

    /// With no `vehicle` the sound stays where it was.
    pub fn play(&mut self, sound: TyreSound, vehicle: Option<&Gd<RigidBody3D>>) {
        let loops = [
            (sound.squeal, sound.squeal_pitch),
            (sound.scrub, sound.scrub_pitch),
        ];
        for (player, (level, pitch)) in self.players.iter_mut().flatten().zip(loops) {
            let is_heard = level > 0.0 && self.volume_db > SILENT_DB;
            let volume_db = is_heard.then(|| self.volume_db + 20.0 * level.log10());
            player.play(volume_db, pitch, vehicle);
        }
    }

    /// Stops it even while it is paused, so that it does not resume.
    pub fn stop(&mut self) {
        for player in self
            .players
            .iter_mut()
            .flatten()
            .filter_map(LoopPlayer::get)
        {
            player.stop();
        }
    }
}

fn built_in(index: usize, world: &Gd<World3D>) -> Gd<AudioStream> {
    let slot = world::slot::<BuiltInStreams>(world);
    let link = &mut slot.borrow_mut().0[index];
    link.get().unwrap_or_else(|| {
        let stream = wav::looping(&SAMPLES[index], loops::RATE_HZ);
        *link = NodeLink::to(Some(stream.clone()));
        stream.upcast()
    })
}

/// An internal child of the effects node. It is stopped in silence, and so costs nothing.
pub struct LoopPlayer {
    player: Gd<AudioStreamPlayer3D>,
    starts: loops::StartPoints,
}

impl LoopPlayer {
    pub fn new(parent: &mut Node3D) -> Self {
        let mut player = AudioStreamPlayer3D::new_alloc();
        let starts = loops::StartPoints::new(player.instance_id().to_i64() as u32);
        player.set_as_top_level(true);
        (parent.add_child_ex(&player).internal(InternalMode::BACK)).done();
        Self { player, starts }
    }

    /// A script may have freed it.
    fn get(&mut self) -> Option<&mut AudioStreamPlayer3D> {
        self.player.is_instance_valid().then(|| &mut *self.player)
    }

    /// With no volume it stops.
    fn play(&mut self, volume_db: Option<f64>, pitch: f64, vehicle: Option<&Gd<RigidBody3D>>) {
        if !self.get().is_some_and(|player| player.is_inside_tree()) {
            return;
        }
        let player = &mut *self.player;
        let Some(volume_db) = volume_db else {
            if player.is_playing() {
                player.stop();
            }
            return;
        };
        if let Some(vehicle) = vehicle {
            player.set_global_position(vehicle.get_global_position());
        }
        player.set_volume_db(volume_db as f32);
        // Close to the listener Godot caps the volume, which would flatten the level.
        player.set_max_db(volume_db as f32 + 3.0);
        player.set_pitch_scale(pitch as f32);
        if !player.is_playing() {
            // Setting it makes Godot forget where the last slide ended.
            player.set_doppler_tracking(DopplerTracking::DISABLED);
            player.set_doppler_tracking(DopplerTracking::PHYSICS_STEP);
            let length_s = player.get_stream().map_or(0.0, |it| it.get_length());
            let from_s = length_s as f32 * self.starts.next_share();
            player.play_ex().from_position(from_s).done();
            audio_shutdown::note_playback();
        }
    }
}
