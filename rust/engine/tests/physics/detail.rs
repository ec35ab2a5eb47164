//! The levels of detail, and how smooth a trace is at each.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use crate::rig::*;

/// What the sound is made from: the change in one cylinder's exhaust or intake flow at each step.
fn slopes(trace: &Trace, is_exhaust: bool) -> Vec<f64> {
    let flow = |frame: TraceFrame| {
        if is_exhaust {
            frame.exhaust_flow_kg_s[0]
        } else {
            frame.intake_flow_kg_s[0]
        }
    };
    differences(
        &trace
            .frames()
            .map(|frame| f64::from(flow(frame)))
            .collect::<Vec<_>>(),
    )
}

fn differences(values: &[f64]) -> Vec<f64> {
    values
        .windows(2)
        .map(|pair| 0.5 * (pair[1] - pair[0]))
        .collect()
}

fn rms(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

fn peak(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |peak, value| value.abs().max(peak))
}

/// The strength of one frequency, through a Hann window.
fn line(values: &[f64], frequency_hz: f64) -> f64 {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (index, value) in values.iter().enumerate() {
        let window = (PI * index as f64 / values.len() as f64).sin().powi(2);
        let (sin, cos) = (TAU * frequency_hz * index as f64 / STEPS_PER_S as f64).sin_cos();
        (real, imaginary) = (
            real + value * window * cos,
            imaginary + value * window * sin,
        );
    }
    real.hypot(imaginary)
}

#[test]
fn every_level_gives_the_same_torque_and_fuel_within_three_percent() {
    for model in [&V8, &SINGLE] {
        for rpm in [1100.0, 2750.0, 4900.0, 6400.0] {
            let measure = |detail, throttle| {
                dyno::measure(
                    &mut engine(model, detail),
                    rpm * RPM,
                    &dyno::controls(throttle),
                )
            };
            let greatest = measure(PhysicsDetail::Full, 1.0);
            for throttle in [0.0, 0.25, 0.5, 1.0] {
                let full = measure(PhysicsDetail::Full, throttle);
                for detail in [PhysicsDetail::Reduced, PhysicsDetail::Baked] {
                    let point = measure(detail, throttle);
                    let torque_error = (point.torque_nm - full.torque_nm) / greatest.torque_nm;
                    let fuel_error = (point.fuel_kg_s - full.fuel_kg_s) / greatest.fuel_kg_s;
                    let is_near = torque_error.abs() < 0.03 && fuel_error.abs() < 0.03;
                    assert!(
                        is_near,
                        "{detail:?} at {throttle}: {point:?} against {full:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_change_of_level_leaves_no_mark_on_torque_phase_or_flow() {
    use PhysicsDetail::*;
    for model in [&V8, &SINGLE] {
        let mut engine = engine(model, Full);
        let (load, controls) = (CrankLoad::held_at(3100.0 * RPM), pedal(0.6));
        run(&mut engine, 1.0, &controls, load);
        let steady_nm = run(&mut engine, 1200.0 / 3100.0, &controls, load).mean_torque_nm;
        let steady = record(&mut engine, STEPS_PER_S, &controls, load);
        let mut trace = Trace::new(model.cylinder_count(), 4 * STEPS_PER_S);
        // The short stays turn back in the middle of a fade or a warm-up.
        for (detail, calls) in [
            (Reduced, 20),
            (Baked, 40),
            (Full, 60),
            (Baked, 2),
            (Full, 20),
            (Baked, 30),
            (Reduced, 3),
            (Baked, 10),
            (Reduced, 50),
            (Full, 10),
        ] {
            engine.set_detail(detail);
            for _ in 0..calls {
                let advance = engine.advance(247, &controls, load, Some(&mut trace));
                assert_within(advance.smooth_torque_nm, steady_nm, 0.06, "torque");
            }
        }
        for (from, to) in trace.frames().zip(trace.frames().skip(1)) {
            let cycles = (to.crank.cycle_phase - from.crank.cycle_phase).rem_euclid(1.0);
            assert_within(f64::from(cycles), 3100.0 / 120.0 / 24_000.0, 1e-3, "phase");
        }
        for is_exhaust in [true, false] {
            let [steady, changing] = [&steady, &trace].map(|trace| slopes(trace, is_exhaust));
            assert!(
                peak(&differences(&changing)) < 1.25 * peak(&differences(&steady)),
                "a click"
            );
            for cycles in changing.chunks_exact(929 * 2) {
                assert_within(rms(cycles), rms(&steady), 0.25, "loudness");
            }
        }
    }
}

/// The greatest step in torque through changes of level, as a share of the steady torque.
fn greatest_step(model: &Arc<EngineModel>, rpm: f64, throttle: f64) -> f64 {
    use PhysicsDetail::*;
    let mut engine = engine(model, Full);
    let (load, controls) = (CrankLoad::held_at(rpm * RPM), pedal(throttle));
    run(&mut engine, 1.5, &controls, load);
    let steady_nm = run(&mut engine, 1200.0 / rpm, &controls, load).mean_torque_nm;
    let mut greatest = 0.0_f64;
    for detail in [Reduced, Baked, Full, Baked, Reduced, Full] {
        engine.set_detail(detail);
        for _ in 0..70 {
            let torque_nm = engine.advance(247, &controls, load, None).smooth_torque_nm;
            greatest = greatest.max((torque_nm / steady_nm - 1.0).abs());
        }
    }
    greatest
}

#[test]
fn torque_steps_by_under_six_percent_at_any_speed_pedal_and_cam() {
    let mut misses = Vec::new();
    for (cylinder_count, cam_duration_degrees) in [(1, 225.0), (4, 270.0), (8, 225.0)] {
        let layout = EngineLayout {
            cam_duration_degrees,
            ..layout(Arrangement::V, cylinder_count)
        };
        let mut spec = layout.to_spec().unwrap();
        // A slow engine's burns would differ by more than any step.
        spec.fuel.burning_efficiency_randomness = 0.0;
        let model = model(&spec);
        model.bake();
        for rpm in [1200.0, 2100.0, 3100.0, 4700.0, 6200.0] {
            for throttle in [0.45, 0.6, 1.0] {
                let step = greatest_step(&model, rpm, throttle);
                if step > 0.06 {
                    misses.push((cylinder_count, rpm, throttle, step));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{misses:.3?}");
}

#[test]
fn flows_hold_no_chatter_and_no_tone_of_a_step_or_a_table() {
    let mut loud = Vec::new();
    for detail in DETAILS {
        for (rpm, throttle) in [
            (840.0, 0.0),
            (840.0, 1.0),
            (3000.0, 0.0),
            (3000.0, 1.0),
            (4800.0, 1.0),
        ] {
            let mut engine = engine(&V8, detail);
            let load = CrankLoad::held_at(rpm * RPM);
            run(&mut engine, 1.5, &pedal(throttle), load);
            let trace = record(&mut engine, STEPS_PER_S / 2, &pedal(throttle), load);
            let cycle_hz = rpm / 120.0;
            // A staircase would put copies of the low orders either side of its own rate.
            let row_hz = cycle_hz
                * if detail == PhysicsDetail::Baked {
                    160.0
                } else {
                    512.0
                };
            for is_exhaust in [true, false] {
                let slopes = slopes(&trace, is_exhaust);
                let strongest = |centre_hz: f64| {
                    let orders = (-10..=10).map(|order| centre_hz + f64::from(order) * cycle_hz);
                    orders.map(|hz| line(&slopes, hz)).fold(0.0, f64::max)
                };
                let aliased_row_hz = (row_hz + 12_000.0) % 24_000.0 - 12_000.0;
                let is_clear_of_the_note = aliased_row_hz.abs() > 150.0 * cycle_hz;
                for centre_hz in [12_000.0]
                    .into_iter()
                    .chain(is_clear_of_the_note.then_some(row_hz))
                {
                    let level_db = 20.0 * (strongest(centre_hz) / strongest(0.0)).log10();
                    // The sharp end of a blowdown is broadband. A tone stands above the band below it.
                    let stands_out =
                        strongest(centre_hz) > 1.4 * strongest(centre_hz - 40.0 * cycle_hz);
                    if level_db > -60.0 && (stands_out || centre_hz == 12_000.0) {
                        loud.push(format!("{detail:?} {rpm} {throttle} {is_exhaust}: {level_db:.0} dB at {centre_hz} Hz"));
                    }
                }
            }
        }
    }
    assert!(loud.is_empty(), "{loud:#?}");
}

#[test]
fn baked_is_reduced_until_the_last_slice_and_then_takes_over_by_itself() {
    let model = model(&layout(Arrangement::Inline, 3).to_spec().unwrap());
    let [mut waiting, mut reduced] =
        [PhysicsDetail::Baked, PhysicsDetail::Reduced].map(|detail| engine(&model, detail));
    let mut agree = || {
        let [a, b] = [&mut waiting, &mut reduced]
            .map(|e| run(e, 0.3, &pedal(1.0), CrankLoad::held_at(300.0)));
        a == b
    };
    let mut baker = Baker::new(&model);
    assert!(!baker.run_slice() && !model.is_baked() && agree());
    while !baker.run_slice() {}
    assert!(model.is_baked() && !agree());
    assert!(
        Baker::new(&model).run_slice(),
        "a second baker has nothing to do"
    );
}
