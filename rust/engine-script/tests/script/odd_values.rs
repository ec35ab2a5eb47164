//! Values that look wrong, but that engine-sim runs.

use std::f64::consts::PI;

use backroads_engine::dyno;

use super::*;

#[test]
fn a_cam_with_a_gamma_of_0_is_square_for_its_duration() {
    let spec = loaded(load(&twin_with("lift: 8", "gamma: 0, lift: 8"))).spec;
    let lobe = &spec.banks[0].head.cams.intake.lobe;
    // 200° of crank is 50° of cam on each side of the centre.
    for (cam_deg, lift_m) in [(0.0, 0.008), (49.0, 0.008), (50.1, 0.0), (180.0, 0.0)] {
        for side in [-1.0, 1.0] {
            assert_close(lobe.at(side * cam_deg * PI / 180.0), lift_m);
        }
    }
}

#[test]
fn each_loads_idles_and_leaves_full_throttle_as_it_was() {
    let torque_nm = |script: &EngineScript| dyno::measure_torque_nm(&script.model, 300.0, 1.0);
    let plain_nm = torque_nm(&loaded(load(TWIN)));
    let engine = |input: &str| twin_with("name: \"Twin\"", input);
    for text in [
        twin_with("lift: 8", "steps: 100000, lift: 8"),
        twin_with("idle_flow_rate_cfm: 0", "idle_flow_rate_cfm: -1"),
        // The same clearance, from a taller deck.
        twin_with("45 * units.cc", "-5.265 * units.cc").replace("height: 180", "height: 190"),
        // An advance is an angle, and two turns more is the same one.
        twin_with("28 * units.deg", "748 * units.deg").replace("15 * units.deg", "735 * units.deg"),
        engine("throttle_gamma: 0"),
        engine("dyno_min_speed: -1, dyno_max_speed: 999999 * units.rpm"),
        engine("fuel: fuel(burning_efficiency_randomness: -0.1, low_efficiency_attenuation: 0.43)"),
    ] {
        let script = loaded(load(&text));
        assert!((torque_nm(&script) / plain_nm - 1.0).abs() < 0.02, "{text}");
        let engine = started(&script.model);
        let is_slow = engine.mean_speed_rad_s() < 2.0 * script.model.idle_rad_s();
        assert!(engine.is_running() && is_slow, "{text}");
    }
}
