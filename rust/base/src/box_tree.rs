//! A bounding volume hierarchy (BVH): finds things by place.

use glam::DVec3;

use crate::Bounds;

/// A balanced tree over a list of boxes, in the list's order. Searches allocate nothing.
///
/// They are quick where neighbours in the list are neighbours in space, as along a road. Put any
/// other list through [`BoxTree::sort_by_place`] first.
#[derive(Clone, Debug)]
pub struct BoxTree {
    /// Node `n` holds nodes `2n` and `2n + 1`. The second half are the leaves.
    nodes: Vec<Bounds>,
    leaf_count: usize,
}

/// A way through a [`BoxTree`], first leaf to last.
pub struct BoxTreeWalk<'a> {
    tree: &'a BoxTree,
    /// Zero once it has ended.
    node: usize,
}

impl BoxTree {
    /// A tree whose searches give indices into `leaves`.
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

    /// Orders scattered things so that each node of their tree splits them along its widest axis.
    pub fn sort_by_place<T>(items: &mut [T], centre_m: &impl Fn(&T) -> DVec3) {
        if items.len() <= 2 {
            return;
        }
        let mut spread = Bounds::EMPTY;
        for item in items.iter() {
            spread.include(centre_m(item), 0.0);
        }
        let axis = spread.size_m().max_position();
        let split = items.len().next_power_of_two() / 2;
        items.select_nth_unstable_by(split, |a, b| {
            centre_m(a)[axis].total_cmp(&centre_m(b)[axis])
        });
        let (first, second) = items.split_at_mut(split);
        Self::sort_by_place(first, centre_m);
        Self::sort_by_place(second, centre_m);
    }

    /// The box round every leaf.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.nodes[1]
    }

    /// Starts a search whose test may change from one leaf to the next.
    #[inline]
    pub fn walk(&self) -> BoxTreeWalk<'_> {
        BoxTreeWalk {
            tree: self,
            node: 1,
        }
    }

    /// The leaves that matter, in order. `matters` must also hold for any box round such a leaf.
    #[inline]
    pub fn leaves_where(&self, matters: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = usize> {
        let mut walk = self.walk();
        std::iter::from_fn(move || walk.next(&matters))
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
        if let Some(leaf) = node.checked_sub(self.nodes.len() / 2) {
            if leaf < self.leaf_count {
                visit(leaf, best_m2);
            }
            return;
        }
        let mut children = [2 * node, 2 * node + 1]
            .map(|child| (self.nodes[child].distance_squared_m2(point_m), child));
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

impl BoxTreeWalk<'_> {
    /// The next leaf that matters, as do all the nodes on the way down to it.
    #[inline]
    pub fn next(&mut self, matters: impl Fn(&Bounds) -> bool) -> Option<usize> {
        let BoxTree { nodes, leaf_count } = self.tree;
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Points spread evenly, on no grid, through a cube of 1 km.
    fn spread_m(count: u32) -> impl Iterator<Item = DVec3> {
        let step = DVec3::new(0.819_172_513, 0.671_043_607, 0.549_700_478);
        (0..count).map(move |index| (step * f64::from(index)).fract() * 1000.0)
    }

    fn cubes(count: u32, half_side_m: f64) -> (Vec<Bounds>, BoxTree) {
        let cube = |at_m: DVec3| Bounds::of_segment(at_m - half_side_m, at_m + half_side_m);
        let mut cubes = Vec::from_iter(spread_m(count).map(cube));
        BoxTree::sort_by_place(&mut cubes, &Bounds::centre_m);
        let tree = BoxTree::new(cubes.iter().copied());
        (cubes, tree)
    }

    #[test]
    fn searches_find_what_a_look_at_every_box_finds() {
        for count in [0, 1, 2, 3, 64, 65, 300] {
            let (cubes, tree) = cubes(count, 120.0);
            for point_m in spread_m(50).map(|at_m| at_m * 1.3 - 100.0) {
                let holding = (0..cubes.len()).filter(|&index| cubes[index].holds(point_m));
                assert!(tree.leaves_where(|it| it.holds(point_m)).eq(holding));

                let mut best_m2 = f64::INFINITY;
                tree.search(point_m, &mut best_m2, &mut |index, best_m2| {
                    *best_m2 = best_m2.min(cubes[index].distance_squared_m2(point_m));
                });
                let all_m2 = cubes.iter().map(|it| it.distance_squared_m2(point_m));
                assert_eq!(best_m2, all_m2.fold(f64::INFINITY, f64::min));
            }
        }
    }

    #[test]
    fn a_search_among_thousands_of_scattered_boxes_tests_a_few_dozen() {
        let (_, tree) = cubes(5000, 2.0);
        for point_m in spread_m(200).map(|at_m| at_m + 7.0) {
            let test_count = Cell::new(0);
            let holds = |it: &Bounds| {
                test_count.set(test_count.get() + 1);
                it.holds(point_m)
            };
            tree.leaves_where(holds).for_each(drop);
            assert!(test_count.get() < 60, "{test_count:?} at {point_m}");
        }
    }
}
