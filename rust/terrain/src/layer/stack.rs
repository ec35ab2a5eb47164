//! The layers in order, indexed by place, so that a point pays only for those that reach it.

use std::cell::LazyCell;

use backroads_base::{Bounds, BoxTree};

use super::{Layer, SampleBlock};
use crate::Region;

/// One index holds this many layers at most, so that a search can mark them in bits on the stack.
const GROUP_LEN: usize = 4096;
/// Keeps rounding from passing over a layer that would change a height's last bits.
const SLACK_M: f64 = 1e-3;

#[derive(Clone, Debug, Default)]
pub(crate) struct LayerStack {
    /// An edit must leave each one's region as it is.
    pub layers: Vec<Layer>,
    groups: Vec<LayerGroup>,
}

/// Layers that follow each other in the stack.
#[derive(Clone, Debug)]
enum LayerGroup {
    Unbounded(usize),
    Bounded(LayerIndex),
}

#[derive(Clone, Debug)]
struct LayerIndex {
    /// The place of its first layer in the stack.
    first: usize,
    tree: BoxTree,
    /// Each leaf's layer, counted from the first.
    offsets: Vec<usize>,
}

impl PartialEq for LayerStack {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.layers == other.layers
    }
}

impl LayerStack {
    pub fn new(layers: Vec<Layer>) -> Self {
        let regions = Vec::from_iter(layers.iter().map(|it| it.region().grown(SLACK_M)));
        let is_bounded = |region: &Region| (region.max_m - region.min_m).is_finite();
        let runs = regions.chunk_by(|a, b| is_bounded(a) && is_bounded(b));
        let (mut groups, mut first) = (Vec::new(), 0);
        for regions in runs.flat_map(|run| run.chunks(GROUP_LEN)) {
            groups.push(match is_bounded(&regions[0]) {
                true => LayerGroup::Bounded(LayerIndex::new(first, regions)),
                false => LayerGroup::Unbounded(first),
            });
            first += regions.len();
        }
        Self { layers, groups }
    }

    /// Changes `heights_m` by each layer in turn.
    #[inline(always)]
    pub fn apply(&self, points: SampleBlock, heights_m: &mut [f64]) {
        let spread = LazyCell::new(|| Region::holding(points.xs_m, points.zs_m));
        for group in &self.groups {
            match group {
                LayerGroup::Unbounded(at) => self.layers[*at].apply(points, heights_m),
                LayerGroup::Bounded(index) => index.apply(&self.layers, points, *spread, heights_m),
            }
        }
    }
}

impl LayerIndex {
    fn new(first: usize, regions: &[Region]) -> Self {
        let bounds = |offset: &usize| regions[*offset].between(0.0, 0.0);
        let mut offsets = Vec::from_iter(0..regions.len());
        BoxTree::sort_by_place(&mut offsets, &|offset| bounds(offset).centre_m());
        Self {
            first,
            tree: BoxTree::new(offsets.iter().map(bounds)),
            offsets,
        }
    }

    #[inline(never)]
    fn apply(&self, layers: &[Layer], points: SampleBlock, spread: Region, heights_m: &mut [f64]) {
        let holds_a_point = |bounds: &Bounds| {
            #[cfg(test)]
            tests::count_work();
            // A coarse chunk's points lie far apart, and most layers between them touch none.
            let region = Region::under(bounds);
            region.overlaps(spread) && points.positions_m().any(|at_m| region.holds(at_m))
        };
        let mut near = self.tree.leaves_where(holds_a_point).peekable();
        if near.peek().is_none() {
            return;
        }
        // The tree gives them by place, and they must be applied in the stack's order.
        let mut marks = [0u64; GROUP_LEN / 64];
        for offset in near.map(|leaf| self.offsets[leaf]) {
            marks[offset / 64] |= 1 << (offset % 64);
        }
        for (mut bits, layers) in marks.into_iter().zip(layers[self.first..].chunks(64)) {
            while bits != 0 {
                layers[bits.trailing_zeros() as usize].apply(points, heights_m);
                bits &= bits - 1;
            }
        }
    }
}

#[cfg(test)]
pub(super) mod tests;
