//! A road's meshes, bodies and earthworks, kept in step with its stretches.

use std::rc::Rc;

use backroads_road::{Road, ShapeWarning, StretchMap};
use glam::DAffine3;

use crate::road::earthworks::EarthworksNodes;
use crate::road::materials::RoadMaterials;
use crate::road::output::{OutputParent, OutputSettings, RoadCollision};
use crate::support::generated::{self, AnchorSpace, Generated};

/// The materials, and the draw distance.
type MeshInputs = (Rc<RoadMaterials>, f64);

#[derive(Default)]
pub struct RoadNodes {
    /// Building a stretch may find something odd.
    meshes: StretchMap<MeshInputs, (Vec<Generated>, Vec<ShapeWarning>)>,
    bodies: StretchMap<RoadCollision, Vec<Generated>>,
    pub earthworks: EarthworksNodes,
}

impl RoadNodes {
    pub fn are_meshes_current(&self, road: &Road, output: &OutputSettings) -> bool {
        self.meshes.is_current(road, &mesh_inputs(output))
    }

    pub fn are_bodies_current(&self, road: &Road, output: &OutputSettings) -> bool {
        match &output.collision {
            Some(collision) => self.bodies.is_current(road, collision),
            None => self.bodies.is_empty(),
        }
    }

    /// Has the next updates make everything again. Ground that comes out the same is not rebuilt.
    pub fn outdate(&mut self) {
        self.meshes.outdate();
        self.bodies.outdate();
        self.earthworks.plan.outdate();
    }

    /// The nodes of stretches that have gone are used again.
    pub fn update_meshes(
        &mut self,
        road: &Road,
        output: &OutputSettings,
        parent: &mut OutputParent,
    ) {
        let dropped = self.meshes.diff(road, mesh_inputs(output)).into_iter();
        let mut spares = (dropped.flat_map(|(nodes, _)| nodes)).filter_map(Generated::into_node);
        self.meshes.fill(|stretch, _| {
            let built = road.shape().build(stretch);
            let nodes = (built.pieces.iter())
                .map(|piece| parent.attach(output.draw(piece, spares.next()), piece.anchor_m));
            (nodes.collect(), built.warnings)
        });
        spares.for_each(generated::discard);
    }

    pub fn update_bodies(
        &mut self,
        road: &Road,
        output: &OutputSettings,
        parent: &mut OutputParent,
    ) {
        let dropped = match &output.collision {
            Some(collision) => self.bodies.diff(road, collision.clone()),
            None => self.bodies.clear(),
        };
        self.bodies.fill(|stretch, collision| {
            let pieces = road.shape().build(stretch).pieces.into_iter();
            (pieces.flat_map(|piece| parent.attach_bodies(&piece, Some(collision)))).collect()
        });
        dropped.into_iter().flatten().for_each(Generated::discard);
    }

    /// Moves the nodes that their road does not carry.
    pub fn place(&mut self, scene_pose: DAffine3) {
        let space = AnchorSpace::Parent(scene_pose);
        let meshes = self.meshes.values_mut().map(|(nodes, _)| nodes);
        for node in meshes.chain(self.bodies.values_mut()).flatten() {
            node.place(space);
        }
        self.earthworks.place(space);
    }

    pub fn warnings(&self) -> impl Iterator<Item = ShapeWarning> {
        self.meshes.values().flat_map(|(_, found)| found).copied()
    }
}

fn mesh_inputs(output: &OutputSettings) -> MeshInputs {
    (output.materials.clone(), output.slopes.sight_m)
}
