//! A mesh that can be posed and measured.

use std::convert::identity;
use std::ops::Range;

use fearless_simd::Level;
use glam::{Affine3A, DAffine3, DMat3, Mat3A, Vec3, Vec3A};

use crate::blend_shapes::BlendShapeMixer;
use crate::influences::Influences;
use crate::kernel::{Skinning, unit};
use crate::{AreaSampler, BlendMode, MeshError, MeshSurface, SamplingError};

/// Everything that moves a mesh's vertices.
#[derive(Clone, Copy)]
pub struct SkinPose<'a> {
    /// For each of [`MeshSampler::used_binds`], its bone's pose in the skeleton times its bind
    /// pose.
    pub binds: &'a [Affine3A],
    /// One for each of [`MeshSampler::shape_count`].
    pub shape_weights: &'a [f32],
    /// From the mesh's space to the one that results are wanted in.
    pub placement: DAffine3,
}

/// Where a surface's vertices and triangles are among the mesh's.
struct SurfaceRange {
    first_vertex: usize,
    triangles: Range<usize>,
}

/// A mesh that can be posed and measured. Its vertices are those of each surface in turn.
pub struct MeshSampler {
    deformer: Deformer,
    surface_ranges: Vec<SurfaceRange>,
    triangles: Vec<[u32; 3]>,
    posed_positions_m: Vec<Vec3>,
    posed_normals: Vec<Vec3>,
    totals_m2: Vec<f64>,
}

impl MeshSampler {
    /// Checks the surfaces and packs them for skinning.
    pub fn new(surfaces: &[MeshSurface], mode: BlendMode) -> Result<Self, MeshError> {
        for (index, surface) in surfaces.iter().enumerate() {
            surface.check(index)?;
        }
        let influences = Influences::new(surfaces);
        let [mut positions_m, mut normals] =
            [influences.batches.len(); 2].map(BlendShapeMixer::new);
        let (mut surface_ranges, mut triangles) = (Vec::new(), Vec::new());
        let mut vertex_count = 0;
        for surface in surfaces {
            let places = &influences.places[vertex_count..][..surface.positions_m.len()];
            let shapes = surface.shapes.iter();
            let shaped_m = shapes.clone().map(|shape| &shape.positions_m[..]);
            positions_m.add_surface(places, &surface.positions_m, shaped_m, mode);
            let shaped = shapes.map(|shape| &shape.normals[..]);
            normals.add_surface(places, &surface.rest_normals(), shaped, mode);

            let first_triangle = triangles.len();
            let in_mesh = |triangle: [u32; 3]| triangle.map(|corner| corner + vertex_count as u32);
            triangles.extend(surface.triangles().into_iter().map(in_mesh));
            surface_ranges.push(SurfaceRange {
                first_vertex: vertex_count,
                triangles: first_triangle..triangles.len(),
            });
            vertex_count += surface.positions_m.len();
        }
        if vertex_count == 0 {
            return Err(MeshError::Empty);
        }
        Ok(Self {
            deformer: Deformer {
                palette: vec![Affine3A::IDENTITY; 1 + influences.used_binds.len()],
                level: Level::new(),
                influences,
                positions_m,
                normals,
            },
            surface_ranges,
            totals_m2: vec![0.0; triangles.len()],
            triangles,
            posed_positions_m: vec![Vec3::ZERO; vertex_count],
            posed_normals: vec![Vec3::ZERO; vertex_count],
        })
    }

    /// The vertices of all surfaces.
    pub fn vertex_count(&self) -> usize {
        self.posed_positions_m.len()
    }

    /// The number of blend shapes.
    pub fn shape_count(&self) -> usize {
        self.deformer.positions_m.shape_count()
    }

    /// The binds of the skin that have weight on some vertex.
    pub fn used_binds(&self) -> &[u32] {
        &self.deformer.influences.used_binds
    }

    /// The triangles of all surfaces, clockwise from the front.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The index of a surface's first vertex.
    pub fn first_vertex(&self, surface: i64) -> Result<usize, SamplingError> {
        Ok(self.range_of(surface)?.first_vertex)
    }

    /// Fills `positions_m` with the vertices in `selection`, or else with every vertex. `convert`
    /// makes the caller's own kind of vector.
    pub fn positions<T>(
        &mut self,
        pose: SkinPose,
        selection: Option<&[i32]>,
        positions_m: &mut [T],
        convert: impl Fn(Vec3) -> T,
    ) -> Result<(), SamplingError> {
        self.check(selection)?;
        (self.deformer.positions(pose)).run(selection, positions_m, convert);
        Ok(())
    }

    /// As [`Self::positions`]. Each is of unit length, or zero where there is no direction.
    pub fn normals<T>(
        &mut self,
        pose: SkinPose,
        selection: Option<&[i32]>,
        normals: &mut [T],
        convert: impl Fn(Vec3) -> T,
    ) -> Result<(), SamplingError> {
        self.check(selection)?;
        let convert = |normal: Vec3| convert(unit(normal));
        self.deformer.normals(pose).run(selection, normals, convert);
        Ok(())
    }

    /// The least and the greatest corner of the box round the posed vertices.
    pub fn bounds_m(&mut self, pose: SkinPose) -> (Vec3, Vec3) {
        (self.deformer.positions(pose)).run(None, &mut self.posed_positions_m, identity);
        let (mut least_m, mut greatest_m) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for &position_m in &self.posed_positions_m {
            least_m = least_m.min(position_m.into());
            greatest_m = greatest_m.max(position_m.into());
        }
        (least_m.into(), greatest_m.into())
    }

    /// What draws points evenly by posed area, from one surface or else from all.
    pub fn area_sampler(
        &mut self,
        pose: SkinPose,
        surface: Option<i64>,
    ) -> Result<AreaSampler<'_>, SamplingError> {
        let triangles = match surface {
            Some(surface) => &self.triangles[self.range_of(surface)?.triangles.clone()],
            None => &self.triangles,
        };
        if triangles.is_empty() {
            return Err(SamplingError::NoTriangles);
        }
        let (positions_m, normals) = (&mut self.posed_positions_m, &mut self.posed_normals);
        (self.deformer.positions(pose)).run(None, positions_m, identity);
        (self.deformer.normals(pose)).run(None, normals, unit);
        Ok(AreaSampler::new(
            triangles,
            positions_m,
            normals,
            &mut self.totals_m2,
        ))
    }

    fn range_of(&self, surface: i64) -> Result<&SurfaceRange, SamplingError> {
        let range = usize::try_from(surface)
            .ok()
            .and_then(|index| self.surface_ranges.get(index));
        range.ok_or(SamplingError::Surface(surface, self.surface_ranges.len()))
    }

    fn check(&self, selection: Option<&[i32]>) -> Result<(), SamplingError> {
        let count = self.vertex_count();
        let mut indices = selection.unwrap_or_default().iter();
        match indices.find(|&&index| !usize::try_from(index).is_ok_and(|index| index < count)) {
            Some(&index) => Err(SamplingError::Vertex(index, count)),
            None => Ok(()),
        }
    }
}

/// Blend shapes, then bones, then the placement: the order in which a renderer applies them.
struct Deformer {
    positions_m: BlendShapeMixer,
    normals: BlendShapeMixer,
    influences: Influences,
    palette: Vec<Affine3A>,
    level: Level,
}

impl Deformer {
    fn positions(&mut self, pose: SkinPose) -> Skinning<'_> {
        let basis = Affine3A::from_mat3(pose.placement.matrix3.as_mat3());
        self.fill_palette(pose, |bind| basis * bind);
        Skinning {
            level: self.level,
            influences: &self.influences,
            palette: &self.palette,
            inputs: self.positions_m.mix(pose.shape_weights),
            offset: pose.placement.translation.as_vec3(),
        }
    }

    /// As in Godot's shaders, a bone turns a normal like any vector, and only the placement's
    /// uneven scale is allowed for.
    fn normals(&mut self, pose: SkinPose) -> Skinning<'_> {
        let basis = normal_basis(pose.placement.matrix3);
        self.fill_palette(pose, |bind| {
            Affine3A::from_mat3((basis * bind.matrix3).into())
        });
        Skinning {
            level: self.level,
            influences: &self.influences,
            palette: &self.palette,
            inputs: self.normals.mix(pose.shape_weights),
            offset: Vec3::ZERO,
        }
    }

    fn fill_palette(&mut self, pose: SkinPose, place: impl Fn(Affine3A) -> Affine3A) {
        let binds = [&Affine3A::IDENTITY].into_iter().chain(pose.binds);
        for (matrix, &bind) in self.palette.iter_mut().zip(binds) {
            *matrix = place(bind);
        }
    }
}

/// The inverse transpose but for its scale, which a flattened basis has too.
fn normal_basis(basis: DMat3) -> Mat3A {
    let [x, y, z] = [basis.x_axis, basis.y_axis, basis.z_axis];
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let sign = if basis.determinant() < 0.0 { -1.0 } else { 1.0 };
    (cofactors * sign).as_mat3().into()
}
