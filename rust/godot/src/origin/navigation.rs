//! Navigation agents, whose targets and paths are global positions.
//!
//! gdext leaves out the navigation classes as experimental, so they are called by name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use backroads_base::WorldPosition;
use glam::DVec3;
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;

use super::rechecks::{Rechecks, is_same_place};
use crate::convert::{IntoCore, IntoGodot};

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
/// For this long after a shift, a map that has changed may still have some regions to move.
const SETTLING_TICKS: u64 = 60;

/// An agent's target and path, before any script has heard of a shift.
pub struct AgentRoute {
    agent: Gd<Node>,
    target: Vector3,
    path: AgentPath,
}

struct AgentPath {
    points: PackedVector3Array,
    details: [Variant; 4],
}

impl AgentRoute {
    pub fn of(agent: &Gd<Node>) -> Self {
        Self {
            agent: agent.clone(),
            target: target_of(agent),
            path: AgentPath::of(&result_of(agent)),
        }
    }

    /// Moves them, unless a script has given the agent another target meanwhile.
    pub fn carry(mut self, by_m: DVec3, rechecks: &Rechecks) {
        if !self.agent.is_instance_valid() || self.has_new_target() {
            return;
        }
        let is_reached = self.agent.call("is_target_reached", &[]).booleanize();
        let is_finished = is_reached || (!self.ends_at_target() && self.poll(0.0, 0.0));
        // A new target would wake it, and it could not be made to finish again.
        if is_finished && (self.path.points.is_empty() || !self.agent.is_inside_tree()) {
            return;
        }
        let target = (self.target.into_core() + by_m).into_godot();
        self.agent.set("target_position", &target.to_variant());
        if self
            .agent
            .call("get_current_navigation_path_index", &[])
            .to::<i64>()
            < self.path.points.len() as i64
        {
            self.path.write(&mut result_of(&self.agent), by_m);
        }
        if is_reached {
            self.poll(0.0, ANY_DISTANCE_M);
        } else if is_finished {
            self.poll(ANY_DISTANCE_M, 0.0);
        }
        let agent = self.agent;
        rechecks.add(move || {
            if agent.is_instance_valid() && is_same_place(target_of(&agent), target, by_m) {
                agent.clone().set("target_position", &target.to_variant());
            }
        });
    }

    /// Setting even the same target empties the path.
    fn has_new_target(&self) -> bool {
        target_of(&self.agent) != self.target
            || (!self.path.points.is_empty()
                && AgentPath::of(&result_of(&self.agent)).points.is_empty())
    }

    fn ends_at_target(&self) -> bool {
        let number = |name| self.agent.get(name).to::<f32>();
        self.path.points.as_slice().last().is_some_and(|&end| {
            let end = end - Vector3::UP * number("path_height_offset");
            end.distance_to(self.target) <= number("target_desired_distance")
        })
    }

    /// Whether it has finished. Asking makes an agent move on along its path, so it is asked with
    /// no signals, no reason to find another path, and these distances to count as arrival.
    fn poll(&mut self, to_way_point_m: f32, to_target_m: f32) -> bool {
        let agent = &mut self.agent;
        let rid = agent.call("get_rid", &[]);
        server().call("agent_is_map_changed", &[rid]);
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
        let is_finished = agent.call("is_navigation_finished", &[]).booleanize();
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
            points: result.get("path").to(),
            details: PATH_DETAILS.map(copy),
        }
    }

    fn write(&self, result: &mut Gd<RefCounted>, by_m: DVec3) {
        let points = self.points.as_slice().iter();
        let points: PackedVector3Array = points
            .map(|point| (point.into_core() + by_m).into_godot())
            .collect();
        result.set("path", &points.to_variant());
        for (name, value) in PATH_DETAILS.into_iter().zip(&self.details) {
            result.set(name, value);
        }
    }

    fn gap_m(&self, from: Vector3) -> f32 {
        (self.points.get(0)).map_or(f32::INFINITY, |start| start.distance_to(from))
    }
}

/// Godot rebuilds a map on a thread, some ticks after its regions have moved. A path that an agent
/// finds meanwhile is found again from the old place, and moved.
#[derive(Default)]
pub struct LateMaps {
    maps: Rc<RefCell<HashMap<Rid, LateMap>>>,
    connections: Vec<(Gd<Node>, Callable)>,
}

#[derive(Clone, Copy)]
struct LateMap {
    iteration: i64,
    built_at_m: WorldPosition,
    /// From the scene to the map as it was built.
    lag_m: DVec3,
    settled_tick: u64,
}

impl LateMaps {
    pub fn start(&mut self, regions: &[Gd<Node3D>], agents: &[Gd<Node>], shift_m: [DVec3; 2]) {
        self.disconnect();
        let [from_m, to_m] = shift_m;
        let earlier = self.maps.take();
        let mut maps = self.maps.borrow_mut();
        for region in regions.iter().filter(|it| it.is_instance_valid()) {
            let map = map_of(&region.clone().upcast());
            maps.entry(map).or_insert_with(|| {
                let iteration = iteration_of(map);
                let unchanged = earlier.get(&map).filter(|it| it.iteration == iteration);
                let built_at_m = unchanged.map_or(from_m, |it| it.built_at_m);
                LateMap {
                    iteration,
                    built_at_m,
                    lag_m: to_m - built_at_m,
                    settled_tick: Engine::singleton().get_physics_frames() + SETTLING_TICKS,
                }
            });
        }
        let agents = agents.iter().filter(|_| !maps.is_empty());
        for mut agent in agents.filter(|it| it.is_instance_valid()).cloned() {
            let (maps, this) = (self.maps.clone(), agent.clone());
            let on_path = agent.linked_callable("find_path_on_late_map", move |_| {
                let map = map_of(&this);
                let late = maps.borrow().get(&map).copied();
                late.inspect(|late| late.find_again(&this, map));
            });
            agent.connect("path_changed", &on_path);
            self.connections.push((agent, on_path));
        }
    }

    /// Call in each physics tick.
    pub fn stop_when_due(&mut self) {
        if self.connections.is_empty() {
            return;
        }
        let is_late = |map: &Rid, late: &mut LateMap| {
            Engine::singleton().get_physics_frames() < late.settled_tick
                || (late.iteration >= 0 && iteration_of(*map) == late.iteration)
        };
        self.maps.borrow_mut().retain(is_late);
        if self.maps.borrow().is_empty() {
            self.disconnect();
        }
    }

    pub fn disconnect(&mut self) {
        for (mut agent, on_path) in self.connections.drain(..) {
            if agent.is_instance_valid() {
                agent.disconnect("path_changed", &on_path);
            }
        }
    }
}

impl LateMap {
    fn find_again(&self, agent: &Gd<Node>, map: Rid) {
        let Some(Ok(walker)) = agent.get_parent().map(Gd::try_cast::<Node3D>) else {
            return;
        };
        let (mut result, from) = (result_of(agent), walker.get_global_position());
        let is_old = iteration_of(map) == self.iteration;
        let gap_m = AgentPath::of(&result).gap_m(from);
        if !is_old && gap_m < agent.get("path_max_distance").to() {
            return;
        }
        let on_map = |point: Vector3| (point.into_core() + self.lag_m).into_godot();
        let new = |class: &str| {
            ClassDb::singleton()
                .instantiate(class)
                .to::<Gd<RefCounted>>()
        };
        let mut query = new("NavigationPathQueryParameters3D");
        for name in QUERY_SETTINGS {
            query.set(name, &agent.get(name));
        }
        query.set("map", &map.to_variant());
        query.set("metadata_flags", &agent.get("path_metadata_flags"));
        query.set("start_position", &on_map(from).to_variant());
        query.set("target_position", &on_map(target_of(agent)).to_variant());
        let found = new("NavigationPathQueryResult3D");
        server().call("query_path", vslice![query, found]);
        let path = AgentPath::of(&found);
        let index: i64 = (agent.clone().call("get_current_navigation_path_index", &[])).to();
        if index == 0 && (is_old || path.gap_m(on_map(from)) < gap_m) {
            path.write(&mut result, -self.lag_m);
        }
    }
}

pub fn target_of(agent: &Gd<Node>) -> Vector3 {
    agent.get("target_position").to()
}

fn result_of(agent: &Gd<Node>) -> Gd<RefCounted> {
    (agent.clone().call("get_current_navigation_result", &[])).to()
}

fn map_of(node: &Gd<Node>) -> Rid {
    node.clone().call("get_navigation_map", &[]).to()
}

/// How often the map has been built, or -1 if there is no such map.
fn iteration_of(map: Rid) -> i64 {
    let maps: Array<Rid> = server().call("get_maps", &[]).to();
    if !maps.contains(map) {
        return -1;
    }
    server().call("map_get_iteration_id", vslice![map]).to()
}

fn server() -> Gd<Object> {
    let server = Engine::singleton().get_singleton("NavigationServer3D");
    server.expect("a Godot that has navigation nodes has their server")
}
