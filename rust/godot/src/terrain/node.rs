use backroads_base::check;
use glam::{DVec2, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Camera3D, Engine, Material, PhysicsMaterial};
use godot::prelude::*;

use super::cameras;
use super::chunk::QuadTreeTerrainChunk;
use super::colliders::Tick;
use super::collision::{self, Care, Collision};
use super::look::LookSettings;
use super::settings::QuadTreeTerrainSettings;
use super::snapshot::Snapshot;
use super::solid::ColliderSettings;
use super::streamer::{Frame, Streamer};
use super::works::CorridorRegistry;
use crate::compat::collection::Objects;
use crate::compat::{copied_links, free_guard, physics_thread};
use crate::convert::{IntoCore, IntoGodot};
use crate::origin;
use crate::support::{report, signal, thread_group};

/// After the origin has shifted, and before any vehicle looks for the ground.
const PHYSICS_PRIORITY: i32 = -1_000_000;
/// After the cameras have moved.
const PROCESS_PRIORITY: i32 = 1_000_000;

/// Ground up to 10,000 km across, built as the cameras move, with colliders under the bodies.
///
/// It works as it is: add it to a scene with a [Camera3D] whose [code]far[/code] is 20 km or more.
/// Give it [member settings] to change the land. Add a [FloatingOrigin] if players go more than a
/// few kilometres. The ground is fixed in the world, so this node's own transform is ignored.
///
/// Positions called [i]true[/i] are 64-bit, and do not change in an origin shift. With no
/// [FloatingOrigin] they are the scene's global positions.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct QuadTreeTerrain {
    /// The land and the chunk sizes. Empty means a new [QuadTreeTerrainSettings]'s.
    #[export]
    settings: Option<Gd<QuadTreeTerrainSettings>>,
    /// The cameras to build for. Empty means the current camera of every viewport that shows this
    /// world, so split screens work. Fill it to leave out a mirror or a map.
    #[export]
    #[var(get, set)]
    cameras: Objects<Camera3D>,
    /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
    #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
    _unnamed_links: PhantomVar<VarDictionary>,

    /// The ground's material. Empty means grass, rock, sand and snow; to change their colours or
    /// give them textures, use a copy of [code]presets/terrain/material.tres[/code]. UVs are in
    /// metres.
    #[export_group(name = "Look")]
    #[export]
    material: Option<Gd<Material>>,
    /// The water's material, for [member QuadTreeTerrainSettings.sea_enabled].
    #[export]
    sea_material: Option<Gd<Material>>,
    /// How long one level takes to turn into the next, in seconds. 0 swaps them at once. Shorten it
    /// for aircraft, since a chunk splits again only when its morph has ended.
    #[export(range = (0.0, 3.0, 0.01, suffix = "s"))]
    #[var(set = set_morph_time)]
    #[init(val = 0.6)]
    morph_time: f64,
    /// Whether hills cast shadows.
    #[export]
    #[init(val = true)]
    cast_shadow: bool,
    /// The render layers of the ground and the sea.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    render_layers: i64,

    /// Whether the ground is solid: under every physics body, wherever it is, and for
    /// [member collision_radius] round the cameras.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export]
    #[init(val = true)]
    collision_enabled: bool,
    /// How far the ground is solid round each camera and each node in the group
    /// [code]backroads_terrain_bodies[/code], which every [RaycastVehicle] joins, in metres. Raise
    /// it for long rays. It counts as 16 m at least, and as 8 of the smallest chunks at most.
    #[export(range = (16.0, 1000.0, 1.0, suffix = "m"))]
    #[var(set = set_collision_radius)]
    #[init(val = 100.0)]
    collision_radius: f64,
    /// The physics layers that the ground is in.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: i64,
    /// The physics layers that the ground scans.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: i64,
    /// The friction and bounce that hulls and other bodies meet. Tyres go by [method get_surface].
    #[export]
    physics_material: Option<Gd<PhysicsMaterial>>,

    /// Whether a body that has fallen through the ground is put back on it. One that was put in a
    /// cave is left there, unless it is in the group, as vehicles are: switch this off for tunnels.
    #[export_group(name = "Rescue", prefix = "rescue_")]
    #[export]
    #[init(val = true)]
    rescue_enabled: bool,
    /// How far under the ground a body must be, in metres. In the group its origin counts, so raise
    /// this if an origin lies below its body. Otherwise the middle of its shapes counts.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set = set_rescue_depth)]
    #[init(val = 0.5)]
    rescue_depth: f64,

    /// Paints each level of chunks in a colour of its own.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    debug_show_levels: bool,
    /// Leaves out the skirts, to show the cracks that they hide.
    #[export]
    debug_hide_skirts: bool,
    /// Keeps the chunks as they are, so that you can fly off and look. Colliders carry on.
    #[export]
    debug_paused: bool,

    /// The last settings that were good.
    snapshot: Snapshot,
    /// Why the present ones are not.
    settings_problem: Option<String>,
    warnings: Vec<String>,
    streamer: Option<Streamer>,
    collision: Option<Collision>,
    has_loaded: bool,
    pub(super) works: CorridorRegistry,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for QuadTreeTerrain {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            Node3DNotification::ENTER_TREE => {
                self.enter();
                // The origin may have moved while it was out of the tree.
                self.follow_origin();
            }
            Node3DNotification::EXIT_WORLD => {
                self.collision.iter_mut().for_each(Collision::leave_world)
            }
            Node3DNotification::INTERNAL_PROCESS => self.update_chunks(),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.update_colliders(),
            Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => self.follow_origin(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api]
impl QuadTreeTerrain {
    /// The ground in sight is drawn at full detail for the first time, or there is no camera to
    /// draw it for. Take down a loading screen here. Colliders never need waiting for.
    #[signal]
    fn loaded();

    /// A chunk has been built. To scatter trees, pick one [member QuadTreeTerrainChunk.level] and
    /// add them as children of its chunks. An edit of the ground or of a road replaces the chunks
    /// that it touches.
    #[signal]
    fn chunk_added(chunk: Gd<QuadTreeTerrainChunk>);

    /// A chunk is about to be freed, with its children.
    #[signal]
    fn chunk_removed(chunk: Gd<QuadTreeTerrainChunk>);

    /// A body that was under the ground has been put back on it.
    #[signal]
    fn body_rescued(body: Gd<Node3D>);

    #[func]
    fn get_cameras(&self) -> Objects<Camera3D> {
        self.cameras.clone()
    }

    #[func]
    fn set_cameras(&mut self, cameras: Objects<Camera3D>) {
        if let Some(cameras) = cameras.checked(&self.to_gd(), "cameras") {
            self.cameras = cameras;
        }
    }

    #[func(rename = _get_unnamed_links)]
    fn get_unnamed_links(&self) -> VarDictionary {
        copied_links::paths(self)
    }

    #[func(rename = _set_unnamed_links)]
    fn set_unnamed_links(&mut self, paths: VarDictionary) {
        copied_links::restore(self, &paths);
    }

    /// A body has gone past the edge of the world, where there is no ground. Put it back or free
    /// it. With nothing connected, the first such body gets a warning.
    #[signal]
    fn body_left_world(body: Gd<Node3D>);

    /// Sets [member morph_time], which must not be negative.
    #[func]
    fn set_morph_time(&mut self, value: f64) {
        if self.is_accepted("morph_time", value) {
            self.morph_time = value;
        }
    }

    /// Sets [member collision_radius], which must not be negative.
    #[func]
    fn set_collision_radius(&mut self, value: f64) {
        if self.is_accepted("collision_radius", value) {
            self.collision_radius = value;
        }
    }

    /// Sets [member rescue_depth], which must not be negative.
    #[func]
    fn set_rescue_depth(&mut self, value: f64) {
        if self.is_accepted("rescue_depth", value) {
            self.rescue_depth = value;
        }
    }

    /// The true height of the ground at a true position, loaded or not, as roads have left it.
    #[func]
    fn get_height(&mut self, x: f64, z: f64) -> f64 {
        let point_m = self.query_point_m(x, z);
        point_m.map_or(0.0, |point_m| self.snapshot.ground.height_m(point_m))
    }

    /// The true heights at many [param offsets] in X and Z from a true position. For each point it
    /// is many times faster than [method get_height].
    #[func]
    fn get_heights(&mut self, x: f64, z: f64, offsets: PackedVector2Array) -> PackedFloat64Array {
        let mut heights_m = vec![0.0; offsets.len()];
        let bad = offsets.as_slice().iter().position(|by| !by.is_finite());
        if let Some(index) = bad {
            let problem = format!(
                "`offsets[{index}]` is {}, but it must be finite",
                offsets[index]
            );
            report::error(&self.to_gd(), problem);
        } else if let Some(point_m) = self.query_point_m(x, z) {
            let offsets_m = offsets.as_slice().iter();
            let points_m = offsets_m.map(|by| point_m + DVec2::new(by.x.into(), by.y.into()));
            self.snapshot.ground.sample(points_m, 0.0, &mut heights_m);
        }
        PackedArray::from(heights_m.as_slice())
    }

    /// The ground's unit normal at a true position, loaded or not.
    #[func]
    fn get_normal(&mut self, x: f64, z: f64) -> Vector3 {
        let point_m = self.query_point_m(x, z);
        point_m.map_or(Vector3::UP, |point_m| {
            self.snapshot.normal(point_m).into_godot()
        })
    }

    /// What the ground is at a true position: [code]&"grass"[/code], [code]&"rock"[/code],
    /// [code]&"sand"[/code] or [code]&"snow"[/code].
    #[func]
    fn get_surface(&mut self, x: f64, z: f64) -> StringName {
        let point_m = self.query_point_m(x, z).unwrap_or_default();
        self.snapshot.surface(point_m).name().into()
    }

    /// [method get_surface] for a global position in the scene. Tyres ask this.
    #[func]
    fn get_surface_at(&mut self, global_point: Vector3) -> StringName {
        let point_m = (origin::position_m(&self.base()) + global_point.into_core()).xz();
        match self
            .collision
            .as_ref()
            .and_then(|it| it.colliders.surface_at(point_m))
        {
            Some((height_m, normal)) => self
                .snapshot
                .surfaces
                .surface(height_m, normal.y)
                .name()
                .into(),
            None => self.get_surface(point_m.x, point_m.y),
        }
    }

    /// The point of the ground above or below a global position in the scene, as a global position.
    #[func]
    fn get_ground_position(&mut self, global_point: Vector3) -> Vector3 {
        let origin_m = origin::position_m(&self.base());
        let point_m = origin_m + global_point.into_core();
        let height_m = self.get_height(point_m.x, point_m.z) - origin_m.y;
        Vector3::new(global_point.x, height_m as f32, global_point.z)
    }

    /// How much of the ground in sight is built, from 0 to 1. It falls again after a teleport or
    /// an edit.
    #[func]
    fn get_load_progress(&self) -> f64 {
        let idle = f64::from(self.has_loaded);
        self.streamer
            .as_ref()
            .map_or(idle, |streamer| streamer.tree().progress())
    }

    /// Whether [signal loaded] has been sent.
    #[func]
    fn is_loaded(&self) -> bool {
        self.has_loaded
    }

    /// Whether, in the last frame, nothing was left to build or morph.
    #[func]
    fn is_settled(&self) -> bool {
        let streamer = self.streamer.as_ref();
        streamer.map_or(self.has_loaded, |streamer| streamer.tree().is_settled())
    }

    /// Every chunk that exists, in no order. Those drawn now have a [code]mesh[/code].
    #[func]
    fn get_chunks(&self) -> Array<Gd<QuadTreeTerrainChunk>> {
        let views = self.streamer.iter().flat_map(Streamer::chunks);
        views.map(|view| view.node.clone().cast()).collect()
    }

    /// The number of chunks that are solid now, in whole or in part.
    #[func]
    fn get_collider_count(&self) -> i64 {
        self.collision.as_ref().map_or(0, |it| it.colliders.count()) as i64
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let mut warnings = self.camera_problems();
        if let Some(Err(problem)) = self.settings.as_ref().map(|it| it.bind().snapshot()) {
            warnings.push(format!("In `settings`, {problem}."));
        }
        if self.base().get_transform() != Transform3D::IDENTITY {
            warnings.push("The ground is fixed in the world. Reset this node's transform.".into());
        }
        warnings.iter().map(GString::from).collect()
    }
}

impl QuadTreeTerrain {
    /// The ground as the settings give it now, or as they last did if they are now bad, with its
    /// roads.
    pub fn snapshot(&mut self) -> &Snapshot {
        let settings = self.settings.as_ref();
        let read = settings.map_or_else(|| Ok(Snapshot::default()), |it| it.bind().snapshot());
        let problem = read.map(|snapshot| self.snapshot = snapshot).err();
        if problem != self.settings_problem {
            if let Some(problem) = &problem {
                let message = format!("in `settings`, {problem}. The ground stays as it was.");
                report::error(&self.to_gd(), message);
            }
            self.settings_problem = problem;
            self.base_mut().update_configuration_warnings();
        }
        self.snapshot.set_earthworks(self.works.earthworks());
        &self.snapshot
    }

    fn enter(&mut self) {
        let mut node = self.base_mut();
        physics_thread::wait_at_quit(&node);
        // Internal processing is out of reach of a script's `set_process(false)`.
        node.set_process_internal(true);
        node.set_physics_process_internal(!Engine::singleton().is_editor_hint());
        if !Engine::singleton().is_editor_hint() {
            if node.get_physics_process_priority() == 0 {
                node.set_physics_process_priority(PHYSICS_PRIORITY);
            }
            if node.get_process_priority() == 0 {
                node.set_process_priority(PROCESS_PRIORITY);
            }
        }
        node.add_to_group(origin::CONTAINER_GROUP);
        origin::listen(&mut node);
    }

    fn query_point_m(&mut self, x_m: f64, z_m: f64) -> Option<DVec2> {
        self.snapshot();
        let checked = check::finite("x", x_m).and(check::finite("z", z_m));
        let checked = checked.inspect_err(|error| report::error(&self.to_gd(), error));
        checked.ok().map(|_| DVec2::new(x_m, z_m))
    }

    fn is_accepted(&self, name: &'static str, value: f64) -> bool {
        let checked = check::not_negative(name, value);
        checked
            .inspect_err(|error| report::error(&self.to_gd(), error))
            .is_ok()
    }

    fn camera_problems(&self) -> Vec<String> {
        let cameras = cameras::in_game(&self.base(), &self.cameras);
        cameras.iter().filter_map(cameras::problem).collect()
    }

    fn warn_of_new_problems(&mut self) {
        let problems = self.camera_problems();
        if problems == self.warnings {
            return;
        }
        if !Engine::singleton().is_editor_hint() {
            let new = problems.iter().filter(|it| !self.warnings.contains(it));
            new.for_each(|problem| report::warning(&self.to_gd(), problem));
        }
        self.warnings = problems;
        self.base_mut().update_configuration_warnings();
    }

    fn update_chunks(&mut self) {
        self.warn_of_new_problems();
        let snapshot = self.snapshot().clone();
        self.works.tell(&snapshot.ground);
        let origin_m = origin::position_m(&self.base());
        let cameras = cameras::find(&self.base(), &self.cameras);
        let viewers = cameras
            .iter()
            .filter_map(|it| cameras::viewer(it, origin_m));
        let viewers: Vec<_> = viewers.collect();
        let frame = Frame {
            snapshot: &snapshot,
            look: LookSettings {
                material: self.material.clone(),
                sea_material: self.sea_material.clone(),
                render_layers: self.render_layers as u32,
                casts_shadow: self.cast_shadow,
                shows_levels: self.debug_show_levels,
                surfaces: snapshot.surfaces,
                sea_level_m: snapshot.sea_level_m,
            },
            // Between two cameras there may be a frame with none, which should cost nothing.
            viewers: (!self.debug_paused && !viewers.is_empty()).then_some(&viewers),
            origin_m,
            morph_step: (self.base().get_process_delta_time() / self.morph_time).min(1.0),
            has_skirts: !self.debug_hide_skirts,
            is_loading: !self.has_loaded,
        };
        let mut node = self.to_gd().upcast();
        let first = || frame.viewers.map(|_| Streamer::new(&snapshot));
        if let Some(mut streamer) = self.streamer.take().or_else(first) {
            // Adding children calls back into this node.
            let guard = free_guard::open(self);
            streamer.update(&mut node, frame);
            drop(guard);
            self.streamer = Some(streamer);
        }
        if !self.has_loaded && (viewers.is_empty() || self.get_load_progress() == 1.0) {
            self.has_loaded = true;
            signal::emit_later(&node, "loaded", &[]);
        }
    }

    fn update_colliders(&mut self) {
        let snapshot = self.snapshot().clone();
        let origin_m = origin::position_m(&self.base());
        let (mut members, mut cameras) = (Vec::new(), Vec::new());
        if self.collision_enabled {
            members = collision::members(&self.base());
            cameras = cameras::find(&self.base(), &self.cameras);
        }
        let followed = members
            .iter()
            .cloned()
            .chain(cameras.into_iter().map(Gd::upcast));
        let movers: Vec<_> = followed
            .map(|node| collision::mover(&node, origin_m))
            .collect();
        let tick = Tick {
            snapshot: &snapshot,
            settings: ColliderSettings {
                layer: self.collision_layer as u32,
                mask: self.collision_mask as u32,
                material: self.physics_material.clone(),
            },
            movers: &movers,
            radius_m: self.collision_radius,
            duration_s: self.base().get_physics_process_delta_time(),
            origin_m,
        };
        let care = Care {
            is_solid: self.collision_enabled,
            does_rescue: self.rescue_enabled,
            depth_m: self.rescue_depth,
        };
        let mut node = self.to_gd().upcast();
        let mut collision = self.collision.take().unwrap_or_default();
        let guard = free_guard::open(self);
        collision.update(&mut node, &tick, &members, care);
        drop(guard);
        self.collision = Some(collision);
    }

    fn follow_origin(&mut self) {
        let origin_m = origin::position_m(&self.base());
        if let Some(streamer) = &mut self.streamer {
            streamer.follow_origin(origin_m);
        }
        if let Some(collision) = &mut self.collision {
            collision.colliders.follow_origin(origin_m);
        }
    }
}
