//! Marks from a script's points.

use backroads_base::{InvalidValue, SurfaceKind};
use backroads_skid::marks::{ScriptPoint, ScriptTrack};

use super::{BufferUse, SkidMarkRibbon};
use crate::convert::IntoCore;
use crate::skid::mark_buffer::MarkBuffer;
use crate::skid::{level_parts, moving_ground};
use crate::support::prelude::*;
use crate::surface::RaycastVehicleSurface;

/// A surface's name, and the built-in surface of that name. Tarmac when it was never set.
pub type TrackSurface = Option<(StringName, Option<SurfaceKind>)>;

#[godot_api(secondary)]
impl SkidMarkRibbon {
    /// Extends the mark on [param track] (0 to 1023; use one for each tyre), or starts one.
    /// [param position] is on the ground and [param normal] is the ground's, both global.
    /// [param intensity] is 0 to 1.
    #[func]
    fn add_point(
        &self,
        position: Vector3,
        normal: Vector3,
        intensity: f64,
        #[opt(default = 0)] track: i64,
    ) {
        self.with_track(track, |track| {
            let point = ScriptPoint::new(position.into_core(), normal.into_core(), intensity)?;
            let (entry, kind) = match &track.surface {
                Some((name, kind)) => (self.looks.get(name), *kind),
                None if self.looks.is_empty() => (None, Some(SurfaceKind::Tarmac)),
                None => (self.looks.get("tarmac"), Some(SurfaceKind::Tarmac)),
            };
            let MarkBuffer { store, looks, .. } = &mut *self.buffer.borrow_mut();
            let (ground, pose) = (track.ground, track.ground.and_then(moving_ground::pose));
            let find_part = || self.part_under(point, ground);
            match looks.choose(entry, kind) {
                Some(look) => track.add_point(point, look, pose, store, &self.style, find_part),
                None => track.end(&mut store.ring, &self.style),
            }
            Ok(())
        });
    }

    /// Fades out the mark on [param track]. Its next point starts a new one.
    #[func]
    fn end_section(&mut self, #[opt(default = 0)] track: i64) {
        self.with_track(track, |track| {
            track.end(&mut self.buffer.borrow_mut().store.ring, &self.style);
            Ok(())
        });
    }

    /// Gives the later points of [param track] the look of a surface: a built-in one such as
    /// `"snow"`, or a name in [member looks]. A track starts on `"tarmac"`.
    #[func]
    fn set_track_surface(&mut self, track: i64, surface_name: StringName) {
        let kind = SurfaceKind::from_name(&surface_name.to_string());
        if kind.is_none() && !self.looks.contains_key(&surface_name) {
            let label = format!("`surface_name` \"{surface_name}\" is not in `looks`, and");
            self.warn_once("surface_name", RaycastVehicleSurface::unknown(label));
        }
        self.with_track(track, |track| {
            track.surface = Some((surface_name, kind));
            Ok(())
        });
    }

    /// Has the later points of [param track] move with [param ground], and go when it is freed.
    /// They are still given in global space. With null they stay where they are laid.
    #[func]
    fn set_track_ground(&mut self, track: i64, ground: Option<Gd<Node3D>>) {
        self.with_track(track, |track| {
            track.ground = ground.map(|node| node.instance_id().to_i64());
            Ok(())
        });
    }
}

impl SkidMarkRibbon {
    /// Warns once of each bad argument, since scripts repeat them in every tick.
    fn with_track(
        &self,
        track: i64,
        work: impl FnOnce(&mut ScriptTrack<TrackSurface>) -> Result<(), InvalidValue>,
    ) {
        let result = self.script_tracks.lock().get(track).and_then(work);
        if let Err(error) = result {
            self.warn_once(error.name, error);
        }
    }

    /// Only shared marks go with a part of the level.
    fn part_under(&self, point: ScriptPoint, ground: Option<i64>) -> Option<i64> {
        let node = (self.buffer_use == BufferUse::Shared).then(|| self.base())?;
        let ground = ground.and_then(crate::convert::node_of);
        let collider = ground.or_else(|| level_parts::collider_at(&node, point));
        Some(level_parts::find(collider, &node))
    }
}
