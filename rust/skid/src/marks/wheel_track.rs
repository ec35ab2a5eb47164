//! Decides when a wheel's contact leaves a mark.

use glam::DVec3;

use super::{MarkLook, MarkPoint, MarkRing, MarkStyle, MarkTrack, PageKey};
use crate::TyreContact;

/// A tyre that spins on the spot for this long leaves a patch.
const BURN_S: f64 = 0.25;

/// A tyre on ground that takes marks.
#[derive(Clone, Copy, Debug)]
pub struct MarkContact {
    /// In the frame of the page key's ground.
    pub contact: TyreContact,
    /// Where its mark goes.
    pub page_key: PageKey,
    /// The part of the level that its mark goes with.
    pub part: i64,
    /// The mark that this ground takes.
    pub look: MarkLook,
}

/// Lays the marks of one wheel, from what it does in each tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct WheelTrack {
    track: MarkTrack,
    last: Option<(Option<i64>, DVec3)>,
    slid_s: f64,
    has_missed: bool,
}

impl WheelTrack {
    /// Whether `contact` leaves a mark. If not, call [`Self::end`] and spare the look-ups.
    pub fn marks(&self, contact: &TyreContact, look: &MarkLook) -> bool {
        look.rolling_intensity > 0.0 || contact.slide(self.slid_s > 0.0).is_some()
    }

    /// Takes a tick on the ground.
    pub fn touch(
        &mut self,
        mark: &MarkContact,
        dt_s: f64,
        marks: &mut MarkRing,
        style: &MarkStyle,
    ) {
        let MarkContact {
            contact,
            page_key,
            part,
            look,
        } = mark;
        if !self.marks(contact, look) {
            return self.end(marks, style);
        }
        let last = self.last.replace((page_key.ground, contact.position_m));
        if last.is_some_and(|(on, at_m)| on == page_key.ground && !contact.follows(at_m, dt_s)) {
            self.track.end(marks, style);
        }
        let slide = contact.slide(self.slid_s > 0.0);
        self.slid_s = slide.map_or(0.0, |_| self.slid_s + dt_s);
        self.has_missed = false;

        let slide = slide.unwrap_or_default();
        let pressed = (look.rolling_intensity * contact.load_factor()).min(1.0);
        let point = MarkPoint {
            page_key: *page_key,
            part: *part,
            position_m: contact.position_m,
            normal: contact.normal,
            intensity: pressed + (1.0 - pressed) * slide,
            smear: (2.0 * slide).min(1.0),
            width_m: contact.width_m * look.width_scale,
        };
        self.track.add_point(point, marks, style);
        if self.slid_s > BURN_S && last.is_some_and(|(_, at_m)| is_near(at_m, &point, style)) {
            (self.track).stamp(point.intensity, contact.heading, marks, style);
        }
    }

    /// Takes a tick with no ground. One alone may be a ray that missed, and ends nothing.
    pub fn miss(&mut self, marks: &mut MarkRing) {
        if std::mem::replace(&mut self.has_missed, true) {
            self.track.lift(marks);
            *self = Self::default();
        }
    }

    /// Fades the mark out.
    pub fn end(&mut self, marks: &mut MarkRing, style: &MarkStyle) {
        self.track.end(marks, style);
        *self = Self::default();
    }
}

/// Whether it has moved so little in a tick that it would take ten to lay a point.
fn is_near(last_m: DVec3, point: &MarkPoint, style: &MarkStyle) -> bool {
    last_m.distance(point.position_m) < 0.1 * style.min_distance_m
}
