//! Centre lines from CSV files, GPX files and Bézier curves.
//!
//! Each reader gives raw samples. [`tidy`] turns those into way points: it drops repeats and a
//! recording's outliers, fills gaps and tells a lap from an open road.

mod bad_fixes;
mod columns;
mod curve;
mod edges;
mod globe;
mod gpx;
mod heights;
mod numbers;
mod recording;
mod rows;
mod table;
mod tidy;
mod units;

use glam::{DVec2, DVec3};

pub use self::curve::{CurvePoint, from_curve};
use crate::SurveyPoint;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 64_000_000;
/// The most points that a file may hold, or that a curve may need.
pub const MAX_POINTS: usize = 250_000;
/// How far a point may lie from the first.
pub const MAX_REACH_M: f64 = 2_000_000.0;

const SMOOTH_TURN_RAD: f64 = 5f64.to_radians();

/// One way point of an imported road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CentrePoint {
    /// The middle of the road. East is +X, up is +Y and north is -Z.
    pub position_m: DVec3,
    /// `None` where the source gives no widths.
    pub width_m: Option<f64>,
    /// Banking. A positive angle lifts the driver's left.
    pub roll_rad: f64,
    /// Whether a gap lies between the point before and this one.
    pub starts_section: bool,
}

/// An imported road.
#[derive(Clone, Debug, PartialEq)]
pub struct CentreLine {
    /// Two or more in each section.
    pub points: Vec<CentrePoint>,
    /// Whether the last point leads back to the first, which is not repeated.
    pub is_closed: bool,
    /// What the file left open and how it was taken, for the user to check.
    pub assumptions: Vec<String>,
    /// What was wrong with a recording.
    pub outliers: Outliers,
}

/// How many of a recording's readings were not believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outliers {
    /// Fixes in the wrong place, which were left out.
    pub fixes: usize,
    /// Heights that were replaced, or moved into line.
    pub heights: usize,
    /// Heights that were then still too steep for a road, and were cut or filled.
    pub steep_heights: usize,
}

impl Outliers {
    /// A message for the user, if there were any.
    pub fn summary(&self) -> Option<String> {
        let steepest = format!("eased to a grade of {}%", 100.0 * heights::MAX_GRADE);
        let kinds = [
            (self.fixes, "bad fix(es) were left out".into()),
            (self.heights, "bad height(s) were corrected".into()),
            (self.steep_heights, format!("height(s) were {steepest}")),
        ];
        let found = kinds.iter().filter(|(count, _)| *count > 0);
        let found: Vec<_> = found
            .map(|(count, kind)| format!("{count} {kind}"))
            .collect();
        (!found.is_empty()).then(|| found.join(", and "))
    }
}

impl CentreLine {
    /// The points, with `width_m` for each that has no width of its own.
    pub fn survey(&self, width_m: f64) -> Vec<SurveyPoint> {
        let points = self.points.iter().map(|point| SurveyPoint {
            position_m: point.position_m,
            width_m: point.width_m.unwrap_or(width_m),
            roll_rad: point.roll_rad,
            starts_section: point.starts_section,
            is_bridge: false,
        });
        points.collect()
    }
}

/// The segments to a span that make all but the sharpest hundredth of the bends look round. It is
/// 1 where a bend is so tight for its width that a curve would pinch its inner edge.
pub fn smooth_segments(points: &[SurveyPoint]) -> i64 {
    let mut turns_rad = Vec::new();
    for [before, at, after] in points.array_windows() {
        if at.starts_section || after.starts_section {
            continue;
        }
        let turn_rad =
            (at.position_m - before.position_m).angle_between(after.position_m - at.position_m);
        let radius_m = before.position_m.distance(after.position_m) / (2.0 * turn_rad.sin().abs());
        if radius_m < 0.75 * at.width_m {
            return 1;
        }
        turns_rad.push(turn_rad);
    }
    turns_rad.sort_by(f64::total_cmp);
    let turn_rad = turns_rad.get(turns_rad.len() * 99 / 100).unwrap_or(&0.0);
    let affordable = MAX_POINTS / points.len().max(1);
    ((turn_rad / SMOOTH_TURN_RAD).ceil() as usize)
        .min(affordable)
        .max(1) as i64
}

/// Why nothing was imported.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ImportError {
    /// Counted from 1. `None` if the fault is the whole source's.
    pub line: Option<usize>,
    /// What is wrong, with the cure where there is one.
    pub cause: String,
}

impl ImportError {
    /// The whole message, for a file or curve that is called `source`.
    pub fn describe(&self, source: &str) -> String {
        let mark = if self.line.is_some() { ',' } else { ':' };
        format!("{source}{mark} {self}")
    }
}

/// Refuses a file of more than [`MAX_FILE_BYTES`], so that it need not be loaded.
pub fn check_file_size(bytes: u64) -> Result<(), ImportError> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    let cause = format!("it has {bytes} bytes, and the limit is {MAX_FILE_BYTES}");
    Err(ImportError { line: None, cause })
}

/// Reads a GPX file, or else a table of points.
pub fn from_file(bytes: &[u8]) -> Result<CentreLine, ImportError> {
    check_file_size(bytes.len() as u64)?;
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    let survey = if text.trim_start().starts_with('<') {
        gpx::read(&text)
    } else {
        table::read(&text)
    };
    survey.and_then(tidy::tidy).map_err(|fault| ImportError {
        line: fault.offset.map(|offset| line_at(&text, offset)),
        cause: fault.cause,
    })
}

/// A point as its file gives it.
#[derive(Clone, Copy, Debug, Default)]
struct RawPoint {
    /// East and north in metres, or longitude and latitude in degrees.
    plan: DVec2,
    height_m: Option<f64>,
    /// From the point to each edge.
    left_m: Option<f64>,
    right_m: Option<f64>,
    roll_rad: Option<f64>,
    /// The time of day.
    time_s: Option<f64>,
    /// Where it stands in the text.
    offset: usize,
}

/// All that a reader found.
struct RawLine {
    sections: Vec<Vec<RawPoint>>,
    is_in_degrees: bool,
    /// Whether its two sections are the edges of one road.
    is_edges: bool,
    assumptions: Vec<String>,
}

/// An [`ImportError`] whose line has not been counted yet.
struct ReadError {
    offset: Option<usize>,
    cause: String,
}

impl ReadError {
    fn at(offset: usize, cause: impl Into<String>) -> Self {
        let (offset, cause) = (Some(offset), cause.into());
        Self { offset, cause }
    }

    fn of_whole(cause: impl Into<String>) -> Self {
        let (offset, cause) = (None, cause.into());
        Self { offset, cause }
    }

    fn too_many_points() -> Self {
        Self::of_whole(format!(
            "it has more than {MAX_POINTS} points, which is the limit"
        ))
    }
}

/// The line of the first thing at or after `offset`. Lines end in LF, CRLF or CR.
fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let start = (offset..bytes.len()).find(|&at| !matches!(bytes[at], b'\r' | b'\n'));
    let ends_line = |&at: &usize| match bytes[at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    let start = start.unwrap_or_else(|| text.trim_end().len());
    1 + (0..start).filter(ends_line).count()
}

/// The user's text, short and on one line, for a message.
fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    format!("\"{}{more}\"", shown.escape_debug())
}
