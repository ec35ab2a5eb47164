//! Hides a shift from the Doppler effect.
//!
//! Godot takes speed from successive positions, so it would hear a shift as a leap. Its trackers
//! can only be emptied, and then read no speed until they have two positions again. Meanwhile each
//! sound keeps the pitch that it has.

use backroads_origin::StepCount;
use godot::prelude::*;

use super::step_count;

const TRACKING: &str = "doppler_tracking";
const TRACKING_DISABLED: i64 = 0;
/// A tracker takes a position in each tick or in each frame, as its node chooses.
const STEPS_TO_REFILL: u64 = 2;

/// The sounds that keep their pitch for now.
#[derive(Default)]
pub struct HeldSounds {
    players: Vec<Gd<Node>>,
    held_at: StepCount,
    /// Shifts in every tick must not hold a sound for good.
    next_hold_tick: u64,
}

impl HeldSounds {
    /// Empties the trackers of the cameras, listeners and players that have just moved.
    pub fn restart_tracking(&mut self, moved: impl Iterator<Item = Gd<Node>>, can_release: bool) {
        let now = step_count();
        let can_hold = can_release && now.ticks >= self.next_hold_tick;
        if self.players.is_empty() {
            self.held_at = now;
        }
        for mut node in moved {
            // By name, since a listener has the property only from Godot 4.5.
            let tracking = node.get(TRACKING).try_to().unwrap_or(TRACKING_DISABLED);
            if tracking == TRACKING_DISABLED {
                continue;
            }
            node.set(TRACKING, &TRACKING_DISABLED.to_variant());
            node.set(TRACKING, &tracking.to_variant());
            // A player works out its pitch in its internal tick, and plays on without it.
            let is_player = node.is_class("AudioStreamPlayer3D");
            if is_player && can_hold && node.is_physics_processing_internal() {
                node.set_physics_process_internal(false);
                self.players.push(node);
            }
        }
    }

    /// Call in each physics tick.
    pub fn release_when_due(&mut self) {
        if !self.players.is_empty() && step_count().is_past(self.held_at, STEPS_TO_REFILL) {
            self.release();
        }
    }

    pub fn release(&mut self) {
        for mut player in self.players.drain(..).filter(Gd::is_instance_valid) {
            player.set_physics_process_internal(true);
            self.next_hold_tick = step_count().ticks + STEPS_TO_REFILL;
        }
    }
}
