//! The meshes and bodies of a junction, in the materials and surfaces of its roads.

use backroads_road::junction::{Junction, JunctionRoad, Lines, Markings};
use backroads_road::{Algorithm, MeshPiece, RoadPart};
use backroads_terrain::earthworks::SlopeProfile;
use glam::DVec3;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{Material, MeshInstance3D, ShaderMaterial};
use godot::prelude::*;

use crate::convert::IntoGodot;
use crate::origin;
use crate::road::look::{PAINT, Palette, Style};
use crate::road::piece::{self, Physics};
use crate::road::{RoadGenerator, layer};
use crate::support::built_in_material;

/// How a road looks, collides and stands on the ground.
#[derive(PartialEq)]
pub struct Finish {
    pub style: Style,
    pub physics: Option<Physics>,
    pub terrain: Option<InstanceId>,
    pub profile: SlopeProfile,
}

/// All that decides a junction's nodes, but for their shape.
#[derive(Default, PartialEq)]
pub struct Dressing {
    /// One for each road.
    pub finishes: Vec<Finish>,
    pub material: Option<Gd<Material>>,
    pub surface: Option<Variant>,
}

impl RoadGenerator {
    /// The road as a junction sees it, in true positions.
    pub(super) fn as_member(&mut self) -> JunctionRoad {
        self.follow_transform();
        let pose = self.built.placement.true_pose();
        let look = &self.store.chosen().look;
        let is_road = self.store.algorithm == Algorithm::Road;
        let is_painted = is_road && look.main.as_ref().is_none_or(paints_lines);
        let lines = [
            Lines::None,
            Lines::DashedCentre,
            Lines::SolidCentre,
            Lines::OneWay,
        ];
        let markings = Markings {
            lane_count: if is_road { look.lane_count as usize } else { 1 },
            lines: lines[look.markings as usize * usize::from(is_painted)],
        };
        JunctionRoad::new(self.model(), pose, markings)
    }

    pub(super) fn finish(&self) -> Finish {
        Finish {
            style: self.built.palette.style.clone(),
            physics: self.physics(),
            terrain: self.get_terrain().map(|terrain| terrain.instance_id()),
            profile: self.profile(),
        }
    }
}

/// Whether it is `road.gdshader`, or was made from it.
fn paints_lines(material: &Gd<Material>) -> bool {
    let shaded = material.clone().try_cast::<ShaderMaterial>().ok();
    let shader = shaded.and_then(|material| material.get_shader());
    shader.is_some_and(|shader| shader.get_code().contains("uniform int markings"))
}

/// The lines of a straight road would not fit.
fn without_lines(material: Gd<Material>) -> Gd<Material> {
    if !paints_lines(&material) {
        return material;
    }
    let mut bare = material.duplicate_resource().cast::<ShaderMaterial>();
    bare.set_shader_parameter("markings", &0.to_variant());
    bare.set_meta("_shared", &material.to_variant());
    bare.upcast()
}

/// A junction's generated nodes.
#[derive(Default)]
pub struct Tile {
    nodes: Vec<Gd<Node3D>>,
    anchor_m: DVec3,
}

impl Tile {
    pub fn new(junction: &Junction, dressing: &Dressing) -> Self {
        let mut nodes = Vec::new();
        let lanes = junction.lanes();
        let major = &dressing.finishes[junction.layout.arms[0].road];
        let mut instance = drawn(&lanes, major);
        let material = (dressing.material.clone())
            .unwrap_or_else(|| Palette::new(major.style.clone()).material(RoadPart::Main));
        instance.set_surface_override_material(0, &without_lines(material));
        nodes.push(instance.upcast());
        if let Some(mut physics) = major.physics.clone() {
            physics.surface = dressing.surface.clone().unwrap_or(physics.surface);
            nodes.extend(physics.bodies(&lanes));
        }

        for (road, verge) in junction.verges() {
            let finish = &dressing.finishes[road];
            nodes.push(drawn(&verge, finish).upcast());
            nodes.extend(finish.physics.iter().flat_map(|all| all.bodies(&verge)));
        }

        let paint = junction.paint();
        if !paint.mesh.indices.is_empty() {
            let ribbons = MeshPiece {
                anchor_m: DVec3::ZERO,
                surfaces: vec![paint],
            };
            let mut material = built_in_material::shared(&PAINT);
            // Skid marks lie on top of it.
            material.set_render_priority(-1);
            let mut instance = drawn(&ribbons, major);
            instance.set_material_override(&material);
            instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            nodes.push(instance.upcast());
        }
        Self {
            nodes,
            anchor_m: junction.layout.anchor_m,
        }
    }

    pub fn attach(&mut self, parent: &mut Gd<Node3D>) {
        self.nodes.iter_mut().for_each(place_by_hand);
        self.follow(origin::position_m(parent));
        for node in &self.nodes {
            layer::attach(node, parent);
        }
    }

    pub fn follow(&mut self, origin_m: DVec3) {
        let position = (self.anchor_m - origin_m).into_godot();
        for node in self
            .nodes
            .iter_mut()
            .filter(|node| node.is_instance_valid())
        {
            node.set_position(position);
        }
    }

    pub fn discard(self) {
        let nodes = self.nodes.into_iter();
        nodes
            .filter(|node| node.is_instance_valid() && !node.is_queued_for_deletion())
            .for_each(layer::discard);
    }
}

fn drawn(piece: &MeshPiece, finish: &Finish) -> Gd<MeshInstance3D> {
    let mut instance = MeshInstance3D::new_alloc();
    instance.set_mesh(&piece::mesh(piece, &mut Palette::new(finish.style.clone())));
    piece::limit_range(&mut instance, finish.profile.sight_m);
    instance
}

/// The junction's node only says where to look, so its transform must not carry what is built.
pub fn place_by_hand(node: &mut Gd<Node3D>) {
    node.set_as_top_level(true);
    node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    node.add_to_group(origin::SELF_PLACED_GROUP);
}
