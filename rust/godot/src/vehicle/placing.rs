//! Moving a vehicle from outside: by a teleport, or in every tick as a puppet.

use backroads_base::{Spatial, check};
use backroads_vehicle_crash::upright_pose;
use glam::{DAffine3, DVec3};
use godot::classes::RigidBody3D;
use godot::init::is_editor_hint;

use super::RaycastVehicle;
use super::rig::{self, RigState};
use super::runtime::VehicleRuntime;
use crate::compat::physics_thread;
use crate::convert::{self, IntoCore, IntoGodot};
use crate::support::prelude::*;
use crate::surface::BODY_GROUP;

/// Far beyond any position or speed, and far within a 32-bit float.
const LARGEST: f64 = 1e12;
const FASTEST_PUPPET: f32 = 1e4;

/// Whether a pose is finite, and neither flat nor mirrored.
pub fn is_placeable(pose: Transform3D) -> bool {
    let numbers = pose.into_core().to_cols_array();
    numbers.iter().all(|number| number.abs() < LARGEST) && pose.basis.determinant() >= 1e-9
}

/// For a pose that [`is_placeable`].
fn without_scale(pose: Transform3D) -> Transform3D {
    convert::unscaled(pose).map_or(pose, IntoGodot::into_godot)
}

#[godot_api(secondary)]
impl RaycastVehicle {
    /// Puts the vehicle at the global transform [param to], rolling forwards at [param speed] m/s
    /// in a gear that suits it. Nothing of its former motion is left, and nothing is drawn in
    /// between.
    #[func]
    pub fn teleport(&mut self, to: Transform3D, #[opt(default = 0.0)] speed: f64) {
        if let Err(error) = check::within("speed", speed, -500.0..=500.0) {
            return self.error(error);
        }
        if !is_placeable(to) {
            return self
                .error("`teleport` needs a finite transform that is neither flat nor mirrored");
        }
        rig::refresh(self);
        let to = without_scale(to);
        let (linear, angular) = (-to.basis.col_c().into_core() * speed, DVec3::ZERO);
        self.runtime.write(VehicleRuntime::wake);
        self.place(to, Spatial { linear, angular });
        self.runtime.write(|it| it.sim.vehicle.restart_at(speed));
    }

    /// Stands the vehicle on its wheels where it is, at rest and with the heading that it had.
    /// If a wall or another body is in the way, it goes to the nearest free place on its own side.
    /// With physics on its own thread, a call between ticks acts in the next one.
    #[func]
    pub fn reset_upright(&mut self) {
        if !physics_thread::allows_queries() {
            return (self.runtime)
                .write(|it| it.rig.change_state(RigState::Ready, RigState::DueUpright));
        }
        rig::refresh(self);
        let pose = self.runtime.write(find_upright_pose);
        self.teleport(pose.into_godot(), 0.0);
    }

    /// Puts a [member puppet] at the global transform [param to], with velocities in m/s and rad/s.
    /// Call it in each physics tick. It pushes what it meets on the way, so use [method teleport]
    /// for a jump.
    #[func]
    pub fn move_puppet(
        &mut self,
        to: Transform3D,
        linear_velocity: Vector3,
        angular_velocity: Vector3,
    ) {
        let velocities = [linear_velocity, angular_velocity];
        if !self.get_puppet() {
            self.error("`move_puppet` needs `puppet` to be true");
        } else if !is_placeable(to) {
            self.error("`move_puppet` needs a finite transform that is neither flat nor mirrored");
        } else if !velocities.iter().all(|it| it.length() < FASTEST_PUPPET) {
            self.error("`move_puppet` needs finite velocities below 10,000");
        } else {
            let [linear, angular] = velocities.map(IntoCore::into_core);
            let is_recovering = self.runtime.write(|it| {
                it.sim.move_puppet(Spatial { linear, angular });
                it.sim.is_recovering
            });
            if !is_recovering {
                self.move_node(without_scale(to));
            }
        }
    }
}

impl RaycastVehicle {
    /// False under a parent that is scaled to nothing, for instance.
    pub fn is_soundly_placed(&self) -> bool {
        is_placeable(self.runtime.read(|it| it.body.pose()))
    }

    /// Godot cannot place a node under a parent that is flat, or not finite.
    pub(super) fn has_sound_parent(&self) -> bool {
        let parent = self.base().get_parent_node_3d();
        let parent = parent.filter(|parent| parent.is_inside_tree());
        parent.is_none_or(|parent| is_placeable(parent.get_global_transform()))
    }

    pub(super) fn place(&mut self, pose: Transform3D, velocity: Spatial) {
        let (runtime, is_puppet) = (self.runtime.clone(), self.get_puppet());
        runtime.write(|it| {
            it.wheels.forget_supports();
            it.crashes.forget_path();
            it.sim.place(pose.into_core(), velocity);
            it.rig.change_state(RigState::DueUpright, RigState::Ready);
        });
        let mut node = self.base_mut();
        if node.is_inside_tree() {
            node.set_global_transform(pose);
            node.force_update_transform();
            node.reset_physics_interpolation();
        } else {
            node.set_transform(pose);
        }
        set_velocity(&mut node, velocity);
        if is_puppet {
            runtime.read(|it| it.body.make_kinematic(pose));
        }
    }

    pub(super) fn move_node(&mut self, pose: Transform3D) {
        if !self.has_sound_parent() {
            return;
        }
        let mut node = self.base_mut();
        if node.is_inside_tree() {
            node.set_global_transform(pose);
        } else {
            node.set_transform(pose);
        }
    }

    pub(super) fn switch_puppet(&mut self, is_puppet: bool) {
        match (self.get_puppet(), is_puppet) {
            (false, true) if !is_editor_hint() => self.become_puppet(),
            (true, false) => self.release_puppet(),
            _ => {}
        }
    }

    fn become_puppet(&mut self) {
        self.runtime.write(|it| {
            it.wake();
            let velocity = it.read_chassis().velocity;
            it.sim.become_puppet(velocity);
            it.wheels.forget_supports();
            it.crashes.forget_path();
            it.crashes.measure_soon();
        });
        let runtime = self.runtime.clone();
        let mut node = self.base_mut();
        node.remove_from_group(BODY_GROUP);
        runtime.read(|it| it.body.make_kinematic(it.body.pose()));
    }

    fn release_puppet(&mut self) {
        // It is zero outside the tree.
        let dt_s = self.base().get_physics_process_delta_time();
        let released = self.runtime.write(|it| {
            it.crashes.measure_soon();
            it.sim.release_puppet(it.body.pose().into_core(), dt_s)
        });
        let Some((pose, velocity)) = released else {
            return;
        };
        let mut node = self.base_mut();
        node.add_to_group(BODY_GROUP);
        // The node gives the server its own mode only when that changes.
        let is_frozen = node.is_freeze_enabled();
        node.set_freeze_enabled(!is_frozen);
        node.set_freeze_enabled(is_frozen);
        if node.is_inside_tree() {
            node.set_global_transform(pose.into_godot());
            node.force_update_transform();
        }
        set_velocity(&mut node, velocity);
    }
}

fn set_velocity(node: &mut RigidBody3D, velocity: Spatial) {
    node.set_linear_velocity(velocity.linear.into_godot());
    node.set_angular_velocity(velocity.angular.into_godot());
}

fn find_upright_pose(it: &mut VehicleRuntime) -> DAffine3 {
    let (mut chassis, body) = (it.read_chassis(), &it.body);
    if it.sim.has_ticked() {
        chassis.gravity_m_s2 = body.node.get_gravity().into_core();
    }
    let usual = body.default_gravity_m_s2().normalize_or(DVec3::NEG_Y);
    chassis.gravity_m_s2 = chassis.gravity_m_s2.normalize_or(usual);
    let mask = body.node.get_collision_mask();
    let mut caster = it.caster.as_mut().filter(|_| body.node.is_inside_tree());
    let mut cast = |from_m, along_m| caster.as_mut()?.cast(from_m, along_m, mask);
    let has_room = |pose| body.has_room_at(pose);
    upright_pose(
        it.sim.vehicle.spec(),
        &chassis,
        &body.shapes(),
        &mut cast,
        has_room,
    )
}
