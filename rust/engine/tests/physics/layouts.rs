//! Engines described by a few figures.

use backroads_engine::layout::{Collectors, CrankPlane};
use proptest::prelude::*;

use crate::rig::*;

/// The gaps between the sparks of one bank, in degrees and in order of size.
fn gaps_deg(layout: &EngineLayout, bank: Option<usize>) -> Vec<i32> {
    let model = model(&layout.to_spec().unwrap());
    let is_in_bank =
        |cylinder: usize| bank.is_none_or(|b| model.spec().cylinders[cylinder].bank == b);
    let sparks = model
        .firing_order()
        .filter(|(cylinder, _)| is_in_bank(*cylinder));
    let mut angles: Vec<_> = sparks
        .map(|(_, phase)| (phase * 720.0).round() as i32)
        .collect();
    angles.push(angles[0] + 720);
    let mut gaps: Vec<_> = angles.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_unstable();
    gaps
}

#[test]
fn the_default_is_a_five_litre_v8_of_about_600_nm() {
    assert_within(V8.displacement_m3(), 0.005, 0.01, "displacement");
    let curve: Vec<_> = dyno::sweep(&V8, 1.0, 8).collect();
    let peak_nm = curve
        .iter()
        .map(|point| point.torque_nm)
        .fold(0.0, f64::max);
    assert!((550.0..=650.0).contains(&peak_nm), "{peak_nm}");
    assert!(
        curve.iter().all(|point| point.torque_nm > 0.6 * peak_nm),
        "{curve:?}"
    );
    assert_within(
        curve[7].speed_rad_s,
        6500.0 * RPM,
        1e-9,
        "the end of the sweep",
    );
    assert_eq!(V8.spec().exhausts.len(), 2);
}

#[test]
fn cranks_fire_as_the_real_ones_do() {
    let v = |cylinder_count, bank_angle_degrees| EngineLayout {
        bank_angle_degrees,
        shared_crank_pins: true,
        ..layout(Arrangement::V, cylinder_count)
    };
    let flat_plane = EngineLayout {
        crank_plane: CrankPlane::Flat,
        ..v(8, 90.0)
    };
    let twin_270 = EngineLayout {
        firing_gaps_degrees: vec![270.0, 450.0],
        ..layout(Arrangement::Inline, 2)
    };
    assert_eq!(gaps_deg(&v(8, 90.0), None), [90; 8]);
    assert_eq!(gaps_deg(&v(8, 90.0), Some(0)), [90, 180, 180, 270]);
    assert_eq!(gaps_deg(&flat_plane, Some(0)), [180; 4]);
    assert_eq!(gaps_deg(&v(2, 45.0), None), [315, 405]);
    assert_eq!(gaps_deg(&v(6, 90.0), None), [90, 90, 90, 150, 150, 150]);
    assert_eq!(gaps_deg(&layout(Arrangement::V, 6), None), [120; 6]);
    assert_eq!(gaps_deg(&layout(Arrangement::Flat, 4), Some(0)), [180, 540]);
    assert_eq!(gaps_deg(&twin_270, None), [270, 450]);

    let twin = engine(&model(&v(2, 45.0).to_spec().unwrap()), PhysicsDetail::Full);
    let [front_m, rear_m] = [0, 1].map(|index| twin.cylinder(index).crank_pin_m);
    assert!(
        (front_m[0] - rear_m[0]).hypot(front_m[1] - rear_m[1]) < 1e-9,
        "one pin"
    );
}

#[test]
fn exhausts_are_laid_out_as_asked() {
    for (collectors, count) in [
        (Collectors::Single, 1),
        (Collectors::PerBank, 2),
        (Collectors::PerCylinder, 8),
    ] {
        let spec = EngineLayout {
            collectors,
            ..EngineLayout::default()
        }
        .to_spec()
        .unwrap();
        assert_eq!(spec.exhausts.len(), count);
    }
    let unequal = EngineLayout {
        collectors: Collectors::Single,
        header_inequality_m: 0.75,
        ..layout(Arrangement::Flat, 4)
    };
    let cylinders = unequal.to_spec().unwrap().cylinders;
    let extra_m: Vec<_> = cylinders.iter().map(|c| c.extra_primary_length_m).collect();
    assert_eq!(extra_m, [0.0, 0.25, 0.5, 0.75]);
}

#[test]
fn an_error_names_the_property() {
    type Damage = fn(&mut EngineLayout);
    let cases: [(Damage, &str); 9] = [
        (|l| l.cylinder_count = 0, "`cylinder_count` is 0"),
        (|l| l.arrangement = Arrangement::Radial, "odd for a radial"),
        (|l| l.bore_mm = f64::NAN, "`bore_mm` is NaN"),
        (|l| l.stroke_mm = 30.0, "`stroke_mm` is 30"),
        (
            |l| l.redline_rpm = 12_000.0,
            "`redline_rpm` is 12000, but it must be at most 10000",
        ),
        (|l| l.idle_rpm = Some(5000.0), "`idle_rpm`"),
        (
            |l| l.firing_order = vec![1, 2, 3, 4, 5, 6, 7, 7],
            "`firing_order`",
        ),
        (
            |l| l.firing_order = vec![0, 1, 2, 3, 4, 5, 6, 7],
            "`firing_order`",
        ),
        (
            |l| l.firing_gaps_degrees = vec![100.0; 8],
            "`firing_gaps_degrees`",
        ),
    ];
    for (damage, text) in cases {
        let mut layout = EngineLayout::default();
        damage(&mut layout);
        let error = layout.to_spec().unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
    }
}

/// What is wrong with the way that it runs, if anything.
fn complaint(layout: &EngineLayout) -> Option<String> {
    let model = model(&layout.to_spec().unwrap());
    let mut engine = engine(&model, PhysicsDetail::Reduced);
    let has_started = start(&mut engine);
    // A wild cam needs far more air than the idle control first expects.
    let settle_s = if layout.cam_duration_degrees > 240.0 {
        14.0
    } else {
        7.0
    };
    let idle = settled_idle_share(&mut engine, settle_s);
    let bmep_bar = bmep_bar(&model, 0.6);
    let is_sound = has_started && (idle - 1.0).abs() < 0.08 && (6.0..17.0).contains(&bmep_bar);
    (!is_sound)
        .then(|| format!("started {has_started}, idle {idle:.2}, {bmep_bar:.1} bar: {layout:?}"))
}

#[test]
fn every_arrangement_starts_idles_and_pulls() {
    use Arrangement::*;
    let counts = (1..=16).filter(|count| is_long() || [1, 2, 3, 5, 6, 12, 16].contains(count));
    let all = counts.flat_map(|count| [Inline, V, Flat, Radial].map(|kind| layout(kind, count)));
    let possible = all.filter(|l| l.arrangement != Radial || l.cylinder_count % 2 == 1);
    let complaints: Vec<_> = possible.filter_map(|layout| complaint(&layout)).collect();
    assert!(complaints.is_empty(), "{complaints:#?}");
}

proptest! {
    #![proptest_config(property_config(30))]

    #[test]
    fn any_sane_layout_starts_idles_and_pulls(
        arrangement in prop::sample::select(&[Arrangement::Inline, Arrangement::V, Arrangement::Flat]),
        cylinder_count in prop_oneof![1..=4usize, 1..=16usize],
        (bore_mm, stroke_share, piston_m_s) in (50.0..130.0, 0.6..1.25, 13.0..24.0_f64),
        (compression_ratio, cam_duration_degrees) in (8.0..13.5, 190.0..265.0),
        (lobe_separation_degrees, flywheel_scale) in (106.0..120.0, 0.6..3.0),
        (bank_angle_degrees, shared_crank_pins) in (45.0..120.0, any::<bool>()),
    ) {
        let stroke_mm: f64 = bore_mm * stroke_share;
        let layout = EngineLayout {
            bore_mm,
            stroke_mm,
            redline_rpm: (piston_m_s * 30_000.0 / stroke_mm).min(18_000.0),
            compression_ratio,
            cam_duration_degrees,
            lobe_separation_degrees,
            flywheel_scale,
            bank_angle_degrees,
            shared_crank_pins,
            ..layout(arrangement, cylinder_count)
        };
        prop_assert_eq!(complaint(&layout), None);
    }
}
