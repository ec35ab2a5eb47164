//! The other six algorithms.

use backroads_road::{
    Algorithm, Edge, Road, RoadMesh, RoadPart, RoadSettings, ShapeWarning, SubMesh, SubMeshError,
    VertexGroup,
};
use glam::{DVec2, DVec3, Vec2, Vec3};

use crate::support::*;

#[test]
fn a_wood_board_neither_tapers_nor_hollows() {
    let board = solid(Algorithm::WoodBoard, |board| {
        (board.width_m, board.end_width_m, board.concave_m) = (2.0, 9.0, 0.5);
    });
    assert_close(volume_m3(&board), 8.0, 1e-5);
    assert_eq!(triangles(&board).len(), 12);
}

#[test]
fn a_corner_is_a_cube_that_starts_at_the_origin() {
    let corner = solid(Algorithm::Corner, |_| {});
    let expected_m = [DVec3::new(-0.5, -1.0, 0.0), DVec3::new(0.5, 0.0, 1.0)];
    assert_eq!(bounds_m(&triangles(&corner)), expected_m);
    assert_close(volume_m3(&corner), 1.0, 1e-5);
    let uncapped = solid(Algorithm::Corner, |corner| corner.create_cap = false);
    assert_eq!(triangles(&uncapped).len(), 8);
}

#[test]
fn a_hollow_corner_meets_a_hollow_road_at_its_open_edges() {
    let corner = solid(Algorithm::Corner, |corner| corner.concave_m = 0.1);
    for (x_m, z_m) in [(0.0, 0.5), (0.0, 0.0), (0.5, 0.5)] {
        assert_close(height_m(&corner, x_m, z_m), -0.1, 1e-5);
    }
    let road = solid(Algorithm::Road, |road| road.concave_m = 0.1);
    for along_m in [-0.4, -0.2, 0.0, 0.1, 0.3] {
        assert_close(height_m(&corner, -0.5, 0.5 + along_m), 0.0, 1e-5);
        assert_close(height_m(&corner, along_m, 1.0), 0.0, 1e-5);
        let of_road_m = height_m(&road, along_m, 0.0);
        assert_close(height_m(&corner, along_m, 0.0), of_road_m, 1e-5);
        assert_close(height_m(&corner, 0.5, 0.5 + along_m), of_road_m, 1e-5);
    }
}

#[test]
fn a_corners_path_leaves_by_an_open_edge() {
    for (exit, end_m, heading) in [
        (Edge::PositiveX, DVec3::new(4.0, 0.0, 4.0), DVec3::X),
        (Edge::NegativeX, DVec3::new(-4.0, 0.0, 4.0), DVec3::NEG_X),
        (Edge::PositiveZ, DVec3::new(0.0, 0.0, 8.0), DVec3::Z),
    ] {
        let open_edges = Edge::NegativeZ as u32 | exit as u32;
        let change =
            |corner: &mut RoadSettings| (corner.size_m, corner.open_edges) = (8.0, open_edges);
        let [_, end] = Road::new(settings(Algorithm::Corner, change))
            .unwrap()
            .path()
            .ends();
        assert_near(end.position_m, end_m, 1e-9);
        assert_near(end.forward(), heading, 1e-9);
    }
}

#[test]
fn rails_are_two_octagonal_bars() {
    let rails = solid(Algorithm::Rail, |_| {});
    let [least_m, greatest_m] = bounds_m(&triangles(&rails));
    assert_near(least_m, DVec3::new(-0.44, -0.06, 0.0), 1e-5);
    assert_near(greatest_m, DVec3::new(0.44, 0.06, 4.0), 1e-5);
    assert_close(volume_m3(&rails), 0.081459, 1e-5);
}

#[test]
fn a_square_rail_turned_by_45_degrees_has_a_flat_top() {
    let rails = solid(Algorithm::Rail, |rail| {
        (rail.rotation_segments, rail.rotation_offset_degrees) = (4, 45.0)
    });
    for x_m in [0.35, 0.41] {
        assert_close(height_m(&rails, x_m, 2.0), 0.06 / 2f64.sqrt(), 1e-6);
    }
}

#[test]
fn a_tube_and_a_half_pipe_have_their_volumes() {
    assert_close(volume_m3(&solid(Algorithm::Tube, |_| {})), 0.581679, 1e-5);
    let half_pipe = solid(Algorithm::Tube, |tube| tube.slice_degrees.y = 180.0);
    assert_close(volume_m3(&half_pipe), 0.296537, 1e-5);
    assert_close(bounds_m(&triangles(&half_pipe))[1].y, 0.0, 1e-9);
    assert_close(height_m(&half_pipe, 0.0, 2.0), -0.45, 1e-6);
}

#[test]
fn a_tubes_normals_point_from_its_axis_across_its_seam_too() {
    let tube = solid(Algorithm::Tube, |_| {});
    let mesh = &tube.pieces[0].surfaces[0].mesh;
    for (position_m, normal) in mesh.positions_m.iter().zip(&mesh.normals) {
        let (outward, radius_m) = position_m.with_z(0.0).normalize_and_length();
        assert!(normal.abs_diff_eq(outward * (radius_m - 0.475).signum(), 1e-6));
    }
}

#[test]
fn a_shape_with_no_area_warns_and_builds_nothing() {
    type Change = fn(&mut RoadSettings);
    let cases: [(_, Change, _); 5] = [
        (
            Algorithm::Tube,
            |tube| tube.rotation_segments = 2,
            ShapeWarning::TooFewSides,
        ),
        (
            Algorithm::Tube,
            |tube| tube.slice_degrees.y = 0.0,
            ShapeWarning::EmptySlice,
        ),
        (
            Algorithm::Rail,
            |rail| rail.rotation_segments = 2,
            ShapeWarning::TooFewSides,
        ),
        (
            Algorithm::Rail,
            |rail| rail.offsets_m.clear(),
            ShapeWarning::NoRails,
        ),
        (Algorithm::CustomVertices, |_| {}, ShapeWarning::NoGroups),
    ];
    for (algorithm, change, warning) in cases {
        let built = solid(algorithm, change);
        assert_eq!((built.pieces, built.warnings), (vec![], vec![warning]));
    }
    let rod = solid(Algorithm::Tube, |tube| tube.thickness_m = 2.0);
    assert!(is_closed(&rod) && rod.warnings == [ShapeWarning::WallTooThick]);
}

fn group(vertices_m: &[(f64, f64)], uvs: &[f64]) -> VertexGroup {
    VertexGroup {
        vertices_m: vertices_m.iter().copied().map(DVec2::from).collect(),
        uvs: uvs.to_vec(),
        is_smooth: false,
    }
}

fn sweep(groups: &[VertexGroup]) -> RoadMesh {
    solid(Algorithm::CustomVertices, |custom| {
        custom.groups = groups.to_vec()
    })
}

#[test]
fn each_vertex_group_is_a_surface_with_its_own_uvs_and_no_cap() {
    let deck = group(&[(-1.0, 0.0), (1.0, 0.0)], &[0.25, 0.75]);
    let keel = group(&[(1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)], &[]);
    let built = sweep(&[deck, keel]);
    assert_eq!((triangles(&built).len(), built.warnings.len()), (6, 0));
    let [deck, keel] = &built.pieces[0].surfaces[..] else {
        panic!("not two surfaces")
    };
    assert_eq!(
        (deck.part, keel.part),
        (RoadPart::Custom(0), RoadPart::Custom(1))
    );
    assert_eq!(
        (deck.mesh.uvs[3], deck.mesh.normals[3]),
        (Vec2::new(0.75, 4.0), Vec3::Y)
    );
    assert_eq!(keel.mesh.uvs[1], Vec2::new(0.5, 0.0));
}

#[test]
fn a_smooth_group_shares_normals_but_at_a_repeated_vertex() {
    let roof = |vertices_m| VertexGroup {
        is_smooth: true,
        ..group(vertices_m, &[])
    };
    let ridge_normal = |vertices_m| {
        sweep(&[roof(vertices_m)]).pieces[0].surfaces[0]
            .mesh
            .normals[1]
    };
    assert!(ridge_normal(&[(-1.0, 0.0), (0.0, 1.0), (1.0, 0.0)]).abs_diff_eq(Vec3::Y, 1e-6));
    let sharp = ridge_normal(&[(-1.0, 0.0), (0.0, 1.0), (0.0, 1.0), (1.0, 0.0)]);
    assert!(sharp.abs_diff_eq(Vec3::new(-1.0, 1.0, 0.0).normalize(), 1e-6));
}

#[test]
fn a_faulty_vertex_group_is_named() {
    let triangle_m = [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0)];
    for (faulty, warning) in [
        (group(&triangle_m[..3], &[]), ShapeWarning::OpenGroup(1)),
        (
            group(&triangle_m, &[0.0, 0.5, 0.5, 1.0]),
            ShapeWarning::SharedUv {
                group: 1,
                vertex: 2,
            },
        ),
        (group(&triangle_m, &[0.0]), ShapeWarning::UvCount(1)),
        (group(&triangle_m[..1], &[]), ShapeWarning::EmptyGroup(1)),
    ] {
        assert_eq!(
            sweep(&[group(&triangle_m, &[]), faulty]).warnings,
            [warning]
        );
    }
}

const FLOOR_M: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Z];

#[test]
fn a_scripts_clockwise_triangle_gets_an_upward_normal_and_a_tangent_along_u() {
    let uvs = vec![Vec2::ZERO, Vec2::X, Vec2::Y];
    let mut road = Road::new(RoadSettings::new(Algorithm::CustomScript)).unwrap();
    road.set_sub_meshes(vec![
        SubMesh::new(FLOOR_M.into(), uvs, vec![], &[0, 1, 2]).unwrap(),
    ]);
    let surface = &road.build().pieces[0].surfaces[0];
    assert_eq!(surface.mesh.normals, [Vec3::Y; 3]);
    assert_eq!(surface.tangents, [Vec3::X.extend(1.0); 3]);
    assert_eq!(road.path().ends()[1].position_m, DVec3::Z);
}

#[test]
fn a_scripts_bad_sub_mesh_is_refused_with_its_cause() {
    let refusal = |normals: &[Vec3], indices: &[i64]| {
        SubMesh::new(FLOOR_M.into(), vec![], normals.to_vec(), indices).unwrap_err()
    };
    assert_eq!(refusal(&[], &[0, 1, 3]), SubMeshError::OutOfRange(3, 3));
    assert_eq!(refusal(&[], &[0, 1, -1]), SubMeshError::OutOfRange(-1, 3));
    assert_eq!(refusal(&[], &[0, 1]), SubMeshError::PartTriangle(2));
    assert_eq!(
        refusal(&[Vec3::Y], &[]),
        SubMeshError::Count("normals", 1, 3)
    );
    assert_eq!(
        refusal(&[Vec3::Y, Vec3::NAN, Vec3::Y], &[]),
        SubMeshError::NotFinite("normals", 1)
    );
}
