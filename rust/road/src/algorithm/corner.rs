//! Corner: a square tile where roads meet.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, DVec4};

use super::slab::CONCAVE_COLUMNS;
use crate::surface::Vertex;
use crate::{MeshPiece, MeshSurface, Ring, RoadPart, RoadSettings, ShapeWarning};

const TURN_SEGMENTS: usize = 12;

/// A side of a Corner, as its bit in [`RoadSettings::open_edges`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Where the tile starts.
    NegativeZ = 1,
    /// The driver's left.
    PositiveX = 2,
    /// Straight on.
    PositiveZ = 4,
    /// The driver's right.
    NegativeX = 8,
}

impl Edge {
    const ALL: [Self; 4] = [
        Self::NegativeZ,
        Self::PositiveX,
        Self::PositiveZ,
        Self::NegativeX,
    ];

    /// As X and Z.
    fn outward(self) -> DVec2 {
        match self {
            Self::NegativeZ => DVec2::NEG_Y,
            Self::PositiveX => DVec2::X,
            Self::PositiveZ => DVec2::Y,
            Self::NegativeX => DVec2::NEG_X,
        }
    }

    fn is_open(self, settings: &RoadSettings) -> bool {
        settings.open_edges & self as u32 != 0
    }
}

/// Places on it are X and Z from -1 to 1.
struct CornerTile<'a> {
    settings: &'a RoadSettings,
    columns: usize,
}

pub fn piece(settings: &RoadSettings, warnings: &mut Vec<ShapeWarning>) -> MeshPiece {
    if settings.concave_m >= settings.thickness_m {
        warnings.push(ShapeWarning::HollowedThrough);
    }
    let columns = if settings.concave_m == 0.0 {
        1
    } else {
        CONCAVE_COLUMNS
    };
    let tile = CornerTile { settings, columns };
    let (mut top, mut sides) = (
        MeshSurface::new(RoadPart::Main),
        MeshSurface::new(RoadPart::Sides),
    );
    tile.add_grid(&mut top, columns, |at| tile.top(at));
    tile.add_grid(&mut sides, columns, |at| tile.underside(at));
    for edge in Edge::ALL {
        if settings.create_cap || !edge.is_open(settings) {
            tile.add_grid(&mut sides, 1, |at| tile.wall(edge, at));
        }
    }
    MeshPiece {
        anchor_m: DVec3::ZERO,
        surfaces: vec![top, sides],
    }
}

impl CornerTile<'_> {
    fn add_grid(&self, surface: &mut MeshSurface, rows: usize, vertex: impl Fn(DVec2) -> Vertex) {
        for row in 0..=rows {
            let first = surface.next_index();
            for column in 0..=self.columns {
                let share = DVec2::new(
                    column as f64 / self.columns as f64,
                    row as f64 / rows as f64,
                );
                surface.push(vertex(2.0 * share - 1.0), &self.settings.uv);
            }
            if row > 0 {
                surface.stitch(first - self.columns as u32 - 1, first);
            }
        }
    }

    fn height_m(&self, at: DVec2) -> f64 {
        let open = Edge::ALL
            .into_iter()
            .filter(|edge| edge.is_open(self.settings));
        let troughs = open
            .filter(|edge| edge.outward().dot(at) >= 0.0)
            .map(|edge| 1.0 - edge.outward().perp_dot(at).powi(2));
        -self.settings.concave_m * troughs.fold((1.0 - at.length_squared()).max(0.0), f64::max)
    }

    fn place_m(&self, at: DVec2, height_m: f64) -> DVec3 {
        let half_m = self.settings.size_m / 2.0;
        DVec3::new(at.x * half_m, height_m, (at.y + 1.0) * half_m)
    }

    fn top(&self, at: DVec2) -> Vertex {
        let point_m = |at: DVec2| self.place_m(at, self.height_m(at));
        let slope = |axis: DVec2| {
            let step = axis * 2.0 / self.columns as f64;
            let [before, after] =
                [at - step, at + step].map(|to| to.clamp(-DVec2::ONE, DVec2::ONE));
            (point_m(after) - point_m(before)).normalize()
        };
        let across = slope(DVec2::X);
        self.vertex(
            at,
            point_m(at),
            slope(DVec2::Y).cross(across).normalize(),
            across,
        )
    }

    fn underside(&self, at: DVec2) -> Vertex {
        let position_m = self.place_m(at.with_x(-at.x), -self.settings.thickness_m);
        self.vertex(at, position_m, DVec3::NEG_Y, DVec3::NEG_X)
    }

    /// `at` runs along the wall, and from its top to its foot.
    fn wall(&self, edge: Edge, at: DVec2) -> Vertex {
        let (outward, along) = (edge.outward(), -edge.outward().perp());
        let on_edge = outward + along * at.x;
        let height_m = if at.y < 0.0 {
            self.height_m(on_edge)
        } else {
            -self.settings.thickness_m
        };
        let [normal, across] = [outward, along].map(|way| DVec3::new(way.x, 0.0, way.y));
        Vertex {
            uv: DVec2::new((at.x + 1.0) / 2.0, -height_m),
            ..self.vertex(at, self.place_m(on_edge, height_m), normal, across)
        }
    }

    fn vertex(&self, at: DVec2, position_m: DVec3, normal: DVec3, across: DVec3) -> Vertex {
        let half_m = self.settings.size_m / 2.0;
        Vertex {
            position_m,
            normal: normal.as_vec3a(),
            across: across.as_vec3a(),
            uv: (at + 1.0) * DVec2::new(0.5, half_m),
            layout_m: (DVec4::new(at.x, 1.0, at.y + 1.0, 2.0) * half_m).as_vec4(),
        }
    }
}

/// The way through: straight on if that edge is open, or else round to +X or to -X.
pub fn rings(settings: &RoadSettings) -> Vec<Ring> {
    let exits = [Edge::PositiveZ, Edge::PositiveX, Edge::NegativeX];
    let exit = exits.into_iter().find(|edge| edge.is_open(settings));
    let side = exit.map_or(0.0, |edge| edge.outward().x);
    let segments = if side == 0.0 { 1 } else { TURN_SEGMENTS };
    let rings = (0..=segments).map(|index| {
        let progress = index as f64 / segments as f64;
        let rotation = DQuat::from_rotation_y(side * FRAC_PI_2 * progress);
        let centre_m = DVec3::X * side * settings.size_m / 2.0;
        let straight_m = DVec3::Z * settings.size_m * progress;
        Ring {
            position_m: if side == 0.0 {
                straight_m
            } else {
                centre_m - rotation * centre_m
            },
            rotation,
            scale: settings.size_m,
            progress,
            v: settings.size_m * progress,
            is_bridge: false,
            insets: Default::default(),
        }
    });
    rings.collect()
}
