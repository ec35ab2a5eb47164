//! Where an engine meets a drivetrain.
//!
//! The drivetrain owns crank speed and solves crank, clutch and wheels together. A source only
//! says how hard it pushes, so one that answers a tick late cannot shake the clutch.

/// What the drivetrain asks of its source, once per physics tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CrankDemand {
    /// The pedal, 0 to 1.
    pub throttle: f64,
    /// Crank speed at the start of the tick. Never negative.
    pub speed_rad_s: f64,
    /// Length of the tick.
    pub dt_s: f64,
}

/// A source's answer: its torque as a straight line through one speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrankOutput {
    /// Mean torque after the source's own friction, starter, idle control and limiter.
    /// It is negative when the engine brakes, and must then not turn the crank backwards.
    pub torque_nm: f64,
    /// The crank speed at which `torque_nm` holds.
    pub at_speed_rad_s: f64,
    /// Change of torque with speed. Never positive, so that an implicit step is stable.
    pub slope_nm_per_rad_s: f64,
    /// Inertia of crank and flywheel.
    pub inertia_kg_m2: f64,
    /// The speed that it settles at with no pedal and no load. Zero for an electric motor.
    pub idle_rad_s: f64,
    /// The highest speed worth using, which an automatic gearbox shifts by.
    pub redline_rad_s: f64,
}

impl CrankOutput {
    /// Torque at a speed near `at_speed_rad_s`.
    pub fn torque_at_nm(&self, speed_rad_s: f64) -> f64 {
        self.torque_nm + self.slope_nm_per_rad_s * (speed_rad_s - self.at_speed_rad_s)
    }
}

/// A gearbox that comes with an engine.
#[derive(Clone, Debug, PartialEq)]
pub struct BundledGearbox {
    /// Forward ratios, first gear first.
    pub forward_ratios: Vec<f64>,
    /// Ratio of the final drive.
    pub final_drive: f64,
    /// Torque that its clutch holds.
    pub clutch_capacity_nm: f64,
}

/// A source's part of a vehicle's saved state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SavedSource {
    /// Whether it was switched on, if that is known.
    pub ignition: Option<bool>,
    /// The speed of the crank.
    pub speed_rad_s: f64,
    /// What only a source of the same kind can read. A vehicle's own motor has none.
    pub numbers: Vec<f64>,
}

/// The numbers of a [`SavedSource`] cannot have come from a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DamagedSource;

/// Anything that can turn a crank.
pub trait TorqueSource {
    /// Advances by one physics tick, and returns the torque to apply during it.
    fn tick(&mut self, demand: CrankDemand) -> CrankOutput;

    /// A gearbox for the drivetrain to use in place of its own.
    fn gearbox(&self) -> Option<&BundledGearbox> {
        None
    }

    /// Its state, or `None` if the crank's speed says it all.
    fn save(&mut self) -> Option<SavedSource> {
        None
    }

    /// Goes back to a state, or as near as it can if another source saved that. On an error nothing
    /// changes.
    fn restore(&mut self, _saved: &SavedSource) -> Result<(), DamagedSource> {
        Ok(())
    }
}
