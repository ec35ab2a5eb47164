//! A chunk as the bytes that a GPU reads, so that the main thread has only to hand them on.

use backroads_base::streams;
use glam::{Vec2, Vec3};

use crate::ChunkShape;

/// A [`ChunkShape`], packed.
pub struct ChunkStreams {
    /// How many vertices it has.
    pub vertex_count: usize,
    /// Every position, and then every normal with its tangent.
    pub vertices: Vec<u8>,
    /// The same for the shape that it morphs from.
    pub parent_vertices: Vec<u8>,
    /// Every texture coordinate.
    pub uvs: Vec<u8>,
    /// The least and greatest corners of the box that holds both shapes.
    pub bounds_m: [Vec3; 2],
    /// As [`ChunkShape::lowest_m`].
    pub lowest_m: f64,
}

impl ChunkShape {
    /// Packs it for the GPU.
    pub fn streams(&self) -> ChunkStreams {
        let vertex_count = self.positions_m.len();
        let vertices = |positions_m, normals: &[Vec3]| {
            let mut bytes = vec![0; 20 * vertex_count];
            let frames = streams::write_positions(positions_m, &mut bytes);
            streams::write_ground_frames(normals, frames);
            bytes
        };
        let mut uvs = vec![0; 8 * vertex_count];
        for (slot, uv) in uvs.as_chunks_mut::<8>().0.iter_mut().zip(&self.uvs) {
            streams::write_floats(&uv.to_array(), slot);
        }
        // The two shapes differ only in height.
        let pairs_m = self.positions_m.iter().zip(&self.parent_positions_m);
        let heights_m = pairs_m.map(|(own_m, parent_m)| Vec2::new(own_m.y, parent_m.y));
        let [low_m, high_m] = heights_m
            .fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |span_m, y_m| {
                [span_m[0].min(y_m), span_m[1].max(y_m)]
            });
        ChunkStreams {
            vertex_count,
            vertices: vertices(&self.positions_m, &self.normals),
            parent_vertices: vertices(&self.parent_positions_m, &self.parent_normals),
            uvs,
            bounds_m: [
                self.positions_m[0].with_y(low_m.min_element()),
                self.positions_m[vertex_count - 1].with_y(high_m.max_element()),
            ],
            lowest_m: self.lowest_m,
        }
    }
}
