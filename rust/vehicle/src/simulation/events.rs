//! What a vehicle has to tell a game, in the order that it happened.

use std::collections::VecDeque;

use glam::DVec3;

use crate::{SlipChange, SlipTimer};

/// A blow to a vehicle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// How fast the two closed.
    pub speed_m_s: f64,
    /// Where, in the scene.
    pub point_m: DVec3,
    /// The way that it pushes the vehicle.
    pub normal: DVec3,
    /// What the caller knows the other body by, or zero.
    pub other: u64,
}

/// Something that a game may want to hear of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VehicleEvent {
    /// One wheel's slip, after the wheel's number and its id.
    WheelSlip(usize, u64, SlipChange),
    /// The slip of any wheel at all.
    Slip(SlipChange),
    /// It is in another gear.
    Gear(i32),
    /// It has hit something.
    Impact(Impact),
    /// It has gone to sleep.
    FellAsleep,
}

/// Events wait here, so that a game's handlers run only once a tick's work is done.
#[derive(Debug, Default)]
pub struct EventQueue {
    waiting: VecDeque<VehicleEvent>,
    slip: SlipTimer,
    known_gear: i32,
}

impl EventQueue {
    /// Adds an event.
    pub fn push(&mut self, event: VehicleEvent) {
        self.waiting.push_back(event);
    }

    /// Takes the oldest.
    pub fn pop(&mut self) -> Option<VehicleEvent> {
        self.waiting.pop_front()
    }

    /// Whether none waits.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The slip of the vehicle as a whole.
    pub fn slip(&self) -> &SlipTimer {
        &self.slip
    }

    #[inline]
    pub(super) fn push_wheel_slip(&mut self, index: usize, id: u64, change: Option<SlipChange>) {
        if let Some(change) = change {
            self.push(VehicleEvent::WheelSlip(index, id, change));
        }
    }

    pub(super) fn update_slip(&mut self, is_slipping: bool, is_skidding: bool, dt_s: f64) {
        let change = self.slip.update(is_slipping, is_skidding, dt_s);
        self.waiting.extend(change.map(VehicleEvent::Slip));
    }

    pub(super) fn update_gear(&mut self, gear: i32) {
        if std::mem::replace(&mut self.known_gear, gear) != gear {
            self.push(VehicleEvent::Gear(gear));
        }
    }

    pub(super) fn take_gear_as_known(&mut self, gear: i32) {
        self.known_gear = gear;
    }
}
