//! Hides a shift from the bodies' state in the physics server.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::platforms;

/// What [`HeldBodies::hold`] changed or the move will, to be put back after it.
#[derive(Default)]
pub struct HeldBodies {
    /// Each with whether it is to sleep on.
    sleepers: Vec<(Rid, bool)>,
    kinematic: Vec<Rid>,
    synced: Vec<Gd<AnimatableBody3D>>,
}

impl HeldBodies {
    /// Call before the move. A kinematic body would take the move for a tick of enormous speed,
    /// so it is static meanwhile. A sleeper that `is_leaving` its ground will wake.
    pub fn hold(
        bodies: impl Iterator<Item = Gd<PhysicsBody3D>>,
        is_leaving: impl Fn(InstanceId) -> bool,
    ) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let mut held = Self::default();
        for body in bodies {
            let rid = body.get_rid();
            match server.body_get_mode(rid) {
                BodyMode::STATIC => {}
                BodyMode::KINEMATIC => {
                    if let Ok(mut platform) = body.try_cast::<AnimatableBody3D>()
                        && platform.is_sync_to_physics_enabled()
                    {
                        platform.set_sync_to_physics(false);
                        held.synced.push(platform);
                    }
                    server.body_set_mode(rid, BodyMode::STATIC);
                    held.kinematic.push(rid);
                }
                _ if server.body_get_state(rid, BodyState::SLEEPING).booleanize() => {
                    // Jolt also calls a body asleep that has yet to take its first step.
                    let rigid = body.clone().try_cast::<RigidBody3D>();
                    if is_leaving(body.instance_id()) {
                        held.sleepers.push((rid, false));
                    } else if rigid.is_ok_and(|body| body.is_sleeping()) {
                        held.sleepers.push((rid, true));
                    }
                }
                _ => {}
            }
        }
        held
    }

    /// Call once the server has every new transform. Jolt wakes whatever is moved.
    pub fn release(self) {
        let mut server = PhysicsServer3D::singleton();
        for rid in self.kinematic {
            server.body_set_mode(rid, BodyMode::KINEMATIC);
            // Godot Physics takes the first move after that for a teleport, with no speed.
            let pose = server.body_get_state(rid, BodyState::TRANSFORM);
            server.body_set_state(rid, BodyState::TRANSFORM, &pose);
        }
        platforms::resume_sync(self.synced);
        for (rid, sleeps) in self.sleepers {
            server.body_set_state(rid, BodyState::SLEEPING, &sleeps.to_variant());
        }
    }
}
