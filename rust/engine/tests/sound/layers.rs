//! Each layer sounds when it should, and answers to its own volume.

use backroads_engine::acoustics::LayerMix;
use backroads_engine::runtime::CrankMode;
use backroads_engine::spec::ImpulseResponse;

use crate::analysis::{Spectrum, peak, rms_db};
use crate::engines::{self, TestEngine};
use crate::game::Game;

const MUTE: LayerMix = LayerMix {
    exhaust: 0.0,
    intake: 0.0,
    mechanical: 0.0,
    starter: 0.0,
    crackle: 0.0,
};
const SILENCE: f32 = 1e-6;

#[test]
fn halving_a_layers_volume_lowers_it_by_6_db() {
    let solos: [fn(f32) -> LayerMix; 5] = [
        |exhaust| LayerMix { exhaust, ..MUTE },
        |intake| LayerMix { intake, ..MUTE },
        |mechanical| LayerMix { mechanical, ..MUTE },
        |starter| LayerMix { starter, ..MUTE },
        |crackle| LayerMix { crackle, ..MUTE },
    ];
    for solo in solos {
        let level_db = |volume| {
            let mut game = Game::new(engines::v8(), 0.0, 1.0, 44_100);
            game.input.mix = solo(volume);
            game.input.crank = CrankMode::Free {
                load_torque_nm: 0.0,
                extra_inertia_kg_m2: 0.0,
            };
            game.run(2.5);
            game.input.controls.throttle = 0.0;
            game.run(1.0);
            rms_db(&game.heard)
        };
        assert!(
            level_db(1.0) > -50.0,
            "{:?} is at {} dB",
            solo(1.0),
            level_db(1.0)
        );
        assert!(
            (level_db(0.5) - level_db(0.25) - 6.02).abs() < 0.05,
            "{:?}",
            solo(1.0)
        );
    }
}

#[test]
fn the_starter_is_heard_only_while_it_cranks() {
    let mut game = Game::new(engines::v8(), 0.0, 0.0, 44_100);
    game.input.mix = LayerMix {
        starter: 1.0,
        ..MUTE
    };
    game.input.crank = CrankMode::Free {
        load_torque_nm: 0.0,
        extra_inertia_kg_m2: 0.0,
    };
    (game.input.auto_start, game.input.controls.ignition) = (false, false);
    assert!(peak(game.run(0.5)) < SILENCE);
    game.input.controls.starter = true;
    assert!(rms_db(game.run(1.0)) > -40.0);
    game.input.controls.starter = false;
    game.run(0.5);
    assert!(peak(game.run(0.5)) < SILENCE);
}

#[test]
fn it_crackles_after_lifting_off_and_not_under_load_or_at_idle() {
    let mut game = Game::new(engines::v8(), 5_000.0, 1.0, 44_100);
    game.input.mix = LayerMix {
        crackle: 1.0,
        ..MUTE
    };
    assert!(peak(game.run(2.0)) < SILENCE);
    game.input.controls.throttle = 0.0;
    assert!(peak(game.run(1.0)) > 0.05);
    game.input.crank = CrankMode::Driven {
        speed_rad_s: engines::v8().model.idle_rad_s(),
    };
    game.run(0.5);
    assert!(peak(game.run(1.0)) < SILENCE);
}

#[test]
fn a_stopped_engine_is_silent() {
    let mut game = Game::new(engines::v8(), 3_000.0, 0.3, 44_100);
    game.run(1.0);
    game.input.controls.ignition = false;
    game.input.crank = CrankMode::Free {
        load_torque_nm: 100.0,
        extra_inertia_kg_m2: 0.0,
    };
    game.run(8.0);
    assert!(peak(game.run(1.0)) < 1e-3);
}

fn v8_through(samples: Vec<f32>, rate_hz: u32) -> TestEngine {
    let mut spec = engines::v8().model.spec().clone();
    for exhaust in &mut spec.exhausts {
        exhaust.response = ImpulseResponse::Recorded {
            samples: samples.clone().into(),
            rate_hz,
        };
    }
    TestEngine::new(&spec)
}

#[test]
fn a_recorded_echo_cancels_the_frequency_that_it_is_half_a_period_behind() {
    for rate_hz in [22_000, 48_000] {
        // 2.5 ms is half a period of 200 Hz, and a whole one of 400 Hz.
        let mut echo = vec![0.0; rate_hz as usize / 100];
        echo[0] = 0.5;
        let direct = v8_through(echo.clone(), rate_hz);
        echo[rate_hz as usize / 400] = 0.5;
        let [direct_db, echoed_db] = [direct, v8_through(echo, rate_hz)].map(|engine| {
            let mut game = Game::new(&engine, 3_000.0, 1.0, 44_100);
            game.input.mix = LayerMix {
                exhaust: 0.3,
                ..MUTE
            };
            game.run(8.0);
            let spectrum = Spectrum::of(game.run(0.5), 44_100);
            spectrum.level_db(200.0) - spectrum.level_db(400.0)
        });
        assert!(
            echoed_db < direct_db - 25.0,
            "{echoed_db} dB against {direct_db} dB at {rate_hz} Hz"
        );
    }
}

#[test]
fn an_unusable_recording_leaves_the_engine_audible() {
    for (samples, rate_hz) in [
        (vec![], 44_100),
        (vec![0.0; 99], 44_100),
        (vec![1.0, f32::NAN], 44_100),
        (vec![1.0], 0),
    ] {
        let level_db = rms_db(&v8_through(samples, rate_hz).sound(3_000.0, 1.0, 0.3));
        assert!((-30.0..-6.0).contains(&level_db), "{level_db} dB");
    }
}
