//! How files find each other.

use backroads_engine_script::{DiskFiles, Files};

use super::*;

/// Loads `text`, which must set the vehicle's mass to what is under test.
fn mass_with(text: &str, others: &[(&str, &str)]) -> Result<EngineScript, LoadError> {
    let root = format!("{TWIN}\n{text}");
    load_files(&[&[("cars/engine.mr", root.as_str())], others].concat())
}

#[track_caller]
fn mass(text: &str, others: &[(&str, &str)]) -> f64 {
    loaded(mass_with(text, others)).vehicle.mass_kg
}

const USE_N: &str = "set_vehicle(vehicle(n()))";
const ONE: &str = "node n { alias output o: 1; }";
const TWO: &str = "node n { alias output o: 2; }";

#[test]
fn a_backslash_in_a_path_starts_no_escape() {
    let text = format!(r#"import "parts\new\twin.mr" {USE_N}"#);
    assert_eq!(mass(&text, &[("cars/parts/new/twin.mr", TWO)]), 2.0);
}

#[test]
fn an_import_is_found_beside_its_importer_with_or_without_its_suffix() {
    let others = [("parts/a.mr", "public import b"), ("parts/b.mr", ONE)];
    let script = loaded(mass_with(
        &format!(r#"import "..\parts\a" {USE_N}"#),
        &others,
    ));
    assert_eq!(script.vehicle.mass_kg, 1.0);
    assert_eq!(script.files, ["cars/engine.mr", "parts/a.mr", "parts/b.mr"]);
}

#[test]
fn a_path_in_the_wrong_letter_case_finds_the_file_once() {
    let others = [
        (
            "Teile/Ölpumpe.MR",
            "public import \"../CARS/Engine\" public import B",
        ),
        ("Teile/b.mr", ONE),
    ];
    let text = r#"import "Engine_Sim.mr" import "Themes/Paper.mr" import "..\teile\ölpumpe"
        import "../TEILE/b.mr""#;
    let script = loaded(mass_with(&format!("{text} {USE_N}"), &others));
    assert_eq!(script.vehicle.mass_kg, 1.0);
    assert_eq!(script.files, ["cars/engine.mr", others[0].0, others[1].0]);
}

#[test]
fn the_exact_spelling_wins() {
    let others = [("cars/A.mr", ONE), ("cars/a.mr", TWO)];
    assert_eq!(mass(&format!("import a {USE_N}"), &others), 2.0);
    assert_eq!(mass(&format!("import A {USE_N}"), &others), 1.0);
}

#[test]
fn a_search_tries_each_folder_whose_name_fits() {
    let names_in = |folder: &str| {
        let names: &[&str] = match folder {
            "/home/" => &["parts", "Parts", "other"],
            "/home/parts/" => &["cam.mr"],
            "/home/Parts/" => &["Twin.mr"],
            _ => &[],
        };
        names.iter().map(|name| name.to_string()).collect()
    };
    let find = |path| backroads_engine_script::find_in_any_case(path, names_in);
    assert_eq!(find("/home/parts/twin.mr").unwrap(), "/home/Parts/Twin.mr");
    assert_eq!(find("/home/other/twin.mr"), None);
}

#[test]
fn only_a_public_import_passes_definitions_on() {
    let others = [("cars/a.mr", "import b"), ("cars/b.mr", ONE)];
    refusal(
        mass_with(&format!("import a {USE_N}"), &others),
        "no node named `n`",
    );
}

#[test]
fn private_nodes_and_instances_stay_in_their_file() {
    let text = "private node n { output x: 5; } n hidden() node m { alias output o: hidden.x; }";
    let others = [("cars/a.mr", text)];
    assert_eq!(mass("import a set_vehicle(vehicle(m()))", &others), 5.0);
    refusal(mass_with("import a n()", &others), "no node named `n`");
    refusal(
        mass_with("import a label(hidden)", &others),
        "nothing is named",
    );
}

#[test]
fn the_own_file_wins_and_then_the_first_import() {
    let others = [("cars/a.mr", ONE), ("cars/b.mr", TWO)];
    assert_eq!(mass(&format!("import b import a {USE_N}"), &others), 2.0);
    assert_eq!(mass(&format!("import a {TWO} {USE_N}"), &others), 2.0);
}

#[test]
fn an_import_can_be_named() {
    let others = [("cars/a.mr", ONE), ("cars/b.mr", TWO)];
    let text = "import b as other import a set_vehicle(vehicle(10 * other::n() + ::n()))";
    assert_eq!(mass(text, &others), 21.0);
}

#[test]
fn redefining_a_library_name_leaves_the_library_alone() {
    let text = format!("{TWIN} node add_flow_sample {{ input this; }} node k_carb {{}}");
    assert_eq!(loaded(load(&text)).spec, loaded(load(TWIN)).spec);
}

#[test]
fn imports_may_form_a_ring() {
    let b = format!("public import a public import engine {ONE}");
    let others = [("cars/a.mr", "public import b"), ("cars/b.mr", &b)];
    assert_eq!(mass(&format!("import a {USE_N}"), &others), 1.0);
}

#[test]
fn an_imported_file_fills_its_parts_but_chooses_nothing() {
    let text = r#"import "engine_sim.mr" transmission box() box.add_gear(3)
        node gearbox { alias output o: box; } set_vehicle(vehicle(1))"#;
    let script = loaded(mass_with(
        "import a set_transmission(gearbox())",
        &[("cars/a.mr", text)],
    ));
    assert_eq!(script.gearbox.forward_ratios, [3.0]);
    assert_eq!(script.vehicle.mass_kg, 1597.0);
}

#[test]
fn the_originals_library_and_themes_are_built_in() {
    let text = r#"import "../../../es/part-library/part_library.mr" import "themes/paper.mr"
        import "engine_sim_theme.mr" unit_names names() use_default_theme() use_paper_theme()
        set_application_settings(1, speed_units: names.kph, color_red: 0xEE4445)"#;
    assert_eq!(loaded(mass_with(text, &[])).warnings, []);
}

#[test]
fn a_missing_import_is_pointed_at() {
    let error = refusal(
        mass_with("import \"gone\"", &[]),
        "\"gone.mr\": there is no such file",
    );
    assert_eq!(pointed_at(&error), "\"gone\"");
}

#[test]
fn an_import_cannot_leave_the_project() {
    for target in ["../../a.mr", "/a.mr", "C:/a.mr"] {
        let others = [(target, ONE), ("../a.mr", ONE)];
        refusal(
            mass_with(&format!("import \"{target}\""), &others),
            "outside the project",
        );
    }
}

#[test]
fn a_folder_on_disk_gives_its_files_and_refuses_the_rest() {
    let mut folder = DiskFiles::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests"));
    let mut load = |path| backroads_engine_script::load(&mut folder, path);
    assert_eq!(loaded(load("samples/twin.mr")).spec.name, "Twin");
    refusal(load("samples"), "it is not a file");
    refusal(load("gone.mr"), "\"gone.mr\": there is no such file");
    let found = folder.find("SAMPLES/Twin.mr").unwrap();
    assert_eq!(folder.read(&found, usize::MAX).unwrap(), TWIN.as_bytes());
}
