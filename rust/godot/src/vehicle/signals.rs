//! The vehicle's signals. They are deferred to the end of the tick, when no node is borrowed, so a
//! handler may do anything.

use backroads_vehicle::SlipChange;
use godot::prelude::*;

use super::car::Car;
use super::slot::Slot;

impl Car {
    pub fn announce_wheel_slip(&mut self, index: usize, change: SlipChange) {
        let signal = wheel_signal(index, &self.slots[index], change);
        self.defer(&signal);
    }

    pub fn announce_vehicle(&mut self, dt_s: f64) {
        let is_slipping = self.slots.iter().any(|slot| slot.slip.is_slipping);
        let is_skidding = self.slots.iter().any(|slot| slot.slip.is_skidding);
        match self.slip.update(is_slipping, is_skidding, dt_s) {
            Some(SlipChange::Started) => self.defer(vslice!["slip_started"]),
            Some(SlipChange::Stopped(duration_s)) => {
                self.defer(vslice!["slip_stopped", duration_s])
            }
            _ => {}
        }
        let gear = self.sim.gear();
        if std::mem::replace(&mut self.rig.announced_gear, gear) != gear {
            self.defer(vslice!["gear_changed", gear]);
        }
    }

    pub fn end_slip_of_lost_wheel(&mut self, index: usize, slot: &mut Slot) {
        if let Some(change) = slot.slip.update(false, false, 0.0) {
            self.defer(&wheel_signal(index, slot, change));
        }
    }

    /// Stops every slip, and returns the signals to emit at once: a vehicle that leaves the tree
    /// may not last the tick.
    pub fn end_slips(&mut self) -> Vec<Vec<Variant>> {
        let mut signals: Vec<Vec<Variant>> = (self.slots.iter_mut().enumerate())
            .filter_map(|(index, slot)| {
                let change = slot.slip.update(false, false, 0.0)?;
                Some(wheel_signal(index, slot, change))
            })
            .collect();
        if let Some(SlipChange::Stopped(duration_s)) = self.slip.update(false, false, 0.0) {
            signals.push(vslice!["slip_stopped", duration_s].to_vec());
        }
        signals
    }

    /// `signal` is its name and then its arguments.
    fn defer(&mut self, signal: &[Variant]) {
        self.body.call_deferred("emit_signal", signal);
    }
}

fn wheel_signal(index: usize, slot: &Slot, change: SlipChange) -> Vec<Variant> {
    let index = index as i32;
    let wheel = slot.node.is_instance_valid().then(|| slot.node.clone());
    match change {
        SlipChange::Started => vslice!["wheel_slip_started", index, wheel].to_vec(),
        SlipChange::Continued => vslice!["wheel_slip_continued", index, wheel].to_vec(),
        SlipChange::Stopped(duration_s) => {
            vslice!["wheel_slip_stopped", index, wheel, duration_s].to_vec()
        }
    }
}
