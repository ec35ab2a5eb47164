//! Tells the user what is wrong, and tells each thing once.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use godot::obj::WithBaseField;
use godot::prelude::*;
use parking_lot::Mutex;

use super::changes::Revision;
use super::report;

/// What one object has told so far. A topic is anything that hashes: a text, an id, or both.
#[derive(Default)]
pub struct Diagnostics(Mutex<HashMap<u64, Vec<u64>>>);

impl Diagnostics {
    /// Whether `topic` has not come up since it was last forgotten.
    pub fn is_first(&self, topic: impl Hash) -> bool {
        self.is_news(topic, ())
    }

    /// Whether it has. Asking does not count, so a costly search for a fault can be left out.
    pub fn has_told(&self, topic: impl Hash) -> bool {
        self.0.lock().contains_key(&hash(topic))
    }

    /// Whether `news` differs from what was last said on `topic`.
    pub fn is_news(&self, topic: impl Hash, news: impl Hash) -> bool {
        let news = hash(news);
        !self.replace(topic, vec![news]).contains(&news)
    }

    /// Has `topic` told again when it next comes up.
    pub fn forget(&self, topic: impl Hash) {
        let mut told = self.0.lock();
        if !told.is_empty() {
            told.remove(&hash(topic));
        }
    }

    /// Makes `entries` all that stands on `topic`, and passes each new one to `tell`. Returns
    /// whether the list has changed.
    pub fn update(&self, topic: impl Hash, entries: &[String], tell: impl FnMut(&String)) -> bool {
        let hashes: Vec<u64> = entries.iter().map(hash).collect();
        let old = self.replace(topic, hashes.clone());
        let is_new = |entry: &&String| !old.contains(&hash(entry));
        entries.iter().filter(is_new).for_each(tell);
        old != hashes
    }

    fn replace(&self, topic: impl Hash, entries: Vec<u64>) -> Vec<u64> {
        (self.0.lock().insert(hash(topic), entries)).unwrap_or_default()
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// A class that `class!` has declared. Each of its messages names the object.
pub trait Class: WithBaseField + Inherits<Object> {
    fn diagnostics(&self) -> &Diagnostics;

    /// A resource's is bumped by each change of a property, and a node's only by the node.
    fn revision(&self) -> &Revision;

    fn error(&self, message: impl Display) {
        report::error(&self.to_gd(), message);
    }

    fn warn(&self, message: impl Display) {
        report::warning(&self.to_gd(), message);
    }

    fn error_once(&self, topic: impl Hash, message: impl Display) {
        if self.diagnostics().is_first(topic) {
            self.error(message);
        }
    }

    fn warn_once(&self, topic: impl Hash, message: impl Display) {
        if self.diagnostics().is_first(topic) {
            self.warn(message);
        }
    }

    /// For a method's checked argument: the value, or an error in the log.
    fn accept<T>(&self, checked: Result<T, impl Display>) -> Option<T> {
        checked.map_err(|error| self.error(error)).ok()
    }

    /// An object argument, with an error if it is null. gdext would refuse it in its own words.
    fn required<T>(&self, name: &str, argument: Option<T>) -> Option<T> {
        self.accept(argument.ok_or_else(|| format!("`{name}` is null")))
    }
}
