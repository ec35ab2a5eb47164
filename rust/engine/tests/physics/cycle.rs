//! The four strokes, against thermodynamics and mechanics.

use std::f64::consts::PI;

use backroads_engine::spec::Vtec;

use crate::rig::*;

const AMBIENT_PA: f64 = 101_325.0;
const AIR_KG_M3: f64 = 1.184;
const MOTORED: EngineControls = EngineControls {
    throttle: 1.0,
    ignition: false,
    starter: false,
    idle_control: false,
    fuel_cut: false,
};

/// Ten cycles a second: 1,200 rpm.
const SLOW_RAD_S: f64 = 40.0 * PI;

fn one_second(engine: &mut Engine, controls: &EngineControls, speed_rad_s: f64) -> Trace {
    run(engine, 1.0, controls, CrankLoad::held_at(speed_rad_s));
    record(
        engine,
        STEPS_PER_S,
        controls,
        CrankLoad::held_at(speed_rad_s),
    )
}

fn mean_kg_s(trace: &Trace, flows: fn(TraceFrame<'_>) -> &[f32]) -> f64 {
    let total: f64 = trace
        .frames()
        .flat_map(flows)
        .map(|&flow| f64::from(flow))
        .sum();
    total / trace.len() as f64
}

#[test]
fn compression_is_nearly_adiabatic() {
    let mut engine = engine(&V8, PhysicsDetail::Full);
    let load = CrankLoad::held_at(SLOW_RAD_S);
    run(&mut engine, 0.5, &MOTORED, load);
    let views = (0..2400).map(|_| {
        engine.advance(1, &MOTORED, load, None);
        engine.cylinder(0)
    });
    let sealed: Vec<_> = views
        .filter(|v| v.intake_lift_m + v.exhaust_lift_m == 0.0)
        .collect();
    let by_pressure =
        |a: &&CylinderView, b: &&CylinderView| a.pressure_pa.total_cmp(&b.pressure_pa);
    let (low, top) = (
        sealed.iter().min_by(by_pressure).unwrap(),
        sealed.iter().max_by(by_pressure).unwrap(),
    );
    let exponent = (top.pressure_pa / low.pressure_pa).ln() / (low.volume_m3 / top.volume_m3).ln();
    assert!(
        (1.37..1.43).contains(&exponent),
        "p·V^{exponent} is constant"
    );
    let ideal_k =
        low.temperature_k * (top.pressure_pa * top.volume_m3) / (low.pressure_pa * low.volume_m3);
    assert_within(top.temperature_k, ideal_k, 0.02, "temperature");
    assert!(
        (10.0..28.7).contains(&(top.pressure_pa / AMBIENT_PA)),
        "under 11^1.4"
    );
}

#[test]
fn a_motored_engine_pumps_about_its_displacement_and_keeps_none() {
    let trace = one_second(&mut engine(&V8, PhysicsDetail::Full), &MOTORED, SLOW_RAD_S);
    let drawn_kg_s = mean_kg_s(&trace, |frame| frame.intake_flow_kg_s);
    assert_within(
        drawn_kg_s,
        10.0 * V8.displacement_m3() * AIR_KG_M3,
        0.25,
        "air drawn",
    );
    assert_within(
        mean_kg_s(&trace, |f| f.exhaust_flow_kg_s),
        drawn_kg_s,
        0.01,
        "air expelled",
    );
}

#[test]
fn torque_is_the_area_of_the_pressure_volume_loop_less_friction() {
    let mut engine = engine(&SINGLE, PhysicsDetail::Full);
    let load = CrankLoad::held_at(2.0 * SLOW_RAD_S);
    run(&mut engine, 0.5, &pedal(1.0), load);
    let (mut indicated_j, mut viscous_j, mut brake_j) = (0.0, 0.0, 0.0);
    let mut last = engine.cylinder(0);
    for _ in 0..4800 {
        brake_j += engine.advance(1, &pedal(1.0), load, None).mean_torque_nm * 4.0 * PI / 1200.0;
        let view = engine.cylinder(0);
        indicated_j +=
            0.5 * (view.pressure_pa + last.pressure_pa) * (view.volume_m3 - last.volume_m3);
        viscous_j +=
            20.0 * (view.wrist_pin_m[1] - last.wrist_pin_m[1]).powi(2) * STEPS_PER_S as f64;
        last = view;
    }
    let bearings_j = 16.0 * PI * SINGLE.spec().crankshafts[0].friction_torque_nm;
    // What is left is the skirt: 6% of a side load that is under a third of the piston's force.
    let skirt = (indicated_j - viscous_j - bearings_j - brake_j) / indicated_j;
    assert!((0.002..0.03).contains(&skirt), "{skirt}");
}

#[test]
fn fuel_follows_the_air_and_yields_less_than_an_otto_cycle() {
    let mut engine = engine(&V8, PhysicsDetail::Full);
    let trace = one_second(&mut engine, &pedal(1.0), 3.0 * SLOW_RAD_S);
    let point = dyno::measure(&mut engine, 3.0 * SLOW_RAD_S, &pedal(1.0));
    // One mole in 41 is fuel, at 100 g to the mixture's 28.97.
    let expected_kg_s = mean_kg_s(&trace, |frame| frame.intake_flow_kg_s) / 28.97 / 41.0 * 100.0;
    assert_within(point.fuel_kg_s, expected_kg_s, 0.01, "fuel");
    let efficiency = point.power_w() / (point.fuel_kg_s * 48.1e6);
    assert!(
        (0.2..1.0 - 11f64.powf(-0.4)).contains(&efficiency),
        "{efficiency}"
    );
    assert_within(
        engine.fuel_used_m3() * 755.0,
        engine.fuel_used_kg(),
        1e-9,
        "density",
    );
}

#[test]
fn a_free_crank_gains_the_momentum_of_its_torque() {
    let mut engine = engine(&V8, PhysicsDetail::Full);
    engine.set_speed_rad_s(200.0);
    let load = CrankLoad::Free {
        load_torque_nm: 100.0,
        extra_inertia_kg_m2: 3.0,
    };
    let torque_nm = run(&mut engine, 1.0, &pedal(1.0), load).mean_torque_nm;
    let expected_rad_s = (torque_nm - 100.0) / (3.0 + V8.inertia_kg_m2());
    assert_within(
        engine.speed_rad_s() - 200.0,
        expected_rad_s,
        0.01,
        "speed gained",
    );
}

#[test]
fn a_mirrored_engine_runs_backwards_with_the_same_torque() {
    let forwards = v8_spec();
    let mut mirrored = forwards.clone();
    mirrored.starter_speed_rad_s *= -1.0;
    let timing = &forwards.ignition.timing;
    let samples = timing
        .samples()
        .iter()
        .map(|(speed, advance)| (-speed, -advance));
    mirrored.ignition.timing = Curve::new(timing.filter_radius(), samples);
    for bank in &mut mirrored.banks {
        bank.angle_rad *= -1.0;
        let cams = &mut bank.head.cams;
        let lobes = cams
            .intake
            .centrelines_rad
            .iter_mut()
            .chain(&mut cams.exhaust.centrelines_rad);
        lobes.for_each(|angle_rad| *angle_rad *= -1.0);
    }
    for cylinder in &mut mirrored.cylinders {
        cylinder.spark_angle_rad = cylinder.spark_angle_rad.map(|angle_rad| -angle_rad);
        if let spec::Journal::Crank { angle_rad, .. } = &mut cylinder.journal {
            *angle_rad *= -1.0;
        }
    }
    let [expected_nm, torque_nm] =
        [&forwards, &mirrored].map(|spec| dyno::measure_torque_nm(&model(spec), 400.0, 1.0));
    assert_within(torque_nm, expected_nm, 0.005, "torque");
    let mut engine = engine(&model(&mirrored), PhysicsDetail::Full);
    assert!(start(&mut engine) && engine.speed_rad_s() > 0.0 && engine.cycle_angle_rad() < 0.0);
}

#[test]
fn vtec_is_the_mild_engine_below_its_limits_and_the_wild_one_above() {
    let [mild, wild] = [180.0, 250.0].map(|cam_duration_degrees| {
        let layout = EngineLayout {
            cam_duration_degrees,
            ..layout(Arrangement::Inline, 4)
        };
        layout.to_spec().unwrap()
    });
    let mut both = mild.clone();
    both.banks[0].head.vtec = Some(Vtec {
        cams: wild.banks[0].head.cams.clone(),
        min_speed_rad_s: 500.0,
        min_manifold_pressure_pa: 50e3,
        min_throttle_opening: 0.5,
    });
    let torque_nm =
        |spec, speed_rad_s, throttle| dyno::measure_torque_nm(&model(spec), speed_rad_s, throttle);
    for (speed_rad_s, throttle, like, unlike) in [
        (200.0, 1.0, &mild, &wild),
        (650.0, 1.0, &wild, &mild),
        (650.0, 0.65, &mild, &wild),
    ] {
        let [actual_nm, like_nm, unlike_nm] =
            [&both, like, unlike].map(|s| torque_nm(s, speed_rad_s, throttle));
        assert_within(actual_nm, like_nm, 0.005, "torque");
        assert!(
            (unlike_nm / like_nm - 1.0).abs() > 0.02,
            "{like_nm} and {unlike_nm} tell nothing"
        );
    }
}

#[test]
fn a_radials_rods_keep_their_length_and_its_link_pins_ride_on_the_master() {
    let model = model(&layout(Arrangement::Radial, 5).to_spec().unwrap());
    let mut engine = engine(&model, PhysicsDetail::Full);
    let distance_m = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let mut has_burnt = [false; 5];
    for _ in 0..200 {
        engine.advance(24, &pedal(1.0), CrankLoad::held_at(SLOW_RAD_S), None);
        let master_m = engine.cylinder(0).crank_pin_m;
        assert_within(distance_m(master_m, [0.0; 2]), 0.045, 1e-9, "throw");
        for (index, cylinder) in model.spec().cylinders.iter().enumerate() {
            let view = engine.cylinder(index);
            assert_within(
                distance_m(view.crank_pin_m, view.wrist_pin_m),
                cylinder.rod.length_m,
                1e-9,
                "rod",
            );
            if let spec::Journal::Link { throw_m, .. } = cylinder.journal {
                assert_within(
                    distance_m(view.crank_pin_m, master_m),
                    throw_m,
                    1e-9,
                    "link",
                );
            }
            has_burnt[index] |= view.flame_progress > 0.0;
        }
    }
    assert_eq!(has_burnt, [true; 5]);
}
