//! Edits that keep most of an input valid, so that it gets past the parser to the code behind it.

use std::fs;
use std::ops::Range;

use fastrand::Rng;

use crate::Target;

const NUMBERS: &str = "0 1 2 7 64 90 180 360 720 2048 5000 0.5 0.001 0.9999999 1e-9 1e-30 1e-320 \
    1e6 1e9 1e30 1e300 1e999 -1 -0.0 -90 -1e9 -1e300";
const FLOATS: [f64; 12] = [
    0.0,
    1.0,
    -1.0,
    999.0,
    9e8,
    9e11,
    9e14,
    -9e14,
    1e-300,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// Edits one target's inputs.
pub struct Mutator {
    words: Vec<Vec<u8>>,
    is_text: bool,
}

impl Mutator {
    /// Reads the target's dictionary.
    pub fn new(target: &Target) -> Self {
        let path = crate::crate_dir().join(format!("dictionaries/{}.dict", target.name));
        let dictionary = fs::read_to_string(path).expect("each target has a dictionary");
        Self {
            words: dictionary.lines().filter_map(word_in).collect(),
            is_text: target.is_text,
        }
    }

    /// Makes one edit, which the seed chooses.
    pub fn mutate(&self, bytes: &mut Vec<u8>, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        if bytes.is_empty() {
            return bytes.push(random.u8(..));
        }
        let at = random.usize(..bytes.len());
        let word = self.words[random.usize(..self.words.len())].clone();
        let (replaced, new) = match random.u8(..8) {
            0 => (at..at + 1, vec![random.u8(..)]),
            1 => (at..at, word),
            _ if self.is_text => text_edit(bytes, at, word, random),
            2..=4 => (at..at + word.len(), word),
            _ => {
                // Counted from the end, since a few bytes of settings come before the numbers.
                let start = bytes.len().saturating_sub(8 + at / 8 * 8);
                let float = FLOATS[random.usize(..FLOATS.len())];
                (start..start + 8, float.to_le_bytes().into())
            }
        };
        bytes.splice(replaced.start..replaced.end.min(bytes.len()), new);
    }
}

fn text_edit(text: &[u8], at: usize, word: Vec<u8>, random: &mut Rng) -> (Range<usize>, Vec<u8>) {
    let line = |at| run_from(text, at, |byte| byte != b'\n');
    let name = |at| run_from(text, at, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    let number = run_from(text, at, |byte| byte.is_ascii_digit() || byte == b'.');
    let elsewhere = random.usize(..text.len());
    match random.u8(..10) {
        0 => (line(at), Vec::new()),
        1 => {
            let start = line(at).start;
            (start..start, [&text[line(elsewhere)], b"\n"].concat())
        }
        2 => (name(at), text[name(elsewhere)].into()),
        3 | 4 => (name(at), word),
        5 | 6 => {
            let size = 10f64.powf(7.0 * random.f64() - 3.0);
            (number, format!("{size:.4}").into())
        }
        _ => {
            let numbers: Vec<_> = NUMBERS.split(' ').collect();
            (number, numbers[random.usize(..numbers.len())].into())
        }
    }
}

/// The run of such bytes that holds `at`, or else the next one.
fn run_from(text: &[u8], at: usize, is_part: impl Fn(u8) -> bool) -> Range<usize> {
    let inside = (at..text.len()).find(|&index| is_part(text[index]));
    let inside = inside.unwrap_or(at);
    let parts_before = text[..inside].iter().rev().take_while(|&&it| is_part(it));
    let parts_after = text[inside..].iter().take_while(|&&it| is_part(it));
    inside - parts_before.count()..inside + parts_after.count()
}

/// A line of a libFuzzer dictionary. Ours use no escape but `\xNN`.
fn word_in(line: &str) -> Option<Vec<u8>> {
    let mut pieces = line.strip_prefix('"')?.strip_suffix('"')?.split("\\x");
    let mut word = Vec::from(pieces.next()?);
    for piece in pieces {
        word.push(u8::from_str_radix(&piece[..2], 16).ok()?);
        word.extend(piece[2..].bytes());
    }
    Some(word)
}
