//! Steady torque, with the crank held at a speed.

use std::sync::Arc;

use crate::model::{CYCLE_RAD, MAX_SPEED_RAD_S};
use crate::{CrankLoad, Engine, EngineControls, EngineModel, STEP_RATE_HZ};

/// Slower than this, about 10 rpm, a cycle would take too long to wait for.
const MIN_SPEED_RAD_S: f64 = 1.0;
const MAX_SETTLE_S: f64 = 5.0;

/// One steady reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DynoPoint {
    /// The speed held.
    pub speed_rad_s: f64,
    /// At the crank, after friction.
    pub torque_nm: f64,
    /// Absolute pressure in the plenums.
    pub manifold_pressure_pa: f64,
    /// Fuel drawn.
    pub fuel_kg_s: f64,
}

impl DynoPoint {
    /// Torque times speed.
    pub fn power_w(&self) -> f64 {
        self.torque_nm * self.speed_rad_s
    }
}

/// The pedal alone, with no idle control or fuel cut.
pub fn controls(throttle: f64) -> EngineControls {
    EngineControls {
        throttle,
        idle_control: false,
        fuel_cut: false,
        ..EngineControls::default()
    }
}

/// Settles an engine at a speed, then averages over whole cycles, for at least 0.3 s.
pub fn measure(engine: &mut Engine, speed_rad_s: f64, controls: &EngineControls) -> DynoPoint {
    let speed_rad_s = if speed_rad_s > MIN_SPEED_RAD_S {
        speed_rad_s.min(MAX_SPEED_RAD_S)
    } else {
        MIN_SPEED_RAD_S
    };
    let load = CrankLoad::held_at(speed_rad_s);
    let steps = |duration_s: f64| (duration_s * f64::from(STEP_RATE_HZ)).round() as usize;
    let cycle_s = CYCLE_RAD / speed_rad_s;
    engine.set_speed_rad_s(speed_rad_s);
    engine.settle_governor(controls.throttle);
    engine.advance(
        steps(settle_s(engine.model(), speed_rad_s, controls)),
        controls,
        load,
        None,
    );

    // Poor burns vary a lot, and a small engine has few of them in a second.
    let least_cycles = (48.0 / engine.model().cylinder_count() as f64).min(2.0 / cycle_s);
    let step_count = steps((0.3 / cycle_s).max(least_cycles).ceil() * cycle_s);
    let fuel_before_kg = engine.fuel_used_kg();
    let (mut torque_nm, mut manifold_pressure_pa) = (0.0, 0.0);
    const STEPS_PER_READING: usize = 7;
    for first in (0..step_count).step_by(STEPS_PER_READING) {
        let count = STEPS_PER_READING.min(step_count - first);
        let share = count as f64 / step_count as f64;
        torque_nm += share * engine.advance(count, controls, load, None).mean_torque_nm;
        manifold_pressure_pa += share * engine.manifold_pressure_pa();
    }
    let duration_s = step_count as f64 / f64::from(STEP_RATE_HZ);
    DynoPoint {
        speed_rad_s,
        torque_nm,
        manifold_pressure_pa,
        fuel_kg_s: (engine.fuel_used_kg() - fuel_before_kg) / duration_s,
    }
}

fn settle_s(model: &EngineModel, speed_rad_s: f64, controls: &EngineControls) -> f64 {
    let mut settle_s = (4.0 * CYCLE_RAD / speed_rad_s).max(0.4);
    if controls.throttle < 1.0 {
        settle_s += 4.0 / model.breathing.emptying_per_s(speed_rad_s);
    }
    settle_s.min(MAX_SETTLE_S)
}

fn measure_fresh(model: &Arc<EngineModel>, speed_rad_s: f64, throttle: f64) -> DynoPoint {
    measure(
        &mut Engine::new(Arc::clone(model), 0),
        speed_rad_s,
        &controls(throttle),
    )
}

/// Steady torque at a speed and a pedal position. The same question always gets the same answer.
pub fn measure_torque_nm(model: &Arc<EngineModel>, speed_rad_s: f64, throttle: f64) -> f64 {
    measure_fresh(model, speed_rad_s, throttle).torque_nm
}

/// Evenly spaced readings over the spec's dyno range, stopping short of the limiter or governor.
/// Each is measured when the iterator reaches it.
pub fn sweep(
    model: &Arc<EngineModel>,
    throttle: f64,
    point_count: usize,
) -> impl ExactSizeIterator<Item = DynoPoint> + use<> {
    let spec = model.spec();
    let mut to_rad_s = spec
        .dyno_max_speed_rad_s
        .min(0.999 * spec.ignition.rev_limit_rad_s);
    if let crate::spec::Throttle::Governor(governor) = &spec.throttle {
        to_rad_s = to_rad_s.min(0.95 * governor.max_speed_rad_s);
    }
    let from_rad_s = spec.dyno_min_speed_rad_s.min(0.5 * to_rad_s);
    let spacing_rad_s = (to_rad_s - from_rad_s) / (point_count.max(2) - 1) as f64;
    let model = Arc::clone(model);
    (0..point_count).map(move |index| {
        measure_fresh(&model, from_rad_s + spacing_rad_s * index as f64, throttle)
    })
}
