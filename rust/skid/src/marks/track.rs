//! Turns a line of points into quads.

use glam::DVec3;

use super::{MarkEdge, MarkRing, PageKey};
use crate::DEFAULT_WIDTH_M;

/// Past this turn between two points, a shared edge would twist the quad into a bow tie.
const MIN_JOIN_COSINE: f32 = 0.5;
/// V starts again after this many repeats, so that it keeps its precision on an endless mark.
const V_PERIOD: f32 = 64.0;
/// The most quads between two points on a crest.
const MAX_PIECES: f64 = 8.0;
/// A crest that rises less than this between two points is flat enough, whatever the offset.
const FLAT_M: f64 = 0.002;

/// How marks are laid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkStyle {
    /// The tyre's width, where nothing else gives it.
    pub default_width_m: f64,
    /// Height above the ground, along its normal.
    pub normal_offset_m: f64,
    /// A point nearer than this to its track's last is skipped.
    pub min_distance_m: f64,
    /// A point further than this from its track's last starts a new mark.
    pub max_distance_m: f64,
    /// The length of mark over which V grows by 1.
    pub texture_length_m: f64,
    /// How far a mark runs on past its first and last points, fading to nothing.
    pub fade_length_m: f64,
}

impl Default for MarkStyle {
    fn default() -> Self {
        Self {
            default_width_m: DEFAULT_WIDTH_M,
            normal_offset_m: 0.02,
            min_distance_m: 0.1,
            max_distance_m: 20.0,
            texture_length_m: 1.0,
            fade_length_m: 0.3,
        }
    }
}

/// A place where a tyre touched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkPoint {
    /// Its ground and look. A change of either starts a new mark.
    pub page_key: PageKey,
    /// The part of the level that it goes with, as a number of the caller's own.
    pub part: i64,
    /// On the ground, in the ground's frame.
    pub position_m: DVec3,
    /// The ground's unit normal.
    pub normal: DVec3,
    /// Darkness, 0 to 1.
    pub intensity: f64,
    /// 0 for a clean print of the tread, to 1 for a slide.
    pub smear: f64,
    /// The mark's width here.
    pub width_m: f64,
}

impl MarkPoint {
    fn destination(&self) -> (PageKey, i64) {
        (self.page_key, self.part)
    }

    fn edge(&self, heading: DVec3, v: f32, style: &MarkStyle) -> MarkEdge {
        let sideways = self.normal.cross(heading).normalize_or_zero();
        MarkEdge {
            center_m: self.position_m + self.normal * style.normal_offset_m,
            half_span_m: (sideways * self.width_m / 2.0).as_vec3(),
            normal: self.normal.as_vec3(),
            alpha: self.intensity.clamp(0.0, 1.0) as f32,
            smear: self.smear as f32,
            v,
        }
    }

    fn moved_to(&self, place: &Self) -> Self {
        Self {
            position_m: place.position_m,
            normal: place.normal,
            ..*self
        }
    }

    /// Normals that spread by L / R over a chord L put the crest L² / 8R above it.
    fn rise_to_m(&self, end: &Self) -> f64 {
        ((end.position_m - self.position_m).dot(end.normal - self.normal) / 8.0).max(0.0)
    }

    /// The point `share` of the way to `end`, on an arc that rises `rise_m` over the chord.
    fn towards(&self, end: &Self, share: f64, rise_m: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        let normal = self.normal.lerp(end.normal, share).normalize_or(end.normal);
        let height_m = 4.0 * share * (1.0 - share) * rise_m;
        Self {
            page_key: end.page_key,
            part: end.part,
            position_m: self.position_m.lerp(end.position_m, share) + normal * height_m,
            normal,
            intensity: mix(self.intensity, end.intensity),
            smear: mix(self.smear, end.smear),
            width_m: mix(self.width_m, end.width_m),
        }
    }
}

/// The growing end of a mark.
#[derive(Clone, Copy, Debug)]
struct TrackHead {
    point: MarkPoint,
    epoch: u64,
    /// The far edge and the serial of the last quad. A second point gives a mark its first.
    last: Option<(MarkEdge, u64)>,
}

/// One tyre's line of marks.
#[derive(Clone, Copy, Debug, Default)]
pub struct MarkTrack {
    head: Option<TrackHead>,
}

impl MarkTrack {
    /// Extends the mark, or starts one.
    pub fn add_point(&mut self, point: MarkPoint, marks: &mut MarkRing, style: &MarkStyle) {
        if let Some(head) = self.head.as_mut().filter(|head| head.is_live(marks)) {
            let step_m = point.position_m - head.point.position_m;
            if head.point.page_key.ground != point.page_key.ground {
                self.lift(marks);
            } else if step_m.length() > style.max_distance_m {
                self.end(marks, style);
            } else if head.point.page_key != point.page_key {
                let border = head.reach_border(&point, marks, style);
                self.end(marks, style);
                self.add_point(border, marks, style);
                return self.add_point(point, marks, style);
            } else {
                // Only travel over the ground gives a mark a direction.
                if step_m.cross(point.normal).length() >= style.min_distance_m {
                    head.extend(point, marks, style);
                }
                return;
            }
        }
        self.head = Some(TrackHead {
            point,
            epoch: marks.epoch,
            last: None,
        });
    }

    /// Ends the mark, which fades on past its last point.
    pub fn end(&mut self, marks: &mut MarkRing, style: &MarkStyle) {
        if let Some(head) = self.take_head(marks)
            && let Some((edge, _)) = head.last
        {
            marks.push(
                head.point.destination(),
                [edge, faded(edge, 1.0, style)],
                false,
            );
        }
    }

    /// Ends the mark by its last point, since the ground may end there too.
    pub fn lift(&mut self, marks: &mut MarkRing) {
        if let Some((_, serial)) = self.take_head(marks).and_then(|head| head.last) {
            marks.taper(serial);
        }
    }

    /// Gives a mark that has not moved a patch of its own, along `heading`.
    pub(super) fn stamp(
        &mut self,
        intensity: f64,
        heading: DVec3,
        marks: &mut MarkRing,
        style: &MarkStyle,
    ) {
        let is_lone = |head: &&mut TrackHead| head.last.is_none() && head.epoch == marks.epoch;
        if let Some(head) = self.head.as_mut().filter(is_lone) {
            head.point.intensity = intensity;
            head.begin(heading, marks, style);
        }
    }

    fn take_head(&mut self, marks: &MarkRing) -> Option<TrackHead> {
        self.head.take().filter(|head| head.is_live(marks))
    }
}

impl TrackHead {
    /// Nothing runs on from a mark that has been removed.
    fn is_live(&self, marks: &MarkRing) -> bool {
        self.epoch == marks.epoch
            && !self
                .last
                .is_some_and(|(_, serial)| marks.was_removed(serial))
    }

    /// Runs on halfway to a point of another look, and returns where that one's mark starts.
    fn reach_border(
        &mut self,
        next: &MarkPoint,
        marks: &mut MarkRing,
        style: &MarkStyle,
    ) -> MarkPoint {
        let step_m = next.position_m - self.point.position_m;
        if step_m.cross(next.normal).length() >= 2.0 * style.min_distance_m {
            let middle = self.point.towards(next, 0.5, self.point.rise_to_m(next));
            self.extend(self.point.moved_to(&middle), marks, style);
        }
        next.moved_to(&self.point)
    }

    /// Lays the fade in.
    fn begin(&mut self, heading: DVec3, marks: &mut MarkRing, style: &MarkStyle) {
        let edge = self.point.edge(heading, 0.0, style);
        let serial = marks.push(
            self.point.destination(),
            [faded(edge, -1.0, style), edge],
            true,
        );
        self.last = Some((edge, serial));
    }

    fn extend(&mut self, end: MarkPoint, marks: &mut MarkRing, style: &MarkStyle) {
        let (start, step_m) = (self.point, end.position_m - self.point.position_m);
        if self.last.is_none() {
            self.begin(step_m, marks, style);
        }
        let square = start.edge(step_m, 0.0, style);
        let joined = self.last.map(|(edge, _)| edge);
        let mut from = joined
            .filter(|edge| edge.heading().dot(square.heading()) > MIN_JOIN_COSINE)
            .unwrap_or(square);
        from.v %= V_PERIOD;

        let rise_m = start.rise_to_m(&end);
        let allowed_m = (0.5 * style.normal_offset_m).max(FLAT_M);
        let pieces = (rise_m / allowed_m).sqrt().ceil().clamp(1.0, MAX_PIECES) as u32;
        let v_step = (step_m.length() / style.texture_length_m) as f32 / pieces as f32;
        for piece in 1..=pieces {
            let point = start.towards(&end, f64::from(piece) / f64::from(pieces), rise_m);
            let to = point.edge(step_m, from.v + v_step, style);
            self.last = Some((
                to,
                marks.push(end.destination(), [from, to], piece == pieces),
            ));
            from = to;
        }
        self.point = end;
    }
}

/// A clear edge, a fade's length ahead of `edge` (`direction` 1) or behind it (-1).
fn faded(edge: MarkEdge, direction: f64, style: &MarkStyle) -> MarkEdge {
    let reach_m = direction * style.fade_length_m;
    MarkEdge {
        center_m: edge.center_m + edge.heading().as_dvec3() * reach_m,
        alpha: 0.0,
        v: edge.v + (reach_m / style.texture_length_m) as f32,
        ..edge
    }
}
