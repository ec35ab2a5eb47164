//! The terrain's node: its properties, its frame and its physics tick.

use backroads_base::check;
use backroads_terrain::collision::CollisionTick;
use backroads_terrain::earthworks::CorridorRegistry;
use backroads_terrain::{ChunkStreamer, StreamingFrame};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Camera3D, Material, PhysicsMaterial};

use super::cameras;
use super::chunk::QuadTreeTerrainChunk;
use super::chunk_nodes::ChunkNodes;
use super::collision::{self, CollisionOptions, TerrainCollision};
use super::materials::MaterialSettings;
use super::settings::QuadTreeTerrainSettings;
use super::settings_cache::{SettingsCache, Subscriptions};
use crate::compat::collection::Objects;
use crate::compat::physics_thread;
use crate::support::prelude::*;
use crate::surface::BODY_GROUP;
use crate::{origin, world};

class! {
    /// Ground up to 10,000 km across, built as the cameras move, with colliders under the bodies.
    ///
    /// It works as it is: add it to a scene with a [Camera3D] whose [code]far[/code] is 20 km or
    /// more. Give it [member settings] to change the land. Add a [FloatingOrigin] if players go
    /// more than a few kilometres. The ground is fixed in the world, so this node's own transform
    /// is ignored.
    ///
    /// Positions called [i]true[/i] are 64-bit, and do not change in an origin shift. With no
    /// [FloatingOrigin] they are the scene's global positions.
    pub struct QuadTreeTerrain: Node3D {
        pub(super) cache: SettingsCache,
        pub(super) corridors: CorridorRegistry,
        /// From the first physics tick on.
        pub(super) collision: Option<TerrainCollision>,
        /// From the first frame with a camera on.
        chunks: Option<(ChunkStreamer, ChunkNodes)>,
        collision_options: CollisionOptions,
        has_loaded: bool,
    }
    properties() {
        /// The land and the chunk sizes. Empty means a new [QuadTreeTerrainSettings]'s.
        #[export]
        settings: Option<Gd<QuadTreeTerrainSettings>>, then outdate_cache;
        /// The cameras to build for. Empty means the current camera of every viewport that shows
        /// this world, so split screens work. Fill it to leave out a mirror or a map.
        #[export]
        cameras: Objects<Camera3D>;

        /// The ground's material. Empty means grass, rock, sand and snow; to change their colours
        /// or give them textures, use a copy of [code]presets/terrain/material.tres[/code]. UVs are
        /// in metres.
        #[export_group(name = "Look")]
        #[export]
        material: Option<Gd<Material>>;
        /// The water's material, for [member QuadTreeTerrainSettings.sea_enabled].
        #[export]
        sea_material: Option<Gd<Material>>;
        /// How long one level takes to turn into the next, in seconds. 0 swaps them at once.
        /// Shorten it for aircraft, since a chunk splits again only when its morph has ended.
        #[export(range = (0.0, 3.0, 0.01, suffix = "s"))]
        morph_time: f64 = 0.6, in check::not_negative;
        /// Whether hills cast shadows.
        #[export]
        cast_shadow: bool = true;
        /// The render layers of the ground and the sea.
        #[export(flags_3d_render)]
        render_layers: i64 = 1;

        /// Whether the ground is solid: under every physics body, wherever it is, and for
        /// [member collision_radius] round the cameras.
        #[export_group(name = "Collision", prefix = "collision_")]
        #[export]
        collision_enabled: bool => collision_options.is_enabled;
        /// How far the ground is solid round each camera and each node in the group
        /// [code]backroads_terrain_bodies[/code], which every [RaycastVehicle] joins, in metres.
        /// Raise it for long rays. It counts as 16 m at least, and as 8 of the smallest chunks at
        /// most.
        #[export(range = (16.0, 1000.0, 1.0, suffix = "m"))]
        collision_radius: f64 = 100.0, in check::not_negative;
        /// The physics layers that the ground is in.
        #[export(flags_3d_physics)]
        collision_layer: i64 => collision_options.layer;
        /// The physics layers that the ground scans.
        #[export(flags_3d_physics)]
        collision_mask: i64 => collision_options.mask;
        /// The friction and bounce that hulls and other bodies meet. Tyres go by
        /// [method get_surface].
        #[export]
        physics_material: Option<Gd<PhysicsMaterial>> => collision_options.material;

        /// Whether a body that has fallen through the ground is put back on it. One that was put in
        /// a cave is left there, unless it is in the group, as vehicles are: switch this off for
        /// tunnels.
        #[export_group(name = "Rescue", prefix = "rescue_")]
        #[export]
        rescue_enabled: bool => collision_options.does_rescue;
        /// How far under the ground a body must be, in metres. In the group its origin counts, so
        /// raise this if an origin lies below its body. Otherwise the middle of its shapes counts.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        rescue_depth: f64 = 0.5, in check::not_negative;

        /// Paints each level of chunks in a colour of its own.
        #[export_group(name = "Debug", prefix = "debug_")]
        #[export]
        debug_show_levels: bool;
        /// Leaves out the skirts, to show the cracks that they hide.
        #[export]
        debug_hide_skirts: bool;
        /// Keeps the chunks as they are, so that you can fly off and look. Colliders carry on.
        #[export]
        debug_paused: bool;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
    members {
        /// The ground in sight is drawn at full detail for the first time, or there is no camera to
        /// draw it for. Take down a loading screen here. Colliders never need waiting for.
        #[signal]
        fn loaded();

        /// A chunk has been built. To scatter trees, pick one [member QuadTreeTerrainChunk.level]
        /// and add them as children of its chunks. An edit of the ground or of a road replaces the
        /// chunks that it touches.
        #[signal]
        fn chunk_added(chunk: Gd<QuadTreeTerrainChunk>);

        /// A chunk is about to be freed, with its children.
        #[signal]
        fn chunk_removed(chunk: Gd<QuadTreeTerrainChunk>);

        /// A body that was under the ground has been put back on it.
        #[signal]
        fn body_rescued(body: Gd<Node3D>);

        /// A body has gone past the edge of the world, where there is no ground. Put it back or
        /// free it. With nothing connected, the first such body gets a warning.
        #[signal]
        fn body_left_world(body: Gd<Node3D>);
    }
}

#[godot_api(secondary)]
impl QuadTreeTerrain {
    /// How much of the ground in sight is built, from 0 to 1. It falls again after a teleport or
    /// an edit.
    #[func]
    fn get_load_progress(&self) -> f64 {
        let idle = f64::from(self.has_loaded);
        (self.chunks.as_ref()).map_or(idle, |(streamer, _)| streamer.tree().progress())
    }

    /// Whether [signal loaded] has been sent.
    #[func]
    fn is_loaded(&self) -> bool {
        self.has_loaded
    }

    /// Whether, in the last frame, nothing was left to build or morph.
    #[func]
    fn is_settled(&self) -> bool {
        let chunks = self.chunks.as_ref();
        chunks.map_or(self.has_loaded, |(streamer, _)| {
            streamer.tree().is_settled()
        })
    }

    /// Every chunk that exists, in no order. Those drawn now have a [code]mesh[/code].
    #[func]
    fn get_chunks(&mut self) -> Array<Gd<QuadTreeTerrainChunk>> {
        (self.chunks.iter_mut().flat_map(|(_, nodes)| nodes.nodes())).collect()
    }

    /// The number of chunks that are solid now, in whole or in part.
    #[func]
    fn get_collider_count(&self) -> i64 {
        (self.collision.as_ref()).map_or(0, |it| it.colliders.chunk_count() as i64)
    }

    /// Keeps the ground solid for [member collision_radius] round [param body], wherever the
    /// cameras are. The same as adding it to the group [code]backroads_terrain_bodies[/code]. A
    /// physics body has the ground that it touches without this.
    #[func]
    fn add_body(&self, body: Option<Gd<Node3D>>) {
        if let Some(mut body) = self.required("body", body) {
            body.add_to_group(BODY_GROUP);
        }
    }

    /// Undoes [method add_body].
    #[func]
    fn remove_body(&self, body: Option<Gd<Node3D>>) {
        if let Some(mut body) = self.required("body", body) {
            body.remove_from_group(BODY_GROUP);
        }
    }
}

impl Lifecycle for QuadTreeTerrain {
    const SCHEDULE: Schedule = schedule::TERRAIN;
    const RUNS_IN_EDITOR: bool = true;
    const FOLLOWS_ORIGIN: bool = true;

    fn warnings(&self) -> Vec<String> {
        let mut warnings = self.camera_problems();
        if let Some(settings) = &self.settings
            && let Err(problem) = settings.bind().snapshot(&mut Subscriptions::default())
        {
            warnings.push(format!("In `settings`, {problem}."));
        }
        if self.base().get_transform() != Transform3D::IDENTITY {
            warnings.push("The ground is fixed in the world. Reset this node's transform.".into());
        }
        warnings
    }

    fn on_enter(&mut self) {
        physics_thread::wait_at_quit(&self.base());
        self.base_mut().add_to_group(origin::CONTAINER_GROUP);
        // The origin may have moved while it was out of the tree.
        self.on_shift();
    }

    fn on_frame(&mut self) {
        self.show_warnings("cameras", &self.camera_problems());
        let snapshot = self.snapshot().clone();
        self.corridors.announce(&snapshot.ground);
        let origin_m = world::origin_m(&self.base());
        let cameras = cameras::find(&self.base(), &self.cameras).into_iter();
        let viewers = Vec::from_iter(cameras.filter_map(|it| cameras::viewer(&it, origin_m)));
        let materials = MaterialSettings {
            ground: self.material.clone(),
            sea: self.sea_material.clone(),
            render_layers: self.render_layers as u32,
            casts_shadow: self.cast_shadow,
            shows_levels: self.debug_show_levels,
            surfaces: snapshot.surfaces,
            sea_level_m: snapshot.sea_level_m,
        };
        let frame = StreamingFrame {
            snapshot: &snapshot,
            viewers: &viewers,
            morph_step: (self.base().get_process_delta_time() / self.morph_time).min(1.0),
            has_skirts: !self.debug_hide_skirts,
            is_loading: !self.has_loaded,
        };
        // Between two cameras there may be a frame with none, which should cost nothing.
        let is_streaming = !self.debug_paused && !viewers.is_empty();
        let first = || (ChunkStreamer::new(&snapshot), ChunkNodes::new());
        let chunks = self.chunks.take().or_else(|| is_streaming.then(first));
        if let Some((mut streamer, mut nodes)) = chunks {
            self.with_user_code(|terrain| {
                nodes.follow_origin(origin_m);
                nodes.set_materials(materials, origin_m);
                if is_streaming {
                    streamer.update(&frame, |event| {
                        nodes.apply(terrain, &snapshot.layout, event)
                    });
                }
            });
            self.chunks = Some((streamer, nodes));
        }
        if !self.has_loaded && (viewers.is_empty() || self.get_load_progress() == 1.0) {
            self.has_loaded = true;
            signal::emit_later(&self.to_gd(), "loaded", &[]);
        }
    }

    fn on_tick(&mut self) {
        let snapshot = self.snapshot().clone();
        let origin_m = world::origin_m(&self.base());
        let options = self.collision_options.clone();
        let (mut members, mut cameras) = (Vec::new(), Vec::new());
        if options.is_enabled {
            members = collision::members(&self.base());
            cameras = cameras::find(&self.base(), &self.cameras);
        }
        let followed = (members.iter().cloned()).chain(cameras.into_iter().map(Gd::upcast));
        let tick = CollisionTick {
            snapshot: &snapshot,
            foci: &Vec::from_iter(followed.map(|node| collision::focus(node, origin_m))),
            radius_m: self.collision_radius,
            rescue_depth_m: self.rescue_depth,
            duration_s: self.base().get_physics_process_delta_time(),
            origin_m,
        };
        let mut collision = self.collision.take().unwrap_or_else(TerrainCollision::new);
        let leavers = self.with_user_code(|node| collision.update(node, &tick, &members, &options));
        self.collision = Some(collision);
        for body in (leavers.iter()).filter(|it| it.is_instance_valid() && it.is_inside_tree()) {
            self.report_leaving(body);
        }
    }

    fn on_shift(&mut self) {
        let origin_m = world::origin_m(&self.base());
        if let Some((_, nodes)) = &mut self.chunks {
            nodes.follow_origin(origin_m);
        }
        if let Some(collision) = &mut self.collision {
            collision.static_bodies.pieces.follow_origin(origin_m);
        }
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        if let (Node3DNotification::EXIT_WORLD, Some(collision)) = (what, &mut self.collision) {
            collision.leave_world();
        }
    }
}

impl QuadTreeTerrain {
    /// How many layers it has read or compared, for the test that far ones cost nothing.
    #[cfg(feature = "test-hooks")]
    pub fn layer_visit_count(&self) -> usize {
        self.cache.visit_count
    }

    fn outdate_cache(&mut self) {
        self.cache.outdate();
    }

    fn camera_problems(&self) -> Vec<String> {
        let cameras = cameras::in_game(&self.base(), &self.cameras);
        cameras.iter().filter_map(cameras::problem).collect()
    }

    fn report_leaving(&self, body: &Gd<Node3D>) {
        if self.base().has_connections("body_left_world") {
            signal::emit_later(&self.to_gd(), "body_left_world", vslice![*body]);
        } else if self.diagnostics().is_first("body_left_world") {
            self.warn(format_args!(
                "\"{}\" has left the edge of the world, where there is no ground. Connect \
                 `body_left_world` to put it back or free it, or raise `main_chunk_size` in \
                 `settings`. This is said once.",
                body.get_path()
            ));
        }
    }
}
