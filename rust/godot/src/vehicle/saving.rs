//! Saved states, for a saved game, a replay or a rollback.

use backroads_base::{CrankDemand, Spatial, WorldPosition};
use backroads_vehicle::{ChassisState, SavedState, StateError};
use glam::DAffine3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{Engine, PhysicsServer3D};
use godot::global::Error;
use godot::prelude::*;

use super::RaycastVehicle;
use super::car::Car;
use super::placing::is_placeable;
use super::puppet::Puppet;
use crate::convert::{IntoCore, IntoGodot};
use crate::origin;
use crate::support::node_link::NodeLink;
use crate::support::report;

/// What a state needs while the vehicle is out of the tree.
#[derive(Default)]
pub struct Absence {
    last_world: NodeLink,
    /// The transform that a restore gave it, and the true pose that this stands for.
    restored: Option<(Transform3D, DAffine3)>,
}

#[godot_api(secondary)]
impl RaycastVehicle {
    /// Everything that changes as it drives, with its [member engine], for a saved game, a replay
    /// or a rollback. The first three numbers are its true 64-bit position, which no origin shift
    /// changes.
    #[func]
    pub fn save_state(&mut self) -> PackedFloat64Array {
        let source = self.car.save_source();
        self.refresh_between_ticks();
        let saved = self.car.read(|car| {
            let chassis = (self.true_pose(), car.read_body().velocity);
            SavedState::new(&car.sim, chassis, self.controls, source)
        });
        self.car.read(Car::round_pose);
        saved.to_numbers().into()
    }

    /// Goes back to what [method save_state] returned, controls and engine included, wherever the
    /// origin is now. The state must come from a vehicle with the same wheels and drive layout. If
    /// it does not, or is damaged, nothing changes and the result is `ERR_INVALID_DATA`.
    #[func]
    pub fn restore_state(&mut self, state: PackedFloat64Array) -> Error {
        match self.try_restore(state.as_slice()) {
            Ok(()) => Error::OK,
            Err(reason) => {
                report::error(
                    &self.to_gd(),
                    format_args!("`state` cannot be restored: {reason}"),
                );
                Error::ERR_INVALID_DATA
            }
        }
    }
}

impl RaycastVehicle {
    fn try_restore(&mut self, numbers: &[f64]) -> Result<(), StateError> {
        self.refresh_between_ticks();
        let mut saved = self.car.read(|car| SavedState::read(numbers, &car.sim))?;
        let has_engine = self.car.restore_source(&saved.source)?;
        // The gear that was saved may be one that only the engine's gearbox has.
        self.refresh_between_ticks();
        if !has_engine && !saved.source.numbers.is_empty() {
            saved.controls.ignition = saved.source.ignition.unwrap_or(true);
        }
        self.car.write(|car| car.restore(&saved))?;
        self.controls = saved.controls;
        self.controls_changed();
        let true_pose = saved.pose;
        saved.pose.translation -= self.frame_m();
        let (pose, Spatial { linear, angular }) = (saved.pose.into_godot(), saved.velocity);
        if self.car.read(|car| car.is_next_frame(&saved)) {
            // Unlike a jump, a move is drawn smoothly between ticks.
            self.move_puppet(pose, linear.into_godot(), angular.into_godot());
        } else {
            self.place(pose, saved.velocity);
        }
        if !self.base().is_inside_tree() {
            let space = origin::space_of(&self.to_gd().upcast(), DAffine3::IDENTITY);
            let local = Some((space.inverse() * saved.pose).into_godot());
            let local = local.filter(|&it| is_placeable(it)).unwrap_or(pose);
            self.base_mut().set_transform(local);
            self.absence.restored = Some((local, true_pose));
        }
        self.refresh_between_ticks();
        Ok(())
    }

    fn frame_m(&self) -> WorldPosition {
        origin::level_origin_m(&self.to_gd().upcast(), self.absence.last_world.get())
    }

    fn true_pose(&self) -> DAffine3 {
        self.restored_pose().unwrap_or_else(|| {
            let mut pose = origin::pose_of(&self.to_gd().upcast(), DAffine3::IDENTITY);
            pose.translation += self.frame_m();
            pose
        })
    }

    /// The true pose that was restored out of the tree, unless it has been moved since.
    fn restored_pose(&self) -> Option<DAffine3> {
        let (local, true_pose) = self.absence.restored?;
        (local == self.base().get_transform()).then_some(true_pose)
    }

    /// Call as it enters the tree. Only now are its parent and its origin certain.
    pub(super) fn take_restored_place(&mut self) {
        let restored = self.restored_pose();
        self.absence = Absence {
            last_world: NodeLink::to(self.base().get_world_3d()),
            restored: None,
        };
        if let Some(mut pose) = restored.filter(|_| self.has_sound_parent()) {
            pose.translation -= self.frame_m();
            let velocity = self.car.read(|car| car.read_body().velocity);
            self.place(pose.into_godot(), velocity);
        }
    }
}

impl Car {
    /// A physics engine rounds a pose that it is given, and ten seconds of driving magnify that to
    /// centimetres. So the drive goes on from the rounded pose, as each replay will. Between ticks
    /// the node is a step behind its body, and must not take that back.
    fn round_pose(&self) {
        let is_stepped = self.is_in_fleet
            && self.puppet.is_none()
            && self.asleep_s.is_none()
            && !self.body.is_freeze_enabled();
        if is_stepped && Engine::singleton().is_in_physics_frame() && is_placeable(self.pose()) {
            let (rid, pose) = (self.body.get_rid(), self.pose().to_variant());
            PhysicsServer3D::singleton().body_set_state(rid, BodyState::TRANSFORM, &pose);
        }
    }

    fn restore(&mut self, saved: &SavedState) -> Result<(), StateError> {
        self.wake();
        self.guard.is_restored = true;
        if let Some(puppet) = &mut self.puppet {
            (puppet.is_restored, puppet.is_crank_given) = (true, true);
        }
        if saved.restore(&mut self.sim)? {
            self.give_lost_wheels(self.sim.spec().lost_wheels.clone());
        }
        Ok(())
    }

    /// Whether `saved` is about a tick from where a puppet is, as in a replay.
    fn is_next_frame(&self, saved: &SavedState) -> bool {
        const SLACK_M: f64 = 0.05;
        const FASTEST: f64 = 1e3;
        if self.puppet.is_none() || !self.is_in_fleet {
            return false;
        }
        let step_m = saved.velocity.linear * self.body.get_physics_process_delta_time();
        let from_m = self.pose().origin.into_core();
        let is_slow = saved
            .velocity
            .linear
            .length()
            .max(saved.velocity.angular.length())
            < FASTEST;
        is_slow
            && (from_m + step_m).distance(saved.pose.translation) < SLACK_M + 0.5 * step_m.length()
    }

    /// In the tick of a `restore_state`, a puppet shows what was recorded.
    pub fn follow_or_replay(&mut self, body: &ChassisState, dt_s: f64) -> CrankDemand {
        let take = |puppet: &mut Puppet| std::mem::take(&mut puppet.is_restored);
        if self.puppet.as_mut().is_some_and(take) {
            self.sim.follow_recording(body, &self.controls, dt_s)
        } else {
            self.sim.follow(body, &self.controls, dt_s)
        }
    }
}
