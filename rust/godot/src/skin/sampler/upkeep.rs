//! What a sampler does each tick and each frame.

use backroads_skin::UpdateLoop;
use glam::DVec3;
use godot::classes::tween::TweenProcessMode;
use godot::classes::{GpuParticles3D, RenderingServer};
use godot::prelude::*;

use super::{SkinnedMeshSampler, chosen};
use crate::convert::{IntoCore, IntoGodot};
use crate::skin::hook::Hook;
use crate::skin::node_velocity::NodeVelocity;
use crate::skin::particle_emission;
use crate::skin::problem::SamplerProblem;
use crate::support::signal;

impl SkinnedMeshSampler {
    pub(super) fn start(&mut self) {
        self.base_mut().set_process_internal(true);
        self.base_mut().set_physics_process_internal(true);
        let mut this = self.to_gd();
        let feed = move |_: &[&Variant]| this.bind_mut().feed_particles();
        self.before_draw = Some(Hook::new(
            Signal::from_object_signal(&RenderingServer::singleton(), "frame_pre_draw"),
            self.to_gd().linked_callable("feed_particles", feed),
        ));
        self.prepare();
    }

    /// Does what must be done before this frame's skeleton update and drawing.
    pub(super) fn prepare(&mut self) {
        if let Ok(instance) = self.instance() {
            self.source.get_mut().follow_skeleton(&instance);
        }
        if let (Some(emitter), Some(_)) = (self.get_particles(), &self.before_draw) {
            particle_emission::prepare(&emitter);
        }
    }

    /// Tweens run after every node and every deferred call, and the newest of them runs last.
    pub(super) fn await_end_of(&mut self, clock: UpdateLoop) {
        let mut this = self.to_gd();
        let callback = self.to_gd().linked_callable("end_of_step", move |_| {
            this.bind_mut().record_motion(clock);
            if matches!(clock, UpdateLoop::Frame) {
                signal::emit(&this, "pose_updated", &[]);
            }
        });
        let Some(mut tween) = self.base_mut().create_tween() else {
            return;
        };
        // With time stopped they would pile up.
        tween.set_ignore_time_scale();
        tween.set_process_mode(match clock {
            UpdateLoop::Tick => TweenProcessMode::PHYSICS,
            UpdateLoop::Frame => TweenProcessMode::IDLE,
        });
        tween.tween_callback(&callback);
    }

    fn record_motion(&mut self, clock: UpdateLoop) {
        let Ok(node) = self.instance() else {
            self.carriage = NodeVelocity::default();
            return;
        };
        let dt_s = match clock {
            UpdateLoop::Tick => node.get_physics_process_delta_time(),
            UpdateLoop::Frame => node.get_process_delta_time(),
        };
        self.carriage
            .record(&node.upcast(), clock, dt_s, self.teleport_speed);
    }

    /// Just before drawing, both the mesh and the emitter have their final transforms.
    fn feed_particles(&mut self) {
        let Some(mut emitter) = self.get_particles().filter(is_shown) else {
            return;
        };
        let to_emitter = emitter
            .get_global_transform_interpolated()
            .into_core()
            .inverse();
        let feed = self.feed.get_or_insert_default();
        if !feed.is_wanted_by(&emitter) || !to_emitter.is_finite() {
            return;
        }
        let mut feed = self.feed.take().unwrap_or_default();
        feed.resize(self.particle_point_count as usize);
        let surface = chosen(self.particle_surface);
        let material = self.answer(|sampler, mut pose| {
            let material = emitter
                .get_process_material()
                .ok_or(SamplerProblem::NoProcessMaterial)?;
            pose.placement = to_emitter * pose.placement;
            sampler.scatter(
                pose,
                surface,
                &mut feed.rng,
                &mut feed.points_m,
                &mut feed.normals,
            )?;
            Ok(Some(material))
        });
        if let (Some(material), Ok(node)) = (material, self.instance()) {
            let rate = self.carriage.rate(&node.upcast());
            // Particles in the emitter's own space are carried already.
            let is_left_behind = !emitter.get_use_local_coordinates();
            let velocity = is_left_behind.then(|| rate.velocity_m_s(DVec3::ZERO).into_godot());
            feed.send(&mut emitter, material, velocity.unwrap_or_default());
        }
        self.feed = Some(feed);
    }
}

fn is_shown(emitter: &Gd<GpuParticles3D>) -> bool {
    emitter.is_inside_tree() && emitter.is_visible_in_tree()
}
