//! Height-map colliders under the bodies and cameras.
//!
//! Which collider arrives in which tick depends on the bodies alone. Workers only compute heights
//! ahead of time; where they are late, the main thread computes the same ones.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use backroads_base::WorldPosition;
use backroads_terrain::{ChunkKey, ColliderPlan, HeightGrid, Mover, Region};
use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::classes::{HeightMapShape3D, PhysicsMaterial, RigidBody3D, StaticBody3D};
use godot::prelude::*;

use super::adopt;
use super::snapshot::Snapshot;
use crate::convert::{IntoCore, IntoGodot};
use crate::pool;

const PREFETCH_COUNT: usize = 2;
/// How far from its origin a body may touch the ground: the length of a lorry.
const BODY_REACH_M: f64 = 16.0;

/// What the user has chosen.
#[derive(Clone, Default, PartialEq)]
pub struct ColliderSettings {
    pub layer: u32,
    pub mask: u32,
    pub material: Option<Gd<PhysicsMaterial>>,
}

/// What one tick's update needs.
pub struct Tick<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: ColliderSettings,
    pub movers: &'a [Mover],
    pub radius_m: f64,
    pub duration_s: f64,
    pub origin_m: WorldPosition,
}

struct Tile {
    body: Gd<StaticBody3D>,
    heights: HeightGrid,
    centre_m: WorldPosition,
}

#[derive(Default)]
pub struct Colliders {
    plan: ColliderPlan,
    /// What the tiles are built from.
    snapshot: Snapshot,
    settings: ColliderSettings,
    origin_m: WorldPosition,
    tiles: BTreeMap<ChunkKey, Tile>,
    prefetched: BTreeMap<ChunkKey, Arc<OnceLock<HeightGrid>>>,
}

impl Colliders {
    pub fn update(&mut self, terrain: &mut Gd<Node3D>, tick: Tick) {
        self.tiles.retain(|_, tile| tile.body.is_instance_valid());
        self.follow_origin(tick.origin_m);
        if std::mem::replace(&mut self.settings, tick.settings) != self.settings {
            for tile in self.tiles.values_mut() {
                configure(&mut tile.body, &self.settings);
            }
            self.wake_bodies(terrain, &[Region::EVERYWHERE]);
        }
        let layout = tick.snapshot.layout;
        let changes = if layout == self.snapshot.layout {
            // A road presses down the corners of the triangles that it crosses.
            let margin_m = 2.0 * layout.quad_m(layout.max_depth());
            let changes = tick.snapshot.ground.all_changes_from(&self.snapshot.ground);
            changes.into_iter().map(|at| at.grown(margin_m)).collect()
        } else {
            vec![Region::EVERYWHERE]
        };
        let footprints = self.wake_bodies(terrain, &changes);
        self.snapshot = tick.snapshot.clone();
        self.plan
            .update(&layout, tick.movers, tick.radius_m, tick.duration_s);

        let is_good = |key: &ChunkKey| {
            self.plan.keeps(*key) && !changes.iter().any(|at| at.overlaps(layout.region(*key)))
        };
        self.prefetched.retain(|key, _| is_good(key));
        let dropped = self.tiles.extract_if(.., |key, _| !is_good(key));
        dropped.for_each(|(_, tile)| tile.body.free());
        // A body that has no colliders built for it would fall through while it waited its turn.
        for key in footprints
            .into_iter()
            .flat_map(|it| layout.smallest_chunks_in(it))
        {
            if self.plan.keeps(key) && !self.tiles.contains_key(&key) {
                self.attach(terrain, key);
            }
        }

        let is_missing = |(key, _): &(ChunkKey, bool)| !self.tiles.contains_key(key);
        let missing: Vec<_> = self.plan.wanted().filter(is_missing).collect();
        // Every urgent tile, or else one, once a worker has had a tick for it.
        let urgent_count = missing.iter().filter(|(_, is_urgent)| *is_urgent).count();
        let is_prefetched = |(key, _): &(ChunkKey, bool)| self.prefetched.contains_key(key);
        let due_count = urgent_count.max(missing.first().is_some_and(is_prefetched).into());
        for &(key, _) in &missing[..due_count] {
            self.attach(terrain, key);
        }
        for &(key, _) in missing[due_count..].iter().take(PREFETCH_COUNT) {
            self.prefetch(key);
        }
    }

    pub fn follow_origin(&mut self, origin_m: WorldPosition) {
        if std::mem::replace(&mut self.origin_m, origin_m) == origin_m {
            return;
        }
        for tile in self.tiles.values_mut() {
            if tile.body.is_instance_valid() {
                tile.body
                    .set_position((tile.centre_m - origin_m).into_godot());
            }
        }
    }

    pub fn count(&self) -> usize {
        self.tiles.len()
    }

    /// The true height and the normal of the collider at a point, if there is one.
    pub fn surface_at(&self, point_m: DVec2) -> Option<(f64, DVec3)> {
        let key = self.snapshot.layout.smallest_chunk_at(point_m)?;
        let (height_m, normal) = self.tiles.get(&key)?.heights.surface_at(point_m);
        Some((height_m, normal.as_dvec3()))
    }

    /// Wakes the rigid bodies over the tiles that `changes` touch, and returns where they may
    /// stand. Jolt would leave a sleeper hanging where its ground was.
    fn wake_bodies(&self, terrain: &Gd<Node3D>, changes: &[Region]) -> Vec<Region> {
        let regions = self
            .tiles
            .keys()
            .map(|&key| self.snapshot.layout.region(key));
        let changed: Vec<_> = regions
            .filter(|region| changes.iter().any(|at| at.overlaps(*region)))
            .collect();
        let Some(root) = terrain
            .get_tree()
            .get_root()
            .filter(|_| !changed.is_empty())
        else {
            return Vec::new();
        };
        let bodies = root
            .find_children_ex("*")
            .type_("RigidBody3D")
            .owned(false)
            .done();
        let mut footprints = Vec::new();
        for mut body in bodies.iter_shared().map(Gd::cast::<RigidBody3D>) {
            let position_m = self.origin_m + body.get_global_position().into_core();
            let footprint = Region::around(position_m.xz(), DVec2::splat(BODY_REACH_M));
            if body.get_world_3d() == terrain.get_world_3d()
                && changed.iter().any(|region| region.overlaps(footprint))
            {
                body.set_sleeping(false);
                footprints.push(footprint);
            }
        }
        footprints
    }

    fn prefetch(&mut self, key: ChunkKey) {
        self.prefetched.entry(key).or_insert_with(|| {
            let slot = Arc::new(OnceLock::new());
            let (snapshot, result) = (self.snapshot.clone(), slot.clone());
            pool::spawn(move || drop(result.set(heights(&snapshot, key))));
            slot
        });
    }

    fn attach(&mut self, terrain: &mut Gd<Node3D>, key: ChunkKey) {
        let prefetched = self
            .prefetched
            .remove(&key)
            .and_then(|slot| slot.get().cloned());
        let heights = prefetched.unwrap_or_else(|| heights(&self.snapshot, key));
        let layout = self.snapshot.layout;
        let mut shape = HeightMapShape3D::new_gd();
        shape.set_map_width(layout.detail() as i32 + 1);
        shape.set_map_depth(layout.detail() as i32 + 1);
        shape.set_map_data(&PackedArray::from(heights.heights_in_quads().as_slice()));

        let mut body = StaticBody3D::new_alloc();
        let owner = body.create_shape_owner(&*terrain);
        let scale = Basis::from_scale(Vector3::splat(layout.quad_m(key.depth) as f32));
        body.shape_owner_set_transform(owner, Transform3D::new(scale, Vector3::ZERO));
        body.shape_owner_add_shape(owner, &shape);
        let surface = Callable::from_object_method(terrain, "get_surface_at");
        body.set_meta("backroads_surface", &surface.to_variant());
        configure(&mut body, &self.settings);
        let centre_m = layout.centre_m(key);
        let centre_m = DVec3::new(centre_m.x, 0.0, centre_m.y);
        body.set_position((centre_m - self.origin_m).into_godot());
        adopt(terrain, body.clone().upcast());
        let tile = Tile {
            body,
            heights,
            centre_m,
        };
        self.tiles.insert(key, tile);
    }
}

fn heights(snapshot: &Snapshot, key: ChunkKey) -> HeightGrid {
    HeightGrid::of_collider(&snapshot.ground, &snapshot.layout, key)
}

fn configure(body: &mut Gd<StaticBody3D>, settings: &ColliderSettings) {
    body.set_collision_layer(settings.layer);
    body.set_collision_mask(settings.mask);
    body.set_physics_material_override(settings.material.as_ref());
}
