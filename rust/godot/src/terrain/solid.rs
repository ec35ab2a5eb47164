//! The static bodies and shapes that the colliders are made of.

use std::sync::LazyLock;

use backroads_base::WorldPosition;
use backroads_terrain::{ColliderPiece, ColliderShape};
use glam::{DVec2, DVec3};
use godot::classes::{HeightMapShape3D, PhysicsMaterial, ProjectSettings, StaticBody3D};
use godot::prelude::*;

use super::adopt;
use crate::convert::IntoGodot;

/// Godot Physics searches a larger height map in blocks, and loses one long ray in fifty that way.
const SOUND_QUADS: usize = 15;

pub fn is_jolt() -> bool {
    // Godot reads the setting only as it starts.
    static IS_JOLT: LazyLock<bool> = LazyLock::new(|| {
        let settings = ProjectSettings::singleton();
        let engine = settings.get_setting_with_override("physics/3d/physics_engine");
        engine.to_string().contains("Jolt")
    });
    *IS_JOLT
}

/// What the user has chosen.
#[derive(Clone, Default, PartialEq)]
pub struct ColliderSettings {
    pub layer: u32,
    pub mask: u32,
    pub material: Option<Gd<PhysicsMaterial>>,
}

/// A static body of the terrain's. A script may free it by mistake, and it is then left alone.
pub struct Solid {
    body: Gd<StaticBody3D>,
    centre_m: DVec2,
}

impl Solid {
    /// One with no shapes, which is not in the tree yet.
    pub fn new(terrain: &Gd<Node3D>, centre_m: DVec2, settings: &ColliderSettings) -> Self {
        let mut body = StaticBody3D::new_alloc();
        let surface = Callable::from_object_method(terrain, "get_surface_at");
        body.set_meta("backroads_surface", &surface.to_variant());
        let mut solid = Self { body, centre_m };
        solid.configure(settings);
        solid
    }

    pub fn is_lost(&self) -> bool {
        !self.body.is_instance_valid()
    }

    /// Adds it to the tree, unless it is there. Jolt builds a body anew for each later shape.
    pub fn attach(&mut self, terrain: &mut Gd<Node3D>, origin_m: WorldPosition) {
        if !self.is_lost() && self.body.get_parent().is_none() {
            self.place(origin_m);
            adopt(terrain, self.body.clone().upcast());
        }
    }

    /// Returns the numbers by which to remove it.
    pub fn add_shape(&mut self, terrain: &Gd<Node3D>, of: &ColliderShape) -> Vec<u32> {
        let most_quads = if is_jolt() { usize::MAX } else { SOUND_QUADS };
        let add = |piece: ColliderPiece| {
            let mut shape = HeightMapShape3D::new_gd();
            shape.set_map_width(piece.side as i32);
            shape.set_map_depth(piece.side as i32);
            shape.set_map_data(&PackedArray::from(piece.heights.as_slice()));
            let scale = Basis::from_scale(Vector3::splat(piece.scale_m));
            let pose = Transform3D::new(scale, level(piece.centre_m - self.centre_m).into_godot());
            let owner = self.body.create_shape_owner(terrain);
            self.body.shape_owner_set_transform(owner, pose);
            self.body.shape_owner_add_shape(owner, &shape);
            owner
        };
        of.pieces(most_quads).map(add).collect()
    }

    pub fn remove_shape(&mut self, owners: &[u32]) {
        if !self.is_lost() {
            (owners.iter()).for_each(|&owner| self.body.remove_shape_owner(owner));
        }
    }

    pub fn place(&mut self, origin_m: WorldPosition) {
        if !self.is_lost() {
            let position = (level(self.centre_m) - origin_m).into_godot();
            self.body.set_position(position);
        }
    }

    pub fn configure(&mut self, settings: &ColliderSettings) {
        if !self.is_lost() {
            self.body.set_collision_layer(settings.layer);
            self.body.set_collision_mask(settings.mask);
            (self.body).set_physics_material_override(settings.material.as_ref());
        }
    }

    pub fn free(self) {
        if !self.is_lost() {
            self.body.free();
        }
    }
}

fn level(point_m: DVec2) -> DVec3 {
    DVec3::new(point_m.x, 0.0, point_m.y)
}
