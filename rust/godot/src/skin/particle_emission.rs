//! Hands points to a `GPUParticles3D` as its emission textures. Unlike `emit_particle`, those work
//! in every renderer.

use backroads_skin::Rng;
use glam::Vec3;
use godot::classes::image::Format;
use godot::classes::particle_process_material::EmissionShape;
use godot::classes::{
    GpuParticles3D, Image, ImageTexture, Material, ParticleProcessMaterial, RenderingServer,
    ShaderMaterial, Texture2D,
};
use godot::prelude::*;

use crate::convert::{IntoCore, IntoGodot};
use crate::support::node_link::NodeLink;

/// Every GPU takes a texture this wide.
const ROW_LENGTH: usize = 2048;

/// The uniforms of the shader that Godot makes from a `ParticleProcessMaterial`.
const POINTS_UNIFORM: &str = "emission_texture_points";
const NORMALS_UNIFORM: &str = "emission_texture_normal";
const COUNT_UNIFORM: &str = "emission_texture_point_count";

pub struct ParticleEmission {
    /// In the emitter's space, as are `normals`.
    pub points_m: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Its own, so that drawing does not disturb a script's sequence of points.
    pub rng: Rng,
    point_texture: Gd<ImageTexture>,
    normal_texture: Gd<ImageTexture>,
    emitter: NodeLink,
    /// How long the emitter has said that it is not emitting.
    quiet_s: f64,
}

impl Default for ParticleEmission {
    fn default() -> Self {
        Self {
            points_m: Vec::new(),
            normals: Vec::new(),
            rng: Rng::with_seed(0),
            point_texture: ImageTexture::new_gd(),
            normal_texture: ImageTexture::new_gd(),
            emitter: NodeLink::default(),
            quiet_s: 0.0,
        }
    }
}

impl ParticleEmission {
    /// Call once a frame. A burst that starts with its scene reads as over while the server is
    /// still emitting it, so feeding goes on for one more lifetime.
    pub fn is_wanted_by(&mut self, emitter: &Gd<GpuParticles3D>) -> bool {
        if emitter.is_emitting() {
            self.quiet_s = 0.0;
        }
        let is_wanted = self.quiet_s <= emitter.get_lifetime();
        self.quiet_s += emitter.get_process_delta_time() * emitter.get_speed_scale();
        is_wanted
    }

    pub fn resize(&mut self, count: usize) {
        self.points_m.resize(count, Vec3::ZERO);
        self.normals.resize(count, Vec3::ZERO);
    }

    /// `velocity` is what the material's `inherit_velocity_ratio` takes its share of.
    pub fn send(
        &mut self,
        emitter: &mut Gd<GpuParticles3D>,
        mut material: Gd<Material>,
        velocity: Vector3,
    ) {
        let to_emitter = emitter.get_global_basis().into_core().inverse();
        let head_start_m = to_emitter * velocity.into_core() * head_start_s(emitter, &material);
        for point_m in &mut self.points_m {
            *point_m -= head_start_m.as_vec3();
        }
        upload(&mut self.point_texture, &self.points_m);
        upload(&mut self.normal_texture, &self.normals);
        // Instances of one scene share its material, and each needs points of its own.
        let present = point_texture_of(&material);
        if present.is_some_and(|texture| texture != self.point_texture.clone().upcast()) {
            material = material.duplicate_resource();
            emitter.set_process_material(&material);
        }
        self.fit(material);
        self.emitter = NodeLink::to(Some(emitter.clone()));
        self.keep_visible(emitter);
        RenderingServer::singleton().particles_set_emitter_velocity(emitter.get_base(), velocity);
    }

    fn fit(&self, material: Gd<Material>) {
        let count = self.points_m.len() as i32;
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

    /// Godot stops an emitter whose box is off screen, so the box is put round every point.
    fn keep_visible(&self, emitter: &Gd<GpuParticles3D>) {
        let points_m = self.points_m.iter().copied();
        let least = points_m
            .clone()
            .fold(Vec3::INFINITY, Vec3::min)
            .into_godot();
        let greatest = points_m.fold(Vec3::NEG_INFINITY, Vec3::max).into_godot();
        let reach = emitter.get_visibility_aabb();
        let bounds = Aabb::new(least + reach.position, greatest - least + reach.size);
        RenderingServer::singleton().particles_set_custom_aabb(emitter.get_base(), bounds);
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
/// processing, so this cannot wait for the feed.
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

/// A particle takes one step before it is first drawn. At the mesh's velocity, that would put it
/// this long ahead of the mesh.
fn head_start_s(emitter: &Gd<GpuParticles3D>, material: &Gd<Material>) -> f64 {
    let material = material.clone().try_cast::<ParticleProcessMaterial>();
    let ratio = material.map_or(0.0, |material| material.get_inherit_velocity_ratio());
    let step_s = emitter.get_process_delta_time() * emitter.get_speed_scale();
    // Fractional births are spread through the step.
    let share = if emitter.get_fractional_delta() {
        0.5
    } else {
        1.0
    };
    ratio * share * step_s
}

fn point_texture_of(material: &Gd<Material>) -> Option<Gd<Texture2D>> {
    match_class! { material.clone(),
        material @ ParticleProcessMaterial => material.get_emission_point_texture(),
        material @ ShaderMaterial => material.get_shader_parameter(POINTS_UNIFORM).try_to().ok(),
        _ => None,
    }
}

/// Four channels, since many GPUs have no three-channel float format.
fn upload(texture: &mut Gd<ImageTexture>, vectors: &[Vec3]) {
    let width = vectors.len().min(ROW_LENGTH);
    let height = vectors.len().div_ceil(width);
    let mut texels: Vec<_> = vectors.iter().map(|v| [v.x, v.y, v.z, 1.0]).collect();
    texels.resize(width * height, [0.0; 4]);
    let bytes = PackedFloat32Array::from(texels.as_flattened()).to_byte_array();
    let (width, height) = (width as i32, height as i32);
    let image = Image::create_from_data(width, height, false, Format::RGBAF, &bytes);
    if (texture.get_width(), texture.get_height()) == (width, height) {
        texture.update(image.as_ref());
    } else {
        texture.set_image(image.as_ref());
    }
}
