//! When a player is too far out for the one origin of a world.

use std::mem::{Discriminant, discriminant};

use glam::{DVec3, Vec3Swizzles};

/// Past this, positions step by a millimetre.
const PLAYER_DISTANCE_M: f64 = 8192.0;
/// Nobody watches a computer's car as closely.
const RIVAL_DISTANCE_M: f64 = 32_768.0;
/// A slower vehicle is parked, and loses nothing by being far away.
const DRIVING_SPEED_M_S: f64 = 0.5;
const CHECK_TICKS: u32 = 15;

/// The scene positions of one world's players.
pub struct Players<Id> {
    /// That of the node which the origin follows.
    pub target_m: Option<DVec3>,
    /// The cameras that show the world to somebody.
    pub cameras: Vec<(Id, DVec3)>,
    /// The vehicles, parked ones too.
    pub vehicles: Vec<(Id, DVec3)>,
}

/// What is read from a vehicle that is far out.
pub struct PlayerVehicle {
    /// Its velocity.
    pub velocity_m_s: DVec3,
    /// Whether the computer drives it.
    pub is_rival: bool,
}

/// Why a player is not kept near zero, with the cure.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlayerProblem {
    /// Every camera is in another viewport, so the origin follows none. It holds one's name.
    #[error(
        "The world never shifts, since the camera \"{0}\" is in another viewport, as in a split \
         screen. Set `target` to one player's camera or car."
    )]
    SplitScreen(String),
    /// A camera or a moving vehicle is too far from zero and from the target.
    #[error(
        "\"{name}\" is {distance_km:.0} km from the origin, too far to move or be drawn accurately. {cure}."
    )]
    FarPlayer {
        /// Its name.
        name: String,
        /// How far it is on a level axis.
        distance_km: f64,
        /// What to do.
        cure: &'static str,
    },
}

impl<Id: Copy> Players<Id> {
    /// What is wrong. A split screen counts once a camera is `threshold_m` out. `vehicle` reads one
    /// that this world simulates.
    pub fn problem(
        &self,
        threshold_m: f64,
        vehicle: impl Fn(Id) -> Option<PlayerVehicle>,
        name: impl Fn(Id) -> String,
    ) -> Option<PlayerProblem> {
        let mut unfollowed = self.cameras.iter().filter(|_| self.target_m.is_none());
        if let Some(&(camera, _)) = unfollowed.find(|it| it.1.length() >= threshold_m) {
            return Some(PlayerProblem::SplitScreen(name(camera)));
        }
        let is_driven_far = |&(id, reach_m): &(Id, f64)| {
            vehicle(id).is_some_and(|it| {
                it.velocity_m_s.xz().length() > DRIVING_SPEED_M_S
                    && (!it.is_rival || reach_m > RIVAL_DISTANCE_M)
            })
        };
        let vehicles = self.far_out(&self.vehicles).filter(is_driven_far);
        let (player, reach_m) = self.far_out(&self.cameras).chain(vehicles).next()?;
        let cure = match self.target_m {
            Some(_) => {
                "Keep players within 8 km of each other, or give each a SubViewport with its own \
                 World3D and FloatingOrigin"
            }
            None => "The world never shifts, since there is nothing to follow. Set `target`",
        };
        Some(PlayerProblem::FarPlayer {
            name: name(player),
            distance_km: reach_m / 1000.0,
            cure,
        })
    }

    /// Each with its distance from zero or, if less, from the target, which the origin may be
    /// about to go to.
    fn far_out(&self, players: &[(Id, DVec3)]) -> impl Iterator<Item = (Id, f64)> {
        let on_an_axis = |offset_m: DVec3| offset_m.xz().abs().max_element();
        let target_m = self.target_m.unwrap_or_default();
        (players.iter())
            .map(move |&(id, at_m)| (id, on_an_axis(at_m).min(on_an_axis(at_m - target_m))))
            .filter(|&(_, reach_m)| reach_m > PLAYER_DISTANCE_M)
    }
}

/// When to look for a problem, and when to believe one. One sighting alone may be a teleport that
/// is half done, so the next tick must find it too.
#[derive(Default)]
pub struct PlayerChecks {
    ticks: u32,
    last: Option<Discriminant<PlayerProblem>>,
    is_in_doubt: bool,
}

impl PlayerChecks {
    /// Call in each physics tick.
    pub fn is_due(&mut self) -> bool {
        self.ticks = (self.ticks + 1) % CHECK_TICKS;
        self.ticks == 0 || self.is_in_doubt
    }

    /// Notes what a check has found. Returns it if the check before found the same kind of problem.
    pub fn confirm(&mut self, problem: Option<PlayerProblem>) -> Option<PlayerProblem> {
        let kind = problem.as_ref().map(discriminant);
        let is_same = std::mem::replace(&mut self.last, kind) == kind;
        self.is_in_doubt = problem.is_some() && !is_same;
        problem.filter(|_| is_same)
    }
}
