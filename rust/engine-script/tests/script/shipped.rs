//! The addon's engines, against the production engines that their files name and cite.

use backroads_engine::dyno;
use backroads_engine::spec::EngineSpec;

use super::*;

struct Published {
    file: &'static str,
    cylinders: usize,
    bore_mm: f64,
    stroke_mm: f64,
    compression_ratio: f64,
    torque_nm: f64,
    power_kw: f64,
}

fn published() -> [Published; 6] {
    let rows = [
        ("single", 1, [87.0, 84.0, 9.0, 36.3, 23.5]),
        ("inline_four", 4, [87.0, 84.0, 11.0, 208.0, 176.0]),
        ("flat_four", 4, [84.0, 90.0, 10.5, 196.0, 109.0]),
        ("inline_six", 6, [87.0, 91.0, 11.5, 365.0, 252.0]),
        ("v8_cross_plane", 8, [103.25, 92.0, 10.7, 575.0, 321.0]),
        ("v12", 12, [95.0, 76.4, 11.8, 690.0, 544.0]),
    ];
    rows.map(
        |(file, cylinders, [bore_mm, stroke_mm, compression_ratio, torque_nm, power_kw])| {
            Published {
                file,
                cylinders,
                bore_mm,
                stroke_mm,
                compression_ratio,
                torque_nm,
                power_kw,
            }
        },
    )
}

fn shipped(file: &str) -> EngineScript {
    let mut paths = samples::shipped().into_iter();
    let path = paths.find(|path| path.file_stem().is_some_and(|stem| stem == file));
    loaded(backroads_engine_script::load_file(path.expect(file)))
}

#[test]
fn each_has_its_production_engines_bore_stroke_and_compression() {
    assert_eq!(samples::shipped().len(), published().len());
    for real in published() {
        let script = shipped(real.file);
        assert_eq!(script.warnings, []);
        assert_eq!(script.model.cylinder_count(), real.cylinders);
        for (index, cylinder) in script.spec.cylinders.iter().enumerate() {
            assert_close(
                1000.0 * script.spec.banks[cylinder.bank].bore_m,
                real.bore_mm,
            );
            assert!((1000.0 * script.model.stroke_m(index) - real.stroke_mm).abs() < 0.01);
            assert!((script.model.compression_ratio(index) - real.compression_ratio).abs() < 0.01);
        }
    }
}

#[test]
fn each_peaks_within_15_percent_of_its_production_engine() {
    for real in published() {
        let points: Vec<_> = dyno::sweep(&shipped(real.file).model, 1.0, 24).collect();
        let peak = |of: fn(&dyno::DynoPoint) -> f64| points.iter().map(of).fold(0.0, f64::max);
        let (torque_nm, power_kw) = (peak(|p| p.torque_nm), peak(|p| p.power_w() / 1000.0));
        let summary = format!("{}: {torque_nm:.1} N m, {power_kw:.1} kW", real.file);
        println!("{summary}");
        assert!((torque_nm / real.torque_nm - 1.0).abs() < 0.15, "{summary}");
        assert!((power_kw / real.power_kw - 1.0).abs() < 0.15, "{summary}");
    }
}

#[test]
fn each_starts_and_settles_at_its_idle_speed() {
    for real in published() {
        let model = shipped(real.file).model;
        let mut engine = started(&model);
        run_free(&mut engine, 4.0, false);
        let ratio = engine.mean_speed_rad_s() / model.idle_rad_s();
        assert!(
            (ratio - 1.0).abs() < 0.1,
            "{} idles at {ratio} of its idle speed",
            real.file
        );
    }
}

#[test]
fn each_has_its_own_gearbox_with_a_clutch_that_holds() {
    for real in published() {
        let gearbox = shipped(real.file).gearbox;
        assert_ne!(
            gearbox.forward_ratios,
            loaded(load(TWIN)).gearbox.forward_ratios
        );
        assert!(gearbox.forward_ratios.is_sorted_by(|low, high| low > high));
        assert!(gearbox.clutch_capacity_nm > 1.3 * real.torque_nm);
    }
}

/// The degrees between one collector's pulses, least first.
fn gaps_deg(spec: &EngineSpec, exhaust: usize) -> Vec<i64> {
    let cylinders = spec
        .cylinders
        .iter()
        .filter(|cylinder| cylinder.exhaust == exhaust);
    let sparks_deg = cylinders.map(|c| c.spark_angle_rad.unwrap().to_degrees().round() as i64);
    let mut angles_deg: Vec<_> = sparks_deg.collect();
    angles_deg.sort();
    angles_deg.push(angles_deg[0] + 720);
    let mut gaps_deg: Vec<_> = angles_deg
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .collect();
    gaps_deg.sort();
    gaps_deg
}

#[test]
fn their_pipes_get_the_pulses_that_give_each_its_voice() {
    for (file, collectors, expected) in [
        ("inline_four", 1, &[180; 4][..]),
        ("flat_four", 1, &[180; 4]),
        ("inline_six", 2, &[240; 3]),
        ("v8_cross_plane", 2, &[90, 180, 180, 270]),
        ("v12", 1, &[60; 12]),
    ] {
        let spec = shipped(file).spec;
        assert_eq!(spec.exhausts.len(), collectors);
        for exhaust in 0..collectors {
            assert_eq!(gaps_deg(&spec, exhaust), expected, "{file}");
        }
    }
    let cylinders = shipped("flat_four").spec.cylinders;
    assert!(cylinders[2].extra_primary_length_m - cylinders[0].extra_primary_length_m > 0.5);
}
