//! Saved states of a running engine.

use std::sync::Arc;

use backroads_engine::runtime::{Crank, Level, Panel, Restored, Runtime, Status, Tick};
use proptest::prelude::*;

use crate::rig::*;

const LEVELS: [Level; 4] = [Level::Full, Level::Reduced, Level::Distant, Level::Silent];

fn tick(throttle: f64, level: Level, crank: Crank) -> Tick {
    Tick {
        dt_s: 1.0 / 61.0,
        controls: Controls {
            throttle,
            ..Controls::default()
        },
        auto_start: true,
        progressive_pedal: true,
        crank,
        spin_to_rad_s: None,
        level,
        allows_tables: true,
        mix: Default::default(),
    }
}

fn held(level: Level) -> Tick {
    tick(0.7, level, Crank::Driven { speed_rad_s: 300.0 })
}

fn run(runtime: &mut Runtime, tick: &Tick, count: usize) -> Vec<Status> {
    (0..count).map(|_| runtime.tick(tick)).collect()
}

/// Stretches of driving: the inputs, and for how many ticks.
fn drive() -> impl Strategy<Value = Vec<(Tick, usize)>> {
    let crank = prop_oneof![
        Just(Crank::Free {
            load_torque_nm: 0.0,
            extra_inertia_kg_m2: 0.0
        }),
        (0.0..900.0).prop_map(|speed_rad_s| Crank::Driven { speed_rad_s }),
    ];
    let throttle = prop_oneof![Just(0.0), 0.0..1.0];
    let inputs = (throttle, 0..4usize, crank, prop::bool::weighted(0.85));
    let inputs = inputs.prop_map(|(throttle, level, crank, ignition)| {
        let mut tick = tick(throttle, LEVELS[level], crank);
        tick.controls.ignition = ignition;
        tick
    });
    prop::collection::vec((inputs, 1..15usize), 4)
}

fn follow(runtime: &mut Runtime, drive: &[(Tick, usize)]) -> Vec<Status> {
    (drive
        .iter()
        .flat_map(|(tick, count)| run(runtime, tick, *count)))
    .collect()
}

proptest! {
    #![proptest_config(property_config(60))]

    #[test]
    fn another_engine_goes_on_bit_for_bit_from_any_moment(
        kind in 0..3usize, before in drive(), after in drive(), elsewhere in drive(),
    ) {
        let model = match kind {
            0 => Arc::clone(&V8),
            1 => Arc::clone(&SINGLE),
            _ => model(&layout(Arrangement::V, 12).to_spec().unwrap()),
        };
        let (mut first, mut second) = (Runtime::new(Arc::clone(&model), 1), Runtime::new(model, 2));
        let next = follow(&mut first, &before).pop().unwrap();
        follow(&mut second, &elsewhere);
        let panel = Panel { next, ..Panel::default() };
        prop_assert_eq!(second.restore(&first.save(panel)), Ok(Restored::Whole(panel)));
        prop_assert_eq!(follow(&mut second, &after), follow(&mut first, &after));
    }
}

#[test]
fn a_state_from_the_tables_keeps_its_torque_in_an_engine_that_has_none_yet() {
    let mut baked = Runtime::new(Arc::clone(&V8), 0);
    run(&mut baked, &held(Level::Distant), 60);
    assert!(baked.engine().uses_tables());
    let mut unbaked = Runtime::new(model(&v8_spec()), 0);
    unbaked.restore(&baked.save(Panel::default())).unwrap();
    let expected_nm = baked.tick(&held(Level::Distant)).torque_nm;
    for status in run(&mut unbaked, &held(Level::Distant), 60) {
        assert!(status.is_running);
        assert!(
            (status.torque_nm / expected_nm - 1.0).abs() < 0.1,
            "{status:?}, not {expected_nm}"
        );
    }
    assert!(!unbaked.engine().uses_tables());
}

#[test]
fn a_state_of_another_engine_gives_only_its_panel() {
    let panel = Panel {
        throttle: 0.25,
        ..Panel::default()
    };
    let saved = Runtime::new(Arc::clone(&V8), 0).save(panel);
    let stroked = EngineLayout {
        stroke_mm: EngineLayout::default().stroke_mm + 1.0,
        ..EngineLayout::default()
    };
    for other in [Arc::clone(&SINGLE), model(&stroked.to_spec().unwrap())] {
        let restored = Runtime::new(other, 0).restore(&saved);
        assert_eq!(restored, Ok(Restored::PanelOnly(panel)));
    }
}

#[test]
fn any_one_wrong_number_is_refused_whole_or_leaves_an_engine_that_runs() {
    let mut source = Runtime::new(Arc::clone(&V8), 0);
    run(&mut source, &held(Level::Full), 30);
    let saved = source.save(Panel::default());
    let fresh = Runtime::new(Arc::clone(&V8), 0).save(Panel::default());
    let wrong = [
        f64::NAN,
        1e14,
        -1e14,
        9e9,
        -9e9,
        9e5,
        -9e5,
        900.0,
        3.0,
        1.0,
        0.0,
        -1.0,
        1e-30,
    ];
    // Lanes come in eights, so this stride meets every field.
    for index in (0..saved.len()).filter(|index| is_long() || *index < 100 || index % 7 == 0) {
        for (kind, value) in wrong.into_iter().enumerate() {
            let mut numbers = saved.clone();
            numbers[index] = value;
            let mut runtime = Runtime::new(Arc::clone(&V8), 0);
            if runtime.restore(&numbers).is_err() {
                assert_eq!(runtime.save(Panel::default()), fresh);
                continue;
            }
            assert!(kind > 2, "{value} at {index} was accepted");
            for status in run(&mut runtime, &held(Level::Full), 2) {
                let sum = status.torque_nm + status.manifold_pressure_pa + status.fuel_used_m3;
                assert!(sum.is_finite(), "{value} at {index} gives {status:?}");
            }
        }
    }
    let longer = [&saved[..], &[0.0]].concat();
    for numbers in [&saved[..saved.len() - 1], &saved[..5], &longer] {
        assert!(source.restore(numbers).is_err());
    }
}
