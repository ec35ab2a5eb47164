//! Which of a file's engines is loaded.

use super::*;

const PARTS: &str = "node box { alias output o: transmission(250).add_gear(3).add_gear(1.5); }";

#[test]
fn every_entry_style_gives_the_same_engine_and_gearbox() {
    let set = "set_engine(twin()) set_vehicle(vehicle(diff_ratio: 4)) set_transmission(box())";
    let run = "run(transmission: box(), engine: twin(), vehicle: vehicle(diff_ratio: 4))";
    for entry in [
        set.into(),
        run.into(),
        format!("public node main {{ {set} }}"),
        format!("node main {{ {run} }} main()"),
    ] {
        let script = loaded(load(&format!("{TWIN} {PARTS} {entry}")));
        assert_eq!(script.spec, loaded(load(TWIN)).spec);
        assert_eq!(script.gearbox.forward_ratios, [3.0, 1.5]);
        assert_eq!(script.gearbox.final_drive, 4.0);
        assert_eq!(script.gearbox.clutch_capacity_nm, 250.0);
        assert_eq!(script.warnings, []);
    }
}

#[test]
fn a_main_that_the_file_calls_is_not_called_again() {
    let main = "transmission box() node main { set_transmission(box.add_gear(2)) } main()";
    assert_eq!(
        loaded(load(&format!("{TWIN} {main}")))
            .gearbox
            .forward_ratios,
        [2.0]
    );
}

#[test]
fn a_file_may_only_import_its_main() {
    let engine = format!("{TWIN} node main {{ run(twin()) }} main()");
    for root in ["import twin", "import twin main()"] {
        let script = loaded(load_files(&[("main.mr", root), ("twin.mr", &engine)]));
        assert_eq!(script.spec.name, "Twin");
    }
}

#[test]
fn with_no_vehicle_or_transmission_the_defaults_apply() {
    let EngineScript {
        gearbox, vehicle, ..
    } = loaded(load(&format!("{TWIN} run(twin())")));
    assert_eq!(gearbox.forward_ratios, [2.97, 2.07, 1.43, 1.0, 0.84, 0.56]);
    assert_eq!(gearbox.final_drive, 3.42);
    assert_close(gearbox.clutch_capacity_nm, 1355.818);
    assert_eq!((vehicle.mass_kg, vehicle.drag_coefficient), (1597.0, 0.25));
    assert_close(vehicle.frontal_area_m2, 36.0 * 0.3048 * 0.3048);
    assert_eq!(
        (vehicle.tyre_radius_m, vehicle.rolling_resistance_n),
        (0.254, 2000.0)
    );
}

#[test]
fn a_gear_that_cannot_drive_is_left_out_with_a_warning() {
    let text = format!("{TWIN} set_transmission(transmission().add_gear(-3).add_gear(2))");
    let script = loaded(load(&text));
    only_warning(&script, "`ratio` is -3");
    assert_eq!(script.gearbox.forward_ratios, [2.0]);
}

fn two_engines() -> String {
    let second = TWIN[TWIN.find("public node").unwrap()..].replace("twin {", "second {");
    format!("{TWIN}{}", second.replace("\"Twin\"", "\"Second\""))
}

#[test]
fn of_several_engines_the_last_is_used_with_a_warning() {
    let script = loaded(load(&two_engines()));
    assert_eq!(script.spec.name, "Second");
    only_warning(&script, "several engines, `twin` among them");
}

#[test]
fn the_user_can_name_the_engine() {
    let mut files = store(&[("a.mr", &two_engines())]);
    let mut load = |node| backroads_engine_script::load_node(&mut files, "a.mr", Some(node));
    let script = loaded(load("twin"));
    assert_eq!(
        (script.spec.name.as_str(), script.warnings.len()),
        ("Twin", 0)
    );
    refusal(load("wires"), "does not stand for an engine");
    refusal(load("triple"), "no node named `triple`");
}

#[test]
fn a_broken_last_engine_is_not_passed_over_for_an_earlier_one() {
    let text = two_engines().replace("\"Second\"", "unknown");
    refusal(load(&text), "nothing is named `unknown`");
}

#[test]
fn a_file_of_parts_is_told_from_a_broken_one() {
    let is_parts_only = |text: &str| load(text).unwrap_err().is_parts_only;
    assert!(is_parts_only(&format!("import \"engine_sim.mr\" {PARTS}")));
    assert!(is_parts_only(""));
    assert!(!is_parts_only("node main {}"));
    assert!(!is_parts_only("node {"));
}
