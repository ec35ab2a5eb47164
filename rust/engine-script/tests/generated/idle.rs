//! Each engine starts by itself, idles, revs and comes back to idle.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::layout::Arrangement;
use backroads_engine::runtime::{CrankMode, DetailLevel, EngineRuntime, EngineStatus, EngineTick};
use backroads_engine::{EngineControls, EngineLayout, EngineModel, dyno};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::{files, folder, is_long, model};

const TICK_S: f64 = 1.0 / 60.0;

/// An engine out of gear, as a game runs it.
struct Bench {
    runtime: EngineRuntime,
    level: DetailLevel,
    /// The speed that a car's drivetrain keeps, applying each torque a tick late.
    driven_rad_s: Option<f64>,
    status: EngineStatus,
    stalls: usize,
}

impl Bench {
    fn new(model: &Arc<EngineModel>, level: DetailLevel, is_in_car: bool) -> Self {
        Self {
            runtime: EngineRuntime::new(Arc::clone(model), 1),
            level,
            driven_rad_s: is_in_car.then_some(0.0),
            status: EngineStatus::default(),
            stalls: 0,
        }
    }

    fn tick(&mut self, throttle: f64) {
        let inertia_kg_m2 = self.runtime.engine().model().inertia_kg_m2();
        let free = CrankMode::Free {
            load_torque_nm: 0.0,
            extra_inertia_kg_m2: 0.0,
        };
        let crank = self.driven_rad_s.as_mut().map_or(free, |speed_rad_s| {
            *speed_rad_s = (*speed_rad_s + self.status.torque_nm * TICK_S / inertia_kg_m2).max(0.0);
            CrankMode::Driven {
                speed_rad_s: *speed_rad_s,
            }
        });
        let status = self.runtime.tick(&EngineTick {
            dt_s: TICK_S,
            controls: EngineControls {
                throttle,
                ..EngineControls::default()
            },
            auto_start: true,
            progressive_pedal: false,
            crank,
            spin_to_rad_s: None,
            level: self.level,
            allows_tables: true,
            mix: Default::default(),
        });
        self.stalls += usize::from(self.status.is_running && !status.is_running);
        self.status = status;
    }

    /// Returns whether the condition came true in time.
    fn until(
        &mut self,
        most_s: f64,
        throttle: f64,
        is_done: impl Fn(&EngineStatus) -> bool,
    ) -> bool {
        (0..(most_s / TICK_S) as usize).any(|_| {
            self.tick(throttle);
            is_done(&self.status)
        })
    }

    /// Whether it stays near the model's idle for four seconds.
    fn is_idling(&mut self) -> bool {
        let idle_rad_s = self.runtime.engine().model().idle_rad_s();
        let errors = [(); 240].map(|()| {
            self.tick(0.0);
            self.status.speed_rad_s / idle_rad_s - 1.0
        });
        let mean = errors.iter().sum::<f64>() / errors.len() as f64;
        mean.abs() < 0.1 && errors.iter().all(|error| error.abs() < 0.25)
    }

    /// Whether it comes to hold its idle for eight seconds, within half a minute.
    fn settles(&mut self) -> bool {
        let mut was_idling = false;
        (0..8).any(|_| std::mem::replace(&mut was_idling, self.is_idling()) && was_idling)
    }

    fn start_rev_and_idle(&mut self) -> Result<(), &str> {
        let model = Arc::clone(self.runtime.engine().model());
        let require = |holds: bool, miss| holds.then_some(()).ok_or(miss);
        require(self.until(6.0, 0.0, |now| now.is_running), "no start")?;
        require(self.settles(), "no idle")?;
        // The wildest cams may catch and die before they settle.
        if std::mem::take(&mut self.stalls) > 0 {
            println!("{}: a false start", model.spec().name);
        }
        self.until(3.0, 1.0, |now| {
            now.speed_rad_s > 0.9 * model.redline_rad_s()
        });
        let has_revved = self.status.speed_rad_s > 1.25 * model.idle_rad_s();
        require(has_revved || !pulls(&model, 1.5), "no revs")?;
        require(self.settles(), "no idle after the revs")?;
        require(self.stalls == 0, "a stall")
    }
}

/// Whether full throttle gives 6% of an ordinary engine's 10 bar, at a multiple of idle.
fn pulls(model: &Arc<EngineModel>, share: f64) -> bool {
    let torque_nm = dyno::measure_torque_nm(model, share * model.idle_rad_s(), 1.0);
    torque_nm * 4.0 * std::f64::consts::PI / model.displacement_m3() > 0.6e5
}

/// Baking takes a second, so the short form bakes one engine, and runs each of the others once.
fn sweep(engines: impl Iterator<Item = (String, Arc<EngineModel>)>) {
    let (mut misses, mut runs) = (Vec::new(), 0);
    for (index, (name, model)) in engines.enumerate() {
        if !pulls(&model, 1.0) {
            println!("{name} cannot run");
            let mut bench = Bench::new(&model, DetailLevel::Reduced, false);
            bench.until(30.0, 0.0, |_| false);
            if bench.runtime.controls().starter {
                misses.push(format!("{name} cranks for ever"));
            }
            continue;
        }
        let mut cases = vec![[(DetailLevel::Full, false), (DetailLevel::Reduced, true)][index % 2]];
        if is_long() || name == "lumpy_v8.mr" {
            model.bake();
            let levels = [
                DetailLevel::Full,
                DetailLevel::Reduced,
                DetailLevel::Distant,
            ]
            .into_iter();
            cases = (levels.flat_map(|level| [(level, false), (level, true)])).collect();
        }
        for (level, is_in_car) in cases {
            runs += 1;
            if let Err(miss) = Bench::new(&model, level, is_in_car).start_rev_and_idle() {
                let idle_rpm = model.idle_rad_s() / RAD_S_PER_RPM;
                let place = if is_in_car { "in a car" } else { "alone" };
                misses.push(format!(
                    "{name}, {idle_rpm:.0} rpm, {level:?} {place}: {miss}"
                ));
            }
        }
    }
    println!("{} misses in {runs} runs", misses.len());
    assert!(runs > 0 && misses.is_empty(), "{}", misses.join("\n"));
}

fn random(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

#[test]
fn the_files() {
    sweep(files().into_iter().map(|file| (file.clone(), model(&file))));
}

/// Replaces the number after each `key`.
fn edit(text: &str, key: &str, mut change: impl FnMut(f64) -> f64) -> String {
    let mut pieces = text.split(key);
    let mut edited = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let end = piece.find([' ', ',', ')']).unwrap();
        let number = change(piece[..end].parse().unwrap());
        edited += &format!("{key}{number:.5}{}", &piece[end..]);
    }
    edited
}

#[test]
fn the_files_with_other_cams_flywheels_starters_and_throttles() {
    let files = files();
    sweep((0..if is_long() { 150 } else { 20 }).map(|seed| {
        let (mut random, file) = (random(seed), &files[usize::from(seed) * 7 % files.len()]);
        let mut text = std::fs::read_to_string(folder().join(file)).unwrap();
        for (key, range) in [
            ("duration_at_50_thou: ", 200.0..330.0),
            ("gamma: ", 0.5..2.0),
            ("starter_speed: ", 100.0..600.0),
            ("idle_throttle_plate_position: ", 0.97..1.0),
        ] {
            text = edit(&text, key, |_| random.random_range(range.clone()));
        }
        for key in [
            "moment_of_inertia: ",
            "starter_torque: ",
            "friction_torque: ",
        ] {
            let factor = 3.0_f64.powf(random.random_range(-1.0..1.0));
            text = edit(&text, key, |number| number * factor);
        }
        // engine-sim's samples have idle circuits of up to 0.03 cfm.
        let idle_cfm = random.random_range(-0.03..0.03_f64).max(0.0);
        text = edit(&text, "idle_flow_rate: k_carb(", |_| idle_cfm);
        let mut store = std::collections::BTreeMap::from([(file.clone(), text.into_bytes())]);
        let script = backroads_engine_script::load(&mut store, file).unwrap();
        (format!("seed {seed} of {file}"), script.model)
    }));
}

#[test]
fn the_inspectors_engines() {
    sweep((0..if is_long() { 100 } else { 16 }).map(|seed| {
        let mut random = random(seed);
        let bore_mm = random.random_range(50.0..140.0);
        let stroke_mm = bore_mm * random.random_range(0.6..1.4);
        let (arrangement, counts) = [
            (Arrangement::Inline, [1, 2, 3, 4]),
            (Arrangement::V, [2, 6, 8, 12]),
            (Arrangement::Flat, [2, 4, 6, 8]),
            (Arrangement::Radial, [3, 5, 7, 9]),
        ][usize::from(seed) % 4];
        let layout = EngineLayout {
            arrangement,
            cylinder_count: counts[random.random_range(0..4)],
            bore_mm,
            stroke_mm,
            compression_ratio: random.random_range(5.0..16.0),
            cam_duration_degrees: random.random_range(170.0..330.0_f64).min(290.0),
            lobe_separation_degrees: random.random_range(100.0..125.0),
            breathing: random.random_range(0.3..2.0),
            redline_rpm: random.random_range(14.0..26.0) * 30_000.0 / stroke_mm.max(40.0),
            flywheel_scale: 0.3 * 10.0_f64.powf(random.random_range(0.0..1.2)),
            ..EngineLayout::default()
        };
        let model = EngineModel::new(&layout.to_spec().unwrap()).unwrap();
        (format!("layout {seed}"), Arc::new(model))
    }));
}
