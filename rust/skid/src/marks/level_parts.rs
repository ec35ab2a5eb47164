//! The parts of a level that shared marks lie on. Each takes its own marks along as it unloads.

use std::collections::BTreeSet;

/// The parts that marks have been laid on.
#[derive(Debug, Default)]
pub struct LevelParts {
    known: BTreeSet<i64>,
    new: Vec<i64>,
}

impl LevelParts {
    /// Those met since the last call, which the caller should start to watch.
    pub fn take_new(&mut self) -> Vec<i64> {
        std::mem::take(&mut self.new)
    }

    pub(super) fn add(&mut self, part: Option<i64>) {
        self.new
            .extend(part.filter(|&part| self.known.insert(part)));
    }

    pub(super) fn is_lost(&self, part: i64) -> bool {
        !self.known.contains(&part)
    }

    /// Returns the lost ones, in rising order.
    pub(super) fn forget(&mut self, is_lost: impl Fn(i64) -> bool) -> Vec<i64> {
        self.known.extract_if(.., |&part| is_lost(part)).collect()
    }
}
