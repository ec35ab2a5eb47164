//! A road's corridors in its terrain, and its walls and piers, kept in step with its stretches.

use std::collections::HashMap;
use std::sync::Arc;

use backroads_road::{Bearing, Bed, MeshPiece, Road, RoadShape, Stretch, Supports};
use backroads_terrain::Region;
use backroads_terrain::earthworks::{Corridor, Pad, SlopeProfile};
use glam::{DAffine3, DVec3};
use godot::classes::MeshInstance3D;
use godot::prelude::*;

use super::layer::{attach, discard};
use super::look::Palette;
use super::piece::{self, Physics};
use super::placement::{self, Placement};
use crate::terrain::{CorridorHandle, QuadTreeTerrain};

/// An origin shift may change a road's true position by this much, in rounding.
const DRIFT_M: f64 = 1e-4;
/// A piece's size is rounded up to this, so that an edit leaves the rest of its corridor the same.
const SIGHT_STEP_M: f64 = 256.0;

/// What stands on the ground: a road, or a junction.
pub trait Bedded {
    /// What is swept along all of its stretches, if anything.
    fn shape(&self) -> Option<&Arc<RoadShape>>;
    fn stretches(&self) -> &[Arc<Stretch>];
    fn beds(&self, stretch: &Stretch, true_pose: DAffine3) -> Vec<Bed>;
}

impl Bedded for Road {
    fn shape(&self) -> Option<&Arc<RoadShape>> {
        Some(self.shape())
    }

    fn stretches(&self) -> &[Arc<Stretch>] {
        self.built_stretches()
    }

    fn beds(&self, stretch: &Stretch, true_pose: DAffine3) -> Vec<Bed> {
        self.beds(stretch, true_pose)
    }
}

/// What one update needs.
pub struct Job<'a> {
    pub model: &'a dyn Bedded,
    pub terrain: Gd<QuadTreeTerrain>,
    /// Its sight is the road's draw distance.
    pub profile: SlopeProfile,
    pub placement: &'a Placement,
    pub palette: &'a mut Palette,
    /// `None` leaves the colliders as they are.
    pub physics: Option<Option<Physics>>,
    /// Has the road updated again.
    pub wake: Box<dyn Fn() + Send + Sync>,
}

/// All that decides the corridors, but for the stretches.
struct Terms {
    shape: Option<Arc<RoadShape>>,
    profile: SlopeProfile,
    true_pose: DAffine3,
}

/// The earthworks of one piece.
struct Lot {
    bed: Bed,
    corridor: Arc<Corridor>,
    supports: Option<Supports>,
    anchor_m: DVec3,
    mesh: Option<Gd<Node3D>>,
    solid: MeshPiece,
    bodies: Vec<Gd<Node3D>>,
    are_bodies_current: bool,
}

#[derive(Default)]
pub struct Earthworks {
    permit: Option<(InstanceId, CorridorHandle)>,
    terms: Option<Terms>,
    stretches: Vec<(Arc<Stretch>, Vec<Lot>)>,
    /// What the bodies were made with.
    physics: Option<Physics>,
}

impl Earthworks {
    pub fn is_idle(&self) -> bool {
        self.stretches.is_empty()
    }

    /// Gives the ground back.
    pub fn withdraw(&mut self) {
        self.permit = None;
    }

    /// Has the next update make everything again. Ground that comes out the same is not rebuilt.
    pub fn outdate(&mut self) {
        self.terms = None;
    }

    pub fn clear(&mut self) {
        self.withdraw();
        let lots = self.stretches.drain(..).flat_map(|(_, lots)| lots);
        lots.for_each(Lot::discard);
    }

    pub fn update(&mut self, road: &mut Gd<Node3D>, mut job: Job) {
        let has_changed = self.lay_out(&job);
        // A script may free it whenever a node comes or goes.
        if !job.terrain.is_instance_valid() {
            return self.clear();
        }
        let terrain_id = job.terrain.instance_id();
        let is_new = self.permit.as_ref().is_none_or(|(id, _)| *id != terrain_id);
        if is_new {
            self.permit = Some((terrain_id, job.terrain.bind().corridor_handle(job.wake)));
        }
        let (Some((_, permit)), Some(terms)) = (&self.permit, &self.terms) else {
            return;
        };
        let mut changes = permit.take_changes();
        if is_new {
            changes.push(Region::EVERYWHERE);
        }
        if is_new || has_changed {
            permit.publish(self.lots().map(|lot| lot.corridor.clone()).collect());
        }

        let mut ground = None;
        let (pose, draw_distance_m) = (terms.true_pose, terms.profile.sight_m);
        for lot in self.stretches.iter_mut().flat_map(|(_, lots)| lots) {
            let is_changed = |at: &Region| at.overlaps(lot.corridor.footprint());
            if lot.supports.is_some() && !changes.iter().any(is_changed) {
                continue;
            }
            let ground = ground.get_or_insert_with(|| job.terrain.bind_mut().cut_ground());
            let supports = Supports::plan(&lot.bed, ground, lot.corridor.profile().sight_m);
            if lot.supports.as_ref() != Some(&supports) {
                let [drawn, solid] = supports.build(pose);
                lot.are_bodies_current &= solid == lot.solid;
                (lot.supports, lot.solid, lot.anchor_m) = (Some(supports), solid, drawn.anchor_m);
                lot.draw(&drawn, draw_distance_m, road, job.palette, job.placement);
            }
        }
        if let Some(physics) = job.physics {
            self.update_bodies(road, physics, job.placement);
        }
    }

    /// Moves the nodes that their road does not carry.
    pub fn follow(&mut self, placement: &Placement) {
        let lots = self.stretches.iter_mut().flat_map(|(_, lots)| lots);
        for lot in lots.filter(|lot| placement::is_far(lot.anchor_m)) {
            let nodes = lot.mesh.iter_mut().chain(&mut lot.bodies);
            for node in nodes.filter(|node| node.is_instance_valid()) {
                placement.put(node, lot.anchor_m);
            }
        }
    }

    /// The first true position where the ground is above a bridge's deck.
    pub fn buried_deck_m(&self) -> Option<DVec3> {
        self.lots()
            .find_map(|lot| lot.supports.as_ref()?.buried_deck_m)
    }

    fn lots(&self) -> impl Iterator<Item = &Lot> {
        self.stretches.iter().flat_map(|(_, lots)| lots)
    }

    /// Makes the lots of each stretch that has none. Returns whether any came or went.
    fn lay_out(&mut self, job: &Job) -> bool {
        let (shape, true_pose) = (job.model.shape(), job.placement.true_pose());
        let kept = self.terms.take().filter(|terms| {
            terms.shape.as_ref().map(Arc::as_ptr) == shape.map(Arc::as_ptr)
                && terms.profile == job.profile
                && terms.true_pose.matrix3 == true_pose.matrix3
                && (terms.true_pose.translation).abs_diff_eq(true_pose.translation, DRIFT_M)
        });
        let (keeps_lots, stretches) = (kept.is_some(), job.model.stretches());
        let terms = self.terms.insert(kept.unwrap_or_else(|| Terms {
            shape: shape.cloned(),
            profile: job.profile,
            true_pose,
        }));
        let laid = self
            .stretches
            .iter()
            .map(|(stretch, _)| Arc::as_ptr(stretch));
        if keeps_lots && laid.eq(stretches.iter().map(Arc::as_ptr)) {
            return false;
        }
        let old = self.stretches.drain(..);
        let mut old: HashMap<_, _> = old.map(|laid| (Arc::as_ptr(&laid.0), laid)).collect();
        for stretch in stretches {
            let kept = keeps_lots.then(|| old.remove(&Arc::as_ptr(stretch)));
            self.stretches.push(kept.flatten().unwrap_or_else(|| {
                let beds = job.model.beds(stretch, terms.true_pose).into_iter();
                let lots = beds.map(|bed| Lot::new(bed, terms.profile));
                (stretch.clone(), lots.collect())
            }));
        }
        (old.into_values().flat_map(|(_, lots)| lots)).for_each(Lot::discard);
        true
    }

    fn update_bodies(
        &mut self,
        road: &mut Gd<Node3D>,
        physics: Option<Physics>,
        placement: &Placement,
    ) {
        let keeps_bodies = std::mem::replace(&mut self.physics, physics) == self.physics;
        for lot in self.stretches.iter_mut().flat_map(|(_, lots)| lots) {
            if std::mem::replace(&mut lot.are_bodies_current, true) && keeps_bodies {
                continue;
            }
            lot.bodies.drain(..).for_each(discard_living);
            lot.bodies
                .extend(self.physics.iter().flat_map(|it| it.bodies(&lot.solid)));
            for body in &mut lot.bodies {
                placement.put(body, lot.anchor_m);
                attach(body, road);
            }
        }
    }
}

impl Lot {
    fn new(bed: Bed, profile: SlopeProfile) -> Self {
        let pads = bed.steps().filter_map(|[from, to]| {
            Pad::under(from.ground_m, to.ground_m, from.bearing == Bearing::Bridge)
        });
        // A piece is drawn whole while any of it is within the draw distance.
        let sight_m = profile.sight_m + (bed.size_m.max(0.0) / SIGHT_STEP_M).ceil() * SIGHT_STEP_M;
        let corridor = Corridor::new(pads.collect(), SlopeProfile { sight_m, ..profile });
        Self {
            corridor: Arc::new(corridor.expect("the setters check")),
            bed,
            supports: None,
            anchor_m: DVec3::ZERO,
            mesh: None,
            solid: MeshPiece::default(),
            bodies: Vec::new(),
            are_bodies_current: false,
        }
    }

    fn draw(
        &mut self,
        drawn: &MeshPiece,
        draw_distance_m: f64,
        road: &mut Gd<Node3D>,
        palette: &mut Palette,
        placement: &Placement,
    ) {
        self.mesh.take().into_iter().for_each(discard_living);
        if drawn.surfaces.is_empty() {
            return;
        }
        let mut instance = MeshInstance3D::new_alloc();
        instance.set_mesh(&piece::mesh(drawn, palette));
        piece::limit_range(&mut instance, draw_distance_m);
        let node = self.mesh.insert(instance.upcast());
        placement.put(node, drawn.anchor_m);
        attach(node, road);
    }

    fn discard(self) {
        self.mesh
            .into_iter()
            .chain(self.bodies)
            .for_each(discard_living);
    }
}

fn discard_living(node: Gd<Node3D>) {
    if node.is_instance_valid() && !node.is_queued_for_deletion() {
        discard(node);
    }
}
