//! Delay, gaps and clicks between ticks and a device.

use assert_no_alloc::assert_no_alloc;
use backroads_engine::acoustics::LayerMix;
use backroads_engine::runtime::{CrankMode, DetailLevel, EngineTick};

use crate::analysis::{Spectrum, peak, rms_db, sharpest_corner};
use crate::engines::{self, TestEngine};
use crate::game::Game;

const LEVELS: [DetailLevel; 4] = [
    DetailLevel::Full,
    DetailLevel::Reduced,
    DetailLevel::Distant,
    DetailLevel::Silent,
];

/// From pressing the pedal at `press_s` to the first sample that differs by -60 dB leaving the queue.
fn delay_s(new_game: impl Fn() -> Game, press_s: f64) -> f64 {
    let [mut pressed, mut untouched] = [new_game(), new_game()];
    pressed.run(press_s);
    pressed.input.controls.throttle = 1.0;
    pressed.run(0.2);
    untouched.run(press_s + 0.2);
    let differs = |(a, b): (&f32, &f32)| (a - b).abs() > 0.001;
    let first = pressed
        .heard
        .iter()
        .zip(&untouched.heard)
        .position(differs)
        .expect("the pedal is heard");
    pressed.burst_times_s[first / pressed.burst_frames] - press_s
}

/// The longest delay over presses spread through a tick and a burst.
fn longest_delay_s(new_game: impl Fn() -> Game, from_s: f64) -> f64 {
    (0..12)
        .map(|press| delay_s(&new_game, from_s + 0.000_5 + 0.004_25 * f64::from(press)))
        .fold(0.0, f64::max)
}

/// With the noisy layers off, a click has nothing to hide behind.
fn quiet_game(engine: &TestEngine, rpm: f64) -> Game {
    let mut game = Game::new(engine, rpm, 0.6, 48_000);
    game.input.mix = LayerMix {
        intake: 0.0,
        mechanical: 0.0,
        crackle: 0.0,
        ..LayerMix::default()
    };
    game
}

/// Compares `disturbed` with `steady` for jumps in level, and sample by sample for clicks.
fn assert_seamless(steady: &[f32], disturbed: &[f32], rpm: f64, what: &str) {
    // A V8's level swings within a cycle, so a window is whole cycles: 40 ms or a little more.
    let cycle_frames = 48_000.0 * 120.0 / rpm;
    let window_frames = cycle_frames * (1_920.0 / cycle_frames).ceil();
    for window in disturbed.chunks_exact(window_frames as usize) {
        let change_db = rms_db(window) - rms_db(steady);
        assert!(
            change_db.abs() < 3.0,
            "{what}: the level moved by {change_db:.1} dB"
        );
    }
    let ratio = sharpest_corner(disturbed) / sharpest_corner(steady);
    assert!(
        ratio < 1.5,
        "{what}: a corner {ratio:.1} times the steady sound's sharpest"
    );
}

#[test]
#[should_panic(expected = "a corner")]
fn the_click_check_notices_a_plain_splice() {
    let mut game = quiet_game(engines::noiseless_v8(), 3_000.0);
    game.run(3.0);
    let steady = game.run(1.0).to_vec();
    assert_seamless(
        &steady,
        &[&steady[..20_000], &steady[20_100..]].concat(),
        3_000.0,
        "a splice",
    );
}

#[test]
fn the_pedal_is_heard_within_60_ms() {
    for rate_hz in [44_100, 48_000] {
        let delay_s = longest_delay_s(|| Game::new(engines::v8(), 2_500.0, 0.1, rate_hz), 4.0);
        println!("longest delay at {rate_hz} Hz: {:.1} ms", 1e3 * delay_s);
        assert!(
            (0.01..=0.06).contains(&delay_s),
            "{delay_s} s at {rate_hz} Hz"
        );
    }
}

#[test]
fn a_second_after_a_half_second_stall_the_delay_is_back_under_60_ms() {
    for stalls_pump in [false, true] {
        let stalled = || {
            let mut game = Game::new(engines::v12(), 4_000.0, 0.1, 44_100);
            game.main_thread_stall_s = 2.0..2.5;
            game.pump_stall_s = if stalls_pump { 2.0..2.5 } else { 0.0..0.0 };
            game
        };
        let delay_s = longest_delay_s(stalled, 3.45);
        assert!(
            delay_s <= 0.06,
            "{delay_s} s; the pump stalled too: {stalls_pump}"
        );
    }
}

#[test]
fn a_v12_runs_a_minute_flat_out_on_its_own_ticks_although_the_clocks_drift() {
    for device_speed in [0.998, 1.002] {
        let mut game = Game::new(engines::v12(), 6_000.0, 1.0, 44_100);
        game.device_speed = device_speed;
        game.run(5.0);
        for _ in 0..550 {
            game.run(0.1);
            assert!(
                !game.is_on_fallback(),
                "a copy was heard at {} s",
                game.time_s
            );
        }
        assert_eq!(game.under_run_count, 0);
    }
}

#[test]
fn a_200_ms_stall_of_the_main_thread_is_not_heard() {
    for rpm in [1_500.0, 3_000.0, 5_700.0] {
        let mut game = quiet_game(engines::noiseless_v8(), rpm);
        game.run(5.0);
        let steady = game.run(2.0).to_vec();
        assert!(!game.is_on_fallback());
        game.main_thread_stall_s = 7.1..7.3;
        assert_seamless(&steady, game.run(6.0), rpm, &format!("{rpm} rpm"));
        assert_eq!(game.under_run_count, 0);
        assert!(
            !game.is_on_fallback(),
            "the engine's own trace is heard again"
        );
    }
}

#[test]
fn a_change_of_detail_is_not_heard_as_a_click_or_a_jump() {
    engines::noiseless_v8().model.bake();
    for rpm in [1_700.0, 3_300.0, 5_700.0] {
        let mut game = quiet_game(engines::noiseless_v8(), rpm);
        game.run(3.0);
        let steady = game.run(2.0).to_vec();
        for level in [
            DetailLevel::Reduced,
            DetailLevel::Distant,
            DetailLevel::Reduced,
            DetailLevel::Full,
            DetailLevel::Distant,
            DetailLevel::Full,
        ] {
            game.input.level = level;
            assert_seamless(
                &steady,
                game.run(0.8),
                rpm,
                &format!("to {level:?} at {rpm} rpm"),
            );
        }
        assert_eq!(game.under_run_count, 0);
    }
}

#[test]
fn a_silent_engine_fades_out_and_comes_back() {
    engines::noiseless_v8().model.bake();
    let mut game = quiet_game(engines::noiseless_v8(), 3_000.0);
    game.run(2.0);
    let steady = game.run(1.0).to_vec();
    let start = game.heard.len();
    game.input.level = DetailLevel::Silent;
    game.run(0.5);
    assert_eq!(peak(game.run(0.5)), 0.0);
    game.input.level = DetailLevel::Full;
    game.run(1.0);
    assert!(sharpest_corner(&game.heard[start..]) < 1.5 * sharpest_corner(&steady));
    assert_seamless(&steady, game.run(0.5), 3_000.0, "afterwards");
}

#[test]
fn pitch_and_flow_hold_in_slow_motion_in_fast_forward_and_at_any_tick_rate() {
    for (time_scale, tick_rate_hz) in [
        (0.1, 60.0),
        (1.03, 60.0),
        (20.0, 60.0),
        (1.0, 30.0),
        (1.0, 240.0),
    ] {
        let mut game = quiet_game(engines::noiseless_v8(), 3_000.0);
        (game.time_scale, game.tick_rate_hz) = (time_scale, tick_rate_hz);
        game.run(3.0);
        // Four firings a turn, fifty turns a second.
        let (line_hz, _) = Spectrum::of(game.run(1.0), 48_000).strongest(180.0, 220.0);
        assert!(
            (line_hz - 200.0).abs() <= 4.0,
            "{line_hz} Hz at scale {time_scale} and {tick_rate_hz} Hz"
        );
        assert_eq!(game.under_run_count, 0);
    }
}

#[test]
fn a_device_that_takes_large_bites_soon_stops_running_dry() {
    let mut game = Game::new(engines::v8(), 3_000.0, 0.5, 44_100);
    game.burst_frames = 4_096;
    game.run(1.0);
    let early_count = game.under_run_count;
    game.run(40.0);
    assert_eq!(game.under_run_count, early_count);
}

#[test]
fn torque_is_the_same_bit_for_bit_whatever_the_device_does() {
    let [mut heard, mut unheard] = [(); 2].map(|()| Game::new(engines::v8(), 0.0, 0.3, 48_000));
    unheard.pump_stall_s = 0.0..10.0;
    for game in [&mut heard, &mut unheard] {
        game.input.crank = CrankMode::Free {
            load_torque_nm: 20.0,
            extra_inertia_kg_m2: 0.5,
        };
        game.run(3.0);
    }
    assert!(heard.status.is_running);
    assert_eq!(heard.status, unheard.status);
}

#[test]
fn mean_torque_agrees_within_a_percent_at_any_time_scale_and_tick_rate() {
    let mean_torque_nm = |dt_s: f64| {
        let mut game = Game::new(engines::v8(), 4_000.0, 1.0, 48_000);
        let (tick, count) = (EngineTick { dt_s, ..game.input }, (1.0 / dt_s) as usize);
        let torques_nm: Vec<f64> = (0..3 * count)
            .map(|_| game.runtime.tick(&tick).torque_nm)
            .collect();
        torques_nm[count..].iter().sum::<f64>() / (2 * count) as f64
    };
    let usual_nm = mean_torque_nm(1.0 / 60.0);
    assert!(
        usual_nm > 300.0,
        "five litres give more than 60 N·m a litre, not {usual_nm}"
    );
    for dt_s in [1.0 / 30.0, 1.0 / 240.0, 0.1 / 60.0, 0.1 / 144.0] {
        let ratio = mean_torque_nm(dt_s) / usual_nm;
        assert!((ratio - 1.0).abs() < 0.01, "{ratio} with ticks of {dt_s} s");
    }
}

#[test]
fn ticks_and_sound_allocate_nothing() {
    engines::noiseless_v8().model.bake();
    let mut game = Game::new(engines::noiseless_v8(), 3_000.0, 0.5, 48_000);
    let mut sample_count = 0;
    for (round, level) in LEVELS.into_iter().cycle().take(9).enumerate() {
        // Ticks that run short and over bring in the fallback and the cross-fades.
        let tick = EngineTick {
            dt_s: [0.005, 1.0 / 60.0, 0.1][round % 3],
            level,
            ..game.input
        };
        assert_no_alloc(|| {
            for _ in 0..60 {
                game.runtime.tick(&tick);
                game.runtime
                    .fill(1, |samples| sample_count += samples.len());
            }
        });
    }
    assert!(sample_count > 48_000);
}
