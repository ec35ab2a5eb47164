//! One tyre on a test drum.

use super::*;

const DT_S: f64 = 1.0 / 480.0;

/// A tyre under unit load, rolling at a fixed speed and slip.
struct TestDrum {
    spec: TyreSpec,
    deflection_m: Vec2x4,
}

impl TestDrum {
    fn new(spec: TyreSpec) -> Self {
        Self {
            spec,
            deflection_m: Vec2x4::default(),
        }
    }

    fn roll(&mut self, speed_m_s: f64, slip_ratio: f64, angle_deg: f64) -> DVec2 {
        let mut tyres = TyreBatch::default();
        tyres.fit(0, &self.spec, 1.0);
        tyres.stand_on(
            0,
            &ContactPatch::new(&self.spec, &SurfaceProperties::default(), 1.0),
        );
        let mut slip_m_s = Vec2x4::default();
        slip_m_s.set_lane(
            0,
            DVec2::new(slip_ratio, angle_deg.to_radians().tan()) * speed_m_s,
        );
        let response = tyres.respond(
            self.deflection_m,
            slip_m_s,
            splat(speed_m_s),
            F32x4::ONE,
            DT_S,
        );
        self.deflection_m = (self.deflection_m + slip_m_s * splat(DT_S)) * response.kept;
        response.force_n.lane(0)
    }

    fn steady(&mut self, slip_ratio: f64, angle_deg: f64) -> DVec2 {
        (0..200).fold(DVec2::ZERO, |_, _| self.roll(20.0, slip_ratio, angle_deg))
    }
}

fn linear_tyre() -> TyreSpec {
    TyreSpec {
        friction: DVec2::ONE,
        curve: Arc::new(GripCurve::from_peak(1.0, 1.0)),
        ..TyreSpec::default()
    }
}

/// Acceptance case 13.
#[test]
fn a_step_of_slip_gives_63_percent_of_its_force_after_one_relaxation_length() {
    for speed_m_s in [5.0, 30.0] {
        let mut drum = TestDrum::new(linear_tyre());
        let steps = 0.4 / (speed_m_s * DT_S);
        let before = (0..steps as usize).fold(0.0, |_, _| drum.roll(speed_m_s, 0.0, 1.0).y);
        let after = drum.roll(speed_m_s, 0.0, 1.0).y;
        let share = (before + (after - before) * steps.fract()) / (16.0 * 1f64.to_radians());
        println!("13 at {speed_m_s} m/s: {share:.4}");
        assert!(
            (share / 0.632 - 1.0).abs() < 0.05,
            "{share} at {speed_m_s} m/s"
        );
    }
}

#[test]
fn the_default_curve_starts_at_its_stiffness_peaks_at_its_friction_and_falls_to_its_sliding_share()
{
    let mut drum = TestDrum::new(TyreSpec::default());
    for (slip_ratio, expected) in [
        (1e-4, 20.0 * 1e-4),
        (2.0 * 1.1 / 20.0, 1.1),
        (1.0, 0.85 * 1.1),
    ] {
        let force = drum.steady(slip_ratio, 0.0).x;
        assert!(
            (force / expected - 1.0).abs() < 0.005,
            "{force} at {slip_ratio}"
        );
    }
}

#[test]
fn a_direction_with_no_friction_leaves_the_other_its_grip() {
    let mut drum = TestDrum::new(TyreSpec {
        friction: DVec2::new(1.0, 0.0),
        ..linear_tyre()
    });
    assert!(drum.steady(0.1, 30.0).abs_diff_eq(DVec2::X, 0.001));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn no_history_of_slip_leaves_the_friction_ellipse(
        history in proptest::collection::vec((0.0..40.0, -3.0..3.0, -85.0..85.0), 1..60)
    ) {
        let mut drum = TestDrum::new(TyreSpec::default());
        for (speed_m_s, slip_ratio, angle_deg) in history {
            let usage = drum.roll(speed_m_s, slip_ratio, angle_deg) / drum.spec.friction;
            proptest::prop_assert!(usage.length() < 1.001);
        }
    }
}

/// Acceptance case 27. The tyre is the ADAMS handbook's, as commonroad-vehicle-models gives it.
#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn the_magic_formula_tyre_matches_the_published_forces() {
    let folder = std::env::var("BACKROADS_REFERENCE_DATA").unwrap();
    let table = std::fs::read_to_string(format!("{folder}/vehicles/tyre_forces.csv")).unwrap();
    let curve =
        GripCurve::from_magic_formula(DVec2::new(1.6411, 1.3507), DVec2::new(0.46403, -0.0074722));
    let mut drum = TestDrum::new(TyreSpec {
        friction: DVec2::new(1.1739, 1.0489),
        stiffness: DVec2::new(22.303, 21.92),
        curve: Arc::new(curve),
        ..TyreSpec::default()
    });
    let (mut worst_pure, mut combined) = (0f64, Vec::new());
    for line in table.lines().skip(1) {
        let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let error = drum.steady(row[0], row[1]) - DVec2::new(row[2], row[3]);
        if row[0] == 0.0 || row[1] == 0.0 {
            worst_pure = worst_pure.max(error.abs().max_element());
        } else {
            combined.extend(error.to_array());
        }
    }
    let rms =
        (combined.iter().map(|error| error * error).sum::<f64>() / combined.len() as f64).sqrt();
    println!("27 tyre: pure {worst_pure:.4}, combined RMS {rms:.4}");
    assert!(worst_pure < 0.02 && rms < 0.07);
}
