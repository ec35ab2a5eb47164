//! A chunk's mesh and its seams.

use backroads_base::MeshData;
use backroads_terrain::layer::{HeightMap, Layer, NoiseLayer};
use backroads_terrain::{
    ChunkKey, ChunkLayout, ChunkShape, ChunkSizes, Fractal, Ground, HeightGrid, UV_PERIOD_M,
};
use glam::{DVec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use rayon::prelude::*;

use crate::{assert_near, cases, ground_of, height_map, rugged_layer, spread};

const SIDE: usize = 53;

fn key_at(layout: &ChunkLayout, point_m: DVec2, depth: u8) -> ChunkKey {
    let mut keys = std::iter::successors(layout.smallest_chunk_at(point_m), |key| key.parent());
    keys.find(|key| key.depth == depth).unwrap()
}

fn mesh_of(ground: &Ground, layout: &ChunkLayout, key: ChunkKey, has_skirt: bool) -> MeshData {
    let shape = ChunkShape::build(ground, layout, key);
    MeshData {
        positions_m: shape.positions_m,
        normals: shape.normals,
        uvs: shape.uvs,
        indices: ChunkShape::indices(layout, has_skirt),
    }
}

fn is_skirt(index: usize) -> bool {
    [index % SIDE, index / SIDE]
        .iter()
        .any(|&at| at == 0 || at == SIDE - 1)
}

/// The height at which a level draws a point, from its collider's triangles.
fn drawn_m(ground: &Ground, layout: &ChunkLayout, depth: u8, point_m: DVec2) -> f64 {
    let grid = HeightGrid::of_collider(ground, layout, key_at(layout, point_m, depth));
    grid.surface_at(point_m).0
}

fn small_layout(detail: i32) -> ChunkLayout {
    ChunkLayout::new(ChunkSizes {
        detail,
        ..ChunkSizes::default()
    })
    .unwrap()
}

#[test]
fn a_chunk_has_2809_vertices_and_5408_triangles_clockwise_from_above() {
    let (ground, layout) = (ground_of([rugged_layer()]), ChunkLayout::default());
    let key = key_at(&layout, DVec2::ONE, 16);
    let mesh = mesh_of(&ground, &layout, key, true);
    assert_eq!(
        [mesh.positions_m.len(), mesh.normals.len(), mesh.uvs.len()],
        [2809; 3]
    );
    let triangles = mesh.indices.chunks(3);
    let skirt = triangles.filter(|corners| corners.iter().any(|&at| is_skirt(at as usize)));
    assert_eq!((mesh.triangles().count(), skirt.count()), (5408, 408));
    assert!(
        mesh.triangles()
            .all(|[a, b, c]| (b - a).cross(c - a).y < 0.0)
    );
    assert_eq!(
        mesh_of(&ground, &layout, key, false).triangles().count(),
        5000
    );
}

#[test]
fn on_a_plane_every_normal_is_the_planes_and_the_skirt_is_one_quad_out_and_down() {
    let slope = HeightMap {
        range_m: [-1000.0, 1000.0],
        ..height_map(6, 800.0, |column, _| column * 13_107)
    };
    let (ground, layout) = (
        Ground::new(0, vec![Layer::HeightMap(slope)]).unwrap(),
        ChunkLayout::default(),
    );
    for depth in [16, 15] {
        let key = key_at(&layout, DVec2::ONE, depth);
        let mesh = mesh_of(&ground, &layout, key, true);
        let quad_m = layout.quad_m(depth);
        for (index, position_m) in mesh.positions_m.iter().enumerate() {
            assert!(mesh.normals[index].abs_diff_eq(Vec3::new(-0.447214, 0.894427, 0.0), 1e-6));
            let x_m = layout.centre_m(key).x + f64::from(position_m.x);
            assert_near(x_m, ((index % SIDE) as f64 - 1.0) * quad_m, 1e-4);
            let drop_m = if is_skirt(index) { quad_m } else { 0.0 };
            assert_near(position_m.y.into(), 0.5 * x_m - drop_m, 1e-3);
        }
    }
}

#[test]
fn neighbours_share_edge_heights_and_normals_to_the_bit_at_any_thread_count() {
    let (ground, layout) = (ground_of([rugged_layer()]), ChunkLayout::default());
    for depth in [16, 9] {
        let keys = key_at(&layout, DVec2::new(4.9e6, -4.9e6), depth - 1).children();
        let build_on = |thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count);
            let shapes = keys
                .par_iter()
                .map(|&key| ChunkShape::build(&ground, &layout, key));
            pool.build().unwrap().install(|| shapes.collect::<Vec<_>>())
        };
        let shapes = build_on(1);
        assert!(shapes == build_on(4));
        let vertex = |chunk: usize, column: usize, row: usize| {
            let (shape, index): (&ChunkShape, _) = (&shapes[chunk], row * SIDE + column);
            let own = (shape.positions_m[index].y, shape.normals[index]);
            (
                own,
                shape.parent_positions_m[index].y,
                shape.parent_normals[index],
            )
        };
        for along in 1..SIDE - 1 {
            assert_eq!(vertex(0, SIDE - 2, along), vertex(1, 1, along));
            assert_eq!(vertex(0, along, SIDE - 2), vertex(2, along, 1));
        }
    }
}

#[test]
fn a_collider_has_the_meshs_own_triangles() {
    let (ground, layout) = (ground_of([rugged_layer()]), ChunkLayout::default());
    let key = key_at(&layout, DVec2::new(-4.9e6, 1e3), 16);
    let grid = HeightGrid::of_collider(&ground, &layout, key);
    for [a, b, c] in mesh_of(&ground, &layout, key, false).triangles() {
        let inside_m = a.as_dvec3() * 0.2 + b.as_dvec3() * 0.3 + c.as_dvec3() * 0.5;
        let (height_m, normal) = grid.surface_at(layout.centre_m(key) + inside_m.xz());
        assert_near(height_m, inside_m.y, 1e-4);
        assert!(normal.abs_diff_eq((c - a).cross(b - a).normalize(), 1e-4));
    }
}

#[test]
fn uvs_are_true_metres_at_every_level_less_whole_periods() {
    let layout = ChunkLayout::default();
    for (point_m, depth) in spread(6, 9.8e6).zip([16, 16, 15, 14, 12, 11]) {
        let key = key_at(&layout, point_m, depth);
        let mesh = mesh_of(&Ground::default(), &layout, key, true);
        for (uv, position_m) in mesh.uvs.iter().zip(&mesh.positions_m) {
            let periods = (layout.centre_m(key) + (position_m.xz() - uv).as_dvec2()) / UV_PERIOD_M;
            assert_near(
                (periods - periods.round()).length() * UV_PERIOD_M,
                0.0,
                1e-3,
            );
        }
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn a_fully_morphed_chunk_lies_on_its_parents_triangles(
        x_m in -4e6..4e6, depth in 10u8..=16, detail in 2..9,
    ) {
        let (ground, layout) = (ground_of([rugged_layer()]), small_layout(detail));
        let key = key_at(&layout, DVec2::new(x_m, 0.3 * x_m), depth);
        let mut mesh = mesh_of(&ground, &layout, key, false);
        mesh.positions_m = ChunkShape::build(&ground, &layout, key).parent_positions_m;
        for corners_m in mesh.triangles() {
            let middle_m = corners_m.iter().sum::<Vec3>().as_dvec3() / 3.0;
            let point_m = layout.centre_m(key) + middle_m.xz();
            assert_near(middle_m.y, drawn_m(&ground, &layout, depth - 1, point_m), 1e-3);
        }
    }

    #[test]
    fn among_cliffs_a_skirt_ends_under_every_level_that_a_neighbour_can_have(
        x_m in -4e6..4e6, depth in 13u8..=16,
    ) {
        let cliffs = NoiseLayer {
            fractal: Fractal { persistence: 0.9, ..Fractal::smooth(400.0, 6) },
            ..rugged_layer()
        };
        let (ground, layout) = (ground_of([cliffs]), small_layout(8));
        let key = key_at(&layout, DVec2::new(x_m, 0.3 * x_m), depth);
        let positions_m = mesh_of(&ground, &layout, key, true).positions_m;
        for (first, stride) in [(0, 1), (0, 11), (10, 11), (110, 1)] {
            for quarter in 0..40 {
                let [from_m, to_m] = [0, 1].map(|next| positions_m[first + (quarter / 4 + next) * stride]);
                let hem_m = from_m.lerp(to_m, (quarter % 4) as f32 / 4.0).as_dvec3();
                for level in depth - 1..=(depth + 1).min(16) {
                    let point_m = layout.centre_m(key) + hem_m.xz();
                    prop_assert!(hem_m.y < drawn_m(&ground, &layout, level, point_m));
                }
            }
        }
    }
}
