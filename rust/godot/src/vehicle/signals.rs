//! Emits a vehicle's events as signals. They wait until every vehicle has been stepped and no node
//! is borrowed, so a handler may do anything.

use backroads_vehicle::{SlipChange, VehicleEvent};
use godot::classes::RigidBody3D;
use godot::prelude::*;

use super::RaycastVehicleWheel;
use super::runtime::{SharedRuntime, VehicleRuntime};
use super::server_body::object;
use crate::convert::IntoGodot;
use crate::support::signal;

pub fn are_waiting(vehicle: &SharedRuntime) -> bool {
    vehicle.read(|it| !it.sim.events.is_empty())
}

/// A handler may free the vehicle, which then lasts until the end of the frame.
pub fn emit_all(vehicle: &SharedRuntime) {
    let next = |it: &mut VehicleRuntime| {
        // The handler of another vehicle's signal may have freed this one.
        let event = it.sim.events.pop()?;
        (it.body.node.is_instance_valid()).then(|| (event, it.body.node.clone()))
    };
    while let Some((event, node)) = vehicle.write(next) {
        emit(&node, event);
    }
}

fn emit(vehicle: &Gd<RigidBody3D>, event: VehicleEvent) {
    use SlipChange::{Continued, Started, Stopped};
    let emit = |name: &str, arguments: &[Variant]| signal::emit(vehicle, name, arguments);
    match event {
        VehicleEvent::WheelSlip(index, wheel, change) => {
            let (index, wheel) = (index as i32, object::<RaycastVehicleWheel>(wheel));
            match change {
                Started => emit("wheel_slip_started", vslice![index, wheel]),
                Continued => emit("wheel_slip_continued", vslice![index, wheel]),
                Stopped(for_s) => emit("wheel_slip_stopped", vslice![index, wheel, for_s]),
            }
        }
        VehicleEvent::Slip(Started) => emit("slip_started", &[]),
        VehicleEvent::Slip(Continued) => {}
        VehicleEvent::Slip(Stopped(for_s)) => emit("slip_stopped", vslice![for_s]),
        VehicleEvent::Gear(gear) => emit("gear_changed", vslice![gear]),
        VehicleEvent::Impact(impact) => {
            let (position, other) = (impact.point_m.into_godot(), object::<Node3D>(impact.other));
            emit("impact", vslice![impact.speed_m_s, position, other]);
        }
        VehicleEvent::FellAsleep => emit("sleeping_state_changed", &[]),
    }
}
