//! `SkinnedMeshSampler`.

use std::cell::RefCell;

use backroads_base::check;
use backroads_skin::{MeshSampler, Rng, SkinPose, UpdateLoop};
use glam::{DAffine3, DVec3, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::tween::TweenProcessMode;
use godot::classes::{Engine, GpuParticles3D, MeshInstance3D, RenderingServer};
use godot::init::is_main_thread;

use super::mesh_source::MeshSource;
use super::node_velocity::NodeVelocity;
use super::particle_emission::{self, ParticleEmission};
use super::problem::SamplerProblem;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::changes::Connection;
use crate::support::prelude::*;

const MAX_RANDOM_POINTS: f64 = 1_000_000.0;
/// Godot's particle shader picks a point with 16 random bits.
const MAX_PARTICLE_POINTS: i64 = 65_536;
const ALL_SURFACES: i64 = -1;

type Sampled<T> = Result<T, SamplerProblem>;

class! {
    /// The vertices of an animated mesh in global space, as they are drawn.
    ///
    /// It follows bones, [SkeletonModifier3D]s, blend shapes and physics interpolation, and works
    /// headless and on hidden meshes. Vertices are numbered through each surface in turn. Where it
    /// cannot answer, it warns once and returns an empty result.
    ///
    /// Ask at any time. For exactly what this frame will draw, ask in [signal pose_updated].
    pub struct SkinnedMeshSampler: Node {
        mesh_link: NodeLink,
        particles_link: NodeLink,
        /// A cache, which configuration warnings refresh through `&self`.
        source: RefCell<MeshSource>,
        velocity: NodeVelocity,
        emission: Option<ParticleEmission>,
        /// Present while the node is in a running game's tree.
        before_draw: Option<Connection>,
        #[init(val = Rng::with_seed(0))]
        rng: Rng,
    }
    properties() {
        /// The mesh to sample. Empty means the parent, if that is a [MeshInstance3D].
        #[export]
        mesh_instance: Option<Gd<MeshInstance3D>> => mesh_link, then on_new_mesh_instance;
        /// Setting it restarts the sequence of [method get_random_points].
        #[export]
        seed: i64, set Self::restart_sequence;
        /// Puts every result ahead by its velocity times [member correction_time]. Use it for effects
        /// that first show a frame after they are spawned, and so trail a fast body.
        #[export_group(name = "Motion")]
        #[export]
        velocity_correction: bool;
        /// How far ahead [member velocity_correction] looks, in seconds. With 0 it is one physics tick
        /// when asked in a tick, and otherwise one frame.
        #[export(range = (0.0, 0.2, 0.001, or_greater, suffix = "s"))]
        correction_time: f64, in check::not_negative;
        /// The speed in m/s past which a jump is a teleport, and does not count as velocity. It does
        /// not limit the velocity of a [RigidBody3D] that carries the mesh.
        #[export(range = (1.0, 1000.0, 1.0, or_greater, suffix = "m/s"))]
        teleport_speed: f64 = 200.0, in check::positive;
        /// An emitter whose particles start on the mesh, wherever that node is. It is fed in a running
        /// game. Set its material's emission shape to Directed Points to have +Z mean the normal, and
        /// its inherit velocity ratio to pass on the mesh's velocity.
        #[export_group(name = "Particles")]
        #[export]
        particles: Option<Gd<GpuParticles3D>> => particles_link, then on_new_emitter;
        /// How many new points the emitter gets each frame. Keep it above the number of particles that
        /// start in one frame, or some will share a place.
        #[export(range = (1.0, 65536.0, 1.0))]
        particle_point_count: i64 = 1024, in 1..=MAX_PARTICLE_POINTS;
        /// The surface that particles start on, or -1 for all.
        #[export(range = (-1.0, 255.0, 1.0))]
        particle_surface: i64 = ALL_SURFACES, in ALL_SURFACES..=255;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
    members {
        /// Emitted late in each frame, after scripts, animations, skeleton modifiers and tweens.
        #[signal]
        fn pose_updated();
    }
}

impl Lifecycle for SkinnedMeshSampler {
    const SCHEDULE: Schedule = schedule::TICKS_AND_FRAMES;

    fn warnings(&self) -> Vec<String> {
        let emitter = self.get_particles();
        let sampling = self.inspect(|sampler, pose| {
            if emitter.is_some() {
                sampler.area_sampler(pose, chosen(self.particle_surface))?;
            }
            Ok(())
        });
        let bare = emitter.filter(|emitter| emitter.get_process_material().is_none());
        let problems = [
            sampling.err(),
            bare.map(|_| SamplerProblem::NoProcessMaterial),
        ];
        problems.iter().flatten().map(ToString::to_string).collect()
    }

    fn on_enter(&mut self) {
        let mut this = self.to_gd();
        let feed = self.to_gd().linked_callable("feed_particles", move |_| {
            let mut this = this.bind_mut();
            let result = this.feed_particles();
            this.or_empty(result);
        });
        let server = RenderingServer::singleton();
        self.before_draw = Some(Connection::to(&server, "frame_pre_draw", feed));
        self.prepare();
    }

    fn on_exit(&mut self) {
        self.before_draw = None;
        self.velocity = NodeVelocity::default();
    }

    fn on_tick(&mut self) {
        self.await_end_of(UpdateLoop::Tick);
    }

    fn on_frame(&mut self) {
        self.prepare();
        self.await_end_of(UpdateLoop::Frame);
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::PAUSED {
            self.velocity = NodeVelocity::default();
        }
    }
}

#[godot_api(secondary)]
impl SkinnedMeshSampler {
    /// The global position of every vertex.
    #[func]
    fn get_vertices(&mut self) -> PackedVector3Array {
        self.positions(None)
    }

    /// The global normal of every vertex. A surface with no normals gets those of its triangles.
    #[func]
    fn get_normals(&mut self) -> PackedVector3Array {
        self.normals(None)
    }

    /// The global positions of these vertices, in this order. Only they are skinned.
    #[func]
    fn get_vertices_at(&mut self, indices: PackedInt32Array) -> PackedVector3Array {
        self.positions(Some(indices.as_slice()))
    }

    /// The global normals of these vertices, in this order.
    #[func]
    fn get_normals_at(&mut self, indices: PackedInt32Array) -> PackedVector3Array {
        self.normals(Some(indices.as_slice()))
    }

    /// Up to a million new points, spread evenly over the posed area of one [param surface], or of
    /// all with -1. Returns `positions` and `normals`, each a global [PackedVector3Array].
    #[func]
    fn get_random_points(
        &mut self,
        count: i64,
        #[opt(default = -1)] surface: i64,
    ) -> VarDictionary {
        let mut rng = self.rng.fork();
        let (positions, normals) = self.answer(|sampler, pose| {
            let count = check::within("count", count as f64, 0.0..=MAX_RANDOM_POINTS)? as usize;
            let area = sampler.area_sampler(pose, chosen(surface))?;
            let (mut points, mut normals) = (zeros(count), zeros(count));
            for (point, normal) in points.as_mut_slice().iter_mut().zip(normals.as_mut_slice()) {
                let drawn = area.draw(&mut rng);
                (*point, *normal) = (drawn.0.into_godot(), drawn.1.into_godot());
            }
            Ok((points, normals))
        });
        vdict! { "positions" => &positions, "normals" => &normals }
    }

    /// The smallest global box that holds the posed mesh.
    #[func]
    fn get_bounds(&mut self) -> Aabb {
        let (least_m, greatest_m) = self.answer(|sampler, pose| Ok(sampler.bounds_m(pose)));
        Aabb::new(least_m.into_godot(), (greatest_m - least_m).into_godot())
    }

    /// The velocity in m/s of a global position that is carried along with the mesh's node. It
    /// includes turning, but not the motion of bones.
    #[func]
    fn get_velocity_at(&mut self, global_point: Vector3) -> Vector3 {
        let velocity = self.instance().map(|mut instance| {
            let drawn = instance.get_global_transform_interpolated().into_core();
            let rate = self.velocity.rate(&instance.upcast());
            rate.velocity_at_m_s(drawn, global_point.into_core())
        });
        self.or_empty(velocity).into_godot()
    }

    /// The number of vertices in all surfaces.
    #[func]
    fn get_vertex_count(&mut self) -> i64 {
        self.answer(|sampler, _| Ok(sampler.vertex_count() as i64))
    }

    /// The index of a surface's first vertex, or -1 if there is no such surface.
    #[func]
    fn get_surface_offset(&mut self, surface: i64) -> i64 {
        let offset = self.answer(|sampler, _| Ok(Some(sampler.first_vertex(surface)?)));
        offset.map_or(-1, |offset| offset as i64)
    }

    /// Three vertex indices for each triangle of every surface, clockwise from the front.
    #[func]
    fn get_triangle_indices(&mut self) -> PackedInt32Array {
        self.answer(|sampler, _| {
            let corners = sampler.triangles().as_flattened().iter();
            Ok(corners.map(|&corner| corner as i32).collect())
        })
    }

    /// Whether there is a mesh that can be sampled now. It never warns.
    #[func]
    fn can_sample(&self) -> bool {
        self.inspect(|_, _| Ok(())).is_ok()
    }
}

impl SkinnedMeshSampler {
    fn restart_sequence(&mut self, seed: i64) {
        self.seed = seed;
        self.rng.seed(seed.cast_unsigned());
    }

    fn on_new_mesh_instance(&mut self) {
        self.revision().bump();
        self.prepare();
    }

    fn on_new_emitter(&mut self) {
        self.emission = None;
        self.prepare();
    }

    fn instance(&self) -> Sampled<Gd<MeshInstance3D>> {
        // Reading a mesh waits for the main thread, which may be waiting for this node.
        if !is_main_thread() {
            return Err(SamplerProblem::OtherThread);
        }
        match self.mesh_link.or_parent_of::<MeshInstance3D>(&self.base()) {
            Some(instance) if instance.is_inside_tree() => Ok(instance),
            Some(_) => Err(SamplerProblem::OutsideTree),
            None => Err(SamplerProblem::NoMeshInstance),
        }
    }

    /// Where the mesh is drawn, with the velocity correction. Godot draws a skinned mesh with the
    /// instance's transform, and ignores the skeleton's.
    fn placement(&mut self, instance: &Gd<MeshInstance3D>) -> DAffine3 {
        let mut node = instance.clone().upcast::<Node3D>();
        let drawn = node.get_global_transform_interpolated().into_core();
        if !(self.velocity_correction && node.can_process()) {
            return drawn;
        }
        let dt_s = if self.correction_time > 0.0 {
            self.correction_time
        } else if Engine::singleton().is_in_physics_frame() {
            node.get_physics_process_delta_time()
        } else {
            node.get_process_delta_time()
        };
        self.velocity.rate(&node).advance(drawn, dt_s)
    }

    /// Puts a question to the posed mesh, in its own space.
    fn inspect<T>(
        &self,
        question: impl FnOnce(&mut MeshSampler, SkinPose) -> Sampled<T>,
    ) -> Sampled<T> {
        let (instance, mut source) = (self.instance()?, self.source.borrow_mut());
        let (sampler, pose) = source.posed(&instance, DAffine3::IDENTITY)?;
        question(sampler, pose)
    }

    /// Puts a question to the posed mesh, in global space.
    fn answer<T: Default>(
        &mut self,
        question: impl FnOnce(&mut MeshSampler, SkinPose) -> Sampled<T>,
    ) -> T {
        let answer = self.instance().and_then(|instance| {
            let placement = self.placement(&instance);
            let (sampler, pose) = self.source.get_mut().posed(&instance, placement)?;
            question(sampler, pose)
        });
        self.or_empty(answer)
    }

    /// Warns once of each kind of problem, and again for another `mesh_instance`.
    fn or_empty<T: Default>(&self, answer: Sampled<T>) -> T {
        answer.unwrap_or_else(|problem| {
            self.warn_once((self.revision().count(), problem.kind()), problem);
            T::default()
        })
    }

    fn positions(&mut self, selection: Option<&[i32]>) -> PackedVector3Array {
        self.answer(|sampler, pose| {
            let mut positions = zeros(selection.map_or(sampler.vertex_count(), <[_]>::len));
            sampler.positions(pose, selection, positions.as_mut_slice(), Vec3::into_godot)?;
            Ok(positions)
        })
    }

    fn normals(&mut self, selection: Option<&[i32]>) -> PackedVector3Array {
        self.answer(|sampler, pose| {
            let mut normals = zeros(selection.map_or(sampler.vertex_count(), <[_]>::len));
            sampler.normals(pose, selection, normals.as_mut_slice(), Vec3::into_godot)?;
            Ok(normals)
        })
    }

    /// Does what must be done before this frame's skeleton update and drawing.
    fn prepare(&mut self) {
        if let Ok(instance) = self.instance() {
            self.source.get_mut().follow_skeleton(&instance);
        }
        if let (Some(emitter), Some(_)) = (self.get_particles(), &self.before_draw) {
            particle_emission::prepare(&emitter);
        }
    }

    /// Tweens run after every node and every deferred call, and the newest of them runs last.
    fn await_end_of(&mut self, update: UpdateLoop) {
        let mut this = self.to_gd();
        let callback = self.to_gd().linked_callable("end_of_step", move |_| {
            this.bind_mut().record_motion(update);
            if matches!(update, UpdateLoop::Frame) {
                signal::emit(&this, "pose_updated", &[]);
            }
        });
        let Some(mut tween) = self.base_mut().create_tween() else {
            return;
        };
        // With time stopped they would pile up.
        tween.set_ignore_time_scale();
        tween.set_process_mode(match update {
            UpdateLoop::Tick => TweenProcessMode::PHYSICS,
            UpdateLoop::Frame => TweenProcessMode::IDLE,
        });
        tween.tween_callback(&callback);
    }

    fn record_motion(&mut self, update: UpdateLoop) {
        match self.instance() {
            Ok(node) => (self.velocity).record(&node.upcast(), update, self.teleport_speed),
            Err(_) => self.velocity = NodeVelocity::default(),
        }
    }

    /// Just before drawing, both the mesh and the emitter have their final transforms.
    fn feed_particles(&mut self) -> Sampled<()> {
        let is_shown = |it: &Gd<GpuParticles3D>| it.is_inside_tree() && it.is_visible_in_tree();
        let Some(mut emitter) = self.get_particles().filter(is_shown) else {
            return Ok(());
        };
        let emission = self.emission.get_or_insert_with(ParticleEmission::new);
        let Some(to_emitter) = emission.wanted_space(&mut emitter) else {
            return Ok(());
        };
        let instance = self.instance()?;
        let placement = to_emitter * self.placement(&instance);
        let (sampler, pose) = self.source.get_mut().posed(&instance, placement)?;
        let material = (emitter.get_process_material()).ok_or(SamplerProblem::NoProcessMaterial)?;
        let area = sampler.area_sampler(pose, chosen(self.particle_surface))?;
        let rate = self.velocity.rate(&instance.upcast());
        let (count, velocity_m_s) = (
            self.particle_point_count as usize,
            rate.velocity_m_s(DVec3::ZERO),
        );
        if let Some(emission) = &mut self.emission {
            emission.send(&mut emitter, material, &area, count, velocity_m_s);
        }
        Ok(())
    }
}

fn chosen(surface: i64) -> Option<i64> {
    (surface != ALL_SURFACES).then_some(surface)
}

fn zeros(count: usize) -> PackedVector3Array {
    let mut array = PackedArray::new();
    array.resize(count);
    array
}
