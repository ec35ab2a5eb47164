//! When a player is too far out for the one origin of a world.

use glam::{DVec3, Vec3Swizzles};

/// Past this, positions step by a millimetre.
const PLAYER_DISTANCE_M: f64 = 8192.0;
/// Nobody watches a computer's car as closely.
const RIVAL_DISTANCE_M: f64 = 32_768.0;
/// A slower vehicle is parked, and loses nothing by being far away.
const DRIVING_SPEED_M_S: f64 = 0.5;
const CHECK_TICKS: u32 = 15;

/// How far a camera or vehicle is, on a level axis, from the scene's zero or from the target,
/// whichever is nearer. The origin is about to go to the target.
#[derive(Clone, Copy, Debug)]
pub struct PlayerReach {
    /// The distance.
    pub distance_m: f64,
}

impl PlayerReach {
    /// From two scene positions.
    pub fn new(player_m: DVec3, target_m: DVec3) -> Self {
        let on_an_axis = |offset_m: DVec3| offset_m.xz().abs().max_element();
        Self {
            distance_m: on_an_axis(player_m).min(on_an_axis(player_m - target_m)),
        }
    }

    /// `is_rival` tells whether the computer drives it.
    pub fn is_too_far(self, is_rival: impl FnOnce() -> bool) -> bool {
        self.distance_m > RIVAL_DISTANCE_M || (self.distance_m > PLAYER_DISTANCE_M && !is_rival())
    }
}

/// Whether a vehicle moves over the ground, and is neither parked nor just falling.
pub fn is_driving(velocity_m_s: DVec3) -> bool {
    velocity_m_s.xz().length() > DRIVING_SPEED_M_S
}

/// Why a player is not kept near zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PlayerProblem {
    /// Every camera is in another viewport, so the origin follows none.
    SplitScreen,
    /// See [`PlayerReach`].
    FarPlayer,
}

/// When to look for a problem, and when to believe one. One sighting alone may be a teleport that
/// is half done, so the next tick must find it too.
#[derive(Default)]
pub struct PlayerChecks {
    ticks: u32,
    last: Option<PlayerProblem>,
    is_in_doubt: bool,
}

impl PlayerChecks {
    /// Call in each physics tick.
    pub fn is_due(&mut self) -> bool {
        self.ticks = (self.ticks + 1) % CHECK_TICKS;
        self.ticks == 0 || self.is_in_doubt
    }

    /// Notes what a check has found. Returns whether the check before it found the same problem.
    pub fn confirms(&mut self, problem: Option<PlayerProblem>) -> bool {
        let is_same = std::mem::replace(&mut self.last, problem) == problem;
        self.is_in_doubt = problem.is_some() && !is_same;
        problem.is_some() && is_same
    }
}
