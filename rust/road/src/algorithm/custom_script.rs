//! Custom Script: the user's own mesh, checked and completed.

use backroads_base::MeshData;
use glam::{DQuat, DVec3, Vec2, Vec3, Vec4};

use crate::settings::{MAX_SIZE_M, MIN_SIZE_M};
use crate::{MeshPiece, MeshSurface, Ring, RoadPart};

/// Why a sub-mesh cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SubMeshError {
    /// A list, named first, has neither one entry for each vertex nor none.
    #[error("it has {1} {0} for {2} vertices; give one for each, or none")]
    Count(&'static str, usize, usize),
    /// The indices end within a triangle.
    #[error("it has {0} triangle indices, which is not a multiple of 3")]
    PartTriangle(usize),
    /// An index names no vertex.
    #[error("triangle index {0} is out of range for its {1} vertices")]
    OutOfRange(i64, usize),
    /// An entry of the named list is NaN, infinite or huge.
    #[error("entry {1} of its {0} is not finite, or is over a million")]
    NotFinite(&'static str, usize),
}

/// The triangles of one material, fit to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct SubMesh(MeshData);

impl SubMesh {
    /// Clockwise is the front. Empty `uvs` are zero, and empty or zero `normals` are computed.
    pub fn new(
        positions_m: Vec<Vec3>,
        mut uvs: Vec<Vec2>,
        mut normals: Vec<Vec3>,
        indices: &[i64],
    ) -> Result<Self, SubMeshError> {
        let count = positions_m.len();
        for (name, given) in [("uvs", uvs.len()), ("normals", normals.len())] {
            if given != 0 && given != count {
                return Err(SubMeshError::Count(name, given, count));
            }
        }
        check_finite("vertices", positions_m.iter().copied())?;
        check_finite("uvs", uvs.iter().map(|uv| uv.extend(0.0)))?;
        check_finite("normals", normals.iter().copied())?;
        if !indices.len().is_multiple_of(3) {
            return Err(SubMeshError::PartTriangle(indices.len()));
        }
        if let Some(&index) = indices
            .iter()
            .find(|index| !(0..count as i64).contains(index))
        {
            return Err(SubMeshError::OutOfRange(index, count));
        }
        uvs.resize(count, Vec2::ZERO);
        normals.resize(count, Vec3::ZERO);
        let mut mesh = MeshData {
            positions_m,
            normals,
            uvs,
            indices: indices.iter().map(|&index| index as u32).collect(),
        };
        let fronts = sum_at_vertices(&mesh, |[a, b, c], _| (c - a).cross(b - a));
        for (normal, front) in mesh.normals.iter_mut().zip(fronts) {
            *normal = normal.normalize_or(front.normalize_or(Vec3::Y));
        }
        Ok(Self(mesh))
    }

    fn tangents(&self) -> Vec<Vec4> {
        // The direction in which one texture coordinate grows while the other stays.
        let gradients = |other: usize, sign: f32| {
            sum_at_vertices(&self.0, |[a, b, c], [at_a, at_b, at_c]| {
                let (to_b, to_c) = (at_b - at_a, at_c - at_a);
                let way = (b - a) * to_c[other] - (c - a) * to_b[other];
                way * sign * to_b.perp_dot(to_c).signum()
            })
        };
        let frames = gradients(1, 1.0).into_iter().zip(gradients(0, -1.0));
        let tangents = frames
            .zip(&self.0.normals)
            .map(|((along_u, along_v), &normal)| {
                let flat = along_u.reject_from_normalized(normal);
                let tangent = flat.normalize_or(normal.any_orthonormal_vector());
                tangent.extend(tangent.cross(normal).dot(along_v).signum())
            });
        tangents.collect()
    }
}

fn check_finite(
    name: &'static str,
    mut values: impl Iterator<Item = Vec3>,
) -> Result<(), SubMeshError> {
    let bad = values.position(|value| !value.abs().cmple(Vec3::splat(MAX_SIZE_M as f32)).all());
    bad.map_or(Ok(()), |index| Err(SubMeshError::NotFinite(name, index)))
}

/// For each vertex, the sum of `of_triangle` over the triangles that use it.
fn sum_at_vertices(
    mesh: &MeshData,
    of_triangle: impl Fn([Vec3; 3], [Vec2; 3]) -> Vec3,
) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions_m.len()];
    for (corners_m, indices) in mesh.triangles().zip(mesh.indices.as_chunks::<3>().0) {
        let value = of_triangle(corners_m, indices.map(|index| mesh.uvs[index as usize]));
        for &index in indices {
            sums[index as usize] += value;
        }
    }
    sums
}

pub fn piece(sub_meshes: &[SubMesh]) -> MeshPiece {
    let [start, end] = ends(sub_meshes);
    let layout_m = |at_m: &Vec3| Vec4::new(at_m.x, start.scale as f32 / 2.0, at_m.z, end.v as f32);
    let drawn = sub_meshes
        .iter()
        .enumerate()
        .filter(|(_, sub_mesh)| !sub_mesh.0.indices.is_empty());
    let surfaces = drawn.map(|(number, sub_mesh)| MeshSurface {
        part: RoadPart::Custom(number),
        mesh: sub_mesh.0.clone(),
        tangents: sub_mesh.tangents(),
        layout_m: sub_mesh.0.positions_m.iter().map(layout_m).collect(),
        stand_in_m: Vec::new(),
    });
    MeshPiece {
        anchor_m: DVec3::ZERO,
        surfaces: surfaces.collect(),
    }
}

/// A straight line along +Z, as far as the mesh reaches.
pub fn rings(sub_meshes: &[SubMesh]) -> Vec<Ring> {
    ends(sub_meshes).to_vec()
}

fn ends(sub_meshes: &[SubMesh]) -> [Ring; 2] {
    let vertices_m = sub_meshes
        .iter()
        .flat_map(|sub_mesh| &sub_mesh.0.positions_m);
    let reach_m = vertices_m.fold(DVec3::splat(MIN_SIZE_M), |reach_m, at_m| {
        reach_m.max(at_m.with_x(at_m.x.abs()).as_dvec3())
    });
    [0.0, 1.0].map(|progress| Ring {
        position_m: DVec3::Z * reach_m.z * progress,
        rotation: DQuat::IDENTITY,
        scale: 2.0 * reach_m.x,
        progress,
        v: reach_m.z * progress,
        is_bridge: false,
        insets: Default::default(),
    })
}
