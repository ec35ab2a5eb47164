//! The meshes, bodies and earthworks of a junction, in the materials and surfaces of its roads.

use backroads_base::WorldPosition;
use backroads_road::junction::Junction;
use backroads_road::{MeshPiece, RoadPart};
use glam::DAffine3;
use godot::classes::Material;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::prelude::*;

use crate::road::earthworks::EarthworksNodes;
use crate::road::output::{OutputParent, OutputSettings};
use crate::road::{RoadChange, materials};
use crate::support::changes::Dirty;
use crate::support::generated::{AnchorSpace, Generated};
use crate::world;

/// All that decides a junction's nodes, but for their shape.
#[derive(Clone, Default, PartialEq)]
pub struct JunctionStyle {
    /// One for each road.
    pub roads: Vec<OutputSettings>,
    pub material: Option<Gd<Material>>,
    pub surface: Option<Variant>,
}

/// The junction's node only says where to look, so its transform carries none of these.
#[derive(Default)]
pub struct JunctionNodes {
    /// The model's revision, and the style.
    pub made_from: (u64, JunctionStyle),
    pub earthworks: EarthworksNodes,
    /// At true positions.
    surface: Vec<Generated>,
    /// What the earthworks are measured from.
    anchor_m: WorldPosition,
}

impl JunctionNodes {
    /// Makes the lanes, verges and lines again.
    pub fn rebuild(&mut self, junction: Option<&Junction>, node: &Gd<Node3D>) {
        self.surface.drain(..).for_each(Generated::discard);
        let Some(junction) = junction else { return };
        let (anchor_m, style) = (junction.layout.anchor_m, &self.made_from.1);
        self.anchor_m = anchor_m;
        let mut parent = OutputParent::new(node, AnchorSpace::world(world::origin_m(node)));
        let nodes = &mut self.surface;

        let (lanes, major) = (junction.lanes(), &style.roads[junction.layout.arms[0].road]);
        let lanes = MeshPiece { anchor_m, ..lanes };
        let material =
            (style.material.clone()).unwrap_or_else(|| major.materials.of(RoadPart::Main));
        let mut instance = major.draw(&lanes, None);
        instance.set_surface_override_material(0, &materials::without_lines(material));
        nodes.push(parent.attach(instance, anchor_m));
        let mut collision = major.collision.clone();
        if let (Some(collision), Some(surface)) = (&mut collision, &style.surface) {
            collision.surface = surface.clone();
        }
        nodes.extend(parent.attach_bodies(&lanes, collision.as_ref()));

        for (road, verge) in junction.verges() {
            let (output, verge) = (&style.roads[road], MeshPiece { anchor_m, ..verge });
            nodes.push(parent.attach(output.draw(&verge, None), anchor_m));
            nodes.extend(parent.attach_bodies(&verge, output.collision.as_ref()));
        }

        let surfaces = vec![junction.paint()];
        let paint = MeshPiece { anchor_m, surfaces };
        if paint.triangles().next().is_some() {
            let mut instance = major.draw(&paint, None);
            instance.set_material_override(&materials::paint());
            instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            nodes.push(parent.attach(instance, anchor_m));
        }
    }

    /// Cuts the terrain of the first of its roads that has one, with that road's slopes.
    pub fn update_earthworks(
        &mut self,
        junction: Option<&Junction>,
        node: &Gd<Node3D>,
        changes: &Dirty<RoadChange>,
    ) {
        let arms = junction.iter().flat_map(|junction| &junction.layout.arms);
        let mut outputs = arms.map(|arm| &self.made_from.1.roads[arm.road]);
        let grounded = outputs.find(|it| it.terrain.is_some_and(|id| id.lookup_validity()));
        let (Some(junction), Some(output)) = (junction, grounded) else {
            return self.earthworks.clear();
        };
        let space = AnchorSpace::Scene(self.anchor_m - world::origin_m(node));
        let mut parent = OutputParent::new(node, space);
        let true_pose = DAffine3::from_translation(self.anchor_m);
        (self.earthworks).update(junction, true_pose, output, &mut parent, changes);
        (self.earthworks).update_bodies(&output.collision, &mut parent);
    }

    pub fn place(&mut self, origin_m: WorldPosition) {
        let space = AnchorSpace::world(origin_m);
        self.surface.iter_mut().for_each(|node| node.place(space));
        (self.earthworks).place(AnchorSpace::Scene(self.anchor_m - origin_m));
    }
}
