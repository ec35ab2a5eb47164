//! Hands points to a `GPUParticles3D` as its emission textures. Unlike `emit_particle`, those work
//! in every renderer.

use backroads_skin::{AreaSampler, EmissionPoints, VectorTexture, head_start_m};
use glam::{DAffine3, DVec3};
use godot::classes::image::Format;
use godot::classes::particle_process_material::EmissionShape;
use godot::classes::{
    GpuParticles3D, Image, ImageTexture, Material, ParticleProcessMaterial, RenderingServer,
    ShaderMaterial, Texture2D,
};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::support::node_link::NodeLink;

/// The uniforms of the shader that Godot makes from a `ParticleProcessMaterial`.
const POINTS_UNIFORM: &str = "emission_texture_points";
const NORMALS_UNIFORM: &str = "emission_texture_normal";
const COUNT_UNIFORM: &str = "emission_texture_point_count";

pub struct ParticleEmission {
    points: EmissionPoints,
    point_texture: Gd<ImageTexture>,
    normal_texture: Gd<ImageTexture>,
    /// The emitter that has been given points.
    emitter: NodeLink,
}

impl ParticleEmission {
    pub fn new() -> Self {
        Self {
            points: EmissionPoints::default(),
            point_texture: ImageTexture::new_gd(),
            normal_texture: ImageTexture::new_gd(),
            emitter: NodeLink::default(),
        }
    }

    /// Call once a frame. If the emitter wants points, it gives the transform into its space.
    pub fn wanted_space(&mut self, emitter: &mut Gd<GpuParticles3D>) -> Option<DAffine3> {
        let drawn = emitter.get_global_transform_interpolated().into_core();
        let (is_emitting, lifetime_s) = (emitter.is_emitting(), emitter.get_lifetime());
        let are_wanted = (self.points).are_wanted(is_emitting, lifetime_s, step_s(emitter));
        Some(drawn.inverse()).filter(|to_emitter| are_wanted && to_emitter.is_finite())
    }

    /// Sends `count` new points. The material's `inherit_velocity_ratio` takes its share of the
    /// mesh's velocity.
    pub fn send(
        &mut self,
        emitter: &mut Gd<GpuParticles3D>,
        mut material: Gd<Material>,
        area: &AreaSampler,
        count: usize,
        mut velocity_m_s: DVec3,
    ) {
        // Particles in the emitter's own space are carried already.
        if emitter.get_use_local_coordinates() {
            velocity_m_s = DVec3::ZERO;
        }
        let standard = material.clone().try_cast::<ParticleProcessMaterial>();
        let ratio = standard.map_or(0.0, |material| material.get_inherit_velocity_ratio());
        let inherited_m_s = emitter.get_global_basis().into_core().inverse() * velocity_m_s * ratio;
        let ahead_m = head_start_m(
            inherited_m_s,
            step_s(emitter),
            emitter.get_fractional_delta(),
        );
        let (least_m, greatest_m) = self.points.draw(area, count, ahead_m);
        upload(&mut self.point_texture, &self.points.points);
        upload(&mut self.normal_texture, &self.points.normals);
        // Instances of one scene share its material, and each needs points of its own.
        let present = point_texture_of(&material);
        if present.is_some_and(|texture| texture != self.point_texture.clone().upcast()) {
            material = material.duplicate_resource();
            emitter.set_process_material(&material);
        }
        self.set_textures(material, count as i32);
        self.emitter = NodeLink::to(Some(emitter.clone()));

        // Godot stops an emitter whose box is off screen, so the box is put round every point.
        let mut bounds = emitter.get_visibility_aabb();
        bounds.position += least_m.into_godot();
        bounds.size += (greatest_m - least_m).into_godot();
        let mut server = RenderingServer::singleton();
        server.particles_set_custom_aabb(emitter.get_base(), bounds);
        server.particles_set_emitter_velocity(emitter.get_base(), velocity_m_s.into_godot());
    }

    fn set_textures(&self, material: Gd<Material>, count: i32) {
        match_class! { material,
            mut material @ ParticleProcessMaterial => {
                material.set_emission_point_texture(&self.point_texture);
                material.set_emission_normal_texture(&self.normal_texture);
                material.set_emission_point_count(count);
            },
            mut material @ ShaderMaterial => {
                material.set_shader_parameter(POINTS_UNIFORM, &self.point_texture.to_variant());
                material.set_shader_parameter(NORMALS_UNIFORM, &self.normal_texture.to_variant());
                material.set_shader_parameter(COUNT_UNIFORM, &count.to_variant());
            },
            _ => {},
        }
    }
}

impl Drop for ParticleEmission {
    /// Gives the emitter its own box back, and takes the mesh's velocity away.
    fn drop(&mut self) {
        if let Some(mut emitter) = self.emitter.get::<GpuParticles3D>() {
            let bounds = emitter.get_visibility_aabb();
            emitter.set_visibility_aabb(bounds);
            let mut server = RenderingServer::singleton();
            server.particles_set_emitter_velocity(emitter.get_base(), Vector3::ZERO);
        }
    }
}

/// Makes a standard material emit from points. Godot rebuilds its shader at the end of the frame's
/// processing, so this cannot wait for the points.
pub fn prepare(emitter: &Gd<GpuParticles3D>) {
    let material = emitter
        .get_process_material()
        .map(Gd::try_cast::<ParticleProcessMaterial>);
    let shapes = [EmissionShape::POINTS, EmissionShape::DIRECTED_POINTS];
    if let Some(Ok(mut material)) = material
        && !shapes.contains(&material.get_emission_shape())
    {
        material.set_emission_shape(EmissionShape::POINTS);
    }
}

fn step_s(emitter: &Gd<GpuParticles3D>) -> f64 {
    emitter.get_process_delta_time() * emitter.get_speed_scale()
}

fn point_texture_of(material: &Gd<Material>) -> Option<Gd<Texture2D>> {
    match_class! { material.clone(),
        material @ ParticleProcessMaterial => material.get_emission_point_texture(),
        material @ ShaderMaterial => material.get_shader_parameter(POINTS_UNIFORM).try_to().ok(),
        _ => None,
    }
}

fn upload(texture: &mut Gd<ImageTexture>, vectors: &VectorTexture) {
    let [width, height] = vectors.size().map(|side| side as i32);
    let bytes = PackedByteArray::from(vectors.bytes());
    let image = Image::create_from_data(width, height, false, Format::RGBAF, &bytes);
    if (texture.get_width(), texture.get_height()) == (width, height) {
        texture.update(image.as_ref());
    } else {
        texture.set_image(image.as_ref());
    }
}
