//! When each node works. Read from the top, the table is the order of a physics tick.

use godot::prelude::*;

/// The origin shifts before anything reads a position.
pub const ORIGIN: Schedule = Schedule::ticks(-2_000_000);
/// The road is laid before the terrain makes colliders of the ground that it cuts.
pub const ENDLESS_ROAD: Schedule = Schedule::ticks(-1_000_001);
/// Colliders stand before any wheel looks for them. Chunks follow once the cameras have moved.
pub const TERRAIN: Schedule = Schedule::ticks(-1_000_000).and_frames(1_000_000);
/// Traffic places its cars before their drivers look around.
pub const TRAFFIC: Schedule = Schedule::ticks(-110);
/// A key acts in the tick in which it is read.
pub const PLAYER_INPUT: Schedule = Schedule::ticks(-100);
/// A driver overrules a player's input, and a script can overrule both.
pub const DRIVER: Schedule = Schedule::ticks(-90);
/// Among the game's scripts, in the order of the tree.
pub const TICKS: Schedule = Schedule::ticks(0);
pub const FRAMES: Schedule = Schedule::PASSIVE.and_frames(0);
pub const TICKS_AND_FRAMES: Schedule = TICKS.and_frames(0);
pub const ENGINE: Schedule = TICKS.through_driver();
/// The controls are set by now, and a remote car is moved before the vehicles step.
pub const REPLICATOR: Schedule = Schedule::ticks(90).through_driver();
/// Every vehicle steps, so a script's controls act in the same tick.
pub const VEHICLES: Schedule = Schedule::ticks(100).and_frames(100);
/// Marks, smoke and squeal show what the wheels did.
pub const TYRE_TRACES: Schedule = Schedule::ticks(1000).and_frames(1000);
/// Shared marks are drawn once every ribbon has added its own.
pub const SHARED_MARKS: Schedule = Schedule::PASSIVE.and_frames(1001);
/// The camera follows whatever has moved its vehicle.
pub const CAMERA: Schedule = Schedule::ticks(2000).and_frames(2000).through_driver();

/// Whether a node works in physics ticks and in frames, and at which priority.
#[derive(Clone, Copy, PartialEq)]
pub struct Schedule {
    tick_priority: Option<i32>,
    frame_priority: Option<i32>,
    /// Its base class switches internal processing on and off, so a hidden child must call it.
    pub(super) needs_driver: bool,
}

impl Schedule {
    /// It does nothing by itself.
    pub const PASSIVE: Self = Self {
        tick_priority: None,
        frame_priority: None,
        needs_driver: false,
    };

    const fn ticks(priority: i32) -> Self {
        Self {
            tick_priority: Some(priority),
            ..Self::PASSIVE
        }
    }

    const fn and_frames(mut self, priority: i32) -> Self {
        self.frame_priority = Some(priority);
        self
    }

    const fn through_driver(mut self) -> Self {
        self.needs_driver = true;
        self
    }

    /// A priority that the user has set stays. The editor would save ours into the scene.
    pub(super) fn set_priorities(self, node: &mut Node) {
        if self == Self::PASSIVE || godot::init::is_editor_hint() {
            return;
        }
        if node.get_physics_process_priority() == 0 {
            node.set_physics_process_priority(self.tick_priority.unwrap_or(0));
        }
        if node.get_process_priority() == 0 {
            node.set_process_priority(self.frame_priority.unwrap_or(0));
        }
    }

    /// Internal processing is out of reach of a script's `set_process(false)`.
    pub(super) fn start_processing(self, node: &mut Node) {
        if self.tick_priority.is_some() && !godot::init::is_editor_hint() {
            node.set_physics_process_internal(true);
        }
        if self.frame_priority.is_some() {
            node.set_process_internal(true);
        }
    }
}
