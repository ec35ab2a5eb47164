//! A mesh's arrays, as a renderer takes them.

use glam::Vec3;

/// How a surface's vertices join up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Primitive {
    /// Each three corners are a triangle, clockwise from the front.
    #[default]
    Triangles,
    /// Each corner makes a triangle with the two before it.
    TriangleStrip,
    /// Points or lines, which have no area.
    Arealess,
}

/// One blend shape of a surface.
#[derive(Clone, Debug, Default)]
pub struct BlendShape {
    /// One for each vertex.
    pub positions_m: Vec<Vec3>,
    /// One for each vertex, or none.
    pub normals: Vec<Vec3>,
}

/// One surface of a mesh, at rest.
#[derive(Clone, Debug, Default)]
pub struct MeshSurface {
    /// How its vertices join up.
    pub primitive: Primitive,
    /// Its vertices, in the mesh's space.
    pub positions_m: Vec<Vec3>,
    /// One for each vertex. With none, they are worked out from the triangles.
    pub normals: Vec<Vec3>,
    /// Its corners. With none, each vertex is one.
    pub indices: Vec<u32>,
    /// Four or eight of the skin's binds for each vertex. With none, the surface is rigid.
    pub binds: Vec<u32>,
    /// One for each of `binds`.
    pub weights: Vec<f32>,
    /// Its blend shapes, in the mesh's order.
    pub shapes: Vec<BlendShape>,
}

/// Why a mesh cannot be sampled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    /// There is nothing in it.
    #[error("the mesh has no vertices")]
    Empty,
    /// An array is too long or too short.
    #[error("the {array} of surface {surface} do not match its number of vertices")]
    Length {
        /// The surface's number.
        surface: usize,
        /// The array's name.
        array: &'static str,
    },
    /// A corner is not a vertex.
    #[error("surface {surface} has the index {index}, but only {vertex_count} vertices")]
    Index {
        /// The surface's number.
        surface: usize,
        /// The corner's value.
        index: u32,
        /// The vertices in that surface.
        vertex_count: usize,
    },
}

impl MeshSurface {
    pub(crate) fn check(&self, surface: usize) -> Result<(), MeshError> {
        let vertex_count = self.positions_m.len();
        let fits = |length: usize| length == 0 || length == vertex_count;
        let shape_fits = |shape: &BlendShape| {
            shape.positions_m.len() == vertex_count && fits(shape.normals.len())
        };
        let bind_counts = [0, 4 * vertex_count, 8 * vertex_count];
        let arrays = [
            ("normals", fits(self.normals.len())),
            ("bones", bind_counts.contains(&self.binds.len())),
            ("weights", self.weights.len() == self.binds.len()),
            ("blend shapes", self.shapes.iter().all(shape_fits)),
        ];
        if let Some(&(array, _)) = arrays.iter().find(|(_, fits)| !fits) {
            return Err(MeshError::Length { surface, array });
        }
        match self.indices.iter().max() {
            Some(&index) if index as usize >= vertex_count => Err(MeshError::Index {
                surface,
                index,
                vertex_count,
            }),
            _ => Ok(()),
        }
    }

    /// Clockwise from the front.
    pub(crate) fn triangles(&self) -> Vec<[u32; 3]> {
        let corners = match self.indices.is_empty() {
            true => (0..self.positions_m.len() as u32).collect(),
            false => self.indices.clone(),
        };
        match self.primitive {
            Primitive::Triangles => corners.as_chunks().0.to_vec(),
            Primitive::TriangleStrip => (corners.array_windows().enumerate())
                .map(|(step, &[a, b, c])| if step % 2 == 0 { [a, b, c] } else { [b, a, c] })
                .collect(),
            Primitive::Arealess => Vec::new(),
        }
    }

    /// Its own normals, or else the mean of the triangles round each vertex, by area.
    pub(crate) fn rest_normals(&self) -> Vec<Vec3> {
        if !self.normals.is_empty() {
            return self.normals.clone();
        }
        let mut sums = vec![Vec3::ZERO; self.positions_m.len()];
        for triangle in self.triangles() {
            let [a, b, c] = triangle.map(|corner| self.positions_m[corner as usize]);
            for corner in triangle {
                sums[corner as usize] += (c - a).cross(b - a);
            }
        }
        sums.into_iter().map(Vec3::normalize_or_zero).collect()
    }
}
