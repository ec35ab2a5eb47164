//! Saved states of a running engine.

use std::sync::Arc;

use backroads_engine::runtime::{
    CrankMode, DetailLevel, EngineRuntime, EngineStatus, EngineTick, PlayerState, RestoreOutcome,
};
use proptest::prelude::*;

use crate::rig::*;

const LEVELS: [DetailLevel; 4] = [
    DetailLevel::Full,
    DetailLevel::Reduced,
    DetailLevel::Distant,
    DetailLevel::Silent,
];

fn tick(throttle: f64, level: DetailLevel, crank: CrankMode) -> EngineTick {
    EngineTick {
        dt_s: 1.0 / 61.0,
        controls: EngineControls {
            throttle,
            ..EngineControls::default()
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

fn held(level: DetailLevel) -> EngineTick {
    tick(0.7, level, CrankMode::Driven { speed_rad_s: 300.0 })
}

fn run(runtime: &mut EngineRuntime, tick: &EngineTick, count: usize) -> Vec<EngineStatus> {
    (0..count).map(|_| runtime.tick(tick)).collect()
}

/// Stretches of driving: the inputs, and for how many ticks.
fn drive() -> impl Strategy<Value = Vec<(EngineTick, usize)>> {
    let crank = prop_oneof![
        Just(CrankMode::Free {
            load_torque_nm: 0.0,
            extra_inertia_kg_m2: 0.0
        }),
        (0.0..900.0).prop_map(|speed_rad_s| CrankMode::Driven { speed_rad_s }),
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

fn follow(runtime: &mut EngineRuntime, drive: &[(EngineTick, usize)]) -> Vec<EngineStatus> {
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
        let (mut first, mut second) = (EngineRuntime::new(Arc::clone(&model), 1), EngineRuntime::new(model, 2));
        let next = follow(&mut first, &before).pop().unwrap();
        follow(&mut second, &elsewhere);
        let player = PlayerState { next, ..PlayerState::default() };
        prop_assert_eq!(second.restore(&first.save(player)), Ok(RestoreOutcome::Whole(player)));
        prop_assert_eq!(follow(&mut second, &after), follow(&mut first, &after));
    }
}

#[test]
fn a_state_from_the_tables_keeps_its_torque_in_an_engine_that_has_none_yet() {
    // Tables give one torque at one speed, and simulated gas never does.
    let is_steady = |statuses: &[EngineStatus]| statuses[58].torque_nm == statuses[59].torque_nm;
    let mut baked = EngineRuntime::new(Arc::clone(&V8), 0);
    assert!(is_steady(&run(&mut baked, &held(DetailLevel::Distant), 60)));
    let mut unbaked = EngineRuntime::new(model(&v8_spec()), 0);
    unbaked
        .restore(&baked.save(PlayerState::default()))
        .unwrap();
    let expected_nm = baked.tick(&held(DetailLevel::Distant)).torque_nm;
    let statuses = run(&mut unbaked, &held(DetailLevel::Distant), 60);
    for status in &statuses {
        assert!(status.is_running);
        assert!(
            (status.torque_nm / expected_nm - 1.0).abs() < 0.1,
            "{status:?}, not {expected_nm}"
        );
    }
    assert!(!is_steady(&statuses));
}

#[test]
fn a_state_of_another_engine_gives_only_its_players_part() {
    let player = PlayerState {
        throttle: 0.25,
        ..PlayerState::default()
    };
    let saved = EngineRuntime::new(Arc::clone(&V8), 0).save(player);
    let stroked = EngineLayout {
        stroke_mm: EngineLayout::default().stroke_mm + 1.0,
        ..EngineLayout::default()
    };
    for other in [Arc::clone(&SINGLE), model(&stroked.to_spec().unwrap())] {
        let restored = EngineRuntime::new(other, 0).restore(&saved);
        assert_eq!(restored, Ok(RestoreOutcome::PlayerOnly(player)));
    }
}

#[test]
fn any_one_wrong_number_is_refused_whole_or_leaves_an_engine_that_runs() {
    let mut source = EngineRuntime::new(Arc::clone(&V8), 0);
    run(&mut source, &held(DetailLevel::Full), 30);
    let saved = source.save(PlayerState::default());
    let fresh = EngineRuntime::new(Arc::clone(&V8), 0).save(PlayerState::default());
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
            let mut runtime = EngineRuntime::new(Arc::clone(&V8), 0);
            if runtime.restore(&numbers).is_err() {
                assert_eq!(runtime.save(PlayerState::default()), fresh);
                continue;
            }
            assert!(kind > 2, "{value} at {index} was accepted");
            for status in run(&mut runtime, &held(DetailLevel::Full), 2) {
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
