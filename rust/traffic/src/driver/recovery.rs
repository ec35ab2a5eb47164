//! Getting out of trouble: backing off and trying again, and turning round.

use glam::DVec3;

use super::pedals::{PedalDemand, STANDING_M_S};
use super::perception::Perception;
use super::steering::PathTracking;
use crate::SteeringModel;

/// It is stuck after trying to move for this long without covering [`HEADWAY_M`].
const PATIENCE_S: f64 = 3.5;
const HEADWAY_M: f64 = 0.7;
const BACKING_M: f64 = 8.0;
/// A wheel stays this far from the edge, and as far again as it would go in this time.
const EDGE_MARGIN_M: f64 = 0.2;
const EDGE_NOTICE_S: f64 = 0.5;
const MANOEUVRE_M_S: f64 = 1.5;
/// A leg of a manoeuvre ends when the car has stood for this long.
const BLOCKED_S: f64 = 2.0;
/// It turns round when it faces this far from its way, until it is within the second angle.
const ASKEW_RAD: f64 = 1.25;
const ALIGNED_RAD: f64 = 0.45;

/// One run forwards or backwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ManoeuvreLeg {
    is_backwards: bool,
    travelled_m: f64,
    stood_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manoeuvre {
    Backing(ManoeuvreLeg),
    /// With 1 to turn left, or −1.
    Turning(ManoeuvreLeg, f64),
}

/// A spell of trouble.
#[derive(Clone, Copy, Debug)]
pub struct StuckEpisode {
    /// How far along the path it last stuck.
    pub at_m: f64,
    pub attempts: u32,
    /// Since it last gained anything.
    pub lasted_s: f64,
    best_heading_rad: f64,
}

#[derive(Debug, Default)]
pub struct StuckRecovery {
    pub manoeuvre: Option<Manoeuvre>,
    pub trouble: Option<StuckEpisode>,
    /// Where it last made headway, and how long ago.
    mark_m: Option<DVec3>,
    stalled_s: f64,
}

impl StuckRecovery {
    pub fn begin_episode(&mut self, along_m: f64) -> &mut StuckEpisode {
        self.trouble.get_or_insert(StuckEpisode {
            at_m: along_m,
            attempts: 0,
            lasted_s: 0.0,
            best_heading_rad: f64::INFINITY,
        })
    }

    /// Starts a manoeuvre if the car faces the wrong way, or gets nowhere while it `is_trying`.
    pub fn watch(
        &mut self,
        perception: &Perception,
        tracking: &PathTracking,
        is_trying: bool,
        dt_s: f64,
    ) {
        let position_m = perception.car.motion.position_m;
        let has_moved = self
            .mark_m
            .is_none_or(|mark_m| mark_m.distance(position_m) > HEADWAY_M);
        if has_moved || !is_trying {
            (self.mark_m, self.stalled_s) = (Some(position_m), 0.0);
        }
        self.stalled_s += dt_s;
        if tracking.heading_rad.abs() > ASKEW_RAD {
            let [left_m, right_m] = perception.path.sample_at(tracking.along_m).room_m();
            // Facing right back, the path's left is the car's right.
            let side = match tracking.heading_rad.abs() > 2.6 {
                true => (right_m + tracking.offset_m) - (left_m - tracking.offset_m),
                false => -tracking.heading_rad,
            };
            self.begin_episode(tracking.along_m);
            self.manoeuvre = Some(Manoeuvre::Turning(ManoeuvreLeg::default(), side.signum()));
        } else if self.stalled_s > PATIENCE_S {
            let trouble = self.begin_episode(tracking.along_m);
            trouble.at_m = trouble.at_m.max(tracking.along_m);
            trouble.attempts += 1;
            self.manoeuvre = Some(Manoeuvre::Backing(ManoeuvreLeg {
                is_backwards: true,
                ..ManoeuvreLeg::default()
            }));
        }
    }

    /// The pedals and steering for the manoeuvre under way. It ends it when that is done.
    pub fn carry_on(
        &mut self,
        perception: &Perception,
        tracking: &PathTracking,
        dt_s: f64,
    ) -> Option<(PedalDemand, f64)> {
        (self.mark_m, self.stalled_s) = (None, 0.0);
        let (leg, turn) = match self.manoeuvre.as_mut()? {
            Manoeuvre::Backing(leg) => {
                let is_over =
                    leg.is_over(perception, tracking, dt_s) || leg.travelled_m > BACKING_M;
                // Backwards, it nears its line by pointing away from it.
                let wanted_rad = (0.15 * tracking.lateral_error_m).clamp(-0.4, 0.4);
                (
                    *leg,
                    (!is_over).then_some(3.0 * (wanted_rad - tracking.heading_rad)),
                )
            }
            Manoeuvre::Turning(leg, side) => {
                if leg.is_over(perception, tracking, dt_s) {
                    *leg = ManoeuvreLeg {
                        is_backwards: !leg.is_backwards,
                        ..ManoeuvreLeg::default()
                    };
                }
                let heading_rad = tracking.heading_rad.abs();
                if let Some(trouble) = &mut self.trouble
                    && heading_rad < trouble.best_heading_rad - 0.1
                {
                    (trouble.best_heading_rad, trouble.lasted_s) = (heading_rad, 0.0);
                    trouble.at_m = tracking.along_m;
                }
                (*leg, (heading_rad > ALIGNED_RAD).then_some(*side))
            }
        };
        self.manoeuvre.take_if(|_| turn.is_none());
        Some(leg.drive(perception, tracking, turn?))
    }
}

impl ManoeuvreLeg {
    fn sense(&self) -> f64 {
        if self.is_backwards { -1.0 } else { 1.0 }
    }

    /// Whether it has met the road's edge, a car, or something that it cannot see.
    fn is_over(&mut self, perception: &Perception, tracking: &PathTracking, dt_s: f64) -> bool {
        let speed_m_s = tracking.speed_m_s * self.sense();
        self.travelled_m += speed_m_s.max(0.0) * dt_s;
        self.stood_s = if speed_m_s.abs() < 0.2 {
            self.stood_s + dt_s
        } else {
            0.0
        };
        let (handling, toward) = (
            &perception.car.handling,
            libm::cos(tracking.heading_rad) * self.sense(),
        );
        let lead_m = 1.5
            + if self.is_backwards {
                perception.car.tail_m()
            } else {
                handling.wheelbase_m
            };
        let is_at_end = toward < -0.1
            && tracking.along_m + toward * lead_m < perception.path.samples[0].along_m;
        let patience_s = if self.travelled_m < 0.2 {
            1.5 * BLOCKED_S
        } else {
            0.5 * BLOCKED_S
        };
        self.stood_s > patience_s
            || (speed_m_s > 0.2
                && (is_at_end || is_at_edge(perception, tracking))
                && self.travelled_m > 0.1)
            || (speed_m_s > 0.2 && perception.is_blocked(self.is_backwards))
    }

    /// `turn` is positive to swing the nose left.
    fn drive(
        &self,
        perception: &Perception,
        tracking: &PathTracking,
        turn: f64,
    ) -> (PedalDemand, f64) {
        let speed_m_s = tracking.speed_m_s * self.sense();
        let wanted_m_s2 = 1.5 * (MANOEUVRE_M_S - speed_m_s);
        let demand = match self.is_backwards {
            _ if speed_m_s < -STANDING_M_S => PedalDemand::Hold,
            true => PedalDemand::Backwards(wanted_m_s2),
            false => PedalDemand::Forwards(wanted_m_s2),
        };
        let is_inverted = match perception.car.handling.steering {
            SteeringModel::Wheels { .. } => tracking.speed_m_s + 0.2 * self.sense() < 0.0,
            SteeringModel::Tracks {
                inverts_in_reverse, ..
            } => inverts_in_reverse && perception.car.gearbox.gear < 0,
        };
        // A car that has spun at speed is best stopped with its wheels straight.
        let lock = f64::from(tracking.speed_m_s.abs() < 3.0 * MANOEUVRE_M_S);
        (
            demand,
            turn.clamp(-lock, lock) * if is_inverted { -1.0 } else { 1.0 },
        )
    }
}

/// Whether a wheel is about to leave the firm ground. In a tight turn that may be any of them.
fn is_at_edge(perception: &Perception, tracking: &PathTracking) -> bool {
    let (car, left) = (perception.car, tracking.frame.left);
    let (handling, motion) = (&car.handling, &car.motion);
    let room_m = perception.path.sample_at(tracking.along_m).room_m();
    let axles_m = [-handling.wheelbase_m, 0.6 * car.tail_m()];
    let mut corners_m = axles_m.into_iter().flat_map(|z_m| {
        [-1.0, 1.0].map(|side| DVec3::new(side * car.outline.half_width_m, 0.0, z_m))
    });
    corners_m.any(|corner_m| {
        let arm_m = motion.rotation * corner_m;
        let drift_m_s = (car.pivot_velocity_m_s() + motion.spin_rad_s.cross(arm_m)).dot(left);
        let soon_m = tracking.offset_m + arm_m.dot(left) + drift_m_s * EDGE_NOTICE_S;
        let over_m =
            soon_m * drift_m_s.signum() + EDGE_MARGIN_M - room_m[usize::from(drift_m_s < 0.0)];
        // A car that is off the road already has no edge to keep within.
        drift_m_s.abs() > 0.05 && (0.0..1.5).contains(&over_m)
    })
}
