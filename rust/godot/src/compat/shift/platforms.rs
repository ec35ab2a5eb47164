//! Moves platforms that are synced to physics.
//!
//! Such a body answers each move by going back to its pose of the last physics step. After a shift
//! that pose is the old world's, and only the next step renews it. Until then the body is kept from
//! going back, and its moves are passed to the physics server for it.

use godot::classes::object::ConnectFlags;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{AnimatableBody3D, PhysicsServer3D};
use godot::prelude::*;

/// Sets a node's position at once, where a synced platform would wait for the next step.
pub fn set_position(node: &Gd<Node3D>, position: Vector3) {
    let platform = node.clone().try_cast::<AnimatableBody3D>().ok();
    let mut synced = platform.filter(|it| it.is_inside_tree() && it.is_sync_to_physics_enabled());
    (synced.iter_mut()).for_each(|it| it.set_sync_to_physics(false));
    node.clone().set_position(position);
    resume_sync(Vec::from_iter(synced));
}

/// Syncs platforms again that were moved with their sync off.
pub fn resume_sync(mut platforms: Vec<Gd<AnimatableBody3D>>) {
    platforms.retain(Gd::is_instance_valid);
    for platform in &mut platforms {
        platform.set_sync_to_physics(true);
        // Godot switches this on again as it takes up the pose of the next step.
        platform.set_notify_local_transform(false);
    }
    for in_physics in [true, false] {
        let poses = platforms.iter().filter(|it| is_waiting(it));
        let poses = poses.map(|it| (it.clone(), it.get_global_transform()));
        relay_later(poses.collect(), in_physics);
    }
}

fn is_waiting(platform: &Gd<AnimatableBody3D>) -> bool {
    platform.is_instance_valid()
        && platform.is_inside_tree()
        && platform.is_sync_to_physics_enabled()
        && !platform.is_local_transform_notification_enabled()
}

/// Passes on what has changed since these poses, at the end of each tick or of each frame.
fn relay_later(mut poses: Vec<(Gd<AnimatableBody3D>, Transform3D)>, in_physics: bool) {
    let Some(mut tree) = poses.first().map(|(platform, _)| platform.get_tree()) else {
        return;
    };
    let timer = (tree.create_timer_ex(0.0).process_in_physics(in_physics)).done();
    let relay = Callable::from_fn("relay_platforms", move |_| {
        poses.retain(|(platform, _)| is_waiting(platform));
        for (platform, pose) in &mut poses {
            let now = platform.get_global_transform();
            if std::mem::replace(pose, now) != now {
                let (rid, now) = (platform.get_rid(), now.to_variant());
                PhysicsServer3D::singleton().body_set_state(rid, BodyState::TRANSFORM, &now);
            }
        }
        relay_later(std::mem::take(&mut poses), in_physics);
    });
    // Deferred, so that it comes after the tweens.
    if let Some(mut timer) = timer {
        timer.connect_flags("timeout", &relay, ConnectFlags::DEFERRED);
    }
}
