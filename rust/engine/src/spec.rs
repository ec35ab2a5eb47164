//! An engine as plain data, in SI units. Parts refer to each other by index.
//!
//! A *flow constant* k passes `k · p / sqrt(R·T) · Y` mol/s, Y being the nozzle function of the
//! pressure ratio. A *cycle angle* runs from 0 to 4π.

use crate::Curve;

/// The flow constant of one cfm on a flow bench at 28 inH2O.
pub const FLOW_PER_CFM_AT_28_IN_H2O: f64 = 2.748668e-5;
/// The flow constant of one cfm at 1.5 inHg, by which carburettors are rated.
pub const FLOW_PER_CFM_AT_1_5_IN_HG: f64 = 3.185063e-5;

/// Everything that makes one engine differ from another.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineSpec {
    /// Shown to users.
    pub name: String,
    /// Where the gauge turns red. Only `Ignition::rev_limit_rad_s` limits anything.
    pub redline_rad_s: f64,
    /// What the idle control holds. With none, it is chosen from the redline and the cylinders.
    pub idle_rad_s: Option<f64>,
    /// The speed that the starter drives towards. Negative makes an engine that runs backwards.
    pub starter_speed_rad_s: f64,
    /// The most that the starter can give.
    pub starter_torque_nm: f64,
    /// The lowest speed of a dyno sweep.
    pub dyno_min_speed_rad_s: f64,
    /// The highest speed of a dyno sweep.
    pub dyno_max_speed_rad_s: f64,
    /// Flow through an intake valve, either way, that puts the cylinder's flame out.
    pub quenching_flow_mol_s: f64,
    /// What it burns.
    pub fuel: Fuel,
    /// How the pedal moves the throttle plate.
    pub throttle: Throttle,
    /// The first is the output, and times cams and sparks. The others turn locked to it.
    pub crankshafts: Vec<Crankshaft>,
    /// Rows of cylinders, each with its head.
    pub banks: Vec<Bank>,
    /// All cylinders, bank by bank.
    pub cylinders: Vec<Cylinder>,
    /// One per plenum.
    pub intakes: Vec<Intake>,
    /// One per collector.
    pub exhausts: Vec<Exhaust>,
    /// Spark timing and the limiter.
    pub ignition: Ignition,
    /// Settings that change the sound and never the torque.
    pub tone: Tone,
}

/// A fuel and how it burns.
#[derive(Clone, Debug, PartialEq)]
pub struct Fuel {
    /// Mass of one mole.
    pub molar_mass_kg: f64,
    /// Heat released by burning.
    pub energy_j_per_kg: f64,
    /// Density of the liquid.
    pub density_kg_m3: f64,
    /// Moles of oxygen per mole of fuel in a mixture that counts as ideal.
    pub molecular_afr: f64,
    /// Flame speed over laminar speed, against turbulence over laminar speed.
    pub flame_speed_ratio: Curve,
    /// The share of a good mixture that burns.
    pub max_burning_efficiency: f64,
    /// How much a poor burn varies from cycle to cycle, 0 to 1.
    pub burning_efficiency_randomness: f64,
    /// The share of a good burn that the poorest one reaches.
    pub low_efficiency_attenuation: f64,
    /// Turbulence past which more no longer helps.
    pub max_turbulence_effect_m_s: f64,
    /// Dilution by exhaust gas at which the burn is poorest.
    pub max_dilution_effect: f64,
}

/// How the pedal moves the throttle plate.
#[derive(Clone, Debug, PartialEq)]
pub enum Throttle {
    /// A cable: closure is `1 − pedal^gamma`.
    Direct {
        /// Above 1 softens the first part of the pedal's travel.
        gamma: f64,
    },
    /// The pedal sets a speed, which the governor holds.
    Governor(Governor),
}

/// A centrifugal governor.
#[derive(Clone, Debug, PartialEq)]
pub struct Governor {
    /// The target with no pedal.
    pub min_speed_rad_s: f64,
    /// The target at full pedal.
    pub max_speed_rad_s: f64,
    /// The fastest that it opens the plate; negative.
    pub min_rate_per_s: f64,
    /// The fastest that it closes the plate.
    pub max_rate_per_s: f64,
    /// Gain on the error in speed squared.
    pub stiffness: f64,
    /// Damping of its own movement.
    pub damping_per_s: f64,
    /// Shape of the linkage to the plate.
    pub gamma: f64,
}

/// A crankshaft with its flywheel.
#[derive(Clone, Debug, PartialEq)]
pub struct Crankshaft {
    /// Radius of its pins: half the stroke.
    pub throw_m: f64,
    /// Inertia, flywheel included.
    pub inertia_kg_m2: f64,
    /// Constant bearing friction.
    pub friction_torque_nm: f64,
    /// Where its axis lies, seen from the front.
    pub position_m: [f64; 2],
    /// A pin points at `tdc + pin angle − cycle angle`, anticlockwise from +x.
    pub tdc_rad: f64,
}

/// A row of cylinders.
#[derive(Clone, Debug, PartialEq)]
pub struct Bank {
    /// Zero is upright; positive is anticlockwise.
    pub angle_rad: f64,
    /// Diameter of its cylinders.
    pub bore_m: f64,
    /// From `position_m` to the head.
    pub deck_height_m: f64,
    /// Where its axis starts, seen from the front.
    pub position_m: [f64; 2],
    /// Its head.
    pub head: Head,
}

/// A cylinder head with its cams.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// Volume above the deck, per cylinder.
    pub chamber_volume_m3: f64,
    /// The intake side.
    pub intake_port: Port,
    /// The exhaust side.
    pub exhaust_port: Port,
    /// The cams in ordinary use.
    pub cams: Cams,
    /// A second pair for high speed.
    pub vtec: Option<Vtec>,
    /// Draws the intake on the other side.
    pub flip_display: bool,
}

/// A port in a head.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// Flow constant against valve lift in metres.
    pub flow: Curve,
    /// The part of the runner that lies in the head.
    pub runner_volume_m3: f64,
    /// Section of the runner.
    pub runner_area_m2: f64,
}

/// The two camshafts of a head.
#[derive(Clone, Debug, PartialEq)]
pub struct Cams {
    /// Works the intake valves.
    pub intake: Camshaft,
    /// Works the exhaust valves.
    pub exhaust: Camshaft,
}

/// Lift is `lobe((centreline + advance − cycle angle) / 2)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Camshaft {
    /// Lift in metres against cam angle from the peak.
    pub lobe: Curve,
    /// Added to every centreline, so a positive value opens the valves later.
    pub advance_rad: f64,
    /// Cycle angle of peak lift, for each cylinder of the bank in turn.
    pub centrelines_rad: Vec<f64>,
}

/// Cams that take over while all three limits are passed.
#[derive(Clone, Debug, PartialEq)]
pub struct Vtec {
    /// The high-speed cams.
    pub cams: Cams,
    /// Least crank speed.
    pub min_speed_rad_s: f64,
    /// Least absolute pressure in the plenum.
    pub min_manifold_pressure_pa: f64,
    /// Least opening of the throttle, 0 to 1.
    pub min_throttle_opening: f64,
}

/// One cylinder, with its piston and rod.
#[derive(Clone, Debug, PartialEq)]
pub struct Cylinder {
    /// Index into `EngineSpec::banks`.
    pub bank: usize,
    /// Index into `EngineSpec::intakes`.
    pub intake: usize,
    /// Index into `EngineSpec::exhausts`.
    pub exhaust: usize,
    /// Its piston.
    pub piston: Piston,
    /// Its connecting rod.
    pub rod: Rod,
    /// What the rod's big end hangs on.
    pub journal: Journal,
    /// Cycle angle of its spark before advance. With none, it never fires.
    pub spark_angle_rad: Option<f64>,
    /// Added to its exhaust's `primary_length_m`.
    pub extra_primary_length_m: f64,
    /// Scales its share of the exhaust sound.
    pub sound_gain: f64,
}

/// A piston.
#[derive(Clone, Debug, PartialEq)]
pub struct Piston {
    /// Its mass.
    pub mass_kg: f64,
    /// From the wrist pin to the crown.
    pub pin_to_crown_m: f64,
    /// What its dome takes from the chamber.
    pub dome_volume_m3: f64,
    /// Flow constant of the leak past its rings.
    pub blowby_flow: f64,
}

/// A connecting rod.
#[derive(Clone, Debug, PartialEq)]
pub struct Rod {
    /// From pin to pin.
    pub length_m: f64,
    /// Its mass, centred halfway between the pins.
    pub mass_kg: f64,
    /// Inertia about that centre.
    pub inertia_kg_m2: f64,
}

/// The pin that a rod's big end turns on.
#[derive(Clone, Debug, PartialEq)]
pub enum Journal {
    /// A crank pin.
    Crank {
        /// Index into `EngineSpec::crankshafts`.
        crankshaft: usize,
        /// Its angle on the crank.
        angle_rad: f64,
    },
    /// A link pin on another cylinder's master rod, as in a radial engine.
    Link {
        /// Index into `EngineSpec::cylinders`.
        master_cylinder: usize,
        /// Distance from the master's big end.
        throw_m: f64,
        /// Zero points at the master's small end; positive is anticlockwise.
        angle_rad: f64,
    },
}

/// A throttle, a plenum and its runners.
#[derive(Clone, Debug, PartialEq)]
pub struct Intake {
    /// Volume of the plenum.
    pub plenum_volume_m3: f64,
    /// Section of the plenum.
    pub plenum_area_m2: f64,
    /// Flow constant of the open throttle.
    pub throttle_flow: f64,
    /// Flow constant of the rich idle circuit beside it.
    pub idle_flow: f64,
    /// Flow constant from the plenum into each runner.
    pub runner_flow: f64,
    /// Length of each runner outside the head.
    pub runner_length_m: f64,
    /// The mixture is 3.2 times this many moles of air per mole of fuel.
    pub molecular_afr: f64,
    /// How far the plate shuts with no pedal, 0 to 1.
    pub idle_plate_position: f64,
    /// How quickly moving gas slows.
    pub velocity_decay: f64,
}

/// Primaries, a collector and its outlet.
#[derive(Clone, Debug, PartialEq)]
pub struct Exhaust {
    /// From the junction to the open end.
    pub length_m: f64,
    /// Section of the collector.
    pub collector_area_m2: f64,
    /// Flow constant of the open end.
    pub outlet_flow: f64,
    /// Length of each primary outside the head.
    pub primary_length_m: f64,
    /// Flow constant from each primary into the collector.
    pub primary_flow: f64,
    /// How quickly moving gas slows.
    pub velocity_decay: f64,
    /// Its loudness beside the engine's other exhausts.
    pub sound_gain: f64,
    /// The silencer and surroundings that it is heard through.
    pub response: ImpulseResponse,
}

/// What an exhaust is heard through.
#[derive(Clone, Debug, PartialEq)]
pub enum ImpulseResponse {
    /// One that Backroads computes.
    BuiltIn(BuiltInResponse),
    /// A decoded recording, mixed down to one channel.
    Recorded {
        /// Samples from −1 to 1.
        samples: std::sync::Arc<[f32]>,
        /// Their rate.
        rate_hz: u32,
    },
}

/// The responses that need no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BuiltInResponse {
    /// A sports silencer, outdoors.
    #[default]
    Sport,
    /// A road car's silencer: deep and quiet on top.
    Mild,
    /// The same, between walls.
    MildReverberant,
    /// A straight-through box.
    Open,
    /// Bare pipes: short and bright.
    Sharp,
}

/// Spark timing and the limiter.
#[derive(Clone, Debug, PartialEq)]
pub struct Ignition {
    /// Spark advance in radians against signed crank speed in rad/s.
    pub timing: Curve,
    /// Sparks stop above this speed.
    pub rev_limit_rad_s: f64,
    /// How long they stay off once the speed has dropped back.
    pub limiter_duration_s: f64,
}

/// Settings that change the sound and never the torque.
#[derive(Clone, Debug, PartialEq)]
pub struct Tone {
    /// Brightness; 0.01 is usual.
    pub high_frequency_gain: f64,
    /// Roughness of the pulses' timing; 0.5 is usual.
    pub jitter: f64,
    /// Rush of turbulent gas; 1 is usual.
    pub noise: f64,
    /// The share heard through the impulse response, 0 to 1.
    pub convolution: f64,
}
