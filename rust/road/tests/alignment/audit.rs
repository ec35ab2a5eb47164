//! Measures a built road, with none of the router's code.

use backroads_road::alignment::{FoundRoute, RouteRequest};
use backroads_road::{Land, Ring, Road, SurveyPoint, WayPoint, WayPointOptions};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// Not the router's own number, so that other places on the curve are tried.
const SEGMENTS: usize = 11;

pub struct Built {
    pub rings: Vec<Ring>,
    /// Seen from above.
    pub distances_m: Vec<f64>,
}

impl Built {
    pub fn new(points: &[SurveyPoint]) -> Self {
        let mut settings = Road::default().settings().clone();
        settings.course.segments = SEGMENTS as i64;
        let mut road = Road::new(settings).unwrap();
        let options = WayPointOptions {
            use_curve: true,
            is_closed: false,
        };
        road.set_way_points(WayPoint::from_survey(points, false), options);
        assert_eq!(road.warnings(), []);
        let rings: Vec<_> = road.path().rings().copied().collect();
        let mut distances_m = vec![0.0];
        for pair in rings.windows(2) {
            let run_m = (pair[1].position_m - pair[0].position_m).xz().length();
            distances_m.push(distances_m.last().unwrap() + run_m);
        }
        Self { rings, distances_m }
    }

    pub fn length_m(&self) -> f64 {
        *self.distances_m.last().unwrap()
    }

    pub fn grade(&self, index: usize) -> f64 {
        let forward = self.rings[index].forward();
        forward.y / forward.xz().length()
    }

    /// Each segment's turn for each metre, positive toward +X.
    pub fn curvatures_per_m(&self) -> Vec<f64> {
        let pairs = self.rings.windows(2).zip(self.distances_m.windows(2));
        let curvatures = pairs.map(|(rings, at_m)| {
            -rings[0].forward().xz().angle_to(rings[1].forward().xz()) / (at_m[1] - at_m[0])
        });
        curvatures.collect()
    }

    /// The number of turns of over 135° within 120 m.
    pub fn hairpins(&self) -> usize {
        let (mut count, mut first) = (0, 0);
        for (index, ring) in self.rings.iter().enumerate() {
            while self.distances_m[index] - self.distances_m[first] > 120.0 {
                first += 1;
            }
            let turn_rad = ring
                .forward()
                .xz()
                .angle_to(self.rings[first].forward().xz());
            if turn_rad.abs() > 135f64.to_radians() {
                (count, first) = (count + 1, index);
            }
        }
        count
    }

    /// The mean distance from the ground.
    pub fn mean_depth_m(&self, land: &dyn Land) -> f64 {
        let areas_m2 = self
            .rings
            .iter()
            .zip(self.distances_m.windows(2))
            .map(|(ring, at_m)| {
                (ring.position_m.y - land.height_m(ring.position_m.xz())).abs()
                    * (at_m[1] - at_m[0])
            });
        areas_m2.sum::<f64>() / self.length_m()
    }
}

/// Finds a route, and checks everything that was asked of it.
pub fn audited(land: &dyn Land, request: &RouteRequest) -> (FoundRoute, Built) {
    let found = crate::find(land, request).unwrap();
    let built = audit(land, request, &found);
    (found, built)
}

pub fn audit(land: &dyn Land, request: &RouteRequest, found: &FoundRoute) -> Built {
    let (built, limits) = (Built::new(&found.points), &request.limits);
    check_ends(land, request, &built);
    check_legs(request, &built);
    let tightest_per_m = built
        .curvatures_per_m()
        .into_iter()
        .map(f64::abs)
        .fold(0.0, f64::max);
    let radius_m = 1.0 / tightest_per_m;
    assert!(radius_m >= limits.min_radius_m, "a radius of {radius_m} m");
    let mut bridge_from_m = 0.0;
    for (index, ring) in built.rings.iter().enumerate() {
        let (at_m, along_m) = (ring.position_m, built.distances_m[index]);
        let grade = built.grade(index);
        assert!(
            grade.abs() <= limits.max_grade,
            "a grade of {grade} at {along_m} m"
        );
        let ahead = built
            .distances_m
            .partition_point(|&to_m| to_m < along_m + 10.0);
        if let Some(to_m) = built.distances_m.get(ahead) {
            let radius_m = (to_m - along_m) / (built.grade(ahead) - grade).abs();
            let is_gentle = radius_m >= limits.min_vertical_radius_m;
            assert!(is_gentle, "a crest or dip of {radius_m} m at {along_m} m");
        }
        let bank_rad = (ring.rotation * DVec3::X).y.asin();
        assert!(
            bank_rad.abs() <= limits.max_bank_rad + 1e-3,
            "a bank of {bank_rad}"
        );

        let (ground_m, sea_m) = (land.height_m(at_m.xz()), land.sea_level_m().unwrap());
        assert!(at_m.y >= sea_m - 0.05, "under water at {along_m} m");
        if found.points[index / SEGMENTS].is_bridge {
            let bridge_m = along_m - bridge_from_m;
            assert!(bridge_m <= limits.max_bridge_m, "a bridge of {bridge_m} m");
        } else {
            bridge_from_m = along_m;
            let cut_m = ground_m - at_m.y;
            assert!(ground_m >= sea_m, "in water at {along_m} m");
            assert!(
                cut_m <= limits.max_cut_m && -cut_m <= limits.max_fill_m,
                "a cut of {cut_m} m"
            );
        }
        let corners_m = request.region_m.iter();
        let sides_m: Vec<_> = (corners_m.clone().zip(corners_m.cycle().skip(1)))
            .map(|(&from_m, &to_m)| (to_m - from_m).normalize().perp_dot(at_m.xz() - from_m))
            .collect();
        let is_inside = |side: f64| sides_m.iter().all(|side_m| side_m * side > -0.01);
        assert!(
            is_inside(1.0) || is_inside(-1.0),
            "outside the region at {at_m}"
        );
    }
    built
}

fn check_ends(land: &dyn Land, request: &RouteRequest, built: &Built) {
    for (end, index) in [(request.from, 0), (request.to, built.rings.len() - 1)] {
        let ring = built.rings[index];
        let height_m = end.height_m.unwrap_or(land.height_m(end.position_m));
        assert!(ring.position_m.xz().distance(end.position_m) < 1e-6);
        assert!((ring.position_m.y - height_m).abs() < 1e-6);
        let turn_rad = end
            .heading
            .map_or(0.0, |way| way.angle_to(ring.forward().xz()));
        assert!(
            turn_rad.abs() < 1e-6,
            "an end is {turn_rad} off its heading"
        );
        assert!(
            end.grade
                .is_none_or(|grade| (grade - built.grade(index)).abs() < 1e-6)
        );
    }
}

/// Wherever the road has turned back on itself, two verges and a bank fit between its edges.
fn check_legs(request: &RouteRequest, built: &Built) {
    let limits = &request.limits;
    let rings: Vec<_> = built
        .rings
        .iter()
        .zip(&built.distances_m)
        .step_by(3)
        .collect();
    let place_m = |ring: &Ring| -> DVec2 { ring.position_m.xz() };
    for (index, (one, one_m)) in rings.iter().enumerate() {
        for (other, other_m) in &rings[..index] {
            let apart_m = place_m(one).distance(place_m(other));
            if *one_m - *other_m > 2.0 * apart_m + 1.0 {
                let gap_m = apart_m - (one.scale + other.scale) / 2.0 - 2.0 * limits.verge_m;
                let rise_m = (one.position_m.y - other.position_m.y).abs();
                let bank_m = rise_m.min(limits.max_cut_m + limits.max_fill_m);
                let fits = gap_m * limits.embankment_slope >= bank_m;
                assert!(
                    fits,
                    "{gap_m} m for a bank of {rise_m} m, at {one_m} and {other_m} m"
                );
            }
        }
    }
}
