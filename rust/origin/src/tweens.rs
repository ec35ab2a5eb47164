//! Tells from a node's steps whether a tween takes it back to where it was before a shift.

use glam::DVec3;

use crate::{NodeId, NodeKind, Scene, ShiftRole};

/// How many nodes are watched in each step after the first, in turns.
const NODES_PER_STEP: usize = 64;
/// A node under a moved parent is left only by a tween of its global position, which is rare.
const MAX_CARRIED_NODES: usize = 512;
/// A tween that was waiting at the shift makes no leap, but heads for the old place this fast.
const RUSH_SPEED_M_S: f64 = 150.0;
const RUSH_COSINE: f64 = 0.99;
/// A leap back is this near to the offset, as a share of it.
const LEAP_TOLERANCE: f64 = 0.1;
/// On an axis that shifted by less than this, a leap cannot be told from a tween's own motion.
const SMALL_OFFSET_M: f64 = 10.0;

/// The nodes that a tween from before a shift may be moving.
pub struct TweenSuspects<Id> {
    offset_m: DVec3,
    /// The nodes that the shift moved one by one come first.
    nodes: Vec<Id>,
    mover_count: usize,
    step_count: usize,
    before: Vec<(Id, DVec3)>,
}

impl<Id: NodeId> TweenSuspects<Id> {
    /// For a shift of the origin by `offset_m`.
    pub fn new(scene: &Scene<Id>, offset_m: DVec3) -> Self {
        let mut nodes: Vec<_> = scene.with_role(ShiftRole::Mover).collect();
        let mover_count = nodes.len();
        let loose = scene.moved(|kind| !kind.collides() && kind != NodeKind::Joint);
        nodes.extend((loose.chain(scene.moved(NodeKind::collides))).take(MAX_CARRIED_NODES));
        Self {
            offset_m,
            nodes,
            mover_count,
            step_count: 0,
            before: Vec::new(),
        }
    }

    /// Call just before the tweens step. `position_m` reads a node that is still in the tree.
    pub fn look_before(&mut self, position_m: impl Fn(Id) -> Option<DVec3>) {
        // A running tween leaps back in its first step, so that one looks at every node.
        let (length, total) = match self.step_count {
            0 => (self.nodes.len(), self.nodes.len()),
            _ => (NODES_PER_STEP.min(self.mover_count), self.mover_count),
        };
        let first = self.step_count * NODES_PER_STEP;
        let nodes = (first..first + length).map(|index| self.nodes[index % total]);
        self.before = nodes.filter_map(|it| Some((it, position_m(it)?))).collect();
        self.step_count += 1;
    }

    /// Call just after. Returns a node that they took back. What holds the camera caused the shift,
    /// so it was going that way already, and may well be as fast as a tween.
    pub fn look_after(
        &mut self,
        dt_s: f64,
        position_m: impl Fn(Id) -> Option<DVec3>,
        holds_camera: impl Fn(Id) -> bool,
    ) -> Option<Id> {
        let before = std::mem::take(&mut self.before).into_iter();
        let mut steps = before.filter_map(|(node, at_m)| Some((node, position_m(node)? - at_m)));
        let (node, _) = steps.find(|&(node, step_m)| {
            self.is_leap(step_m) || (self.is_rush(step_m, dt_s) && !holds_camera(node))
        })?;
        Some(node)
    }

    /// A tween may set one axis alone, and leaves the others where the shift put them.
    fn is_leap(&self, step_m: DVec3) -> bool {
        let size_m = self.offset_m.abs();
        let is_back = (step_m - self.offset_m)
            .abs()
            .cmplt(LEAP_TOLERANCE * size_m);
        let tells_nothing = step_m.cmpeq(DVec3::ZERO) | size_m.cmplt(DVec3::splat(SMALL_OFFSET_M));
        is_back.any() && (is_back | tells_nothing).all()
    }

    fn is_rush(&self, step_m: DVec3, dt_s: f64) -> bool {
        let (length_m, offset_m) = (step_m.length(), self.offset_m);
        length_m > RUSH_SPEED_M_S * dt_s
            && offset_m.length() > RUSH_SPEED_M_S
            && step_m.dot(offset_m) > RUSH_COSINE * length_m * offset_m.length()
    }
}
