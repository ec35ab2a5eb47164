//! Plans a teleport from what it reads of the nodes.

use backroads_base::WorldPosition;
use backroads_origin::{ShiftRule, TeleportPlanner};
use godot::prelude::*;

use super::shift::Shift;
use super::{ids, placements, soft_bodies};
use crate::compat::shift::joints;

/// A call of `teleport`.
pub struct TeleportRequest {
    pub node: Gd<Node3D>,
    pub to_m: WorldPosition,
    pub target: Option<Gd<Node3D>>,
    /// Whether a target that is apart from the node goes along. None leaves it to what it watches.
    pub target_goes: Option<bool>,
}

impl TeleportRequest {
    /// Says what `shift` teleports, and where it takes the origin.
    pub fn plan(&self, shift: &mut Shift, rule: ShiftRule) {
        let (scene, origin_m) = (&shift.scene, shift.change.from_m);
        let true_m =
            |id| placements::recall_m(id, ids::position_m(id).unwrap_or_default(), origin_m);
        let bodies_of = |joint| {
            let bodies = ids::node(joint)
                .map(|it| joints::bodies(&it))
                .unwrap_or_default();
            bodies.iter().flatten().map(Gd::instance_id).collect()
        };
        let mut planner = TeleportPlanner::new(scene, self.node.instance_id(), bodies_of);
        if let Some(target) = &self.target {
            let watches_what_goes = || match target.get("vehicle").try_to::<Gd<Node3D>>() {
                Ok(vehicle) => planner.takes(vehicle.instance_id()),
                Err(_) => planner.takes_body_near(target.instance_id(), true_m),
            };
            if self.target_goes.unwrap_or_else(watches_what_goes) {
                planner.take_rig(target.instance_id());
            }
        }
        let middle_m = soft_bodies::middle_m(&self.node).map(|middle_m| origin_m + middle_m);
        let from_m = middle_m.unwrap_or_else(|| true_m(self.node.instance_id()));
        shift.teleport = planner.finish(from_m, self.to_m);
        if (self.target.iter()).all(|target| shift.teleport.takes(target.instance_id())) {
            shift.change.to_m = rule.jump(origin_m, self.to_m);
        }
    }
}
