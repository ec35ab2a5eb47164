//! Recordings with a receiver's faults, and real roads that only look like them.

use backroads_road::import::Outliers;
use glam::{DVec2, Vec3Swizzles};

use super::*;

/// Places as east, north and up, each with the second at which it was reached.
type Drive = Vec<(DVec3, f64)>;

struct Dice(proptest::test_runner::TestRng);

impl Dice {
    fn new(seed: u64) -> Self {
        use proptest::test_runner::{RngAlgorithm, TestRng};
        let seed = [seed.to_le_bytes(); 4];
        Self(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            seed.as_flattened(),
        ))
    }

    fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * f64::from(self.0.next_u32()) / f64::from(u32::MAX)
    }

    /// As likely in each decade.
    fn size(&mut self, least: f64, most: f64) -> f64 {
        self.between(least.ln(), most.ln()).exp()
    }

    fn way(&mut self) -> DVec3 {
        DVec2::from_angle(self.between(0.0, TAU)).extend(0.0)
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..if std::env::var_os("BACKROADS_LONG").is_some() {
        1000
    } else {
        60
    }
}

#[track_caller]
fn assert_rare(faults: &[String], cases: usize, share: f64) {
    let most = (share * cases as f64).ceil() as usize;
    assert!(
        faults.len() <= most,
        "{} of {cases}: {faults:#?}",
        faults.len()
    );
    println!("{} faults in {cases} cases", faults.len());
}

fn import_drive(drive: &[(DVec3, f64)], has_times: bool) -> CentreLine {
    let text = segment(drive.iter().map(|(place_m, _)| place_m.to_array()));
    let mut times = drive.iter().map(|&(_, time_s)| {
        // It runs past midnight.
        let time_s = (86_300.0 + time_s) % 86_400.0;
        let (hours, minutes) = (time_s as u32 / 3600, time_s as u32 / 60 % 60);
        format!(
            "<time>2020-01-01T{hours:02}:{minutes:02}:{:06.3}Z</time>",
            time_s % 60.0
        )
    });
    let fixes = text
        .split("</trkpt>")
        .map(|fix| match times.next().filter(|_| has_times) {
            Some(time) => fix.to_owned() + &time,
            None => fix.to_owned(),
        });
    let fixes: Vec<_> = fixes.collect();
    read(&gpx(&format!("<trk>{}</trk>", fixes.join("</trkpt>"))))
}

/// A fix each second along a road that winds and climbs by up to 8%, with a receiver's noise.
fn drive(dice: &mut Dice) -> Drive {
    let (speed_m_s, bend_m) = (dice.between(4.0, 30.0), dice.between(150.0, 600.0));
    let (phase_rad, mut place_m) = (dice.between(0.0, TAU), DVec3::ZERO);
    let mut along_m = 0.0;
    let fixes = (0..200).map(|second| {
        let step_m = speed_m_s * (1.0 + 0.3 * (f64::from(second) / 15.0 + phase_rad).sin());
        along_m += step_m;
        place_m += DVec2::from_angle((along_m / bend_m + phase_rad).sin()).extend(0.0) * step_m;
        place_m.z = 500.0 + 24.0 * (along_m / 300.0 + phase_rad).sin();
        let noise_m = dice.way() * dice.between(0.0, 0.5) + DVec3::Z * dice.between(-0.5, 0.5);
        (place_m + noise_m, f64::from(second))
    });
    fixes.collect()
}

fn steepest_grade(road: &CentreLine) -> f64 {
    let steps_m = (road.points.array_windows()).map(|[from, to]| to.position_m - from.position_m);
    steps_m
        .map(|step_m| step_m.y.abs() / step_m.xz().length())
        .fold(0.0, f64::max)
}

/// A run of `count` at the start, at the end, next to either, or in the middle.
fn run(dice: &mut Dice, count: usize) -> std::ops::Range<usize> {
    let middle = dice.between(20.0, 140.0) as usize;
    let start = [0, 1, 199 - count, 200 - count, middle, middle][dice.between(0.0, 5.99) as usize];
    start..start + count
}

#[test]
fn bad_fixes_are_left_out_and_counted() {
    let mut faults = Vec::new();
    for seed in seeds() {
        for (count, is_scattered) in [(1, false), (3, false), (15, false), (3, true), (12, true)] {
            let dice = &mut Dice::new(seed);
            let mut drive = drive(dice);
            let (bad, has_times) = (run(dice, count), seed % 2 == 0);
            let mut good = drive.clone();
            good.drain(bad.clone());
            // With no times, a jump at an end that is in line with the road looks like a straight.
            let is_at_end = bad.start <= 1 || bad.end >= 199;
            let least_m = if is_at_end {
                2000.0
            } else {
                150.0 + 15.0 * count as f64
            };
            let (size_m, way) = (dice.size(least_m, 9e5), dice.way());
            for (place_m, _) in &mut drive[bad.clone()] {
                *place_m += size_m
                    * if is_scattered {
                        dice.way() * dice.between(0.5, 1.0)
                    } else {
                        way
                    };
            }
            let (road, clean) = (
                import_drive(&drive, has_times),
                import_drive(&good, has_times),
            );
            // The one good fix beyond a run may go with it.
            let is_counted = (count..=count + 1).contains(&road.outliers.fixes);
            let error_m = (length_m(&road) - length_m(&clean)).abs();
            if !is_counted || error_m > 45.0 * (count + 1) as f64 * f64::from(is_at_end) + 1.0 {
                faults.push(format!(
                    "{seed} {bad:?} {is_scattered} by {size_m:.0} m: {error_m:.0} m, {}",
                    road.outliers.fixes
                ));
            }
        }
    }
    // Runs that scatter by a few hundred metres may by chance look like a loop of road.
    assert_rare(&faults, 5 * seeds().count(), 0.002);
}

#[test]
fn a_small_jump_in_any_direction_leaves_no_kink() {
    for (step_m, jump_m) in [(5.0, 20.0), (15.0, 35.0), (15.0, 60.0), (30.0, 70.0)] {
        for (turn, count) in (0..24).flat_map(|turn| [(turn, 1), (turn, 3)]) {
            let fixes = (0..40).map(|at| (DVec3::X * step_m * f64::from(at), f64::from(at)));
            let mut drive: Drive = fixes.collect();
            let way = DVec2::from_angle(TAU * f64::from(turn) / 24.0).extend(0.0);
            drive[20..20 + count]
                .iter_mut()
                .for_each(|fix| fix.0 += way * jump_m);
            let road = import_drive(&drive, turn % 2 == 0);
            let error_m = length_m(&road) - 39.0 * step_m;
            assert!(
                error_m.abs() < 0.01,
                "{count} by {jump_m} m of {step_m}, {turn}: {error_m} m"
            );
        }
    }
}

#[test]
fn bad_heights_are_put_back_and_counted() {
    let mut faults = Vec::new();
    for seed in seeds() {
        for (count, kind) in [1, 2, 8, 30]
            .into_iter()
            .flat_map(|count| (0..5).map(move |kind| (count, kind)))
        {
            let count = if kind == 1 { count.min(12) } else { count };
            let dice = &mut Dice::new(seed);
            let mut drive = drive(dice);
            let clean = import_drive(&drive, false);
            let (bad, size_m) = (run(dice, count), dice.size(30.0, 400.0));
            let size_m = size_m.copysign(dice.between(-1.0, 1.0));
            for (place_m, _) in &mut drive[bad.clone()] {
                place_m.z = match kind {
                    0 => place_m.z + size_m,
                    1 => place_m.z + size_m.signum() * dice.size(30.0, 400.0),
                    2 => 0.0,
                    3 => [-32_768.0, 9999.0, 1e25][seed as usize % 3],
                    _ => f64::NAN,
                };
            }
            let road = import_drive(&drive, false);
            let pairs = road.points.iter().zip(&clean.points);
            let errors_m = pairs.map(|(own, clean)| own.position_m.distance(clean.position_m));
            let error_m = errors_m.fold(0.0, f64::max);
            let expected = if kind == 4 { 0 } else { count };
            // What the road climbed meanwhile is lost, and a good height beyond the run moves.
            let lost_m = 2.0 + 0.16 * length_m(&clean) / 150.0 * count as f64;
            let is_counted = road.outliers.heights.abs_diff(expected) <= 1 + count / 3;
            let grade = steepest_grade(&road);
            if error_m > lost_m || grade > 0.25 || !is_counted || road.outliers.fixes > 0 {
                faults.push(format!("{seed} {bad:?} kind {kind} by {size_m:.0}: {error_m:.0} m of {lost_m:.0}, {grade:.2}, {:?}", road.outliers));
            }
        }
    }
    assert_rare(&faults, 20 * seeds().count(), 0.0);
}

#[test]
fn a_lasting_step_in_the_heights_leaves_no_cliff() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let mut drive = drive(dice);
        let (from, step_m) = (dice.between(5.0, 195.0) as usize, dice.size(25.0, 300.0));
        drive[from..].iter_mut().for_each(|fix| fix.0.z += step_m);
        let road = import_drive(&drive, true);
        // The road's own 8%, the easing's 5%, and noise.
        assert!(
            steepest_grade(&road) < 0.18 && road.outliers.heights > 0,
            "{seed}"
        );
    }
}

#[test]
fn a_stop_during_which_the_readings_wander_leaves_no_knot_or_cliff() {
    let mut faults = Vec::new();
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let mut drive = drive(dice);
        let clean = import_drive(&drive, false);
        let at = [0, 100, 199][seed as usize % 3];
        let (stray_m, drift_m) = (dice.between(1.0, 12.0), dice.between(-30.0, 30.0));
        let (stop_m, stop_s) = drive[at];
        drive[at + 1..]
            .iter_mut()
            .for_each(|fix| *fix = (fix.0 + DVec3::Z * drift_m, fix.1 + 60.0));
        let stop = (1..=60).map(|second| {
            let drift_m = DVec3::Z * drift_m * f64::from(second) / 60.0;
            (
                stop_m + dice.way() * dice.between(0.0, stray_m) + drift_m,
                stop_s + f64::from(second),
            )
        });
        drive.splice(at + 1..at + 1, stop.collect::<Vec<_>>());
        let road = import_drive(&drive, seed % 2 == 0);
        let (error_m, grade) = (length_m(&road) - length_m(&clean), steepest_grade(&road));
        assert!(error_m.abs() < 3.0 * stray_m + 12.0, "{seed}: {error_m} m");
        faults.extend((grade > 0.3).then(|| format!("{seed}: a grade of {grade}")));
    }
    assert_rare(&faults, seeds().count(), 0.02);
}

#[test]
fn no_recording_gives_a_road_steeper_than_any_street() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let mut drive = drive(dice);
        let (share, size_m) = (dice.size(0.02, 1.0), dice.size(5.0, 2000.0));
        for (place_m, _) in &mut drive {
            if dice.between(0.0, 1.0) < share {
                *place_m += dice.way() * dice.size(0.1, size_m);
                place_m.z += dice.between(-size_m, size_m);
            }
        }
        assert!(
            steepest_grade(&import_drive(&drive, seed % 2 == 0)) < 0.4001,
            "{seed}"
        );
    }
}

/// A pass of straights and hairpins, with a point every `steps_m` along each.
fn pass(radius_m: f64, straight_m: f64, grade: f64, steps_m: [f64; 2]) -> Drive {
    let mut drive = vec![(DVec3::ZERO, 0.0)];
    let mut heading_rad = 0.0;
    for turn_rad in [0.0, 0.5, 0.0, -0.5]
        .repeat(3)
        .into_iter()
        .map(|turns| turns * TAU)
    {
        let (length_m, step_m, speed_m_s) = match turn_rad == 0.0 {
            true => (straight_m, steps_m[0], 15.0),
            false => (turn_rad.abs() * radius_m, steps_m[1], 5.0),
        };
        let steps = (length_m / step_m).ceil();
        for _ in 0..steps as usize {
            let way = DVec2::from_angle(heading_rad + turn_rad / steps / 2.0).extend(grade);
            let (place_m, time_s) = drive[drive.len() - 1];
            drive.push((
                place_m + way * length_m / steps,
                time_s + length_m / steps / speed_m_s,
            ));
            heading_rad += turn_rad / steps;
        }
    }
    drive
}

#[track_caller]
fn assert_loses_nothing(drive: &Drive, has_times: bool, label: &str) {
    let road = import_drive(drive, has_times);
    assert_eq!(road.outliers, Outliers::default(), "{label}");
    assert_eq!(road.points.len(), drive.len(), "{label}");
}

#[test]
fn hairpins_and_steep_passes_lose_nothing_however_they_are_sampled() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let (radius_m, straight_m) = (dice.size(6.0, 40.0), dice.size(40.0, 800.0));
        let (grade, bend_step_m) = (dice.between(-0.37, 0.37), radius_m * dice.between(0.5, 1.0));
        for steps_m in [
            [straight_m, bend_step_m],
            [15.0, 5.0],
            [bend_step_m; 2],
            [40.0; 2],
        ] {
            let drive = pass(radius_m, straight_m, grade, steps_m);
            let drive: Drive = drive
                .iter()
                .map(|fix| (fix.0 + DVec3::Z * 3000.0, fix.1))
                .collect();
            assert_loses_nothing(&drive, seed % 2 == 0, &format!("{seed}: {steps_m:?}"));
        }
    }
}

#[test]
fn clean_drives_tunnels_and_planned_routes_lose_nothing() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let mut drive = drive(dice);
        drive.dedup_by(|next, kept| next.0.truncate().distance(kept.0.truncate()) < 2.1);
        assert_loses_nothing(&drive, seed % 2 == 0, &format!("{seed}: clean"));
        for (from, to) in [(150, 170), (90, 120), (60, 85), (12, 25)] {
            drive.drain(from..to);
        }
        assert_loses_nothing(&drive, seed % 2 == 0, &format!("{seed}: tunnels"));

        // Corners of up to 100°, between straights of any length, down to the sea and up again.
        let (mut place_m, mut heading_rad) = (DVec3::ZERO, 0.0);
        let corners = (0..60).map(|_| {
            heading_rad = (heading_rad + dice.between(-1.75, 1.75)).clamp(-2.0, 2.0);
            place_m += DVec2::from_angle(heading_rad).extend(dice.between(-0.1, 0.1))
                * dice.size(30.0, 1500.0);
            place_m.z = place_m.z.max(0.0);
            (place_m, 0.0)
        });
        assert_loses_nothing(
            &corners.collect(),
            seed % 2 == 0,
            &format!("{seed}: planned"),
        );
    }
}
