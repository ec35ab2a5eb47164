//! Where a course's rings lie.

use backroads_road::{Course, Ring, Road};
use glam::{DMat3, DVec3};
use serde_json::Value;

use crate::support::{assert_near, road};

fn along(course: Course) -> Road {
    road(|settings| settings.course = course)
}

fn rings(road: &Road) -> Vec<Ring> {
    road.path().rings().copied().collect()
}

fn quarter_turn(segments: i64) -> Road {
    let course = Course {
        bend_degrees: DVec3::Y * 90.0,
        segments,
        ..Course::default()
    };
    along(course)
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn every_reference_skeleton_is_met() {
    let folder = std::env::var("BACKROADS_REFERENCE_DATA").unwrap();
    let text = std::fs::read_to_string(format!("{folder}/roads/skeletons.json")).unwrap();
    let file: Value = serde_json::from_str(&text).unwrap();
    let vector = |value: &Value| DVec3::from([0, 1, 2].map(|axis| value[axis].as_f64().unwrap()));
    let cases = file["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 12);
    for case in cases {
        let course = Course {
            length_m: case["length"].as_f64().unwrap(),
            end_height_m: case["end_height"].as_f64().unwrap(),
            bend_degrees: vector(&case["bend_radians"]).map(f64::to_degrees),
            segments: case["segments"].as_i64().unwrap(),
            ..Course::default()
        };
        let skeleton = along(course);
        for (row, index) in case["indices"].as_array().unwrap().iter().enumerate() {
            let ring = rings(&skeleton)[index.as_u64().unwrap() as usize];
            assert_near(ring.position_m, vector(&case["positions"][row]), 1e-9);
            let angles_rad = vector(&case["postures"][row]);
            let posture = DMat3::from_rotation_y(angles_rad.y)
                * DMat3::from_rotation_x(angles_rad.x)
                * DMat3::from_rotation_z(angles_rad.z);
            assert!(ring.pose().matrix3.abs_diff_eq(posture, 1e-9));
        }
        let end = rings(&skeleton).last().unwrap().pose().matrix3;
        for (column, axis) in ["x", "y", "z"].into_iter().enumerate() {
            assert_near(end.col(column), vector(&case["end_axes"][axis]), 1e-9);
        }
    }
}

#[test]
fn a_quarter_turn_ends_where_its_chords_lead() {
    for (segments, reach_m) in [(1, 2.828427), (12, 2.548298)] {
        let end = rings(&quarter_turn(segments))[segments as usize];
        assert_near(end.position_m, DVec3::new(reach_m, 0.0, reach_m), 1e-5);
        assert_near(end.forward(), DVec3::X, 1e-12);
    }
}

#[test]
fn four_quarter_turns_close_a_ring() {
    let end = rings(&quarter_turn(12))[12].pose();
    assert!((end * end * end * end).abs_diff_eq(glam::DAffine3::IDENTITY, 1e-12));
}

#[test]
fn end_offset_shears_without_turning() {
    let course = Course {
        end_offset_m: 2.0,
        segments: 4,
        ..Course::default()
    };
    let skeleton = along(course);
    let rings = rings(&skeleton);
    assert_near(rings[2].position_m, DVec3::new(1.0, 0.0, 2.0), 1e-12);
    assert_near(rings[4].position_m, DVec3::new(2.0, 0.0, 4.0), 1e-12);
    assert_near(rings[4].forward(), DVec3::Z, 1e-12);
}

#[test]
fn a_turn_that_drops_ends_level() {
    let course = Course {
        bend_degrees: DVec3::Y * 90.0,
        end_height_m: -1.0,
        segments: 12,
        ..Course::default()
    };
    let end = rings(&along(course))[12];
    assert_near(end.rotation * DVec3::Y, DVec3::Y, 1e-12);
    assert!((end.position_m.y + 1.0).abs() < 1e-12);
}

#[test]
fn a_pose_lies_between_its_rings_and_stops_at_the_ends() {
    let skeleton = quarter_turn(1);
    let diagonal = DVec3::new(1.0, 0.0, 1.0).normalize();
    let middle = skeleton.path().ring_at(2.0).pose();
    assert_near(middle.translation, diagonal * 2.0, 1e-12);
    assert_near(middle.z_axis, diagonal, 1e-9);
    assert_near(
        skeleton.path().ring_at(-1.0).pose().translation,
        DVec3::ZERO,
        0.0,
    );
    let past_the_end = skeleton.path().ring_at(f64::INFINITY).pose();
    assert_near(past_the_end.translation, diagonal * 4.0, 1e-12);
}
