//! The generated nodes of one kind, meshes or bodies, kept in step with a road's stretches.

use std::collections::HashMap;
use std::sync::Arc;

use backroads_road::{MeshPiece, Road, RoadShape, ShapeWarning, Stretch};
use glam::DVec3;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::placement::{self, Placement};

/// Makes the nodes of a piece. It may take old ones from the list that it is given.
pub type Maker<'a> = &'a mut dyn FnMut(&MeshPiece, &mut Vec<Gd<Node3D>>) -> Vec<Gd<Node3D>>;

struct Made {
    stretch: Arc<Stretch>,
    /// With their anchors.
    nodes: Vec<(Gd<Node3D>, DVec3)>,
    warnings: Vec<ShapeWarning>,
}

#[derive(Default)]
pub struct Layer {
    shape: Option<Arc<RoadShape>>,
    /// One for each stretch, but while they are being made.
    made: Vec<Option<Made>>,
}

impl Layer {
    /// Has the next update make everything again.
    pub fn outdate(&mut self) {
        self.shape = None;
    }

    pub fn is_current(&self, road: &Road) -> bool {
        let stretches = road.built_stretches();
        self.has_shape_of(road)
            && self.made.len() == stretches.len()
            && self
                .made
                .iter()
                .zip(stretches)
                .all(|(made, stretch)| is_of(made, stretch))
    }

    /// Makes the nodes of each stretch that has none, and frees those of stretches that are gone.
    pub fn update(
        &mut self,
        road: &Road,
        parent: &mut Gd<Node3D>,
        placement: &Placement,
        make: Maker,
    ) {
        let stretches = road.built_stretches();
        let keeps_shape = self.has_shape_of(road);
        self.shape = Some(road.shape().clone());

        // A stretch may only have changed its place in the row.
        self.made
            .resize_with(self.made.len().max(stretches.len()), || None);
        let mut displaced = Vec::new();
        for (index, slot) in self.made.iter_mut().enumerate() {
            if !(keeps_shape
                && stretches
                    .get(index)
                    .is_some_and(|stretch| is_of(slot, stretch)))
            {
                displaced.extend(slot.take());
            }
        }
        self.made.truncate(stretches.len());
        let slots = self.made.iter().zip(stretches).enumerate();
        let empty = slots.filter(|(_, (slot, _))| keeps_shape && slot.is_none());
        let wanted: HashMap<_, _> = empty
            .map(|(index, (_, stretch))| (Arc::as_ptr(stretch), index))
            .collect();
        let mut spares = Vec::new();
        for made in displaced {
            match wanted.get(&Arc::as_ptr(&made.stretch)) {
                Some(&index) => self.made[index] = Some(made),
                None => spares.extend(living(made)),
            }
        }
        spares.reverse();

        for (slot, stretch) in self
            .made
            .iter_mut()
            .zip(stretches)
            .filter(|(slot, _)| slot.is_none())
        {
            let solid = road.shape().build(stretch);
            let mut nodes = Vec::new();
            for piece in &solid.pieces {
                for mut node in make(piece, &mut spares) {
                    placement.put(&mut node, piece.anchor_m);
                    if node.get_parent().is_none() {
                        attach(&node, parent);
                    }
                    nodes.push((node, piece.anchor_m));
                }
            }
            *slot = Some(Made {
                stretch: stretch.clone(),
                nodes,
                warnings: solid.warnings,
            });
        }
        spares.into_iter().for_each(discard);
    }

    pub fn clear(&mut self) {
        self.made
            .drain(..)
            .flatten()
            .flat_map(living)
            .for_each(discard);
    }

    /// Moves the pieces that their road does not carry.
    pub fn follow(&mut self, placement: &Placement) {
        let nodes = self
            .made
            .iter_mut()
            .flatten()
            .flat_map(|made| &mut made.nodes);
        for (node, anchor_m) in nodes {
            if placement::is_far(*anchor_m) && node.is_instance_valid() {
                placement.put(node, *anchor_m);
            }
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = ShapeWarning> {
        self.made
            .iter()
            .flatten()
            .flat_map(|made| made.warnings.iter().copied())
    }

    fn has_shape_of(&self, road: &Road) -> bool {
        self.shape
            .as_ref()
            .is_some_and(|shape| Arc::ptr_eq(shape, road.shape()))
    }
}

fn is_of(made: &Option<Made>, stretch: &Arc<Stretch>) -> bool {
    made.as_ref()
        .is_some_and(|made| Arc::ptr_eq(&made.stretch, stretch))
}

fn living(made: Made) -> impl Iterator<Item = Gd<Node3D>> {
    let nodes = made.nodes.into_iter().map(|(node, _)| node);
    nodes.filter(|node| node.is_instance_valid() && !node.is_queued_for_deletion())
}

/// Internal and without an owner, so it is neither listed, copied nor saved.
pub fn attach(node: &Gd<Node3D>, parent: &mut Gd<Node3D>) {
    parent
        .add_child_ex(node)
        .internal(InternalMode::BACK)
        .done();
    // Godot refuses while a child is leaving, and the road must not stay without its collider.
    if node.is_instance_valid() && node.get_parent().is_none() {
        parent.call_deferred("add_child", vslice![*node, false, InternalMode::BACK]);
    }
}

/// Whether `node` is in the tree but not yet ready, when Godot may refuse it more children.
pub fn is_setting_up(node: &Node) -> bool {
    node.is_inside_tree() && !node.is_node_ready()
}

/// Whether `node` takes children now. Only trying tells, and Godot logs a refusal.
pub fn takes_children(node: &mut Node) -> bool {
    if !is_setting_up(node) {
        return true;
    }
    let probe = Node::new_alloc();
    node.add_child(&probe);
    let is_taken = probe.get_parent().is_some();
    probe.free();
    is_taken
}

/// Takes a node out of the scene now. A script may still hold it, from a ray of this tick.
pub fn discard(mut node: Gd<Node3D>) {
    if let Some(mut parent) = node.get_parent() {
        parent.remove_child(&node);
    }
    node.queue_free();
}
