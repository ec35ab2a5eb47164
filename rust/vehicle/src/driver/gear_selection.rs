//! Gears that the automatic gearbox does not choose: by the shift keys, and after a teleport.

use crate::chassis::ChassisState;
use crate::vehicle::Vehicle;

/// Above this speed, no gear for the other direction can be selected.
const CRAWL_M_S: f64 = 2.0;
/// Below this speed, a vehicle that is put down rolls neither way.
const STANDING_M_S: f64 = 0.5;

impl Vehicle {
    /// Shifts one gear up or down as a player's key does, unless that would do harm. Returns whether
    /// it did. An automatic gearbox passes over neutral, and keeps the gear for a while.
    pub fn request_shift(&mut self, body: &ChassisState, is_up: bool) -> bool {
        let (spec, drivetrain) = (&self.spec.drivetrain, &self.state.drivetrain);
        let speed_m_s = self.speed_m_s(body);
        let rolling_rad_s = speed_m_s / self.driveline.radius_m;
        let (from, step) = (self.gear(), if is_up { 1 } else { -1 });
        let to = match from + step {
            0 if spec.is_automatic => step,
            1 if from == 0 => drivetrain.cruising_gear(spec, rolling_rad_s),
            next => next,
        };
        let is_allowed = match to {
            0 => true,
            _ if !(-1..=spec.top_gear()).contains(&to) => false,
            _ if from * to <= 0 => speed_m_s * f64::from(to.signum()) > -CRAWL_M_S,
            _ if is_up => !(spec.is_automatic && drivetrain.lugs(spec, to, rolling_rad_s)),
            _ => !drivetrain.over_revs(spec, to, rolling_rad_s),
        };
        if is_allowed {
            self.shift_to(to);
            if from > 0 && to > 0 {
                self.state.drivetrain.gearbox.keep_chosen_gear();
            }
        }
        is_allowed
    }

    /// Puts the gear and the crank where they would be after rolling at this speed for a while.
    /// Neutral stays, and so does a manual gear that can run at this speed.
    pub(crate) fn match_gear_to(&mut self, speed_m_s: f64) {
        let (spec, drivetrain) = (&self.spec.drivetrain, &mut self.state.drivetrain);
        let rolling_rad_s = speed_m_s / self.driveline.radius_m;
        let from = drivetrain.gearbox.gear;
        let pedals_choose_direction = spec.is_automatic && self.spec.assists.brake_to_reverse;
        let runs = |gear: i32| {
            !drivetrain.over_revs(spec, gear, rolling_rad_s)
                && !drivetrain.lugs(spec, gear, rolling_rad_s)
        };
        let gear = match from {
            0 => 0,
            _ if speed_m_s < -STANDING_M_S && runs(-1) => -1,
            // Too fast for reverse, it rolls free, as after a spin.
            _ if speed_m_s < -STANDING_M_S => i32::from(spec.is_automatic),
            -1 if speed_m_s < STANDING_M_S && !pedals_choose_direction => -1,
            1.. if !spec.is_automatic && runs(from) => from,
            _ => drivetrain.cruising_gear(spec, rolling_rad_s),
        };
        drivetrain.start_in(spec, gear, rolling_rad_s);
    }
}
