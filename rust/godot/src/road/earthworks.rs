//! Cuts a terrain for a road or a junction, and keeps the nodes of its walls and piers.

use std::rc::Rc;

use backroads_earthworks::RoadEarthworks;
use backroads_road::{MeshPiece, Roadway};
use backroads_terrain::Region;
use glam::DAffine3;
use godot::prelude::*;

use super::RoadChange;
use super::materials::RoadMaterials;
use super::output::{OutputParent, OutputSettings, RoadCollision};
use crate::support::changes::Dirty;
use crate::support::generated::{AnchorSpace, Generated};
use crate::terrain::{CorridorHandle, QuadTreeTerrain};

/// The walls and piers of one piece.
#[derive(Default)]
pub struct SupportNodes {
    mesh: Option<Generated>,
    collider: MeshPiece,
    bodies: Vec<Generated>,
    are_bodies_current: bool,
}

#[derive(Default)]
pub struct EarthworksNodes {
    pub plan: RoadEarthworks<SupportNodes>,
    /// With the terrain that it cuts.
    corridors: Option<(InstanceId, CorridorHandle)>,
    /// What the nodes were made with.
    materials: Rc<RoadMaterials>,
    collision: Option<RoadCollision>,
}

impl EarthworksNodes {
    /// Gives the ground back.
    pub fn withdraw(&mut self) {
        self.corridors = None;
    }

    pub fn clear(&mut self) {
        self.withdraw();
        self.plan.clear().into_iter().for_each(discard);
    }

    /// Follows `roadway` with the cut and the meshes. The terrain marks `changes` when it changes.
    pub fn update(
        &mut self,
        roadway: &dyn Roadway,
        true_pose: DAffine3,
        output: &OutputSettings,
        parent: &mut OutputParent,
        changes: &Dirty<RoadChange>,
    ) {
        // A script may free it whenever a node comes or goes.
        let terrain = || Gd::<QuadTreeTerrain>::try_from_instance_id(output.terrain?).ok();
        if terrain().is_none() || !parent.node.is_inside_tree() {
            return self.clear();
        }
        if std::mem::replace(&mut self.materials, output.materials.clone()) != output.materials {
            self.plan.outdate();
        }
        let dropped = self.plan.lay_out(roadway, true_pose, output.slopes);
        let has_new_corridors = dropped.is_some();
        dropped.into_iter().flatten().for_each(discard);
        let Some(mut terrain) = terrain() else {
            return self.clear();
        };

        let terrain_id = terrain.instance_id();
        let known = self.corridors.take().filter(|(id, _)| *id == terrain_id);
        let is_new = known.is_none();
        let (_, handle) = self.corridors.insert(known.unwrap_or_else(|| {
            let wake = changes.marker(RoadChange::Ground);
            (terrain_id, terrain.bind().corridor_handle(wake))
        }));
        let mut changed = handle.take_changes();
        changed.extend(is_new.then_some(Region::EVERYWHERE));
        if is_new || has_new_corridors {
            handle.publish(self.plan.corridors());
        }

        let cut_ground = || terrain.bind_mut().cut_ground();
        (self.plan).update_supports(&changed, cut_ground, |nodes, [drawn, collider]| {
            nodes.are_bodies_current &= collider == nodes.collider;
            nodes.collider = collider;
            nodes.mesh.take().into_iter().for_each(Generated::discard);
            if !drawn.surfaces.is_empty() {
                nodes.mesh = Some(parent.attach(output.draw(&drawn, None), drawn.anchor_m));
            }
        });
    }

    /// Has the bodies follow the meshes.
    pub fn update_bodies(&mut self, collision: &Option<RoadCollision>, parent: &mut OutputParent) {
        let keeps_bodies = std::mem::replace(&mut self.collision, collision.clone()) == *collision;
        for nodes in self.plan.nodes_mut() {
            if !(std::mem::replace(&mut nodes.are_bodies_current, true) && keeps_bodies) {
                nodes.bodies.drain(..).for_each(Generated::discard);
                nodes.bodies = parent.attach_bodies(&nodes.collider, collision.as_ref());
            }
        }
    }

    pub fn place(&mut self, space: AnchorSpace) {
        for SupportNodes { mesh, bodies, .. } in self.plan.nodes_mut() {
            (mesh.iter_mut().chain(bodies)).for_each(|node| node.place(space));
        }
    }
}

fn discard(nodes: SupportNodes) {
    (nodes.mesh.into_iter().chain(nodes.bodies)).for_each(Generated::discard);
}
