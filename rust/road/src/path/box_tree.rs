//! Finds the nearest of a row of things. Neighbours along a road are neighbours in space, so a
//! tree over their order needs no sorting.

use glam::DVec3;

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    least_m: DVec3,
    greatest_m: DVec3,
}

impl Bounds {
    const EMPTY: Self = Self {
        least_m: DVec3::INFINITY,
        greatest_m: DVec3::NEG_INFINITY,
    };

    pub fn of_segment(from_m: DVec3, to_m: DVec3) -> Self {
        Self {
            least_m: from_m.min(to_m),
            greatest_m: from_m.max(to_m),
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            least_m: self.least_m.min(other.least_m),
            greatest_m: self.greatest_m.max(other.greatest_m),
        }
    }

    fn distance_squared_m2(&self, point_m: DVec3) -> f64 {
        let outside_m = (self.least_m - point_m).max(point_m - self.greatest_m);
        outside_m.max(DVec3::ZERO).length_squared()
    }
}

/// Node `n` holds nodes `2n` and `2n + 1`. The second half are the leaves.
#[derive(Clone, Debug)]
pub struct BoxTree(Vec<Bounds>);

impl BoxTree {
    pub fn new(leaves: impl ExactSizeIterator<Item = Bounds>) -> Self {
        let first_leaf = leaves.len().next_power_of_two();
        let mut nodes = vec![Bounds::EMPTY; first_leaf];
        nodes.extend(leaves);
        nodes.resize(2 * first_leaf, Bounds::EMPTY);
        for node in (1..first_leaf).rev() {
            nodes[node] = nodes[2 * node].union(nodes[2 * node + 1]);
        }
        Self(nodes)
    }

    pub fn bounds(&self) -> Bounds {
        self.0[1]
    }

    /// Calls `visit` for each leaf that may lie within `best_m2`, a squared distance, which it
    /// lowers when it finds something nearer.
    pub fn search(
        &self,
        point_m: DVec3,
        best_m2: &mut f64,
        visit: &mut impl FnMut(usize, &mut f64),
    ) {
        self.descend(1, point_m, best_m2, visit);
    }

    fn descend(
        &self,
        node: usize,
        point_m: DVec3,
        best_m2: &mut f64,
        visit: &mut impl FnMut(usize, &mut f64),
    ) {
        if let Some(leaf) = node.checked_sub(self.0.len() / 2) {
            return visit(leaf, best_m2);
        }
        let mut children = [2 * node, 2 * node + 1]
            .map(|child| (self.0[child].distance_squared_m2(point_m), child));
        if children[1].0 < children[0].0 {
            children.swap(0, 1);
        }
        for (distance_m2, child) in children {
            if distance_m2 < *best_m2 {
                self.descend(child, point_m, best_m2, visit);
            }
        }
    }
}
