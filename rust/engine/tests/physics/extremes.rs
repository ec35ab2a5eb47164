//! Nothing breaks it.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::rig::*;

fn is_finite(trace: &Trace) -> bool {
    trace.frames().all(|frame| {
        let crank = [frame.crank.speed_rad_s, frame.crank.exhaust_temperature_k];
        let values = [
            &crank,
            frame.exhaust_flow_kg_s,
            frame.intake_flow_kg_s,
            frame.pressure_pa,
        ];
        values.into_iter().flatten().all(|value| value.is_finite())
    })
}

#[test]
fn forced_to_three_times_the_redline_it_returns_to_idle() {
    for model in [&V8, &SINGLE] {
        for detail in DETAILS {
            let mut engine = engine(model, detail);
            assert!(start(&mut engine));
            let load = CrankLoad::held_at(3.0 * model.redline_rad_s());
            assert!(is_finite(&record(
                &mut engine,
                STEPS_PER_S,
                &pedal(1.0),
                load
            )));
            assert!(run(&mut engine, 0.2, &pedal(1.0), load).mean_torque_nm < 0.0);
            assert_within(settled_idle_share(&mut engine, 10.0), 1.0, 0.05, "idle");
        }
    }
}

#[test]
fn random_pedal_clutch_and_over_revving_stay_finite_and_it_still_starts() {
    let duration_s = if is_long() { 600 } else { 40 };
    let moves = (0.0..1.0_f64, 0.0..1.0_f64, 0..6, 0..3usize, 0..10);
    let mut random = TestRunner::deterministic();
    for model in [&V8, &SINGLE] {
        let mut engine = engine(model, PhysicsDetail::Full);
        let peak_nm = 130e3 * model.displacement_m3();
        for _ in 0..4 * duration_s {
            let (throttle, amount, clutch, detail, key) =
                moves.new_tree(&mut random).unwrap().current();
            let controls = EngineControls {
                starter: !engine.is_running(),
                ignition: key > 0,
                ..pedal((1.5 * throttle - 0.25).clamp(0.0, 1.0))
            };
            let to_rad_s = 3.0 * amount * amount * model.redline_rad_s();
            let load = match clutch {
                0 => CrankLoad::held_at(to_rad_s),
                1 => CrankLoad::Held {
                    from_rad_s: engine.speed_rad_s(),
                    to_rad_s,
                },
                2 => CrankLoad::Free {
                    load_torque_nm: (3.0 * amount - 1.0) * peak_nm,
                    extra_inertia_kg_m2: 0.0,
                },
                _ => CrankLoad::NONE,
            };
            engine.set_detail(DETAILS[detail]);
            assert!(is_finite(&record(
                &mut engine,
                STEPS_PER_S / 4,
                &controls,
                load
            )));
        }
        engine.set_detail(PhysicsDetail::Full);
        run(&mut engine, 1.0, &pedal(0.0), CrankLoad::held_at(0.0));
        assert!(!engine.is_running() && start(&mut engine));
        assert_within(settled_idle_share(&mut engine, 8.0), 1.0, 0.05, "idle");
    }
}

#[test]
fn numbers_that_are_no_numbers_do_no_harm() {
    for detail in DETAILS {
        let mut engine = engine(&V8, detail);
        for bad in [f64::INFINITY, 1e300, f64::NAN, -1.0, f64::NEG_INFINITY] {
            engine.set_speed_rad_s(bad);
            let free = CrankLoad::Free {
                load_torque_nm: bad,
                extra_inertia_kg_m2: bad,
            };
            for load in [free, CrankLoad::held_at(bad)] {
                assert!(is_finite(&record(&mut engine, 2400, &pedal(bad), load)));
                assert!(
                    engine
                        .advance(0, &pedal(bad), load, None)
                        .mean_torque_nm
                        .is_finite()
                );
            }
        }
        run(&mut engine, 0.5, &pedal(0.0), CrankLoad::held_at(0.0));
        assert!(start(&mut engine), "{detail:?}");
    }
}

/// The numbers of a spec that the gas or the crank depends on.
fn numbers(spec: &mut EngineSpec) -> Vec<&mut f64> {
    let (fuel, crank, bank) = (&mut spec.fuel, &mut spec.crankshafts[0], &mut spec.banks[0]);
    let (intake, exhaust, cylinder) = (
        &mut spec.intakes[0],
        &mut spec.exhausts[0],
        &mut spec.cylinders[0],
    );
    vec![
        &mut spec.redline_rad_s,
        &mut spec.starter_speed_rad_s,
        &mut spec.starter_torque_nm,
        &mut spec.ignition.rev_limit_rad_s,
        &mut fuel.molar_mass_kg,
        &mut fuel.energy_j_per_kg,
        &mut fuel.max_burning_efficiency,
        &mut fuel.max_dilution_effect,
        &mut crank.throw_m,
        &mut crank.inertia_kg_m2,
        &mut crank.friction_torque_nm,
        &mut bank.bore_m,
        &mut bank.deck_height_m,
        &mut bank.head.chamber_volume_m3,
        &mut bank.head.intake_port.runner_area_m2,
        &mut bank.head.intake_port.runner_volume_m3,
        &mut bank.head.exhaust_port.runner_area_m2,
        &mut intake.plenum_volume_m3,
        &mut intake.plenum_area_m2,
        &mut intake.throttle_flow,
        &mut intake.runner_flow,
        &mut intake.idle_plate_position,
        &mut intake.molecular_afr,
        &mut intake.velocity_decay,
        &mut exhaust.length_m,
        &mut exhaust.collector_area_m2,
        &mut exhaust.outlet_flow,
        &mut exhaust.primary_flow,
        &mut exhaust.velocity_decay,
        &mut cylinder.piston.mass_kg,
        &mut cylinder.piston.blowby_flow,
        &mut cylinder.rod.length_m,
    ]
}

proptest! {
    #![proptest_config(property_config(300))]

    #[test]
    fn an_absurd_spec_is_refused_or_stays_finite(
        changes in prop::collection::vec((any::<prop::sample::Index>(), -7..=6), 1..5),
        speed_rad_s in 0.0..3000.0,
    ) {
        let mut spec = layout(Arrangement::Inline, 2).to_spec().unwrap();
        for (index, exponent) in changes {
            **index.get_mut(&mut numbers(&mut spec)) *= if exponent < -6 { 0.0 } else { 10f64.powi(exponent) };
        }
        if let Ok(model) = EngineModel::new(&spec) {
            let mut engine = Engine::new(model.into(), 0);
            let controls = EngineControls { starter: true, ..pedal(0.7) };
            for load in [CrankLoad::held_at(speed_rad_s), CrankLoad::NONE] {
                prop_assert!(is_finite(&record(&mut engine, 1500, &controls, load)));
                prop_assert!(engine.advance(1, &controls, load, None).smooth_torque_nm.is_finite());
            }
        }
    }
}
