//! Roads on real chunks. The checks read only the triangles that are drawn.

use std::collections::HashMap;
use std::sync::Arc;

use backroads_road::{Algorithm, Bearing, Bed, Foundation, Road, RoadPart, Supports, WayPoint};
use backroads_terrain::earthworks::{Corridor, Earthworks, Pad, SlopeProfile};
use backroads_terrain::layer::Layer;
use backroads_terrain::{
    ChunkKey, ChunkLayout, ChunkShape, ChunkSizes, Ground, HeightGrid, Land, LodSelection, Viewer,
};
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{CURVED, free, settings};

const SIGHT_M: f64 = 2500.0;

/// Hairpins that take no notice of the mountains that they are in.
#[derive(Clone, Debug)]
struct Case {
    place_m: DVec2,
    heading_rad: f64,
    above_m: f64,
    leg_gap_m: f64,
    grade: f64,
    bank_rad: f64,
    concave_m: f64,
    segments: i64,
    has_fittings: bool,
    verge_m: f64,
    slope_deg: f64,
    detail: i32,
}

fn any_case() -> impl Strategy<Value = Case> {
    let place = (
        -4.9e6..4.9e6,
        -4.9e6..4.9e6,
        0.0..6.3,
        -40.0..10.0,
        16.0..60.0,
        0.0..0.15,
    );
    let section = (0.0..0.3, -0.2..0.3, 2..12i64, any::<bool>());
    let ground = (0.0..6.0, 15.0..80.0, prop_oneof![Just(50), 12..50]);
    (place, section, ground).prop_map(|(place, section, ground)| Case {
        place_m: DVec2::new(place.0, place.1),
        heading_rad: place.2,
        above_m: place.3,
        leg_gap_m: place.4,
        grade: place.5,
        bank_rad: section.0,
        concave_m: section.1,
        segments: section.2,
        has_fittings: section.3,
        verge_m: ground.0,
        slope_deg: ground.1,
        detail: ground.2,
    })
}

fn cases(count: u32) -> Config {
    let is_long = std::env::var_os("BACKROADS_LONG").is_some();
    Config {
        cases: if is_long { 20 * count } else { count },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

struct World {
    road: Road,
    pose: DAffine3,
    beds: Vec<Bed>,
    profile: SlopeProfile,
    ground: Ground,
    layout: ChunkLayout,
}

impl World {
    fn new(case: &Case) -> Self {
        let layers = Land::Mountains.layers().into_iter().map(Layer::Noise);
        let ground = Ground::new(0, layers.collect()).unwrap();
        let mut road = Road::new(settings(Algorithm::Road, |it| {
            it.course.segments = case.segments;
            (it.concave_m, it.end_concave_m) = (case.concave_m, -case.concave_m);
            (it.use_kerbs, it.use_guard_rails) = (case.has_fittings, case.has_fittings);
            it.shoulder_width_m = f64::from(case.has_fittings);
        }))
        .unwrap();
        road.set_way_points(hairpins(case), CURVED);
        let height_m = ground.height_m(case.place_m) + case.above_m;
        let pose = DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(case.heading_rad),
            case.place_m.extend(height_m).xzy(),
        );
        let stretches = road.path().stretches().iter();
        let mut world = Self {
            beds: stretches
                .flat_map(|stretch| road.beds(stretch, pose))
                .collect(),
            profile: SlopeProfile {
                verge_m: case.verge_m,
                cut_slope_deg: case.slope_deg,
                fill_slope_deg: case.slope_deg,
                sight_m: SIGHT_M,
            },
            layout: ChunkLayout::new(ChunkSizes {
                detail: case.detail,
                ..ChunkSizes::default()
            })
            .unwrap(),
            road,
            pose,
            ground,
        };
        world
            .ground
            .set_earthworks(Earthworks::new(world.corridors()));
        world
    }

    fn corridors(&self) -> Vec<Arc<Corridor>> {
        let corridors = self.beds.iter().map(|bed| {
            let pads = bed.steps().filter_map(|[from, to]| {
                Pad::under(from.ground_m, to.ground_m, from.bearing == Bearing::Bridge)
            });
            Arc::new(Corridor::new(pads.collect(), self.profile).unwrap())
        });
        corridors.collect()
    }

    /// The corners, the middles of the sides and the middle of each triangle that is driven on.
    fn top_m(&self) -> Vec<DVec3> {
        let mut points_m = Vec::new();
        for piece in self.road.build().pieces {
            for surface in piece
                .surfaces
                .iter()
                .filter(|it| it.part != RoadPart::Sides && it.part != RoadPart::GuardRail)
            {
                for corners_m in surface.mesh.triangles() {
                    let [a, b, c] = corners_m
                        .map(|at_m| self.pose.transform_point3(piece.anchor_m + at_m.as_dvec3()));
                    points_m.extend([
                        a,
                        a.midpoint(b),
                        b.midpoint(c),
                        c.midpoint(a),
                        (a + b + c) / 3.0,
                    ]);
                }
            }
        }
        points_m
    }

    /// The coarsest level that any of a ring of cameras, as far off as the road shows, is given.
    fn coarsest_depth(&self) -> u8 {
        let road_m = self.pose.translation;
        let depths = (0..16).map(|step| {
            let way =
                DQuat::from_rotation_y(f64::from(step)) * DVec3::new(1.0, f64::from(step % 4), 0.0);
            let viewer = Viewer {
                position_m: road_m + way.normalize() * SIGHT_M,
                range_m: 1e4,
            };
            let mut selection = LodSelection::default();
            selection.update(&self.ground, &self.layout, &[viewer]);
            let mut leaves = selection.leaves();
            leaves
                .find(|&key| self.layout.region(key).distance_m(road_m.xz()) == 0.0)
                .unwrap()
                .depth
        });
        depths.min().unwrap()
    }

    /// The least and the most that any visible ground lies above `points_m`: at each level, at
    /// both ends of its morph and half way. The most counts the skirts of neighbours too.
    fn ground_over_m(&self, points_m: &[DVec3]) -> [f64; 2] {
        let (layout, coarsest) = (&self.layout, self.coarsest_depth());
        let mut shapes = HashMap::new();
        let mut range_m = [f64::INFINITY, f64::NEG_INFINITY];
        for point_m in points_m {
            let smallest = layout.smallest_chunk_at(point_m.xz());
            let keys = std::iter::successors(smallest, |key| key.parent());
            for holder in keys.take_while(|key| key.depth >= coarsest) {
                for key in holder.neighbours().chain([holder]) {
                    if layout.region(key).distance_m(point_m.xz()) >= layout.quad_m(key.depth) {
                        continue;
                    }
                    let shape = shapes
                        .entry(key)
                        .or_insert_with(|| ChunkShape::build(&self.ground, layout, key));
                    for morph in [0.0, 0.5, 1.0]
                        .into_iter()
                        .filter(|&it| it == 0.0 || key.depth > coarsest)
                    {
                        let over_m =
                            drawn_height_m(layout, key, shape, morph, point_m.xz()) - point_m.y;
                        range_m[1] = range_m[1].max(over_m);
                        if key == holder {
                            range_m[0] = range_m[0].min(over_m);
                        }
                    }
                }
            }
        }
        range_m
    }
}

impl Foundation for World {
    fn sample(&self, points_m: &[DVec2], heights_m: &mut [f64]) {
        self.ground.sample(points_m.iter().copied(), 0.0, heights_m);
    }

    fn has_road_below(&self, point_m: DVec3, radius_m: f64) -> bool {
        (self.ground.earthworks())
            .distance_below_m(point_m.xz(), point_m.y, radius_m)
            .is_finite()
    }
}

fn hairpins(case: &Case) -> Vec<WayPoint> {
    let mut points: Vec<WayPoint> = Vec::new();
    for (leg, way) in [(0.0, 1.0), (1.0, -1.0), (2.0, 1.0), (3.0, -1.0)] {
        let turn_m = DVec2::new(60.0 + case.leg_gap_m / 2.0, case.leg_gap_m / 2.0);
        for at_m in [-60.0, -30.0, 0.0, 30.0, 60.0]
            .map(|x_m| DVec2::X * x_m)
            .into_iter()
            .chain([turn_m])
        {
            let at_m = DVec2::new(way * at_m.x, leg * case.leg_gap_m + at_m.y);
            let last_m = points
                .last()
                .map_or(at_m.extend(0.0).xzy(), |last| last.position_m);
            let height_m = last_m.y + case.grade * last_m.xz().distance(at_m);
            points.push(WayPoint {
                rotation: DQuat::from_rotation_z(case.bank_rad * (points.len() as f64).sin()),
                ..free(at_m.extend(height_m).xzy())
            });
        }
    }
    points
}

/// The height of a chunk's triangles, skirt included, as `ChunkShape::indices` joins them.
fn drawn_height_m(
    layout: &ChunkLayout,
    key: ChunkKey,
    shape: &ChunkShape,
    morph: f32,
    point_m: DVec2,
) -> f64 {
    let side = layout.detail() + 3;
    let at = (point_m - layout.region(key).min_m) / layout.quad_m(key.depth) + 1.0;
    let height_m = |step: usize| {
        let index = at.y as usize * side + at.x as usize + step;
        f64::from(
            shape.positions_m[index]
                .lerp(shape.parent_positions_m[index], morph)
                .y,
        )
    };
    let [east, south] = at.fract().to_array();
    match 1.0 - east - south {
        rest if rest >= 0.0 => rest * height_m(0) + east * height_m(1) + south * height_m(side),
        rest => {
            -rest * height_m(side + 1) + (1.0 - south) * height_m(1) + (1.0 - east) * height_m(side)
        }
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn no_visible_level_or_collider_rises_to_the_road(case in any_case()) {
        let world = World::new(&case);
        let top_m = world.top_m();
        let [_, most_m] = world.ground_over_m(&top_m);
        prop_assert!(most_m < -0.07, "{most_m} m over the road");
        let mut colliders = HashMap::new();
        for point_m in top_m {
            let key = world.layout.smallest_chunk_at(point_m.xz()).unwrap();
            let grid = colliders.entry(key).or_insert_with(|| HeightGrid::of_collider(&world.ground, &world.layout, key));
            prop_assert!(grid.surface_at(point_m.xz()).0 < point_m.y - 0.07);
        }
    }

    #[test]
    fn the_foot_of_every_wall_is_under_every_visible_level(case in any_case()) {
        let world = World::new(&Case { detail: 50, ..case });
        let mut feet_m = HashMap::new();
        for bed in &world.beds {
            let [drawn, _] = Supports::plan(bed, &world, SIGHT_M).build(world.pose);
            for at_m in drawn.triangles().flatten() {
                let foot_m = feet_m.entry((drawn.anchor_m.as_ivec3(), (at_m.xz() * 16.0).round().as_ivec2()));
                let at_m = world.pose.transform_point3(drawn.anchor_m + at_m.as_dvec3());
                let foot_m = foot_m.or_insert(at_m);
                foot_m.y = foot_m.y.min(at_m.y);
            }
        }
        let feet_m = Vec::from_iter(feet_m.into_values());
        prop_assert!(feet_m.len() > 80);
        let [least_m, _] = world.ground_over_m(&feet_m);
        prop_assert!(least_m > 0.0, "a gap of {least_m} m");
    }

    #[test]
    fn a_height_depends_on_neither_its_company_nor_the_order_of_roads(case in any_case()) {
        let mut world = World::new(&case);
        let points_m = (0..1600).map(|index| case.place_m + (DVec2::new(f64::from(index % 40), f64::from(index / 40)) - 20.0) * 7.3);
        let mut together_m = vec![0.0; 1600];
        world.ground.sample(points_m.clone(), 0.0, &mut together_m);
        world.ground.set_earthworks(Earthworks::new(world.corridors().into_iter().rev().collect()));
        for (point_m, height_m) in points_m.zip(together_m) {
            prop_assert_eq!(world.ground.height_m(point_m), height_m);
        }
    }

    #[test]
    fn neighbouring_chunks_agree_along_their_edge(case in any_case()) {
        let World { ground, layout, .. } = World::new(&case);
        let keys = std::iter::successors(layout.smallest_chunk_at(case.place_m), |key| key.parent());
        let side = layout.detail() + 3;
        for key in keys.take(3) {
            let [west, east] = [key, ChunkKey { column: key.column + 1, ..key }].map(|key| ChunkShape::build(&ground, &layout, key));
            for row in (1..side - 1).map(|row| row * side) {
                prop_assert_eq!(west.positions_m[row + side - 2].y, east.positions_m[row + 1].y);
                prop_assert_eq!(west.normals[row + side - 2], east.normals[row + 1]);
            }
        }
    }
}

#[test]
fn the_same_check_finds_ground_over_a_road_whose_coarse_levels_are_not_cut() {
    let mut world = World::new(&Case {
        place_m: DVec2::new(3000.0, 0.0),
        heading_rad: 0.4,
        above_m: -30.0,
        leg_gap_m: 24.0,
        grade: 0.09,
        bank_rad: 0.0,
        concave_m: 0.0,
        segments: 6,
        has_fittings: false,
        verge_m: 4.5,
        slope_deg: 40.0,
        detail: 50,
    });
    assert!(world.ground_over_m(&world.top_m())[1] < 0.0);
    world.profile.sight_m = SIGHT_M / 4.0;
    world
        .ground
        .set_earthworks(Earthworks::new(world.corridors()));
    assert!(world.ground_over_m(&world.top_m())[1] > 1.0);
}
