//! Remembers something about nodes that may be freed without notice.

use std::collections::HashMap;

use crate::NodeId;

/// Freed nodes are forgotten once at least this many more have been added.
const MIN_PURGE_COUNT: usize = 1024;

/// A map by node that stays in proportion to the living nodes, at a constant cost for each entry.
pub struct NodeMap<Id, V> {
    entries: HashMap<Id, V>,
    is_alive: fn(Id) -> bool,
    purge_count: usize,
}

impl<Id: NodeId, V> NodeMap<Id, V> {
    /// `is_alive` tells whether a node still exists.
    pub fn new(is_alive: fn(Id) -> bool) -> Self {
        Self {
            entries: HashMap::new(),
            is_alive,
            purge_count: 0,
        }
    }

    /// Adds or replaces a node's entry.
    pub fn insert(&mut self, node: Id, value: V) {
        self.entries.insert(node, value);
        if self.entries.len() > self.purge_count + MIN_PURGE_COUNT {
            self.purge();
        }
    }

    /// A node's entry.
    pub fn get(&self, node: Id) -> Option<&V> {
        self.entries.get(&node)
    }

    /// Takes a node's entry out.
    pub fn remove(&mut self, node: Id) -> Option<V> {
        self.entries.remove(&node)
    }

    /// Every entry, with those of nodes that were freed since the last purge.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &V)> {
        self.entries.iter().map(|(&node, value)| (node, value))
    }

    /// Forgets the freed nodes now.
    pub fn purge(&mut self) {
        self.entries.retain(|&node, _| (self.is_alive)(node));
        self.purge_count = 2 * self.entries.len();
    }
}
