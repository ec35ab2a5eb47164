//! Engines to test, and ways to run them.

use std::sync::{Arc, LazyLock};

pub use backroads_base::units::RAD_S_PER_RPM as RPM;
pub use backroads_engine::layout::Arrangement;
pub use backroads_engine::*;
use proptest::test_runner::{Config, RngSeed};

pub const STEPS_PER_S: usize = STEP_RATE_HZ as usize;
pub const DETAILS: [PhysicsDetail; 3] = [
    PhysicsDetail::Full,
    PhysicsDetail::Reduced,
    PhysicsDetail::Baked,
];

/// The default engine, baked.
pub static V8: LazyLock<Arc<EngineModel>> = LazyLock::new(|| baked(&EngineLayout::default()));
/// The roughest kind, baked.
pub static SINGLE: LazyLock<Arc<EngineModel>> =
    LazyLock::new(|| baked(&layout(Arrangement::Inline, 1)));

fn baked(layout: &EngineLayout) -> Arc<EngineModel> {
    let model = model(&layout.to_spec().unwrap());
    model.bake();
    model
}

pub fn is_long() -> bool {
    std::env::var_os("BACKROADS_LONG").is_some()
}

pub fn property_config(cases: u32) -> Config {
    Config {
        cases: if is_long() { 10 * cases } else { cases },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    }
}

pub fn layout(arrangement: Arrangement, cylinder_count: usize) -> EngineLayout {
    EngineLayout {
        arrangement,
        cylinder_count,
        ..EngineLayout::default()
    }
}

pub fn v8_spec() -> EngineSpec {
    EngineLayout::default().to_spec().unwrap()
}

pub fn model(spec: &EngineSpec) -> Arc<EngineModel> {
    Arc::new(EngineModel::new(spec).unwrap())
}

pub fn engine(model: &Arc<EngineModel>, detail: PhysicsDetail) -> Engine {
    let mut engine = Engine::new(Arc::clone(model), 0);
    engine.set_detail(detail);
    engine
}

pub fn pedal(throttle: f64) -> EngineControls {
    EngineControls {
        throttle,
        ..EngineControls::default()
    }
}

pub fn run(
    engine: &mut Engine,
    duration_s: f64,
    controls: &EngineControls,
    load: CrankLoad,
) -> AdvanceResult {
    engine.advance(
        (duration_s * STEPS_PER_S as f64) as usize,
        controls,
        load,
        None,
    )
}

pub fn record(
    engine: &mut Engine,
    step_count: usize,
    controls: &EngineControls,
    load: CrankLoad,
) -> Trace {
    let mut trace = Trace::new(engine.model().cylinder_count(), step_count);
    engine.advance(step_count, controls, load, Some(&mut trace));
    trace
}

/// Holds the starter until the engine runs, for at most two seconds, and returns whether it does.
pub fn start(engine: &mut Engine) -> bool {
    let cranking = EngineControls {
        starter: true,
        ..EngineControls::default()
    };
    (0..100).any(|_| {
        run(engine, 0.02, &cranking, CrankLoad::NONE);
        engine.is_running()
    })
}

/// Lets the engine settle with no pedal, and returns its speed over the model's idle.
pub fn settled_idle_share(engine: &mut Engine, settle_s: f64) -> f64 {
    run(engine, settle_s, &pedal(0.0), CrankLoad::NONE);
    run(engine, 1.5, &pedal(0.0), CrankLoad::NONE).mean_speed_rad_s / engine.model().idle_rad_s()
}

/// Brake mean effective pressure at full throttle. Real unblown engines give 6 to 16 bar.
pub fn bmep_bar(model: &Arc<EngineModel>, share_of_redline: f64) -> f64 {
    let torque_nm = dyno::measure_torque_nm(model, share_of_redline * model.redline_rad_s(), 1.0);
    torque_nm * 4.0 * std::f64::consts::PI / model.displacement_m3() / 1e5
}

#[track_caller]
pub fn assert_within(actual: f64, expected: f64, share: f64, what: &str) {
    let is_near = (actual - expected).abs() <= share * expected.abs();
    assert!(
        is_near,
        "{what}: {actual} is not within {share} of {expected}"
    );
}
