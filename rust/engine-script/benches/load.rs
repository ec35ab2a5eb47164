//! CPU time to read a script and build its model, and to refuse one that blows up.

#[path = "../tests/samples/runaway_scripts.rs"]
mod runaway_scripts;
#[path = "../tests/samples/mod.rs"]
mod samples;

use std::path::PathBuf;

use backroads_bench::{Target, cpu_seconds, report};
use backroads_engine_script::{load, load_file};

const ROUNDS: usize = 7;

fn slowest_ms(seconds: impl Iterator<Item = f64>) -> f64 {
    1000.0 * seconds.fold(0.0, f64::max)
}

fn report_loads(name: &str, paths: &[PathBuf]) {
    let time = |path| cpu_seconds(|| load_file(path).expect("the sample loads"));
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| slowest_ms(paths.iter().map(time)))
        .collect();
    let name = format!("ms to load the slowest of {} {name} engines", paths.len());
    report(&name, &rounds, Target::AtMost(50.0));
}

fn main() {
    report_loads("shipped", &samples::shipped());
    if let Some(paths) = samples::reference() {
        report_loads("reference", &paths);
    }
    let mut cases = runaway_scripts::all();
    let mut round = |_| {
        let cases = cases.iter_mut();
        slowest_ms(cases.map(|(files, _)| cpu_seconds(|| load(files, "engine.mr").unwrap_err())))
    };
    let rounds: Vec<_> = (0..ROUNDS).map(&mut round).collect();
    report(
        "ms to refuse the slowest cycle or blow-up",
        &rounds,
        Target::AtMost(1000.0),
    );
}
