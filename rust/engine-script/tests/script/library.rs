//! The built-in nodes and their defaults.

use std::f64::consts::PI;

use backroads_engine::spec::{BuiltInResponse, ImpulseResponse, Throttle};

use super::*;

const THOU_M: f64 = 25.4e-6;

#[test]
fn units_and_formulas_have_their_stated_values() {
    for (expression, expected) in [
        ("units.lb_ft", 1.355_817),
        ("units.mph", 0.447_04),
        ("units.cubic_inches", 16.387_064e-6),
        ("units.gal", 3.785_411_784e-3),
        ("units.scfm", 0.019_965_62),
        ("28 * units.inH2O", 6967.519),
        ("units.psi", 703.069_6),
        ("180 * units.deg", PI),
        ("celsius(90)", 363.15),
        ("circle_area(2)", 4.0 * PI),
        ("disk_moment_of_inertia(radius: 3, mass: 2)", 9.0),
        ("rod_moment_of_inertia(2, 3)", 1.5),
        ("k_28inH2O(2)", 2.0 * 2.748668e-5),
        ("k_carb()", 3.185063e-5),
    ] {
        assert_close(evaluate("", expression), expected);
    }
}

#[test]
fn a_flow_constant_at_32_inches_follows_the_nozzle_function() {
    let nozzle = |inches: f64| {
        let ratio = 1.0 - inches * 248.84 / 101_325.0;
        (ratio.powf(2.0 / 1.4) - ratio.powf(2.4 / 1.4)).sqrt()
    };
    let ratio = evaluate("", "k_32inH2O() / k_28inH2O()");
    assert!((ratio - nozzle(28.0) / nozzle(32.0)).abs() < 1e-4);
}

#[test]
fn an_argument_wins_over_its_bundle_and_the_bundle_over_the_default() {
    let from = "length: 2.0,";
    let bundle = "exhaust_system_parameters(20 * units.L, collector_cross_section_area: 0.01, \
        audio_volume: 3), audio_volume: 4,";
    let exhaust = &loaded(load(&twin_with(from, bundle))).spec.exhausts[0];
    assert_close(exhaust.length_m, 2.0);
    assert_eq!((exhaust.collector_area_m2, exhaust.sound_gain), (0.01, 4.0));
    assert_close(exhaust.primary_length_m, 0.254);
}

#[test]
fn a_rods_centre_of_mass_shortens_it_twice_over() {
    let text = twin_with(
        "length: 120 * units.mm",
        "length: 0.13, center_of_mass: 0.005",
    );
    assert_close(loaded(load(&text)).spec.cylinders[0].rod.length_m, 0.12);
}

#[test]
fn a_harmonic_lobe_lifts_50_thou_over_its_duration() {
    let spec = loaded(load(TWIN)).spec;
    let lobe = &spec.banks[0].head.cams.intake.lobe;
    assert_close(lobe.at(0.0), 0.008);
    // 200 degrees of crank are 50 of cam on each side of the peak.
    for cam_deg in [-50.0_f64, 50.0] {
        assert!((lobe.at(cam_deg.to_radians()) - 50.0 * THOU_M).abs() < 0.1 * THOU_M);
    }
    assert_eq!(lobe.at(PI / 2.0), 0.0);
}

#[test]
fn the_catalogues_twin_parts_put_the_rear_cylinder_270_degrees_later() {
    let spec = loaded(load(TWIN)).spec;
    let cams = &spec.banks[1].head.cams;
    assert_close(
        spec.cylinders[1].spark_angle_rad.unwrap().to_degrees(),
        270.0,
    );
    assert_close(
        cams.intake.centrelines_rad[0].to_degrees(),
        270.0 + 360.0 + 114.0,
    );
    assert_close(
        cams.exhaust.centrelines_rad[0].to_degrees(),
        270.0 + 360.0 - 114.0,
    );
    assert_close(
        spec.banks[0].head.intake_port.flow.at(200.0 * THOU_M),
        130.0 * 2.748668e-5,
    );
}

#[test]
fn a_governor_replaces_the_cable() {
    let text = twin_with("name:", "throttle: governor(150, 350, k_s: 0.001), name:");
    let Throttle::Governor(governor) = loaded(load(&text)).spec.throttle else {
        panic!("a cable");
    };
    assert_eq!(
        (governor.min_speed_rad_s, governor.max_speed_rad_s),
        (150.0, 350.0)
    );
    assert_eq!((governor.stiffness, governor.damping_per_s), (0.001, 300.0));
}

#[test]
fn an_unwired_cylinder_never_fires() {
    let script = loaded(load(&twin_with(
        "vtwin90_distributor",
        "single_cylinder_distributor",
    )));
    assert_eq!(script.spec.cylinders[1].spark_angle_rad, None);
    assert_eq!(
        pointed_at(only_warning(&script, "never fires")),
        "wires.wire2)"
    );
}

#[test]
fn a_wire_connected_twice_keeps_its_last_angle() {
    let text = twin_with(
        "(wires, timing)",
        "(wires, timing).connect_wire(wires.wire1, 0.25)",
    );
    let script = loaded(load(&text));
    assert_eq!(script.spec.cylinders[0].spark_angle_rad, Some(0.25));
    only_warning(&script, "already connected");
}

#[test]
fn inputs_of_the_later_releases_load_without_a_word() {
    let text = twin_with("name:", "convolution: 0.5, name:")
        + "run(twin(), vehicle(stiffness: 50, damping: 1, max_flex: 0.1, limit_flex: true, \
        simulate_flex: true), transmission(clutch_stiffness: 9, clutch_damping: 1, \
        max_clutch_flex: 0.1, limit_clutch_flex: true, simulate_flex: true))";
    let script = loaded(load(&text));
    assert_eq!(
        (script.spec.tone.convolution, script.warnings.len()),
        (0.5, 0)
    );
}

#[test]
fn an_unknown_input_of_a_built_in_node_only_warns() {
    let script = loaded(load(&twin_with(
        "name:",
        "block_temperature: celsius(90), name:",
    )));
    let warning = only_warning(&script, "`engine` has no input `block_temperature`");
    assert!(pointed_at(warning).starts_with("block_temperature"));
}

#[test]
fn responses_are_found_by_name_and_an_unknown_one_only_warns() {
    let response = |script: &EngineScript| script.spec.exhausts[0].response.clone();
    let default = ImpulseResponse::BuiltIn(BuiltInResponse::Sport);
    assert_eq!(
        response(&loaded(load(TWIN))),
        ImpulseResponse::BuiltIn(BuiltInResponse::Sharp)
    );
    let without = twin_with(", impulse_response: responses.sharp_0", "");
    assert_eq!(response(&loaded(load(&without))), default);
    let script = loaded(load(&twin_with("sharp_0", "smooth_07")));
    only_warning(&script, "smooth_07");
    assert_eq!(response(&script), default);
}
