//! Gives the nodes of a scene that was packed after a shift their true positions again.

use std::collections::HashMap;
use std::iter::once;
use std::rc::Rc;

use backroads_origin::{LocalMoves, LoosePosition, OriginChange, Rechecks, ShiftRole};
use godot::classes::object::ConnectFlags;
use godot::classes::{Viewport, World3D};

use super::animation::KeyMoves;
use super::navigation::AgentRoute;
use super::node::{FloatingOrigin, origins_of};
use super::prelude::*;
use super::scene_scan::ShiftedWorld;
use super::{origin_metadata, placements, reentry, spaces};
use crate::compat::shift::navigation::NavigationAgent;

/// The roots of such scenes, until they have entered the tree.
const WAITING_GROUP: &str = "_backroads_origin_waiting";

/// Each node's position, or an agent's target, as it was saved. One that differs when the scene
/// enters the tree has been set by a script.
type SavedPlaces = HashMap<InstanceId, Vector3>;

/// Call as the scene is instantiated, which may be on any thread.
pub fn await_entry(root: &mut Gd<Node>) {
    if root.is_in_group(WAITING_GROUP) {
        return;
    }
    let mut saved = SavedPlaces::new();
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
        if let Some(mut root) = ids::node::<Node>(id)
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
        Err(node) => (node.is_class("NavigationAgent3D")).then(|| NavigationAgent(node).target()),
    }
}

/// Only the root is in the tree yet.
fn enter(root: &Gd<Node>, saved: &SavedPlaces) {
    let (Some(stamp), Some(world)) = (origin_metadata::read(root), world::around(root)) else {
        return;
    };
    let (place, to_m) = destination(root, world);
    let parent = root.get_parent().map(|it| it.instance_id());
    let scene = place.scanner().scan(root.clone(), parent);
    let from_m = |node: &Node| saved_origin_m(node, root, stamp.to_m);
    let is_as_saved = |node: &Gd<Node>| place_of(node).as_ref() == saved.get(&node.instance_id());

    let mut movers = Vec::from_iter(scene.with_role(ShiftRole::Mover));
    movers.retain(|&id| ids::node(id).is_some_and(|it| is_as_saved(&it)));
    for mixer in scene.mixers().filter_map(ids::node::<Node>) {
        let moves = LocalMoves::new(from_m(&mixer) - to_m, movers.iter().copied());
        KeyMoves::carry_now(&[mixer.instance_id()], &moves);
    }
    let agents = scene.agents().filter_map(ids::node);
    for agent in agents.filter(|it| is_as_saved(it) && from_m(it) != to_m) {
        AgentRoute::of(agent.clone()).carry(from_m(&agent) - to_m, &mut Rechecks::default());
    }
    let mixers: Rc<[_]> = scene.mixers().collect();
    let movers = movers.into_iter().filter_map(ids::node::<Node3D>);
    for node in movers.filter(|it| from_m(it) != to_m) {
        let (id, local_m) = (node.instance_id(), node.get_position().into_core());
        let space = spaces::space_of(&node, DAffine3::IDENTITY);
        let at = LoosePosition::new(local_m, space, |scene_m| from_m(&node) + scene_m);
        if let Some(carried) = at.carry(id, to_m, &mixers) {
            placements::place_carried(&node, &carried, to_m);
            reentry::settle_later(carried, &place);
        }
    }
    let from_m = stamp.to_m;
    origin_metadata::write(root, OriginChange { from_m, to_m });
}

/// The `FloatingOrigin` that the scene will be under, and where that has the scene's zero. One that
/// the scene brings along comes first, since the scene that it replaces may not have left yet.
fn destination(root: &Gd<Node>, world: Gd<World3D>) -> (ShiftedWorld, WorldPosition) {
    let below = root.find_children_ex("*").type_("FloatingOrigin");
    let is_in_world = |origin: &Gd<Node>| {
        let mut between = tree::ancestors(origin).take_while(|node| node != root);
        between.all(|node| node.try_cast::<Viewport>().is_err())
    };
    let own = below.owned(false).done().iter_shared().find(is_in_world);
    let own = own.map(Gd::cast::<FloatingOrigin>);
    let origin_m = (own.as_ref()).map_or(world::origin_of_m(&world), |it| it.bind().origin_m);
    let origin = own.or_else(|| origins_of(root).into_iter().next());
    let origin = origin.map(|it| it.instance_id());
    (ShiftedWorld { world, origin }, origin_m)
}

/// The origin that a node's saved position is measured from.
fn saved_origin_m(node: &Node, root: &Gd<Node>, packed_m: WorldPosition) -> WorldPosition {
    let mut owners = std::iter::successors(node.get_owner(), |owner| owner.get_owner())
        .take_while(|owner| root.is_ancestor_of(owner) && !root.is_editable_instance(owner));
    let instance = owners.find_map(|owner| origin_metadata::read(&owner));
    instance.map_or(packed_m, |stamp| stamp.from_m)
}
