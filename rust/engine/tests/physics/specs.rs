//! What `EngineModel::new` measures, and what it refuses.

use std::f64::consts::FRAC_PI_4;

use backroads_engine::spec::Journal;

use crate::rig::*;

#[test]
fn displacement_and_compression_follow_the_geometry() {
    let model = model(&v8_spec());
    assert_within(
        model.displacement_m3(),
        8.0 * FRAC_PI_4 * 0.094 * 0.094 * 0.09,
        1e-4,
        "swept",
    );
    assert_within(model.compression_ratio(5), 11.0, 1e-3, "compression");
    assert_within(model.stroke_m(5), 0.09, 1e-4, "stroke");
}

#[test]
fn a_piston_adds_half_its_mass_at_the_throw_to_the_mean_inertia() {
    let mut spec = v8_spec();
    let light_kg_m2 = model(&spec).inertia_kg_m2();
    spec.cylinders[0].piston.mass_kg += 2.0;
    let rod_ratio: f64 = 0.045 / spec.cylinders[0].rod.length_m;
    let expected_kg_m2 = 0.045 * 0.045 * (1.0 + rod_ratio.powi(2) / 4.0);
    assert_within(
        model(&spec).inertia_kg_m2() - light_kg_m2,
        expected_kg_m2,
        0.005,
        "inertia",
    );
}

#[test]
fn a_fault_names_its_part_and_its_cause() {
    type Damage = fn(&mut EngineSpec);
    let cases: [(Damage, EnginePart, &str); 13] = [
        (
            |s| s.cylinders[2].rod.length_m = 0.04,
            EnginePart::Cylinder(2),
            "cylinder 3: its rod is too short",
        ),
        (
            |s| s.banks[1].deck_height_m -= 0.02,
            EnginePart::Cylinder(4),
            "raise the deck",
        ),
        (
            |s| s.cylinders[7].exhaust = 2,
            EnginePart::Cylinder(7),
            "refers to exhaust 3",
        ),
        (
            |s| s.banks[1].bore_m = f64::NAN,
            EnginePart::Bank(1),
            "`bore` is NaN",
        ),
        (
            |s| s.intakes[0].plenum_volume_m3 = 0.0,
            EnginePart::Intake(0),
            "`plenum_volume` is 0",
        ),
        (
            |s| s.exhausts[1].outlet_flow = -1.0,
            EnginePart::Exhaust(1),
            "`outlet_flow_rate` is -1",
        ),
        (
            |s| s.crankshafts[0].inertia_kg_m2 = 0.0,
            EnginePart::Crankshaft(0),
            "flywheel",
        ),
        (
            |s| s.crankshafts[0].throw_m = 0.0,
            EnginePart::Cylinder(0),
            "does not move",
        ),
        (
            |s| s.crankshafts.clear(),
            EnginePart::Engine,
            "0 crankshafts",
        ),
        (
            |s| s.cylinders = vec![s.cylinders[0].clone(); 65],
            EnginePart::Engine,
            "between 1 and 64",
        ),
        (
            |s| s.banks[0].head.cams.intake.centrelines_rad.truncate(3),
            EnginePart::Head(0),
            "3 lobes for 4",
        ),
        (
            |s| s.ignition.timing = Curve::new(1.0, [(0.0, f64::NAN)]),
            EnginePart::Ignition,
            "`timing_curve`",
        ),
        (
            |s| {
                s.cylinders[1].journal = Journal::Link {
                    master_cylinder: 1,
                    throw_m: 0.01,
                    angle_rad: 0.0,
                }
            },
            EnginePart::Cylinder(1),
            "never reaches a crankshaft",
        ),
    ];
    for (damage, part, text) in cases {
        let mut spec = v8_spec();
        damage(&mut spec);
        let error = EngineModel::new(&spec).unwrap_err();
        assert_eq!(error.part, part, "{error}");
        assert!(error.to_string().contains(text), "{error}");
    }
}

#[test]
fn eight_v8s_on_one_crank_give_eight_times_the_torque() {
    let one = v8_spec();
    let mut eight = one.clone();
    for copy in 1..8 {
        eight.banks.extend(one.banks.clone());
        eight.intakes.extend(one.intakes.clone());
        eight.exhausts.extend(one.exhausts.clone());
        eight.crankshafts.extend(one.crankshafts.clone());
        for mut cylinder in one.cylinders.clone() {
            cylinder.bank += 2 * copy;
            cylinder.intake += copy;
            cylinder.exhaust += 2 * copy;
            eight.cylinders.push(cylinder);
        }
    }
    let [one_nm, eight_nm] = [one, eight].map(|s| dyno::measure_torque_nm(&model(&s), 400.0, 1.0));
    assert_within(eight_nm, 8.0 * one_nm, 0.005, "torque");
}
