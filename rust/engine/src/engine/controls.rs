//! What goes into a call of `Engine::advance`, and what comes out.

/// What the driver does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EngineControls {
    /// The pedal, 0 to 1.
    pub throttle: f64,
    /// Whether the plugs fire and fuel flows.
    pub ignition: bool,
    /// Whether the starter is engaged.
    pub starter: bool,
    /// Holds `EngineModel::idle_rad_s`. Without it, idle is wherever the throttle's leak puts it.
    pub idle_control: bool,
    /// Stops the fuel while the pedal is up and the engine is well above idle.
    pub fuel_cut: bool,
}

impl Default for EngineControls {
    /// Switched on, with no pedal and no starter.
    fn default() -> Self {
        Self {
            throttle: 0.0,
            ignition: true,
            starter: false,
            idle_control: true,
            fuel_cut: true,
        }
    }
}

/// What the crank is coupled to. Speeds and torques are positive in the running direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrankLoad {
    /// A dyno or a drivetrain sets the speed, which ramps over the call.
    Held {
        /// The speed before the first step.
        from_rad_s: f64,
        /// The speed at the last step.
        to_rad_s: f64,
    },
    /// The engine turns its own flywheel.
    Free {
        /// Resists the crank, and can stop it but not reverse it. A negative one drives it.
        load_torque_nm: f64,
        /// Turns with the flywheel.
        extra_inertia_kg_m2: f64,
    },
}

impl CrankLoad {
    /// Out of gear.
    pub const NONE: Self = Self::Free {
        load_torque_nm: 0.0,
        extra_inertia_kg_m2: 0.0,
    };

    /// Held at one speed.
    pub fn held_at(speed_rad_s: f64) -> Self {
        Self::Held {
            from_rad_s: speed_rad_s,
            to_rad_s: speed_rad_s,
        }
    }
}

/// The torque of some steps: after friction, with the starter, and never negative at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AdvanceResult {
    /// The mean over these steps.
    pub mean_torque_nm: f64,
    /// The mean over the last firing interval, or over 0.16 s if that is shorter. It is free of
    /// the strokes' ripple, so a drivetrain can apply it a tick late.
    pub smooth_torque_nm: f64,
    /// The mean speed over these steps.
    pub mean_speed_rad_s: f64,
}

/// `value` within `low..=high`. NaN counts as zero.
pub(super) fn bounded(value: f64, low: f64, high: f64) -> f64 {
    if value.is_nan() {
        0.0
    } else {
        value.clamp(low, high)
    }
}
