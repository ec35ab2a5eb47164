//! `RigidBody3D` lets NaN into its properties. This takes it out again, and names the property.

use backroads_base::{Spatial, check};
use backroads_vehicle::is_sane_rate;
use godot::classes::RigidBody3D;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::rigid_body_3d::CenterOfMassMode;

use super::body::DEFAULT_MASS_KG;
use super::{RaycastVehicle, is_placeable};
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::prelude::*;

/// The properties of `RigidBody3D` that the simulation depends on. They give no notice of change.
#[derive(Clone, Copy, PartialEq)]
pub struct BodySettings {
    pub mass_kg: f32,
    pub inertia_kg_m2: Vector3,
    pub centre_m: Option<Vector3>,
    pub gravity_scale: f32,
    pub mask: u32,
    pub can_sleep: bool,
}

impl Default for BodySettings {
    fn default() -> Self {
        Self {
            mass_kg: DEFAULT_MASS_KG,
            inertia_kg_m2: Vector3::ZERO,
            centre_m: None,
            gravity_scale: 1.0,
            mask: 1,
            can_sleep: true,
        }
    }
}

impl BodySettings {
    pub fn read(body: &RigidBody3D) -> Self {
        let is_custom = body.get_center_of_mass_mode() == CenterOfMassMode::CUSTOM;
        Self {
            mass_kg: body.get_mass(),
            inertia_kg_m2: body.get_inertia(),
            centre_m: is_custom.then(|| body.get_center_of_mass()),
            gravity_scale: body.get_gravity_scale(),
            mask: body.get_collision_mask(),
            can_sleep: body.is_able_to_sleep(),
        }
    }

    /// Compares those that, as NaN, would reach the body's pose in one step.
    pub fn has_same_mass(&self, body: &Gd<RigidBody3D>) -> bool {
        let body = Ptrcall::new(body);
        body.get_mass() == self.mass_kg.into()
            && body.get_inertia() == self.inertia_kg_m2
            && body.get_gravity_scale() == self.gravity_scale.into()
            && (self.centre_m).is_none_or(|centre_m| body.get_center_of_mass() == centre_m)
    }
}

/// Puts back the last good value of each setting that would spoil the body's next step.
pub fn refuse_bad_body_settings(node: &mut RaycastVehicle) {
    let (good, pose) = node.runtime.read(|it| (it.rig.body, it.body.pose()));
    let given = BodySettings::read(&node.base());
    let sum = |vector: Vector3| vector.into_core().element_sum();
    let [mass, inertia, gravity_scale, centre] = [
        check::within("mass", given.mass_kg.into(), 0.001..=1e9),
        check::finite("inertia", sum(given.inertia_kg_m2)),
        check::within("gravity_scale", given.gravity_scale.into(), -1e4..=1e4),
        check::finite("center_of_mass", given.centre_m.map_or(0.0, sum)),
    ]
    .map(|checked| node.accept(checked));
    if mass.is_none() {
        node.base_mut().set_mass(good.mass_kg);
    }
    if inertia.is_none() {
        node.base_mut().set_inertia(good.inertia_kg_m2);
    }
    if gravity_scale.is_none() {
        node.base_mut().set_gravity_scale(good.gravity_scale);
    }
    if centre.is_none() {
        (node.base_mut()).set_center_of_mass(good.centre_m.unwrap_or_default());
        // Jolt keeps a body's place as that of its centre of mass, so it has lost it.
        (node.runtime).read(|it| it.body.set_on_server(BodyState::TRANSFORM, pose));
    }
}

/// Stops a body whose pose or motion is not finite, where it last stood.
pub fn recover(node: &mut RaycastVehicle) {
    let (pose, last_pose) = node.runtime.read(|it| (it.body.pose(), it.sim.last_pose));
    let sound_pose = Some(pose).filter(|&pose| is_placeable(pose));
    let cause = remove_cause(&mut node.base_mut(), sound_pose.is_some());
    if !(node.runtime).write(|it| std::mem::replace(&mut it.sim.is_recovering, true)) {
        node.error(format_args!(
            "{cause} not finite or far too large, so the vehicle was stopped"
        ));
    }
    if node.has_sound_parent() {
        let pose = sound_pose.unwrap_or(last_pose.unwrap_or_default().into_godot());
        node.place(pose, Spatial::default());
        node.runtime.write(|it| it.sim.vehicle.restart_at(0.0));
    }
}

/// Clears whatever would spoil every step to come, and says what was wrong.
fn remove_cause(body: &mut RigidBody3D, is_pose_sound: bool) -> &'static str {
    let mass_kg = f64::from(body.get_mass());
    if !is_sane_rate(body.get_constant_force().into_core() / mass_kg) {
        body.set_constant_force(Vector3::ZERO);
        return "`constant_force` is";
    }
    if !is_sane_rate(body.get_constant_torque().into_core() / mass_kg) {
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
        .map(|velocity| is_sane_rate(velocity.into_core()));
    match (is_pose_sound, is_moving_soundly) {
        (false, [true, true]) => "`transform` is",
        (true, [false, _]) => "`linear_velocity` is",
        (true, [true, false]) => "`angular_velocity` is",
        _ => "a force, an impulse or the gravity that it was given is",
    }
}
