//! Motor, clutch, gearbox, differentials and brakes.

mod anti_hunting;
mod clutch;
mod differential;
mod gearbox;
mod motor;
mod shaft_batch;
mod shafts;

pub(crate) use clutch::ClutchDemand;
pub use differential::{DifferentialKind, DifferentialSpec};
pub(crate) use gearbox::{GearboxState, ShiftInputs};
pub use motor::{MotorKind, MotorSpec};
pub(crate) use shaft_batch::{ShaftBatch, ShaftLoads, SlipGovernors};
pub(crate) use shafts::{Driveline, ShaftState, turning_rad_s};

use backroads_base::{BundledGearbox, InvalidValue, check};

use crate::state::numbers;

/// Which wheels are driven, among those that do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriveLayout {
    /// All but the front ones.
    Rear,
    /// The front ones.
    Front,
    /// All.
    All,
}

/// What joins the crank to the gearbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coupling {
    /// A clutch that works itself, and never stalls the engine.
    AutomaticClutch,
    /// A clutch that only the pedal opens.
    ManualClutch,
    /// A torque converter, with a clutch that locks it at speed.
    TorqueConverter,
}

/// How a vehicle turns by the speeds of its two sides. With any but `Off`, the driven wheels of
/// each side turn together, as on a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkidSteering {
    /// It steers with its wheels.
    Off,
    /// Holds a difference of speed between the sides. It can turn on the spot.
    DoubleDifferential,
    /// Brakes the inner side.
    BrakedDifferential,
    /// Adds torque to one side and takes it from the other.
    Direct,
}

/// The settings of everything between the crank and the wheels.
#[derive(Clone, Debug, PartialEq)]
pub struct DrivetrainSpec {
    /// Which wheels are driven.
    pub layout: DriveLayout,
    /// Whether it chooses its own gears.
    pub is_automatic: bool,
    /// First gear first. Never empty.
    pub forward_ratios: Vec<f64>,
    /// Above zero.
    pub reverse_ratio: f64,
    /// Multiplies every gear.
    pub final_drive: f64,
    /// The share of torque that reaches the wheels.
    pub efficiency: f64,
    /// How long the drive is cut in a shift.
    pub shift_time_s: f64,
    /// The share of the redline at which it changes up with a light foot.
    pub gentle_shift_point: f64,
    /// The same at full throttle.
    pub hard_shift_point: f64,
    /// Clutch or converter.
    pub coupling: Coupling,
    /// Torque that the clutch holds. Zero takes 1.6 times the source's peak.
    pub clutch_capacity_nm: f64,
    /// The share of the redline at which a full-throttle start holds the engine.
    pub launch_point: f64,
    /// How much a stalled converter multiplies torque.
    pub converter_ratio: f64,
    /// Between the wheels of each front axle.
    pub front: DifferentialSpec,
    /// Between the wheels of each other axle.
    pub rear: DifferentialSpec,
    /// Between axles.
    pub centre: DifferentialSpec,
    /// The front axles' share of the torque, when both ends are driven.
    pub front_share: f64,
    /// Steering by the sides' speeds.
    pub skid_steering: SkidSteering,
    /// The rate of turn that full skid steering asks for, if the tracks did not slip.
    pub skid_turn_rate_rad_s: f64,
    /// Steering torque on each side. Zero takes enough to slide that side's wheels.
    pub skid_torque_nm: f64,
    /// Whether, in reverse, the tail goes the way that it is steered, as a car's does.
    pub skid_inverts_in_reverse: bool,
}

impl Default for DrivetrainSpec {
    fn default() -> Self {
        Self {
            layout: DriveLayout::Rear,
            is_automatic: true,
            forward_ratios: vec![3.4, 2.2, 1.55, 1.2, 0.97, 0.8],
            reverse_ratio: 3.4,
            final_drive: 3.7,
            efficiency: 0.92,
            shift_time_s: 0.15,
            gentle_shift_point: 0.4,
            hard_shift_point: 0.93,
            coupling: Coupling::AutomaticClutch,
            clutch_capacity_nm: 0.0,
            launch_point: 0.4,
            converter_ratio: 2.0,
            front: DifferentialSpec::default(),
            rear: DifferentialSpec::default(),
            centre: DifferentialSpec::default(),
            front_share: 0.4,
            skid_steering: SkidSteering::Off,
            skid_turn_rate_rad_s: 1.2,
            skid_torque_nm: 0.0,
            skid_inverts_in_reverse: true,
        }
    }
}

impl DrivetrainSpec {
    /// Takes the ratios and the clutch that come with an engine, unless they cannot drive.
    pub fn adopt(&mut self, gearbox: &BundledGearbox) {
        let is_usable = |ratio: &f64| (0.01..=1000.0).contains(ratio);
        if let Some(&first) = gearbox.forward_ratios.first()
            && gearbox
                .forward_ratios
                .iter()
                .chain([&gearbox.final_drive])
                .all(is_usable)
        {
            self.forward_ratios.clone_from(&gearbox.forward_ratios);
            self.reverse_ratio = first;
            self.final_drive = gearbox.final_drive;
            self.clutch_capacity_nm = gearbox.clutch_capacity_nm;
        }
    }

    /// Takes forward ratios, of which there must be some. A gear that is added as a zero, as an
    /// inspector adds one, becomes the next step down.
    pub fn set_forward_ratios(&mut self, ratios: &[f64]) -> Result<(), InvalidValue> {
        let mut checked: Vec<f64> = Vec::new();
        for &ratio in ratios {
            let is_new_gear = ratio == 0.0 && checked.len() >= self.forward_ratios.len();
            let step_down = checked
                .last()
                .filter(|_| is_new_gear)
                .map(|last| 0.8 * last);
            checked.push(check::within(
                "gear_ratios",
                step_down.unwrap_or(ratio),
                0.01..=1000.0,
            )?);
        }
        self.forward_ratios = checked;
        Ok(())
    }

    /// The highest gear.
    pub fn top_gear(&self) -> i32 {
        self.forward_ratios.len() as i32
    }

    /// Crank turns per wheel turn: negative in reverse (−1), zero in neutral (0).
    pub fn ratio(&self, gear: i32) -> f64 {
        self.final_drive
            * match gear {
                ..0 => -self.reverse_ratio,
                0 => 0.0,
                _ => self
                    .forward_ratios
                    .get(gear as usize - 1)
                    .copied()
                    .unwrap_or_default(),
            }
    }
}

/// Torques are the last substep's, from which the next one starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DrivetrainState {
    pub crank_rad_s: f64,
    /// What the source gave, after its own friction.
    pub crank_nm: f64,
    pub crank_friction_nm: f64,
    /// From the crank to the gearbox.
    pub clutch_nm: f64,
    pub is_clutch_locked: bool,
    pub clutch_heat_j: f64,
    /// The most that the source is known to give.
    pub peak_nm: f64,
    pub idle_rad_s: f64,
    pub redline_rad_s: f64,
    pub gearbox: GearboxState,
    pub shafts: Vec<ShaftState>,
    pub differentials_nm: Vec<f64>,
}

numbers!(DrivetrainState: crank_rad_s, crank_nm, crank_friction_nm, clutch_nm, is_clutch_locked,
    clutch_heat_j, peak_nm, idle_rad_s, redline_rad_s, gearbox, shafts, differentials_nm);
