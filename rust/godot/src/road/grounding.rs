//! The settings and methods that tie a road to the ground.

use backroads_base::{InvalidValue, check};
use backroads_road::{Bearing, DrapeError, Grading};
use backroads_terrain::earthworks::SlopeProfile;
use godot::global::Error;
use godot::prelude::*;

use super::generator::RoadGenerator;
use crate::convert::IntoGodot;
use crate::support::report;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Moves each way point up or down, and pitches it, so that the road follows the uncut ground
    /// of [member terrain] within [member drape_max_grade] and [member drape_vertical_radius]. The
    /// road follows only as closely as its way points lie: 20 to 50 m apart suits hills. One that
    /// has none gets them from [method create_way_points] first.
    #[func]
    pub fn drape(&mut self) -> Error {
        let Some(mut terrain) = self.get_terrain() else {
            report::error(&self.to_gd(), "set `terrain` before calling `drape`");
            return Error::ERR_UNCONFIGURED;
        };
        if self.built.excerpt.is_some() {
            let problem = "an endless road follows the ground by itself, and cannot be draped";
            report::error(&self.to_gd(), problem);
            return Error::ERR_UNAVAILABLE;
        }
        let model = self.model();
        if model.settings().algorithm.is_swept() && !model.has_way_points() {
            self.create_way_points();
        }
        self.follow_transform();
        let (pose, grading) = (self.built.placement.true_pose(), self.grading());
        let site = terrain.bind_mut().uncut();
        match self.model().draped(&site, pose, grading) {
            Ok(points) => {
                self.built.roster.place(&self.base(), &points);
                Error::OK
            }
            Err(error) => {
                report::error(&self.to_gd(), error);
                match error {
                    DrapeError::NoWayPoints => Error::ERR_UNCONFIGURED,
                    _ => Error::ERR_INVALID_DATA,
                }
            }
        }
    }

    /// Where the ground should be under this road, for shaping a terrain of your own. Each strip
    /// is an unbroken length of road, as global positions under its -X and +X edges by turns, as in
    /// a triangle strip. Bridges, and road that is tilted past 35°, are left out.
    #[func]
    pub fn get_corridor(&mut self) -> Array<PackedVector3Array> {
        let pose = self.scene_pose();
        let model = self.model();
        let stretches = model.path().stretches().iter();
        let mut strips_m: Vec<Vec<_>> = Vec::new();
        for bed in stretches.flat_map(|stretch| model.beds(stretch, pose)) {
            for [from, to] in bed
                .steps()
                .filter(|[from, _]| from.bearing == Bearing::Ground)
            {
                match strips_m.last_mut() {
                    Some(strip_m) if strip_m.ends_with(&from.ground_m) => {
                        strip_m.extend(to.ground_m)
                    }
                    _ => strips_m.push([from.ground_m, to.ground_m].concat()),
                }
            }
        }
        let strips = strips_m.into_iter();
        (strips.map(|strip_m| strip_m.into_iter().map(IntoGodot::into_godot).collect())).collect()
    }
}

impl RoadGenerator {
    /// The ground beside it. Its sight is the draw distance, which is infinite with no terrain.
    pub fn profile(&self) -> SlopeProfile {
        let is_limited = self.draw_distance > 0.0 && self.get_terrain().is_some();
        SlopeProfile {
            verge_m: self.verge_width,
            cut_slope_deg: self.cut_slope_degrees,
            fill_slope_deg: self.fill_slope_degrees,
            sight_m: if is_limited {
                self.draw_distance
            } else {
                f64::INFINITY
            },
        }
    }

    fn grading(&self) -> Grading {
        Grading {
            max_grade: self.drape_max_grade,
            vertical_radius_m: self.drape_vertical_radius,
        }
    }

    fn check_grounding(&self) -> Result<(), InvalidValue> {
        check::not_negative("draw_distance", self.draw_distance)?;
        self.profile().check().and(self.grading().check())
    }

    pub(super) fn set_checked(&mut self, field: fn(&mut Self) -> &mut f64, value: f64) {
        let last_good = std::mem::replace(field(self), value);
        let outcome = self
            .check_grounding()
            .inspect_err(|_| *field(self) = last_good);
        self.note_setting(outcome.map(|()| value != last_good));
    }
}
