//! What scripts and roads ask about a terrain's ground.

use backroads_base::check;
use backroads_terrain::earthworks::CorridorHandle;
use backroads_terrain::{Ground, TerrainSnapshot, UncutTerrain};
use glam::{DVec2, Vec3Swizzles};

use super::node::QuadTreeTerrain;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::prelude::*;
use crate::world;

/// A road that is further off than this counts as none.
const ROAD_SEARCH_M: f64 = 100.0;

#[godot_api(secondary)]
impl QuadTreeTerrain {
    /// The true height of the ground at a true position, loaded or not, as roads have left it.
    #[func]
    fn get_height(&mut self, x: f64, z: f64) -> f64 {
        (self.point_m(x, z)).map_or(0.0, |point_m| self.snapshot().ground.height_m(point_m))
    }

    /// The true heights at many [param offsets] in X and Z from a true position. For each point it
    /// is many times faster than [method get_height].
    #[func]
    fn get_heights(&mut self, x: f64, z: f64, offsets: PackedVector2Array) -> PackedFloat64Array {
        let offsets = offsets.as_slice();
        let mut heights_m = vec![0.0; offsets.len()];
        if let Some(index) = offsets.iter().position(|by| !by.is_finite()) {
            let offset = offsets[index];
            self.error(format_args!(
                "`offsets[{index}]` is {offset}, but it must be finite"
            ));
        } else if let Some(point_m) = self.point_m(x, z) {
            let points_m =
                (offsets.iter()).map(|by| point_m + DVec2::new(by.x.into(), by.y.into()));
            self.snapshot().ground.sample(points_m, 0.0, &mut heights_m);
        }
        PackedArray::from(heights_m.as_slice())
    }

    /// The ground's unit normal at a true position, loaded or not.
    #[func]
    fn get_normal(&mut self, x: f64, z: f64) -> Vector3 {
        let normal = (self.point_m(x, z)).map(|point_m| self.snapshot().normal(point_m));
        normal.map_or(Vector3::UP, IntoGodot::into_godot)
    }

    /// What the ground is at a true position: [code]&"grass"[/code], [code]&"rock"[/code],
    /// [code]&"sand"[/code] or [code]&"snow"[/code].
    #[func]
    fn get_surface(&mut self, x: f64, z: f64) -> StringName {
        let point_m = self.point_m(x, z).unwrap_or_default();
        self.snapshot().surface(point_m).name().into()
    }

    /// [method get_surface] for a global position in the scene. Tyres ask this.
    #[func]
    fn get_surface_at(&mut self, global_point: Vector3) -> StringName {
        let point_m = (world::origin_m(&self.base()) + global_point.into_core()).xz();
        let collision = self.collision.as_ref();
        let Some(ground) = collision.and_then(|it| it.colliders.ground_at(point_m)) else {
            return self.get_surface(point_m.x, point_m.y);
        };
        let rules = self.cache.snapshot.surfaces;
        (rules.surface(ground.height_m, ground.normal.y).name()).into()
    }

    /// The point of the ground above or below a global position in the scene, as a global position.
    #[func]
    fn get_ground_position(&mut self, global_point: Vector3) -> Vector3 {
        let origin_m = world::origin_m(&self.base());
        let point_m = origin_m + global_point.into_core();
        let height_m = self.get_height(point_m.x, point_m.z) - origin_m.y;
        Vector3::new(global_point.x, height_m as f32, global_point.z)
    }

    /// Metres from a true position to the nearest edge of a road or bridge whose
    /// [member RoadGenerator.terrain] is this one, seen from above. It is 0 on the road, and
    /// [constant @GDScript.INF] past 100 m. Keep trees 5 m or more away.
    #[func]
    fn get_road_distance(&self, x: f64, z: f64) -> f64 {
        let distance_m = |point_m| (self.corridors.earthworks()).distance_m(point_m, ROAD_SEARCH_M);
        self.point_m(x, z).map_or(f64::INFINITY, distance_m)
    }
}

impl QuadTreeTerrain {
    /// Lets a node cut this ground until it drops the handle. `wake` is called, with this terrain
    /// borrowed, when the ground near its corridors has changed or the terrain is freed.
    pub fn corridor_handle(&self, wake: impl Fn() + Send + Sync + 'static) -> CorridorHandle {
        self.corridors.register(wake)
    }

    /// The ground as every road has left it.
    pub fn cut_ground(&mut self) -> Ground {
        self.snapshot().ground.clone()
    }

    /// The ground that roads are laid over.
    pub fn uncut(&mut self) -> UncutTerrain {
        self.snapshot().uncut()
    }

    /// The ground as the settings give it now, or as they last did if they are now bad, with its
    /// roads.
    pub(super) fn snapshot(&mut self) -> &TerrainSnapshot {
        if let Some(outcome) = self.cache.refresh(self.settings.as_ref()) {
            let message =
                |problem| format!("in `settings`, {problem}. The ground stays as it was.");
            self.show_errors("ground", outcome.err().map(message).as_slice());
        }
        let snapshot = &mut self.cache.snapshot;
        snapshot.ground.set_earthworks(self.corridors.earthworks());
        snapshot
    }

    fn point_m(&self, x_m: f64, z_m: f64) -> Option<DVec2> {
        self.accept(check::finite("x", x_m).and(check::finite("z", z_m)))?;
        Some(DVec2::new(x_m, z_m))
    }
}
