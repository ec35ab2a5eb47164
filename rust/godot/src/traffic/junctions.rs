//! Reads the scene's junctions for the drivers' network.

use backroads_traffic::{JunctionLayout, JunctionMouth};
use godot::prelude::*;

use super::key_of;
use super::map::is_in_world;
use crate::road::RoadGeneratorJunction;

pub const JUNCTION_GROUP: &str = "_backroads_junctions";
const POLL_EVERY_TICKS: usize = 4;

#[derive(Default)]
pub struct Junctions {
    /// Of every junction in the tree, in its order. One of another world has no mouths.
    pub sites: Vec<JunctionLayout>,
    /// What each site's lines were made from: its arms' distances along their roads.
    distances_m: Vec<Vec<f64>>,
}

impl Junctions {
    /// Returns whether any has changed. Unless `is_thorough`, that goes by where the arms are on
    /// their roads, which is cheap to read.
    pub fn follow(&mut self, tree: &Gd<SceneTree>, world: InstanceId, is_thorough: bool) -> bool {
        let nodes = tree.get_nodes_in_group(JUNCTION_GROUP);
        let mut has_changed = nodes.len() != self.sites.len();
        let blank = JunctionLayout {
            id: 0,
            mouths: Vec::new(),
            lines_m: Vec::new(),
        };
        self.sites.resize(nodes.len(), blank);
        self.distances_m.resize(nodes.len(), Vec::new());
        let turn = godot::classes::Engine::singleton().get_physics_frames() as usize;
        for (index, node) in nodes.iter_shared().enumerate() {
            let is_same_node = self.sites[index].id == key_of(&node);
            if is_same_node && !is_thorough && !(index + turn).is_multiple_of(POLL_EVERY_TICKS) {
                continue;
            }
            let node = node.cast::<RoadGeneratorJunction>();
            let junction = node.bind();
            let distances_m: Vec<_> = junction.arms().iter().map(|arm| arm.distance_m).collect();
            if is_same_node && !is_thorough && distances_m == self.distances_m[index] {
                continue;
            }
            let count = distances_m.len() * usize::from(is_in_world(&node, world));
            let lines_m: Vec<_> = (0..count * count)
                .map(|line| junction.crossing_m([line / count, line % count], [0.0; 2]))
                .collect();
            let mouths = (0..count).map(|arm| {
                Some(JunctionMouth {
                    road: key_of(&junction.arm_road(arm)?),
                    position_m: *lines_m[arm * count + (arm + 1) % count].first()?,
                    is_outbound: junction.arms()[arm].is_outbound,
                    has_priority: junction.has_priority(arm),
                })
            });
            let mouths = mouths.collect::<Option<_>>().unwrap_or_default();
            let site = JunctionLayout {
                id: key_of(&node),
                mouths,
                lines_m,
            };
            has_changed |= site != self.sites[index];
            (self.sites[index], self.distances_m[index]) = (site, distances_m);
        }
        has_changed
    }
}
