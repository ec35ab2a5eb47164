//! Keeps the drivers' road graph the same as the scene's roads.

use std::collections::HashMap;
use std::sync::Arc;

use backroads_base::{SurfaceKind, WorldPosition};
use backroads_road::junction::Lines;
use backroads_road::{Algorithm, Stretch};
use backroads_traffic::{EntityId, JunctionLayout, RoadGraph, Way, WayAttributes, WaySection};
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::junctions;
use crate::convert::id_of;
use crate::road::{RoadGenerator, RoadRegistry};
use crate::support::changes::Dirty;

/// The roads and junctions of one world, as they were last read.
pub struct SceneRoads {
    /// Marked when any of them comes, goes or changes.
    pub edits: Dirty,
    roads: HashMap<EntityId, (WaySource, Vec<Arc<Way>>)>,
    junctions: Vec<JunctionLayout>,
}

impl SceneRoads {
    pub fn new() -> Self {
        Self {
            edits: Dirty::marked(()),
            roads: HashMap::new(),
            junctions: Vec::new(),
        }
    }

    /// After an edit it reads all in the world of `node`, and makes new ways for those that differ.
    pub fn follow(&mut self, node: &Node3D, origin_m: WorldPosition, graph: &mut RoadGraph) {
        if self.edits.take().is_empty() {
            return;
        }
        let (registry, mut old) = (RoadRegistry::of(node), std::mem::take(&mut self.roads));
        let (mut all_ways, mut has_changed) = (Vec::new(), false);
        for mut node in in_tree_order(registry.roads()) {
            let (id, mut road) = (id_of(&node), node.bind_mut());
            if is_drivable(&road) {
                let source = WaySource::read(&mut road, origin_m);
                let known = old.remove(&id).filter(|known| known.0.is_same(&source));
                has_changed |= known.is_none();
                let (source, ways) = known.unwrap_or_else(|| source.with_ways(id, &mut road));
                all_ways.extend_from_slice(&ways);
                self.roads.insert(id, (source, ways));
            }
        }
        let junctions = in_tree_order(registry.junctions());
        let layouts = Vec::from_iter(junctions.iter().filter_map(junctions::layout_of));
        registry.subscribe(&self.edits);
        if has_changed || !old.is_empty() || layouts != self.junctions {
            graph.rebuild(all_ways, &layouts);
            self.junctions = layouts;
        }
    }
}

/// So that a seed gives the same traffic however the scene was made.
fn in_tree_order<T: Inherits<Node>>(mut nodes: Vec<Gd<T>>) -> Vec<Gd<T>> {
    let is_after = |one: &Gd<T>, other: &Gd<T>| one.upcast_ref::<Node>().is_greater_than(other);
    nodes.sort_by(|one, other| is_after(one, other).cmp(&is_after(other, one)));
    nodes
}

/// All that a road's ways are made from.
struct WaySource {
    stretches: Vec<Arc<Stretch>>,
    /// From the road's space to true positions.
    pose: DAffine3,
    attributes: WayAttributes,
    concaves_m: [f64; 2],
}

impl WaySource {
    fn read(road: &mut RoadGenerator, origin_m: WorldPosition) -> Self {
        let settings = road.model().settings();
        let concaves_m = match settings.algorithm {
            Algorithm::Road => [settings.concave_m, settings.end_concave_m],
            Algorithm::Corner => [settings.concave_m; 2],
            _ => [0.0; 2],
        };
        let kind = SurfaceKind::from_name(&road.values().surface);
        Self {
            stretches: road.model().path().stretches().to_vec(),
            pose: DAffine3::from_translation(origin_m) * road.scene_pose(),
            attributes: WayAttributes {
                lane_count: lane_count(road),
                is_one_way: road.values().markings(|_| true).lines == Lines::OneWay,
                shoulder_m: road.values().shape.shoulder_width_m,
                grip: kind.map_or(1.0, |kind| kind.surface().grip),
            },
            concaves_m,
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        let stretches = [self, other].map(|it| it.stretches.iter().map(Arc::as_ptr));
        let [own, others] = stretches;
        (self.attributes, self.concaves_m) == (other.attributes, other.concaves_m)
            && self.pose.abs_diff_eq(other.pose, 1e-6)
            && own.eq(others)
    }

    fn with_ways(self, id: EntityId, road: &mut RoadGenerator) -> (Self, Vec<Arc<Way>>) {
        let (model, pose, mut end_m) = (road.model(), self.pose, 0.0);
        let pieces = self.stretches.iter().map(|stretch| {
            let start_m = end_m;
            end_m += stretch.length_m();
            let rings = stretch.rings().iter().zip(stretch.distances_m());
            Vec::from_iter(rings.map(|(ring, into_m)| {
                let width_m = match model.settings().algorithm.is_slab() {
                    true => ring.scale,
                    false => model.width_at_m(start_m + into_m),
                };
                WaySection {
                    position_m: pose.transform_point3(ring.position_m),
                    up: pose.transform_vector3(ring.rotation * DVec3::Y).normalize(),
                    width_m: width_m * pose.matrix3.x_axis.length(),
                    crown_m: -self.concaves_m[0].lerp(self.concaves_m[1], ring.progress),
                }
            }))
        });
        let ways = Way::from_pieces(id, self.attributes, pieces);
        let ways = ways.map(Arc::new).collect();
        (self, ways)
    }
}

/// The centre line of a rail or a tube is not on a surface.
pub fn is_drivable(road: &RoadGenerator) -> bool {
    !matches!(road.algorithm(), Algorithm::Rail | Algorithm::Tube)
}

pub fn lane_count(road: &RoadGenerator) -> usize {
    match road.algorithm() {
        Algorithm::Corner => 2,
        _ => road.values().lane_count(),
    }
}
