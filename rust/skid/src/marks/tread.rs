use glam::DVec3;

use super::{Look, Marks, Point, Sheet, Style, Track};
use crate::Touch;

/// A tyre that spins on the spot for this long leaves a patch.
const BURN_S: f64 = 0.25;

/// A tyre on ground that takes marks.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    /// In the frame of the sheet's ground.
    pub touch: Touch,
    /// Where its mark goes.
    pub sheet: Sheet,
    /// The part of the level that its mark goes with.
    pub part: i64,
    /// The mark that this ground takes.
    pub look: Look,
}

/// Lays the marks of one wheel, from what it does in each tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tread {
    track: Track,
    last: Option<(Option<i64>, DVec3)>,
    slid_s: f64,
    has_missed: bool,
}

impl Tread {
    /// Whether `touch` leaves a mark. If not, call [`Self::end`] and spare the rest of a footing.
    pub fn marks(&self, touch: &Touch, look: &Look) -> bool {
        look.rolling_intensity > 0.0 || touch.slide(self.slid_s > 0.0).is_some()
    }

    /// Takes a tick on the ground.
    pub fn touch(&mut self, footing: &Footing, dt_s: f64, marks: &mut Marks, style: &Style) {
        let Footing {
            touch,
            sheet,
            part,
            look,
        } = footing;
        if !self.marks(touch, look) {
            return self.end(marks, style);
        }
        let last = self.last.replace((sheet.ground, touch.position_m));
        if last.is_some_and(|(on, at_m)| on == sheet.ground && !touch.follows(at_m, dt_s)) {
            self.track.end(marks, style);
        }
        let slide = touch.slide(self.slid_s > 0.0);
        self.slid_s = slide.map_or(0.0, |_| self.slid_s + dt_s);
        self.has_missed = false;

        let slide = slide.unwrap_or_default();
        let pressed = (look.rolling_intensity * touch.pressing()).min(1.0);
        let point = Point {
            sheet: *sheet,
            part: *part,
            position_m: touch.position_m,
            normal: touch.normal,
            intensity: pressed + (1.0 - pressed) * slide,
            smear: (2.0 * slide).min(1.0),
            width_m: touch.width_m * look.width_scale,
        };
        self.track.add_point(point, marks, style);
        if self.slid_s > BURN_S && last.is_some_and(|(_, at_m)| is_near(at_m, &point, style)) {
            (self.track).stamp(point.intensity, touch.heading, marks, style);
        }
    }

    /// Takes a tick with no ground. One alone may be a ray that missed, and ends nothing.
    pub fn miss(&mut self, marks: &mut Marks) {
        if std::mem::replace(&mut self.has_missed, true) {
            self.track.lift(marks);
            *self = Self::default();
        }
    }

    /// Fades the mark out.
    pub fn end(&mut self, marks: &mut Marks, style: &Style) {
        self.track.end(marks, style);
        *self = Self::default();
    }
}

/// Whether it has moved so little in a tick that it would take ten to lay a point.
fn is_near(last_m: DVec3, point: &Point, style: &Style) -> bool {
    last_m.distance(point.position_m) < 0.1 * style.min_distance_m
}
