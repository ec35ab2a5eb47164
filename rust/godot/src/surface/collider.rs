//! What a collider is made of and how it moves, read once in each tick.

use std::cell::RefCell;

use backroads_base::ColliderMotion;
use glam::DVec3;
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{PhysicsServer3D, SoftBody3D};
use godot::prelude::*;

use super::SURFACE_METADATA;
use super::label::{SurfaceLabel, label_of};
use crate::convert::IntoGodot;
use crate::support::diagnostics::Diagnostics;

const CACHE_SIZE: usize = 61;

/// The colliders met lately, each with its tick. It holds no Godot object.
struct ColliderCache {
    tick: u64,
    entries: [Option<(u64, Collider)>; CACHE_SIZE],
    diagnostics: Diagnostics,
}

thread_local! {
    static CACHE: RefCell<ColliderCache> = RefCell::new(ColliderCache {
        tick: 0,
        entries: [None; CACHE_SIZE],
        diagnostics: Diagnostics::default(),
    });
}

/// Makes the colliders met so far be read again.
pub fn forget_colliders() {
    CACHE.with_borrow_mut(|cache| cache.tick += 1);
}

/// The number of times that the colliders have been forgotten, which is once a tick.
pub fn tick() -> u64 {
    CACHE.with_borrow(|cache| cache.tick)
}

/// Whether a collider's label has not been complained of before.
pub(super) fn is_newly_mislabelled(collider: InstanceId) -> bool {
    CACHE.with_borrow(|cache| cache.diagnostics.is_first(collider))
}

/// A collider in one tick.
#[derive(Clone, Copy)]
pub struct Collider {
    pub rid: Rid,
    pub id: Option<InstanceId>,
    pub motion: ColliderMotion,
    /// `None` when a `Callable` answers by position.
    pub label: Option<SurfaceLabel>,
}

impl Collider {
    pub fn find(rid: Rid, object: impl FnOnce() -> Option<Gd<Object>>) -> Self {
        let place = rid.to_u64() as usize % CACHE_SIZE;
        let (tick, cached) = CACHE.with_borrow(|cache| (cache.tick, cache.entries[place]));
        if let Some((_, collider)) =
            cached.filter(|(seen, collider)| *seen == tick && collider.rid == rid)
        {
            return collider;
        }
        let object = object();
        let is_soft = object
            .clone()
            .is_some_and(|object| object.try_cast::<SoftBody3D>().is_ok());
        let collider = Self {
            rid,
            id: object.as_ref().map(Gd::instance_id),
            motion: if is_soft {
                ColliderMotion::Still
            } else {
                motion_of(rid)
            },
            label: object.map_or(Some(SurfaceLabel::default()), label_of),
        };
        CACHE.with_borrow_mut(|cache| cache.entries[place] = Some((tick, collider)));
        collider
    }

    /// Calls the collider's `Callable`, which may run a script.
    pub fn ask_label(&self, point_m: DVec3) -> Option<SurfaceLabel> {
        let object: Gd<Object> = Gd::try_from_instance_id(self.id?).ok()?;
        let callable: Callable = object.get_meta(SURFACE_METADATA).try_to().ok()?;
        let answer = callable
            .is_valid()
            .then(|| callable.call(vslice![point_m.into_godot()]))?;
        object
            .is_instance_valid()
            .then(|| SurfaceLabel::read(&answer, &object))
    }
}

fn motion_of(rid: Rid) -> ColliderMotion {
    let mut server = PhysicsServer3D::singleton();
    match server.body_get_mode(rid) {
        BodyMode::KINEMATIC => ColliderMotion::Driven,
        BodyMode::STATIC => {
            let is_conveyor = server.body_get_direct_state(rid).is_some_and(|state| {
                state.get_velocity_at_local_position(Vector3::new(0.3, 0.7, 1.1)) != Vector3::ZERO
            });
            if is_conveyor {
                ColliderMotion::Driven
            } else {
                ColliderMotion::Still
            }
        }
        _ => ColliderMotion::Free,
    }
}
