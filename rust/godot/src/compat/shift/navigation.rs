//! Reads and writes the state that a navigation agent keeps to itself.
//!
//! gdext leaves out the navigation classes as experimental, so they are called by name.

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;

/// What a path's result holds beside its points.
const PATH_DETAILS: [&str; 4] = ["path_types", "path_rids", "path_owner_ids", "path_length"];
/// An agent's settings that a query has under the same names.
const QUERY_SETTINGS: [&str; 9] = [
    "navigation_layers",
    "pathfinding_algorithm",
    "path_postprocessing",
    "simplify_path",
    "simplify_epsilon",
    "path_return_max_length",
    "path_return_max_radius",
    "path_search_max_polygons",
    "path_search_max_distance",
];
const ANY_DISTANCE_M: f32 = 1e30;

/// A `NavigationAgent3D`.
#[derive(Clone)]
pub struct NavigationAgent(pub Gd<Node>);

/// A copy of a query's result.
pub struct AgentPath {
    pub points: Vec<Vector3>,
    details: [Variant; 4],
}

/// How an agent has finished.
#[derive(Clone, Copy)]
pub enum Finish {
    AtTarget,
    AtEndOfPath,
}

impl NavigationAgent {
    pub fn target(&self) -> Vector3 {
        self.0.get("target_position").to()
    }

    /// Setting even the same target empties the path, and wakes the agent.
    pub fn set_target(&self, target: Vector3) {
        self.0.clone().set("target_position", &target.to_variant());
    }

    pub fn path(&self) -> AgentPath {
        AgentPath::of(&ask(&self.0, "get_current_navigation_result"))
    }

    /// The way point that it heads for.
    pub fn path_index(&self) -> i64 {
        ask(&self.0, "get_current_navigation_path_index")
    }

    /// Gives it `path`, with each point passed through `place`.
    pub fn set_path(&self, path: &AgentPath, place: impl Fn(Vector3) -> Vector3) {
        let mut result: Gd<RefCounted> = ask(&self.0, "get_current_navigation_result");
        let points: PackedVector3Array = path.points.iter().copied().map(place).collect();
        result.set("path", &points.to_variant());
        for (name, value) in PATH_DETAILS.into_iter().zip(&path.details) {
            result.set(name, value);
        }
    }

    /// The path that it would find between two points of its map.
    pub fn find_path(&self, from: Vector3, to: Vector3) -> AgentPath {
        let new = |class: &str| ClassDb::singleton().instantiate(class).to();
        let mut query: Gd<RefCounted> = new("NavigationPathQueryParameters3D");
        for name in QUERY_SETTINGS {
            query.set(name, &self.0.get(name));
        }
        query.set("map", &map_of(&self.0).to_variant());
        query.set("metadata_flags", &self.0.get("path_metadata_flags"));
        query.set("start_position", &from.to_variant());
        query.set("target_position", &to.to_variant());
        let found = new("NavigationPathQueryResult3D");
        server().call("query_path", vslice![query, found]);
        AgentPath::of(&found)
    }

    /// How it has finished with `path`, if it has.
    pub fn finish(&self, path: &AgentPath) -> Option<Finish> {
        if ask(&self.0, "is_target_reached") {
            return Some(Finish::AtTarget);
        }
        let number = |name| self.0.get(name).to::<f32>();
        let ends_at_target = path.points.last().is_some_and(|&end| {
            let end = end - Vector3::UP * number("path_height_offset");
            end.distance_to(self.target()) <= number("target_desired_distance")
        });
        (!ends_at_target && self.poll(0.0, 0.0)).then_some(Finish::AtEndOfPath)
    }

    /// Has it finish again, with no signal. It must be in the tree, and have a path.
    pub fn restore(&self, finish: Finish) {
        match finish {
            Finish::AtTarget => self.poll(0.0, ANY_DISTANCE_M),
            Finish::AtEndOfPath => self.poll(ANY_DISTANCE_M, 0.0),
        };
    }

    /// Whether it has finished. Asking makes an agent move on along its path, so it is asked with
    /// no signals, no reason to find another path, and these distances to count as arrival.
    fn poll(&self, to_way_point_m: f32, to_target_m: f32) -> bool {
        let mut agent = self.0.clone();
        server().call("agent_is_map_changed", &[ask(&agent, "get_rid")]);
        let distances_m = [
            ("path_desired_distance", to_way_point_m),
            ("target_desired_distance", to_target_m),
            ("path_max_distance", ANY_DISTANCE_M),
        ];
        let own = distances_m.map(|(name, _)| (name, agent.get(name)));
        for (name, distance_m) in distances_m {
            agent.set(name, &distance_m.to_variant());
        }
        let was_blocked = agent.is_blocking_signals();
        agent.set_block_signals(true);
        let is_finished = ask(&agent, "is_navigation_finished");
        agent.set_block_signals(was_blocked);
        own.iter().for_each(|(name, value)| agent.set(*name, value));
        is_finished
    }
}

impl AgentPath {
    fn of(result: &Gd<RefCounted>) -> Self {
        // A new target empties the result's own arrays.
        let copy = |name| match result.get(name).try_to::<Array<Rid>>() {
            Ok(shared) => shared.duplicate_shallow().to_variant(),
            Err(_) => result.get(name),
        };
        Self {
            points: result.get("path").to::<PackedVector3Array>().to_vec(),
            details: PATH_DETAILS.map(copy),
        }
    }

    /// How far its start is from a point.
    pub fn gap_m(&self, from: Vector3) -> f32 {
        (self.points.first()).map_or(f32::INFINITY, |start| start.distance_to(from))
    }
}

/// The map of an agent or a region.
pub fn map_of(node: &Gd<Node>) -> Rid {
    ask(node, "get_navigation_map")
}

/// How often a map has been built, if it exists.
pub fn iteration_of(map: Rid) -> Option<i64> {
    let maps: Array<Rid> = server().call("get_maps", &[]).to();
    (maps.contains(map)).then(|| server().call("map_get_iteration_id", vslice![map]).to())
}

fn ask<T: FromGodot>(node: &Gd<Node>, method: &str) -> T {
    node.clone().call(method, &[]).to()
}

fn server() -> Gd<Object> {
    let server = Engine::singleton().get_singleton("NavigationServer3D");
    server.expect("a Godot that has navigation nodes has their server")
}
