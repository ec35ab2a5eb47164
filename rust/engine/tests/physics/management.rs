//! Starter, idle control, fuel cut, limiter and governor.

use backroads_engine::runtime::{CrankMode, DetailLevel, EngineRuntime, EngineTick, PlayerState};
use backroads_engine::spec::{Governor, Throttle};

use crate::rig::*;

#[test]
fn the_starter_turns_a_dead_engine_at_about_its_own_speed() {
    let mut engine = engine(&V8, PhysicsDetail::Full);
    let controls = EngineControls {
        starter: true,
        ignition: false,
        ..EngineControls::default()
    };
    run(&mut engine, 1.0, &controls, CrankLoad::NONE);
    let speed_rad_s = run(&mut engine, 1.0, &controls, CrankLoad::NONE).mean_speed_rad_s;
    assert_within(
        speed_rad_s,
        V8.spec().starter_speed_rad_s,
        0.15,
        "cranking speed",
    );
    assert!(!engine.is_running());
    assert_eq!(engine.fuel_used_kg(), 0.0);
}

#[test]
fn switched_off_it_stops_and_gives_no_torque_and_then_restarts() {
    for detail in DETAILS {
        for model in [&V8, &SINGLE] {
            let mut engine = engine(model, detail);
            assert!(start(&mut engine), "{detail:?}");
            let off = EngineControls {
                ignition: false,
                ..EngineControls::default()
            };
            run(&mut engine, 5.0, &off, CrankLoad::NONE);
            let resting = run(&mut engine, 0.5, &pedal(1.0), CrankLoad::NONE);
            assert_eq!(resting, AdvanceResult::default(), "{detail:?}");
            assert!(!engine.is_running() && start(&mut engine), "{detail:?}");
        }
    }
}

#[test]
fn a_starter_that_is_too_weak_or_too_slow_starts_it_all_the_same() {
    for (torque_scale, speed_scale) in [(0.02, 1.0), (1.0, 0.02)] {
        let mut spec = SINGLE.spec().clone();
        spec.starter_torque_nm *= torque_scale;
        spec.starter_speed_rad_s *= speed_scale;
        let mut engine = engine(&model(&spec), PhysicsDetail::Full);
        assert!(start(&mut engine) || start(&mut engine));
    }
}

#[test]
fn auto_start_gives_up_and_tries_again_when_something_changes() {
    let seconds =
        |runtime: &mut EngineRuntime, count: usize, controls: EngineControls, load_torque_nm| {
            let tick = EngineTick {
                dt_s: 0.1,
                controls,
                auto_start: true,
                progressive_pedal: false,
                crank: CrankMode::Free {
                    load_torque_nm,
                    extra_inertia_kg_m2: 0.0,
                },
                spin_to_rad_s: None,
                level: DetailLevel::Reduced,
                allows_tables: true,
                mix: Default::default(),
            };
            for _ in 0..10 * count {
                runtime.tick(&tick);
            }
            (
                runtime.controls().starter,
                runtime.engine().has_failed_to_start(),
            )
        };
    const CRANKING: (bool, bool) = (true, false);
    const GIVEN_UP: (bool, bool) = (false, true);
    let off = EngineControls {
        ignition: false,
        ..pedal(0.0)
    };
    let mut spec = v8_spec();
    spec.fuel.energy_j_per_kg = 0.0;
    let dead = model(&spec);
    let mut runtime = EngineRuntime::new(dead.clone(), 0);
    for nudge in [off, pedal(1.0)] {
        assert_eq!(seconds(&mut runtime, 8, pedal(0.0), 0.0), CRANKING);
        assert_eq!(seconds(&mut runtime, 9, pedal(0.0), 0.0), GIVEN_UP);
        let mut restored = EngineRuntime::new(dead.clone(), 0);
        restored
            .restore(&runtime.save(PlayerState::default()))
            .unwrap();
        assert_eq!(seconds(&mut restored, 1, pedal(0.0), 0.0), GIVEN_UP);
        seconds(&mut runtime, 1, nudge, 0.0);
    }
    assert_eq!(seconds(&mut runtime, 1, pedal(0.0), 0.0), CRANKING);

    let mut held = EngineRuntime::new(V8.clone(), 0);
    assert_eq!(seconds(&mut held, 11, pedal(0.0), 1e4), GIVEN_UP);
    seconds(&mut held, 2, pedal(0.0), 0.0);
    assert!(held.engine().is_running());
}

#[test]
fn idle_control_holds_its_speed_under_a_load_that_drags_a_plain_idle_down() {
    let load = CrankLoad::Free {
        load_torque_nm: 40.0,
        extra_inertia_kg_m2: 0.0,
    };
    let [held, plain] = [true, false].map(|idle_control| {
        let mut engine = engine(&V8, PhysicsDetail::Full);
        assert!(start(&mut engine));
        let controls = EngineControls {
            idle_control,
            ..EngineControls::default()
        };
        run(&mut engine, 7.0, &controls, load);
        run(&mut engine, 1.0, &controls, load).mean_speed_rad_s / V8.idle_rad_s()
    });
    assert_within(held, 1.0, 0.03, "idle");
    assert!(plain < 0.85, "{plain}");
}

#[test]
fn it_does_not_stall_when_the_clutch_goes_in_after_a_long_coast() {
    for share_of_idle in [1.3, 3.0] {
        let mut engine = engine(&V8, PhysicsDetail::Reduced);
        assert!(start(&mut engine));
        run(
            &mut engine,
            20.0,
            &pedal(0.0),
            CrankLoad::held_at(share_of_idle * V8.idle_rad_s()),
        );
        for _ in 0..40 {
            let speed_rad_s = run(&mut engine, 0.1, &pedal(0.0), CrankLoad::NONE).mean_speed_rad_s;
            assert!(
                speed_rad_s > 0.6 * V8.idle_rad_s(),
                "{speed_rad_s} from {share_of_idle}"
            );
        }
    }
}

#[test]
fn fuel_cut_uses_no_fuel_on_the_overrun() {
    for detail in DETAILS {
        let [cut, fed] = [true, false].map(|fuel_cut| {
            let controls = EngineControls {
                fuel_cut,
                ..EngineControls::default()
            };
            dyno::measure(&mut engine(&V8, detail), 3000.0 * RPM, &controls)
        });
        assert_eq!(cut.fuel_kg_s, 0.0);
        assert!(
            fed.fuel_kg_s > 0.0 && cut.torque_nm < 0.0,
            "{fed:?}, {cut:?}"
        );
    }
    let mut engine = engine(&V8, PhysicsDetail::Full);
    for (throttle, expected) in [(0.0, true), (0.3, false)] {
        let trace = record(
            &mut engine,
            2400,
            &pedal(throttle),
            CrankLoad::held_at(3000.0 * RPM),
        );
        assert_eq!(trace.frame(2399).crank.is_overrunning, expected);
    }
}

#[test]
fn the_limiter_holds_a_free_engine_at_its_limit() {
    let limit_rad_s = V8.spec().ignition.rev_limit_rad_s;
    for detail in DETAILS {
        let mut engine = engine(&V8, detail);
        assert!(start(&mut engine));
        run(&mut engine, 1.5, &pedal(1.0), CrankLoad::NONE);
        let trace = record(&mut engine, STEPS_PER_S, &pedal(1.0), CrankLoad::NONE);
        for frame in trace.frames() {
            assert_within(
                f64::from(frame.crank.speed_rad_s),
                limit_rad_s,
                0.07,
                "speed",
            );
        }
        assert!(trace.frames().any(|frame| frame.crank.is_overrunning));
    }
}

#[test]
fn a_governor_holds_the_speed_that_the_pedal_sets_with_or_without_load() {
    let layout = EngineLayout {
        flywheel_scale: 3.0,
        ..layout(Arrangement::V, 2)
    };
    let mut spec = layout.to_spec().unwrap();
    spec.throttle = Throttle::Governor(Governor {
        min_speed_rad_s: 150.0,
        max_speed_rad_s: 350.0,
        min_rate_per_s: -5.0,
        max_rate_per_s: 5.0,
        stiffness: 0.0003,
        damping_per_s: 200.0,
        gamma: 2.0,
    });
    let mut engine = engine(&model(&spec), PhysicsDetail::Reduced);
    assert!(start(&mut engine));
    for load_torque_nm in [0.0, 30.0] {
        let load = CrankLoad::Free {
            load_torque_nm,
            extra_inertia_kg_m2: 0.0,
        };
        run(&mut engine, 20.0, &pedal(0.5), load);
        assert_within(
            run(&mut engine, 6.0, &pedal(0.5), load).mean_speed_rad_s,
            250.0,
            0.04,
            "speed",
        );
    }
}
