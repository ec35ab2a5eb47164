//! CSV and GPX files.

use std::fmt::Write;

use backroads_road::WayPoint;
use backroads_road::import::{self, CentreLine, MAX_POINTS, MAX_REACH_M};

const WIDEST_M: f64 = 2000.0;

pub fn check(input: &[u8]) -> bool {
    let outcome = import::from_file(input);
    match &outcome {
        Ok(road) => check_road(road),
        Err(error) => {
            check_message(&error.cause);
            let line_ends = input.iter().filter(|byte| b"\r\n".contains(byte));
            let lines = 1..=1 + line_ends.count();
            assert!(error.line.is_none_or(|it| lines.contains(&it)), "{error}");
        }
    }
    if let Some(resaved) = super::as_windows_saves(input) {
        // A message may quote a line end, so only its place must agree.
        let gist = |outcome: Result<CentreLine, import::ImportError>| match outcome {
            Ok(road) => Ok((road.points, road.is_closed, road.assumptions.len())),
            Err(error) => Err(error.line),
        };
        assert_eq!(gist(import::from_file(&resaved)), gist(outcome.clone()));
    }
    outcome.is_ok()
}

fn check_message(message: &str) {
    let is_one_line = !message.contains(char::is_control);
    assert!(is_one_line && message.len() < 4000, "{message:?}");
}

fn check_road(road: &CentreLine) {
    road.assumptions.iter().for_each(|it| check_message(it));
    let points = &road.points;
    assert!((2..=MAX_POINTS).contains(&points.len()) && !points[0].starts_section);
    let sections: Vec<_> = points.chunk_by(|_, next| !next.starts_section).collect();
    assert!(sections.iter().all(|section| section.len() > 1), "{road:?}");
    assert!(!road.is_closed || (sections.len() == 1 && points.len() > 2));
    for point in points {
        // A way point lies midway between the edges, which may be to one side of the file's point.
        let reach_m = point.position_m.distance(points[0].position_m);
        assert!(reach_m <= MAX_REACH_M + WIDEST_M, "{point:?}");
        let is_sound = |width_m| (0.000_999..=WIDEST_M).contains(&width_m);
        assert!(point.width_m.is_none_or(is_sound), "{point:?}");
        assert!(point.roll_rad.abs() < 6.3, "{point:?}");
    }
    let survey = road.survey(7.0);
    assert!((1..=36).contains(&import::smooth_segments(&survey)));
    for way_point in WayPoint::from_survey(&survey, road.is_closed) {
        assert!(way_point.rotation.is_normalized(), "{way_point:?}");
    }
    check_round_trip(road);
}

/// Written as a plain table and read again, each point is one of the road's, in the same order.
/// Some may go, as where a lap is closed a second time.
fn check_round_trip(road: &CentreLine) {
    let mut table = "x,y,height\n".to_owned();
    let start_m = road.points[0].position_m;
    let places_m = || road.points.iter().map(|point| point.position_m - start_m);
    for place_m in places_m() {
        writeln!(table, "{:e},{:e},{:e}", place_m.x, -place_m.z, place_m.y).unwrap();
    }
    match import::from_file(table.as_bytes()) {
        Ok(again) => {
            let mut rest_m = places_m();
            for point in again.points {
                assert!(rest_m.any(|it| it == point.position_m), "{table}");
            }
        }
        Err(error) => {
            let is_about_size = ["m long", "different places", "km from the start"];
            let is_fair = is_about_size.iter().any(|it| error.cause.contains(it));
            assert!(is_fair, "{error} in {table}");
        }
    }
}
