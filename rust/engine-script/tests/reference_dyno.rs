//! Our physics against engine-sim's own figures for its 17 sample engines.
//!
//! `-- --ignored --nocapture` prints every point.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::{
    CrankLoad, Engine, EngineControls, EngineModel, PhysicsDetail, STEP_RATE_HZ, dyno,
};

/// Idle with the pedal shut, from the notes that come with the reference data.
const IDLE_RPM: [(&str, f64); 17] = [
    ("atg-video-1/01_honda_trx520.mr", 1258.0),
    ("atg-video-1/02_kohler_ch750.mr", 1585.0),
    ("atg-video-1/04_hayabusa.mr", 1412.0),
    ("atg-video-1/05_honda_vtec.mr", 760.0),
    ("atg-video-1/06_subaru_ej25.mr", 856.0),
    ("atg-video-1/08_radial_5.mr", 840.0),
    ("atg-video-2/01_subaru_ej25_eh.mr", 768.0),
    ("atg-video-2/03_2jz.mr", 976.0),
    ("atg-video-2/04_60_degree_v6.mr", 736.0),
    ("atg-video-2/06_even_fire_v6.mr", 922.0),
    ("atg-video-2/07_gm_ls.mr", 694.0),
    ("atg-video-2/10_lfa_v10.mr", 900.0),
    ("atg-video-2/12_ferrari_412_t2.mr", 3784.0),
    ("audi/i5.mr", 1041.0),
    ("chevrolet/chev_truck_454.mr", 920.0),
    ("chevrolet/engine_03_for_e1.mr", 865.0),
    ("kohler/kohler_ch750.mr", 1514.0),
];
const TICK_STEPS: usize = STEP_RATE_HZ as usize / 100;

fn folder() -> PathBuf {
    let root = std::env::var_os("BACKROADS_REFERENCE_DATA").expect("the reference data's folder");
    PathBuf::from(root).join("engines")
}

static MODELS: LazyLock<BTreeMap<&str, Arc<EngineModel>>> = LazyLock::new(|| {
    let load = |file| {
        let script = backroads_engine_script::load_file(folder().join(file)).unwrap();
        Arc::new(EngineModel::new(&script.spec).unwrap())
    };
    IDLE_RPM.map(|(file, _)| (file, load(file))).into()
});

struct Row {
    file: String,
    rpm: f64,
    torque_nm: f64,
    manifold_kpa: f64,
}

fn rows(pedal: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(folder().join("reference-dyno.csv")).unwrap();
    let lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let rows = lines.filter(|cells| cells[1] == pedal).map(|cells| Row {
        file: cells[0].into(),
        rpm: cells[2].parse().unwrap(),
        torque_nm: cells[3].parse().unwrap(),
        manifold_kpa: cells[5].parse().unwrap(),
    });
    rows.collect()
}

impl Row {
    fn measure(&self, throttle: f64, detail: PhysicsDetail) -> dyno::DynoPoint {
        let mut engine = Engine::new(Arc::clone(&MODELS[self.file.as_str()]), 0);
        engine.set_detail(detail);
        dyno::measure(
            &mut engine,
            self.rpm * RAD_S_PER_RPM,
            &dyno::controls(throttle),
        )
    }

    /// The mean of many readings, since poor burns scatter a single one by several percent.
    fn steady_torque_nm(&self, throttle: f64) -> f64 {
        let mut engine = Engine::new(Arc::clone(&MODELS[self.file.as_str()]), 0);
        let (speed_rad_s, controls) = (self.rpm * RAD_S_PER_RPM, dyno::controls(throttle));
        let readings =
            (0..=20).map(|_| dyno::measure(&mut engine, speed_rad_s, &controls).torque_nm);
        readings.collect::<Vec<_>>()[1..].iter().sum::<f64>() / 20.0
    }

    /// Prints our reading beside the reference, and returns its torque.
    fn compare(&self, throttle: f64) -> f64 {
        let ours = self.measure(throttle, PhysicsDetail::Full);
        println!(
            "{} {throttle} {} rpm: {:.1} against {} N·m ({:+.1}%), {:.1} against {} kPa",
            self.file,
            self.rpm,
            ours.torque_nm,
            self.torque_nm,
            100.0 * (ours.torque_nm / self.torque_nm - 1.0),
            ours.manifold_pressure_pa / 1000.0,
            self.manifold_kpa
        );
        ours.torque_nm
    }
}

/// Runs out of gear, and returns the mean speed.
fn run_rpm(engine: &mut Engine, controls: &EngineControls, duration_s: usize) -> f64 {
    let advance = engine.advance(
        duration_s * STEP_RATE_HZ as usize,
        controls,
        CrankLoad::NONE,
        None,
    );
    advance.mean_speed_rad_s / RAD_S_PER_RPM
}

/// Holds the starter until the engine runs, and returns how long that took.
fn start_s(engine: &mut Engine, controls: EngineControls) -> f64 {
    let cranking = EngineControls {
        starter: true,
        ..controls
    };
    let ticks = (1..=1000).find(|_| {
        engine.advance(TICK_STEPS, &cranking, CrankLoad::NONE, None);
        engine.is_running()
    });
    ticks.map_or(f64::INFINITY, |ticks| f64::from(ticks) / 100.0)
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn full_throttle_torque_matches() {
    let rows = rows("1");
    assert_eq!(rows.len(), 99);
    let (mut errors, mut misses) = (Vec::new(), Vec::new());
    for (index, row) in rows.iter().enumerate() {
        let error = (row.compare(1.0) / row.torque_nm - 1.0).abs();
        let is_lowest = index == 0 || rows[index - 1].file != row.file;
        if error > if is_lowest { 0.15 } else { 0.10 } {
            misses.push((&row.file, row.rpm, error));
        }
        errors.push(error);
    }
    errors.sort_by(f64::total_cmp);
    let median = errors[errors.len() / 2];
    println!("median error {:.2}%", 100.0 * median);
    assert!(median <= 0.05 && misses.is_empty(), "{median}, {misses:?}");
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn engine_braking_matches() {
    let mut rows = rows("0");
    assert_eq!(rows.len(), 16);
    rows.retain(|row| (row.compare(0.0) - row.torque_nm).abs() > (-0.2 * row.torque_nm).max(2.0));
    let misses: Vec<_> = rows.iter().map(|row| &row.file).collect();
    assert!(misses.is_empty(), "{misses:?}");
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn idle_without_control_matches() {
    let misses = IDLE_RPM.iter().filter(|(file, reference_rpm)| {
        let mut engine = Engine::new(Arc::clone(&MODELS[file]), 0);
        let controls = dyno::controls(0.0);
        let cranking = EngineControls {
            starter: true,
            ..controls
        };
        run_rpm(&mut engine, &cranking, 2);
        run_rpm(&mut engine, &controls, 4);
        let rpm = run_rpm(&mut engine, &controls, 2);
        let error = rpm / reference_rpm - 1.0;
        println!(
            "{file} idles at {rpm:.0} against {reference_rpm} rpm ({:+.1}%)",
            100.0 * error
        );
        error.abs() > 0.2
    });
    let misses: Vec<_> = misses.collect();
    assert!(misses.is_empty(), "{misses:?}");
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn every_engine_starts_within_two_seconds_and_holds_its_idle_after_a_blip() {
    let misses = MODELS.iter().filter(|(file, model)| {
        let mut engine = Engine::new(Arc::clone(model), 0);
        let idling = EngineControls::default();
        let start_s = start_s(&mut engine, idling);
        let target_rpm = model.idle_rad_s() / RAD_S_PER_RPM;
        run_rpm(&mut engine, &idling, 6);
        let first_rpm = run_rpm(&mut engine, &idling, 2);
        let pressed = EngineControls {
            throttle: 1.0,
            ..idling
        };
        run_rpm(&mut engine, &pressed, 1);
        run_rpm(&mut engine, &idling, 6);
        let second_rpm = run_rpm(&mut engine, &idling, 2);
        println!("{file} starts in {start_s} s, then holds {first_rpm:.0} and {second_rpm:.0} of {target_rpm:.0} rpm");
        let is_off = |rpm: f64| (rpm / target_rpm - 1.0).abs() > 0.05;
        start_s > 2.0 || is_off(first_rpm) || is_off(second_rpm)
    });
    let misses: Vec<_> = misses.map(|(file, _)| file).collect();
    assert!(misses.is_empty(), "{misses:?}");
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn every_level_of_detail_gives_the_same_torque_within_three_percent() {
    let mut misses = Vec::new();
    let mut worst = [0.0_f64; 2];
    let is_long = std::env::var_os("BACKROADS_LONG").is_some();
    let is_chosen = |row: &Row| {
        is_long
            || ["trx", "vtec", "gm_ls"]
                .iter()
                .any(|name| row.file.contains(name))
    };
    for row in rows("1").into_iter().filter(is_chosen) {
        MODELS[row.file.as_str()].bake();
        let greatest_nm = row.measure(1.0, PhysicsDetail::Full).torque_nm;
        for throttle in [1.0, 0.5, 0.2, 0.0] {
            let full_nm = row.measure(throttle, PhysicsDetail::Full).torque_nm;
            for (detail, worst) in [PhysicsDetail::Reduced, PhysicsDetail::Baked]
                .into_iter()
                .zip(&mut worst)
            {
                // Part throttle passes through zero torque, so errors are shares of full throttle's.
                let torque_nm = row.measure(throttle, detail).torque_nm;
                let mut error = (torque_nm - full_nm) / greatest_nm;
                if error.abs() > 0.02 {
                    error = (torque_nm - row.steady_torque_nm(throttle)) / greatest_nm;
                }
                *worst = worst.max(error.abs());
                if error.abs() > 0.03 {
                    misses.push(format!(
                        "{} {} {throttle} {detail:?} {error:.3}",
                        row.file, row.rpm
                    ));
                }
            }
        }
    }
    println!("worst errors, reduced and baked: {worst:.4?}");
    assert!(misses.is_empty(), "{misses:#?}");
}
