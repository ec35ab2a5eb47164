//! Plans a teleport from what it reads of the nodes.

use backroads_origin::TeleportPlanner;

use super::prelude::*;
use super::shift::Shift;
use super::{placements, soft_bodies};
use crate::compat::shift::joints;

/// Says what `shift` takes along with `node`, and where it takes the origin. With no `target_goes`,
/// a target that is apart from those goes if what it watches does.
pub fn make(shift: &mut Shift, node: &Gd<Node3D>, to_m: WorldPosition, target_goes: Option<bool>) {
    let origin_m = shift.change.from_m;
    let true_m = |id| placements::recall_m(id, ids::position_m(id).unwrap_or_default(), origin_m);
    let bodies_of = |joint| {
        let bodies = ids::node(joint).map(|it| joints::bodies(&it));
        (bodies.iter().flatten().flatten().map(Gd::instance_id)).collect()
    };
    let mut planner = TeleportPlanner::new(&shift.scene, node.instance_id(), bodies_of);
    if let Some(target) = &shift.target {
        let watches_what_goes = || match target.get("vehicle").try_to::<Gd<Node3D>>() {
            Ok(vehicle) => planner.takes(vehicle.instance_id()),
            Err(_) => planner.takes_body_near(target.instance_id(), true_m),
        };
        if target_goes.unwrap_or_else(watches_what_goes) {
            planner.take_rig(target.instance_id());
        }
    }
    let middle_m = soft_bodies::middle_m(node).map(|middle_m| origin_m + middle_m);
    shift.teleport = planner.finish(middle_m.unwrap_or_else(|| true_m(node.instance_id())), to_m);
    if (shift.target.iter()).all(|target| shift.teleport.takes(target.instance_id())) {
        shift.change.to_m = shift.rule.jump(origin_m, to_m);
    }
}
