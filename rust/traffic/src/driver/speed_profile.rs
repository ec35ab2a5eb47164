//! How fast to go: for bends, crests, a place to stop at, and the car ahead.

use glam::FloatExt;

use super::perception::LeadVehicle;
use super::planned_path::{PathSample, PlannedPath};
use crate::{GRAVITY_M_S2, Handling};

/// The gap that it leaves to a car that has stopped: enough to steer out from behind it.
pub const STANDING_GAP_M: f64 = 5.0;
/// It never plans to go slower than this for a bend.
const CRAWL_M_S: f64 = 2.5;
/// The share of its weight that a car may lose over a crest.
const CREST_LIFT: f64 = 0.5;
/// The share of the steering that a bend may need, which leaves the rest for corrections.
const MOST_STEERING: f64 = 0.85;
/// Brakes and engines answer late, so it drives for where it will be after this long.
const PREVIEW_S: f64 = 0.3;
/// It means to have stopped this long before a car that comes at it would arrive.
const ONCOMING_S: f64 = 6.0;
const SPEED_GAIN_PER_S: f64 = 1.5;

/// The accelerations that a driver is content with, at one speed.
#[derive(Clone, Copy, Debug, Default)]
pub struct AccelerationLimits {
    pub cornering_m_s2: f64,
    /// The mean from this speed to a stop, in which the downforce fades.
    pub braking_m_s2: f64,
    /// The braking at this speed, over that mean.
    braking_lead: f64,
    pub pulling_m_s2: f64,
    /// What the tyres can give.
    pub limit_m_s2: f64,
}

impl AccelerationLimits {
    pub fn new(handling: &Handling, grip: f64, grip_use: f64, speed_m2_s2: f64) -> Self {
        let (limit_m_s2, scale) = (handling.limit_m_s2(grip), handling.grip_scale(speed_m2_s2));
        let used_m_s2 = grip_use * limit_m_s2;
        let brakes_m_s2 = handling.fixed_braking_m_s2.unwrap_or(f64::INFINITY);
        // The geometric mean of the first and the last braking is a little under the true mean.
        let braking_lead = scale.min((brakes_m_s2 / used_m_s2).max(1.0)).sqrt();
        Self {
            cornering_m_s2: used_m_s2 * scale,
            braking_m_s2: 0.8 * used_m_s2 * braking_lead,
            braking_lead,
            pulling_m_s2: (0.3 + 0.7 * grip_use) * used_m_s2,
            limit_m_s2: limit_m_s2 * scale,
        }
    }

    pub fn stopping_m(&self, speed_m_s: f64) -> f64 {
        speed_m_s * speed_m_s / (2.0 * self.braking_m_s2)
    }

    /// The braking that is left on a slope that rises by `sine`.
    fn braking_on_m_s2(&self, sine: f64) -> f64 {
        (self.braking_m_s2 + GRAVITY_M_S2 * sine.min(0.0)).max(0.3 * self.braking_m_s2)
    }

    /// The share of the tyres' grip that cornering leaves for going faster or slower.
    pub fn spare_share(&self, cornering_m_s2: f64) -> f64 {
        (1.0 - (cornering_m_s2 / self.limit_m_s2).powi(2))
            .max(0.04)
            .sqrt()
    }

    /// The acceleration that follows the path's allowed speeds, and keeps to `most_m_s`.
    pub fn for_bends(
        &self,
        path: &PlannedPath,
        along_m: f64,
        speed_m_s: f64,
        most_m_s: f64,
    ) -> f64 {
        let (from, to, share) = path.span_at(along_m + PREVIEW_S * speed_m_s.max(0.0));
        let allowed_m_s = from.allowed_m2_s2.lerp(to.allowed_m2_s2, share).sqrt();
        let slope_m_s2 =
            0.5 * (to.allowed_m2_s2 - from.allowed_m2_s2) / (to.along_m - from.along_m).max(0.1);
        let here_m_s = path.sample_at(along_m).allowed_m2_s2.sqrt();
        let for_plan_m_s2 =
            slope_m_s2.min(0.0) + SPEED_GAIN_PER_S * (allowed_m_s.min(here_m_s) - speed_m_s);
        let for_most_m_s2 = (SPEED_GAIN_PER_S * (most_m_s - speed_m_s)).max(-self.braking_m_s2);
        for_plan_m_s2.min(for_most_m_s2)
    }

    /// The acceleration that stops the car after `distance_m`, on a slope that rises by `sine`.
    pub fn for_stop(&self, distance_m: f64, speed_m_s: f64, sine: f64) -> f64 {
        let braking_m_s2 = self.braking_on_m_s2(sine);
        let left_m = distance_m - PREVIEW_S * speed_m_s.max(0.0);
        let allowed_m_s = (2.0 * braking_m_s2 * left_m.max(0.0)).sqrt();
        let needed_m_s2 = self.braking_lead * speed_m_s * speed_m_s / (2.0 * distance_m.max(0.05));
        let closing_m_s2 = SPEED_GAIN_PER_S * (allowed_m_s - speed_m_s);
        match distance_m > 0.3 {
            true => closing_m_s2 - needed_m_s2,
            false => (-needed_m_s2).min(-1.0),
        }
    }

    /// The gap that it wants at this speed, behind a car that it gains on by `closing_m_s`.
    pub fn wanted_gap_m(&self, speed_m_s: f64, closing_m_s: f64, headway_s: f64) -> f64 {
        let easing_m =
            speed_m_s * closing_m_s / (2.0 * (self.pulling_m_s2 * self.braking_m_s2).sqrt());
        STANDING_GAP_M + (speed_m_s * headway_s + easing_m).max(0.0)
    }

    /// The interaction term of Treiber's intelligent driver model.
    pub fn for_leader(&self, leader: &LeadVehicle, speed_m_s: f64, headway_s: f64) -> f64 {
        let speed_m_s = speed_m_s.max(0.0);
        let wanted_m = self.wanted_gap_m(speed_m_s, speed_m_s - leader.speed_m_s, headway_s)
            + ONCOMING_S * (-leader.speed_m_s).max(0.0);
        self.pulling_m_s2 * (1.0 - (wanted_m / leader.gap_m.max(0.1)).powi(2))
    }
}

/// Works back from the path's end, and gives each sample the speed that leaves room to brake.
/// The grip is that of each road, or `measured_grip` if that is less.
pub fn plan(
    path: &mut PlannedPath,
    handling: &Handling,
    measured_grip: f64,
    grip_use: f64,
    most_m_s: f64,
) {
    let mut later: Option<(f64, f64)> = None;
    for sample in path.samples.iter_mut().rev() {
        let grip = sample.source.attributes.grip.min(measured_grip);
        let at_rest_m_s2 = grip_use * handling.limit_m_s2(grip);
        let mut allowed_m2_s2 = bend_m2_s2(sample, handling, at_rest_m_s2, most_m_s);
        if let Some((later_m, later_m2_s2)) = later.filter(|later| later.1 < allowed_m2_s2) {
            let limits = AccelerationLimits::new(handling, grip, grip_use, later_m2_s2);
            let cornering_m_s2 = later_m2_s2 * sample.curvature_per_m / limits.cornering_m_s2;
            let spare = (1.0 - cornering_m_s2.powi(2)).max(0.1).sqrt();
            let braking_m_s2 =
                limits.braking_on_m_s2(sample.forward.y) * limits.braking_lead * spare;
            let slowing_m2_s2 = 2.0 * braking_m_s2 * (later_m - sample.along_m);
            allowed_m2_s2 = allowed_m2_s2.min(later_m2_s2 + slowing_m2_s2);
        }
        sample.allowed_m2_s2 = allowed_m2_s2;
        later = Some((sample.along_m, allowed_m2_s2));
    }
}

/// The square of the speed for one place. Banking and downforce help, and a crest takes load off
/// the tyres.
fn bend_m2_s2(sample: &PathSample, handling: &Handling, cornering_m_s2: f64, most_m_s: f64) -> f64 {
    let (bend_per_m, crest_per_m) = (sample.curvature_per_m.abs(), sample.crest_per_m.max(0.0));
    let banking_m_s2 = -GRAVITY_M_S2 * sample.left().y * sample.curvature_per_m.signum();
    let held_m_s2 = (cornering_m_s2 + banking_m_s2).max(0.5 * cornering_m_s2);
    // Downforce grows with the square of speed, as a dip's load does. Lift is a crest.
    let lifting_per_m = crest_per_m - GRAVITY_M_S2 * handling.downforce_s2_per_m2;
    let for_grip_m2_s2 =
        held_m_s2 / (bend_per_m + lifting_per_m * cornering_m_s2 / GRAVITY_M_S2).max(1e-9);
    let for_crest_m2_s2 = CREST_LIFT * GRAVITY_M_S2 / lifting_per_m.min(crest_per_m).max(1e-9);
    // Far enough over the driver's own limit that a change of that is no bend to brake for.
    let ceiling_m_s = 2.0 * most_m_s + 100.0;
    let mut speed_m_s = for_grip_m2_s2.min(for_crest_m2_s2).sqrt().min(ceiling_m_s);
    while speed_m_s > CRAWL_M_S && speed_m_s < ceiling_m_s {
        let excess = handling.lock_share_for(bend_per_m, speed_m_s) / MOST_STEERING;
        if excess <= 1.0 {
            break;
        }
        speed_m_s *= (0.995 / excess.sqrt()).max(0.7);
    }
    speed_m_s.max(CRAWL_M_S).powi(2)
}
