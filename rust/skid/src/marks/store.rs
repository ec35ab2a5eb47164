//! A ring of marks in a scene, with the ribbons that share it and the parts that it lies on.

use std::collections::BTreeMap;

use backroads_base::{Bounds, WorldPosition};
use glam::DAffine3;

use super::{LevelParts, MarkEdge, MarkMesh, MarkRing};

/// One budget of marks, which one ribbon or several lay.
#[derive(Debug)]
pub struct MarkStore {
    /// The marks.
    pub ring: MarkRing,
    /// What the marks of a shared store go with.
    pub parts: LevelParts,
    /// The true position of the scene's zero.
    pub origin_m: WorldPosition,
    /// The budget that each of its ribbons asks for.
    budgets: BTreeMap<i64, usize>,
}

impl MarkStore {
    /// With no marks and no ribbons.
    pub fn new(budget: usize) -> Self {
        Self {
            ring: MarkRing::new(budget),
            parts: LevelParts::default(),
            origin_m: WorldPosition::ZERO,
            budgets: BTreeMap::new(),
        }
    }

    /// Takes the largest budget that any of its ribbons asks for. Returns whether the ring was
    /// [resized](MarkRing::resize).
    pub fn request_budget(&mut self, ribbon: i64, budget: usize) -> bool {
        self.budgets.insert(ribbon, budget);
        self.resize(self.budgets.values().copied().fold(budget, usize::max))
    }

    /// Like [`Self::request_budget`], but a newcomer never lowers the budget.
    pub fn admit(&mut self, ribbon: i64, budget: usize) -> bool {
        self.budgets.insert(ribbon, budget);
        self.resize(budget.max(self.ring.budget()))
    }

    /// The budget stays as it is, so that a car that leaves takes no marks along.
    pub fn withdraw(&mut self, ribbon: i64) {
        self.budgets.remove(&ribbon);
    }

    /// Whether any ribbon has asked for a budget, and not withdrawn.
    pub fn has_ribbons(&self) -> bool {
        !self.budgets.is_empty()
    }

    /// Whether it has neither ribbons nor marks.
    pub fn is_idle(&self) -> bool {
        !self.has_ribbons() && self.ring.point_count() == 0
    }

    /// Removes the marks of the parts that have gone. Returns whether any had.
    pub fn drop_lost_parts(&mut self, is_lost: impl Fn(i64) -> bool) -> bool {
        let lost = self.parts.forget(is_lost);
        if !lost.is_empty() {
            (self.ring).remove_parts(|part| lost.binary_search(&part).is_ok());
        }
        !lost.is_empty()
    }

    /// From the scene to the frame that marks are kept in: that of a moving ground at this pose in
    /// the scene, or else true positions.
    pub fn scene_to_ground(&self, ground_pose: Option<DAffine3>) -> DAffine3 {
        ground_pose.map_or(DAffine3::from_translation(self.origin_m), |pose| {
            pose.inverse()
        })
    }

    /// A box in the scene that holds every mark, with a millimetre to spare for rounding.
    /// `pose_of` gives a moving ground's pose in the scene, if it is there.
    pub fn bounds(&self, pose_of: impl Fn(i64) -> Option<DAffine3>) -> Option<Bounds> {
        let mut bounds = Bounds::EMPTY;
        for end_m in self.quads(pose_of).flatten().flat_map(|edge| edge.ends_m()) {
            bounds.include(end_m, 0.001);
        }
        (bounds != Bounds::EMPTY).then_some(bounds)
    }

    /// The marks as they lie in the scene, oldest first. `pose_of` is as for [`Self::bounds`].
    pub fn mesh(&self, pose_of: impl Fn(i64) -> Option<DAffine3>) -> MarkMesh {
        MarkMesh::of(self.quads(pose_of))
    }

    fn quads(
        &self,
        pose_of: impl Fn(i64) -> Option<DAffine3>,
    ) -> impl Iterator<Item = [MarkEdge; 2]> {
        let still = DAffine3::from_translation(-self.origin_m);
        self.ring.quads().filter_map(move |(key, quad)| {
            let to_scene = key.ground.map_or(Some(still), &pose_of)?;
            Some(quad.edges.map(|edge| edge.transformed(to_scene)))
        })
    }

    fn resize(&mut self, budget: usize) -> bool {
        let is_new = budget != self.ring.budget();
        if is_new {
            self.ring.resize(budget);
        }
        is_new
    }
}
