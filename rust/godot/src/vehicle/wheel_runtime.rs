//! The wheel nodes, as their vehicle keeps and moves them.

use std::ops::{Deref, DerefMut};

use backroads_vehicle::{Vehicle, VehicleSimulation, WheelPose};
use glam::DMat3;
use godot::classes::RigidBody3D;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;

use super::RaycastVehicleWheel;
use super::caster::GroundHit;
use super::rig::VehicleRig;
use super::runtime::SharedRuntime;
use super::server_body::WheelSupport;
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};
use crate::surface::SurfaceLabel;

pub struct WheelRuntime {
    pub node: Gd<RaycastVehicleWheel>,
    /// Where the user put the node.
    pub rest: Transform3D,
    /// Where the vehicle last put it.
    pub drawn: Transform3D,
    /// Where to put it once the runtime is released.
    due: Option<Transform3D>,
    /// A script on the node may hear of each move, and then read the vehicle.
    pub has_script: bool,
    pub mask: u32,
    pub support: Option<WheelSupport>,
}

impl WheelRuntime {
    fn new(node: Gd<RaycastVehicleWheel>) -> Self {
        Self {
            rest: node.get_transform(),
            drawn: node.get_transform(),
            due: None,
            has_script: false,
            mask: 0,
            support: None,
            node,
        }
    }

    /// Takes whatever a script has changed in the node's transform, which is `now`, as its new rest.
    /// Returns whether there was such a change.
    pub fn adopt_move(&mut self, now: Transform3D) -> bool {
        if now == self.drawn || !now.is_finite() {
            return false;
        }
        if now.basis != self.drawn.basis {
            self.rest.basis = self.rescaled_rest(now.basis).unwrap_or(now.basis);
        }
        // Only the height is ever drawn away from its rest.
        let is_as_high = now.origin.y == self.drawn.origin.y;
        let rest_y = if is_as_high { self.rest } else { now }.origin.y;
        self.rest.origin = Vector3::new(now.origin.x, rest_y, now.origin.z);
        self.drawn = now;
        true
    }

    /// Setting `scale` keeps the steering and spin that the node was drawn with, which are no part
    /// of its rest.
    fn rescaled_rest(&self, now: Basis) -> Option<Basis> {
        let change = self.drawn.basis.into_core().try_inverse()? * now.into_core();
        let scale = DMat3::from_diagonal(change.diagonal());
        (change.abs_diff_eq(scale, 1e-4)).then(|| self.rest.basis * scale.into_godot())
    }

    /// Moves the node, or notes the move as due. Returns whether a script had moved it.
    fn pose(&mut self, pose: WheelPose) -> bool {
        let node = Ptrcall::new(&self.node);
        let was_moved = self.adopt_move(node.get_transform());
        let drawn = Transform3D::new(
            pose.basis().into_godot() * self.rest.basis,
            self.rest.origin + Vector3::UP * pose.lift_m as f32,
        );
        if self.has_script {
            self.due = Some(drawn);
        } else {
            self.drawn = drawn;
            node.set_transform(drawn);
        }
        was_moved
    }

    fn is_child_of(&self, body: &Gd<RigidBody3D>) -> bool {
        let is_body = |parent: Gd<Node>| parent.instance_id() == body.instance_id();
        self.node.is_instance_valid() && self.node.get_parent().is_some_and(is_body)
    }

    /// Whether the node is still where the vehicle put it.
    pub fn is_as_drawn(&self) -> bool {
        self.node.is_instance_valid() && self.node.get_transform() == self.drawn
    }
}

/// A vehicle's wheels, in the simulation's order.
#[derive(Default)]
pub struct WheelSet {
    wheels: Vec<WheelRuntime>,
    /// Whether they are posed in every frame, and not in every tick.
    pub is_interpolated: bool,
}

impl Deref for WheelSet {
    type Target = [WheelRuntime];

    fn deref(&self) -> &[WheelRuntime] {
        &self.wheels
    }
}

impl DerefMut for WheelSet {
    fn deref_mut(&mut self) -> &mut [WheelRuntime] {
        &mut self.wheels
    }
}

impl WheelSet {
    pub fn index_of(&self, wheel: InstanceId) -> Option<usize> {
        (self.iter()).position(|it| it.node.instance_id_unchecked() == wheel)
    }

    /// Makes `nodes` the wheels, and returns those that have gone. Each takes its tyre's heat and
    /// wear from `vehicle` with it.
    pub fn replace(
        &mut self,
        nodes: Vec<Gd<RaycastVehicleWheel>>,
        vehicle: &Vehicle,
    ) -> Vec<WheelRuntime> {
        let mut gone: Vec<_> = self.wheels.drain(..).enumerate().collect();
        for node in nodes {
            let is_it = |it: &WheelRuntime| it.node.instance_id_unchecked() == node.instance_id();
            let kept = (gone.iter().position(|(_, it)| is_it(it))).map(|at| gone.remove(at).1);
            (self.wheels).push(kept.unwrap_or_else(|| WheelRuntime::new(node)));
        }
        gone.retain(|(_, wheel)| wheel.node.is_instance_valid());
        for (index, wheel) in &gone {
            let node = wheel.node.bind();
            node.change_tread(node.take_tread_change().or(vehicle.tread(*index)));
        }
        self.is_interpolated = false;
        gone.into_iter().map(|(_, wheel)| wheel).collect()
    }

    pub fn stand_on(
        &mut self,
        index: usize,
        GroundHit {
            mut ground,
            collider,
        }: GroundHit,
        label: SurfaceLabel,
        sim: &mut VehicleSimulation,
    ) {
        let supports = self.iter().filter_map(|wheel| wheel.support.as_ref());
        let sharing = || {
            supports
                .filter(|it| it.collider.rid == collider.rid)
                .count()
                .max(1)
        };
        let carried_kg = sim.vehicle.carried_kg(index);
        let support = WheelSupport::new((collider, label), &mut ground, carried_kg, sharing);
        (self[index].support, sim.grounds[index]) = (Some(support), Some(ground));
    }

    pub fn forget_supports(&mut self) {
        self.iter_mut().for_each(|wheel| wheel.support = None);
    }

    /// Puts the wheels' forces on the free bodies under them. A `sign` of −1 takes them back.
    pub fn push_back(&self, vehicle: &Vehicle, sign: f64) {
        for (index, wheel) in self.iter().enumerate() {
            if let Some(support) = &wheel.support {
                support.push_back(vehicle, index, sign);
            }
        }
    }

    /// Poses them at the end of a tick. Returns whether [`move_due`] has work.
    pub fn pose_for_tick(
        &mut self,
        sim: &VehicleSimulation,
        body: &Gd<RigidBody3D>,
        rig: &VehicleRig,
    ) -> bool {
        let is_interpolated = Ptrcall::new(body).is_physics_interpolated_and_enabled();
        if is_interpolated && !self.is_interpolated && !rig.is_outdated() {
            // Godot blends rotations the short way round, and a fast wheel turns more than half a
            // turn in a tick. So the vehicle poses its wheels in every frame itself.
            self.is_interpolated = true;
            let off = PhysicsInterpolationMode::OFF.to_variant();
            for wheel in &mut self.wheels {
                wheel.node.set_deferred("physics_interpolation_mode", &off);
            }
        }
        self.is_interpolated &= is_interpolated;
        !is_interpolated && self.pose(sim, body, rig, 1.0)
    }

    /// Poses them `fraction` of the way through the last tick. Returns whether [`move_due`] has work.
    pub fn pose(
        &mut self,
        sim: &VehicleSimulation,
        body: &Gd<RigidBody3D>,
        rig: &VehicleRig,
        fraction: f64,
    ) -> bool {
        let may_have_lost_wheels = rig.is_outdated();
        let mut is_any_due = false;
        for (index, wheel) in self.iter_mut().enumerate() {
            if may_have_lost_wheels && !wheel.is_child_of(body) {
                continue;
            }
            if wheel.pose(sim.wheel_pose(index, fraction)) {
                rig.outdate();
            }
            is_any_due |= wheel.has_script;
        }
        is_any_due
    }

    /// Has [`move_due`] put them back where the user had them.
    pub fn send_to_rest(&mut self) {
        for wheel in self.iter_mut() {
            wheel.due = wheel.is_as_drawn().then_some(wheel.rest);
        }
    }

    fn take_due_move(&mut self) -> Option<(Gd<RaycastVehicleWheel>, Transform3D)> {
        self.iter_mut().find_map(|wheel| {
            wheel.drawn = wheel
                .due
                .take()
                .filter(|_| wheel.node.is_instance_valid())?;
            Some((wheel.node.clone(), wheel.drawn))
        })
    }
}

/// Makes the moves that had to wait until the runtime was released.
pub fn move_due(vehicle: &SharedRuntime) {
    while let Some((mut node, drawn)) = vehicle.write(|it| it.wheels.take_due_move()) {
        node.set_transform(drawn);
    }
}
