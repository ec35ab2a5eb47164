//! The tree of partial routes, and the test that one keeps clear of itself.

use glam::DVec2;

use super::arc::{CircularArc, PlanPose};
use super::cost_model::{CostModel, has_doubled_back};

/// The end of a partial route.
#[derive(Clone, Copy)]
pub struct RouteTip {
    pub pose: PlanPose,
    pub curvature_per_m: f64,
    pub length_m: f64,
    pub cost_m: f64,
    /// The height of a road that follows the ground as closely as its grade lets it.
    pub height_m: f64,
    /// The lowest and highest that any road along this route could be here.
    pub reach_m: [f64; 2],
    /// The length of the bridge that it is on.
    pub wet_m: f64,
}

pub struct SearchNode {
    pub tip: RouteTip,
    /// Half way along the arc that led here.
    pub middle_m: DVec2,
    /// A root is its own parent.
    parent: u32,
    /// An ancestor, spaced so that any other is a logarithmic number of jumps away (Myers, 1983).
    jump: u32,
    depth: u32,
}

/// A straight piece of a route's past.
#[derive(Clone, Copy)]
pub struct PastChord {
    pub from_m: DVec2,
    pub to_m: DVec2,
    /// How far along the route its ends are, and how high.
    pub lengths_m: [f64; 2],
    pub heights_m: [f64; 2],
}

impl PastChord {
    /// Whether a later `tip` of the same route comes too near, given a margin.
    pub fn crowds(&self, tip: &RouteTip, costs: &CostModel, margin_m: f64) -> bool {
        let (span_m, offset_m) = (self.to_m - self.from_m, tip.pose.position_m - self.from_m);
        let share = (offset_m.dot(span_m) / span_m.length_squared().max(1e-9)).clamp(0.0, 1.0);
        let at = |[from, to]: [f64; 2]| from + (to - from) * share;
        let apart_m = (offset_m - span_m * share).length_squared().sqrt();
        has_doubled_back(tip.length_m - at(self.lengths_m), apart_m)
            && apart_m < costs.clearance_m(tip.height_m - at(self.heights_m)) + margin_m
    }
}

#[derive(Default)]
pub struct SearchTree {
    pub nodes: Vec<SearchNode>,
}

impl SearchTree {
    pub fn add(&mut self, parent: Option<usize>, tip: RouteTip, middle_m: DVec2) -> usize {
        let index = self.nodes.len();
        let (jump, depth) = parent.map_or((index as u32, 0), |parent| {
            let above = &self.nodes[parent];
            let first = &self.nodes[above.jump as usize];
            let second = &self.nodes[first.jump as usize];
            let is_even = above.depth - first.depth == first.depth - second.depth;
            let jump = if is_even { first.jump } else { parent as u32 };
            (jump, above.depth + 1)
        });
        self.nodes.push(SearchNode {
            tip,
            middle_m,
            parent: parent.unwrap_or(index) as u32,
            jump,
            depth,
        });
        index
    }

    /// Lists the pieces of the route to `index` that may come within `reach_m` of `centre_m`.
    pub fn chords_near(
        &self,
        mut index: usize,
        centre_m: DVec2,
        reach_m: f64,
        chords: &mut Vec<PastChord>,
    ) {
        chords.clear();
        while self.nodes[index].depth > 0 {
            let node = &self.nodes[index];
            let clear_m = (node.tip.pose.position_m - centre_m)
                .length_squared()
                .sqrt()
                - reach_m;
            if node.tip.length_m - self.nodes[node.jump as usize].tip.length_m < clear_m {
                index = node.jump as usize;
                continue;
            }
            index = node.parent as usize;
            let (from, to) = (&self.nodes[index].tip, &node.tip);
            if to.length_m - from.length_m >= clear_m {
                let length_m = from.length_m.midpoint(to.length_m);
                let height_m = from.height_m.midpoint(to.height_m);
                chords.extend([from, to].map(|end| PastChord {
                    from_m: node.middle_m,
                    to_m: end.pose.position_m,
                    lengths_m: [length_m, end.length_m],
                    heights_m: [height_m, end.height_m],
                }));
            }
        }
    }

    /// The pose that the route to `index` starts from, and its bends.
    pub fn route_to(&self, mut index: usize) -> (PlanPose, Vec<CircularArc>) {
        let mut bends = Vec::new();
        while self.nodes[index].depth > 0 {
            let node = &self.nodes[index];
            index = node.parent as usize;
            bends.push(CircularArc {
                curvature_per_m: node.tip.curvature_per_m,
                length_m: node.tip.length_m - self.nodes[index].tip.length_m,
            });
        }
        bends.reverse();
        (self.nodes[index].tip.pose, bends)
    }
}
