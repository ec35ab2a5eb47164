//! Whatever is done to a sample, it gives an engine or an error with a place.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use super::*;

/// An engine with the files that it imports, one of which is to be damaged.
struct Sample {
    files: Store,
    root: String,
    victim: String,
}

impl Sample {
    /// One for each of the engine's scripts.
    fn of(path: &Path) -> Vec<Self> {
        let paths = loaded(backroads_engine_script::load_file(path)).files;
        let read = |path: &String| (path.clone(), fs::read(path).unwrap());
        let sample = |victim: &String| Self {
            files: paths.iter().map(read).collect(),
            root: paths[0].clone(),
            victim: victim.clone(),
        };
        paths.iter().map(sample).collect()
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.files[&self.victim]).unwrap()
    }

    /// The engine, or else None after checking the error.
    fn load_as(&self, bytes: Vec<u8>) -> Option<EngineScript> {
        let mut files = self.files.clone();
        files.insert(self.victim.clone(), bytes);
        let outcome = backroads_engine_script::load(&mut files, &self.root);
        let diagnostics = match &outcome {
            Ok(script) => script.warnings.as_slice(),
            Err(error) => std::slice::from_ref(&*error.diagnostic),
        };
        for diagnostic in diagnostics {
            let shown = diagnostic.to_string();
            let location = diagnostic.location.as_ref().expect(&shown);
            let text = String::from_utf8_lossy(files.get(&location.path).expect(&shown));
            assert!(text.contains(&location.source_line), "{shown}");
            assert!(
                location.column <= location.source_line.chars().count() + 1,
                "{shown}"
            );
        }
        outcome.ok()
    }
}

fn own_samples() -> Vec<Sample> {
    let mut paths = samples::shipped();
    paths.push(PathBuf::from_iter([
        env!("CARGO_MANIFEST_DIR"),
        "tests/samples/twin.mr",
    ]));
    paths.iter().flat_map(|path| Sample::of(path)).collect()
}

fn reference_samples() -> Vec<Sample> {
    let paths = samples::reference().unwrap_or_default();
    paths.iter().flat_map(|path| Sample::of(path)).collect()
}

/// Where each word, number, string and mark lies, outside comments.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let past = |end: &str| {
            rest[1..]
                .find(end)
                .map_or(rest.len(), |at| 1 + at + end.len())
        };
        let word_length = |is_part: &dyn Fn(char) -> bool| rest.find(|c| !is_part(c));
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (past("\n"), false),
            '/' if rest.starts_with("/*") => (past("*/"), false),
            '"' => (past("\""), true),
            '0'..='9' => (word_length(&|c| is_word(c) || c == '.').unwrap(), true),
            _ if is_word(first) => (word_length(&is_word).unwrap(), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_token.then_some(start..start + length));
        start += length;
    }
    tokens
}

/// Where each import, port and statement lies.
fn statements(text: &str) -> Vec<Range<usize>> {
    let tokens = tokens(text);
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.clone()]);
    let (mut statements, mut first, mut depth) = (Vec::new(), 0, 0);
    for index in 0..tokens.len() {
        depth += i32::from(word(index) == "(") - i32::from(word(index) == ")");
        let is_port = matches!(word(first), "alias" | "input" | "output");
        let is_end = match word(index) {
            ")" => depth == 0 && !is_port && word(index + 1) != ".",
            other => other == ";" || (index > 0 && word(index - 1) == "import"),
        };
        if is_end {
            statements.push(tokens[first].start..tokens[index].end);
        }
        if is_end || matches!(word(index), "{" | "}") {
            first = index + 1;
        }
    }
    statements
}

fn remove_each_statement(samples: &[Sample]) {
    let (mut refused, mut dead) = (0, Vec::new());
    let mut running = Vec::new();
    for sample in samples {
        let text = sample.text();
        for statement in statements(text) {
            let rest = [&text[..statement.start], &text[statement.end..]].concat();
            match sample.load_as(rest.into()) {
                None => refused += 1,
                Some(script) if running.contains(&script.spec) => {}
                Some(script) if started(&script.model).is_running() => running.push(script.spec),
                Some(_) => dead.push(format!("{}: {}", sample.root, &text[statement])),
            }
        }
    }
    println!("{refused} refused, {} distinct engines run", running.len());
    assert!(refused > 10 * samples.len() && !running.is_empty());
    assert!(
        dead.is_empty(),
        "these load but do not run without: {dead:#?}"
    );
}

#[test]
fn without_any_one_statement_an_engine_runs_or_is_refused() {
    remove_each_statement(&own_samples());
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn without_any_one_statement_a_reference_engine_runs_or_is_refused() {
    remove_each_statement(&reference_samples());
}

#[derive(Clone, Debug)]
enum Edit {
    Drop(usize),
    Repeat(usize),
    /// Another of the sample's tokens takes its place.
    Swap(Index),
    Insert(Vec<u8>),
    /// Applies to the next number.
    Renumber(&'static str),
    Cut,
}

fn edit() -> impl Strategy<Value = Edit> {
    const NUMBERS: &[&str] = &[
        "0",
        "1",
        "(-1)",
        "7",
        "0.001",
        "1e-30",
        "1e-320",
        "5000",
        "1e9",
        "1e300",
        "(-1e300)",
        "1e999",
        "(0 / 0.0)",
        "0xFFFFFFFFF",
        "true",
        "\"1\"",
    ];
    const SCRAPS: &[&str] = &[
        "(",
        ")",
        "{",
        "}",
        "\"",
        "/*",
        "//",
        "::",
        "=>",
        "@",
        ".",
        "[float]",
        "[engine]",
        "\r",
        "é",
        " auto ",
        " alias ",
        " this ",
        " node main {} ",
        " main() ",
        " import kit as k ",
    ];
    prop_oneof![
        2 => (1..12_usize).prop_map(Edit::Drop),
        2 => (1..40_usize).prop_map(Edit::Repeat),
        4 => any::<Index>().prop_map(Edit::Swap),
        1 => prop::collection::vec(any::<u8>(), 1..4).prop_map(Edit::Insert),
        2 => prop::sample::select(SCRAPS).prop_map(|scrap| Edit::Insert(scrap.into())),
        10 => prop::sample::select(NUMBERS).prop_map(Edit::Renumber),
        1 => Just(Edit::Cut),
    ]
}

fn mutated(text: &str, edits: &[(Index, Edit)]) -> Vec<u8> {
    let word = |token: Range<usize>| [text[token].as_bytes(), b" "].concat();
    let mut words: Vec<Vec<u8>> = tokens(text).into_iter().map(word).collect();
    for (place, edit) in edits {
        let at = place.index(words.len());
        let run = |length: usize| at..words.len().min(at + length);
        match edit {
            Edit::Drop(length) => {
                let run = run(*length);
                words[run].fill(Vec::new());
            }
            Edit::Repeat(length) => {
                words[at] = [words[run(*length)].concat(), words[at].clone()].concat()
            }
            Edit::Swap(other) => words[at] = other.get(&words).clone(),
            Edit::Insert(bytes) => words[at].extend(bytes),
            Edit::Renumber(number) => {
                let is_number = |word: &&mut Vec<u8>| word.first().is_some_and(u8::is_ascii_digit);
                if let Some(word) = words[at..].iter_mut().find(is_number) {
                    *word = format!("{number}\n").into();
                }
            }
            Edit::Cut => words.truncate(at + 1),
        }
    }
    words.concat()
}

#[test]
fn a_mutated_script_gives_finite_torque_or_an_error_with_a_place() {
    let is_long = std::env::var_os("BACKROADS_LONG").is_some();
    let mut samples = own_samples();
    samples.extend(is_long.then(reference_samples).into_iter().flatten());
    let mut runner = TestRunner::new(ProptestConfig {
        cases: if is_long { 200_000 } else { 3000 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let engine_count = std::cell::Cell::new(0);
    let edits = prop::collection::vec((any::<Index>(), edit()), 1..4);
    let outcome = runner.run(&(any::<Index>(), edits), |(which, edits)| {
        let sample = which.get(&samples);
        if let Some(script) = sample.load_as(mutated(sample.text(), &edits)) {
            let mut engine = Engine::new(Arc::clone(&script.model), 0);
            let controls = EngineControls {
                throttle: 1.0,
                ..EngineControls::default()
            };
            let torque_nm = engine
                .advance(600, &controls, CrankLoad::held_at(500.0), None)
                .mean_torque_nm;
            prop_assert!(torque_nm.is_finite(), "{}", sample.victim);
            engine_count.set(engine_count.get() + 1);
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    println!("{} mutants were engines", engine_count.get());
    assert!(
        engine_count.get() > 200,
        "too few mutants get as far as the physics"
    );
}
