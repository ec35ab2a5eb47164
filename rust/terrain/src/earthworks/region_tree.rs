//! Finds things by place. Neighbours along a road are neighbours on the ground, so a tree over
//! their order needs no sorting.

use crate::Region;

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub region: Region,
    pub lowest_m: f64,
    pub highest_m: f64,
}

impl Bounds {
    const EMPTY: Self = Self {
        region: Region::NOWHERE,
        lowest_m: f64::INFINITY,
        highest_m: f64::NEG_INFINITY,
    };

    fn union(self, other: Self) -> Self {
        Self {
            region: self.region.union(other.region),
            lowest_m: self.lowest_m.min(other.lowest_m),
            highest_m: self.highest_m.max(other.highest_m),
        }
    }
}

/// Node `n` holds nodes `2n` and `2n + 1`. The second half are the leaves.
#[derive(Debug)]
pub struct RegionTree {
    nodes: Vec<Bounds>,
    leaf_count: usize,
}

/// A way through a tree, first leaf to last.
pub struct Walk<'a> {
    tree: &'a RegionTree,
    /// Zero once it has ended.
    node: usize,
}

impl RegionTree {
    pub fn new(leaves: impl ExactSizeIterator<Item = Bounds>) -> Self {
        let leaf_count = leaves.len();
        let first_leaf = leaf_count.next_power_of_two();
        let mut nodes = vec![Bounds::EMPTY; first_leaf];
        nodes.extend(leaves);
        nodes.resize(2 * first_leaf, Bounds::EMPTY);
        for node in (1..first_leaf).rev() {
            nodes[node] = nodes[2 * node].union(nodes[2 * node + 1]);
        }
        Self { nodes, leaf_count }
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[1]
    }

    pub fn walk(&self) -> Walk<'_> {
        Walk {
            tree: self,
            node: 1,
        }
    }
}

impl Walk<'_> {
    /// The next leaf that matters, as do all the nodes on the way down to it.
    #[inline]
    pub fn next(&mut self, matters: impl Fn(&Bounds) -> bool) -> Option<usize> {
        let RegionTree { nodes, leaf_count } = self.tree;
        while self.node != 0 {
            let (node, is_wanted) = (self.node, matters(&nodes[self.node]));
            let leaf = node.checked_sub(nodes.len() / 2);
            if is_wanted && leaf.is_none() {
                self.node *= 2;
                continue;
            }
            // Up while it is a second child, and then across.
            let above = node >> node.trailing_ones();
            self.node = above + usize::from(above != 0);
            if is_wanted {
                return leaf.filter(|leaf| leaf < leaf_count);
            }
        }
        None
    }
}
