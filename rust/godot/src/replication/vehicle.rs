//! Reads a vehicle that this peer simulates, and moves one that it does not.

use backroads_base::RigidMotion;
use backroads_replication::{CockpitState, PlaybackFrame};
use glam::DQuat;
use godot::prelude::*;

use crate::convert::IntoGodot;
use crate::vehicle::RaycastVehicle;
use crate::{convert, world};

/// Nothing while its pose or velocity is not finite, from which it recovers by itself.
pub fn read(node: &Gd<RaycastVehicle>) -> Option<(RigidMotion, CockpitState)> {
    let pose = convert::unscaled(node.get_global_transform())?;
    let vehicle = node.bind();
    let velocity = vehicle.read_true_body().velocity;
    let motion = RigidMotion {
        position_m: world::origin_m(node) + pose.translation,
        rotation: DQuat::from_mat3(&pose.matrix3).normalize(),
        velocity_m_s: velocity.linear,
        spin_rad_s: velocity.angular,
    };
    let cockpit = CockpitState {
        pedals: [
            vehicle.get_throttle(),
            vehicle.get_brake(),
            vehicle.get_handbrake(),
            vehicle.get_clutch(),
        ],
        steering: vehicle.get_steering(),
        ignition: vehicle.get_ignition(),
        gear: vehicle.get_gear() as i32,
        engine_rpm: vehicle.get_engine_rpm(),
    };
    velocity.is_finite().then_some((motion, cockpit))
}

pub fn show(node: &mut Gd<RaycastVehicle>, frame: &PlaybackFrame) {
    let (motion, cockpit) = (&frame.motion, &frame.cockpit);
    let pose = motion.pose(world::origin_m(node)).into_godot();
    let mut vehicle = node.bind_mut();
    if frame.is_jump {
        vehicle.teleport(pose, motion.speed_m_s().clamp(-500.0, 500.0));
    }
    let velocities = [motion.velocity_m_s, motion.spin_rad_s].map(IntoGodot::into_godot);
    vehicle.move_puppet(pose, velocities[0], velocities[1]);
    vehicle.with_crashes(|it| it.link_as_remote(frame));
    let [throttle, brake, handbrake, clutch] = cockpit.pedals;
    vehicle.set_throttle(throttle);
    vehicle.set_brake(brake);
    vehicle.set_handbrake(handbrake);
    vehicle.set_clutch(clutch);
    vehicle.set_steering(cockpit.steering);
    vehicle.set_ignition(cockpit.ignition);
    vehicle.show_gear(cockpit.gear);
    vehicle.set_engine_rpm(cockpit.engine_rpm);
}
