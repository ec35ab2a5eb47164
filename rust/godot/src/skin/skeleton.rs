//! A skeleton's final pose, modifiers included.

use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{PhysicalBoneSimulator3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use parking_lot::Mutex;

use crate::support::changes::Connection;

/// Follows one skeleton. What its modifiers do can be read only during `skeleton_updated`.
pub struct SkeletonPoses {
    pub id: InstanceId,
    /// Each bone's pose when the skeleton last updated, if modifiers were at work on it.
    modified: Arc<Mutex<Vec<Transform3D>>>,
    _on_update: Connection,
}

impl SkeletonPoses {
    pub fn new(skeleton: &Gd<Skeleton3D>) -> Self {
        let (id, modified) = (skeleton.instance_id(), Arc::new(Mutex::new(Vec::new())));
        let shared = modified.clone();
        let on_update = Connection::new(skeleton, "skeleton_updated", move |_| {
            let skeleton = Gd::<Skeleton3D>::from_instance_id(id);
            let mut poses = std::mem::take(&mut *shared.lock());
            poses.clear();
            if has_active_modifier(&skeleton) {
                let bones = 0..skeleton.get_bone_count();
                poses.extend(bones.map(|bone| skeleton.get_bone_global_pose(bone)));
            }
            *shared.lock() = poses;
        });
        // A paused skeleton would not update, and so not show what its modifiers did.
        if skeleton.get_bone_count() > 0 && has_active_modifier(skeleton) {
            let position = skeleton.get_bone_pose_position(0);
            skeleton.clone().set_bone_pose_position(0, position);
        }
        Self {
            id,
            modified,
            _on_update: on_update,
        }
    }

    /// Gives a bone's pose. With no modifier the present pose is the one that will be drawn, so a
    /// bone that a script has just moved counts at once.
    pub fn reader(&self, skeleton: Gd<Skeleton3D>) -> impl Fn(i32) -> Affine3A + use<> {
        let modified = self.modified.lock().clone();
        move |bone| {
            let recorded = modified.get(bone as usize).copied();
            affine(recorded.unwrap_or_else(|| skeleton.get_bone_global_pose(bone)))
        }
    }
}

fn has_active_modifier(skeleton: &Gd<Skeleton3D>) -> bool {
    let children = skeleton.get_children_ex().include_internal(true).done();
    children.iter_shared().any(|child| {
        match_class! { child,
            // Every skeleton has a hidden one, which is active even with no ragdoll.
            ragdoll @ PhysicalBoneSimulator3D => ragdoll.is_simulating_physics(),
            modifier @ SkeletonModifier3D => modifier.is_active(),
            _ => false,
        }
    })
}

pub fn affine(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols();
    Affine3A::from_cols_array_2d(&[x, y, z, transform.origin].map(|column| column.to_array()))
}
