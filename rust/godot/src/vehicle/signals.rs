//! The vehicle's signals. They wait in order until every vehicle has been stepped and no node is
//! borrowed, so a handler may do anything.

use backroads_vehicle::SlipChange;
use godot::classes::RigidBody3D;
use godot::prelude::*;

use super::RaycastVehicleWheel;
use super::car::{Car, SharedCar};
use super::crash::Impact;
use super::slot::Slot;
use crate::convert::IntoGodot;
use crate::support::signal;

pub enum Event {
    WheelSlip(usize, InstanceId, SlipChange),
    Slip(SlipChange),
    Gear(i32),
    Impact(Impact),
    FellAsleep,
}

impl Car {
    pub fn announce_wheel_slip(&mut self, index: usize, change: SlipChange) {
        let wheel = self.slots[index].node.instance_id_unchecked();
        self.events
            .push_back(Event::WheelSlip(index, wheel, change));
    }

    pub fn announce_vehicle(&mut self, dt_s: f64) {
        let is_slipping = self.slots.iter().any(|slot| slot.slip.is_slipping);
        let is_skidding = self.slots.iter().any(|slot| slot.slip.is_skidding);
        let change = self.slip.update(is_slipping, is_skidding, dt_s);
        self.events.extend(change.map(Event::Slip));
        let gear = self.sim.gear();
        if std::mem::replace(&mut self.rig.announced_gear, gear) != gear {
            self.events.push_back(Event::Gear(gear));
        }
    }

    pub fn end_slips(&mut self) {
        let slots = self.slots.iter_mut().enumerate();
        let ends = slots.filter_map(|(index, slot)| end_slip(index, slot));
        self.events.extend(ends);
        let change = self.slip.update(false, false, 0.0);
        self.events.extend(change.map(Event::Slip));
    }
}

pub fn end_slip(index: usize, slot: &mut Slot) -> Option<Event> {
    let change = slot.slip.update(false, false, 0.0)?;
    let wheel = slot.node.instance_id_unchecked();
    Some(Event::WheelSlip(index, wheel, change))
}

impl SharedCar {
    pub fn has_signals(&self) -> bool {
        self.read(|car| !car.events.is_empty())
    }

    /// A handler may free the vehicle, which then lasts until the end of the frame.
    pub fn emit_signals(&self) {
        let next = |car: &mut Car| {
            // The handler of another vehicle's signal may have freed this one.
            let event = car.events.pop_front()?;
            (car.body.is_instance_valid()).then(|| (event, car.body.clone()))
        };
        while let Some((event, body)) = self.write(next) {
            emit(&body, event);
        }
    }
}

fn emit(vehicle: &Gd<RigidBody3D>, event: Event) {
    let emit = |name: &str, arguments: &[Variant]| signal::emit(vehicle, name, arguments);
    match event {
        Event::WheelSlip(index, wheel, change) => {
            let index = index as i32;
            let wheel = Gd::<RaycastVehicleWheel>::try_from_instance_id(wheel).ok();
            match change {
                SlipChange::Started => emit("wheel_slip_started", vslice![index, wheel]),
                SlipChange::Continued => emit("wheel_slip_continued", vslice![index, wheel]),
                SlipChange::Stopped(duration_s) => {
                    emit("wheel_slip_stopped", vslice![index, wheel, duration_s]);
                }
            }
        }
        Event::Slip(SlipChange::Started) => emit("slip_started", &[]),
        Event::Slip(SlipChange::Continued) => {}
        Event::Slip(SlipChange::Stopped(duration_s)) => emit("slip_stopped", vslice![duration_s]),
        Event::Gear(gear) => emit("gear_changed", vslice![gear]),
        Event::Impact(impact) => {
            let other = (impact.other).and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
            let position = impact.point_m.into_godot();
            emit("impact", vslice![impact.speed_m_s, position, other]);
        }
        Event::FellAsleep => emit("sleeping_state_changed", &[]),
    }
}
