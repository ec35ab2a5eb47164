//! Expressions, nodes and ports.

use super::*;

#[test]
fn numbers_are_read_in_every_spelling() {
    for (text, expected) in [
        ("0000", 0.0),
        ("010", 10.0),
        ("0x1F", 31.0),
        ("1.", 1.0),
        (".5", 0.5),
        ("1e-3", 0.001),
        ("2.E2", 200.0),
        ("1.5e+1", 15.0),
        ("1.*2", 2.0),
        ("int(2.7)", 2.0),
        ("float(3)", 3.0),
    ] {
        assert_eq!(evaluate("", text), expected, "{text}");
    }
}

#[test]
fn arithmetic_keeps_the_usual_precedence() {
    for (text, expected) in [
        ("2 + 3 * 4", 14.0),
        ("(2 + 3) * 4", 20.0),
        ("10 - 3 - 2", 5.0),
        ("8 / 4.0 / 2", 1.0),
        ("2 * -3 - -1 + +4", -1.0),
        ("-units.km", -1000.0),
    ] {
        assert_eq!(evaluate("", text), expected, "{text}");
    }
}

#[test]
fn integers_divide_truly_with_one_warning() {
    let script = loaded(load(&format!(
        "{TWIN} node part {{ alias output out: 720/12; }} set_vehicle(vehicle(part() + part()))"
    )));
    assert_eq!(script.vehicle.mass_kg, 120.0);
    assert!(pointed_at(only_warning(&script, "two integers")).starts_with("/12"));
}

#[test]
fn strings_join_and_unescape() {
    let text = twin_with(r#""Twin""#, r#""a\tb" "\\n\n" + "C:\d // e" + string(8)"#);
    assert_eq!(loaded(load(&text)).spec.name, "a\tb\\n\nC:\\d // e8");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = loaded(load(TWIN)).spec;
    for bytes in [
        TWIN.replace('\n', "\r\n").into_bytes(),
        format!("// old Mac\n{TWIN}")
            .replace('\n', "\r")
            .into_bytes(),
        format!("\u{FEFF}{TWIN}").into_bytes(),
        (format!("\u{FEFF}{TWIN}").encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect(),
        TWIN.replace("    ", "\t").into_bytes(),
        TWIN.replace("    ", "\u{A0}").into_bytes(),
        TWIN.replace('\n', " ").into_bytes(),
        [b"// 90\xB0 V\n/* \xFF /* \n */", TWIN.as_bytes(), b"// end"].concat(),
        twin_with("angle: 0.0)", "angle: 0.0,)").into_bytes(),
    ] {
        let mut files = Store::from([("a.mr".into(), bytes)]);
        assert_eq!(
            loaded(backroads_engine_script::load(&mut files, "a.mr")).spec,
            clean
        );
    }
}

#[test]
fn tags_modules_and_modifiers_are_accepted() {
    let definitions = r#"
        module { @name: "m" @author: "a" "b" }
        @doc: "x" auto private inline node sizes { @doc: "y" output big [float]: 7; }"#;
    assert_eq!(evaluate(definitions, "sizes.big"), 7.0);
}

const DIGITS: &str = "node digits {
    input a: c; input b: 2; input c: 3;
    alias output out: 100 * a + 10 * b + c;
}";

#[test]
fn a_positional_argument_binds_by_its_place_in_the_whole_list() {
    assert_eq!(evaluate(DIGITS, "digits(c: 9, 5)"), 959.0);
    assert_eq!(evaluate(DIGITS, "digits(4, 5, 6)"), 456.0);
    refusal(load(&format!("{DIGITS} digits(b: 1, 2)")), "given twice");
}

#[test]
fn a_default_may_use_a_later_input() {
    assert_eq!(evaluate(DIGITS, "digits(c: 7)"), 727.0);
}

#[test]
fn any_node_with_an_input_called_this_is_a_method() {
    let minus = "node minus { input n; input this; alias output out: this - n; }";
    assert_eq!(evaluate(minus, "10.minus(3).minus(2)"), 5.0);
    assert_eq!(evaluate(minus, "minus(1, this: 4)"), 3.0);
    assert_eq!(
        evaluate(&format!("{minus} (4 + 5).minus rest(1)"), "rest"),
        8.0
    );
}

#[test]
fn an_alias_stands_for_its_value_before_a_dot() {
    let nodes = "node inner { input x: 4; } node outer { alias output _o: made; inner made(6) }";
    assert_eq!(evaluate(nodes, "outer().x"), 6.0);
}

#[test]
fn names_may_be_used_before_they_are_declared() {
    assert_eq!(
        evaluate("label a(b + 1) label b(c * 2) label c(4)", "a"),
        9.0
    );
}

#[test]
fn two_instances_may_read_each_others_ports() {
    let nodes = "node pair { input x; input y; } pair a(1, b.x) pair b(2, a.x)";
    assert_eq!(evaluate(nodes, "10 * a.y + b.y"), 21.0);
}

#[test]
fn a_callers_names_are_not_visible() {
    let text =
        "node inner { alias output o: secret; } node outer { input secret: 1; inner() } outer()";
    refusal(load(text), "nothing is named `secret`");
}

#[test]
fn a_node_that_is_never_called_does_nothing() {
    assert_eq!(
        evaluate("node broken { alias output o: nonsense(nothing); }", "1"),
        1.0
    );
}

#[test]
fn parts_are_shared_by_identity_and_not_by_value() {
    assert_eq!(loaded(load(TWIN)).spec.intakes.len(), 1);
    let own = "rear.add_cylinder(chevy_bbc_stock_intake(100, 0)";
    let spec = loaded(load(&twin_with("rear.add_cylinder(carburettor", own))).spec;
    assert_eq!(spec.intakes[0], spec.intakes[1]);
    assert_eq!(spec.cylinders[1].intake, 1);
}

#[test]
fn a_part_may_change_after_it_was_passed_on() {
    let addition = "engine.add_ignition_module(vtwin90_distributor(wires, timing))";
    let text = twin_with(addition, &format!("{addition} timing.add_sample(0, 0.125)"));
    assert_eq!(loaded(load(&text)).spec.ignition.timing.at(0.0), 0.125);
}

#[test]
fn a_chain_of_two_thousand_methods_runs_in_order() {
    let gears: String = (1..=2000).map(|n| format!(".add_gear({n})")).collect();
    let script = loaded(load(&format!(
        "{TWIN} set_transmission(transmission(){gears})"
    )));
    assert!(
        script
            .gearbox
            .forward_ratios
            .into_iter()
            .eq((1..=2000).map(f64::from))
    );
}
