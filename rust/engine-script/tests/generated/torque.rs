//! Full-throttle torque against that of engine-sim 0.1.11. `-- --nocapture` prints every point.

use std::collections::BTreeMap;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::dyno;

use crate::{folder, model};

/// The worst miss among `(rpm, torque_nm)` points, as a share of their peak.
fn worst_error(file: &str, points: &[(f64, f64)]) -> f64 {
    let model = model(file);
    let peak_nm = points.iter().map(|point| point.1).fold(0.0, f64::max);
    let errors: Vec<_> = (points.iter())
        .map(|(rpm, expected_nm)| {
            (dyno::measure_torque_nm(&model, rpm * RAD_S_PER_RPM, 1.0) - expected_nm) / peak_nm
        })
        .collect();
    println!("{file}: {errors:+.3?}");
    errors.iter().map(|error| error.abs()).fold(0.0, f64::max)
}

#[test]
fn nine_in_ten_are_within_a_tenth_of_peak_torque_and_none_is_beyond_a_fifth() {
    let text = std::fs::read_to_string(folder().join("dyno.csv")).unwrap();
    let mut curves = BTreeMap::<_, Vec<_>>::new();
    for line in text.lines().skip(1) {
        let cells: Vec<_> = line.split(',').collect();
        let point = (cells[1].parse().unwrap(), cells[2].parse().unwrap());
        curves.entry(cells[0]).or_default().push(point);
    }
    assert_eq!(curves.len(), 50);
    let mut errors: Vec<_> = (curves.iter())
        .map(|(file, points)| (worst_error(file, points), file))
        .collect();
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("median {:.3?}, worst {:.3?}", errors[25], &errors[44..]);
    assert!(errors[44].0 <= 0.1 && errors[49].0 <= 0.2);
}

#[test]
fn a_cam_with_long_low_flanks_keeps_its_power() {
    let points = [(1950.0, 58.0), (3575.0, 70.0), (5525.0, 65.0)];
    assert!(worst_error("soft_cam.mr", &points) < 0.05);
}

#[test]
fn a_second_crankshaft_takes_the_tdc_of_the_first() {
    let points = [(1950.0, 488.0), (3575.0, 559.0), (5525.0, 528.0)];
    assert!(worst_error("two_cranks.mr", &points) < 0.05);
}
