//! Keeps the drivers' road graph the same as the scene's roads.

use std::collections::HashMap;
use std::sync::Arc;

use backroads_base::{SurfaceKind, WorldPosition};
use backroads_road::junction::Lines;
use backroads_road::{Algorithm, Stretch};
use backroads_traffic::{EntityId, JunctionLayout, RoadGraph, Way, WayAttributes, WaySection};
use glam::{DAffine3, DVec3};
use godot::classes::World3D;
use godot::prelude::*;

use super::id_of;
use super::junctions::{self, JUNCTION_GROUP};
use super::map::is_in;
use crate::road::{RoadGenerator, RoadGeneratorJunction};
use crate::support::changes::Dirty;

pub const ROAD_GROUP: &str = "_backroads_roads";

/// The roads and junctions of one world, as they were last read.
#[derive(Default)]
pub struct SceneRoads {
    /// Marked when one of them changes, or another enters the tree.
    pub edits: Dirty,
    roads: HashMap<EntityId, (WaySource, Vec<Arc<Way>>)>,
    junctions: Vec<JunctionLayout>,
}

impl SceneRoads {
    /// After an edit it reads them all, and makes new ways only for the roads that differ.
    pub fn follow(
        &mut self,
        tree: &SceneTree,
        world: &Gd<World3D>,
        origin_m: WorldPosition,
        graph: &mut RoadGraph,
    ) {
        if self.edits.take().is_empty() {
            return;
        }
        let mut old = std::mem::take(&mut self.roads);
        let (mut all_ways, mut has_changed) = (Vec::new(), false);
        for mut node in members::<RoadGenerator>(tree, ROAD_GROUP, world) {
            let (id, mut road) = (id_of(&node), node.bind_mut());
            if is_drivable(&road) {
                let source = WaySource::read(&mut road, origin_m);
                let known = old.remove(&id).filter(|known| known.0.is_same(&source));
                has_changed |= known.is_none();
                let (source, ways) = known.unwrap_or_else(|| source.with_ways(id, &mut road));
                all_ways.extend_from_slice(&ways);
                self.roads.insert(id, (source, ways));
            }
            self.edits.mark(());
        }
        let nodes = members::<RoadGeneratorJunction>(tree, JUNCTION_GROUP, world);
        let layouts = nodes.iter().filter_map(|node| junctions::layout_of(node));
        let layouts: Vec<_> = layouts.collect();
        if has_changed || !old.is_empty() || layouts != self.junctions {
            graph.rebuild(all_ways, &layouts);
            self.junctions = layouts;
        }
    }
}

/// In the order of the tree.
fn members<T: Inherits<Node3D> + Inherits<Node>>(
    tree: &SceneTree,
    group: &str,
    world: &Gd<World3D>,
) -> Vec<Gd<T>> {
    let nodes = tree.get_nodes_in_group(group);
    let nodes = nodes.iter_shared().flat_map(Gd::try_cast::<T>);
    nodes
        .filter(|node| is_in(world, node.upcast_ref()))
        .collect()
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
