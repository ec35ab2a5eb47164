//! The tracks of every wheel that a ribbon follows.

use std::collections::BTreeMap;

use glam::DAffine3;

use super::{MarkContact, MarkLook, MarkRing, MarkStore, MarkStyle, PageKey, WheelTrack};
use crate::TyreContact;

/// What marks need to know of a collider. Finding it is slow, so a wheel keeps the last.
#[derive(Clone, Copy, Debug, Default)]
pub struct MarkedCollider {
    /// The collider, if marks should lie in its frame.
    pub moving_ground: Option<i64>,
    /// The part of the level that holds it, if the marks are shared.
    pub part: Option<i64>,
}

/// One wheel's track, and the collider that it last marked.
#[derive(Debug, Default)]
pub struct TrackedWheel {
    track: WheelTrack,
    last_marked: Option<(Option<i64>, MarkedCollider)>,
}

impl TrackedWheel {
    /// Takes a tick on the ground, with the mark that it leaves, if any.
    pub fn lay(
        &mut self,
        mark: Option<MarkContact>,
        dt_s: f64,
        marks: &mut MarkRing,
        style: &MarkStyle,
    ) {
        match mark {
            Some(mark) => self.track.touch(&mark, dt_s, marks, style),
            None => self.track.end(marks, style),
        }
    }

    /// Takes a tick with no ground.
    pub fn miss(&mut self, marks: &mut MarkRing) {
        self.track.miss(marks);
    }

    /// The mark that `contact`, in the scene, leaves on `collider` with a look and its id.
    /// `inspect` and `pose_of` are called only as far as they are needed.
    pub fn mark(
        &mut self,
        contact: &TyreContact,
        (look_id, look): (i64, MarkLook),
        collider: Option<i64>,
        store: &mut MarkStore,
        inspect: impl FnOnce() -> MarkedCollider,
        pose_of: impl FnOnce(i64) -> Option<DAffine3>,
    ) -> Option<MarkContact> {
        if !self.track.marks(contact, &look) {
            return None;
        }
        self.last_marked.take_if(|(last, marked)| {
            *last != collider || marked.part.is_some_and(|part| store.parts.is_lost(part))
        });
        let (_, marked) = *self.last_marked.get_or_insert_with(|| {
            let marked = inspect();
            store.parts.add(marked.part);
            (collider, marked)
        });
        let ground_pose = match marked.moving_ground {
            Some(ground) => Some(pose_of(ground)?),
            None => None,
        };
        Some(MarkContact {
            contact: contact.transformed(store.scene_to_ground(ground_pose)),
            page_key: PageKey {
                ground: marked.moving_ground,
                look: look_id,
            },
            part: marked.part.unwrap_or(0),
            look,
        })
    }
}

/// The wheels of each vehicle.
#[derive(Debug, Default)]
pub struct FleetTracks(BTreeMap<i64, Vec<TrackedWheel>>);

impl FleetTracks {
    /// One vehicle's wheels, for this tick. It allocates only for a new vehicle or more wheels.
    pub fn wheels_of(
        &mut self,
        vehicle: i64,
        wheel_count: usize,
        marks: &mut MarkRing,
        style: &MarkStyle,
    ) -> &mut [TrackedWheel] {
        let wheels = self.0.entry(vehicle).or_default();
        // An index may now be another wheel's.
        if wheels.len() != wheel_count {
            end_marks(wheels, marks, style);
            wheels.resize_with(wheel_count, TrackedWheel::default);
        }
        wheels
    }

    /// Forgets the vehicles that are not followed any more, and fades their marks out.
    pub fn retain(
        &mut self,
        is_followed: impl Fn(i64) -> bool,
        marks: &mut MarkRing,
        style: &MarkStyle,
    ) {
        for (_, mut wheels) in self.0.extract_if(.., |&vehicle, _| !is_followed(vehicle)) {
            end_marks(&mut wheels, marks, style);
        }
    }
}

fn end_marks(wheels: &mut [TrackedWheel], marks: &mut MarkRing, style: &MarkStyle) {
    for wheel in wheels {
        wheel.track.end(marks, style);
    }
}
