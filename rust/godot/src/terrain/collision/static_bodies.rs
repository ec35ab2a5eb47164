//! The static bodies and height-map shapes that the colliders are made of.

use backroads_terrain::collision::{ColliderBody, ColliderEdit, ColliderPiece, PatchKey};
use godot::classes::{HeightMapShape3D, StaticBody3D};
use godot::prelude::*;

use super::CollisionOptions;
use crate::support::generated::Pieces;
use crate::surface::SURFACE_METADATA;

#[derive(Default)]
pub struct StaticBodies {
    /// Each with the numbers of its shape owners, by patch.
    pub pieces: Pieces<ColliderBody, StaticBody3D, Vec<(Option<PatchKey>, u32)>>,
    options: CollisionOptions,
}

impl StaticBodies {
    /// Returns whether other bodies would feel a change.
    pub fn configure(&mut self, new: &CollisionOptions) -> bool {
        let old = std::mem::replace(&mut self.options, new.clone());
        let has_changed =
            (old.layer, old.mask) != (new.layer, new.mask) || old.material != new.material;
        if has_changed {
            (self.pieces.living()).for_each(|(body, _)| configure(body, new));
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
        let existing = existing.and_then(|(piece, owners)| Some((piece.node()?, owners)));
        match (edit, existing) {
            (ColliderEdit::Add { pieces, .. }, Some((body, owners))) => {
                owners.extend(
                    (pieces.iter()).map(|(patch, it)| (*patch, add_shape(body, terrain, it))),
                );
            }
            (ColliderEdit::Add { position_m, pieces }, None) => {
                let mut body = StaticBody3D::new_alloc();
                let surface = Callable::from_object_method(terrain, "get_surface_at");
                body.set_meta(SURFACE_METADATA, &surface.to_variant());
                configure(&mut body, &self.options);
                // Before it is in the tree, since Jolt builds a body anew for each later shape.
                let add = |(patch, piece)| (patch, add_shape(&mut body, terrain, &piece));
                let owners = pieces.into_iter().map(add).collect();
                self.pieces.insert(terrain, key, body, position_m, owners);
            }
            (ColliderEdit::Remove(keys), Some((body, owners))) => {
                let removed =
                    owners.extract_if(.., |it| it.0.is_some_and(|key| keys.contains(&key)));
                removed.for_each(|(_, owner)| body.remove_shape_owner(owner));
            }
            (ColliderEdit::Remove(_), None) => {}
            (ColliderEdit::Free, _) => {
                (self.pieces.remove(&key).into_iter()).for_each(|(piece, _)| piece.discard());
            }
        }
    }
}

fn configure(body: &mut Gd<StaticBody3D>, options: &CollisionOptions) {
    body.set_collision_layer(options.layer);
    body.set_collision_mask(options.mask);
    body.set_physics_material_override(options.material.as_ref());
}

/// Returns the number by which to remove it.
fn add_shape(body: &mut Gd<StaticBody3D>, terrain: &Gd<Node3D>, piece: &ColliderPiece) -> u32 {
    let mut shape = HeightMapShape3D::new_gd();
    shape.set_map_width(piece.side as i32);
    shape.set_map_depth(piece.side as i32);
    shape.set_map_data(&PackedArray::from(piece.heights.as_slice()));
    let scale = Basis::from_scale(Vector3::splat(piece.scale_m));
    let position = Vector3::new(piece.centre_m.x as f32, 0.0, piece.centre_m.y as f32);
    let owner = body.create_shape_owner(terrain);
    body.shape_owner_set_transform(owner, Transform3D::new(scale, position));
    body.shape_owner_add_shape(owner, &shape);
    owner
}
