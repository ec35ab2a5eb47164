//! `RigidBody3D` lets NaN into its properties. This takes it out again, and names the property.

use backroads_base::{InvalidValue, Spatial, check};
use glam::DVec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use super::node::DEFAULT_MASS_KG;
use super::placing::is_placeable;
use super::rig::BodySettings;
use crate::convert::IntoCore;
use crate::support::report;

impl RaycastVehicle {
    /// Puts back the last good value of each setting that would spoil the body's next step.
    pub(super) fn refuse_bad_body_settings(&mut self) {
        let (good, has_good) = self.car.read(|car| (car.rig.body, car.rig.is_built));
        let pose = self.car.read(Car::pose);
        let mut node = self.base_mut();
        let given = BodySettings::read(&node);
        let this = node.clone();
        let is_refused = |checked: Result<f64, InvalidValue>| {
            checked
                .map_err(|error| report::error(&this, error))
                .is_err()
        };
        if is_refused(check::within("mass", given.mass_kg.into(), 0.001..=1e9)) {
            node.set_mass(if has_good {
                good.mass_kg
            } else {
                DEFAULT_MASS_KG
            });
        }
        if is_refused(check::finite("inertia", sum(given.inertia_kg_m2))) {
            node.set_inertia(good.inertia_kg_m2);
        }
        if is_refused(check::within(
            "gravity_scale",
            given.gravity_scale.into(),
            -1e4..=1e4,
        )) {
            node.set_gravity_scale(if has_good { good.gravity_scale } else { 1.0 });
        }
        let centre_m = given.centre_m.map_or(0.0, sum);
        if is_refused(check::finite("center_of_mass", centre_m)) {
            node.set_center_of_mass(good.centre_m.unwrap_or_default());
            // Jolt keeps a body's place as that of its centre of mass, so it has lost it.
            PhysicsServer3D::singleton().body_set_state(
                node.get_rid(),
                BodyState::TRANSFORM,
                &pose.to_variant(),
            );
        }
    }

    /// Stops a body whose pose or motion is not finite, where it last stood.
    pub(super) fn recover(&mut self) {
        let (pose, last_pose) = self.car.read(|car| (car.pose(), car.last_pose));
        let is_pose_sound = is_placeable(pose);
        let cause = remove_cause(&mut self.base_mut(), is_pose_sound);
        if !(self.car).write(|car| std::mem::replace(&mut car.is_recovering, true)) {
            let problem =
                format_args!("{cause} not finite or far too large, so the vehicle was stopped");
            report::error(&self.to_gd(), problem);
        }
        if !self.has_sound_parent() {
            return;
        }
        let pose = if is_pose_sound {
            pose
        } else {
            last_pose.unwrap_or_default()
        };
        self.place(pose, Spatial::default());
        self.car.write(|car| car.sim.restart_at(0.0));
    }
}

/// Whether a velocity or an acceleration is one that Godot can step without overflowing.
pub fn is_sane(rate: DVec3) -> bool {
    rate.length_squared() < 1e14
}

fn sum(vector: Vector3) -> f64 {
    vector.into_core().element_sum()
}

/// Clears whatever would spoil every step to come, and says what was wrong.
fn remove_cause(body: &mut RigidBody3D, is_pose_sound: bool) -> &'static str {
    let mass_kg = f64::from(body.get_mass());
    if !is_sane(body.get_constant_force().into_core() / mass_kg) {
        body.set_constant_force(Vector3::ZERO);
        return "`constant_force` is";
    }
    if !is_sane(body.get_constant_torque().into_core() / mass_kg) {
        body.set_constant_torque(Vector3::ZERO);
        return "`constant_torque` is";
    }
    if !body.get_linear_damp().is_finite() {
        body.set_linear_damp(0.0);
        return "`linear_damp` is";
    }
    if !body.get_angular_damp().is_finite() {
        body.set_angular_damp(0.0);
        return "`angular_damp` is";
    }
    let is_moving_soundly = [body.get_linear_velocity(), body.get_angular_velocity()]
        .map(|velocity| is_sane(velocity.into_core()));
    match (is_pose_sound, is_moving_soundly) {
        (false, [true, true]) => "`transform` is",
        (true, [false, _]) => "`linear_velocity` is",
        (true, [true, false]) => "`angular_velocity` is",
        _ => "a force, an impulse or the gravity that it was given is",
    }
}
