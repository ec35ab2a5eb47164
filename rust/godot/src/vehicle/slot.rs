//! One wheel, as its vehicle keeps it.

use backroads_vehicle::{SlipTimer, WheelPose};
use glam::DMat3;
use godot::classes::RigidBody3D;
use godot::prelude::*;

use super::RaycastVehicleWheel;
use super::ground::Footing;
use super::properties::Watch;
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};

pub struct Slot {
    pub node: Gd<RaycastVehicleWheel>,
    /// Where the user put the node.
    pub rest: Transform3D,
    /// Where the vehicle last put it.
    pub drawn: Transform3D,
    /// Where to put it once the car is released.
    pub due: Option<Transform3D>,
    /// The poses of the last two ticks, the earlier one first.
    pub poses: [WheelPose; 2],
    /// A script on the node may hear of each move, and then read the vehicle.
    pub has_script: bool,
    pub mask: u32,
    pub footing: Option<Footing>,
    pub slip: SlipTimer,
    pub controls: Watch,
}

impl Slot {
    pub fn new(node: Gd<RaycastVehicleWheel>) -> Self {
        let controls = node.bind().controls_revision.watch();
        Self {
            rest: node.get_transform(),
            drawn: node.get_transform(),
            due: None,
            poses: Default::default(),
            has_script: false,
            mask: 0,
            footing: None,
            slip: SlipTimer::default(),
            controls,
            node,
        }
    }

    pub fn collider(&self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.footing?.collider.id?).ok()
    }

    pub fn surface_name(&self) -> StringName {
        self.footing
            .map(|footing| footing.label.name())
            .unwrap_or_default()
    }

    /// Takes whatever a script has changed in the node's transform as its new rest.
    pub fn adopt_move(&mut self) -> bool {
        self.adopt(self.node.get_transform())
    }

    fn adopt(&mut self, now: Transform3D) -> bool {
        if now == self.drawn || !now.is_finite() {
            return false;
        }
        if now.basis != self.drawn.basis {
            self.rest.basis = self.rescaled_rest(now.basis).unwrap_or(now.basis);
        }
        // Only the height is ever drawn away from its rest.
        let rest_y = if now.origin.y == self.drawn.origin.y {
            self.rest.origin.y
        } else {
            now.origin.y
        };
        self.rest.origin = Vector3::new(now.origin.x, rest_y, now.origin.z);
        self.drawn = now;
        true
    }

    /// Setting `scale` keeps the steering and spin that the node was drawn with, which are no part
    /// of its rest.
    fn rescaled_rest(&self, now: Basis) -> Option<Basis> {
        let drawn = self.drawn.basis.into_core();
        let change = drawn.try_inverse()? * now.into_core();
        let scale = DMat3::from_diagonal(change.diagonal());
        (change.abs_diff_eq(scale, 1e-4)).then(|| self.rest.basis * scale.into_godot())
    }

    /// Moves the node to `fraction` of the way through the last tick, or notes the move as due.
    /// Returns whether a script had moved it.
    pub fn pose(&mut self, fraction: f64) -> bool {
        let node = Ptrcall::new(&self.node);
        let was_moved = self.adopt(node.get_transform());
        let pose = self.poses[1].since(&self.poses[0], fraction);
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

    pub fn is_child_of(&self, body: &Gd<RigidBody3D>) -> bool {
        let is_body = |parent: Gd<Node>| parent.instance_id() == body.instance_id();
        self.node.is_instance_valid() && self.node.get_parent().is_some_and(is_body)
    }

    /// Whether the node is still where the vehicle put it.
    pub fn is_as_drawn(&self) -> bool {
        self.node.is_instance_valid() && self.node.get_transform() == self.drawn
    }
}
