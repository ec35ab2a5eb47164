//! The collider of a guard rail: a smooth, upright wall round its beam and posts.
//!
//! The drawn rail would not do. Its slopes throw a hull up, its posts catch a corner, and a tall
//! vehicle's hull passes over it, where in life the wheels would hit.

use glam::DVec2;

use super::PieceGrid;
use crate::algorithm::slab::BEAM_M;
use crate::section::Post;
use crate::{MeshPiece, RoadPart};

/// The wall's height, as a multiple of the rail's. It reaches the nose of a truck.
const HEIGHT_SCALE: f64 = 1.75;
/// From its top to its foot, which is in the ground.
const DEPTH_M: f64 = 1.5;
/// From the beam's edges to the back of the posts.
const BACK_M: f64 = 0.1;

impl PieceGrid<'_> {
    pub(super) fn add_barrier(&self, piece: &mut MeshPiece, post: &Post) {
        let outward = post.offset_m.x.signum();
        let [(_, foot_m), (face_m, _), .., (_, crest_m)] = BEAM_M;
        // Clockwise from the foot of the side that has the lesser X.
        let outline_m = |ring: usize| {
            let edge_m = self.grid.row_m(ring)[post.point];
            let top_m = (edge_m.y + crest_m - foot_m) * HEIGHT_SCALE;
            let sides_m = [-face_m, BACK_M].map(|side_m| edge_m.x + outward * side_m);
            let (least_m, most_m) = (sides_m[0].min(sides_m[1]), sides_m[0].max(sides_m[1]));
            let corners_m = [
                (least_m, top_m - DEPTH_M),
                (least_m, top_m),
                (most_m, top_m),
                (most_m, top_m - DEPTH_M),
            ];
            corners_m.map(|corner_m| {
                let place_m = self.grid.place_m(ring, DVec2::from(corner_m));
                self.localised_m(place_m, self.is_seam(ring)).as_vec3()
            })
        };
        let corners_m = &mut piece.surface_mut(RoadPart::GuardRail).stand_in_m;
        let mut add_face = |[a, b, c, d]: [_; 4]| corners_m.extend([a, b, c, a, c, d]);
        let (first, last) = (*self.rings.start(), *self.rings.end());
        for ring in first..last {
            let (near_m, far_m) = (outline_m(ring), outline_m(ring + 1));
            // It is open at the top, so that no wheel stands on it.
            for side in [0, 2] {
                add_face([near_m[side], near_m[side + 1], far_m[side + 1], far_m[side]]);
            }
        }
        if self.grid.is_end(first) {
            let [a, b, c, d] = outline_m(first);
            add_face([d, c, b, a]);
        }
        if self.grid.is_end(last) {
            add_face(outline_m(last));
        }
    }
}
