//! The tracks that a script lays, point by point.

use backroads_base::{InvalidValue, check};
use glam::{DAffine3, DVec3};

use super::{MarkLook, MarkPoint, MarkRing, MarkStore, MarkStyle, MarkTrack, PageKey};

const TRACK_COUNT: usize = 1024;
/// How far a track runs before the part of the level under it is looked for again.
const PART_STEP_M: f64 = 2.0;

/// A checked point, in the scene.
#[derive(Clone, Copy, Debug)]
pub struct ScriptPoint {
    /// On the ground.
    pub position_m: DVec3,
    /// The ground's unit normal.
    pub normal: DVec3,
    intensity: f64,
}

impl ScriptPoint {
    /// `normal` may have any length but zero.
    pub fn new(position_m: DVec3, normal: DVec3, intensity: f64) -> Result<Self, InvalidValue> {
        check::finite("position", position_m.length())?;
        let length = normal.length();
        check::that("normal", length, length > 0.0, "a direction")?;
        Ok(Self {
            position_m,
            normal: normal / length,
            intensity: check::finite("intensity", intensity)?,
        })
    }
}

/// One numbered track. `S` is the caller's name for a surface.
#[derive(Debug, Default)]
pub struct ScriptTrack<S> {
    /// What its later points lie on.
    pub surface: S,
    /// The moving ground that carries its later points.
    pub ground: Option<i64>,
    track: MarkTrack,
    /// The part of the level that was last found under it, and where.
    part: Option<(i64, DVec3)>,
}

impl<S> ScriptTrack<S> {
    /// Extends the mark with a look and its id, or starts one. `ground_pose` is that of
    /// [`Self::ground`], while it is in the scene. `find_part` is as for [`super::MarkedCollider`].
    pub fn add_point(
        &mut self,
        point: ScriptPoint,
        (look_id, look): (i64, MarkLook),
        ground_pose: Option<DAffine3>,
        store: &mut MarkStore,
        style: &MarkStyle,
        find_part: impl FnOnce() -> Option<i64>,
    ) {
        self.part.take_if(|&mut (part, at_m)| {
            at_m.distance(point.position_m) > PART_STEP_M || store.parts.is_lost(part)
        });
        if self.part.is_none() {
            let part = find_part();
            store.parts.add(part);
            self.part = part.map(|part| (part, point.position_m));
        }
        let to_ground = store.scene_to_ground(ground_pose);
        let point = MarkPoint {
            page_key: PageKey {
                ground: ground_pose.and(self.ground),
                look: look_id,
            },
            part: self.part.map_or(0, |(part, _)| part),
            position_m: to_ground.transform_point3(point.position_m),
            normal: to_ground.transform_vector3(point.normal),
            intensity: point.intensity,
            smear: 0.0,
            width_m: style.default_width_m * look.width_scale,
        };
        self.track.add_point(point, &mut store.ring, style);
    }

    /// Fades the mark out. The next point starts a new one.
    pub fn end(&mut self, marks: &mut MarkRing, style: &MarkStyle) {
        self.track.end(marks, style);
    }
}

/// All of a ribbon's numbered tracks.
#[derive(Debug, Default)]
pub struct ScriptTracks<S>(Vec<ScriptTrack<S>>);

impl<S: Default> ScriptTracks<S> {
    /// The track with this number, which is made on first use.
    pub fn get(&mut self, track: i64) -> Result<&mut ScriptTrack<S>, InvalidValue> {
        let index = check::within("track", track as f64, 0.0..=(TRACK_COUNT - 1) as f64)? as usize;
        if self.0.len() <= index {
            self.0.resize_with(index + 1, ScriptTrack::default);
        }
        Ok(&mut self.0[index])
    }

    /// Fades every mark out, as is needed before they go to another ring.
    pub fn end_all(&mut self, marks: &mut MarkRing, style: &MarkStyle) {
        self.0.iter_mut().for_each(|track| track.end(marks, style));
    }
}
