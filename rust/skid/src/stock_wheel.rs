//! Estimates the contact of a simple raycast wheel, which reports little.

use glam::{DVec2, DVec3};

use crate::TyreContact;

/// A tyre's width where the vehicle gives none.
pub const DEFAULT_WIDTH_M: f64 = 0.2;
/// Such a wheel never spins faster than it rolls. One with no grip at all is taken to gain this.
const WHEELSPIN_M_S: f64 = 12.0;

/// What a wheel of Godot's own `VehicleBody3D` tells.
#[derive(Clone, Copy, Debug)]
pub struct StockWheel {
    /// The middle of the contact.
    pub position_m: DVec3,
    /// The ground's normal.
    pub normal: DVec3,
    /// To the vehicle's left.
    pub axle: DVec3,
    /// The body's velocity over the ground, at the contact.
    pub velocity_m_s: DVec3,
    /// The share of the force asked of the tyre that it could give.
    pub grip_share: f64,
    /// Positive forwards. It overrules the brake.
    pub engine_force_n: f64,
    /// Whether the brake is on.
    pub is_braking: bool,
}

impl StockWheel {
    /// Nothing if it lies on its side, or its motion is not finite.
    pub fn contact(&self, width_m: f64) -> Option<TyreContact> {
        let normal = self.normal.try_normalize()?;
        let heading = self.axle.cross(normal).try_normalize()?;
        let travel_m_s = DVec2::new(
            self.velocity_m_s.dot(heading),
            self.velocity_m_s.dot(normal.cross(heading)),
        );
        let grip = self.grip_share.clamp(0.01, 1.0);
        let free_slip_m_s = match self.engine_force_n {
            0.0 if self.is_braking => -travel_m_s.x,
            0.0 => 0.0,
            force_n => WHEELSPIN_M_S.copysign(force_n),
        };
        travel_m_s.is_finite().then_some(TyreContact {
            position_m: self.position_m,
            normal,
            heading,
            width_m,
            travel_m_s,
            slip_velocity_m_s: free_slip_m_s * (1.0 - grip),
            slip_over_peak: grip.recip(),
            load_share: 1.0,
        })
    }
}
