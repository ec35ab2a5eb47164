//! The faces of walls, girders and piers.

use glam::{DAffine3, DVec2, DVec3, Vec4};

use super::{SupportFooting, Supports};
use crate::surface::Vertex;
use crate::{MeshPiece, RoadPart, Station, UvLayout};

/// A girder's depth, and its width at the top and the bottom as shares of the deck's.
const GIRDER_DEPTH_M: f64 = 0.9;
const GIRDER_WIDTHS: [f64; 2] = [0.72, 0.52];
/// The length of the pattern that the default material lays along a wall.
const PATTERN_M: f64 = 512.0;
/// A pier grows by this on every side for each metre down.
const BATTER: f64 = 0.012;

/// Meshes in a road's own space.
struct SupportMesher {
    into_road: DAffine3,
    drawn: MeshPiece,
    solid: MeshPiece,
}

impl Supports {
    /// What is drawn, and the part of that which needs a collider, for a road whose own space has
    /// the true `pose`.
    pub fn build(&self, pose: DAffine3) -> [MeshPiece; 2] {
        let footings = self.walls.iter().flatten().chain(&self.piers);
        let mut stations = (footings.map(|it| &it.station)).chain(self.girders.iter().flatten());
        let into_road = pose.inverse();
        let start_m = stations.next().map(Station::centre_m);
        let empty = MeshPiece {
            anchor_m: start_m.map_or(DVec3::ZERO, |at_m| into_road.transform_point3(at_m).round()),
            surfaces: Vec::new(),
        };
        let mut mesher = SupportMesher {
            into_road,
            drawn: empty.clone(),
            solid: empty,
        };
        for wall in &self.walls {
            mesher.add_wall(wall, self.buried_m);
        }
        for girder in &self.girders {
            mesher.add_girder(girder);
        }
        for pier in &self.piers {
            let girder_m = GIRDER_DEPTH_M * f64::from(!self.girders.is_empty());
            mesher.add_pier(pier, girder_m, self.buried_m);
        }
        [mesher.drawn, mesher.solid]
    }
}

impl SupportMesher {
    fn add_wall(&mut self, wall: &[SupportFooting], buried_m: f64) {
        let outline_m = |footing: &SupportFooting| {
            let [right_m, left_m] = footing.station.underside_m;
            let foot_m = footing.ground_m.min(right_m.y).min(left_m.y) - buried_m;
            [
                left_m,
                left_m.with_y(foot_m),
                right_m.with_y(foot_m),
                right_m,
            ]
        };
        let mut along_m = 0.0;
        for [from, to] in wall.array_windows() {
            let is_solid = from.is_exposed() || to.is_exposed();
            along_m += self.join(
                [&outline_m(from), &outline_m(to)],
                &[0, 2],
                along_m,
                is_solid,
            );
        }
        let (first, last) = (&wall[0], &wall[wall.len() - 1]);
        self.close(
            [outline_m(first), outline_m(last)],
            [first, last].map(SupportFooting::is_exposed),
        );
    }

    fn add_girder(&mut self, stations: &[Station]) {
        let outline_m = |station: &Station| {
            let [right_m, left_m] = station.underside_m;
            let (middle_m, half_m) = (right_m.midpoint(left_m), (left_m - right_m) / 2.0);
            let [top_m, bottom_m] = GIRDER_WIDTHS.map(|share| half_m * share);
            let keel_m = middle_m - DVec3::Y * GIRDER_DEPTH_M;
            [
                middle_m + top_m,
                keel_m + bottom_m,
                keel_m - bottom_m,
                middle_m - top_m,
            ]
        };
        let mut along_m = 0.0;
        for [from, to] in stations.array_windows() {
            along_m += self.join(
                [&outline_m(from), &outline_m(to)],
                &[0, 1, 2],
                along_m,
                true,
            );
        }
        self.close(
            [&stations[0], &stations[stations.len() - 1]].map(outline_m),
            [true; 2],
        );
    }

    /// An eight-sided shaft that flares into a head as wide as the girder.
    fn add_pier(&mut self, pier: &SupportFooting, girder_m: f64, buried_m: f64) {
        let [right_m, left_m] = pier.station.underside_m;
        let (top_m, width_m) = (right_m.midpoint(left_m), right_m.distance(left_m));
        let across = (left_m - right_m).with_y(0.0).normalize_or(DVec3::X);
        let (along, bank) = (across.cross(DVec3::Y), (left_m.y - right_m.y) / width_m);
        let head_m = DVec2::new(0.33 * width_m, (0.11 * width_m).clamp(0.1, 1.0));
        let shaft_m = head_m * DVec2::new(0.5, 0.8);
        let neck_m = girder_m + 0.7 + head_m.x * 0.6 + (bank * head_m.x).abs();
        let foot_m = (top_m.y - pier.ground_m).max(neck_m) + buried_m;
        let outline_m = |depth_m: f64, half_m: DVec2, bank: f64| {
            let inner_m = half_m - 0.35 * half_m.min_element();
            let quarter_m = [half_m.with_y(inner_m.y), half_m.with_x(inner_m.x)];
            std::array::from_fn::<_, 8, _>(|corner| {
                let sides = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]][corner / 2];
                let at_m = quarter_m[(corner + corner / 2) % 2] * DVec2::from(sides);
                top_m + across * at_m.x + along * at_m.y + DVec3::Y * (bank * at_m.x - depth_m)
            })
        };
        let outlines_m = [
            outline_m(0.0, head_m, bank),
            outline_m(girder_m + 0.7, head_m, bank),
            outline_m(neck_m, shaft_m, 0.0),
            outline_m(foot_m, shaft_m + BATTER * (foot_m - neck_m), 0.0),
        ];
        let mut down_m = 0.0;
        for [upper_m, lower_m] in outlines_m.array_windows() {
            down_m += self.join([lower_m, upper_m], &[0, 1, 2, 3, 4, 5, 6, 7], down_m, true);
        }
    }

    /// Joins some `edges` of two outlines, and returns the distance between them. An outline runs
    /// clockwise with +X to the right, for a road along +Z.
    fn join(
        &mut self,
        [from_m, to_m]: [&[DVec3]; 2],
        edges: &[usize],
        along_m: f64,
        is_solid: bool,
    ) -> f64 {
        let length_m = from_m[0].distance(to_m[0]);
        for &edge in edges {
            let next = (edge + 1) % from_m.len();
            let corners_m = [from_m[edge], from_m[next], to_m[edge], to_m[next]];
            self.add_face(corners_m, [along_m, along_m + length_m], is_solid);
        }
        length_m
    }

    fn close(&mut self, [first_m, last_m]: [[DVec3; 4]; 2], are_solid: [bool; 2]) {
        for (outline_m, order, is_solid) in [
            (first_m, [3, 2, 0, 1], are_solid[0]),
            (last_m, [0, 1, 3, 2], are_solid[1]),
        ] {
            let width_m = outline_m[0].distance(outline_m[3]);
            self.add_face(
                order.map(|corner| outline_m[corner]),
                [0.0, width_m],
                is_solid,
            );
        }
    }

    /// A quad from an edge behind to an edge ahead. One that runs toward +X and +Z faces +Y.
    fn add_face(&mut self, corners_m: [DVec3; 4], alongs_m: [f64; 2], is_solid: bool) {
        let anchor_m = self.drawn.anchor_m;
        let [a, b, c, d] = corners_m.map(|at_m| self.into_road.transform_point3(at_m) - anchor_m);
        let Some(normal) = (c - b).cross(d - a).try_normalize() else {
            return;
        };
        let across = (b - a)
            .reject_from_normalized(normal)
            .normalize_or(normal.any_orthonormal_vector());
        for piece in [&mut self.drawn, &mut self.solid]
            .into_iter()
            .take(1 + usize::from(is_solid))
        {
            let surface = piece.surface_mut(RoadPart::Sides);
            let first = surface.next_index();
            for (edge_m, along_m) in [[a, b], [c, d]].into_iter().zip(alongs_m) {
                for position_m in edge_m {
                    // From the upper end, so that a wall's pattern does not follow its buried foot.
                    let top_m = edge_m[usize::from(edge_m[1].y > edge_m[0].y + 1.0)];
                    let across_m = (position_m - top_m).dot(across);
                    let layout_m = [across_m, PATTERN_M, along_m, PATTERN_M];
                    let vertex = Vertex {
                        position_m,
                        normal: normal.as_vec3a(),
                        across: across.as_vec3a(),
                        uv: DVec2::new(across_m, along_m),
                        layout_m: Vec4::from(layout_m.map(|value| value as f32)),
                    };
                    surface.push(vertex, &UvLayout::default());
                }
            }
            surface.stitch(first, first + 2);
        }
    }
}
