//! A tyre whose state is the deflection of its carcass.
//!
//! du/dt = slip velocity − |road speed|·u/σ, where σ is the relaxation length, and slip is u/σ.
//! Nothing divides by speed: at rest the tyre is a spring, so it holds a slope with no special
//! mode. Every pair in this module is (lengthwise, sideways).

mod curve;
mod tread;

use std::sync::{Arc, LazyLock};

use backroads_base::SurfaceProperties;
pub use curve::{GripCurve, GripShape};
use glam::DVec2;
pub use tread::TreadChange;
pub(crate) use tread::TreadState;

use crate::simd::{F32x4, LANE_COUNT, LaneAccess, Vec2x4, splat};

/// Below this road speed the carcass is damped, since rolling no longer does it.
const DAMPED_BELOW_M_S: f64 = 3.0;
const DAMPING_S: f64 = 0.03;
/// Friction stops falling with load at this many resting loads above the first.
const MOST_OVERLOAD: f64 = 2.0;

/// A tyre's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct TyreSpec {
    /// Peak force per unit load.
    pub friction: DVec2,
    /// Force per unit load, per unit of slip ratio and per radian of slip angle.
    pub stiffness: DVec2,
    /// Distance rolled while the force builds up.
    pub relaxation_m: DVec2,
    /// The shape of force against slip.
    pub curve: Arc<GripCurve>,
    /// The share of friction and stiffness lost at twice the resting load.
    pub load_sensitivity: f64,
    /// Sideways force per unit load, per radian of lean.
    pub camber_stiffness: f64,
    /// How far behind the contact's centre a small sideways force acts.
    pub pneumatic_trail_m: f64,
    /// Drag per unit load.
    pub rolling_resistance: f64,
    /// Whether temperature and wear change the grip.
    pub has_heat_and_wear: bool,
    /// The temperature of best grip.
    pub best_temperature_c: f64,
    /// The distance that it can slide, at its resting load, before it is bald.
    pub sliding_life_m: f64,
}

impl TyreSpec {
    /// The default curve's peak, in normalised slip.
    pub const PEAK_SLIP: f64 = 2.0;
    /// The default curve's share of friction in a full slide.
    pub const SLIDING_SHARE: f64 = 0.85;
}

impl Default for TyreSpec {
    fn default() -> Self {
        static CURVE: LazyLock<Arc<GripCurve>> = LazyLock::new(|| {
            Arc::new(GripCurve::from_peak(
                TyreSpec::PEAK_SLIP,
                TyreSpec::SLIDING_SHARE,
            ))
        });
        Self {
            friction: DVec2::new(1.1, 1.05),
            stiffness: DVec2::new(20.0, 16.0),
            relaxation_m: DVec2::new(0.2, 0.4),
            curve: CURVE.clone(),
            load_sensitivity: 0.1,
            camber_stiffness: 0.8,
            pneumatic_trail_m: 0.03,
            rolling_resistance: 0.012,
            has_heat_and_wear: false,
            best_temperature_c: 80.0,
            sliding_life_m: 20_000.0,
        }
    }
}

/// A tyre on one surface.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactPatch {
    pub friction: DVec2,
    /// Normalised slip per unit of slip.
    pub slip_scale: DVec2,
}

impl ContactPatch {
    pub fn new(spec: &TyreSpec, surface: &SurfaceProperties, grip: f64) -> Self {
        let friction = spec.friction * (surface.grip * grip);
        let scale = spec.stiffness * surface.stiffness / friction;
        // A direction with no friction must not use up the other's.
        let slip_scale = DVec2::select(friction.cmpgt(DVec2::splat(1e-6)), scale, DVec2::ZERO);
        Self {
            friction,
            slip_scale,
        }
    }

    /// The peak force each way under `load_n`.
    pub fn force_limit_n(&self, spec: &TyreSpec, load_n: f64, per_rated_load_n: f64) -> DVec2 {
        let overload = (load_n * per_rated_load_n - 1.0).min(MOST_OVERLOAD);
        self.friction * load_n * (1.0 - spec.load_sensitivity * overload)
    }

    /// Energy in a carcass that holds `force_n` under `load_n`.
    pub fn energy_j(
        &self,
        spec: &TyreSpec,
        force_n: DVec2,
        deflection_m: DVec2,
        load_n: f64,
    ) -> f64 {
        let elastic_n = self.friction * self.slip_scale / spec.relaxation_m * deflection_m * load_n;
        0.5 * elastic_n.abs().min(force_n.abs()).dot(deflection_m.abs())
    }
}

/// Four tyres, each on its surface.
#[derive(Clone)]
pub(crate) struct TyreBatch {
    curves: [Arc<GripCurve>; LANE_COUNT],
    pub peak_slip: F32x4,
    per_relaxation_m: Vec2x4,
    load_sensitivity: F32x4,
    per_rated_load_n: F32x4,
    friction: Vec2x4,
    slip_scale: Vec2x4,
}

/// The tyres' forces in one substep, as straight lines through a guess at their slip velocities.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TyreResponse {
    pub force_n: Vec2x4,
    pub slope_n_s_per_m: Vec2x4,
    /// One over the half axes of the friction ellipse.
    pub per_limit_n: Vec2x4,
    /// The share of the deflection that survives the substep.
    pub kept: Vec2x4,
    /// Normalised slip.
    pub slip: F32x4,
}

impl Default for TyreBatch {
    fn default() -> Self {
        Self {
            curves: std::array::from_fn(|_| TyreSpec::default().curve),
            peak_slip: F32x4::ONE,
            per_relaxation_m: Vec2x4::default(),
            load_sensitivity: F32x4::ZERO,
            per_rated_load_n: F32x4::ZERO,
            friction: Vec2x4::default(),
            slip_scale: Vec2x4::default(),
        }
    }
}

impl TyreBatch {
    pub fn fit(&mut self, lane: usize, spec: &TyreSpec, per_rated_load_n: f64) {
        self.curves[lane] = spec.curve.clone();
        self.peak_slip.set_lane(lane, spec.curve.peak_slip());
        self.per_relaxation_m
            .set_lane(lane, spec.relaxation_m.recip());
        self.load_sensitivity.set_lane(lane, spec.load_sensitivity);
        self.per_rated_load_n.set_lane(lane, per_rated_load_n);
    }

    pub fn stand_on(&mut self, lane: usize, patch: &ContactPatch) {
        self.friction.set_lane(lane, patch.friction);
        self.slip_scale.set_lane(lane, patch.slip_scale);
    }

    /// The share of the deflection that survives a rise in load. Stiffness goes with load, so a
    /// landing would otherwise multiply the energy in a tyre that was wound up as it touched.
    #[inline(always)]
    pub fn unwinding(&self, before_n: F32x4, load_n: F32x4) -> F32x4 {
        let overload = |load_n: F32x4| (load_n * self.per_rated_load_n).max(F32x4::splat(2.0));
        (overload(before_n) / overload(load_n)).min(F32x4::ONE)
    }

    /// The forces at the end of a substep of `dt_s`. `speed_m_s` is the size of the road speed.
    #[inline(always)]
    pub fn respond(
        &self,
        deflection_m: Vec2x4,
        slip_m_s: Vec2x4,
        speed_m_s: F32x4,
        load_n: F32x4,
        dt_s: f64,
    ) -> TyreResponse {
        const TINY: F32x4 = F32x4::splat(1e-9);
        let dt_s = splat(dt_s);
        let slip_per_m = self.slip_scale * self.per_relaxation_m;
        let relaxed = (self.per_relaxation_m * (dt_s * speed_m_s) + F32x4::ONE).map(F32x4::recip);
        let free_slip = (deflection_m + slip_m_s * dt_s) * relaxed * slip_per_m;
        let free_size = free_slip.length();
        // Unbounded, a locked wheel winds up by σ and throws the car back when it stops.
        let steady = (slip_m_s * self.slip_scale).length() / speed_m_s.max(F32x4::ONE);
        let bound = steady.max(self.peak_slip);
        let (size, shrink) = (free_size.min(bound), bound / free_size.max(bound));
        let kept = relaxed * shrink;

        let secant = curve::secants(&self.curves, size);
        let damping_s =
            splat(DAMPING_S) * (1.0 - speed_m_s * splat(DAMPED_BELOW_M_S.recip())).max(F32x4::ZERO);
        let share = free_slip * shrink * secant + slip_m_s * slip_per_m * damping_s;
        let reach = secant.x.max(secant.y) * size;
        let radius = reach.max(F32x4::select(
            free_size.cmpgt(self.peak_slip),
            TINY,
            F32x4::ONE,
        ));
        let overload = (load_n * self.per_rated_load_n - 1.0).min(splat(MOST_OVERLOAD));
        let peak_n = self.friction * (load_n * (1.0 - self.load_sensitivity * overload));
        let scale_n = peak_n * (radius / share.length().max(radius));
        TyreResponse {
            force_n: share * scale_n,
            slope_n_s_per_m: (kept * secant * dt_s + damping_s) * slip_per_m * scale_n,
            per_limit_n: (peak_n * radius).map(|limit_n| limit_n.max(TINY).recip()),
            kept,
            slip: size,
        }
    }
}

#[cfg(test)]
mod tests;
