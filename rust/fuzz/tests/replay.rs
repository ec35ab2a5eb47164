//! The short form of fuzzing, which needs no fuzzer.

use std::panic::catch_unwind;

use backroads_fuzz::{Mutator, TARGETS, Target};

fn is_accepted(target: &Target, input: &[u8]) -> bool {
    catch_unwind(|| (target.check)(input))
        .unwrap_or_else(|_| panic!("{} fails on b\"{}\"", target.name, input.escape_ascii()))
}

#[test]
fn every_seed_is_accepted() {
    for target in &TARGETS {
        for seed in target.seeds() {
            assert!(is_accepted(target, &seed), "{}", seed.escape_ascii());
        }
    }
}

#[test]
fn no_fault_that_was_found_comes_back() {
    let mut fault_count = 0;
    for target in &TARGETS {
        for fault in target.faults() {
            is_accepted(target, &fault);
            fault_count += 1;
        }
    }
    assert!(fault_count > 0, "the folder of faults was not found");
}

#[test]
fn a_mutated_seed_is_refused_or_read_soundly() {
    let is_long = std::env::var_os("BACKROADS_LONG").is_some();
    let count = if is_long { 20_000 } else { 400 };
    for target in &TARGETS {
        let (seeds, mutator) = (target.seeds(), Mutator::new(target));
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted_count = 0;
        for seed in seeds.iter().cycle().take(count) {
            let mut input = seed.clone();
            (0..random.u8(1..4)).for_each(|_| mutator.mutate(&mut input, random.u64(..)));
            accepted_count += usize::from(is_accepted(target, &input));
        }
        assert!(
            (count / 50..count).contains(&accepted_count),
            "{} accepts {accepted_count} of {count}, so one side goes untested",
            target.name
        );
    }
}
