//! Way points from files and curves.

use std::fmt::Display;

use backroads_road::import::{self, CentreLine, CurvePoint, ImportError};
use godot::classes::file_access::ModeFlags;
use godot::classes::{Curve3D, FileAccess};
use godot::global::Error;
use godot::prelude::*;

use super::generator::RoadGenerator;
use crate::convert::IntoCore;
use crate::report;

/// Stands in for the default width, on which no car fits.
const TWO_LANES_M: f64 = 7.0;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Replaces the way points with those of a GPX file, or of a CSV file with columns such as
    /// `x,y,height,width` or `lat,lon`. East is +X and north is -Z. A lap sets [member closed_path].
    ///
    /// With no widths in the file, the road takes [member width], or 7 m while that is 1.
    /// [member segments] is raised to suit the bends, while it is 1. A failure logs the line and
    /// the cause, and changes nothing. A file may hold 64 MB and 250,000 points.
    #[func]
    pub fn import_way_points(&mut self, path: GString) -> Error {
        let source = format!("\"{path}\"");
        let Some(mut file) = FileAccess::open(&path, ModeFlags::READ) else {
            let code = FileAccess::get_open_error();
            let cure = "check the path, and that an export includes the file as it is";
            return self.refuse(code, format!("{source} cannot be opened: {cure}"));
        };
        let length = file.get_length();
        let line = import::check_file_size(length)
            .and_then(|()| import::from_file(file.get_buffer(length as i64).as_slice()));
        self.follow(line, &source, Error::ERR_PARSE_ERROR)
    }

    /// Replaces the way points with enough to follow [param curve], which is in this node's space.
    /// Its tilt becomes banking. The rest is as in [method import_way_points].
    #[func]
    pub fn import_curve(&mut self, curve: Option<Gd<Curve3D>>) -> Error {
        let Some(curve) = curve else {
            return self.refuse(Error::ERR_INVALID_PARAMETER, "`curve` is null");
        };
        let points = (0..curve.get_point_count()).map(|index| CurvePoint {
            position_m: curve.get_point_position(index).into_core(),
            in_m: curve.get_point_in(index).into_core(),
            out_m: curve.get_point_out(index).into_core(),
            tilt_rad: curve.get_point_tilt(index).into(),
        });
        let line = import::from_curve(&points.collect::<Vec<_>>(), curve.is_closed());
        self.follow(line, "the curve", Error::ERR_INVALID_DATA)
    }
}

impl RoadGenerator {
    fn follow(
        &mut self,
        line: Result<CentreLine, ImportError>,
        source: &str,
        code: Error,
    ) -> Error {
        if !self.store.algorithm.is_swept() {
            let problem = "this algorithm takes no way points: choose another first";
            return self.refuse(Error::ERR_UNAVAILABLE, problem);
        }
        let line = match line {
            Ok(line) => line,
            Err(error) if error.line.is_some() => {
                return self.refuse(code, format!("{source}, {error}"));
            }
            Err(error) => return self.refuse(code, format!("{source}: {error}")),
        };
        if !self.takes_way_points() {
            return Error::ERR_BUSY;
        }
        for assumption in &line.assumptions {
            report::warning(&self.to_gd(), format!("{source}: {assumption}"));
        }
        let width_m = Some(self.get_width()).filter(|&width_m| width_m != 1.0);
        let points = line.survey(width_m.unwrap_or(TWO_LANES_M));
        self.replace_way_points(&points, line.is_closed);
        if self.get_segments() == 1 {
            self.set_segments(import::smooth_segments(&points));
        }
        Error::OK
    }

    fn refuse(&self, code: Error, problem: impl Display) -> Error {
        report::error(&self.to_gd(), problem);
        code
    }
}
