//! What lies beside a road's lanes, and how it gives way inside a tight bend.
//!
//! The shoulder narrows, and the kerb and guard rail come in with it. Where even those have no
//! room, they sink into the road. The lanes stay as they are.

mod narrowing;
mod room;

use glam::{DVec2, DVec3};

pub use narrowing::Narrowing;

use crate::algorithm::slab::{KERB_M, RAIL_DIVE_M};
use crate::section::CrossSection;
use crate::sweep::REACH;
use crate::{Inset, Ring, RoadPart};

/// The narrowest shoulder that keeps a guard rail's beam out of the lanes.
const LEAST_SHOULDER_M: f64 = 0.1;
/// What a verge with no room narrows to. Its faces need an area.
const TRACE_M: f64 = 0.01;
/// The radius on which a kerb or a guard rail turns round, where there is room.
const NOSE_M: f64 = 0.6;
/// The least such radius for a guard rail, whose posts stand behind it.
const POSTS_M: f64 = 0.2;
/// The height of a guard rail's collider.
const BARRIER_M: f64 = 1.35;
/// Metres along the road for each metre that the shoulder loses.
const TAPER: f64 = 3.0;

/// A shoulder, a kerb and a guard rail, of which a road has one or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verge {
    /// From the lanes' edge to the road's.
    pub width_m: f64,
    /// How much of that is kerb.
    pub kerb_m: f64,
    pub has_rail: bool,
    pub thickness_m: f64,
}

impl Verge {
    /// Moves the verge's points of `row_m` by the insets of `ring`.
    pub fn narrow(&self, section: &CrossSection, ring: &Ring, row_m: &mut [DVec2]) {
        let spare_m = self.width_m - self.least_m();
        for strip in section
            .strips
            .iter()
            .filter(|strip| strip.part != RoadPart::Main)
        {
            for index in strip.points.clone() {
                let (point, point_m) = (&section.points[index], &mut row_m[index]);
                let side = point.scaled[0].x.signum();
                let inset = ring.insets[usize::from(side > 0.0)];
                let (loss_m, sunk_share) = (f64::from(inset.loss_m), f64::from(inset.sunk_share));
                let out_m = point.fixed_m[0].x * side;
                if strip.part == RoadPart::GuardRail {
                    *point_m -= DVec2::new(side * loss_m, sunk_share * RAIL_DIVE_M);
                } else if out_m > 0.0 {
                    // The shoulder gives what it can spare, and then the rest shrinks evenly.
                    let shrunk_share = (loss_m - spare_m).max(0.0) / self.least_m();
                    let moved_m = loss_m.min(spare_m) + (out_m - spare_m) * shrunk_share;
                    *point_m -= DVec2::new(
                        side * moved_m,
                        sunk_share * point_m.y.clamp(0.0, KERB_M[1].y),
                    );
                }
            }
        }
    }

    /// Its least width with the kerb and rail whole.
    fn least_m(&self) -> f64 {
        let shoulder_m = if self.has_rail {
            LEAST_SHOULDER_M
        } else {
            TRACE_M
        };
        self.width_m.min(self.kerb_m + shoulder_m)
    }

    /// No bend that leaves this much room beside the lanes narrows it, whatever the bank.
    fn ample_m(&self, ring: &Ring) -> f64 {
        let reach_m = ring.scale / 2.0 + self.width_m + NOSE_M + self.thickness_m.max(BARRIER_M);
        reach_m / REACH - ring.scale / 2.0
    }

    /// The inset of a ring that may reach `limit_m` to one side of its middle.
    fn inset(&self, ring: &Ring, limit_m: f64) -> Inset {
        // On a bank, the top of the rail or the underside leans toward the centre of the bend.
        let height_m = self.thickness_m.max(BARRIER_M * f64::from(self.has_rail));
        let lean_m = height_m * (ring.rotation * DVec3::X).y.abs();
        let room_m = 0.99 * REACH * limit_m - ring.scale / 2.0 - lean_m;
        let needed_m = self.least_m() + POSTS_M * f64::from(self.has_rail);
        let has_nose = self.has_rail || self.kerb_m > 0.0;
        let wanted_m = (room_m - NOSE_M * f64::from(has_nose)).max(self.least_m());
        let width_m = wanted_m.min(room_m).max(TRACE_M);
        Inset {
            loss_m: (self.width_m - width_m).max(0.0) as f32,
            sunk_share: f32::from(room_m < needed_m),
        }
    }

    /// The insets that ring `index` needs, among rings at `distances_m` along the road.
    fn needs(&self, rings: &[Ring], distances_m: &[f64], index: usize, sight_m: f64) -> [Inset; 2] {
        let ring = &rings[index];
        let most_m = ring.scale / 2.0 + self.ample_m(ring);
        [-1.0, 1.0].map(|side| {
            self.inset(
                ring,
                room::limit_m(rings, distances_m, index, side, most_m, sight_m),
            )
        })
    }

    /// One side's insets, which lead gently into what each ring needs.
    fn tapered(&self, needs: &[[Inset; 2]], distances_m: &[f64], side: usize) -> Vec<Inset> {
        let mut insets: Vec<_> = needs.iter().map(|sides| sides[side]).collect();
        // Only the shoulder tapers, so a kerb that stands is whole.
        let spare_m = self.width_m - self.least_m();
        let forward = (1..needs.len()).map(|to| (to - 1, to));
        for (from, to) in forward.clone().chain(forward.rev().map(|it| (it.1, it.0))) {
            let regained_m = (distances_m[to] - distances_m[from]).abs() / TAPER;
            let tapered_m = f64::from(insets[from].loss_m).min(spare_m) - regained_m;
            insets[to].loss_m = insets[to].loss_m.max(tapered_m as f32);
            // A rail is down before the segment in which its room ends.
            insets[to].sunk_share = insets[to].sunk_share.max(needs[from][side].sunk_share);
        }
        insets
    }
}
