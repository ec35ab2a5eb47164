//! What the drivers of one world share, read from the scene once a tick.

use backroads_base::WorldPosition;
use backroads_traffic::{ObstacleRegistry, TrafficWorld};
use godot::classes::{Engine, VehicleBody3D, World3D};
use godot::prelude::*;

use super::bodies::RoadUser;
use super::roads::SceneRoads;
use crate::convert::id_of;
use crate::support::changes::Connection;
use crate::support::tree;
use crate::vehicle::RaycastVehicle;
use crate::world;

/// Vehicles join it by themselves.
const OBSTACLE_GROUP: &str = "backroads_obstacles";

pub struct TrafficMap {
    pub traffic: TrafficWorld,
    pub bodies: ObstacleRegistry<RoadUser>,
    pub origin_m: WorldPosition,
    roads: SceneRoads,
    tick: Option<u64>,
    _on_node_added: Connection,
}

/// How up to date a map must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    /// As the first caller in this tick found the scene.
    Tick,
    /// As the scene is now, less the bodies that are queued for deletion.
    Now,
}

/// Runs `work` on the map of `node`'s world, if it is in one. The map is taken out meanwhile, so a
/// script that `work` runs may ask for it too.
pub fn with<T>(
    node: &Node3D,
    freshness: Freshness,
    work: impl FnOnce(&mut TrafficMap) -> T,
) -> Option<T> {
    let world = world::of(node)?;
    let slot = world::slot::<Option<Box<TrafficMap>>>(&world);
    let mut map = (slot.take()).unwrap_or_else(|| Box::new(TrafficMap::new(&node.get_tree())));
    let tick = Engine::singleton().get_physics_frames();
    if map.tick != Some(tick) || freshness == Freshness::Now {
        map.read(node, &world, tick, freshness);
    }
    let result = work(&mut map);
    slot.replace(Some(map));
    Some(result)
}

impl TrafficMap {
    /// From now on every vehicle in the tree is an obstacle. A game with no traffic makes no map,
    /// and pays nothing.
    fn new(tree: &Gd<SceneTree>) -> Self {
        let root = tree.get_root().expect("a tree has a root");
        let search = root.find_children_ex("*").type_("Node3D").owned(false);
        search.done().iter_shared().for_each(enrol);
        let on_added =
            |nodes: &[&Variant]| (nodes.iter().flat_map(|it| it.try_to())).for_each(enrol);
        Self {
            traffic: TrafficWorld::default(),
            bodies: ObstacleRegistry::default(),
            origin_m: WorldPosition::ZERO,
            roads: SceneRoads::new(),
            tick: None,
            _on_node_added: Connection::new(tree, "node_added", on_added),
        }
    }

    fn read(&mut self, node: &Node3D, world: &Gd<World3D>, tick: u64, freshness: Freshness) {
        let (tree, is_now) = (node.get_tree(), freshness == Freshness::Now);
        let ticks = tick - self.tick.replace(tick).unwrap_or(tick);
        self.origin_m = world::origin_of_m(world);
        // A road tells of an edit only once it has read that.
        if is_now {
            self.roads.edits.mark(());
        }
        (self.roads).follow(node, self.origin_m, &mut self.traffic.network);

        let nodes = tree.get_nodes_in_group(OBSTACLE_GROUP);
        let present = nodes.iter_shared().map(|node| (id_of(&node), node));
        self.bodies.update(tick, present, |node| {
            let body = RoadUser::new(&node.try_cast::<Node3D>().ok()?);
            let outline = (world::of(&body.node).as_ref() == Some(world)).then(|| body.outline());
            Some((body, outline))
        });
        let obstacles = self.bodies.obstacles(|body| {
            let is_leaving = is_now && tree::is_leaving(&body.node);
            (!is_leaving).then(|| body.motion(self.origin_m))
        });
        let elapsed_s = ticks as f64 * node.get_physics_process_delta_time();
        self.traffic.begin_tick(obstacles, elapsed_s);
    }
}

fn enrol(mut node: Gd<Node>) {
    match_class! { node.clone(),
        _ @ RaycastVehicle => node.add_to_group(OBSTACLE_GROUP),
        _ @ VehicleBody3D => node.add_to_group(OBSTACLE_GROUP),
    }
}
