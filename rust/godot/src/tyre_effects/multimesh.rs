//! Particles on the rendering server. They are placed anew in each frame, so an origin shift needs
//! nothing from the renderer.

use backroads_skid::effects::{INSTANCE_FLOATS, VehicleEffects};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, MultiMesh, QuadMesh, RenderingServer, World3D};
use godot::prelude::*;

use crate::convert::IntoGodot;
use crate::support::built_in_material;

const SHADER: &str = include_str!("../../../../addons/backroads/shaders/tyre_cloud.gdshader");

/// An instance with no node, so its sprites are in the scene's space.
pub struct ParticleMultiMesh {
    instance: Rid,
    multimesh: Gd<MultiMesh>,
    quad: Gd<QuadMesh>,
    floats: PackedFloat32Array,
    count: usize,
}

impl ParticleMultiMesh {
    pub fn new(budget: usize, world: &Gd<World3D>) -> Self {
        let (mut multimesh, quad) = (MultiMesh::new_gd(), QuadMesh::new_gd());
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_use_colors(true);
        multimesh.set_use_custom_data(true);
        multimesh.set_mesh(&quad);
        multimesh.set_instance_count(budget as i32);
        multimesh.set_visible_instance_count(0);
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create2(multimesh.get_rid(), world.get_scenario());
        server.instance_geometry_set_cast_shadows_setting(instance, ShadowCastingSetting::OFF);
        let mut floats = PackedFloat32Array::new();
        floats.resize(budget * INSTANCE_FLOATS);
        Self {
            instance,
            multimesh,
            quad,
            floats,
            count: 0,
        }
    }

    pub fn set_look(&mut self, material: Option<Gd<Material>>, layers: u32) {
        let material = material.unwrap_or_else(|| built_in_material::shared(SHADER));
        self.quad.set_material(&material);
        let mut server = RenderingServer::singleton();
        server.instance_set_layer_mask(self.instance, layers);
        server.instance_set_visible(self.instance, self.count > 0);
    }

    pub fn draw(&mut self, effects: &VehicleEffects, is_visible: bool) {
        let count = if is_visible {
            effects.particles.count()
        } else {
            0
        };
        // While it is hidden, the renderer is spared the depth texture too.
        if (count > 0) != (std::mem::replace(&mut self.count, count) > 0) {
            RenderingServer::singleton().instance_set_visible(self.instance, count > 0);
        }
        if count > 0 {
            let bounds = effects.write_instances(self.floats.as_mut_slice());
            // The resource would emit `changed` for each new box.
            let (mut server, rid) = (RenderingServer::singleton(), self.multimesh.get_rid());
            server.multimesh_set_custom_aabb(rid, bounds.into_godot());
            server.multimesh_set_buffer(rid, &self.floats);
            server.multimesh_set_visible_instances(rid, count as i32);
        }
    }
}

impl Drop for ParticleMultiMesh {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
