//! Hides a shift from the Doppler effect.
//!
//! Godot takes speed from successive positions, so it would hear a shift as a leap. Its trackers
//! can only be emptied, and then read no speed until they have two positions again. Meanwhile each
//! sound keeps the pitch that it has.

use godot::classes::{AudioListener3D, AudioStreamPlayer3D, Camera3D, Engine};
use godot::prelude::*;

use super::is_present;

const TRACKING: &str = "doppler_tracking";
const TRACKING_DISABLED: i64 = 0;
/// A tracker takes a position in each tick or in each frame, as its node chooses.
const STEPS_TO_REFILL: u64 = 2;

/// The sounds that keep their pitch for now.
#[derive(Default)]
pub struct HeldSounds {
    players: Vec<Gd<Node3D>>,
    release_tick: u64,
    release_frame: u64,
    /// Shifts in every tick must not hold a sound for good.
    next_hold_tick: u64,
}

impl HeldSounds {
    /// Empties the trackers of the nodes that have just moved.
    pub fn restart_tracking(&mut self, moved: &[Gd<Node3D>], can_release: bool) {
        let engine = Engine::singleton();
        let can_hold = can_release && engine.get_physics_frames() >= self.next_hold_tick;
        if self.players.is_empty() {
            self.release_tick = engine.get_physics_frames() + STEPS_TO_REFILL;
            self.release_frame = engine.get_process_frames() + STEPS_TO_REFILL;
        }
        for mut node in moved.iter().filter(|node| is_present(node)).cloned() {
            let is_player = match_class! { node.clone(),
                _ @ AudioStreamPlayer3D => true,
                _ @ Camera3D => false,
                _ @ AudioListener3D => false,
                _ => continue,
            };
            // By name, since a listener has the property only from Godot 4.5.
            let tracking = node.get(TRACKING).try_to().unwrap_or(TRACKING_DISABLED);
            if tracking == TRACKING_DISABLED {
                continue;
            }
            node.set(TRACKING, &TRACKING_DISABLED.to_variant());
            node.set(TRACKING, &tracking.to_variant());
            // A player works out its pitch in its internal tick, and plays on without it.
            if is_player && can_hold && node.is_physics_processing_internal() {
                node.set_physics_process_internal(false);
                self.players.push(node);
            }
        }
    }

    /// Call in each physics tick.
    pub fn release_when_due(&mut self) {
        let engine = Engine::singleton();
        if engine.get_physics_frames() >= self.release_tick
            && engine.get_process_frames() >= self.release_frame
        {
            self.release();
        }
    }

    pub fn release(&mut self) {
        for mut player in self.players.drain(..).filter(Gd::is_instance_valid) {
            player.set_physics_process_internal(true);
            self.next_hold_tick = Engine::singleton().get_physics_frames() + STEPS_TO_REFILL;
        }
    }
}
