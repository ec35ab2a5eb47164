//! What the physics of a V8 costs at each level of detail, without its sound.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_bench::{Target, cpu_seconds, report};
use backroads_engine::{
    CrankLoad, Engine, EngineControls, EngineLayout, EngineModel, PhysicsDetail, STEP_RATE_HZ,
    Trace,
};
use fearless_simd::Level;

const ROUNDS: usize = 7;
const TICKS_PER_S: usize = 60;
const TICK_STEPS: usize = STEP_RATE_HZ as usize / TICKS_PER_S;
const DURATION_S: usize = 4;

/// CPU milliseconds per simulated second, at half the redline with the pedal moving.
fn cost_ms(model: &Arc<EngineModel>, detail: PhysicsDetail, is_traced: bool, level: Level) -> f64 {
    let mut engine = Engine::new(Arc::clone(model), 0);
    engine.set_detail(detail);
    engine.set_simd_level(level);
    let mut trace = Trace::new(model.cylinder_count(), TICK_STEPS);
    let mut run = |ticks: usize| {
        for tick in 0..ticks {
            let controls = EngineControls {
                throttle: 0.5 + (tick % 30) as f64 / 60.0,
                ..EngineControls::default()
            };
            let load = CrankLoad::held_at(3250.0 * RAD_S_PER_RPM);
            trace.clear();
            engine.advance(TICK_STEPS, &controls, load, is_traced.then_some(&mut trace));
        }
    };
    run(TICKS_PER_S / 2);
    1000.0 * cpu_seconds(|| run(DURATION_S * TICKS_PER_S)) / DURATION_S as f64
}

fn row(name: &str, target: Target, mut sample: impl FnMut() -> f64) {
    report(name, &[(); ROUNDS].map(|()| sample()), target);
}

fn main() {
    let spec = EngineLayout::default().to_spec().unwrap();
    let new_model = || Arc::new(EngineModel::new(&spec).unwrap());
    row("V8 model: ms to build", Target::None, || {
        1000.0 * cpu_seconds(new_model)
    });
    let model = new_model();
    report(
        "V8 model: s to bake",
        &[cpu_seconds(|| model.bake())],
        Target::None,
    );

    let best = Level::new();
    for (name, detail, is_traced, target) in [
        ("full", PhysicsDetail::Full, true, Target::AtMost(20.0)),
        ("reduced", PhysicsDetail::Reduced, true, Target::None),
        ("baked", PhysicsDetail::Baked, true, Target::AtMost(1.5)),
        ("baked, no trace", PhysicsDetail::Baked, false, Target::None),
    ] {
        let name = format!("V8 physics, {name}: CPU ms per simulated s");
        row(&name, target, || cost_ms(&model, detail, is_traced, best));
    }
    row(
        "V8 physics, full: times faster than the baseline instruction set",
        Target::None,
        || {
            let [plain_ms, best_ms] = [Level::baseline(), best]
                .map(|level| cost_ms(&model, PhysicsDetail::Full, true, level));
            plain_ms / best_ms
        },
    );
}
