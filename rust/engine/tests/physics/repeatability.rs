//! The same inputs give the same bits.

use std::sync::Arc;

use fearless_simd::Level;

use crate::rig::*;

fn bits(trace: &Trace) -> Vec<f32> {
    let values = |frame: TraceFrame| {
        let crank = [frame.crank.cycle_phase, frame.crank.speed_rad_s];
        [
            &crank,
            frame.exhaust_flow_kg_s,
            frame.intake_flow_kg_s,
            frame.pressure_pa,
        ]
        .concat()
    };
    trace.frames().flat_map(values).collect()
}

/// Starts and revs through every level of detail, in calls of `steps_per_call`.
fn session(mut engine: Engine, steps_per_call: usize) -> Vec<f32> {
    const STEPS: usize = 9001;
    let controls = EngineControls {
        starter: true,
        ..pedal(0.3)
    };
    let mut trace = Trace::new(engine.model().cylinder_count(), 4 * STEPS);
    for detail in [
        PhysicsDetail::Full,
        PhysicsDetail::Reduced,
        PhysicsDetail::Baked,
        PhysicsDetail::Full,
    ] {
        engine.set_detail(detail);
        for first in (0..STEPS).step_by(steps_per_call) {
            engine.advance(
                steps_per_call.min(STEPS - first),
                &controls,
                CrankLoad::NONE,
                Some(&mut trace),
            );
        }
    }
    assert!(engine.is_running());
    bits(&trace)
}

#[test]
fn how_steps_are_split_between_calls_changes_nothing() {
    let whole = session(engine(&V8, PhysicsDetail::Full), usize::MAX);
    for steps_per_call in [1, 7, 100, 400, 800] {
        assert!(
            session(engine(&V8, PhysicsDetail::Full), steps_per_call) == whole,
            "{steps_per_call}"
        );
    }
}

#[test]
fn the_instruction_set_chosen_at_run_time_agrees_with_the_baseline() {
    let v12 = model(&layout(Arrangement::V, 12).to_spec().unwrap());
    for model in [&*V8, &*SINGLE, &v12] {
        let [baseline, best] = [Level::baseline(), Level::new()].map(|level| {
            let mut engine = engine(model, PhysicsDetail::Full);
            engine.set_simd_level(level);
            session(engine, 400)
        });
        assert!(best == baseline);
    }
}

#[test]
fn a_seed_changes_the_burns_but_not_their_mean() {
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let mut engine = Engine::new(Arc::clone(&V8), seed);
        dyno::measure(&mut engine, 900.0 * RPM, &pedal(1.0)).torque_nm
    });
    assert!(first == again && first != other);
    assert_within(other, first, 0.03, "torque");
}

#[test]
fn a_copy_runs_on_as_the_original_does_whether_or_not_it_is_traced() {
    for detail in DETAILS {
        let mut original = engine(&V8, detail);
        assert!(start(&mut original));
        let mut copy = Engine::new(Arc::clone(&V8), 99);
        copy.clone_from(&original);
        record(&mut original, 6000, &pedal(0.4), CrankLoad::NONE);
        copy.advance(6000, &pedal(0.4), CrankLoad::NONE, None);
        assert_eq!(copy.speed_rad_s(), original.speed_rad_s());
    }
}
