//! What the drivers of one world share, read from the scene once a tick.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use backroads_base::WorldPosition;
use backroads_traffic::TrafficWorld;
use godot::classes::{Engine, VehicleBody3D};
use godot::prelude::*;

use super::bodies::{Bodies, OBSTACLE_GROUP};
use super::junctions::JUNCTION_GROUP;
use super::roads::{ROAD_GROUP, Roads};
use crate::origin;
use crate::road::{RoadGenerator, RoadGeneratorJunction};
use crate::vehicle::RaycastVehicle;

/// A map that nothing has asked for in this many ticks is dropped when another is made.
const UNUSED_TICKS: u64 = 600;

thread_local! {
    static MAPS: RefCell<HashMap<InstanceId, Box<Map>>> = RefCell::default();
    static WATCHED_TREE: Cell<Option<InstanceId>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct Map {
    pub streets: TrafficWorld,
    pub bodies: Bodies,
    pub origin_m: WorldPosition,
    roads: Roads,
    tick: Option<u64>,
}

/// How up to date a map must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    /// As the first caller in this tick found the scene.
    Tick,
    /// As the scene is now.
    Now,
}

/// Runs `work` on the map of `node`'s world, if it is in one. The map is taken out meanwhile, so a
/// script that `work` runs may ask for it too.
pub fn with<T>(node: &Node3D, freshness: Freshness, work: impl FnOnce(&mut Map) -> T) -> Option<T> {
    let world = node
        .is_inside_tree()
        .then(|| node.get_world_3d())??
        .instance_id();
    let tick = Engine::singleton().get_physics_frames();
    let mut map = MAPS.with_borrow_mut(|maps| {
        maps.remove(&world).unwrap_or_else(|| {
            maps.retain(|_, map| map.tick.is_some_and(|last| last + UNUSED_TICKS > tick));
            Box::default()
        })
    });
    let last_tick = map.tick.replace(tick);
    if last_tick != Some(tick) || freshness == Freshness::Now {
        let tree = node.get_tree();
        watch(&tree);
        let ticks = tick - last_tick.unwrap_or(tick);
        map.origin_m = origin::position_m(node);
        let is_thorough = ticks != 1 || freshness == Freshness::Now;
        map.roads.follow(
            &tree,
            world,
            map.origin_m,
            is_thorough,
            &mut map.streets.network,
        );
        let bodies = map.bodies.read(&tree, world, map.origin_m, tick);
        map.streets
            .begin_tick(bodies, ticks as f64 * node.get_physics_process_delta_time());
    }
    let result = work(&mut map);
    MAPS.with_borrow_mut(|maps| maps.insert(world, map));
    Some(result)
}

/// Whether `node` is in the world of this id.
pub fn is_in_world(node: &Node3D, world: InstanceId) -> bool {
    node.get_world_3d()
        .is_some_and(|own| own.instance_id() == world)
}

/// From the first call on, every road and vehicle in the tree is in its group. A game with no
/// traffic pays nothing.
fn watch(tree: &Gd<SceneTree>) {
    if WATCHED_TREE.replace(Some(tree.instance_id())) == Some(tree.instance_id()) {
        return;
    }
    let root = tree.get_root().expect("a tree has a root");
    let nodes = root
        .find_children_ex("*")
        .type_("Node3D")
        .owned(false)
        .done();
    nodes.iter_shared().for_each(enrol);
    let on_added = tree.linked_callable("enrol_for_traffic", |arguments| {
        arguments
            .iter()
            .filter_map(|node| node.try_to().ok())
            .for_each(enrol);
    });
    // gdext keeps an unbound closure for hot reload, and warns of it as the editor quits.
    tree.clone()
        .connect("node_added", &on_added.bind(vslice![true]));
}

fn enrol(mut node: Gd<Node>) {
    let group = match_class! { node.clone(),
        _ @ RoadGenerator => ROAD_GROUP,
        _ @ RoadGeneratorJunction => JUNCTION_GROUP,
        _ @ RaycastVehicle => OBSTACLE_GROUP,
        _ @ VehicleBody3D => OBSTACLE_GROUP,
        _ => return,
    };
    node.add_to_group(group);
}
