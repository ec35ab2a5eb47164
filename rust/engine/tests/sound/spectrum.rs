//! What a steady engine sounds like.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::STEP_RATE_HZ;
use backroads_engine::runtime::{CrankMode, DetailLevel};

use crate::analysis::{Spectrum, decibels, peak, rms_db};
use crate::engines::{self, TestEngine};
use crate::game::Game;

fn spectrum(engine: &TestEngine, rpm: f64) -> Spectrum {
    Spectrum::of(&engine.sound(rpm, 1.0, 2.0), 44_100)
}

#[test]
fn the_firing_order_and_its_double_are_lines_at_the_right_frequency() {
    for engine in engines::all() {
        for rpm in [2_100.0, 4_500.0] {
            // Each cylinder fires once in two turns.
            let turn_hz = rpm / 60.0;
            let firing_hz = turn_hz * engine.model.cylinder_count() as f64 / 2.0;
            let spectrum = spectrum(engine, rpm);
            for line_hz in [firing_hz, 2.0 * firing_hz] {
                let (found_hz, level_db) =
                    spectrum.strongest(line_hz - turn_hz / 4.0, line_hz + turn_hz / 4.0);
                let what = format!("{} at {rpm} rpm", engine.model.spec().name);
                assert!(
                    (found_hz - line_hz).abs() <= 0.5,
                    "{what}: {found_hz} Hz, not {line_hz}"
                );
                assert!(
                    level_db > spectrum.level_db(line_hz + turn_hz / 4.0) + 15.0,
                    "{what}: no line at {line_hz} Hz"
                );
            }
        }
    }
}

#[test]
fn uneven_pulses_give_half_orders_and_a_flat_plane_v8_has_none() {
    for rpm in [2_400.0, 4_200.0] {
        let half_orders_db = |engine: &TestEngine| {
            let spectrum = spectrum(engine, rpm);
            let strongest = [0.5, 1.5, 2.5, 3.5]
                .map(|order| spectrum.level_db(order * rpm / 60.0))
                .into_iter()
                .fold(f64::MIN, f64::max);
            strongest - spectrum.strongest(10.0, 2_000.0).1
        };
        let [cross, uneven, flat] = [
            engines::v8(),
            engines::uneven_flat_four(),
            engines::flat_plane_v8(),
        ]
        .map(half_orders_db);
        println!(
            "half orders at {rpm} rpm: cross-plane {cross:.0}, uneven header {uneven:.0}, flat-plane {flat:.0} dB"
        );
        assert!(
            cross > -15.0 && uneven > -15.0 && flat < -35.0,
            "{cross}, {uneven}, {flat} dB at {rpm} rpm"
        );
    }
}

#[test]
fn full_load_is_at_least_10_db_above_idle_and_idle_is_still_heard() {
    for engine in engines::all() {
        let mut idling = Game::new(engine, 0.0, 0.0, 44_100);
        idling.input.crank = CrankMode::Free {
            load_torque_nm: 0.0,
            extra_inertia_kg_m2: 0.0,
        };
        idling.run(6.0);
        let idle_db = rms_db(idling.run(2.0));
        for share in [0.3, 0.6, 0.9] {
            let loaded_db = rms_db(&engine.sound(
                share * engine.model.redline_rad_s() / RAD_S_PER_RPM,
                1.0,
                1.0,
            ));
            let what = format!(
                "{}: {idle_db:.1} dB at idle, {loaded_db:.1} dB at {share} of redline",
                engine.model.spec().name
            );
            println!("{what}");
            assert!(loaded_db > idle_db + 10.0 && idle_db > -45.0, "{what}");
        }
    }
}

#[test]
fn nothing_clips_and_there_is_no_dc() {
    for engine in engines::all() {
        let sweep = engine.sweep(800.0, engine.model.redline_rad_s() / RAD_S_PER_RPM, 4.0);
        let mean = sweep.iter().map(|&sample| f64::from(sample)).sum::<f64>() / sweep.len() as f64;
        let name = &engine.model.spec().name;
        assert!(peak(&sweep) < 0.95, "{name} peaks at {}", peak(&sweep));
        assert!(decibels(mean.abs()) < -60.0, "{name} has a mean of {mean}");
    }
}

#[test]
fn no_level_of_detail_has_a_line_at_a_step_rate_or_its_images() {
    engines::v8().model.bake();
    for level in [
        DetailLevel::Full,
        DetailLevel::Reduced,
        DetailLevel::Distant,
    ] {
        for (rate_hz, rpm) in [(44_100, 1_330.0), (96_000, 6_130.0)] {
            let mut game = Game::new(engines::v8(), rpm, 1.0, rate_hz);
            game.input.level = level;
            game.run(1.5);
            let spectrum = Spectrum::of(game.run(1.0), rate_hz);
            let loudest_db = spectrum.strongest(10.0, 2_000.0).1;
            // Reduced detail steps its gas at half the step rate.
            for step_hz in [STEP_RATE_HZ / 2, STEP_RATE_HZ] {
                let folded_hz = f64::from(step_hz.min(rate_hz - step_hz));
                let (line_hz, level_db) =
                    spectrum.strongest(folded_hz - 1_000.0, folded_hz + 1_000.0);
                assert!(
                    level_db < loudest_db - 60.0,
                    "{level:?}, {rate_hz} Hz: {:.0} dB at {line_hz} Hz",
                    level_db - loudest_db
                );
            }
        }
    }
}

#[test]
fn every_mix_rate_gives_the_same_pitch_and_level() {
    let heard = |rate_hz: u32| {
        let mut game = Game::new(engines::flat_plane_v8(), 3_000.0, 1.0, rate_hz);
        game.run(6.0);
        let sound = game.run(1.0);
        (
            Spectrum::of(sound, rate_hz).strongest(150.0, 250.0).0,
            rms_db(sound),
        )
    };
    let (_, usual_db) = heard(44_100);
    for rate_hz in [11_025, 22_050, 48_000, 96_000, 192_000] {
        let (line_hz, level_db) = heard(rate_hz);
        assert!(
            (line_hz - 200.0).abs() <= 2.0 && (level_db - usual_db).abs() < 1.0,
            "{rate_hz}: {line_hz} Hz, {level_db} dB"
        );
    }
}
