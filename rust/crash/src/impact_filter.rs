//! Tells a new blow from the rest of an old one, and from a scrape.

use glam::DVec3;

/// A slower touch is no blow.
const GENTLEST_M_S: f64 = 1.0;
/// A contact is over once it has not been felt for this long.
const MEMORY_S: f64 = 0.25;
/// During a contact, a new blow must be this fast, and twice what is left of the last.
const AGAIN_M_S: f64 = 3.0;

/// A contact, as one vehicle feels it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImpactSample {
    /// Names the other body.
    pub other: u64,
    /// Whether that is scenery, which may be made of many bodies.
    pub is_scenery: bool,
    /// The way that it pushes the vehicle.
    pub normal: DVec3,
    /// How fast the two closed.
    pub speed_m_s: f64,
}

impl ImpactSample {
    fn goes_on_from(&self, old: &Self) -> bool {
        let alignment = self.normal.dot(old.normal);
        match self.is_scenery && old.is_scenery {
            true => alignment > 0.7,
            false => self.other == old.other && alignment > -0.5,
        }
    }
}

/// A vehicle's latest contacts.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImpactFilter {
    /// Each with the time that it was last felt.
    recent: [Option<(ImpactSample, f64)>; 8],
}

impl ImpactFilter {
    /// Notes a contact at the time `now_s`, and returns whether it is a new blow.
    pub fn is_new_impact(&mut self, sample: ImpactSample, now_s: f64) -> bool {
        let is_live = |(_, felt_s): &(ImpactSample, f64)| now_s - felt_s < MEMORY_S;
        let mut live = self.recent.iter_mut().flatten().filter(|old| is_live(old));
        if let Some((old, felt_s)) = live.find(|(old, _)| sample.goes_on_from(old)) {
            let left_m_s = old.speed_m_s * (1.0 - (now_s - *felt_s) / MEMORY_S);
            let speed_m_s = sample.speed_m_s.max(left_m_s);
            (*old, *felt_s) = (
                ImpactSample {
                    speed_m_s,
                    ..sample
                },
                now_s,
            );
            return sample.speed_m_s > AGAIN_M_S.max(2.0 * left_m_s);
        }
        let is_blow = sample.speed_m_s >= GENTLEST_M_S;
        let felt_s =
            |slot: &Option<(ImpactSample, f64)>| slot.map_or(f64::MIN, |(_, felt_s)| felt_s);
        let oldest = (self.recent.iter_mut()).min_by(|a, b| felt_s(a).total_cmp(&felt_s(b)));
        if let Some(slot) = oldest.filter(|_| is_blow) {
            *slot = Some((sample, now_s));
        }
        is_blow
    }
}
