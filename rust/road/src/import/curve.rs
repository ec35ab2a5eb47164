//! Way points along a chain of cubic Bézier curves.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::tidy::REPEAT_M;
use super::{CentreLine, CentrePoint, ImportError, MAX_POINTS, MAX_REACH_M, Outliers};
use crate::WayPoint;

/// A way point takes its heading from its neighbours, so they must be near even on a straight.
const MAX_STEP_M: f64 = 20.0;
const MAX_TURN_RAD: f64 = 5f64.to_radians();
/// Ends the halving at a cusp.
const MIN_STEP_M: f64 = 0.25;
/// Of a slope of 30°.
const STEEP_SINE: f64 = 0.5;

/// A point of a curve, as Godot's `Curve3D` holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CurvePoint {
    /// The curve passes through it.
    pub position_m: DVec3,
    /// The handle toward the point before, from the position.
    pub in_m: DVec3,
    /// The handle toward the next point, from the position.
    pub out_m: DVec3,
    /// Becomes the banking.
    pub tilt_rad: f64,
}

/// The curve's own points, and as many between them as a road needs to follow it.
pub fn from_curve(curve: &[CurvePoint], is_closed: bool) -> Result<CentreLine, ImportError> {
    let refuse = |cause: String| Err(ImportError { line: None, cause });
    for (index, point) in curve.iter().enumerate() {
        let is_near = |vector: &DVec3| vector.length() <= MAX_REACH_M;
        let vectors = [point.position_m, point.in_m, point.out_m];
        if !(vectors.iter().all(is_near) && point.tilt_rad.is_finite()) {
            let limit_km = MAX_REACH_M / 1000.0;
            return refuse(format!(
                "point {index} is not finite, or is over {limit_km} km away"
            ));
        }
    }
    let first = curve.first();
    let mut points = Vec::from_iter(first.map(|first| way_point(first.position_m, first.tilt_rad)));
    let ends = curve.iter().skip(1).chain(first.filter(|_| is_closed));
    for (from, to) in curve.iter().zip(ends) {
        let (start_m, end_m) = (from.position_m, to.position_m);
        let hull_m = [start_m, start_m + from.out_m, end_m + to.in_m, end_m];
        divide(hull_m, [from.tilt_rad, to.tilt_rad], &mut points);
        if points.len() > MAX_POINTS {
            return refuse(format!(
                "it needs more than {MAX_POINTS} way points, which is the limit"
            ));
        }
    }
    let repeats = |a: &CentrePoint, b: &CentrePoint| a.position_m.distance(b.position_m) < REPEAT_M;
    points.dedup_by(|next, kept| repeats(next, kept));
    if points.len() < 2 {
        return refuse("a road needs two points in different places".into());
    }
    let is_closed = points.len() > 3 && repeats(&points[0], &points[points.len() - 1]);
    points.truncate(points.len() - usize::from(is_closed));
    let mut line = CentreLine {
        points,
        is_closed,
        assumptions: Vec::new(),
        outliers: Outliers::default(),
    };
    turn_over_in_loops(&mut line);
    Ok(line)
}

/// Banking is measured from level, which flips as the road passes the vertical. So the top is
/// carried through each steep part, and comes out level or upside down, whichever is nearer.
fn turn_over_in_loops(line: &mut CentreLine) {
    let mut level = line.survey(1.0);
    level.iter_mut().for_each(|point| point.roll_rad = 0.0);
    let level = WayPoint::from_survey(&level, line.is_closed);
    let mut carried = level[0].rotation;
    let mut steep_start = 0;
    for (index, level) in level.iter().enumerate() {
        let forward = level.rotation * DVec3::Z;
        carried = DQuat::from_rotation_arc(carried * DVec3::Z, forward) * carried;
        let left = level.rotation.inverse() * carried * DVec3::X;
        let mut roll_rad = left.y.atan2(left.x);
        if forward.y.abs() < STEEP_SINE {
            // The steep part shares the twist that it takes to come out level.
            let twist_rad = (roll_rad / PI).round() * PI - roll_rad;
            let steep = &mut line.points[steep_start..index];
            let step_rad = twist_rad / (steep.len() + 1) as f64;
            for (count, point) in (1..).zip(steep) {
                point.roll_rad += step_rad * f64::from(count);
            }
            (roll_rad, steep_start) = (roll_rad + twist_rad, index + 1);
        }
        carried = level.rotation * DQuat::from_rotation_z(roll_rad);
        line.points[index].roll_rad += roll_rad;
    }
}

fn way_point(position_m: DVec3, roll_rad: f64) -> CentrePoint {
    CentrePoint {
        position_m,
        width_m: None,
        roll_rad,
        starts_section: false,
    }
}

/// Halves a cubic until it is short and nearly straight, and adds the end of each part.
fn divide(hull_m: [DVec3; 4], tilts_rad: [f64; 2], points: &mut Vec<CentrePoint>) {
    let [a, b, c, d] = hull_m;
    let legs_m = [b - a, c - b, d - c];
    let length_m: f64 = legs_m.iter().map(|leg| leg.length()).sum();
    let headings: Vec<_> = (legs_m.iter()).filter(|leg| leg.length() > 1e-6).collect();
    let turn_rad: f64 = (headings.windows(2))
        .map(|pair| pair[0].angle_between(*pair[1]))
        .sum();
    let is_fine = length_m < MIN_STEP_M || (length_m <= MAX_STEP_M && turn_rad <= MAX_TURN_RAD);
    if is_fine {
        points.push(way_point(d, tilts_rad[1]));
        return;
    }
    let (ab, bc, cd) = (a.midpoint(b), b.midpoint(c), c.midpoint(d));
    let (abc, bcd) = (ab.midpoint(bc), bc.midpoint(cd));
    let (middle_m, middle_rad) = (abc.midpoint(bcd), tilts_rad[0].midpoint(tilts_rad[1]));
    divide([a, ab, abc, middle_m], [tilts_rad[0], middle_rad], points);
    divide([middle_m, bcd, cd, d], [middle_rad, tilts_rad[1]], points);
}
