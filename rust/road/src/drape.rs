//! Lays a road's way points on the ground, with a smooth grade.
//!
//! The ground along the road is first limited in grade: half way between the highest such line
//! under it and the lowest over it, which makes the deepest cut or fill as small as it can be. A
//! running mean over `2 · grade · radius` then turns each corner into a curve of that radius or
//! more, and steepens nothing.

use backroads_base::{InvalidValue, check};
use glam::{DAffine3, DQuat, DVec2, DVec3, FloatExt, Vec3Swizzles};

use crate::path::ring::{locate, running_totals};
use crate::{Land, Ring, Road, ShapeWarning, WayPoint};

const STEP_M: f64 = 2.0;
const MAX_SAMPLES: f64 = 1e6;
/// A road over water keeps this far above it.
const FREEBOARD_M: f64 = 2.0;
/// A curve between two way points may be steeper than their chord. Each round eases that.
const ROUNDS: usize = 4;

/// How gently a draped road climbs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grading {
    /// Rise over run.
    pub max_grade: f64,
    /// The tightest crest or dip.
    pub vertical_radius_m: f64,
}

impl Default for Grading {
    fn default() -> Self {
        Self {
            max_grade: 0.1,
            vertical_radius_m: 400.0,
        }
    }
}

impl Grading {
    /// Names the first value that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check::within("drape_max_grade", self.max_grade, 0.0..=0.6)?;
        check::within("drape_vertical_radius", self.vertical_radius_m, 0.0..=1e5).map(drop)
    }
}

/// Why a road was not draped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DrapeError {
    /// Way points do not give its path.
    #[error("`drape` needs a road that follows two or more way points")]
    NoWayPoints,
    /// One of them is not part of the path.
    #[error("`drape` cannot place way point {0}, which is left out; see the road's warnings")]
    LeftOut(usize),
    /// It covers no ground, or its pose is flat or not finite.
    #[error("`drape` needs a road that has some length when seen from above")]
    NoLength,
}

/// Heights at even steps along a road, seen from above.
struct HeightLine {
    heights_m: Vec<f64>,
    step_m: f64,
    /// If so, the last height is followed by the first.
    is_closed: bool,
}

impl Road {
    /// Its way points, moved up or down and pitched to follow `land`, when its own space has the
    /// true `pose`. Their headings and banks stay. `grading` must have passed its check.
    pub fn draped(
        &self,
        land: &dyn Land,
        pose: DAffine3,
        grading: Grading,
    ) -> Result<Vec<WayPoint>, DrapeError> {
        if !self.follows_way_points() {
            return Err(DrapeError::NoWayPoints);
        }
        for warning in self.warnings() {
            if let ShapeWarning::BadWayPoint(index) | ShapeWarning::RepeatedWayPoint(index) =
                warning
            {
                return Err(DrapeError::LeftOut(index));
            }
        }
        // Heights bend a curve sideways too, so each round measures the last one's road.
        let mut trial = Road::new(self.settings().clone()).expect("they are in use");
        let (mut points, options) = (self.way_points().to_vec(), self.way_point_options());
        for point in &mut points {
            place(point, pose, 0.0, 0.0);
        }
        let mut max_grade = grading.max_grade;
        for round in 0..=ROUNDS {
            trial.set_way_points(points.clone(), options);
            let steepest = steepest_grade(&trial, pose);
            if round > 1 && steepest <= grading.max_grade * 1.0001 {
                break;
            } else if round > 1 {
                max_grade *= 0.99 * grading.max_grade / steepest;
            }
            let (mut line, distances_m) = survey(&trial, land, pose).ok_or(DrapeError::NoLength)?;
            line.limit_grade(max_grade);
            line.round_off(2.0 * max_grade * grading.vertical_radius_m);
            for (point, distance_m) in points.iter_mut().zip(distances_m) {
                let (height_m, grade) = line.at(distance_m);
                place(point, pose, height_m, grade);
            }
        }
        Ok(points)
    }
}

/// Gives a way point a true height and grade.
fn place(point: &mut WayPoint, pose: DAffine3, height_m: f64, grade: f64) {
    let into_road = pose.inverse();
    let rise_m = height_m - pose.transform_point3(point.position_m).y;
    point.position_m += into_road.transform_vector3(DVec3::Y * rise_m);
    let forward = point.rotation * DVec3::Z;
    let level = pose.transform_vector3(forward).with_y(0.0).normalize();
    if let Some(pitched) = into_road
        .transform_vector3(level.with_y(grade))
        .try_normalize()
    {
        point.rotation = (DQuat::from_rotation_arc(forward, pitched) * point.rotation).normalize();
    }
}

fn steepest_grade(road: &Road, pose: DAffine3) -> f64 {
    let segments = road
        .path()
        .stretches()
        .iter()
        .flat_map(|it| it.rings().windows(2));
    let chords_m =
        segments.map(|pair| pose.transform_vector3(pair[1].position_m - pair[0].position_m));
    chords_m.fold(0.0, |most, chord_m| {
        most.max(chord_m.y.abs() / chord_m.xz().length())
    })
}

/// The ground along a road, and how far along it each way point is. Gaps count as road.
fn survey(road: &Road, land: &dyn Land, pose: DAffine3) -> Option<(HeightLine, Vec<f64>)> {
    let mut rings: Vec<&Ring> = road.path().rings().collect();
    let places_m: Vec<DVec2> = (rings
        .iter()
        .map(|it| pose.transform_point3(it.position_m).xz()))
    .collect();
    let along_m = running_totals(places_m.windows(2).map(|pair| pair[0].distance(pair[1])));
    let length_m = along_m[along_m.len() - 1];
    if !(road.follows_way_points() && length_m > 0.0 && length_m.is_finite()) {
        return None;
    }
    let steps = (length_m / STEP_M).ceil().clamp(2.0, MAX_SAMPLES);
    let samples = (0..=steps as usize).map(|step| locate(&along_m, length_m * step as f64 / steps));
    let (points_m, are_bridges): (Vec<_>, Vec<_>) = samples
        .map(|(at, share)| {
            (
                places_m[at].lerp(places_m[at + 1], share),
                rings[at].is_bridge,
            )
        })
        .unzip();
    let mut heights_m = vec![0.0; points_m.len()];
    land.sample(&points_m, 0.0, &mut heights_m);
    let lowest_m = land
        .sea_level_m()
        .map_or(f64::MIN, |level_m| level_m + FREEBOARD_M);
    heights_m
        .iter_mut()
        .for_each(|height_m| *height_m = height_m.max(lowest_m));
    span_valleys(&mut heights_m, &are_bridges);

    let is_closed = places_m[0] == places_m[places_m.len() - 1];
    heights_m.truncate(heights_m.len() - usize::from(is_closed));
    // A way point with a gap on both sides has no ring, and goes with the one before.
    rings.truncate(rings.len() - usize::from(is_closed));
    let mut ring = 0;
    let distances_m = road.way_points().iter().map(|point| {
        let is_here = |it: &&Ring| it.position_m == point.position_m;
        ring += rings[ring..].iter().position(is_here).unwrap_or_default();
        along_m[ring]
    });
    let line = HeightLine {
        heights_m,
        step_m: length_m / steps,
        is_closed,
    };
    Some((line, distances_m.collect()))
}

/// Has each bridge run straight between its ends, or over any ground that is higher.
fn span_valleys(heights_m: &mut [f64], are_bridges: &[bool]) {
    let mut start = 0;
    for run in are_bridges.chunk_by(|one, next| one == next) {
        let end = (start + run.len()).min(heights_m.len() - 1);
        for index in (start + 1..end).filter(|_| run[0]) {
            let share = (index - start) as f64 / (end - start) as f64;
            heights_m[index] = heights_m[index].max(heights_m[start].lerp(heights_m[end], share));
        }
        start += run.len();
    }
}

impl HeightLine {
    fn limit_grade(&mut self, max_grade: f64) {
        let (rise_m, count) = (max_grade * self.step_m, self.heights_m.len());
        let steps = if self.is_closed { 2 * count } else { count };
        let [under_m, over_m] = [1.0, -1.0].map(|up| {
            let mut line_m: Vec<f64> = self.heights_m.iter().map(|it| up * it).collect();
            let forth = (1..steps).map(|index| (index - 1, index));
            let back = forth.clone().rev().map(|(from, to)| (to, from));
            for (from, to) in forth.chain(back) {
                line_m[to % count] = line_m[to % count].min(line_m[from % count] + rise_m);
            }
            line_m
        });
        let middles_m = under_m
            .iter()
            .zip(over_m)
            .map(|(under_m, over_m)| (under_m - over_m) / 2.0);
        self.heights_m = middles_m.collect();
    }

    fn round_off(&mut self, window_m: f64) {
        let count = self.heights_m.len() as isize;
        let reach = ((window_m / self.step_m / 2.0).ceil() as isize).min(count - 1);
        let totals_m = running_totals((-reach..count + reach).map(|index| self.sample_m(index)));
        let width = 2 * reach as usize + 1;
        let sums_m = totals_m.iter().zip(&totals_m[width..]);
        self.heights_m = sums_m
            .map(|(from_m, to_m)| (to_m - from_m) / width as f64)
            .collect();
    }

    /// An open line runs on past each end as its own image, turned half round about that end.
    fn sample_m(&self, index: isize) -> f64 {
        let last = self.heights_m.len() as isize - 1;
        if self.is_closed {
            return self.heights_m[index.rem_euclid(last + 1) as usize];
        }
        let end = index.clamp(0, last);
        2.0 * self.heights_m[end as usize] - self.heights_m[(2 * end - index) as usize]
    }

    /// The height and the grade at a distance.
    fn at(&self, distance_m: f64) -> (f64, f64) {
        let at = distance_m / self.step_m;
        let [from_m, to_m] = [0, 1].map(|step| self.sample_m(at as isize + step));
        (from_m.lerp(to_m, at.fract()), (to_m - from_m) / self.step_m)
    }
}
