//! The rules for one car of a pool: when it is used again, where it goes, and its level of detail.

use backroads_base::{RigidMotion, WorldPosition};
use glam::FloatExt;

use super::{CarStatus, DrivingStyle, SpawnRound, SpawnSettings, Visibility};
use crate::{BodyOutline, DriverState, EntityId};

/// A car stays until it is this many times `radius_m` away, and is simulated until it is this many
/// times `far_m` away.
const LEAVING: f64 = 1.1;
const HYSTERESIS: f64 = 1.25;
/// Beyond this share of `radius_m`, a car may appear in view.
const RIM: f64 = 0.85;
/// After this long a car that has nowhere good to go takes the best that there is, and one that
/// has come to a halt for good is taken away even in view.
pub const PATIENCE_S: f64 = 3.0;
const ABANDONED_S: f64 = 30.0;

/// What the cars of one round are judged by.
pub struct RoundContext<'a> {
    pub settings: SpawnSettings,
    pub round: &'a SpawnRound,
    pub road: EntityId,
    pub visibility: &'a Visibility<'a>,
}

impl RoundContext<'_> {
    /// From the nearest of the target and the cameras.
    pub fn distance_m(&self, point_m: WorldPosition) -> f64 {
        self.visibility.distance_m(self.round.target_m, point_m)
    }
}

#[derive(Debug)]
pub struct PooledCar<H> {
    pub handle: H,
    pub id: EntityId,
    pub outline: BodyOutline,
    /// Where its speed lies between the least and the most.
    pub speed_share: f64,
    /// The spawner's road when it was placed. Empty while it waits off the road.
    pub home: Option<EntityId>,
    /// Since it was last placed or driving.
    pub idle_s: f64,
}

impl<H> PooledCar<H> {
    pub fn style(&self, settings: &SpawnSettings) -> DrivingStyle {
        let (least_m_s, most_m_s) = (settings.min_speed_m_s, settings.max_speed_m_s);
        DrivingStyle {
            max_speed_m_s: least_m_s.min(most_m_s).lerp(most_m_s, self.speed_share),
            turn_chance: settings.turn_chance,
            keeps_left: settings.keeps_left,
        }
    }

    /// Whether it may stay where it is.
    pub fn may_stay(&mut self, context: &RoundContext, status: &CarStatus) -> bool {
        use DriverState::{Arrived, Idle, Stranded};
        let (settings, position_m) = (&context.settings, status.position_m);
        let is_done = status.state.is_some_and(|state| {
            self.home != Some(context.road) || matches!(state, Arrived | Stranded | Idle)
        });
        self.idle_s = match is_done {
            true => self.idle_s + context.round.elapsed_s,
            false => 0.0,
        };
        let distance_m = context.distance_m(position_m);
        let is_hidden = || (context.visibility).is_hidden(position_m, self.outline.half_length_m);
        let is_spent = self.idle_s > 0.5
            && (self.idle_s > ABANDONED_S
                || distance_m > RIM * settings.radius_m
                || (distance_m > settings.clear_m && is_hidden()));
        !is_spent && position_m.distance(context.round.target_m) < LEAVING * settings.radius_m
    }

    /// How good a place is to appear in, if it will do at all. The best is out of sight, well
    /// away, and on course to meet the target.
    pub fn score(&self, context: &RoundContext, motion: &RigidMotion) -> Option<f64> {
        let (round, position_m) = (context.round, motion.position_m);
        let distance_m = context.distance_m(position_m);
        if distance_m < context.settings.clear_m {
            return None;
        } else if round.is_cut {
            return Some(0.0);
        }
        let reach = distance_m / context.settings.radius_m;
        let closing_m_s = motion.velocity_m_s - round.target_velocity_m_s;
        let is_coming = closing_m_s.dot(round.target_m - position_m) > 0.0;
        let is_hidden = (context.visibility).is_hidden(position_m, self.outline.half_length_m);
        let rank = match (is_hidden, is_coming) {
            (true, true) => 3.0,
            (false, true) if reach > RIM => 2.0,
            _ if self.idle_s < PATIENCE_S => return None,
            (true, false) => 1.0,
            (false, _) => 0.0,
        };
        Some(rank + reach.min(0.99))
    }
}

/// The level of detail for a car that stays: whether it is to be a puppet.
pub fn is_puppet(context: &RoundContext, status: &CarStatus) -> bool {
    let (far_m, distance_m) = (
        context.settings.far_m,
        context.distance_m(status.position_m),
    );
    let is_near = far_m == 0.0 || distance_m < far_m || status.state.is_none();
    !is_near && (status.is_puppet || (distance_m > HYSTERESIS * far_m && status.is_settled))
}
