//! Putting a vehicle somewhere.

use backroads_base::{Spatial, check};
use glam::DVec3;
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use super::puppet::make_kinematic;
use crate::compat::physics_thread;
use crate::convert::{self, IntoCore, IntoGodot};
use crate::support::report;

/// Far beyond any position or speed, and far within a 32-bit float.
const LARGEST: f64 = 1e12;

/// Whether a pose is finite, and neither flat nor mirrored.
pub fn is_placeable(pose: Transform3D) -> bool {
    let numbers = pose.into_core().to_cols_array();
    numbers.iter().all(|number| number.abs() < LARGEST) && pose.basis.determinant() >= 1e-9
}

/// For a pose that [`is_placeable`].
pub fn without_scale(pose: Transform3D) -> Transform3D {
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
            return report::error(&self.to_gd(), error);
        }
        if !is_placeable(to) {
            return report::error(
                &self.to_gd(),
                "`teleport` needs a finite transform that is neither flat nor mirrored",
            );
        }
        self.refresh_between_ticks();
        let to = without_scale(to);
        let linear = -to.basis.col_c().into_core() * speed;
        self.car.write(Car::wake);
        self.place(
            to,
            Spatial {
                linear,
                angular: DVec3::ZERO,
            },
        );
        self.car.write(|car| car.sim.restart_at(speed));
    }

    /// Stands the vehicle on its wheels where it is, at rest and with the heading that it had.
    /// If a wall or another body is in the way, it goes to the nearest free place on its own side.
    /// With physics on its own thread, a call between ticks acts in the next one.
    #[func]
    pub fn reset_upright(&mut self) {
        if !physics_thread::allows_queries() {
            return self.car.write(|car| car.rig.is_due_upright = true);
        }
        self.refresh_between_ticks();
        let pose = self.car.write(Car::upright_pose);
        self.teleport(pose, 0.0);
    }
}

impl RaycastVehicle {
    /// False under a parent that is scaled to nothing, for instance.
    pub fn is_soundly_placed(&self) -> bool {
        is_placeable(self.car.read(Car::pose))
    }

    /// Godot cannot place a node under a parent that is flat, or not finite.
    pub(super) fn has_sound_parent(&self) -> bool {
        let parent = self.base().get_parent_node_3d();
        let parent = parent.filter(|parent| parent.is_inside_tree());
        parent.is_none_or(|parent| is_placeable(parent.get_global_transform()))
    }

    pub(super) fn place(&mut self, pose: Transform3D, velocity: Spatial) {
        let is_puppet = self.get_puppet();
        self.car.write(|car| {
            car.slots.iter_mut().for_each(|slot| slot.footing = None);
            if let Some(puppet) = &mut car.puppet {
                (puppet.velocity, puppet.is_moved) = (velocity, true);
            }
            car.rig.assumes_ground = false;
            car.guard.forget_way();
            (car.turn, car.last_pose) = (None, Some(pose));
            car.rig.is_due_upright = false;
            car.rig.placed_speed_m_s = -velocity.linear.dot(pose.basis.col_c().into_core());
        });
        let mut node = self.base_mut();
        if node.is_inside_tree() {
            node.set_global_transform(pose);
            node.force_update_transform();
            node.reset_physics_interpolation();
        } else {
            node.set_transform(pose);
        }
        node.set_linear_velocity(velocity.linear.into_godot());
        node.set_angular_velocity(velocity.angular.into_godot());
        if is_puppet {
            make_kinematic(node.get_rid(), pose);
        }
    }
}
