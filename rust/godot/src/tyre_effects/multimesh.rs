//! A cloud on the rendering server. It is placed anew in each frame, so an origin shift needs
//! nothing from the renderer.

use backroads_base::WorldPosition;
use backroads_skid::effects::ParticleSprite;
use backroads_skid::marks::BoundingBox;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{Material, MultiMesh, QuadMesh, RenderingServer, World3D};
use godot::prelude::*;

use crate::skid::page_meshes::aabb;
use crate::support::built_in_material;

const SHADER: &str = include_str!("../../../../addons/backroads/shaders/tyre_cloud.gdshader");
/// A transform, a colour and custom data.
const SPRITE_FLOATS: usize = 20;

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
        floats.resize(budget * SPRITE_FLOATS);
        Self {
            instance,
            multimesh,
            quad,
            floats,
            count: 0,
        }
    }

    pub fn dress(&mut self, material: Option<Gd<Material>>, layers: u32) {
        let material = material.unwrap_or_else(|| built_in_material::shared(SHADER));
        self.quad.set_material(&material);
        let mut server = RenderingServer::singleton();
        server.instance_set_layer_mask(self.instance, layers);
        server.instance_set_visible(self.instance, self.count > 0);
    }

    pub fn draw(&mut self, sprites: impl Iterator<Item = ParticleSprite>, origin_m: WorldPosition) {
        let (mut bounds, mut count) = (BoundingBox::EMPTY, 0);
        let (slots, _) = self.floats.as_mut_slice().as_chunks_mut::<SPRITE_FLOATS>();
        for (slot, sprite) in slots.iter_mut().zip(sprites) {
            let position_m = sprite.position_m - origin_m;
            bounds.include(position_m, sprite.size_m);
            let ([x, y, z], size) = (position_m.as_vec3().to_array(), sprite.size_m as f32);
            let rows = [
                [size, 0.0, 0.0, x],
                [0.0, size, 0.0, y],
                [0.0, 0.0, size, z],
                sprite.color,
                [sprite.seed, sprite.age, sprite.is_solid.into(), 0.0],
            ];
            slot.copy_from_slice(rows.as_flattened());
            count += 1;
        }
        // While it is hidden, the renderer is spared the depth texture too.
        if (count > 0) != (std::mem::replace(&mut self.count, count) > 0) {
            RenderingServer::singleton().instance_set_visible(self.instance, count > 0);
        }
        if count > 0 {
            // The resource would emit `changed` for each new box.
            let (mut server, rid) = (RenderingServer::singleton(), self.multimesh.get_rid());
            server.multimesh_set_custom_aabb(rid, aabb(bounds));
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
