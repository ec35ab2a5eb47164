//! Reads a `RaycastVehicle` for its driver, and works its controls.

use backroads_base::WorldPosition;
use backroads_traffic::{BodyOutline, DrivenCar, DriverCommand, DriverInputs};
use godot::prelude::*;

use crate::convert::{IntoGodot, id_of};
use crate::vehicle::RaycastVehicle;

pub fn read(node: &Gd<RaycastVehicle>, outline: BodyOutline, origin_m: WorldPosition) -> DrivenCar {
    let vehicle = node.bind();
    let is_puppet = vehicle.get_puppet();
    let (motion, feedback) = vehicle.read_chassis(|sim, body| {
        let feedback = sim.driver_feedback(sim.speed_m_s(&body), outline.centre_m.y, is_puppet);
        (body.motion(origin_m), feedback)
    });
    DrivenCar {
        id: id_of(node),
        outline,
        motion,
        handling: feedback.handling,
        gearbox: feedback.gearbox,
        grip: feedback.grip,
        wheel_slip: feedback.wheel_slip,
        is_puppet,
        is_held: vehicle.is_pinned() || !vehicle.get_ignition(),
    }
}

pub fn obey(
    vehicle: &mut RaycastVehicle,
    car: &DrivenCar,
    command: DriverCommand,
    origin_m: WorldPosition,
) {
    match command {
        DriverCommand::Controls(inputs) => {
            press(vehicle, &inputs);
            if car.gearbox.has_clutch_pedal {
                vehicle.set_clutch(inputs.clutch);
            }
            if let Some(gear) = inputs.shift {
                vehicle.set_gear(gear.into());
            }
        }
        DriverCommand::Kinematic(motion, inputs) => {
            press(vehicle, &inputs);
            vehicle.move_puppet(
                motion.pose(origin_m).into_godot(),
                motion.velocity_m_s.into_godot(),
                motion.spin_rad_s.into_godot(),
            );
        }
    }
}

pub fn press(vehicle: &mut RaycastVehicle, inputs: &DriverInputs) {
    vehicle.set_throttle(inputs.throttle);
    vehicle.set_brake(inputs.brake);
    vehicle.set_handbrake(inputs.handbrake);
    let lock = vehicle.read_chassis(|sim, body| sim.steering_lock(sim.speed_m_s(&body)));
    vehicle.set_steering(lock.control_for(inputs.steering));
}
