//! Centre lines from files and curves.

mod edges;
mod gpx_files;
mod outliers;
mod tables;

use std::f64::consts::TAU;
use std::fmt::Write;

use backroads_road::import::{self, CentreLine, CurvePoint, MAX_FILE_BYTES, MAX_POINTS};
use glam::{DVec3, dvec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str = "x,y,height,width\n0,0,1.5,8\n10.5,0,2,8.25\n20,-5.25,2.5,9\n";
/// On the equator of WGS 84, a degree is 111,319.49 m east and 110,574.28 m north.
const EAST_M_PER_DEGREE: f64 = 111_319.49;
const NORTH_M_PER_DEGREE: f64 = 110_574.28;

#[track_caller]
fn read(text: &str) -> CentreLine {
    import::from_file(text.as_bytes()).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, line: Option<usize>, part: &str) {
    let error = import::from_file(text.as_bytes()).unwrap_err();
    assert!(error.cause.contains(part) && error.line == line, "{error}");
}

#[track_caller]
fn assert_positions(road: &CentreLine, expected_m: &[[f64; 3]], tolerance_m: f64) {
    assert_eq!(road.points.len(), expected_m.len(), "{road:?}");
    for (point, &expected_m) in road.points.iter().zip(expected_m) {
        let miss_m = point.position_m.distance(expected_m.into());
        assert!(miss_m <= tolerance_m, "{point:?} is not at {expected_m:?}");
    }
}

fn length_m(road: &CentreLine) -> f64 {
    let ends = road.points.iter().skip(1);
    let ends = ends.chain(road.points.first().filter(|_| road.is_closed));
    let spans = road.points.iter().zip(ends);
    spans
        .map(|(a, b)| a.position_m.distance(b.position_m))
        .sum()
}

fn gpx(body: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<gpx version=\"1.1\">\n{body}\n</gpx>\n")
}

/// A segment near 0° N, 10° E, from metres east, north and up. A NaN height is left out.
fn segment(places_m: impl IntoIterator<Item = [f64; 3]>) -> String {
    let mut text = "<trkseg>".to_owned();
    for [east_m, north_m, height_m] in places_m {
        let (lat, lon) = (
            north_m / NORTH_M_PER_DEGREE,
            10.0 + east_m / EAST_M_PER_DEGREE,
        );
        let ele = if height_m.is_nan() {
            String::new()
        } else {
            format!("<ele>{height_m}</ele>")
        };
        writeln!(text, "<trkpt lat=\"{lat}\" lon=\"{lon}\">{ele}</trkpt>").unwrap();
    }
    text + "</trkseg>"
}

fn track(places_m: impl IntoIterator<Item = [f64; 3]>) -> CentreLine {
    read(&gpx(&format!("<trk>{}</trk>", segment(places_m))))
}

/// Points on a circle of 100 m through the origin, `per_lap` to a lap.
fn circle(per_lap: f64, count: usize) -> impl Iterator<Item = [f64; 3]> {
    (0..count).map(move |index| {
        let (sine, cosine) = (TAU * index as f64 / per_lap).sin_cos();
        [100.0 * sine, 100.0 - 100.0 * cosine, 0.0]
    })
}

fn table(places_m: impl Iterator<Item = [f64; 3]>) -> String {
    let rows = places_m.map(|[x, y, z]| format!("{x:.4},{y:.4},{z:.4}\n"));
    "x,y,height\n".to_owned() + &rows.collect::<String>()
}

#[test]
fn a_lap_closes_and_other_shapes_do_not() {
    for count in [60, 61] {
        let road = read(&table(circle(60.0, count)));
        assert!(road.is_closed && road.points.len() == 60);
    }
    assert!(read("0,0\n50,0\n50,50\n0,0").is_closed);
    assert!(!read(&table(circle(60.0, 57))).is_closed);
    assert!(!read("0,0\n50,0\n50,50\n0,50").is_closed);
    let ramp = circle(60.0, 61)
        .enumerate()
        .map(|(index, [x, y, _])| [x, y, index as f64]);
    assert!(!read(&table(ramp)).is_closed);
    let there_and_back = (-10..=10).map(|step: i32| [100.0 - 10.0 * step.abs() as f64, 0.0, 0.0]);
    assert!(!read(&table(there_and_back)).is_closed);
}

#[test]
fn a_recorded_lap_closes_though_it_stops_short_or_runs_on() {
    for count in [118, 121, 124] {
        let road = track(circle(120.0, count));
        assert!(road.is_closed, "{count} fixes");
        assert!((length_m(&road) - TAU * 100.0).abs() < 0.3, "{count} fixes");
    }
    assert!(!track(circle(120.0, 110)).is_closed);
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_refused(
        &" ".repeat(MAX_FILE_BYTES as usize + 1),
        None,
        "limit is 64000000",
    );
    assert_refused(&"1,2\n".repeat(MAX_POINTS + 1), None, "250000 points");
    let points = "<rtept lat='1' lon='1'/>".repeat(MAX_POINTS + 1);
    assert_refused(&gpx(&format!("<rte>{points}</rte>")), None, "250000 points");
    assert_refused(&gpx(&"<a>".repeat(100_000)), Some(3), "64 deep");
    assert_refused(
        &format!("x,y\n{}", "1,".repeat(40_000)),
        Some(2),
        "65536 bytes",
    );
}

#[test]
fn a_curve_is_followed_and_its_tilt_becomes_banking() {
    // The usual cubic for a quarter circle, which is within 0.03% of it.
    let handle_m = 0.552_284_75 * 50.0;
    let start = CurvePoint {
        out_m: DVec3::Z * handle_m,
        ..CurvePoint::default()
    };
    let end = CurvePoint {
        position_m: dvec3(50.0, 0.0, 50.0),
        in_m: DVec3::NEG_X * handle_m,
        tilt_rad: 0.4,
        ..CurvePoint::default()
    };
    let road = import::from_curve(&[start, end], false).unwrap();
    assert!((length_m(&road) - TAU * 50.0 / 4.0).abs() < 0.1);
    for point in &road.points {
        assert!((point.position_m.distance(DVec3::X * 50.0) - 50.0).abs() < 0.015);
    }
    assert_eq!(road.points[road.points.len() / 2].roll_rad, 0.2);
    assert!(!road.is_closed && import::from_curve(&[start, end], true).unwrap().is_closed);

    let broken = CurvePoint {
        in_m: DVec3::NAN,
        ..end
    };
    for (curve, part) in [
        (&[][..], "two points"),
        (&[start; 2][..1], "two points"),
        (&[start, broken], "point 1"),
    ] {
        assert!(
            import::from_curve(curve, false)
                .unwrap_err()
                .cause
                .contains(part)
        );
    }
}

#[test]
fn segments_suit_the_bends_unless_a_curve_would_pinch() {
    // 22.5° a span, on a radius of 100 m.
    let road = read(&table(circle(16.0, 16)));
    assert_eq!(import::smooth_segments(&road.survey(7.0)), 5);
    assert_eq!(import::smooth_segments(&road.survey(180.0)), 1);
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn spa_is_a_clockwise_lap_of_seven_kilometres() {
    let folder = std::env::var("BACKROADS_REFERENCE_DATA").unwrap();
    let road = read(&std::fs::read_to_string(folder + "/roads/Spa.csv").unwrap());
    assert!(road.is_closed && road.assumptions.is_empty());
    assert_eq!(road.points.len(), 1401);
    assert!(
        (length_m(&road) - 7000.0).abs() < 7.0,
        "{}",
        length_m(&road)
    );
    let widths_m = || road.points.iter().map(|point| point.width_m.unwrap());
    assert!((widths_m().fold(f64::MAX, f64::min) - 7.870).abs() < 1e-9);
    assert!((widths_m().fold(0.0, f64::max) - 16.424).abs() < 1e-9);
    let swept = road
        .points
        .windows(2)
        .map(|pair| pair[0].position_m.cross(pair[1].position_m).y);
    assert!(swept.sum::<f64>() < 0.0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_stop_leaves_no_knot(
        step_m in 2.5..15.0,
        strays_m in prop::collection::vec((-2.5..2.5, -2.5..2.5), 5..60),
    ) {
        let drive = |from: i32| (from..from + 12).map(move |step| [step as f64 * step_m, 0.0, 0.0]);
        let stop = strays_m.iter().map(|&(east_m, north_m)| [east_m, north_m, 0.0]);
        let road = track(drive(-12).chain(stop).chain(drive(1)));
        let steps_m: Vec<_> = road.points.windows(2).map(|pair| pair[1].position_m - pair[0].position_m).collect();
        for pair in steps_m.windows(2) {
            prop_assert!(pair[0].angle_between(pair[1]) < 110f64.to_radians(), "{pair:?}");
        }
        prop_assert!(length_m(&road) < 24.0 * step_m + 12.0);
    }

    #[test]
    fn a_damaged_file_gives_a_sound_road_or_a_short_message(
        kind in 0..3,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, 0..20usize), 1..5),
    ) {
        const PIECES: [&[u8]; 20] = [
            b"", b",", b";", b"\"", b"\n", b"\r", b"\t", b" ", b"-", b".", b"e308", b"e-320", b"9999999",
            b"<", b">", b"/", b"&", b"#", b"\xff", b"\xe2\x88\x92",
        ];
        let text = match kind {
            0 => gpx(&format!("<trk>{}</trk>", segment(circle(10.0, 10)))),
            1 => CLEAN.to_owned(),
            _ => "lx,ly,lz,rx,ry,rz\n0,5,0,0,-5,0\n9,5,1,12,-5,1\n20,6,2,,,\n".to_owned(),
        };
        let mut bytes = text.into_bytes();
        for (place, removed, piece) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..(start + removed).min(bytes.len()), PIECES[piece].iter().copied());
        }
        match import::from_file(&bytes) {
            Ok(road) => {
                prop_assert!(road.points.len() > 1 && length_m(&road).is_finite());
                let is_sound = |width_m: f64| (0.001..=2000.0).contains(&width_m);
                prop_assert!(road.points.iter().all(|point| point.width_m.is_none_or(is_sound)));
            }
            Err(error) => prop_assert!(error.cause.len() < 500 && !error.cause.contains('\n')),
        }
    }
}
