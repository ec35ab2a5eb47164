//! `SkinnedMeshSampler`.

mod upkeep;

use std::cell::RefCell;

use backroads_base::{InvalidValue, check};
use backroads_skin::{MeshSampler, Rng, SelectionError, SkinPose, UpdateLoop};
use glam::{DAffine3, Vec3};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, GpuParticles3D, MeshInstance3D};
use godot::init::is_main_thread;
use godot::prelude::*;

use super::arrays::{as_core, zeros};
use super::hook::Hook;
use super::mesh_source::MeshSource;
use super::node_velocity::NodeVelocity;
use super::particle_emission::ParticleEmission;
use super::problem::SamplerProblem;
use crate::compat::{copied_links, free_guard};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::node_link::NodeLink;
use crate::support::{report, thread_group};

const MAX_RANDOM_POINTS: f64 = 1_000_000.0;
/// Godot's particle shader picks a point with 16 random bits.
const MAX_PARTICLE_POINTS: f64 = 65_536.0;
const ALL_SURFACES: i64 = -1;

/// The vertices of an animated mesh in global space, as they are drawn.
///
/// It follows bones, [SkeletonModifier3D]s, blend shapes and physics interpolation, and works
/// headless and on hidden meshes. Vertices are numbered through each surface in turn. Where it
/// cannot answer, it warns once and returns an empty result.
///
/// Ask at any time. For exactly what this frame will draw, ask in [signal pose_updated].
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct SkinnedMeshSampler {
    /// The mesh to sample. Empty means the parent, if that is a [MeshInstance3D].
    #[export]
    #[var(get, set)]
    mesh_instance: PhantomVar<Option<Gd<MeshInstance3D>>>,
    /// Setting it restarts the sequence of [method get_random_points].
    #[export]
    #[var(set)]
    seed: i64,
    /// Puts every result ahead by its velocity times [member correction_time]. Use it for effects
    /// that first show a frame after they are spawned, and so trail a fast body.
    #[export_group(name = "Motion")]
    #[export]
    velocity_correction: bool,
    /// How far ahead [member velocity_correction] looks, in seconds. With 0 it is one physics tick
    /// when asked in a tick, and otherwise one frame.
    #[export(range = (0.0, 0.2, 0.001, or_greater, suffix = "s"))]
    #[var(set)]
    correction_time: f64,
    /// The speed in m/s past which a jump is a teleport, and does not count as velocity. It does
    /// not limit the velocity of a [RigidBody3D] that carries the mesh.
    #[export(range = (1.0, 1000.0, 1.0, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = 200.0)]
    teleport_speed: f64,
    /// An emitter whose particles start on the mesh, wherever that node is. It is fed in a running
    /// game. Set its material's emission shape to Directed Points to have +Z mean the normal, and
    /// its inherit velocity ratio to pass on the mesh's velocity.
    #[export_group(name = "Particles")]
    #[export]
    #[var(get, set)]
    particles: PhantomVar<Option<Gd<GpuParticles3D>>>,
    /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
    #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
    _unnamed_links: PhantomVar<VarDictionary>,
    /// How many new points the emitter gets each frame. Keep it above the number of particles that
    /// start in one frame, or some will share a place.
    #[export(range = (1.0, 65536.0, 1.0))]
    #[var(set)]
    #[init(val = 1024)]
    particle_point_count: i64,
    /// The surface that particles start on, or -1 for all.
    #[export(range = (-1.0, 255.0, 1.0))]
    #[var(set)]
    #[init(val = ALL_SURFACES)]
    particle_surface: i64,

    mesh_link: NodeLink,
    particles_link: NodeLink,
    /// A cache, which configuration warnings refresh through `&self`.
    source: RefCell<MeshSource>,
    carriage: NodeVelocity,
    feed: Option<ParticleEmission>,
    /// Present while the node is in a running game's tree.
    before_draw: Option<Hook>,
    #[init(val = Rng::with_seed(0))]
    rng: Rng,
    reported: Vec<SamplerProblem>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkinnedMeshSampler {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            NodeNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => self.start(),
            NodeNotification::EXIT_TREE => {
                self.before_draw = None;
                self.carriage = NodeVelocity::default();
            }
            NodeNotification::PAUSED => self.carriage = NodeVelocity::default(),
            NodeNotification::INTERNAL_PHYSICS_PROCESS | NodeNotification::INTERNAL_PROCESS
                if !is_main_thread() =>
            {
                self.or_empty(Err(SamplerProblem::OtherThread))
            }
            NodeNotification::INTERNAL_PHYSICS_PROCESS => self.await_end_of(UpdateLoop::Tick),
            NodeNotification::INTERNAL_PROCESS => {
                self.prepare();
                self.await_end_of(UpdateLoop::Frame);
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api]
impl SkinnedMeshSampler {
    /// Emitted late in each frame, after scripts, animations, skeleton modifiers and tweens.
    #[signal]
    fn pose_updated();

    /// The global position of every vertex.
    #[func]
    fn get_vertices(&mut self) -> PackedVector3Array {
        self.vectors(MeshSampler::positions, None)
    }

    /// The global normal of every vertex. A surface with no normals gets those of its triangles.
    #[func]
    fn get_normals(&mut self) -> PackedVector3Array {
        self.vectors(MeshSampler::normals, None)
    }

    /// The global positions of these vertices, in this order. Only they are skinned.
    #[func]
    fn get_vertices_at(&mut self, indices: PackedInt32Array) -> PackedVector3Array {
        self.vectors(MeshSampler::positions, Some(indices.as_slice()))
    }

    /// The global normals of these vertices, in this order.
    #[func]
    fn get_normals_at(&mut self, indices: PackedInt32Array) -> PackedVector3Array {
        self.vectors(MeshSampler::normals, Some(indices.as_slice()))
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
            check::within("count", count as f64, 0.0..=MAX_RANDOM_POINTS)
                .map_err(SamplerProblem::Argument)?;
            let (mut points, mut normals) = (zeros(count as usize), zeros(count as usize));
            let (points_m, directions) = (as_core(&mut points), as_core(&mut normals));
            sampler.scatter(pose, chosen(surface), &mut rng, points_m, directions)?;
            Ok((points, normals))
        });
        vdict! { "positions" => &positions, "normals" => &normals }
    }

    /// The smallest global box that holds the posed mesh.
    #[func]
    fn get_bounds(&mut self) -> Aabb {
        self.answer(|sampler, pose| {
            let (least_m, greatest_m) = sampler.bounds_m(pose);
            Ok(Aabb::new(
                least_m.into_godot(),
                (greatest_m - least_m).into_godot(),
            ))
        })
    }

    /// The velocity in m/s of a global position that is carried along with the mesh's node. It
    /// includes turning, but not the motion of bones.
    #[func]
    fn get_velocity_at(&mut self, global_point: Vector3) -> Vector3 {
        let velocity = self.instance().map(|instance| {
            let mut node = instance.upcast::<Node3D>();
            let to_local = node
                .get_global_transform_interpolated()
                .into_core()
                .inverse();
            let local_m = to_local.transform_point3(global_point.into_core());
            // A mesh scaled to nothing has only its origin.
            let local_m = Some(local_m).filter(|local_m| local_m.is_finite());
            let rate = self.carriage.rate(&node);
            rate.velocity_m_s(local_m.unwrap_or_default()).into_godot()
        });
        self.or_empty(velocity)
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

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let emitter = self.get_particles();
        let sampling = self.inspect(|sampler, pose| {
            let surface = chosen(self.particle_surface);
            if emitter.is_some() {
                sampler.scatter(pose, surface, &mut self.rng.clone(), &mut [], &mut [])?;
            }
            Ok(())
        });
        let bare = emitter.filter(|emitter| emitter.get_process_material().is_none());
        let problems = [
            sampling.err(),
            bare.map(|_| SamplerProblem::NoProcessMaterial),
        ];
        let problems = problems.into_iter().flatten();
        problems
            .map(|problem| GString::from(&problem.to_string()))
            .collect()
    }

    /// Returns [member mesh_instance].
    #[func]
    fn get_mesh_instance(&self) -> Option<Gd<MeshInstance3D>> {
        self.mesh_link.get()
    }

    /// Sets [member mesh_instance].
    #[func]
    fn set_mesh_instance(&mut self, mesh_instance: Option<Gd<MeshInstance3D>>) {
        if mesh_instance != self.get_mesh_instance() {
            self.reported.clear();
        }
        self.mesh_link = NodeLink::to(mesh_instance);
        self.prepare();
        self.base_mut().update_configuration_warnings();
    }

    /// Sets [member seed].
    #[func]
    fn set_seed(&mut self, value: i64) {
        self.seed = value;
        self.rng.seed(value.cast_unsigned());
    }

    /// Sets [member correction_time].
    #[func]
    fn set_correction_time(&mut self, value: f64) {
        if self.accepts(check::not_negative("correction_time", value)) {
            self.correction_time = value;
        }
    }

    /// Sets [member teleport_speed].
    #[func]
    fn set_teleport_speed(&mut self, value: f64) {
        if self.accepts(check::positive("teleport_speed", value)) {
            self.teleport_speed = value;
        }
    }

    /// Returns [member particles].
    #[func]
    fn get_particles(&self) -> Option<Gd<GpuParticles3D>> {
        self.particles_link.get()
    }

    /// Sets [member particles].
    #[func]
    fn set_particles(&mut self, particles: Option<Gd<GpuParticles3D>>) {
        if particles != self.get_particles() {
            self.feed = None;
        }
        self.particles_link = NodeLink::to(particles);
        self.prepare();
        self.base_mut().update_configuration_warnings();
    }

    #[func(rename = _get_unnamed_links)]
    fn get_unnamed_links(&self) -> VarDictionary {
        copied_links::paths(self)
    }

    #[func(rename = _set_unnamed_links)]
    fn set_unnamed_links(&mut self, paths: VarDictionary) {
        copied_links::restore(self, &paths);
    }

    /// Sets [member particle_point_count].
    #[func]
    fn set_particle_point_count(&mut self, value: i64) {
        let counts = 1.0..=MAX_PARTICLE_POINTS;
        if self.accepts(check::within("particle_point_count", value as f64, counts)) {
            self.particle_point_count = value;
        }
    }

    /// Sets [member particle_surface].
    #[func]
    fn set_particle_surface(&mut self, value: i64) {
        if self.accepts(check::within(
            "particle_surface",
            value as f64,
            -1.0..=255.0,
        )) {
            self.particle_surface = value;
            self.base_mut().update_configuration_warnings();
        }
    }
}

/// [`MeshSampler::positions`] or [`MeshSampler::normals`].
type Fill =
    fn(&mut MeshSampler, SkinPose, Option<&[i32]>, &mut [Vec3]) -> Result<(), SelectionError>;

impl SkinnedMeshSampler {
    fn instance(&self) -> Result<Gd<MeshInstance3D>, SamplerProblem> {
        // Reading a mesh waits for the main thread, which may be waiting for this node.
        if !is_main_thread() {
            return Err(SamplerProblem::OtherThread);
        }
        let instance = self.mesh_link.or_parent_of::<MeshInstance3D>(&self.base());
        let instance = instance.ok_or(SamplerProblem::NoMeshInstance)?;
        instance
            .is_inside_tree()
            .then_some(instance)
            .ok_or(SamplerProblem::OutsideTree)
    }

    /// Where the mesh is drawn, with the velocity correction. Godot draws a skinned mesh with the
    /// instance's transform, and ignores the skeleton's.
    fn placement(&mut self) -> Result<DAffine3, SamplerProblem> {
        let mut node = self.instance()?.upcast::<Node3D>();
        let drawn = node.get_global_transform_interpolated().into_core();
        if !(self.velocity_correction && node.can_process()) {
            return Ok(drawn);
        }
        let dt_s = if self.correction_time > 0.0 {
            self.correction_time
        } else if Engine::singleton().is_in_physics_frame() {
            node.get_physics_process_delta_time()
        } else {
            node.get_process_delta_time()
        };
        Ok(self.carriage.rate(&node).advance(drawn, dt_s))
    }

    /// Puts a question to the posed mesh, in its own space.
    fn inspect<T>(
        &self,
        question: impl FnOnce(&mut MeshSampler, SkinPose) -> Result<T, SamplerProblem>,
    ) -> Result<T, SamplerProblem> {
        let mut source = self.source.borrow_mut();
        let (sampler, pose) = source.posed(&self.instance()?)?;
        question(sampler, pose)
    }

    /// Puts a question to the posed mesh, in global space.
    fn answer<T: Default>(
        &mut self,
        question: impl FnOnce(&mut MeshSampler, SkinPose) -> Result<T, SamplerProblem>,
    ) -> T {
        let answer = self.placement().and_then(|placement| {
            placement
                .is_finite()
                .then_some(())
                .ok_or(SamplerProblem::NotFinite)?;
            self.inspect(|sampler, pose| question(sampler, SkinPose { placement, ..pose }))
        });
        self.or_empty(answer)
    }

    fn or_empty<T: Default>(&mut self, answer: Result<T, SamplerProblem>) -> T {
        answer.unwrap_or_else(|problem| {
            if !self
                .reported
                .iter()
                .any(|earlier| earlier.is_like(&problem))
            {
                report::warning(&self.to_gd(), &problem);
                self.reported.push(problem);
            }
            T::default()
        })
    }

    fn accepts(&self, value: Result<f64, InvalidValue>) -> bool {
        value
            .inspect_err(|error| report::error(&self.to_gd(), error))
            .is_ok()
    }

    fn vectors(&mut self, fill: Fill, selection: Option<&[i32]>) -> PackedVector3Array {
        self.answer(|sampler, pose| {
            let mut vectors = zeros(selection.map_or(sampler.vertex_count(), <[_]>::len));
            fill(sampler, pose, selection, as_core(&mut vectors))?;
            Ok(vectors)
        })
    }
}

fn chosen(surface: i64) -> Option<i64> {
    (surface != ALL_SURFACES).then_some(surface)
}
