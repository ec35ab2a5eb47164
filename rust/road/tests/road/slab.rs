//! The solids of the Road algorithm.

use backroads_road::{Algorithm, RoadMesh, RoadPart, RoadSettings, ShapeWarning};
use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::support::*;

fn build(change: impl FnOnce(&mut RoadSettings)) -> RoadMesh {
    solid(Algorithm::Road, change)
}

#[test]
fn the_default_road_is_a_box_of_twelve_triangles() {
    let solid = build(|_| {});
    let corners = triangles(&solid).concat();
    let bound = |pick: fn(DVec3, DVec3) -> DVec3| corners.iter().copied().reduce(pick).unwrap();
    assert_eq!(bound(DVec3::min), DVec3::new(-0.5, -1.0, 0.0));
    assert_eq!(bound(DVec3::max), DVec3::new(0.5, 0.0, 4.0));
    assert!((volume_m3(&solid) - 4.0).abs() < 1e-5);
    assert_eq!(triangles(&solid).len(), 12);
    assert!(is_closed(&solid) && solid.warnings.is_empty());
}

#[test]
fn without_caps_it_is_an_open_tube_of_eight() {
    let solid = build(|road| road.create_cap = false);
    assert_eq!(triangles(&solid).len(), 8);
    assert!(!is_closed(&solid));
}

#[test]
fn a_taper_to_three_metres_doubles_the_volume() {
    assert!((volume_m3(&build(|road| road.end_width_m = 3.0)) - 8.0).abs() < 1e-5);
}

#[test]
fn a_hollow_is_a_parabola_in_eight_strips() {
    let solid = build(|road| (road.concave_m, road.end_concave_m) = (0.1, 0.1));
    assert!((volume_m3(&solid) - 3.7375).abs() < 1e-5);
    let top = &solid.pieces[0].surfaces[0].mesh.positions_m;
    let centre: Vec<_> = top.iter().filter(|vertex| vertex.x == 0.0).collect();
    assert_eq!(
        centre,
        [&Vec3::new(0.0, -0.1, 0.0), &Vec3::new(0.0, -0.1, 4.0)]
    );
}

#[test]
fn v_follows_the_slope_only_with_precise_uv_length() {
    for (is_precise, end_v) in [(false, 4.0), (true, 5.0)] {
        let solid = build(|road| {
            road.course.end_height_m = 3.0;
            road.course.precise_uv_length = is_precise;
        });
        let top = &solid.pieces[0].surfaces[0].mesh;
        assert_eq!(top.uvs[3], Vec2::new(1.0, end_v));
        assert!(top.normals[3].abs_diff_eq(Vec3::new(0.0, 0.8, -0.6), 1e-6));
    }
}

#[test]
fn uvs_are_swapped_before_they_are_offset() {
    let solid = build(|road| {
        road.uv.rotate_main = true;
        road.uv.main_offset = DVec2::new(0.25, 0.5);
        road.uv.sides_offset = 2.0;
    });
    let piece = &solid.pieces[0];
    assert_eq!(piece.surfaces[0].mesh.uvs[3], Vec2::new(4.25, 1.5));
    assert_eq!(piece.surfaces[0].tangents[3], Vec3::Z.extend(-1.0));
    assert_eq!(piece.surfaces[1].mesh.uvs[3], Vec2::new(1.0, 6.0));
}

#[test]
fn a_bend_tighter_than_the_road_is_pinched_and_no_triangle_flips() {
    for turn_degrees in [90.0, -90.0] {
        let solid = build(|road| {
            (road.width_m, road.end_width_m) = (8.0, 8.0);
            road.course.length_m = 3.0 * std::f64::consts::FRAC_PI_2;
            road.course.bend_degrees.y = turn_degrees;
            road.course.segments = 12;
        });
        assert_eq!(solid.warnings, [ShapeWarning::Pinched]);
        let mut top = triangles_of(&solid, RoadPart::Main).into_iter();
        assert!(top.all(|corners| front(corners).y > 0.0));
        assert!(is_closed(&solid));
    }
}

#[test]
fn a_twist_leaves_no_ridge_over_five_millimetres() {
    let solid = build(|road| {
        (road.width_m, road.end_width_m) = (8.0, 8.0);
        road.course.length_m = 40.0;
        road.course.bend_degrees.z = 10.0;
        road.course.segments = 10;
    });
    let top: Vec<_> = solid.pieces[0].surfaces[0].mesh.triangles().collect();
    for [[a, b, c], [_, d, _]] in top.as_chunks::<2>().0.iter().copied() {
        let ridge_m = (b.midpoint(c) - (a + b + c + d) / 4.0).y.abs();
        assert!(ridge_m < 0.005, "{ridge_m}");
    }
}

#[test]
fn the_normals_at_the_ends_of_a_dip_are_those_of_its_rings() {
    let solid = build(|road| {
        road.course.length_m = 20.0;
        road.course.bend_degrees.x = -90.0;
        road.course.segments = 4;
    });
    let normals = &solid.pieces[0].surfaces[0].mesh.normals;
    assert!(normals[0].abs_diff_eq(Vec3::Y, 1e-6));
    assert!(normals[9].abs_diff_eq(Vec3::NEG_Z, 1e-6));
}

#[test]
fn a_long_road_is_cut_into_pieces_that_meet() {
    let solid = build(|road| {
        road.course.length_m = 20_000.0;
        road.course.bend_degrees.y = 70.0;
        road.course.segments = 256;
    });
    assert!(solid.pieces.len() > 30 && is_closed(&solid));
    for pair in solid.pieces.windows(2) {
        let end_m = pair[0].surfaces[0]
            .mesh
            .positions_m
            .last()
            .unwrap()
            .as_dvec3();
        let start_m = pair[1].surfaces[0].mesh.positions_m[1].as_dvec3();
        assert!(end_m.length() < 600.0);
        assert_eq!(end_m + pair[0].anchor_m, start_m + pair[1].anchor_m);
    }
    assert!((volume_m3(&solid) / 20_000.0 - 1.0).abs() < 1e-2);
}

#[test]
fn odd_shapes_are_built_with_a_warning() {
    let mixed = build(|road| road.course.bend_degrees = DVec3::new(10.0, 10.0, 0.0));
    assert_eq!(mixed.warnings, [ShapeWarning::MixedBend]);
    let folded = build(|road| road.course.bend_degrees.y = 270.0);
    assert_eq!(folded.warnings, [ShapeWarning::DoublesBack]);
    let hollow = build(|road| road.end_concave_m = 1.0);
    assert_eq!(hollow.warnings, [ShapeWarning::HollowedThrough]);
}

#[test]
fn one_segment_of_a_thousand_kilometres_is_cut_into_pieces_too() {
    let solid = build(|road| road.course.length_m = 1e6);
    let corners_m = solid
        .pieces
        .iter()
        .flat_map(|piece| piece.triangles().flatten());
    assert!(corners_m.map(Vec3::length).fold(0.0, f32::max) < 1100.0);
    assert!(is_closed(&solid));
    assert_close(volume_m3(&solid), 1e6, 1.0);
}

#[test]
fn a_real_road_has_its_shoulders_kerbs_and_rails_outside_its_width() {
    let solid = build(|road| {
        (road.width_m, road.end_width_m, road.shoulder_width_m) = (7.0, 7.0, 1.5);
        (road.use_kerbs, road.use_guard_rails) = (true, true);
        road.course.length_m = 40.0;
    });
    for (part, reach_m, top_m) in [
        (RoadPart::Main, 3.5, 0.0),
        (RoadPart::Shoulder, 5.0, 0.0),
        (RoadPart::Kerb, 5.3, 0.12),
        (RoadPart::GuardRail, 5.4, 0.75),
    ] {
        let [least_m, greatest_m] = bounds_m(&triangles_of(&solid, part));
        assert_near(greatest_m, DVec3::new(reach_m, top_m, 40.0), 1e-5);
        assert_close(least_m.x, -reach_m, 1e-5);
    }
    assert!(is_closed(&solid) && solid.warnings.is_empty());
}

#[test]
fn a_guard_rail_collides_as_an_upright_wall_that_faces_out() {
    let solid = build(|road| {
        (road.width_m, road.end_width_m, road.use_guard_rails) = (7.0, 7.0, true);
        road.course.length_m = 40.0;
    });
    let mut surfaces = solid.pieces[0].surfaces.iter();
    let rail = surfaces.find(|it| it.part == RoadPart::GuardRail).unwrap();
    let corners_m: Vec<Vec3> = rail.collider_m().collect();
    let mut area_m2 = 0.0;
    for &[a, b, c] in corners_m.as_chunks().0 {
        let (normal, middle_m) = ((c - a).cross(b - a) / 2.0, (a + b + c) / 3.0);
        let inside_m = Vec3::new(3.5_f32.copysign(a.x), 0.5, 20.0);
        assert!(normal.y.abs() < 1e-5 && normal.dot(middle_m - inside_m) > 0.0);
        area_m2 += f64::from(normal.length());
    }
    assert_close(area_m2, 2.0 * 1.5 * 2.0 * (40.0 + 0.19), 1e-3);
    let top_m = corners_m.iter().map(|it| it.y).fold(0.0, f32::max);
    assert_close(top_m.into(), 1.31, 0.01);
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    type Change = fn(&mut RoadSettings);
    let changes: [(&str, Change); 14] = [
        ("length", |road| road.course.length_m = 0.0),
        ("length", |road| road.course.length_m = 1e300),
        ("segments", |road| road.course.segments = 0),
        ("segments", |road| road.course.segments = 257),
        ("bend_degrees", |road| road.course.bend_degrees.z = f64::NAN),
        ("end_height", |road| {
            road.course.end_height_m = f64::INFINITY
        }),
        ("end_width", |road| road.end_width_m = -1.0),
        ("thickness", |road| road.thickness_m = 0.0),
        ("concave", |road| road.concave_m = f64::NAN),
        ("radius", |road| road.radius_m = 0.0),
        ("rotation_segments", |road| road.rotation_segments = 129),
        ("rotation_offset", |road| {
            road.rotation_offset_degrees = 181.0
        }),
        ("offsets", |road| road.offsets_m[1].y = f64::NAN),
        ("slice", |road| road.slice_degrees.y = f64::NAN),
    ];
    let mut road = road(|_| {});
    for (name, change) in changes {
        let refusal = road.set_settings(settings(Algorithm::Road, change));
        assert_eq!(refusal.unwrap_err().name, name);
        assert_eq!(*road.settings(), RoadSettings::new(Algorithm::Road));
    }
}
