//! Keeps the drivers' network the same as the scene's roads.

use std::sync::Arc;

use backroads_base::{SurfaceKind, WorldPosition};
use backroads_road::{Algorithm, Stretch};
use backroads_traffic::{EntityId, RoadGraph, Way, WayAttributes, WaySection};
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::junctions::Junctions;
use super::map::is_in_world;
use super::{key_of, node_of};
use crate::road::RoadGenerator;

pub const ROAD_GROUP: &str = "_backroads_roads";
/// Roads give no notice of every change, so this many are looked at in each tick, by turns.
const POLLED_PER_TICK: usize = 8;
const MARKINGS_ONE_WAY: i64 = 3;

/// All that a road's ways were made from.
struct Survey {
    stretches: Vec<Arc<Stretch>>,
    /// From the road's space to true positions.
    pose: DAffine3,
    attributes: WayAttributes,
    concaves_m: [f64; 2],
}

struct Chart {
    key: EntityId,
    survey: Option<Survey>,
    ways: Vec<Arc<Way>>,
}

#[derive(Default)]
pub struct Roads {
    /// Of every road in the tree, in its order. Those of other worlds have no ways.
    charts: Vec<Chart>,
    next_polled: usize,
    junctions: Junctions,
}

impl Roads {
    pub fn follow(
        &mut self,
        tree: &Gd<SceneTree>,
        world: InstanceId,
        origin_m: WorldPosition,
        is_thorough: bool,
        network: &mut RoadGraph,
    ) {
        let roads = tree.get_nodes_in_group(ROAD_GROUP);
        let keys = || roads.iter_shared().map(|road| key_of(&road));
        let has_new_list = !keys().eq(self.charts.iter().map(|chart| chart.key));
        if has_new_list {
            let mut old: std::collections::HashMap<_, _> = self
                .charts
                .drain(..)
                .map(|chart| (chart.key, chart))
                .collect();
            let chart_of = |key| {
                old.remove(&key).unwrap_or(Chart {
                    key,
                    survey: None,
                    ways: Vec::new(),
                })
            };
            self.charts = keys().map(chart_of).collect();
        }
        let count = self.charts.len();
        let polled = if is_thorough || has_new_list {
            count
        } else {
            count.min(POLLED_PER_TICK)
        };
        let mut has_changed = has_new_list;
        for _ in 0..polled {
            self.next_polled = (self.next_polled + 1) % count;
            has_changed |= self.charts[self.next_polled].follow(world, origin_m);
        }
        if self
            .junctions
            .follow(tree, world, has_changed || is_thorough)
            || has_changed
        {
            let ways = self
                .charts
                .iter()
                .flat_map(|chart| chart.ways.iter().cloned());
            network.rebuild(ways.collect(), &self.junctions.sites);
        }
    }
}

impl Chart {
    /// Returns whether the road has changed.
    fn follow(&mut self, world: InstanceId, origin_m: WorldPosition) -> bool {
        let road = node_of::<RoadGenerator>(self.key);
        let road = road.filter(|road| road.is_inside_tree() && is_in_world(road, world));
        let Some(mut road) = road.filter(|road| is_drivable(&road.bind())) else {
            self.ways.clear();
            return self.survey.take().is_some();
        };
        let mut road = road.bind_mut();
        let pose = DAffine3::from_translation(origin_m) * road.scene_pose();
        let attributes = paving_of(&mut road);
        let model = road.model();
        let (settings, stretches) = (model.settings(), model.path().stretches());
        let concaves_m = match settings.algorithm {
            Algorithm::Road => [settings.concave_m, settings.end_concave_m],
            Algorithm::Corner => [settings.concave_m; 2],
            _ => [0.0; 2],
        };
        let is_same = self.survey.as_ref().is_some_and(|old| {
            (old.attributes, old.concaves_m) == (attributes, concaves_m)
                && old.pose.abs_diff_eq(pose, 1e-6)
                && old
                    .stretches
                    .iter()
                    .map(Arc::as_ptr)
                    .eq(stretches.iter().map(Arc::as_ptr))
        });
        if is_same {
            return false;
        }
        let mut runs: Vec<Vec<WaySection>> = Vec::new();
        let mut distance_m = 0.0;
        for stretch in stretches {
            let knots =
                (stretch.rings().iter().zip(stretch.distances_m())).map(|(ring, into_m)| {
                    let width_m = match settings.algorithm.is_slab() {
                        true => ring.scale,
                        false => model.width_at_m(distance_m + into_m),
                    };
                    WaySection {
                        position_m: pose.transform_point3(ring.position_m),
                        up: pose.transform_vector3(ring.rotation * DVec3::Y).normalize(),
                        width_m: width_m * pose.matrix3.x_axis.length(),
                        crown_m: -concaves_m[0].lerp(concaves_m[1], ring.progress),
                    }
                });
            let knots: Vec<_> = knots.collect();
            let runs_on = |run: &&mut Vec<WaySection>| {
                run[run.len() - 1].position_m.distance(knots[0].position_m) < 1e-3
            };
            match runs.last_mut().filter(runs_on) {
                Some(run) => run.extend(knots),
                None => runs.push(knots),
            }
            distance_m += stretch.length_m();
        }
        let ways = runs
            .into_iter()
            .filter_map(|knots| Way::new(self.key, attributes, knots));
        self.ways = ways.map(Arc::new).collect();
        self.survey = Some(Survey {
            stretches: stretches.to_vec(),
            pose,
            attributes,
            concaves_m,
        });
        true
    }
}

/// The centre line of a rail or a tube is not on a surface.
pub fn is_drivable(road: &RoadGenerator) -> bool {
    let algorithm = Algorithm::ALL[road.get_algorithm() as usize];
    !matches!(algorithm, Algorithm::Rail | Algorithm::Tube)
}

pub fn lane_count(road: &RoadGenerator) -> usize {
    match Algorithm::ALL[road.get_algorithm() as usize] {
        Algorithm::Road => road.get_lane_count() as usize,
        Algorithm::Corner => 2,
        _ => 1,
    }
}

fn paving_of(road: &mut RoadGenerator) -> WayAttributes {
    let kind = SurfaceKind::from_name(&road.get_surface().to_string());
    let is_road = road.model().settings().algorithm == Algorithm::Road;
    WayAttributes {
        lane_count: lane_count(road),
        is_one_way: is_road && road.get_markings() == MARKINGS_ONE_WAY,
        shoulder_m: if is_road {
            road.get_shoulder_width()
        } else {
            0.0
        },
        grip: kind.map_or(1.0, |kind| kind.surface().grip),
    }
}
