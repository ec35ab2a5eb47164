//! The lanes of a junction: their heights, triangles and mesh.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, FloatExt, Vec3Swizzles, Vec4};
use spade::handles::{FixedFaceHandle, FixedVertexHandle, InnerTag};
use spade::{
    ConstrainedDelaunayTriangulation, FloatTriangulation, HasPosition, Point2,
    PositionInTriangulation, Triangulation,
};

use super::arm::ArmOffset;
use super::corner::KerbReturn;
use super::planar::{self, PlanRay};
use super::{Arm, JunctionError, JunctionLayout};
use crate::algorithm::slab::CONCAVE_COLUMNS;
use crate::surface::Vertex;
use crate::{MeshPiece, MeshSurface, Ring, RoadPart, UvLayout};

/// A lip reaches this far under each road, and this far down, so that neither a ray nor the sky
/// finds the crack that rounding leaves between two meshes.
const LIP_M: DVec2 = DVec2::new(0.08, 0.008);

/// The shader's second coordinate must not be negative.
const PATTERN_OFFSET_M: f64 = 256.0;

#[derive(Clone, Copy, Debug)]
struct DeckVertex {
    top_m: DVec3,
    bottom_m: DVec3,
}

impl HasPosition for DeckVertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        point(self.top_m.xz())
    }
}

fn point(at_m: DVec2) -> Point2<f64> {
    spade::mitigate_underflow(Point2::new(at_m.x, at_m.y))
}

#[derive(Debug)]
pub struct Deck {
    mesh: ConstrainedDelaunayTriangulation<DeckVertex>,
    /// The faces within the outline.
    faces: BTreeSet<FixedFaceHandle<InnerTag>>,
}

/// The mean of the arms' surfaces, each weighted by one over the square of its distance. So at a
/// mouth it has that road's height and slope. A major road that runs through counts all the way
/// across, and keeps its shape. So does a ramp.
pub fn blended_height_m(layout: &JunctionLayout, at_m: DVec2) -> f64 {
    blended_m(layout, at_m, |beside| beside.height_m)
}

/// The same mean of any of the arms' heights.
pub fn blended_m(layout: &JunctionLayout, at_m: DVec2, height_m: fn(&ArmOffset) -> f64) -> f64 {
    let opposite = layout.opposite(0);
    let (mut sum_m, mut total) = (0.0, 0.0);
    for (index, arm) in layout.arms.iter().enumerate() {
        if Some(index) == opposite {
            continue;
        }
        let beside = arm.beside(at_m);
        let away_m = match (index, opposite, arm.ramp) {
            (0, Some(_), _) => beside.outside_m,
            (.., Some(ramp)) => (ramp.foot_m - beside.station_m)
                .max(0.0)
                .hypot(beside.outside_m),
            _ => from_mouth_m(arm, at_m),
        };
        let weight = 1.0 / (away_m * away_m + 1e-12);
        (sum_m, total) = (sum_m + weight * height_m(&beside), total + weight);
    }
    sum_m / total
}

/// From a point of a mouth to the tip of its lip.
pub fn lip_m(arm: &Arm, left: f64) -> DVec3 {
    arm.slope_at(arm.setback_m, left) * LIP_M.x - DVec3::Y * LIP_M.y
}

fn from_mouth_m(arm: &Arm, at_m: DVec2) -> f64 {
    let ends_m = [-0.5, 0.5].map(|left| arm.top_at_m(&arm.mouth, left).xz());
    planar::distance_to_m(at_m, &ends_m)
}

/// Places across a mouth from its left to its right, which include the road's own corners.
fn columns(arm: &Arm, step_m: f64) -> impl DoubleEndedIterator<Item = f64> + use<> {
    let splits = (arm.mouth.scale / CONCAVE_COLUMNS as f64 / step_m).round();
    let count = CONCAVE_COLUMNS * splits.clamp(1.0, 8.0) as usize;
    (0..=count).map(move |column| 0.5 - column as f64 / count as f64)
}

fn outline(layout: &JunctionLayout, corners: &[KerbReturn]) -> Vec<DeckVertex> {
    let mut knots = Vec::new();
    for corner in corners {
        let [from, to] = corner.arms.map(|index| &layout.arms[index]);
        let below_m = |ring: &Ring, left_m: f64, share: f64| {
            let thickness_m = from.profile.thickness_m.lerp(to.profile.thickness_m, share);
            ring.place_m(DVec2::new(left_m, -thickness_m))
        };
        knots.extend(columns(from, layout.step_m()).map(|left| DeckVertex {
            top_m: from.top_at_m(&from.mouth, left),
            bottom_m: below_m(&from.mouth, left * from.mouth.scale, 0.0),
        }));
        let between = &corner.rings[1..corner.rings.len() - 1];
        knots.extend(between.iter().map(|ring| DeckVertex {
            top_m: ring.position_m,
            bottom_m: below_m(ring, 0.0, ring.progress),
        }));
    }
    knots
}

impl Deck {
    pub fn new(layout: &JunctionLayout, corners: &[KerbReturn]) -> Result<Self, JunctionError> {
        let knots = outline(layout, corners);
        let mut line_m: Vec<_> = knots.iter().map(|knot| knot.top_m.xz()).collect();
        line_m.push(line_m[0]);
        let mut mesh = ConstrainedDelaunayTriangulation::<DeckVertex>::new();
        let handles: Result<Vec<_>, _> = knots.iter().map(|&knot| mesh.insert(knot)).collect();
        let handles = handles.map_err(|_| JunctionError::Tangled)?;
        let sides = || handles.iter().zip(handles.iter().cycle().skip(1));
        for (&from, &to) in sides() {
            if from == to || !mesh.can_add_constraint(from, to) {
                return Err(JunctionError::Tangled);
            }
            mesh.add_constraint(from, to);
        }

        let thicknesses_m = layout.arms.iter().map(|arm| arm.profile.thickness_m);
        let thickness_m = thicknesses_m.fold(0.0, f64::max);
        for at_m in grid_m(layout, &line_m) {
            let top_m = DVec3::new(at_m.x, blended_height_m(layout, at_m), at_m.y);
            let bottom_m = top_m - DVec3::Y * thickness_m;
            let inserted = mesh.insert(DeckVertex { top_m, bottom_m });
            inserted.map_err(|_| JunctionError::Tangled)?;
        }
        let faces = faces_within(&mesh, sides()).ok_or(JunctionError::Tangled)?;
        Ok(Self { mesh, faces })
    }

    pub fn height_m(&self, at_m: DVec2) -> Option<f64> {
        let is_within = |face: Option<FixedFaceHandle<InnerTag>>| {
            face.is_some_and(|face| self.faces.contains(&face))
        };
        let is_on_deck = match self.mesh.locate(point(at_m)) {
            PositionInTriangulation::OnFace(face) => is_within(Some(face)),
            PositionInTriangulation::OnEdge(edge) => [edge, edge.rev()]
                .into_iter()
                .any(|edge| is_within(self.mesh.directed_edge(edge).face().fix().as_inner())),
            PositionInTriangulation::OnVertex(_) => true,
            _ => false,
        };
        let heights = is_on_deck.then(|| self.mesh.barycentric())?;
        heights.interpolate(|vertex| vertex.data().top_m.y, point(at_m))
    }

    pub fn piece(&self, layout: &JunctionLayout) -> MeshPiece {
        let (mut top, mut bottom) = (
            MeshSurface::new(RoadPart::Main),
            MeshSurface::new(RoadPart::Sides),
        );
        for vertex in self.mesh.vertices() {
            let knot = vertex.data();
            push_top(&mut top, layout, knot.top_m);
            let at_m = knot.bottom_m.xz();
            let below = Vertex {
                position_m: knot.bottom_m,
                normal: glam::Vec3A::NEG_Y,
                across: glam::Vec3A::NEG_X,
                uv: at_m * DVec2::new(-1.0, 1.0),
                layout_m: Vec4::new(at_m.x as f32, 0.0, at_m.y as f32, 1.0),
            };
            bottom.push(below, &UvLayout::default());
        }
        for &face in &self.faces {
            let [a, b, c] = self.mesh.face(face).vertices().map(|at| at.index() as u32);
            top.mesh.indices.extend([a, b, c]);
            bottom.mesh.indices.extend([c, b, a]);
        }
        for arm in &layout.arms {
            let lefts = || columns(arm, layout.step_m()).rev();
            let first = top.next_index();
            lefts().for_each(|left| push_top(&mut top, layout, arm.top_at_m(&arm.mouth, left)));
            let second = top.next_index();
            for left in lefts() {
                let lip_m = lip_m(arm, left);
                push_top(&mut top, layout, arm.top_at_m(&arm.mouth, left) + lip_m);
            }
            top.stitch(first, second);
        }
        MeshPiece {
            anchor_m: DVec3::ZERO,
            surfaces: vec![top, bottom],
        }
    }
}

fn push_top(surface: &mut MeshSurface, layout: &JunctionLayout, position_m: DVec3) {
    let at_m = position_m.xz();
    let reach_m = layout.step_m() / 2.0;
    let rise_m = |way: DVec2| {
        blended_height_m(layout, at_m + way * reach_m)
            - blended_height_m(layout, at_m - way * reach_m)
    };
    let normal = DVec3::new(-rise_m(DVec2::X), 2.0 * reach_m, -rise_m(DVec2::Y)).normalize();
    // The pattern runs along the major road. Its stains die away at each mouth, as the roads' do.
    let heading = layout.arms[0].mouth.forward().xz().normalize_or(DVec2::Y);
    let along_m = at_m.dot(heading) + PATTERN_OFFSET_M;
    let from_mouths_m = layout.arms.iter().map(|arm| from_mouth_m(arm, at_m));
    let end_m = along_m + from_mouths_m.fold(f64::MAX, f64::min);
    let across_m = at_m.dot(planar::left_of(heading));
    let vertex = Vertex {
        position_m,
        normal: normal.as_vec3a(),
        across: DVec3::X.reject_from(normal).normalize().as_vec3a(),
        uv: at_m,
        layout_m: glam::DVec4::new(across_m, PATTERN_OFFSET_M, along_m, end_m).as_vec4(),
    };
    surface.push(vertex, &UvLayout::default());
}

/// Points well inside a closed line, in rows along the major road, so that they follow its crown.
fn grid_m(layout: &JunctionLayout, line_m: &[DVec2]) -> Vec<DVec2> {
    let (step_m, major) = (layout.step_m(), &layout.arms[0]);
    let PlanRay { at_m, heading } = major.ray_at(0.0, 0.0);
    let reaches_m = line_m.iter().map(|point_m| point_m.distance(at_m));
    let count = (reaches_m.fold(0.0, f64::max) / step_m) as i32;
    let mut points_m = Vec::new();
    for column in -count..=count {
        let start_m = at_m + planar::left_of(heading) * step_m * f64::from(column);
        let mut crossings_m: Vec<_> = line_m
            .windows(2)
            .filter_map(|pair_m| {
                let [from_m, to_m] = [0, 1].map(|end| heading.perp_dot(pair_m[end] - start_m));
                let crossing_m = pair_m[0].lerp(pair_m[1], from_m / (from_m - to_m));
                ((from_m > 0.0) != (to_m > 0.0)).then(|| heading.dot(crossing_m - start_m))
            })
            .collect();
        crossings_m.sort_by(f64::total_cmp);
        for [from_m, to_m] in crossings_m.as_chunks().0 {
            let rows = (from_m / step_m).ceil() as i32..=(to_m / step_m).floor() as i32;
            let row_m = rows.map(|row| start_m + heading * step_m * f64::from(row));
            points_m
                .extend(row_m.filter(|&at_m| planar::distance_to_m(at_m, line_m) > step_m / 2.0));
        }
    }
    points_m
}

/// Floods inward from the outline. Nothing if it runs the wrong way round, so that this leaks.
fn faces_within<'a>(
    mesh: &ConstrainedDelaunayTriangulation<DeckVertex>,
    sides: impl Iterator<Item = (&'a FixedVertexHandle, &'a FixedVertexHandle)>,
) -> Option<BTreeSet<FixedFaceHandle<InnerTag>>> {
    let edges = sides.filter_map(|(&from, &to)| mesh.get_edge_from_neighbors(from, to));
    let mut waiting: Vec<_> = edges.map(|edge| edge.face()).collect();
    let mut faces = BTreeSet::new();
    while let Some(face) = waiting.pop() {
        let face = face.as_inner()?;
        if faces.insert(face.fix()) {
            let edges = face.adjacent_edges().into_iter();
            let open = edges.filter(|edge| !edge.is_constraint_edge());
            waiting.extend(open.map(|edge| edge.rev().face()));
        }
    }
    Some(faces)
}
