//! Moves the particles that live in the world's space.
//!
//! Only a process shader can reach the particles on a GPU. For one drawn frame, ours stands in for
//! the emitter's own, on the server alone.

use godot::classes::object::ConnectFlags;
use godot::classes::{
    CpuParticles3D, GpuParticles3D, ParticleProcessMaterial, RenderingServer, Shader,
    ShaderMaterial,
};
use godot::prelude::*;

const SHADER: &str = include_str!("particles.gdshader");
/// Holds the material that stands in, until the next frame is drawn.
const STAND_IN: &str = "_backroads_shift_material";
/// Any time at all gets one step, also from an emitter whose `fixed_fps` has none due.
const ONE_STEP_S: f32 = 1e-6;

#[derive(Default)]
pub struct ParticleMover {
    shader: Option<Gd<Shader>>,
    stamp: u32,
}

impl ParticleMover {
    /// Moves the particles of whichever of these emit into the world's space.
    pub fn translate(&mut self, emitters: impl Iterator<Item = Gd<Node>>, by_m: Vector3) {
        // The golden ratio's multiples, so that no stamp is like a round colour or the last stamp.
        self.stamp = (self.stamp + 0x9E_3779) & 0xFF_FFFF;
        for node in emitters {
            match_class! { node,
                emitter @ GpuParticles3D => self.translate_on_gpu(emitter, by_m),
                emitter @ CpuParticles3D => restart(emitter),
                _ => {},
            }
        }
    }

    fn translate_on_gpu(&mut self, mut emitter: Gd<GpuParticles3D>, by_m: Vector3) {
        let mut server = RenderingServer::singleton();
        // Another shader keeps state that we know nothing of, and can read the origin itself.
        let own = emitter.get_process_material();
        if emitter.get_use_local_coordinates()
            || own.is_none_or(|own| own.try_cast::<ParticleProcessMaterial>().is_err())
            || server.particles_is_inactive(emitter.get_base())
        {
            return;
        }
        if !emitter.has_meta(STAND_IN) {
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&*self.shader.get_or_insert_with(|| {
                let mut shader = Shader::new_gd();
                shader.set_code(SHADER);
                shader
            }));
            emitter.set_meta(STAND_IN, &material.to_variant());
            let id = emitter.instance_id();
            let restore = emitter.linked_callable("restore_process_material", move |_| restore(id));
            server.connect_flags("frame_post_draw", &restore, ConnectFlags::ONE_SHOT);
        }
        let mut material: Gd<ShaderMaterial> = emitter.get_meta(STAND_IN).to();
        let undrawn_m: Vector3 =
            (material.get_shader_parameter("travel").try_to()).unwrap_or_default();
        material.set_shader_parameter("travel", &(undrawn_m + by_m).to_variant());
        material.set_shader_parameter("stamp", &self.stamp.to_variant());
        server.particles_set_process_material(emitter.get_base(), material.get_rid());
        server.particles_request_process_time(emitter.get_base(), ONE_STEP_S);
        // An emitter that is out of sight would otherwise take no step.
        server.particles_request_process(emitter.get_base());
    }
}

fn restore(id: InstanceId) {
    if let Ok(mut emitter) = Gd::<GpuParticles3D>::try_from_instance_id(id) {
        let own = emitter.get_process_material();
        let own = own.map_or(Rid::Invalid, |material| material.get_rid());
        RenderingServer::singleton().particles_set_process_material(emitter.get_base(), own);
        emitter.remove_meta(STAND_IN);
    }
}

/// Nothing reaches the particles on the CPU, and those left behind would hang ahead of the camera.
fn restart(mut emitter: Gd<CpuParticles3D>) {
    if !emitter.get_use_local_coordinates() && emitter.is_emitting() && !emitter.get_one_shot() {
        emitter.restart();
    }
}
