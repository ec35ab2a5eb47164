//! What a user chooses for an endless road.

use std::ops::RangeInclusive;

use backroads_base::{InvalidValue, check};

/// With the land, all that decides the road.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EndlessSettings {
    /// Picks one of the roads that suit the land.
    pub seed: i64,
    /// How much it winds where the land does not make it.
    pub twistiness: f64,
    /// The steepest rise over run.
    pub max_grade: f64,
    /// The tightest bend, seen from above.
    pub min_radius_m: f64,
    /// How far the tightest bends lean inward.
    pub max_bank_degrees: f64,
    /// Higher above the ground than this, the road is a bridge.
    pub bridge_height_m: f64,
    /// The road's whole width, all of which must clear the ground where it is a bridge.
    pub deck_width_m: f64,
}

impl Default for EndlessSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            twistiness: 0.5,
            max_grade: 0.1,
            min_radius_m: 30.0,
            max_bank_degrees: 5.0,
            bridge_height_m: 10.0,
            deck_width_m: 9.0,
        }
    }
}

impl EndlessSettings {
    /// The limits of `twistiness`.
    pub const TWISTINESS: RangeInclusive<f64> = 0.0..=1.0;
    /// The limits of `max_grade`.
    pub const GRADES: RangeInclusive<f64> = 0.02..=0.25;
    /// The limits of `min_radius_m`.
    pub const RADII_M: RangeInclusive<f64> = 20.0..=400.0;
    /// The limits of `max_bank_degrees`.
    pub const BANKS_DEGREES: RangeInclusive<f64> = 0.0..=15.0;
    /// The limits of `bridge_height_m`.
    pub const BRIDGE_HEIGHTS_M: RangeInclusive<f64> = 2.0..=1000.0;

    /// Names the first setting that cannot be used.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check::within("twistiness", self.twistiness, Self::TWISTINESS)?;
        check::within("max_grade", self.max_grade, Self::GRADES)?;
        check::within("min_radius", self.min_radius_m, Self::RADII_M)?;
        let bank_degrees = self.max_bank_degrees;
        check::within("max_bank_degrees", bank_degrees, Self::BANKS_DEGREES)?;
        let height_m = self.bridge_height_m;
        check::within("bridge_height", height_m, Self::BRIDGE_HEIGHTS_M)?;
        check::positive("width", self.deck_width_m).map(drop)
    }

    /// From one gate's line to the next. A plain curve between two gates can have a radius of a
    /// thirteenth of this, and must still be allowed.
    pub(super) fn strip_m(&self) -> f64 {
        (20.0 * self.min_radius_m).max(2000.0)
    }
}
