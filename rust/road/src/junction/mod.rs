//! Junctions: one surface that takes the place of three or more arms of road where they meet.
//!
//! A [`JunctionLayout`] finds the arms and the [`Gap`] that each road must leave, which is quick. It then
//! builds a [`Junction`], whose surface runs on from the last cross-section of each arm. Both are
//! in the junction's space, which has the world's axes and its zero at [`JunctionLayout::anchor_m`].

mod arm;
mod beds;
mod corner;
mod crossing;
mod deck;
mod error;
mod gap;
mod meeting;
mod model;
mod openings;
mod paint;
mod planar;
mod ramp;
mod setback;

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

pub use arm::Arm;
use corner::KerbReturn;
use deck::Deck;
pub use error::JunctionError;
pub use gap::Gap;
pub(crate) use gap::Gaps;
pub use meeting::JunctionRoad;
pub use model::{JunctionModel, sites};
pub use openings::{Opening, Openings};
pub use paint::{Lines, Markings, StopLines};

use crate::{MeshPiece, MeshSurface, Stretch};

/// The most arms that a junction has.
pub const MAX_ARMS: usize = 12;

/// How far up its roads a junction may reach: this, or some widths of the widest.
const SPAN_M: f64 = 80.0;
const SPAN_WIDTHS: f64 = 8.0;

/// What a user chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JunctionSettings {
    /// How near to the meeting point a road must come.
    pub reach_m: f64,
    /// The radius of the lanes' edge round a square corner.
    pub corner_radius_m: f64,
    /// Which half of a minor road has a line to stop at.
    pub stop_lines: StopLines,
    /// Whether the widest road that runs through is the major one, and not the first.
    pub favours_widest: bool,
}

impl Default for JunctionSettings {
    fn default() -> Self {
        Self {
            reach_m: 15.0,
            corner_radius_m: 6.0,
            stop_lines: StopLines::Right,
            favours_widest: true,
        }
    }
}

/// Where a junction lies, and where its roads stop.
#[derive(Clone, Debug)]
pub struct JunctionLayout {
    /// The zero of the junction's space in the world, in whole metres.
    pub anchor_m: DVec3,
    /// Where the roads' lines meet.
    pub centre_m: DVec3,
    /// Clockwise from above, starting with an arm of the major road.
    pub arms: Vec<Arm>,
    radius_m: f64,
    stop_lines: StopLines,
}

impl JunctionLayout {
    /// Joins `members` where they meet. If they do so more than once, that is the place nearest
    /// to `hint_m`.
    pub fn new(
        members: &[JunctionRoad],
        hint_m: DVec3,
        options: &JunctionSettings,
    ) -> Result<Self, JunctionError> {
        if !hint_m.is_finite() {
            return Err(JunctionError::Nowhere);
        }
        for (number, member) in members.iter().enumerate() {
            member.check(number)?;
        }
        let centre_m = meeting::find(members, hint_m, options.reach_m)?;
        let anchor_m = centre_m.round();
        let pose = |road: usize| DAffine3::from_translation(-anchor_m) * members[road].pose;
        let (mut arms, span_m) = find_arms(members, centre_m, options.reach_m, pose)?;

        let runs_through = |arm: &Arm| arms.iter().filter(|all| all.pass == arm.pass).count() > 1;
        let rank = |arm: &Arm| {
            let width_cm = (arm.mouth.scale * 100.0).round() as i64;
            (
                !runs_through(arm),
                -width_cm * i64::from(options.favours_widest),
            )
        };
        let major = arms.iter().min_by_key(|arm| rank(arm));
        let bearing = |arm: &Arm| {
            let station_m = (arm.room_m.start.max(0.0) + 3.0 * arm.mouth.scale).min(span_m);
            (arm.ring_at(station_m).position_m - (centre_m - anchor_m)).xz()
        };
        let first = major.map_or(DVec2::X, bearing);
        let clockwise_rad = |arm: &Arm| {
            let angle_rad = first.perp_dot(bearing(arm)).atan2(first.dot(bearing(arm)));
            angle_rad.rem_euclid(std::f64::consts::TAU)
        };
        arms.sort_by(|one, other| clockwise_rad(one).total_cmp(&clockwise_rad(other)));

        let radius_m = setback::solve(&mut arms, 0, options.corner_radius_m, span_m)?;
        ramp::add(&mut arms, radius_m, span_m);
        let passes: Vec<_> = arms.iter().map(|arm| arm.pass).collect();
        for arm in &mut arms {
            arm.open(&members[arm.road].path, pose(arm.road));
            if passes.iter().filter(|&&pass| pass == arm.pass).count() == 1 {
                arm.swallow_stub();
            }
        }
        Ok(Self {
            anchor_m,
            centre_m: centre_m - anchor_m,
            arms,
            radius_m,
            stop_lines: options.stop_lines,
        })
    }

    /// Whether it would build the same junction as `other`, but for rounding.
    pub fn matches(&self, other: &Self) -> bool {
        let mut pairs = self.arms.iter().zip(&other.arms);
        (self.anchor_m, self.radius_m, self.stop_lines)
            == (other.anchor_m, other.radius_m, other.stop_lines)
            && self.arms.len() == other.arms.len()
            && pairs.all(|(one, other)| one.matches(other))
    }

    /// The other arm of a road that runs through.
    pub fn opposite(&self, arm: usize) -> Option<usize> {
        let is_opposite =
            |&other: &usize| other != arm && self.arms[other].pass == self.arms[arm].pass;
        (0..self.arms.len()).find(is_opposite)
    }

    /// The two arms whose lines run on across it: those of the major road, or else the two that
    /// are most nearly in line and alike. Traffic from the others gives way.
    pub fn priority(&self) -> Option<[usize; 2]> {
        if let Some(opposite) = self.opposite(0) {
            return Some([0, opposite]);
        }
        let count = self.arms.len();
        let pairs = (0..count).flat_map(|one| (one + 1..count).map(move |other| [one, other]));
        let rated = pairs.filter_map(|pair| {
            let [one, other] = pair.map(|index| &self.arms[index]);
            let bend_rad = setback::corner(one, other).angle_rad().abs();
            let is_alike = one.markings.lane_count == other.markings.lane_count;
            let merit_m = one.mouth.scale.min(other.mouth.scale) * (1.0 - bend_rad / 2.0);
            (bend_rad < planar::GENTLE_TURN_RAD && is_alike).then_some((pair, merit_m))
        });
        let best = rated.min_by(|one, other| other.1.total_cmp(&one.1));
        best.map(|(pair, _)| pair)
    }

    /// Builds its surface.
    pub fn build(self) -> Result<Junction, JunctionError> {
        let corners: Vec<_> = (0..self.arms.len())
            .map(|arm| KerbReturn::new(&self, arm))
            .collect();
        let deck = Deck::new(&self, &corners)?;
        let edge =
            |corner: &KerbReturn| Arc::new(Stretch::new(corner.rings.clone(), [None; 2], true));
        Ok(Junction {
            edges: corners.iter().map(edge).collect(),
            layout: self,
            corners,
            deck,
        })
    }

    /// The size of its triangles.
    fn step_m(&self) -> f64 {
        let least = |size: fn(&Arm) -> f64| self.arms.iter().map(size).fold(f64::MAX, f64::min);
        (least(|arm| arm.mouth.scale) / 8.0).max(-least(|arm| -arm.setback_m) / 40.0)
    }
}

/// Every arm that is more than a stub, in the order of the roads, and how far they are sampled.
fn find_arms(
    members: &[JunctionRoad],
    centre_m: DVec3,
    reach_m: f64,
    pose: impl Fn(usize) -> DAffine3,
) -> Result<(Vec<Arm>, f64), JunctionError> {
    let passes: Vec<_> = (0..members.len())
        .flat_map(|road| {
            let passes = members[road].passes(centre_m, reach_m, true).into_iter();
            passes.map(move |pass| (road, pass))
        })
        .collect();
    if passes.len() > MAX_ARMS {
        return Err(JunctionError::TooManyArms);
    }
    let widths_m = passes.iter().map(|(road, pass)| {
        let member = &members[*road];
        member.path.ring_at(pass.distance_m).scale + 2.0 * arm::ArmSection::of(member).verge_m()
    });
    let widest_m = widths_m.fold(0.0, f64::max);
    let span_m = SPAN_M.max(SPAN_WIDTHS * widest_m).max(2.0 * reach_m);
    let mut arms = Vec::new();
    for (number, &(road, ref pass)) in passes.iter().enumerate() {
        for is_outbound in [true, false] {
            let (member, site) = ((road, &members[road]), (centre_m, span_m));
            let arm = Arm::new(member, (number, pass), is_outbound, pose(road), site);
            if (arm.mouth.rotation * DVec3::Y).y < 0.7 || pass.slope.y.abs() > 0.71 {
                return Err(JunctionError::Steep(road));
            } else if arm.room_m.end > widest_m {
                arms.push(arm);
            }
        }
    }
    match arms.len() {
        count @ 0..3 => Err(JunctionError::TooFewArms(count)),
        3..=MAX_ARMS => Ok((arms, span_m)),
        _ => Err(JunctionError::TooManyArms),
    }
}

/// A junction's surface.
#[derive(Debug)]
pub struct Junction {
    /// Its place and arms.
    pub layout: JunctionLayout,
    /// Each leads from the arm of its number to the next.
    corners: Vec<KerbReturn>,
    edges: Vec<Arc<Stretch>>,
    deck: Deck,
}

impl Junction {
    /// The lanes and their underside. Texture coordinates are metres along X and Z.
    pub fn lanes(&self) -> MeshPiece {
        self.deck.piece(&self.layout)
    }

    /// What lies outside the lanes, for each road that gives some of it its look.
    pub fn verges(&self) -> Vec<(usize, MeshPiece)> {
        let mut pieces: Vec<(usize, MeshPiece)> = Vec::new();
        let verges = self.corners.iter();
        for (road, verge) in verges.flat_map(|corner| corner.verges(&self.layout)) {
            if !pieces.iter().any(|(known, _)| *known == road) {
                pieces.push((road, MeshPiece::default()));
            }
            for (_, piece) in pieces.iter_mut().filter(|(known, _)| *known == road) {
                piece.append(&verge);
            }
        }
        pieces
    }

    /// Takes the distances along its roads from a layout that [matches](JunctionLayout::matches) its own.
    /// Its gaps stay unless a road's own space has moved, so that no road is cut again.
    pub fn renumber(&mut self, layout: &JunctionLayout) {
        for (own, arm) in self.layout.arms.iter_mut().zip(&layout.arms) {
            own.distance_m = arm.distance_m;
            let change_m = own.gap.from_m.distance(arm.gap.from_m)
                + (own.gap.length_m - arm.gap.length_m).abs();
            if change_m > 1e-5 {
                own.gap = arm.gap;
            }
        }
    }

    /// Ribbons that lie on it and carry its painted lines.
    pub fn paint(&self) -> MeshSurface {
        paint::ribbons(self)
    }

    /// The edge of its lanes, clockwise from above.
    pub fn outline_m(&self) -> impl Iterator<Item = DVec3> {
        let rings = self.corners.iter().flat_map(|corner| &corner.rings);
        rings.map(|ring| ring.position_m)
    }

    /// The height of its lanes at (x, z), or of what they would be if they reached so far.
    pub fn height_m(&self, at_m: DVec2) -> f64 {
        let drawn_m = self.deck.height_m(at_m);
        drawn_m.unwrap_or_else(|| deck::blended_height_m(&self.layout, at_m))
    }

    fn lifted_m(&self, at_m: DVec2) -> DVec3 {
        DVec3::new(at_m.x, self.height_m(at_m), at_m.y)
    }
}
