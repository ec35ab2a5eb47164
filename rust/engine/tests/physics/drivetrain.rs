//! The engine as a vehicle uses it: the flywheel is outside, and torque arrives a tick late.

use crate::rig::*;

struct Drivetrain {
    engine: Engine,
    rate_hz: usize,
    speed_rad_s: f64,
    late_torque_nm: f64,
}

impl Drivetrain {
    /// Returns the speed after each tick.
    fn run(&mut self, duration_s: usize, may_start: bool, load_nm: f64) -> Vec<f64> {
        let tick = |_| {
            let controls = EngineControls {
                starter: may_start && !self.engine.is_running(),
                ..EngineControls::default()
            };
            let load = CrankLoad::Held {
                from_rad_s: self.engine.speed_rad_s(),
                to_rad_s: self.speed_rad_s,
            };
            let per_nm = 1.0 / (self.engine.model().inertia_kg_m2() * self.rate_hz as f64);
            self.speed_rad_s =
                (self.speed_rad_s + (self.late_torque_nm - load_nm) * per_nm).max(0.0);
            let advance = self
                .engine
                .advance(STEPS_PER_S / self.rate_hz, &controls, load, None);
            self.late_torque_nm = advance.smooth_torque_nm;
            self.speed_rad_s
        };
        (0..duration_s * self.rate_hz).map(tick).collect()
    }
}

#[test]
fn it_starts_from_rest_idles_steadily_and_stalls_under_load() {
    let twin = model(&layout(Arrangement::V, 2).to_spec().unwrap());
    let four = model(&layout(Arrangement::Inline, 4).to_spec().unwrap());
    let engines = [&*V8, &*SINGLE, &twin, &four].map(|model| (model, PhysicsDetail::Full));
    for (model, detail) in engines.into_iter().chain([
        (&*V8, PhysicsDetail::Baked),
        (&*SINGLE, PhysicsDetail::Baked),
    ]) {
        for rate_hz in [30, 60, 240] {
            let what = format!(
                "{} cylinders, {detail:?}, at {rate_hz} Hz",
                model.cylinder_count()
            );
            let mut car = Drivetrain {
                engine: engine(model, detail),
                rate_hz,
                speed_rad_s: 0.0,
                late_torque_nm: 0.0,
            };
            car.run(2, true, 0.0);
            assert!(car.engine.is_running(), "{what}");
            car.run(5, false, 0.0);
            let speeds_rad_s = car.run(2, false, 0.0);
            let mean_rad_s = speeds_rad_s.iter().sum::<f64>() / speeds_rad_s.len() as f64;
            assert_within(mean_rad_s, model.idle_rad_s(), 0.05, &what);
            for speed_rad_s in speeds_rad_s {
                assert_within(speed_rad_s, model.idle_rad_s(), 0.07, &what);
            }
            // About 16 bar, more than it gives even at full throttle.
            car.run(1, false, 130e3 * model.displacement_m3());
            car.run(1, false, 0.0);
            assert!(!car.engine.is_running(), "{what}");
            assert_eq!((car.speed_rad_s, car.late_torque_nm), (0.0, 0.0), "{what}");
            car.run(2, true, 0.0);
            assert!(car.engine.is_running(), "{what}, after a stall");
        }
    }
}

#[test]
fn smooth_torque_is_the_mean_without_the_strokes() {
    let uneven = model(&layout(Arrangement::V, 2).to_spec().unwrap());
    for model in [&*V8, &*SINGLE, &uneven] {
        let mut engine = engine(model, PhysicsDetail::Full);
        let load = CrankLoad::held_at(2400.0 * RPM);
        run(&mut engine, 1.0, &pedal(1.0), load);
        let ticks: Vec<_> = (0..240)
            .map(|_| engine.advance(100, &pedal(1.0), load, None))
            .collect();
        let mean_nm = ticks.iter().map(|tick| tick.mean_torque_nm).sum::<f64>() / 240.0;
        let spread = |torque_nm: fn(&AdvanceResult) -> f64| {
            let squares = ticks
                .iter()
                .map(|tick| (torque_nm(tick) / mean_nm - 1.0).powi(2));
            (squares.sum::<f64>() / 240.0).sqrt()
        };
        // What remains is the difference between one burn and the next.
        let (smooth, raw) = (
            spread(|tick| tick.smooth_torque_nm),
            spread(|tick| tick.mean_torque_nm),
        );
        assert!(
            smooth < 0.05 && smooth < 0.5 * raw,
            "{smooth} against {raw}"
        );
    }
}
