//! Moves the targets and paths of navigation agents, which are global positions.

use std::cell::RefCell;
use std::rc::Rc;

use backroads_origin::{LateMap, LateMaps, NodeKind, Rechecks};

use super::prelude::*;
use super::shift::Shift;
use crate::compat::shift::navigation::{AgentPath, NavigationAgent, iteration_of, map_of};
use crate::compat::shift::step_count;

/// An agent's target and path, before any script has heard of a shift.
pub struct AgentRoute {
    agent: NavigationAgent,
    target: Vector3,
    path: AgentPath,
}

impl AgentRoute {
    pub fn of(agent: Gd<Node>) -> Self {
        let agent = NavigationAgent(agent);
        Self {
            target: agent.target(),
            path: agent.path(),
            agent,
        }
    }

    /// Moves them, unless a script has given the agent another target meanwhile.
    pub fn carry(self, by_m: DVec3, rechecks: &mut Rechecks) {
        let (agent, path) = (self.agent, self.path);
        let has_path = !path.points.is_empty();
        if !agent.0.is_instance_valid()
            || agent.target() != self.target
            || (has_path && agent.path().points.is_empty())
        {
            return;
        }
        let finish = agent.finish(&path);
        // A new target would wake it, and it could not be made to finish again.
        if finish.is_some() && !(has_path && agent.0.is_inside_tree()) {
            return;
        }
        let target = shifted(self.target, by_m);
        agent.set_target(target);
        if agent.path_index() < path.points.len() as i64 {
            agent.set_path(&path, |point| shifted(point, by_m));
        }
        finish.inspect(|&finish| agent.restore(finish));
        let same = agent.clone();
        let read = move || (same.0.is_instance_valid()).then(|| same.target().into_core());
        let restore = move || agent.set_target(target);
        rechecks.add(target.into_core(), by_m, read, restore);
    }
}

/// Corrects the paths that agents find on a map that has yet to follow a shift.
#[derive(Default)]
pub struct LateMapWatch {
    maps: Rc<RefCell<LateMaps<Rid>>>,
    connections: Vec<(InstanceId, Callable)>,
}

impl LateMapWatch {
    pub fn start(&mut self, shift: &Shift) {
        let regions = shift.moved(|kind| kind == NodeKind::Region);
        let (mut maps, regions) = (self.maps.borrow_mut(), regions.map(|it| map_of(&it)));
        maps.note_shift(shift.change, step_count().ticks, regions, iteration_of);
        let agents = shift.scene.agents().filter(|_| !maps.is_empty());
        for mut agent in agents.filter_map(ids::node::<Node>) {
            let (maps, this) = (self.maps.clone(), NavigationAgent(agent.clone()));
            let on_path = agent.linked_callable("find_path_on_late_map", move |_| {
                let late = maps.borrow().get(map_of(&this.0));
                late.inspect(|&late| find_again(&this, late));
            });
            agent.connect("path_changed", &on_path);
            self.connections.push((agent.instance_id(), on_path));
        }
    }

    /// Call in each physics tick.
    pub fn stop_when_due(&mut self) {
        if self.connections.is_empty() {
            return;
        }
        (self.maps.borrow_mut()).forget_settled(step_count().ticks, iteration_of);
        if self.maps.borrow().is_empty() {
            self.disconnect();
        }
    }

    pub fn disconnect(&mut self) {
        for (agent, on_path) in self.connections.drain(..) {
            if let Some(mut agent) = ids::node::<Node>(agent) {
                agent.disconnect("path_changed", &on_path);
            }
        }
    }
}

/// Finds the agent's new path again from the old place, and moves it.
fn find_again(agent: &NavigationAgent, map: LateMap) {
    let Some(Ok(walker)) = agent.0.get_parent().map(Gd::try_cast::<Node3D>) else {
        return;
    };
    let from = walker.get_global_position();
    let is_old = iteration_of(map_of(&agent.0)) == map.iteration;
    let gap_m = agent.path().gap_m(from);
    if !is_old && gap_m < agent.0.get("path_max_distance").to() {
        return;
    }
    let old_from = shifted(from, map.lag_m);
    let path = agent.find_path(old_from, shifted(agent.target(), map.lag_m));
    if agent.path_index() == 0 && (is_old || path.gap_m(old_from) < gap_m) {
        agent.set_path(&path, |point| shifted(point, -map.lag_m));
    }
}
