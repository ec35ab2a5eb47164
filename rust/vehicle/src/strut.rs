//! Spring, damper, bump stop and anti-roll bar of one wheel. Compression is zero at rest.

use std::f64::consts::TAU;

use glam::BVec4A;

use crate::simd::{F32x4, LaneAccess, splat};
use crate::suspension::SuspensionSpec;

/// The fastest that an unloaded wheel drops.
const EXTENSION_M_S: f64 = 4.0;
/// A stiffer spring is held to this. It sags by 0.6 mm, and any less would chatter in and out of
/// contact from tick to tick.
const STIFFEST_HZ: f64 = 20.0;
/// The ride frequency that the bump stop alone would give as it is first touched.
const BUMP_STOP_HZ: f64 = 5.0;
/// The depth at which the bump stop's force is twice a straight spring's.
const BUMP_STOP_DOUBLING_M: f64 = 0.04;
/// Hunt and Crossley's loss. The stop cannot push a wheel out faster than its inverse.
const BUMP_STOP_LOSS_S_PER_M: f64 = 1.5;
/// How far the stop and the tyre give together before the rim meets the ground, in radii.
const GIVE: f64 = 0.3;

/// A suspension sized for the mass that it carries.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strut {
    pub preload_n: f64,
    pub rate_n_per_m: f64,
    pub bar_n_per_m: f64,
    bump_n_s_per_m: f64,
    rebound_n_s_per_m: f64,
    stop_n_per_m: f64,
    bump_travel_m: f64,
    droop_travel_m: f64,
    max_force_n: f64,
}

impl Strut {
    pub fn new(spec: &SuspensionSpec, mass_kg: f64, preload_n: f64, bar_n_per_m: f64) -> Self {
        let rate_for = |frequency_hz: f64| mass_kg * (TAU * frequency_hz).powi(2);
        let rate_n_per_m = if spec.stiffness_n_per_m > 0.0 {
            spec.stiffness_n_per_m
        } else {
            rate_for(spec.frequency_hz)
        };
        let rate_n_per_m = rate_n_per_m.min(rate_for(STIFFEST_HZ));
        let critical_n_s_per_m = 2.0 * (rate_n_per_m * mass_kg).sqrt();
        Self {
            preload_n,
            rate_n_per_m,
            bar_n_per_m: bar_n_per_m.min(rate_for(STIFFEST_HZ)),
            bump_n_s_per_m: spec.bump_damping * critical_n_s_per_m,
            rebound_n_s_per_m: spec.rebound_damping * critical_n_s_per_m,
            stop_n_per_m: spec.bump_stop_strength * rate_for(BUMP_STOP_HZ),
            bump_travel_m: spec.bump_travel_m,
            droop_travel_m: spec.droop_travel_m,
            max_force_n: if spec.max_force_n > 0.0 {
                spec.max_force_n
            } else {
                f64::INFINITY
            },
        }
    }

    /// Energy that the spring and half of the bar can give back, above that of a slack spring. A
    /// stop gives back next to nothing.
    pub fn energy_j(&self, compression_m: f64, partner_m: f64) -> f64 {
        let depth_m = (compression_m - self.bump_travel_m).max(0.0);
        let spring_n = self.preload_n + self.rate_n_per_m * (compression_m - depth_m);
        let twist_m = compression_m.min(self.bump_travel_m) - partner_m.min(self.bump_travel_m);
        0.5 * spring_n * spring_n / self.rate_n_per_m
            + spring_n * depth_m
            + 0.25 * self.bar_n_per_m * twist_m * twist_m
    }
}

/// Four struts.
#[derive(Clone, Copy, Default)]
pub(crate) struct StrutBatch {
    preload_n: F32x4,
    rate_n_per_m: F32x4,
    bar_n_per_m: F32x4,
    /// One over the sum of the two rates.
    give_m_per_n: F32x4,
    bump_n_s_per_m: F32x4,
    rebound_n_s_per_m: F32x4,
    stop_n_per_m: F32x4,
    bump_travel_m: F32x4,
    /// The compressions at which the stop and then the rim take the load. Endless with no stop.
    pub stop_m: F32x4,
    pub rim_m: F32x4,
    droop_travel_m: F32x4,
    pub max_force_n: F32x4,
}

/// The forces of springs, dampers and bars, and how fast they grow with compression and with its rate.
pub(crate) struct StrutForces {
    pub force_n: F32x4,
    pub rate_n_per_m: F32x4,
    pub damping_n_s_per_m: F32x4,
}

impl StrutBatch {
    pub fn fit(&mut self, lane: usize, strut: &Strut, radius_m: f64) {
        let stop_m = if strut.stop_n_per_m > 0.0 {
            strut.bump_travel_m
        } else {
            f64::INFINITY
        };
        self.stop_m.set_lane(lane, stop_m);
        self.rim_m.set_lane(lane, stop_m + GIVE * radius_m);
        self.preload_n.set_lane(lane, strut.preload_n);
        self.rate_n_per_m.set_lane(lane, strut.rate_n_per_m);
        self.bar_n_per_m.set_lane(lane, strut.bar_n_per_m);
        self.give_m_per_n
            .set_lane(lane, (strut.rate_n_per_m + strut.bar_n_per_m).recip());
        self.bump_n_s_per_m.set_lane(lane, strut.bump_n_s_per_m);
        self.rebound_n_s_per_m
            .set_lane(lane, strut.rebound_n_s_per_m);
        self.stop_n_per_m.set_lane(lane, strut.stop_n_per_m);
        self.bump_travel_m.set_lane(lane, strut.bump_travel_m);
        self.droop_travel_m.set_lane(lane, strut.droop_travel_m);
        self.max_force_n.set_lane(lane, strut.max_force_n);
    }

    /// Extra damping for a spring that would swing through half a cycle within a tick. The physics
    /// engine's pose cannot follow that, and the error would feed the swing.
    pub fn tick_damping_n_s_per_m(&self, mobility_per_kg: F32x4, tick_s: f64) -> F32x4 {
        const HALF_CYCLE_RAD2: f32 = 10.0;
        let full_n_s_per_m = (self.rate_n_per_m + 2.0 * self.bar_n_per_m) * splat(tick_s);
        let swing_rad2 = full_n_s_per_m * mobility_per_kg * splat(tick_s);
        full_n_s_per_m * (swing_rad2 / HALF_CYCLE_RAD2 - 1.0).clamp(F32x4::ZERO, F32x4::ONE)
    }

    /// Where the wheels would be after `dt_s` with no ground under them.
    #[inline(always)]
    pub fn hanging_m(&self, compression_m: F32x4, partner_m: F32x4, dt_s: f64) -> F32x4 {
        let slack_m = (self.bar_n_per_m * partner_m - self.preload_n) * self.give_m_per_n;
        // The wheel itself never passed the stop, however deep the ground seemed.
        let dropping_m = compression_m.min(self.bump_travel_m) - splat(EXTENSION_M_S * dt_s);
        slack_m.max(-self.droop_travel_m).max(dropping_m)
    }

    #[inline(always)]
    pub fn force(&self, compression_m: F32x4, partner_m: F32x4, rate_m_s: F32x4) -> StrutForces {
        let damper_n_s_per_m = F32x4::select(
            rate_m_s.cmpgt(F32x4::ZERO),
            self.bump_n_s_per_m,
            self.rebound_n_s_per_m,
        );
        StrutForces {
            force_n: self.preload_n
                + self.rate_n_per_m * compression_m
                + self.bar_n_per_m * (compression_m - partner_m)
                + damper_n_s_per_m * rate_m_s,
            rate_n_per_m: self.rate_n_per_m + 2.0 * self.bar_n_per_m,
            damping_n_s_per_m: damper_n_s_per_m,
        }
    }

    /// Which struts are on a stop.
    #[inline(always)]
    pub fn is_on_stop(&self, compression_m: F32x4) -> BVec4A {
        compression_m.cmpgt(self.stop_m)
    }

    /// The whole force of struts on their stops, where springs and dampers give `sprung_n`.
    ///
    /// Like rubber, a stop pushes up to twice as hard on the way in as at rest, and the strut
    /// carries nothing on a quick way out. Past the tyre's give it is a dead blow on the rim. The
    /// loss is solved for the rate at the end of the substep, which each newton lowers by
    /// `give_m_s_per_n`, so no depth can throw the wheel out.
    pub fn stopped_force_n(
        &self,
        sprung_n: F32x4,
        compression_m: F32x4,
        rate_m_s: F32x4,
        give_m_s_per_n: F32x4,
    ) -> F32x4 {
        let depth_m = (compression_m - self.stop_m).max(F32x4::ZERO);
        let growth = depth_m * splat(BUMP_STOP_DOUBLING_M.recip());
        let stop_n = self.stop_n_per_m * depth_m * (1.0 + growth);
        let (resting_n, loss_s_per_m) = (sprung_n + stop_n, splat(BUMP_STOP_LOSS_S_PER_M));
        let free_m_s = rate_m_s + sprung_n * give_m_s_per_n;
        let force_n = resting_n * (1.0 + loss_s_per_m * free_m_s)
            / (1.0 + loss_s_per_m * resting_n * give_m_s_per_n);
        let is_on_rim = compression_m.cmpgt(self.rim_m);
        F32x4::select(is_on_rim, force_n, force_n.min(resting_n + stop_n)).max(F32x4::ZERO)
    }
}
