//! The geometry of marks.

use backroads_skid::marks::{MarkPoint, MarkQuad, MarkRing, MarkStyle, MarkTrack};
use glam::DVec3;

use crate::{point, quads_of};

fn mark(points: impl IntoIterator<Item = MarkPoint>) -> Vec<MarkQuad> {
    let (mut marks, mut track) = (MarkRing::new(1024), MarkTrack::default());
    for point in points {
        track.add_point(point, &mut marks, &MarkStyle::default());
    }
    track.end(&mut marks, &MarkStyle::default());
    quads_of(&marks)
}

fn length_m(quad: &MarkQuad) -> f64 {
    quad.edges[0].center_m.distance(quad.edges[1].center_m)
}

#[test]
fn a_mark_fades_in_holds_its_intensity_and_fades_out() {
    let quads = mark([point(5.0, 1.0), point(5.0, 3.0)]);
    let alphas = quads.iter().map(|quad| quad.edges.map(|edge| edge.alpha));
    assert!(alphas.eq([[0.0, 0.8], [0.8, 0.8], [0.8, 0.0]]));
    assert!(quads[0].corners_m()[0].distance(DVec3::new(4.9, 0.02, 0.7)) < 1e-6);
    assert!(quads[2].corners_m()[3].distance(DVec3::new(5.1, 0.02, 3.3)) < 1e-6);
    assert_eq!(quads[1].edges.map(|edge| edge.v), [0.0, 2.0]);
}

#[test]
fn a_lone_point_or_a_standing_tyre_draws_nothing() {
    assert!(mark([point(1.0, 1.0), point(1.0, 1.05), point(1.0, 1.0)]).is_empty());
}

#[test]
fn both_edges_lie_at_the_offset_on_a_bank_and_on_a_wall() {
    for normal in [DVec3::new(0.6, 0.8, 0.0), DVec3::X] {
        let quads = mark([0.0, 1.0, 2.0].map(|z_m| MarkPoint {
            normal,
            ..point(0.0, z_m)
        }));
        assert_eq!(quads.len(), 4);
        for corner_m in quads.iter().flat_map(MarkQuad::corners_m) {
            assert!((corner_m.dot(normal) - 0.02).abs() < 1e-6);
        }
    }
}

#[test]
fn a_mark_hugs_a_crest_of_20_m_radius_even_with_points_8_m_apart() {
    for spacing_m in [0.2, 0.93, 2.3, 8.0] {
        let quads = mark((-3..3).map(|step| {
            let angle_rad = f64::from(step) * spacing_m / 20.0;
            let normal = DVec3::new(0.0, angle_rad.cos(), angle_rad.sin());
            MarkPoint {
                position_m: normal * 20.0,
                normal,
                ..point(0.0, 0.0)
            }
        }));
        assert!(quads.len() >= 7);
        for [from, to] in quads.iter().map(|quad| quad.edges) {
            let height_m = from.center_m.midpoint(to.center_m).length() - 20.0;
            assert!(
                (0.005..0.025).contains(&height_m),
                "{spacing_m}: {height_m}"
            );
        }
    }
}

#[test]
fn a_jump_starts_a_new_mark() {
    let quads = mark([0.0, 1.0, 100.0, 101.0].map(|z_m| point(0.0, z_m)));
    assert_eq!(quads.len(), 6);
    assert!(quads.iter().all(|quad| length_m(quad) < 1.001));
}

#[test]
fn a_mark_that_reverses_does_not_twist() {
    for quad in mark([0.0, 1.0, 0.0].map(|z_m| point(0.0, z_m))) {
        let corners_m = quad.corners_m();
        for triangle in MarkQuad::INDICES.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| corners_m[triangle[corner] as usize]);
            assert!((c - a).cross(b - a).y > 0.0);
        }
    }
}

#[test]
fn no_mark_runs_on_from_one_that_was_cleared() {
    let (mut marks, mut track) = (MarkRing::new(64), MarkTrack::default());
    for z_m in [0.0, 1.0, 10.0, 11.0] {
        if z_m == 10.0 {
            marks.clear();
        }
        track.add_point(point(0.0, z_m), &mut marks, &MarkStyle::default());
    }
    let quads = quads_of(&marks);
    assert_eq!(quads.len(), 2);
    assert!(quads.iter().all(|quad| quad.edges[0].center_m.z > 9.0));
}
