//! From pressure on the piston to torque at the crank.

use fearless_simd::{f32x8, prelude::*};

use crate::air::AMBIENT_PA;
use crate::model::{BlockModel, ROW_RAD};
use crate::simd::Spline;

const SKIRT_FRICTION: f32 = 0.06;
const VISCOUS_N_PER_M_S: f32 = 20.0;
const BREAKAWAY_N: f32 = 50.0;
const BREAKAWAY_M_S: f32 = 0.1414;
/// The speed at which dry friction has its full strength.
const SLIDING_M_S: f32 = 0.01;

/// Each piston's torque after its own friction, at a row of the tables and a fraction past it.
#[inline(always)]
pub(super) fn torque_nm<S: Simd>(
    model: &BlockModel,
    (row, fraction): (usize, f32),
    speed_rad_s: f32,
    pressure_pa: f32x8<S>,
) -> f32x8<S> {
    const ROWS_PER_RAD: f32 = (1.0 / ROW_RAD) as f32;
    let simd = pressure_pa.simd;
    let volumes_m3 = &model.volume_m3[row..];
    let per_area_m2 = model.chamber.per_area_m2.get(simd);
    // Both are measured down the bore.
    let lever_m = Spline::slope(fraction).of(simd, volumes_m3) * (per_area_m2 * ROWS_PER_RAD);
    let rows_per_s = speed_rad_s * ROWS_PER_RAD;
    let acceleration_m_s2 = Spline::curvature(fraction).of(simd, volumes_m3)
        * (per_area_m2 * (rows_per_s * rows_per_s));

    let gas_n = (pressure_pa - AMBIENT_PA) * model.bore_area_m2.get(simd);
    let rod_n = gas_n - acceleration_m_s2 * model.sliding_mass_kg.get(simd);
    // Swinging the rod also presses the piston on the wall, hardest in a small, fast engine.
    let leans = &model.lean[row..];
    let swing_rad_s2 = Spline::curvature(fraction).of(simd, leans) * (rows_per_s * rows_per_s);
    let side_n = rod_n * Spline::value(fraction).of(simd, leans)
        - swing_rad_s2 * model.rod_swing_kg_m.get(simd);
    let friction_n = friction_n(side_n.abs(), lever_m.abs() * speed_rad_s);
    (gas_n * lever_m - friction_n * lever_m.abs()) * model.presence.get(simd)
}

/// Breakaway, dry and viscous friction.
#[inline(always)]
fn friction_n<S: Simd>(side_n: f32x8<S>, speed_m_s: f32x8<S>) -> f32x8<S> {
    let dry_n = side_n * SKIRT_FRICTION;
    let u = speed_m_s * (1.0 / BREAKAWAY_M_S);
    // Its fourth power stands in for exp(−u²).
    let fade = (u * u * -0.25 + 1.0).max(0.0);
    let hump = u * (fade * fade) * (fade * fade) * (std::f32::consts::SQRT_2 * std::f32::consts::E);
    (-dry_n + BREAKAWAY_N) * hump
        + dry_n * (speed_m_s * (1.0 / SLIDING_M_S)).min(1.0)
        + speed_m_s * VISCOUS_N_PER_M_S
}
