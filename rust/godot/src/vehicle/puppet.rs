//! A vehicle that is moved from outside and not simulated: far traffic, or another peer's car.

use backroads_base::Spatial;
use backroads_vehicle::{ChassisState, WheelGround};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::rigid_body_3d::FreezeMode;
use godot::classes::{Engine, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::{Car, SharedCar};
use super::placing::{is_placeable, without_scale};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;
use crate::surface::BODY_GROUP;

const FASTEST: f32 = 1e4;

#[derive(Clone, Copy)]
pub struct Puppet {
    pub velocity: Spatial,
    /// Whether it has its pose for this tick.
    pub is_moved: bool,
    /// Whether a script has set `engine_rpm` for this tick.
    pub is_crank_given: bool,
    /// Whether `restore_state` has given it all that it shows in this tick.
    pub is_restored: bool,
    /// Whether it shows another peer's vehicle.
    pub is_remote: bool,
}

#[godot_api(secondary)]
impl RaycastVehicle {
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
        let is_sane = |velocity: Vector3| velocity.length() < FASTEST;
        let problem = if !self.get_puppet() {
            "`move_puppet` needs `puppet` to be true"
        } else if !is_placeable(to) {
            "`move_puppet` needs a finite transform that is neither flat nor mirrored"
        } else if !(is_sane(linear_velocity) && is_sane(angular_velocity)) {
            "`move_puppet` needs finite velocities below 10,000"
        } else {
            let velocity = Spatial {
                linear: linear_velocity.into_core(),
                angular: angular_velocity.into_core(),
            };
            return self.carry(without_scale(to), velocity);
        };
        report::error(&self.to_gd(), problem);
    }

    /// The height in metres of its origin over level ground, at rest.
    #[func]
    pub fn get_ride_height(&mut self) -> f64 {
        self.refresh_between_ticks();
        self.car.read(|car| car.sim.ride_height_m())
    }
}

impl RaycastVehicle {
    /// Gives a puppet its gear for this tick, in place of its own gearbox's choice.
    pub fn show_gear(&mut self, gear: i32) {
        self.car.write(|car| car.sim.follow_with_gear(gear));
    }

    /// Makes it a puppet that another peer moves, and so no driver here.
    pub fn become_remote(&mut self) {
        self.set_puppet(true);
        self.car.write(|car| {
            car.puppet
                .iter_mut()
                .for_each(|puppet| puppet.is_remote = true)
        });
    }

    pub fn is_remote(&self) -> bool {
        self.car
            .read(|car| car.puppet.is_some_and(|puppet| puppet.is_remote))
    }

    /// See [`is_pinned`]. A puppet moves whatever its `freeze`.
    pub fn is_pinned(&self) -> bool {
        !self.get_puppet() && is_pinned(&self.base())
    }

    /// The chassis as others see it move.
    pub fn read_true_body(&self) -> ChassisState {
        let mut body = self.car.read(Car::read_body);
        if self.is_pinned() {
            body.velocity = Spatial::default();
        }
        body
    }

    pub(super) fn become_puppet(&mut self) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        self.car.write(|car| {
            car.wake();
            car.end_slips();
            car.slots.iter_mut().for_each(|slot| slot.footing = None);
            let velocity = Some(car.read_body().velocity).filter(Spatial::is_finite);
            car.turn = None;
            car.guard.forget_way();
            car.guard.survey_soon();
            car.puppet = Some(Puppet {
                velocity: velocity.unwrap_or_default(),
                is_moved: true,
                is_crank_given: false,
                is_restored: false,
                is_remote: false,
            });
        });
        let pose = self.car.read(Car::pose);
        let mut node = self.base_mut();
        node.remove_from_group(BODY_GROUP);
        make_kinematic(node.get_rid(), pose);
    }

    pub(super) fn release_puppet(&mut self, puppet: Puppet) {
        let mut pose = self.car.read(Car::pose);
        let Spatial { linear, angular } = puppet.velocity;
        if !puppet.is_moved && self.base().is_inside_tree() {
            // A simulated body would have been moved by the last step.
            let dt_s = self.base().get_physics_process_delta_time();
            let turn = glam::DMat3::from_quat(glam::DQuat::from_scaled_axis(angular * dt_s));
            pose.origin += (linear * dt_s).into_godot();
            pose.basis = turn.into_godot() * pose.basis;
        }
        self.car.write(|car| {
            car.puppet = None;
            car.guard.survey_soon();
            car.rig.assumes_ground = true;
        });
        let mut node = self.base_mut();
        node.add_to_group(BODY_GROUP);
        // The node gives the server its own mode only when that changes.
        let is_frozen = node.is_freeze_enabled();
        node.set_freeze_enabled(!is_frozen);
        node.set_freeze_enabled(is_frozen);
        if node.is_inside_tree() {
            node.set_global_transform(pose);
            node.force_update_transform();
        }
        node.set_linear_velocity(linear.into_godot());
        node.set_angular_velocity(angular.into_godot());
    }

    fn carry(&mut self, pose: Transform3D, velocity: Spatial) {
        let is_recovering = self.car.write(|car| {
            if let Some(puppet) = &mut car.puppet {
                (puppet.velocity, puppet.is_moved) = (velocity, true);
            }
            car.is_recovering
        });
        if !is_recovering {
            self.move_node(pose);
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
}

/// Whether `body` is frozen in place. Godot still reports the velocity that it had before.
pub fn is_pinned(body: &RigidBody3D) -> bool {
    body.is_freeze_enabled() && body.get_freeze_mode() == FreezeMode::STATIC
}

/// Goes to the server, so that the node's `freeze` stays the user's. The body arrives at `pose`
/// with no speed.
pub fn make_kinematic(body: Rid, pose: Transform3D) {
    let mut server = PhysicsServer3D::singleton();
    server.body_set_mode(body, BodyMode::STATIC);
    server.body_set_state(body, BodyState::TRANSFORM, &pose.to_variant());
    // Godot Physics would add these to the speed of each move.
    for state in [BodyState::LINEAR_VELOCITY, BodyState::ANGULAR_VELOCITY] {
        server.body_set_state(body, state, &Vector3::ZERO.to_variant());
    }
    server.body_set_mode(body, BodyMode::KINEMATIC);
    // It also takes the first move after that for a teleport.
    server.body_set_state(body, BodyState::TRANSFORM, &pose.to_variant());
}

impl Car {
    /// Terrain makes a released puppet's colliders only in the next tick.
    pub fn assumed_ground(&self, index: usize) -> Option<WheelGround> {
        let probe = self
            .sim
            .probes()
            .get(index)
            .filter(|_| self.rig.assumes_ground)?;
        Some(WheelGround::new(
            probe.hub_m - probe.up * probe.radius_m,
            probe.up,
        ))
    }
}

impl SharedCar {
    /// A puppet's whole tick.
    pub fn follow(&self, dt_s: f64) {
        let (demand, has_source) = self.write(|car| {
            // Setting `freeze` or `lock_rotation` takes the mode back.
            let rid = car.body.get_rid();
            if PhysicsServer3D::singleton().body_get_mode(rid) != BodyMode::KINEMATIC {
                make_kinematic(rid, car.pose());
            }
            let body = car.read_body();
            (car.last_pose, car.rig.has_ticked) = (Some(car.pose()), true);
            car.is_recovering = false;
            let demand = car.follow_or_replay(&body, dt_s);
            (demand, car.has_outside_source())
        });
        let source = has_source.then(|| self.ask_source(demand));
        let has_due_wheels = self.write(|car| {
            let Some(puppet) = car.puppet.as_mut().filter(|_| car.is_in_fleet) else {
                return false;
            };
            puppet.is_moved = false;
            if !std::mem::take(&mut puppet.is_crank_given) {
                car.sim.follow_with_crank(source.as_ref());
            }
            for (index, slot) in car.slots.iter_mut().enumerate() {
                slot.poses = [slot.poses[1], car.sim.wheel_pose(index)];
            }
            car.announce_vehicle(dt_s);
            car.draw_tick(&car.read_body())
        });
        if has_due_wheels {
            self.move_due_wheels();
        }
    }
}
