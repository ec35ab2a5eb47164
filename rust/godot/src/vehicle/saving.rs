//! Saved states, for a saved game, a replay or a rollback.

use backroads_base::{Spatial, WorldPosition};
use backroads_vehicle::{LostWheel, SavedState, StateError};
use glam::DAffine3;
use godot::classes::Engine;
use godot::classes::physics_server_3d::BodyState;
use godot::global::Error;

use super::runtime::VehicleRuntime;
use super::{RaycastVehicle, is_placeable, rig, source};
use crate::convert::{IntoCore, IntoGodot};
use crate::origin;
use crate::support::prelude::*;

/// What a state needs while the vehicle is out of the tree.
#[derive(Default)]
pub struct DetachedState {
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
        let source = source::save(&self.runtime);
        rig::refresh(self);
        let saved = self.runtime.read(|it| {
            let chassis = (self.true_pose(), it.read_chassis().velocity);
            SavedState::new(&it.sim.vehicle, chassis, self.controls, source)
        });
        self.runtime.read(round_pose);
        saved.to_numbers().into()
    }

    /// Goes back to what [method save_state] returned, controls and engine included, wherever the
    /// origin is now. The state must come from a vehicle with the same wheels and drive layout. If
    /// it does not, or is damaged, nothing changes and the result is `ERR_INVALID_DATA`.
    #[func]
    pub fn restore_state(&mut self, state: PackedFloat64Array) -> Error {
        let Err(reason) = self.try_restore(state.as_slice()) else {
            return Error::OK;
        };
        self.error(format_args!("`state` cannot be restored: {reason}"));
        Error::ERR_INVALID_DATA
    }

    /// Makes the wheels that it has now the whole vehicle, and works out their automatic roles and
    /// their springs again. Call it after taking off wheels for good. Otherwise a wheel that is
    /// removed after the first tick counts as lost, and the others keep their roles.
    #[func]
    fn forget_lost_wheels(&mut self) {
        self.give_lost_wheels(Vec::new());
    }
}

impl RaycastVehicle {
    pub(super) fn save_lost_wheels(&self) -> PackedFloat64Array {
        (self.runtime).read(|it| LostWheel::to_numbers(it.sim.lost_wheels()).into())
    }

    pub(super) fn restore_lost_wheels(
        &mut self,
        numbers: PackedFloat64Array,
    ) -> Result<(), String> {
        let wheels = LostWheel::read(numbers.as_slice());
        let wheels = wheels.map_err(|reason| format!("`_lost_wheels` cannot be used: {reason}"))?;
        if !wheels.is_empty() {
            self.give_lost_wheels(wheels);
        }
        Ok(())
    }

    fn give_lost_wheels(&mut self, wheels: Vec<LostWheel>) {
        self.runtime.write(|it| it.sim.give_lost_wheels(wheels));
        self.settings_changed();
    }

    fn try_restore(&mut self, numbers: &[f64]) -> Result<(), StateError> {
        rig::refresh(self);
        let mut saved = self
            .runtime
            .read(|it| SavedState::read(numbers, &it.sim.vehicle))?;
        let has_engine = source::restore(&self.runtime, &saved.source)?;
        // The gear that was saved may be one that only the engine's gearbox has.
        rig::refresh(self);
        if !has_engine && !saved.source.numbers.is_empty() {
            saved.controls.ignition = saved.source.ignition.unwrap_or(true);
        }
        self.runtime.write(|it| restore(it, &saved))?;
        self.controls = saved.controls;
        self.hand_on_controls();
        let true_pose = saved.pose;
        saved.pose.translation -= self.frame_m();
        let (pose, Spatial { linear, angular }) = (saved.pose.into_godot(), saved.velocity);
        if self.runtime.read(|it| is_next_frame(it, &saved)) {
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
            self.detached.restored = Some((local, true_pose));
        }
        rig::refresh(self);
        Ok(())
    }

    fn frame_m(&self) -> WorldPosition {
        origin::level_origin_m(&self.to_gd().upcast(), self.detached.last_world.get())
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
        let (local, true_pose) = self.detached.restored?;
        (local == self.base().get_transform()).then_some(true_pose)
    }

    /// Call as it enters the tree. Only now are its parent and its origin certain.
    pub(super) fn take_restored_place(&mut self) {
        let restored = self.restored_pose();
        self.detached = DetachedState {
            last_world: NodeLink::to(self.base().get_world_3d()),
            restored: None,
        };
        if let Some(mut pose) = restored.filter(|_| self.has_sound_parent()) {
            pose.translation -= self.frame_m();
            let velocity = self.runtime.read(|it| it.read_chassis().velocity);
            self.place(pose.into_godot(), velocity);
        }
    }
}

/// A physics engine rounds a pose that it is given, and ten seconds of driving magnify that to
/// centimetres. So the drive goes on from the rounded pose, as each replay will. Between ticks the
/// node is a step behind its body, and must not take that back.
fn round_pose(it: &VehicleRuntime) {
    let is_stepped = it.is_in_fleet
        && it.sim.puppet().is_none()
        && !it.sim.is_asleep()
        && !it.body.node.is_freeze_enabled();
    if is_stepped && Engine::singleton().is_in_physics_frame() && is_placeable(it.body.pose()) {
        it.body.set_on_server(BodyState::TRANSFORM, it.body.pose());
    }
}

fn restore(it: &mut VehicleRuntime, saved: &SavedState) -> Result<(), StateError> {
    it.wake();
    it.crashes.note_restore();
    if it.sim.restore(saved)? {
        it.rig.outdate();
    }
    Ok(())
}

fn is_next_frame(it: &VehicleRuntime, saved: &SavedState) -> bool {
    let dt_s = it.body.node.get_physics_process_delta_time();
    it.is_in_fleet && (it.sim).is_next_frame(saved, it.body.pose().origin.into_core(), dt_s)
}
