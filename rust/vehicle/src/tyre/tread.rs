//! Heat and wear of the tread.

use super::TyreSpec;
use crate::state::numbers;
use crate::vehicle::Vehicle;

const AIR_TEMPERATURE_C: f64 = 20.0;

/// Heat and wear of the tread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TreadState {
    warmth_k: f64,
    pub wear: f64,
}

numbers!(TreadState: warmth_k, wear);

impl TreadState {
    pub fn temperature_c(&self) -> f64 {
        AIR_TEMPERATURE_C + self.warmth_k
    }

    /// Up to 20% is lost far from the best temperature, and 30% when bald.
    pub fn grip(&self, spec: &TyreSpec) -> f64 {
        if !spec.has_heat_and_wear {
            return 1.0;
        }
        let off_best = ((self.temperature_c() - spec.best_temperature_c) / 60.0).powi(2);
        (1.0 - 0.2 * off_best / (1.0 + off_best)) * (1.0 - 0.3 * self.wear)
    }

    /// `rubbing_m_s` is the power lost in the contact, over the resting load.
    pub fn rub(&mut self, spec: &TyreSpec, rubbing_m_s: f64, road_speed_m_s: f64, dt_s: f64) {
        const WARMING_K_PER_M: f64 = 1.5;
        let cooling_per_s = 0.01 + 0.0005 * road_speed_m_s.abs();
        self.warmth_k =
            (self.warmth_k + WARMING_K_PER_M * rubbing_m_s * dt_s) / (1.0 + cooling_per_s * dt_s);
        self.wear = (self.wear + rubbing_m_s * dt_s / spec.sliding_life_m).min(1.0);
    }
}

/// New values for a tread. One that is `None` stays as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TreadChange {
    /// Its temperature.
    pub temperature_c: Option<f64>,
    /// 0 new to 1 bald.
    pub wear: Option<f64>,
}

impl TreadChange {
    /// A new tyre, as warm as the air.
    pub const NEW_TYRE: Self = Self {
        temperature_c: Some(AIR_TEMPERATURE_C),
        wear: Some(0.0),
    };

    /// This, with the gaps filled from an `earlier` change.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            temperature_c: self.temperature_c.or(earlier.temperature_c),
            wear: self.wear.or(earlier.wear),
        }
    }
}

impl Vehicle {
    /// The change that would give another tyre the heat and wear of this wheel's.
    pub fn tread(&self, wheel: usize) -> TreadChange {
        let tread = &self.state.wheels[wheel].tread;
        TreadChange {
            temperature_c: Some(tread.temperature_c()),
            wear: Some(tread.wear),
        }
    }

    /// Sets the heat and wear of a wheel's tyre.
    pub fn change_tread(&mut self, wheel: usize, change: TreadChange) {
        let tread = &mut self.state.wheels[wheel].tread;
        if let Some(temperature_c) = change.temperature_c {
            tread.warmth_k = temperature_c - AIR_TEMPERATURE_C;
        }
        tread.wear = change.wear.unwrap_or(tread.wear);
    }
}
