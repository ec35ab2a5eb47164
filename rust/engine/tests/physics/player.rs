//! An engine as a game runs it, a tick behind on a worker.

use std::sync::Arc;

use backroads_base::{CrankDemand, CrankOutput, SavedSource};
use backroads_engine::player::{EnginePlayer, LayerVolumes, Listener, PlayerEvent, PlayerSettings};
use backroads_engine::runtime::DetailLevel::{Distant, Full, Reduced, Silent};

use crate::rig::*;

const DT_S: f64 = 1.0 / 60.0;

fn player(model: &Arc<EngineModel>) -> EnginePlayer {
    let mut player = EnginePlayer::default();
    player.settings.is_lockstep = true;
    player.set_model(Arc::clone(model), 0);
    player
}

/// The torque of each tick.
fn play(player: &mut EnginePlayer, tick_count: usize) -> Vec<f64> {
    let tick = |_| {
        player.tick(DT_S, || None);
        player.state.shown.torque_nm
    };
    (0..tick_count).map(tick).collect()
}

fn idling() -> EnginePlayer {
    let mut player = player(&V8);
    play(&mut player, 240);
    assert_eq!(events(&mut player), [PlayerEvent::Started]);
    player
}

fn drive(player: &mut EnginePlayer, speed_rad_s: f64) -> CrankOutput {
    let demand = CrankDemand {
        throttle: 1.0,
        speed_rad_s,
        dt_s: DT_S,
    };
    let output = player.drive(demand, || None).unwrap();
    player.tick(DT_S, || None);
    output
}

fn events(player: &mut EnginePlayer) -> Vec<PlayerEvent> {
    std::iter::from_fn(|| player.next_event()).collect()
}

#[test]
fn it_tells_once_of_a_start_a_stop_and_a_failure() {
    let mut player = idling();
    player.settings.ignition = false;
    play(&mut player, 120);
    assert_eq!(events(&mut player), [PlayerEvent::Stopped]);
    (player.settings.ignition, player.settings.load_torque_nm) = (true, 1e5);
    player.state.spin_to_rad_s = Some(0.0);
    play(&mut player, ((LONGEST_CRANKING_S + 1.0) / DT_S) as usize);
    assert_eq!(events(&mut player), [PlayerEvent::FailedToStart]);
    assert_eq!(player.missed_tick_count(), 0);
}

#[test]
fn a_swap_keeps_the_speed_and_the_fuel_used_and_is_no_stop() {
    let mut player = idling();
    let before = (player.speed_rad_s(), player.fuel_used_m3());
    assert!(before.1 > 0.0);
    player.set_model(model(&v8_spec()), 1);
    assert_eq!((player.speed_rad_s(), player.fuel_used_m3()), before);
    play(&mut player, 120);
    assert!(player.fuel_used_m3() > before.1);
    assert_eq!(events(&mut player), []);
}

#[test]
fn a_drivetrain_gets_no_push_past_the_limiter_and_leaves_the_pedal_up() {
    let mut player = idling();
    let outputs = [(); 30].map(|()| drive(&mut player, 400.0));
    assert!(outputs[29].torque_nm > 300.0);
    let over_rad_s = V8.spec().ignition.rev_limit_rad_s + 1.0;
    assert_eq!(drive(&mut player, over_rad_s).torque_nm, 0.0);
    assert_eq!(player.state.throttle, 1.0);
    play(&mut player, 1);
    assert_eq!(player.state.throttle, 0.0);
}

#[test]
fn a_restored_player_goes_on_bit_for_bit_and_a_damaged_state_changes_nothing() {
    let mut first = idling();
    first.state.throttle = 0.3;
    play(&mut first, 10);
    let saved = first.save().unwrap();
    let mut second = player(&V8);
    second.restore(&saved).unwrap();
    assert_eq!(events(&mut second), [PlayerEvent::Started]);
    let mut damaged = saved;
    damaged.numbers.pop();
    assert!(second.restore(&damaged).is_err());
    assert_eq!(play(&mut second, 60), play(&mut first, 60));
}

#[test]
fn a_motors_state_runs_only_if_its_crank_was_turning() {
    for (speed_rad_s, is_running) in [(0.0, false), (300.0, true)] {
        let mut player = player(&V8);
        let saved = SavedSource {
            speed_rad_s,
            ..SavedSource::default()
        };
        player.restore(&saved).unwrap();
        assert_eq!(player.speed_rad_s(), speed_rad_s);
        assert_eq!(player.state.is_running, is_running);
    }
}

#[test]
fn in_lockstep_ready_tables_wait_for_as_long_as_their_bake_would_take() {
    let [reduced, silent] = [Reduced, Silent].map(|level| {
        let mut player = player(&V8);
        (player.settings.detail, player.settings.held_rpm) = (Some(level), 3000.0);
        play(&mut player, 1800)
    });
    let switch_tick = reduced.iter().zip(&silent).position(|(a, b)| a != b);
    let bake_ticks = V8.bake_step_count().unwrap() as f64 / V8.bake_steps_in(DT_S);
    assert_eq!(switch_tick, Some(bake_ticks.ceil() as usize));
}

#[test]
fn detail_drops_further_out_than_it_rises_and_is_silent_out_of_range() {
    let settings = PlayerSettings::default();
    for (now, distance_m, range_m, expected) in [
        (Full, 26.0, f64::INFINITY, Full),
        (Full, 28.0, f64::INFINITY, Reduced),
        (Reduced, 26.0, f64::INFINITY, Reduced),
        (Distant, 24.0, f64::INFINITY, Full),
        (Full, 100.0, f64::INFINITY, Distant),
        (Full, 100.0, 80.0, Silent),
    ] {
        let listener = Listener {
            distance_m,
            range_m,
        };
        assert_eq!(settings.choose_detail(now, || Some(listener)), expected);
    }
    assert_eq!(settings.choose_detail(Silent, || None), Full);
}

#[test]
fn twenty_decibels_are_a_factor_of_ten_and_minus_infinity_is_silence() {
    let volumes = LayerVolumes {
        intake_db: 20.0,
        crackle_db: f64::NEG_INFINITY,
        ..LayerVolumes::default()
    };
    let mix = volumes.mix();
    assert_eq!((mix.exhaust, mix.intake), (1.0, 10.0));
    assert!(mix.crackle.is_normal() && mix.crackle < 1e-9);
}
