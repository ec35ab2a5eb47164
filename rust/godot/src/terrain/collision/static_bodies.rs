//! The static bodies and height-map shapes that the colliders are made of.

use backroads_base::WorldPosition;
use backroads_terrain::collision::{ColliderBody, ColliderEdit, ColliderPiece, PatchKey};
use glam::{DVec2, DVec3};
use godot::classes::{HeightMapShape3D, PhysicsMaterial, StaticBody3D};
use godot::prelude::*;

use crate::convert::IntoGodot;
use crate::support::generated::Pieces;
use crate::surface::SURFACE_METADATA;

/// What the user has chosen.
#[derive(Clone, PartialEq)]
pub struct StaticBodySettings {
    pub layer: u32,
    pub mask: u32,
    pub material: Option<Gd<PhysicsMaterial>>,
}

impl Default for StaticBodySettings {
    fn default() -> Self {
        Self {
            layer: 1,
            mask: 1,
            material: None,
        }
    }
}

impl StaticBodySettings {
    fn apply(&self, body: &mut Gd<StaticBody3D>) {
        body.set_collision_layer(self.layer);
        body.set_collision_mask(self.mask);
        body.set_physics_material_override(self.material.as_ref());
    }
}

/// One body's shapes.
struct ShapeOwners {
    centre_m: DVec2,
    owners: Vec<(Option<PatchKey>, u32)>,
}

#[derive(Default)]
pub struct StaticBodies {
    pieces: Pieces<ColliderBody, StaticBody3D, ShapeOwners>,
    settings: StaticBodySettings,
}

impl StaticBodies {
    pub fn follow_origin(&mut self, origin_m: WorldPosition) {
        self.pieces.follow_origin(origin_m);
    }

    /// Returns whether anything has changed.
    pub fn configure(&mut self, settings: &StaticBodySettings) -> bool {
        let has_changed = self.settings != *settings;
        if has_changed {
            self.settings = settings.clone();
            (self.pieces.living()).for_each(|(body, _)| settings.apply(body));
        }
        has_changed
    }

    /// Whether it is missing, as after a script has freed it by mistake.
    pub fn is_lost(&self, key: ColliderBody) -> bool {
        (self.pieces.get(&key)).is_none_or(|(piece, _)| piece.is_lost())
    }

    /// Adding and freeing bodies runs scripts.
    pub fn edit(&mut self, terrain: &mut Gd<Node3D>, key: ColliderBody, edit: ColliderEdit) {
        let existing = self.pieces.get_mut(&key);
        let existing = existing.and_then(|(piece, shapes)| Some((piece.node()?, shapes)));
        match (edit, existing) {
            (ColliderEdit::Add { pieces, .. }, Some((body, shapes))) => {
                shapes.add(body, terrain, pieces);
            }
            (ColliderEdit::Add { centre_m, pieces }, None) => {
                let mut body = StaticBody3D::new_alloc();
                let surface = Callable::from_object_method(terrain, "get_surface_at");
                body.set_meta(SURFACE_METADATA, &surface.to_variant());
                self.settings.apply(&mut body);
                // Before it is in the tree, since Jolt builds a body anew for each later shape.
                let owners = Vec::new();
                let mut shapes = ShapeOwners { centre_m, owners };
                shapes.add(&mut body, terrain, pieces);
                (self.pieces).insert(terrain, key, body, level(centre_m), shapes);
            }
            (ColliderEdit::Remove(patches), Some((body, shapes))) => shapes.remove(body, &patches),
            (ColliderEdit::Remove(_), None) => {}
            (ColliderEdit::Free, _) => {
                (self.pieces.remove(&key).into_iter()).for_each(|(piece, _)| piece.discard());
            }
        }
    }
}

impl ShapeOwners {
    fn add(
        &mut self,
        body: &mut Gd<StaticBody3D>,
        terrain: &Gd<Node3D>,
        pieces: Vec<(Option<PatchKey>, ColliderPiece)>,
    ) {
        for (patch, piece) in pieces {
            let mut shape = HeightMapShape3D::new_gd();
            shape.set_map_width(piece.side as i32);
            shape.set_map_depth(piece.side as i32);
            shape.set_map_data(&PackedArray::from(piece.heights.as_slice()));
            let scale = Basis::from_scale(Vector3::splat(piece.scale_m));
            let pose = Transform3D::new(scale, level(piece.centre_m - self.centre_m).into_godot());
            let owner = body.create_shape_owner(terrain);
            body.shape_owner_set_transform(owner, pose);
            body.shape_owner_add_shape(owner, &shape);
            self.owners.push((patch, owner));
        }
    }

    fn remove(&mut self, body: &mut Gd<StaticBody3D>, patches: &[PatchKey]) {
        let is_removed =
            |(patch, _): &mut (Option<_>, _)| patch.is_some_and(|it| patches.contains(&it));
        for (_, owner) in self.owners.extract_if(.., is_removed) {
            body.remove_shape_owner(owner);
        }
    }
}

fn level(point_m: DVec2) -> DVec3 {
    DVec3::new(point_m.x, 0.0, point_m.y)
}
