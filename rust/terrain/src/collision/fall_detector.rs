//! What a body needs of the ground, and whether it has lost it.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Region;

/// Room round a body's shapes, for the rays of its wheels and for a sudden start.
const MARGIN_M: f64 = 2.0;
/// The ground is made solid for this many ticks of a body's travel.
const AHEAD_TICKS: f64 = 2.0;
/// Bounds the work for a body at an absurd speed.
const LONGEST_PATH_M: f64 = 100.0;
/// A faster body would use up ground quickly, so it gets none while it is high above it.
const FLYING_M_S: f64 = 20.0;
/// It is high when ground this steep could not reach it.
const STEEPEST_GRADE: f64 = 3.0;
/// How far a character may move in a tick, beyond what its velocity explains.
const SLACK_M: f64 = 0.05;
/// A body that falls this far with no ground to land on may be lost.
const FALL_M: f64 = 5.0;

/// A body in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodySample {
    /// The true position of the middle of its shapes.
    pub position_m: DVec3,
    /// Where it is going.
    pub velocity_m_s: DVec3,
    /// How far its shapes reach from their middle.
    pub radius_m: f64,
    /// Whether physics pushes it out of what it overlaps, to either side of the ground.
    pub is_dynamic: bool,
}

impl BodySample {
    /// The ground that it may touch before the next tick or two.
    pub fn footprint(&self, tick_s: f64, height_m: impl Fn(DVec2) -> f64) -> Region {
        let travel_m = (self.velocity_m_s * AHEAD_TICKS * tick_s).clamp_length_max(LONGEST_PATH_M);
        let reach_m = self.radius_m + MARGIN_M;
        let clearance_m = STEEPEST_GRADE * (reach_m + travel_m.length());
        let is_high = |point_m: DVec3| point_m.y - height_m(point_m.xz()) > clearance_m;
        if self.velocity_m_s.length() > FLYING_M_S
            && is_high(self.position_m)
            && is_high(self.position_m + travel_m)
        {
            return Region::NOWHERE;
        }
        let middle_m = self.position_m + travel_m / 2.0;
        Region::around(middle_m.xz(), travel_m.xz().abs() / 2.0 + reach_m)
    }
}

/// Where a body is, beside the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroundSide {
    /// On the ground or over it.
    Above,
    /// Too deep to be resting on it.
    Under,
    /// Past the world's edge.
    Outside,
}

/// Something that has happened to a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FallEvent {
    /// It has passed through the surface by its own motion, or the ground has risen over it.
    Sank,
    /// It was put under the ground and is falling. It is lost unless a cave has a floor for it.
    FallsUnder,
    /// It has crossed the world's edge.
    Left,
    /// It began past the edge and is falling. It is lost unless something else is below it.
    FallsOutside,
}

impl FallEvent {
    /// Whether the body is under the ground, as opposed to past the world's edge.
    pub fn is_under(self) -> bool {
        matches!(self, Self::Sank | Self::FallsUnder)
    }

    /// Whether the game may have put the body there, over something to land on.
    pub fn may_land(self) -> bool {
        matches!(self, Self::FallsUnder | Self::FallsOutside)
    }
}

/// One body's history, which tells a body that fell through the ground from one that was put there.
#[derive(Clone, Copy, Debug, Default)]
pub struct FallDetector {
    last: Option<(BodySample, GroundSide)>,
    /// The height from which its present fall counts.
    top_m: f64,
    has_left: bool,
}

impl FallDetector {
    /// Where it was last seen.
    pub fn last_position_m(&self) -> Option<DVec3> {
        self.last.map(|(sample, _)| sample.position_m)
    }

    /// Takes the next sight of the body, `elapsed_s` after the last.
    pub fn follow(
        &mut self,
        now: BodySample,
        place: GroundSide,
        elapsed_s: f64,
    ) -> Option<FallEvent> {
        let last = self.last.replace((now, place));
        let height_m = now.position_m.y;
        let stays = last.is_some_and(|(_, was)| was == place);
        let is_falling = stays && now.velocity_m_s.y < 0.0;
        let has_fallen = is_falling && self.top_m - height_m > FALL_M;
        if has_fallen || !is_falling {
            self.top_m = height_m;
        }
        self.has_left &= place == GroundSide::Outside;
        match (last, place) {
            (Some((before, GroundSide::Above)), GroundSide::Under) => {
                let speed_m_s = before.velocity_m_s.length().max(now.velocity_m_s.length());
                let push_m = if now.is_dynamic {
                    2.0 * now.radius_m
                } else {
                    0.0
                };
                let is_own_motion = now.position_m.distance(before.position_m)
                    <= 2.0 * speed_m_s * elapsed_s + push_m + SLACK_M;
                is_own_motion.then_some(FallEvent::Sank)
            }
            (_, GroundSide::Under) => has_fallen.then_some(FallEvent::FallsUnder),
            (Some(_), GroundSide::Outside) if !stays => Some(FallEvent::Left),
            (_, GroundSide::Outside) => {
                (has_fallen && !self.has_left).then_some(FallEvent::FallsOutside)
            }
            (_, GroundSide::Above) => None,
        }
    }

    /// Notes that the game has been told of its leaving, and need not be until it has been back.
    pub fn note_left(&mut self) {
        self.has_left = true;
    }

    /// Notes that it has been put on the ground.
    pub fn note_lifted(&mut self, by_m: f64) {
        if let Some((sample, place)) = &mut self.last {
            sample.position_m.y += by_m;
            *place = GroundSide::Above;
        }
    }
}
