//! A skeleton's final pose, through a skin's binds.

use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{PhysicalBoneSimulator3D, Skeleton3D, SkeletonModifier3D, Skin};
use godot::prelude::*;
use parking_lot::Mutex;

use super::hook::{Hook, Watch};
use super::problem::SamplerProblem;

/// Each bone's pose when the skeleton last updated, if modifiers were at work on it.
type ModifiedPoses = Arc<Mutex<Vec<Transform3D>>>;

/// Follows one skeleton. What its modifiers do can be read only during `skeleton_updated`.
pub struct SkeletonWatch {
    pub id: InstanceId,
    modified: ModifiedPoses,
    _hook: Hook,
}

impl SkeletonWatch {
    pub fn new(skeleton: &Gd<Skeleton3D>) -> Self {
        let (id, modified) = (skeleton.instance_id(), ModifiedPoses::default());
        let shared = modified.clone();
        let record = move || {
            let skeleton = Gd::<Skeleton3D>::from_instance_id(id);
            let mut poses = std::mem::take(&mut *shared.lock());
            poses.clear();
            if has_active_modifier(&skeleton) {
                let bones = 0..skeleton.get_bone_count();
                poses.extend(bones.map(|bone| skeleton.get_bone_global_pose(bone)));
            }
            *shared.lock() = poses;
        };
        // A paused skeleton would not update, and so not show what its modifiers did.
        if skeleton.get_bone_count() > 0 && has_active_modifier(skeleton) {
            let position = skeleton.get_bone_pose_position(0);
            skeleton.clone().set_bone_pose_position(0, position);
        }
        let updated = Signal::from_object_signal(skeleton, "skeleton_updated");
        Self {
            id,
            modified,
            _hook: Hook::calling(updated, record),
        }
    }

    /// Appends each bind's transform. With no modifier the present pose is the one that will be
    /// drawn, so a bone that a script has just moved counts at once.
    pub fn pose(&self, skeleton: &Gd<Skeleton3D>, binds: &Binds, posed: &mut Vec<Affine3A>) {
        let modified = self.modified.lock().clone();
        posed.extend(binds.bones.iter().map(|&(bone, bind_pose)| {
            let recorded = modified.get(bone as usize).copied();
            affine(recorded.unwrap_or_else(|| skeleton.get_bone_global_pose(bone))) * bind_pose
        }));
    }
}

/// The bone and the bind pose of each bind that a mesh uses.
pub struct Binds {
    bones: Vec<(i32, Affine3A)>,
    skin: Watch,
    /// It changes when a bone is added or renamed.
    skeleton_version: (InstanceId, u64),
}

impl Binds {
    pub fn new(
        used: &[u32],
        skin: &Gd<Skin>,
        skeleton: &Gd<Skeleton3D>,
    ) -> Result<Self, SamplerProblem> {
        let bones = used.iter().map(|&bind| {
            let bone = find_bone(bind, skin, skeleton)?;
            Ok((bone, affine(skin.get_bind_pose(bind as i32))))
        });
        Ok(Self {
            bones: bones.collect::<Result<_, SamplerProblem>>()?,
            skin: Watch::new(&skin.clone().upcast()),
            skeleton_version: (skeleton.instance_id(), skeleton.get_version()),
        })
    }

    pub fn still_hold(&self, skin: &Gd<Skin>, skeleton: &Gd<Skeleton3D>) -> bool {
        self.skin.still_holds(skin.instance_id())
            && self.skeleton_version == (skeleton.instance_id(), skeleton.get_version())
    }
}

/// A bind's name comes before its bone index.
fn find_bone(bind: u32, skin: &Gd<Skin>, skeleton: &Gd<Skeleton3D>) -> Result<i32, SamplerProblem> {
    let (bind_count, bone_count) = (skin.get_bind_count(), skeleton.get_bone_count());
    if bind >= bind_count as u32 {
        return Err(SamplerProblem::NoSuchBind { bind, bind_count });
    }
    let name = skin.get_bind_name(bind as i32).to_string();
    if !name.is_empty() {
        let bone = skeleton.find_bone(&name);
        return (bone >= 0)
            .then_some(bone)
            .ok_or(SamplerProblem::NoSuchName { bind, name });
    }
    let bone = skin.get_bind_bone(bind as i32);
    let problem = SamplerProblem::NoSuchBone {
        bind,
        bone,
        bone_count,
    };
    (0..bone_count)
        .contains(&bone)
        .then_some(bone)
        .ok_or(problem)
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

fn affine(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols();
    Affine3A::from_cols_array_2d(&[x, y, z, transform.origin].map(|column| column.to_array()))
}
