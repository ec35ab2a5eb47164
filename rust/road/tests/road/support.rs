use std::collections::HashMap;
use std::f64::consts::TAU;

use backroads_road::{
    Algorithm, Road, RoadMesh, RoadPart, RoadSettings, WayPoint, WayPointOptions,
};
use glam::{DQuat, DVec3, Vec3};

pub const STRAIGHT: WayPointOptions = WayPointOptions {
    use_curve: false,
    is_closed: false,
};
pub const CURVED: WayPointOptions = WayPointOptions {
    use_curve: true,
    is_closed: false,
};
pub const LAP: WayPointOptions = WayPointOptions {
    use_curve: true,
    is_closed: true,
};

#[track_caller]
pub fn assert_near(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual} is not {expected}"
    );
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not {expected}"
    );
}

pub fn settings(algorithm: Algorithm, change: impl FnOnce(&mut RoadSettings)) -> RoadSettings {
    let mut settings = RoadSettings::new(algorithm);
    change(&mut settings);
    settings
}

pub fn road(change: impl FnOnce(&mut RoadSettings)) -> Road {
    Road::new(settings(Algorithm::Road, change)).unwrap()
}

pub fn solid(algorithm: Algorithm, change: impl FnOnce(&mut RoadSettings)) -> RoadMesh {
    Road::new(settings(algorithm, change)).unwrap().build()
}

/// An 8 m way point, turned `heading_degrees` from +Z toward +X.
pub fn facing(x_m: f64, y_m: f64, z_m: f64, heading_degrees: f64) -> WayPoint {
    WayPoint {
        position_m: DVec3::new(x_m, y_m, z_m),
        rotation: DQuat::from_rotation_y(heading_degrees.to_radians()),
        scale: 8.0,
        auto_heading: false,
        starts_section: false,
        is_bridge: false,
    }
}

/// An 8 m way point that takes its heading from its neighbours.
pub fn free(position_m: DVec3) -> WayPoint {
    WayPoint {
        position_m,
        auto_heading: true,
        ..facing(0.0, 0.0, 0.0, 0.0)
    }
}

/// A level circle that starts at the origin and turns toward +X.
pub fn circle(radius_m: f64, count: usize) -> Vec<WayPoint> {
    let turns = (0..count).map(|index| DQuat::from_rotation_y(TAU * index as f64 / count as f64));
    turns
        .map(|turn| free((DVec3::X - turn * DVec3::X) * radius_m))
        .collect()
}

/// A road that winds and climbs along +Z, with a point every 20 m.
pub fn winding(count: usize) -> Vec<WayPoint> {
    let place_m = |at: f64| DVec3::new(15.0 * (0.5 * at).sin(), 2.0 * (0.3 * at).sin(), 20.0 * at);
    (0..count)
        .map(|index| free(place_m(index as f64)))
        .collect()
}

pub fn through(points: &[WayPoint], segments: i64, options: WayPointOptions) -> Road {
    let mut road = road(|settings| settings.course.segments = segments);
    road.set_way_points(points.to_vec(), options);
    road
}

fn triangles_where(solid: &RoadMesh, is_wanted: impl Fn(RoadPart) -> bool) -> Vec<[DVec3; 3]> {
    let mut placed = Vec::new();
    for piece in &solid.pieces {
        let place = |corners: [Vec3; 3]| corners.map(|corner| corner.as_dvec3() + piece.anchor_m);
        for surface in piece
            .surfaces
            .iter()
            .filter(|surface| is_wanted(surface.part))
        {
            placed.extend(surface.mesh.triangles().map(place));
        }
    }
    placed
}

pub fn triangles(solid: &RoadMesh) -> Vec<[DVec3; 3]> {
    triangles_where(solid, |_| true)
}

pub fn triangles_of(solid: &RoadMesh, wanted: RoadPart) -> Vec<[DVec3; 3]> {
    triangles_where(solid, |part| part == wanted)
}

/// The least corner and the greatest.
pub fn bounds_m(triangles: &[[DVec3; 3]]) -> [DVec3; 2] {
    let corners_m = triangles.as_flattened().iter().copied();
    [DVec3::min, DVec3::max].map(|pick| corners_m.clone().reduce(pick).unwrap())
}

/// Positive when clockwise triangles face outward.
pub fn volume_m3(solid: &RoadMesh) -> f64 {
    let origin_m = solid.pieces[0].anchor_m;
    let cones = triangles(solid)
        .into_iter()
        .map(|corners| corners.map(|at_m| at_m - origin_m));
    cones.map(|[a, b, c]| a.dot(c.cross(b)) / 6.0).sum()
}

pub fn front([a, b, c]: [DVec3; 3]) -> DVec3 {
    (c - a).cross(b - a)
}

/// Whether every edge is walked once each way, with vertices welded at a micrometre.
pub fn is_closed(solid: &RoadMesh) -> bool {
    let mut walks = HashMap::new();
    for corners in triangles(solid) {
        let welded = corners.map(|corner| (corner * 1e6).round().as_i64vec3());
        for edge in 0..3 {
            *walks
                .entry((welded[edge], welded[(edge + 1) % 3]))
                .or_insert(0) += 1;
        }
    }
    walks
        .keys()
        .all(|&(from, to)| walks.get(&(to, from)) == Some(&1))
}

/// The height of the highest face above or below a place.
pub fn height_m(solid: &RoadMesh, x_m: f64, z_m: f64) -> f64 {
    let heights_m = triangles(solid).into_iter().filter_map(|[a, b, c]| {
        let place_m = DVec3::new(x_m, 0.0, z_m);
        let shares = [[place_m, b, c], [a, place_m, c], [a, b, place_m]]
            .map(|part| front(part).y / front([a, b, c]).y);
        let is_inside = shares
            .iter()
            .all(|share| (-1e-9..1.0 + 1e-9).contains(share));
        is_inside.then(|| shares[0] * a.y + shares[1] * b.y + shares[2] * c.y)
    });
    heights_m.reduce(f64::max).unwrap()
}
