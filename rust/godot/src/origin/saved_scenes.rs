//! Gives the nodes of a scene that was packed after a shift their true positions again.

use std::collections::HashMap;
use std::iter::once;
use std::rc::Rc;

use backroads_base::WorldPosition;
use glam::DAffine3;
use godot::classes::object::ConnectFlags;
use godot::classes::{Viewport, World3D};
use godot::prelude::*;

use super::animation::KeyMoves;
use super::local_moves::{self, LocalMoves};
use super::navigation::{self, AgentRoute};
use super::node::{self, FloatingOrigin};
use super::origin_metadata::SavedOrigins;
use super::rechecks::Rechecks;
use super::reentry::Reentry;
use super::scene_scan::Branches;
use super::{placements, platforms, registry};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::tree::ancestors;

/// The roots of such scenes, until they have entered the tree.
const WAITING_GROUP: &str = "_backroads_origin_waiting";

/// Each node's position, or an agent's target, as it was saved. One that differs when the scene
/// enters the tree has been set by a script.
type Saved = HashMap<InstanceId, Vector3>;

/// Call as the scene is instantiated, which may be on any thread.
pub fn await_entry(root: &mut Gd<Node>) {
    if root.is_in_group(WAITING_GROUP) {
        return;
    }
    let mut saved = Saved::new();
    let below = root.find_children_ex("*").owned(false).done();
    for mut node in once(root.clone()).chain(below.iter_shared()) {
        // This scene sees to any saved one inside it.
        if node.is_in_group(WAITING_GROUP) {
            node.remove_from_group(WAITING_GROUP);
        }
        saved.extend(place_of(&node).map(|place| (node.instance_id(), place)));
    }
    root.add_to_group(WAITING_GROUP);
    let id = root.instance_id();
    let on_entry = Callable::from_sync_fn("place_saved_scene", move |_| {
        if let Ok(mut root) = Gd::<Node>::try_from_instance_id(id)
            && root.is_in_group(WAITING_GROUP)
        {
            root.remove_from_group(WAITING_GROUP);
            enter(&root, &saved);
        }
    });
    root.connect_flags("tree_entered", &on_entry, ConnectFlags::ONE_SHOT);
}

fn place_of(node: &Gd<Node>) -> Option<Vector3> {
    match node.clone().try_cast::<Node3D>() {
        Ok(node) => Some(node.get_position()),
        Err(node) => (node.is_class("NavigationAgent3D")).then(|| navigation::target_of(&node)),
    }
}

/// Only the root is in the tree yet.
fn enter(root: &Gd<Node>, saved: &Saved) {
    let (Some(stamp), Some(world)) = (SavedOrigins::of(root), node::world_of(root)) else {
        return;
    };
    let (origin, to_m) = destination(root, &world);
    let survey = Branches::new(origin.as_ref(), &world).survey(root, root.get_parent().as_ref());
    let from_m = |node: &Gd<Node>| saved_origin_m(node, root, stamp.origin_m);
    let is_as_saved = |node: &Gd<Node>| saved.get(&node.instance_id()).copied() == place_of(node);

    let rechecks = Rechecks::default();
    let mut movers = survey.movers.clone();
    movers.retain(|node| is_as_saved(&node.clone().upcast()));
    for mixer in survey.mixers.chunks(1) {
        let mut moves = LocalMoves::new(from_m(&mixer[0].clone().upcast()) - to_m);
        moves.add(&movers, 1.0);
        (KeyMoves::of(mixer, &moves).into_iter()).for_each(|keys| keys.carry(&rechecks));
    }
    for agent in survey.agents.iter().filter(|agent| is_as_saved(agent)) {
        if from_m(agent) != to_m {
            AgentRoute::of(agent).carry(from_m(agent) - to_m, &rechecks);
        }
    }
    let mixers: Rc<[_]> = survey.mixers.as_slice().into();
    for node in movers {
        let from_m = from_m(&node.clone().upcast());
        let (own, space) = (
            node.get_position(),
            local_moves::space_of(&node, DAffine3::IDENTITY),
        );
        let true_m = from_m + space.transform_point3(own.into_core());
        let carried = space.inverse().transform_point3(true_m - to_m).into_godot();
        if from_m == to_m || !carried.is_finite() {
            continue;
        }
        platforms::set_position(&node, carried);
        placements::expect(&node, (true_m - to_m).into_godot(), true_m);
        let landing = Reentry {
            node,
            own,
            carried,
            last_parent: None,
            mixers: mixers.clone(),
        };
        landing.check_later(origin.as_ref(), &world);
    }
    let stamp = SavedOrigins {
        origin_m: to_m,
        first_origin_m: stamp.origin_m,
    };
    stamp.put_on(root);
}

/// The `FloatingOrigin` that the scene will be under, and where that has the scene's zero. One that
/// the scene brings along comes first, since the scene that it replaces may not have left yet.
fn destination(root: &Gd<Node>, world: &Gd<World3D>) -> (Option<Gd<Node>>, WorldPosition) {
    let below = root.find_children_ex("*").type_("FloatingOrigin");
    let is_in_world = |origin: &Gd<Node>| {
        let mut between = ancestors(origin).take_while(|node| node != root);
        between.all(|node| node.try_cast::<Viewport>().is_err())
    };
    match below.owned(false).done().iter_shared().find(is_in_world) {
        Some(own) => {
            let origin_m = own.clone().cast::<FloatingOrigin>().bind().origin_m();
            (Some(own), origin_m)
        }
        None => {
            let all = root.get_tree().get_nodes_in_group(node::ORIGIN_GROUP);
            let is_its = |origin: &Gd<Node>| node::world_of(origin).as_ref() == Some(world);
            (all.iter_shared().find(is_its), registry::origin_of_m(world))
        }
    }
}

/// The origin that a node's saved position is measured from.
fn saved_origin_m(node: &Gd<Node>, root: &Gd<Node>, packed_m: WorldPosition) -> WorldPosition {
    let mut owners = std::iter::successors(node.get_owner(), |owner| owner.get_owner())
        .take_while(|owner| root.is_ancestor_of(owner) && !root.is_editable_instance(owner));
    let instance = owners.find_map(|owner| SavedOrigins::of(&owner));
    instance.map_or(packed_m, |stamp| stamp.first_origin_m)
}
