//! The settings of one wheel's suspension.

/// The settings of one wheel's suspension.
#[derive(Clone, Debug, PartialEq)]
pub struct SuspensionSpec {
    /// The rate at which this corner bounces.
    pub frequency_hz: f64,
    /// Replaces `frequency_hz` when above zero.
    pub stiffness_n_per_m: f64,
    /// Damping ratio while it compresses.
    pub bump_damping: f64,
    /// Damping ratio while it extends.
    pub rebound_damping: f64,
    /// Travel from rest up to the bump stop.
    pub bump_travel_m: f64,
    /// Travel from rest down to full droop.
    pub droop_travel_m: f64,
    /// Scales the bump stop's force.
    pub bump_stop_strength: f64,
    /// Force per metre of difference from the wheel across the axle.
    pub anti_roll_n_per_m: f64,
    /// Caps the load when above zero.
    pub max_force_n: f64,
    /// Positive points the front of the wheel inwards.
    pub toe_rad: f64,
    /// Negative leans the top of the wheel inwards.
    pub camber_rad: f64,
    /// How far the top of the steering axis leans back. Only the steering's torque depends on it.
    pub caster_rad: f64,
    /// How far it leans inwards. Only the steering's torque depends on it.
    pub kingpin_inclination_rad: f64,
    /// From where that axis meets the ground, out to the middle of the tyre.
    pub scrub_radius_m: f64,
    /// Height above the ground of the point that the axle rolls about.
    pub roll_centre_height_m: f64,
    /// The share of dive and squat that the links carry in place of the spring.
    pub anti_dive: f64,
}

impl Default for SuspensionSpec {
    fn default() -> Self {
        Self {
            frequency_hz: 1.6,
            stiffness_n_per_m: 0.0,
            bump_damping: 0.35,
            rebound_damping: 0.5,
            bump_travel_m: 0.12,
            droop_travel_m: 0.12,
            bump_stop_strength: 1.0,
            anti_roll_n_per_m: 0.0,
            max_force_n: 0.0,
            toe_rad: 0.0,
            camber_rad: 0.0,
            caster_rad: 3f64.to_radians(),
            kingpin_inclination_rad: 12f64.to_radians(),
            scrub_radius_m: 0.02,
            roll_centre_height_m: 0.0,
            anti_dive: 0.0,
        }
    }
}
