use backroads_road::{Grading, Land, Road, WayPoint, WayPointOptions};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use crate::support::{CURVED, LAP, assert_close, free, road};

struct Hills(fn(DVec2) -> f64);

impl Land for Hills {
    fn sample(&self, points_m: &[DVec2], _: f64, heights_m: &mut [f64]) {
        for (height_m, &point_m) in heights_m.iter_mut().zip(points_m) {
            *height_m = self.0(point_m);
        }
    }
}

fn draped(points: Vec<WayPoint>, options: WayPointOptions, hills: Hills) -> Road {
    let mut road = road(|it| it.course.segments = 4);
    road.set_way_points(points, options);
    let points = road.draped(&hills, DAffine3::IDENTITY, Grading::default());
    road.set_way_points(points.unwrap(), options);
    road
}

fn line(count: u32, step_m: f64) -> Vec<WayPoint> {
    (0..count)
        .map(|index| free(DVec3::Z * step_m * f64::from(index)))
        .collect()
}

/// The steepest grade, and the smallest radius of a crest or dip from way point to way point.
fn extremes(road: &Road) -> (f64, f64) {
    let places_m: Vec<_> = road.path().rings().map(|ring| ring.position_m).collect();
    let chords = |step: usize| {
        let places_m: Vec<_> = places_m.iter().step_by(step).collect();
        let chords_m = places_m.windows(2).map(|pair| *pair[1] - *pair[0]);
        Vec::from_iter(chords_m.map(|it| (it.y / it.xz().length(), it.xz().length())))
    };
    let spans = chords(4);
    let radii_m = spans
        .windows(2)
        .map(|it| it[0].1.midpoint(it[1].1) / (it[1].0 - it[0].0).abs());
    (
        chords(1)
            .iter()
            .fold(0.0, |most, (grade, _)| grade.abs().max(most)),
        radii_m.fold(f64::INFINITY, f64::min),
    )
}

#[test]
fn an_even_slope_is_followed_exactly() {
    let road = draped(line(20, 25.0), CURVED, Hills(|at_m| 7.0 + 0.05 * at_m.y));
    for ring in road.path().rings() {
        assert_close(ring.position_m.y, 7.0 + 0.05 * ring.position_m.z, 1e-6);
    }
}

#[test]
fn a_cliff_is_climbed_half_in_fill_and_half_in_cutting() {
    let road = draped(
        line(101, 10.0),
        CURVED,
        Hills(|at_m| if at_m.y > 500.0 { 20.0 } else { 0.0 }),
    );
    assert_close(road.path().ring_at(500.0).position_m.y, 10.0, 0.2);
    assert_close(road.path().ends()[0].position_m.y, 0.0, 1e-9);
    assert_close(road.path().ends()[1].position_m.y, 20.0, 1e-9);
}

#[test]
fn rough_hills_keep_to_the_grade_and_the_radius_open_or_closed_dense_or_sparse() {
    for (count, options) in [(200, CURVED), (200, LAP), (17, CURVED), (17, LAP)] {
        let points = (0..count).map(|index| {
            let turn =
                DVec2::from_angle(std::f64::consts::TAU * f64::from(index) / f64::from(count));
            free((turn * 400.0).extend(0.0).xzy())
        });
        let hills = Hills(|at_m| 40.0 * (at_m.x / 170.0).sin() + 6.0 * (at_m.y / 23.0).sin());
        let (grade, radius_m) = extremes(&draped(points.collect(), options, hills));
        assert!(
            (0.07..=0.1001).contains(&grade),
            "{count} points climb at {grade}"
        );
        assert!(radius_m > 395.0, "{count} points bend at {radius_m} m");
    }
}

#[test]
fn a_bridge_stays_level_over_its_valley() {
    let mut points = line(41, 25.0);
    points[14..26]
        .iter_mut()
        .for_each(|point| point.is_bridge = true);
    let road = draped(
        points,
        CURVED,
        Hills(|at_m| (0.3 * (at_m.y - 500.0).abs()).min(40.0)),
    );
    for ring in road.path().rings() {
        assert_close(ring.position_m.y, 40.0, 1e-6);
    }
}
