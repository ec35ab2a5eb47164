//! The program that `cargo xtask fuzz` runs, in a folder of the target's own.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use backroads_fuzz::{Mutator, Target};
use cpu_time::ProcessTime;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| Target::named(&setting("BACKROADS_FUZZ_TARGET")).expect("a target's name"));
static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| Mutator::new(&TARGET));

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: use `cargo xtask fuzz`"))
}

fn prepare() {
    let inputs = [TARGET.seeds(), TARGET.faults()].concat();
    for (index, input) in inputs.iter().enumerate() {
        let path = Path::new("corpus").join(format!("seed-{index}"));
        fs::write(path, input).expect("the corpus can be written");
    }
    // libFuzzer's own limit is on wall time, which a busy machine shortens.
    let budget_s = setting("BACKROADS_FUZZ_CPU_SECONDS").parse();
    let budget = Duration::from_secs(budget_s.expect("a whole number of seconds"));
    thread::spawn(move || {
        while ProcessTime::now().as_duration() < budget {
            thread::sleep(Duration::from_millis(200));
        }
        let spent_s = ProcessTime::now().as_duration().as_secs();
        fs::write("stop", spent_s.to_string()).expect("the stop file can be written");
    });
}

fuzz_target!(init: prepare(), |input: &[u8]| {
    (TARGET.check)(input);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if seed.is_multiple_of(2) {
        return fuzzer_mutate(data, size, max_size);
    }
    let mut bytes = data[..size].to_vec();
    MUTATOR.mutate(&mut bytes, seed.into());
    bytes.truncate(max_size);
    data[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
});
