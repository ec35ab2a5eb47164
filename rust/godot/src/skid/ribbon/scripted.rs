//! Marks from a script's points.

use std::collections::BTreeSet;

use backroads_base::SurfaceKind;
use backroads_base::{InvalidValue, check};
use backroads_skid::marks::{MarkPoint, MarkTrack, PageKey};
use glam::DAffine3;
use godot::prelude::*;

use super::SkidMarkRibbon;
use crate::convert::{IntoCore, IntoGodot};
use crate::skid::{level_parts, moving_ground};
use crate::support::report;
use crate::surface::RaycastVehicleSurface;

const TRACK_COUNT: usize = 1024;
/// How far a track runs before the part of the level under it is looked for again.
const PART_STEP_M: f32 = 2.0;

#[derive(Default)]
struct ScriptTrack {
    track: MarkTrack,
    /// Its name, and the built-in surface of that name. Tarmac when it was never set.
    surface: Option<(StringName, Option<SurfaceKind>)>,
    ground: Option<i64>,
    /// The part of the level that was last found under it, and where.
    part: Option<(i64, Vector3)>,
}

#[derive(Default)]
pub struct ScriptTracks {
    tracks: Vec<ScriptTrack>,
    /// The arguments whose faults have been reported, since scripts repeat them every tick.
    reported: BTreeSet<&'static str>,
}

impl ScriptTracks {
    pub fn forget_tips(&mut self) {
        (self.tracks.iter_mut()).for_each(|track| track.track = MarkTrack::default());
    }

    fn get(&mut self, track: i64) -> Result<&mut ScriptTrack, InvalidValue> {
        let index = check::within("track", track as f64, 0.0..=(TRACK_COUNT - 1) as f64)? as usize;
        if self.tracks.len() <= index {
            self.tracks.resize_with(index + 1, ScriptTrack::default);
        }
        Ok(&mut self.tracks[index])
    }
}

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
        let result = self.lay(position, normal, intensity, track);
        self.report(result);
    }

    /// Fades out the mark on [param track]. Its next point starts a new one.
    #[func]
    fn end_section(&mut self, #[opt(default = 0)] track: i64) {
        let result = (self.tracks.get_mut().get(track))
            .map(|track| (track.track).end(&mut self.board.borrow_mut().marks, &self.style));
        self.report(result);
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
        let result =
            (self.tracks.get_mut().get(track)).map(|it| it.surface = Some((surface_name, kind)));
        self.report(result);
    }

    /// Has the later points of [param track] move with [param ground], and go when it is freed.
    /// They are still given in global space. With null they stay where they are laid.
    #[func]
    fn set_track_ground(&mut self, track: i64, ground: Option<Gd<Node3D>>) {
        let ground = ground.map(|node| node.instance_id().to_i64());
        let result = self
            .tracks
            .get_mut()
            .get(track)
            .map(|track| track.ground = ground);
        self.report(result);
    }
}

impl SkidMarkRibbon {
    pub(super) fn end_script_marks(&mut self) {
        for track in &mut self.tracks.get_mut().tracks {
            (track.track).end(&mut self.board.borrow_mut().marks, &self.style);
        }
    }

    fn lay(
        &self,
        position: Vector3,
        normal: Vector3,
        intensity: f64,
        track: i64,
    ) -> Result<(), InvalidValue> {
        let mut tracks = self.tracks.lock();
        let track = tracks.get(track)?;
        let (position_m, normal) = (position.into_core(), normal.into_core());
        check::finite("position", position_m.length())?;
        let length = normal.length();
        check::that("normal", length, length > 0.0, "a direction")?;
        check::finite("intensity", intensity)?;

        let board = &mut *self.board.borrow_mut();
        let (entry, kind) = match &track.surface {
            Some((name, kind)) => (self.looks.get(name), *kind),
            None if self.looks.is_empty() => (None, Some(SurfaceKind::Tarmac)),
            None => (self.looks.get("tarmac"), Some(SurfaceKind::Tarmac)),
        };
        let Some((key, look)) = board.palette.choose(entry, kind) else {
            track.track.end(&mut board.marks, &self.style);
            return Ok(());
        };
        let ground_pose =
            (track.ground).and_then(|id| moving_ground::pose(&moving_ground::node_of(id)?));
        let to_frame = ground_pose.map_or_else(
            || DAffine3::from_translation(board.origin_m()),
            |pose| pose.inverse(),
        );
        let width_m = self.width_m * look.width_scale;
        let is_stale = |&mut (part, at): &mut (i64, Vector3)| {
            at.distance_to(position) > PART_STEP_M || !board.parts.has(part)
        };
        track.part.take_if(is_stale);
        if self.is_carried && track.part.is_none() {
            let ground = (track.ground.and_then(moving_ground::node_of)).or_else(|| {
                level_parts::collider_at(&self.base(), position, (normal / length).into_godot())
            });
            track.part = Some((board.parts.add(ground, &self.node()), position));
        }
        let point = MarkPoint {
            part: track.part.map_or(0, |(part, _)| part),
            page_key: PageKey {
                ground: ground_pose.and(track.ground),
                look: key,
            },
            position_m: to_frame.transform_point3(position_m),
            normal: to_frame.transform_vector3(normal / length),
            intensity,
            smear: 0.0,
            width_m,
        };
        track.track.add_point(point, &mut board.marks, &self.style);
        Ok(())
    }

    fn report(&self, result: Result<(), InvalidValue>) {
        if let Err(error) = result {
            self.warn_once(error.name, error);
        }
    }

    fn warn_once(&self, argument: &'static str, message: impl std::fmt::Display) {
        let is_new = self.tracks.lock().reported.insert(argument);
        if is_new {
            report::warning(&self.to_gd(), message);
        }
    }
}
