//! Way points from files and curves.

use std::fmt::Display;

use backroads_road::import::{self, CentreLine, CurvePoint, ImportError};
use godot::classes::file_access::ModeFlags;
use godot::classes::{Curve3D, FileAccess};
use godot::global::Error;
use godot::prelude::*;

use super::generator::RoadGenerator;
use crate::convert::IntoCore;
use crate::support::report;

/// Stands in for the default width, on which no car fits.
const TWO_LANES_M: f64 = 7.0;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Replaces the way points with those of a GPX file, or of a CSV file with columns such as
    /// `x,y,height,width`, `lat,lon` or `left_x,left_y,right_x,right_y`. East is +X and north is -Z.
    /// A lap sets [member closed_path]. A recording's bad fixes and heights are dropped: see
    /// [method get_import_outliers].
    ///
    /// With no widths in the file, the road takes [member width], or 7 m while that is 1.
    /// [member segments] is raised to suit the bends, while it is 1, and lowered if the road would
    /// be too large to build. A failure logs the line and the cause, and changes nothing. A file
    /// may hold 64 MB and 250,000 points.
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

    /// How many readings the last import that worked did not believe. `fixes` were in the wrong
    /// place and were left out, `heights` were corrected, and `steep_heights` were cut or filled
    /// to a grade of 40%. All are 0 for a clean file, and the scene does not save them.
    #[func]
    pub fn get_import_outliers(&self) -> VarDictionary {
        vdict! {
            "fixes" => self.outliers.fixes as i64,
            "heights" => self.outliers.heights as i64,
            "steep_heights" => self.outliers.steep_heights as i64,
        }
    }
}

impl RoadGenerator {
    fn follow(
        &mut self,
        line: Result<CentreLine, ImportError>,
        source: &str,
        code: Error,
    ) -> Error {
        if let Some(problem) = self.way_point_problem() {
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
        let width_m = Some(self.get_width()).filter(|&width_m| width_m != 1.0);
        let points = line.survey(width_m.unwrap_or(TWO_LANES_M));
        let (given, smooth) = (self.get_segments(), import::smooth_segments(&points));
        let wanted = if given == 1 { smooth } else { given };
        // A road at the limit takes a long time to build, so a long one gets what its bends need.
        let fewer = (1..=smooth.min(wanted - 1)).rev();
        let segments = std::iter::once(wanted).chain(fewer);
        let replacement = match self.plan_way_points(&points, line.is_closed, segments) {
            Ok(replacement) => replacement,
            Err(problem) => {
                let problem = format!("{source}, with {} points: {problem}", points.len());
                return self.refuse(Error::ERR_PARAMETER_RANGE_ERROR, problem);
            }
        };
        let lowered = (replacement.segments < given).then(|| {
            format!(
                "`segments` was lowered from {given} to {}, so that the whole road fits in 16 \
                 million vertices",
                replacement.segments
            )
        });
        let notes = line.assumptions.into_iter().chain(line.outliers.summary());
        for note in notes.chain(lowered) {
            report::warning(&self.to_gd(), format!("{source}: {note}"));
        }
        self.outliers = line.outliers;
        self.replace_way_points(&replacement);
        Error::OK
    }

    fn refuse(&self, code: Error, problem: impl Display) -> Error {
        report::error(&self.to_gd(), problem);
        code
    }
}
