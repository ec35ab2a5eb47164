//! What a road is built into.

use backroads_base::MeshData;
use glam::{DVec2, DVec3, Vec3, Vec3A, Vec4};

use crate::ShapeWarning;

/// Which material a face takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoadPart {
    /// What is driven on.
    Main,
    /// Walls, underside and caps.
    Sides,
    /// The level ground beside the lanes.
    Shoulder,
    /// The step outside a shoulder.
    Kerb,
    /// A guard rail with its posts.
    GuardRail,
    /// The user's vertex group or sub-mesh of this number.
    Custom(usize),
}

/// How textures lie on a road.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UvLayout {
    /// Swaps U and V on the main part.
    pub rotate_main: bool,
    /// Added to the main part's coordinates, after the swap.
    pub main_offset: DVec2,
    /// Added to V on the sides.
    pub sides_offset: f64,
}

/// The triangles of one material.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshSurface {
    /// Which material.
    pub part: RoadPart,
    /// Positions, normals, texture coordinates and triangles.
    pub mesh: MeshData,
    /// Per vertex: the direction of U, and the sign of the binormal as Godot takes it.
    pub tangents: Vec<Vec4>,
    /// Per vertex, for painting lines of a true size: the distance from the strip's middle, half
    /// the strip's width, the distance from the piece's start, and the piece's length.
    pub layout_m: Vec<Vec4>,
    /// The corners of triangles that collide in place of the drawn ones, if it has any.
    pub stand_in_m: Vec<Vec3>,
}

/// A vertex before its part's texture layout is applied.
#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub position_m: DVec3,
    pub normal: Vec3A,
    /// A unit vector along the surface, toward greater U.
    pub across: Vec3A,
    pub uv: DVec2,
    pub layout_m: Vec4,
}

impl MeshSurface {
    pub(crate) fn new(part: RoadPart) -> Self {
        Self {
            part,
            mesh: MeshData::default(),
            tangents: Vec::new(),
            layout_m: Vec::new(),
            stand_in_m: Vec::new(),
        }
    }

    /// The corners of its collider's triangles.
    pub fn collider_m(&self) -> impl Iterator<Item = Vec3> {
        let drawn = self.stand_in_m.is_empty().then(|| self.mesh.triangles());
        (drawn.into_iter().flatten().flatten()).chain(self.stand_in_m.iter().copied())
    }

    pub(crate) fn next_index(&self) -> u32 {
        self.mesh.positions_m.len() as u32
    }

    pub(crate) fn reserve(&mut self, vertices: usize) {
        self.mesh.positions_m.reserve(vertices);
        self.mesh.normals.reserve(vertices);
        self.mesh.uvs.reserve(vertices);
        self.mesh.indices.reserve(3 * vertices);
        self.tangents.reserve(vertices);
        self.layout_m.reserve(vertices);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, vertex: Vertex, layout: &UvLayout) {
        self.extend(std::iter::once([vertex]), layout);
    }

    #[inline(always)]
    pub(crate) fn extend<const N: usize>(
        &mut self,
        rows: impl ExactSizeIterator<Item = [Vertex; N]> + Clone,
        layout: &UvLayout,
    ) {
        let is_main = matches!(self.part, RoadPart::Main | RoadPart::Custom(_));
        let is_swapped = is_main && layout.rotate_main;
        let offset = match is_main {
            true => layout.main_offset,
            false => DVec2::Y * layout.sides_offset,
        };
        let uv = |vertex: &Vertex| match is_swapped {
            true => DVec2::new(vertex.uv.y, vertex.uv.x),
            false => vertex.uv,
        };
        let tangent = |vertex: &Vertex| match is_swapped {
            true => vertex.across.cross(vertex.normal).extend(-1.0),
            false => vertex.across.extend(1.0),
        };
        // Each pass works out only the attribute that it keeps.
        let mesh = &mut self.mesh;
        append(&mut mesh.positions_m, rows.clone(), |it| {
            it.position_m.as_vec3()
        });
        append(&mut mesh.normals, rows.clone(), |it| it.normal.into());
        append(&mut mesh.uvs, rows.clone(), |it| {
            (uv(it) + offset).as_vec2()
        });
        append(&mut self.tangents, rows.clone(), tangent);
        append(&mut self.layout_m, rows, |it| it.layout_m);
    }

    /// Joins the row of vertices that starts at `ahead` and ends at the newest one to the row
    /// from `behind` up to it. Both span the same edge evenly, in any number of steps.
    #[inline]
    pub(crate) fn stitch(&mut self, behind: u32, ahead: u32) {
        let (steps_behind, steps_ahead) = (ahead - behind - 1, self.next_index() - ahead - 1);
        if steps_behind == steps_ahead {
            for (back, front) in (behind..ahead - 1).zip(ahead..) {
                let quad = [back, back + 1, front, back + 1, front + 1, front];
                self.mesh.indices.extend_from_slice(&quad);
            }
            return;
        }
        let (mut back, mut front) = (0, 0);
        while back < steps_behind || front < steps_ahead {
            let (on_back, on_front) = (behind + back, ahead + front);
            if (back + 1) * steps_ahead <= (front + 1) * steps_behind {
                self.mesh.indices.extend([on_back, on_back + 1, on_front]);
                back += 1;
            } else {
                self.mesh.indices.extend([on_back, on_front + 1, on_front]);
                front += 1;
            }
        }
    }

    fn append(&mut self, other: &Self, offset_m: DVec3) {
        let first = self.next_index();
        let positions_m = other.mesh.positions_m.iter();
        let moved_m = positions_m.map(|at_m| (at_m.as_dvec3() + offset_m).as_vec3());
        self.mesh.positions_m.extend(moved_m);
        let stand_in_m = other.stand_in_m.iter();
        (self.stand_in_m).extend(stand_in_m.map(|at_m| (at_m.as_dvec3() + offset_m).as_vec3()));
        self.mesh.normals.extend(&other.mesh.normals);
        self.mesh.uvs.extend(&other.mesh.uvs);
        let indices = other.mesh.indices.iter();
        self.mesh.indices.extend(indices.map(|index| first + index));
        self.tangents.extend(&other.tangents);
        self.layout_m.extend(&other.layout_m);
    }
}

#[inline(always)]
fn append<T: Copy + Default, const N: usize>(
    list: &mut Vec<T>,
    rows: impl ExactSizeIterator<Item = [Vertex; N]>,
    attribute: impl Fn(&Vertex) -> T,
) {
    let start = list.len();
    list.resize(start + N * rows.len(), T::default());
    for (slots, row) in list[start..].as_chunks_mut::<N>().0.iter_mut().zip(rows) {
        for (slot, vertex) in slots.iter_mut().zip(&row) {
            *slot = attribute(vertex);
        }
    }
}

/// As much road as 32-bit vertices describe well.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshPiece {
    /// Where its vertices are measured from, in whole metres.
    pub anchor_m: DVec3,
    /// One for each part that it has, the main one first.
    pub surfaces: Vec<MeshSurface>,
}

impl MeshPiece {
    /// Every drawn triangle.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let surfaces = self.surfaces.iter();
        surfaces.flat_map(|surface| surface.mesh.triangles())
    }

    /// Adds the faces of `other`.
    pub fn append(&mut self, other: &Self) {
        let offset_m = other.anchor_m - self.anchor_m;
        for surface in &other.surfaces {
            self.surface_mut(surface.part).append(surface, offset_m);
        }
    }

    pub(crate) fn surface_mut(&mut self, part: RoadPart) -> &mut MeshSurface {
        let found = self
            .surfaces
            .iter()
            .position(|surface| surface.part == part);
        let index = found.unwrap_or_else(|| {
            self.surfaces.push(MeshSurface::new(part));
            self.surfaces.len() - 1
        });
        &mut self.surfaces[index]
    }
}

/// What was built of a stretch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoadMesh {
    /// Its pieces, first to last.
    pub pieces: Vec<MeshPiece>,
    /// What is odd about it, each once.
    pub warnings: Vec<ShapeWarning>,
}
