//! What a wrong script is told, and where.

use super::*;

#[test]
fn an_error_shows_its_place_its_line_and_its_calls() {
    let parts =
        "import \"engine_sim.mr\"\r\nnode pin {\r\n\t/* é */ rod_journal(angle: \"x\")\r\n}";
    let root = "import parts\nnode crank { pin() }\n\n  crank()";
    let error = load_files(&[("a.mr", root), ("parts.mr", parts)]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "parts.mr:3:22: `angle` of `rod_journal` must be a number, but it is the string \"x\"
     /* é */ rod_journal(angle: \"x\")
                         ^
  in `pin`, from a.mr:2:14
  in `crank`, from a.mr:4:3"
    );
}

#[test]
fn a_very_long_line_is_shown_only_round_the_fault() {
    let text = format!("{0} ? {0}", "label(1) ".repeat(1000));
    let shown = load(&text).unwrap_err().to_string();
    let [_, line, caret] = shown.lines().collect::<Vec<_>>()[..] else {
        panic!("{shown}");
    };
    assert!(line.len() < 200);
    assert_eq!(line.find('?'), caret.find('^'));
}

/// Each case is a passage of the twin, its replacement, the message, and the text pointed at.
#[track_caller]
fn assert_refusals(cases: &[[&str; 4]]) {
    for [from, to, message, place] in cases {
        let error = refusal(load(&twin_with(from, to)), message);
        assert!(pointed_at(&error).starts_with(place), "{error}");
    }
}

#[test]
#[rustfmt::skip]
fn faults_of_syntax_are_pointed_at() {
    assert_refusals(&[
        ["\"Twin\"", "\"Twin", "no closing quote", "\"Twin"],
        ["wires wires()", "/* wires", "no closing `*/`", "/* wires"],
        ["wires wires()", "wires wires();", "ends in `;`", ";"],
        ["wires wires()", "wires wires().x()", "cannot follow a declaration", ".x()"],
        ["wires wires()", "wires.wire1", "must be a call", "wires.wire1"],
        ["mass: 0.4,", "mass: 0.4", "expected `,` or `)`", "compression_height"],
        ["mass: 0.4,", "mass: 0.4 ^ 2,", "unexpected character `^`", "^ 2"],
        ["mass: 0.4,", "mass: input,", "the reserved word `input`", "input"],
        ["out: engine;", "out: engine", "expected `;`", "engine engine"],
        ["}\n\npublic", "public", "the `}` that closes `wires`", "public"],
        ["label chamber", "label pin", "`pin` is declared twice", "label pin"],
        ["node twin", "node wires", "`wires` is defined twice", "wires"],
    ]);
}

#[test]
#[rustfmt::skip]
fn faults_of_meaning_are_pointed_at() {
    assert_refusals(&[
        ["35 * units.mm", "35 * units.mn", "no input or output named `mn`", "mn"],
        ["units units()", "", "add the line `units units()`", "units.rpm"],
        ["import \"engine_sim.mr\"", "", "add `import \"engine_sim.mr\"`", "units units"],
        ["engine engine", "wankel_engine engine", "rotary engines are not supported", "wankel"],
        ["wires wires()", "wires wires(1)", "too many arguments", "1)"],
        ["wires wires()", "wires wires(size: 1)", "no input `size`", "size"],
        ["(wires, timing)", "(wires)", "needs a value for its input `timing_curve`", "vtwin90_d"],
        ["crank.add_rod_journal", "crank.label", "not a method", "label(pin)"],
        ["crank.add_rod_journal", "pin.add_rod_journal", "instance of `crankshaft`", "add_rod"],
        ["mass: 0.4", "mass: 0.4 * pin", "arithmetic on the number 0.4 and an instance", "* pin"],
        ["angle: 0.0", "angle: 1 / 0.0", "must be a finite number", "angle"],
        ["chamber(45", "chamber(chamber + 45", "`chamber` depends on itself", "chamber +"],
        ["node wires", "node wires => native", "only the library", "wires wires"],
        // A fault inside the library belongs to the call that led there.
        ["\"N/A\", lobe, lobe", "\"N/A\"", "but it is the string \"N/A\"", "vtwin90_camshaft"],
    ]);
}

#[test]
#[rustfmt::skip]
fn an_engine_that_cannot_be_put_together_is_pointed_at() {
    let second_front_cylinder = "front.add_cylinder(carburettor, pipe, piston(pistons), \
        connecting_rod(rods), pin, wires.wire2) rear.add_cylinder";
    assert_refusals(&[
        ["engine.add_crankshaft(crank)", "", "call `add_crankshaft`", "engine engine"],
        ["engine.add_ignition_module", "label", "call `add_ignition_module`", "engine engine"],
        ["rear.set_cylinder_head", "label", "call `set_cylinder_head`", "cylinder_bank rear"],
        ["crank.add_rod_journal(pin)", "", "none of the engine's crankshafts", "pin, wires.wire1"],
        ["rear.add_cylinder", second_front_cylinder, "1 of its bank's 2", "vtwin90_camshaft"],
        ["bank(rear)", "bank(front)", "already in the engine", "add_cylinder_bank(front)"],
        ["lift: 8", "lift: 1", "above 50 thou", "lift: 1"],
        ["lift: 8", "steps: 5, lift: 8", "6 or more", "steps"],
    ]);
}

#[test]
#[rustfmt::skip]
fn an_engine_that_cannot_run_is_pointed_at() {
    assert_refusals(&[
        ["length: 120", "length: 20", "too short", "add_cylinder(carburettor"],
        ["deck_height: 180", "deck_height: 160", "raise the deck", "add_cylinder(carburettor"],
        ["throw: 35 * units.mm, ", "", "does not move", "add_cylinder(carburettor"],
        ["moment_of_inertia: 0.1", "moment_of_inertia: -1", "`moment_of_inertia` is -1", "moment_of"],
        ["bore: 80", "bore: -80", "`bore` is -0.08", "cylinder_bank front"],
        ["redline: 5000", "redline: 0", "`redline` is 0", "redline"],
        ["vtwin90_distributor(wires, ", "ignition_module(", "fires no cylinder", "ignition_module("],
        ["\"N/A\", lobe, lobe", "function()", "so no gas passes", "vtwin90_camshaft"],
        ["length: 2.0", "length: 0", "`length` is 0", "length"],
    ]);
}
