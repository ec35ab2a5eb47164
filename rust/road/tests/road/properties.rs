//! Each algorithm's own properties, what a scene stores of them, and the materials that they give.

use backroads_road::PropertyValue::{Integer, Material, Name, Number};
use backroads_road::junction::Lines;
use backroads_road::{Algorithm, BuiltInShader, RoadPart, RoadProperties, RoadStyle, Uniform};

type Properties = RoadProperties<&'static str>;

fn of(algorithm: Algorithm) -> Properties {
    let mut properties = Properties::default();
    properties.algorithm = algorithm;
    properties
}

fn stored_names(properties: &Properties) -> Vec<String> {
    properties.stored().map(|(name, _)| name).collect()
}

#[test]
fn a_value_goes_to_the_chosen_algorithm_or_else_to_all_that_have_it() {
    let mut properties = of(Algorithm::Road);
    assert_eq!(properties.set("length", Number(30.0)), Ok(true));
    assert_eq!(properties.set("length", Number(30.0)), Ok(false));
    assert_eq!(
        properties.get("tube/length"),
        properties.default_of("length")
    );
    properties.set("radius", Number(2.0)).unwrap();
    for name in ["radius", "rail/radius", "tube/radius"] {
        assert_eq!(properties.get(name), Some(Number(2.0)));
    }
    for name in ["road/radius", "pipe/length", "tube/", "colour"] {
        assert_eq!(properties.get(name), None);
    }
}

#[test]
fn a_bad_value_is_refused_by_name_and_the_old_one_stays() {
    let mut properties = of(Algorithm::Corner);
    for (name, value) in [
        ("size", Number(f64::NAN)),
        ("open_edges", Integer(1 << 32)),
        ("markings", Integer(4)),
        ("lane_count", Integer(0)),
    ] {
        let old = properties.get(name);
        assert_eq!(properties.set(name, value).unwrap_err().name, name);
        assert_eq!(properties.get(name), old);
    }
    assert_eq!(properties.stored().count(), 0);
}

#[test]
fn a_scene_stores_by_algorithm_what_godot_would_leave_out() {
    let mut properties = of(Algorithm::Road);
    properties.set("width", Number(7.0)).unwrap();
    assert_eq!(properties.stored().count(), 0, "`width` itself is stored");
    properties.set("width", Number(1.0)).unwrap();
    assert_eq!(stored_names(&properties), ["road/width"]);

    // That is Road's default, and not Tube's.
    properties.algorithm = Algorithm::Tube;
    properties.set("thickness", Number(1.0)).unwrap();
    let mut loaded = of(Algorithm::Road);
    for (name, value) in properties.stored() {
        loaded.set(&name, value).unwrap();
    }
    loaded.algorithm = Algorithm::Tube;
    assert_eq!(loaded.chosen().shape, properties.chosen().shape);
}

#[test]
fn a_continuation_starts_at_the_end_width_and_is_stored() {
    let mut properties = of(Algorithm::Tube);
    properties.set("end_radius", Number(3.0)).unwrap();
    properties.continue_from_end(12.0).unwrap();
    assert_eq!(properties.get("radius"), Some(Number(3.0)));
    let names = ["tube/radius", "tube/end_radius", "tube/main_uv_offset"];
    assert_eq!(stored_names(&properties), names);
}

#[test]
fn plain_roads_share_a_material_and_others_get_their_own() {
    let mut properties = of(Algorithm::Road);
    let style = |properties: &Properties| RoadStyle::new(properties.chosen(), Vec::new());
    let asphalt = BuiltInShader::Asphalt;
    assert_eq!(
        style(&properties).built_in(RoadPart::Main),
        (asphalt, vec![])
    );
    properties.set("lane_count", Integer(4)).unwrap();
    let four_lanes = vec![("lane_count", Uniform::Integer(4))];
    assert_eq!(
        style(&properties).built_in(RoadPart::Main),
        (asphalt, four_lanes)
    );

    let tarmac = style(&properties).built_in(RoadPart::Shoulder);
    properties
        .set("shoulder_surface", Name("grass".into()))
        .unwrap();
    assert_ne!(style(&properties).built_in(RoadPart::Shoulder), tarmac);

    properties
        .set("material", Material(Some("cobbles")))
        .unwrap();
    assert_eq!(
        style(&properties).own_material(RoadPart::Main),
        Some("cobbles")
    );
    assert_eq!(style(&properties).own_material(RoadPart::Custom(3)), None);
    assert_eq!(properties.chosen().markings(|_| false).lines, Lines::None);
    assert_eq!(
        properties.chosen().markings(|_| true).lines,
        Lines::DashedCentre
    );
}
