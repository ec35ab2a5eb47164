//! Every script here runs on a small stack. How quickly each is refused is a benchmark.

#[path = "../samples/runaway_scripts.rs"]
mod runaway_scripts;

use std::thread;

use super::*;

const SMALL_STACK_BYTES: usize = 128 * 1024;

fn on_a_small_stack(mut files: Store) -> Result<EngineScript, LoadError> {
    let load = move || backroads_engine_script::load(&mut files, "engine.mr");
    let thread = thread::Builder::new().stack_size(SMALL_STACK_BYTES);
    thread.spawn(load).unwrap().join().unwrap()
}

#[test]
fn cycles_and_runaway_scripts_are_refused_by_name_in_a_short_message() {
    for (files, expected) in runaway_scripts::all() {
        let error = refusal(on_a_small_stack(files), expected);
        assert!(error.to_string().len() < 4000, "{expected}");
    }
}

#[test]
fn long_and_deep_scripts_within_the_limits_load() {
    let labels: String = (0..10_000)
        .map(|n| format!("label n{n}(n{} + 1)\n", n + 1))
        .collect();
    let calls: String = (0..60)
        .map(|n| format!("node c{n} {{ alias output o: c{}() + 1; }}\n", n + 1))
        .collect();
    for (definitions, expression, expected) in [
        (labels + "label n10000(0)", "n0".into(), 10_000.0),
        (
            calls + "node c60 { alias output o: 0; }",
            "c0()".into(),
            60.0,
        ),
        (String::new(), "1+".repeat(100_000) + "0", 100_000.0),
        (
            String::new(),
            "label(".repeat(30) + "7" + &")".repeat(30),
            7.0,
        ),
        (
            format!("/*{0}*/ //{0}", "* ".repeat(200_000)),
            "1".into(),
            1.0,
        ),
    ] {
        let text = format!("{TWIN}{definitions}\nrun(twin(), vehicle({expression}))");
        let script = loaded(on_a_small_stack(store(&[("engine.mr", &text)])));
        assert_eq!(script.vehicle.mass_kg, expected);
    }
}

#[test]
fn warnings_stop_at_their_limit() {
    let script = loaded(load(&format!("{TWIN}{}", "label(4 / 2)\n".repeat(500))));
    assert_eq!(
        script.warnings.len(),
        backroads_engine_script::limits::WARNINGS
    );
}
