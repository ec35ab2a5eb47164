//! Spring, damper, bump stop and anti-roll bar of one wheel. Compression is zero at rest.

use std::f64::consts::TAU;

use crate::lanes::{Lane, Lanes, only, splat};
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

    /// Energy in the spring, the stop and half of the bar, above that of a slack spring.
    pub fn energy_j(&self, compression_m: f64, partner_m: f64) -> f64 {
        let spring_n = self.preload_n + self.rate_n_per_m * compression_m;
        let depth_m = (compression_m - self.bump_travel_m).max(0.0);
        0.5 * spring_n * spring_n / self.rate_n_per_m
            + 0.25 * self.bar_n_per_m * (compression_m - partner_m).powi(2)
            + self.stop_n_per_m * depth_m * depth_m * (0.5 + depth_m / (3.0 * BUMP_STOP_DOUBLING_M))
    }
}

/// Four struts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Struts {
    preload_n: Lanes,
    rate_n_per_m: Lanes,
    bar_n_per_m: Lanes,
    /// One over the sum of the two rates.
    give_m_per_n: Lanes,
    bump_n_s_per_m: Lanes,
    rebound_n_s_per_m: Lanes,
    stop_n_per_m: Lanes,
    bump_travel_m: Lanes,
    droop_travel_m: Lanes,
    pub max_force_n: Lanes,
}

/// The struts' forces, and how fast they grow with compression and with its rate.
pub(crate) struct StrutForces {
    pub force_n: Lanes,
    pub rate_n_per_m: Lanes,
    pub damping_n_s_per_m: Lanes,
}

impl Struts {
    pub fn fit(&mut self, lane: usize, strut: &Strut) {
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
    pub fn tick_damping_n_s_per_m(&self, mobility_per_kg: Lanes, tick_s: f64) -> Lanes {
        const HALF_CYCLE_RAD2: f32 = 10.0;
        let full_n_s_per_m = (self.rate_n_per_m + 2.0 * self.bar_n_per_m) * splat(tick_s);
        let swing_rad2 = full_n_s_per_m * mobility_per_kg * splat(tick_s);
        full_n_s_per_m * (swing_rad2 / HALF_CYCLE_RAD2 - 1.0).clamp(Lanes::ZERO, Lanes::ONE)
    }

    /// Where the wheels would be after `dt_s` with no ground under them.
    #[inline(always)]
    pub fn hanging_m(&self, compression_m: Lanes, partner_m: Lanes, dt_s: f64) -> Lanes {
        let slack_m = (self.bar_n_per_m * partner_m - self.preload_n) * self.give_m_per_n;
        // The wheel itself never passed the stop, however deep the ground seemed.
        let dropping_m = compression_m.min(self.bump_travel_m) - splat(EXTENSION_M_S * dt_s);
        slack_m.max(-self.droop_travel_m).max(dropping_m)
    }

    #[inline(always)]
    pub fn force(&self, compression_m: Lanes, partner_m: Lanes, rate_m_s: Lanes) -> StrutForces {
        let damper_n_s_per_m = Lanes::select(
            rate_m_s.cmpgt(Lanes::ZERO),
            self.bump_n_s_per_m,
            self.rebound_n_s_per_m,
        );
        let depth_m = compression_m - self.bump_travel_m;
        let stop_n_per_m = only(depth_m.cmpgt(Lanes::ZERO), self.stop_n_per_m);
        let growth = depth_m * splat(BUMP_STOP_DOUBLING_M.recip());
        let stop_n = stop_n_per_m * depth_m * (1.0 + growth);
        let loss_s_per_m = splat(BUMP_STOP_LOSS_S_PER_M);
        StrutForces {
            force_n: self.preload_n
                + self.rate_n_per_m * compression_m
                + self.bar_n_per_m * (compression_m - partner_m)
                + damper_n_s_per_m * rate_m_s
                + stop_n * (1.0 + loss_s_per_m * rate_m_s).max(Lanes::ZERO),
            rate_n_per_m: self.rate_n_per_m
                + 2.0 * self.bar_n_per_m
                + stop_n_per_m * (1.0 + 2.0 * growth),
            damping_n_s_per_m: damper_n_s_per_m + stop_n * loss_s_per_m,
        }
    }
}
