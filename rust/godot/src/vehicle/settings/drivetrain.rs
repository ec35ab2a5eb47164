//! The resource for clutch, gearbox and differentials.

use backroads_vehicle::{Coupling, DifferentialKind, DriveLayout, DrivetrainSpec, SkidSteering};

use super::SpecResource;
use crate::support::prelude::*;
use crate::support::properties::{Choice, Refusal};

impl Choice for DriveLayout {
    const OPTIONS: &[Self] = &[Self::Rear, Self::Front, Self::All];
}

impl Choice for Coupling {
    const OPTIONS: &[Self] = &[
        Self::AutomaticClutch,
        Self::ManualClutch,
        Self::TorqueConverter,
    ];
}

impl Choice for DifferentialKind {
    const OPTIONS: &[Self] = &[Self::Open, Self::Locked, Self::LimitedSlip, Self::Viscous];
}

impl Choice for SkidSteering {
    const OPTIONS: &[Self] = &[
        Self::Off,
        Self::DoubleDifferential,
        Self::BrakedDifferential,
        Self::Direct,
    ];
}

class! {
    /// Everything between a [RaycastVehicle]'s crank and its wheels: clutch, gearbox, differentials
    /// and skid steering.
    pub struct RaycastVehicleDrivetrain: Resource {
        spec: DrivetrainSpec,
    }
    properties() {
        /// The forward ratios, first gear first, each lower than the last. It needs at least one.
        #[export]
        gear_ratios: PackedFloat64Array,
            get |this| this.spec.forward_ratios.as_slice().into(), set Self::take_gear_ratios;
        /// The ratio of reverse, as a positive number. It is usually about that of first gear.
        #[export(range = (0.5, 20.0, 0.001, or_greater))]
        reverse_ratio: f64 => spec.reverse_ratio, in 0.01..=1000.0;
        /// Multiplies every gear. Raise it for more pull and less top speed.
        #[export(range = (0.5, 20.0, 0.001, or_greater))]
        final_drive: f64 => spec.final_drive, in 0.01..=1000.0;
        /// The share of torque that reaches the wheels. About 0.92 suits two driven wheels, and
        /// 0.85 four.
        #[export(range = (0.5, 1.0, 0.01))]
        efficiency: f64 => spec.efficiency, in 0.1..=1.0;
        /// Which wheels are driven, among those whose `drive_role` is automatic.
        #[export(enum = (Rear, Front, All))]
        layout: i64 => spec.layout;
        /// The front axles' share of the torque when both ends are driven. Use 0.33 for a 6×6.
        #[export(range = (0.0, 1.0, 0.01))]
        front_torque_share: f64 => spec.front_share, in 0.0..=1.0;
        /// Chooses the forward gears by road speed and throttle. When off, set the vehicle's
        /// `gear`.
        #[export_group(name = "Shifting")]
        #[export]
        automatic: bool => spec.is_automatic;
        /// How long the drive is cut in a shift, in seconds. Use 0.05 for a racer, and 0.5 for a
        /// truck.
        #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
        shift_time: f64 => spec.shift_time_s, in 0.0..=10.0;
        /// The share of the redline at which it changes up with a light foot. Lower it for a quiet
        /// cruise.
        #[export(range = (0.2, 0.98, 0.01))]
        gentle_shift_point: f64 => spec.gentle_shift_point, in 0.1..=0.98;
        /// The share of the redline at which it changes up at full throttle. Lower it for an engine
        /// whose power peaks early.
        #[export(range = (0.2, 0.98, 0.01))]
        hard_shift_point: f64 => spec.hard_shift_point, in 0.1..=0.98;
        /// What joins the crank to the gearbox. The vehicle's `clutch` pedal opens any of them.
        #[export_group(name = "Clutch")]
        #[export]
        coupling(hint = ENUM, hint_string = "Automatic Clutch,Manual Clutch,Torque Converter"):
            i64 => spec.coupling;
        /// The torque that the clutch holds, in N·m. Zero takes 1.6 times the source's peak.
        #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N·m"))]
        clutch_capacity: f64 => spec.clutch_capacity_nm, in 0.0..=1e8;
        /// The share of the redline at which a full-throttle start holds the engine: the clutch's
        /// bite, or the converter's stall speed. Lower it if starts spin the tyres, and raise it if
        /// the engine bogs down.
        #[export(range = (0.1, 0.9, 0.01))]
        launch_point: f64 => spec.launch_point, in 0.05..=0.95;
        /// How much a torque converter multiplies torque at a standstill. Road cars have about 2.
        #[export(range = (1.0, 3.0, 0.01))]
        converter_ratio: f64 => spec.converter_ratio, in 1.0..=10.0;
        /// The differential between the wheels of each front axle.
        #[export_group(name = "Front Differential", prefix = "front_differential_")]
        #[export]
        front_differential_type(hint = ENUM, hint_string = "Open,Locked,Limited Slip,Viscous"):
            i64 => spec.front.kind;
        /// Limited slip: the difference of torque in N·m that it holds with no drive. Raise it if a
        /// lifted wheel spins the drive away.
        #[export(range = (0.0, 1000.0, 1.0, or_greater, suffix = "N·m"))]
        front_differential_preload: f64 => spec.front.preload_nm, in 0.0..=1e8;
        /// Limited slip: what it holds besides, as a share of the driving torque. Raise it if one
        /// side spins out of bends.
        #[export(range = (0.0, 1.0, 0.01))]
        front_differential_power_lock: f64 => spec.front.power_lock, in 0.0..=2.0;
        /// Limited slip: the same under engine braking. Raise it to calm the way into a bend.
        #[export(range = (0.0, 1.0, 0.01))]
        front_differential_coast_lock: f64 => spec.front.coast_lock, in 0.0..=2.0;
        /// Viscous: the difference of torque in N·m per rad/s of difference in speed. Higher comes
        /// nearer to locked.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "N·m·s"))]
        front_differential_viscosity: f64 => spec.front.viscosity_nm_s, in 0.0..=1e8;
        /// The differential between the wheels of each other axle.
        #[export_group(name = "Rear Differential", prefix = "rear_differential_")]
        #[export]
        rear_differential_type(hint = ENUM, hint_string = "Open,Locked,Limited Slip,Viscous"):
            i64 => spec.rear.kind;
        /// Limited slip: the difference of torque in N·m that it holds with no drive. Raise it if a
        /// lifted wheel spins the drive away.
        #[export(range = (0.0, 1000.0, 1.0, or_greater, suffix = "N·m"))]
        rear_differential_preload: f64 => spec.rear.preload_nm, in 0.0..=1e8;
        /// Limited slip: what it holds besides, as a share of the driving torque. Raise it if one
        /// side spins out of bends.
        #[export(range = (0.0, 1.0, 0.01))]
        rear_differential_power_lock: f64 => spec.rear.power_lock, in 0.0..=2.0;
        /// Limited slip: the same under engine braking. Raise it to calm the way into a bend.
        #[export(range = (0.0, 1.0, 0.01))]
        rear_differential_coast_lock: f64 => spec.rear.coast_lock, in 0.0..=2.0;
        /// Viscous: the difference of torque in N·m per rad/s of difference in speed. Higher comes
        /// nearer to locked.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "N·m·s"))]
        rear_differential_viscosity: f64 => spec.rear.viscosity_nm_s, in 0.0..=1e8;
        /// The differential between driven axles.
        #[export_group(name = "Center Differential", prefix = "center_differential_")]
        #[export]
        center_differential_type(hint = ENUM, hint_string = "Open,Locked,Limited Slip,Viscous"):
            i64 => spec.centre.kind;
        /// Limited slip: the difference of torque in N·m that it holds with no drive. Raise it if a
        /// lifted wheel spins the drive away.
        #[export(range = (0.0, 1000.0, 1.0, or_greater, suffix = "N·m"))]
        center_differential_preload: f64 => spec.centre.preload_nm, in 0.0..=1e8;
        /// Limited slip: what it holds besides, as a share of the driving torque. Raise it if one
        /// side spins out of bends.
        #[export(range = (0.0, 1.0, 0.01))]
        center_differential_power_lock: f64 => spec.centre.power_lock, in 0.0..=2.0;
        /// Limited slip: the same under engine braking. Raise it to calm the way into a bend.
        #[export(range = (0.0, 1.0, 0.01))]
        center_differential_coast_lock: f64 => spec.centre.coast_lock, in 0.0..=2.0;
        /// Viscous: the difference of torque in N·m per rad/s of difference in speed. Higher comes
        /// nearer to locked.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "N·m·s"))]
        center_differential_viscosity: f64 => spec.centre.viscosity_nm_s, in 0.0..=1e8;
        /// Turns the vehicle by the speeds of its sides. With any but off, the driven wheels of
        /// each side turn together as a track, and no wheel steers unless told to.
        #[export_group(name = "Skid Steering", prefix = "skid_")]
        #[export]
        skid_steering(hint = ENUM, hint_string = "Off,Double Differential,Braked Differential,Direct"):
            i64 => spec.skid_steering;
        /// The turn that full steering asks for, in radians per second. Tracks slip, so the vehicle
        /// turns more slowly.
        #[export(range = (5.0, 360.0, 0.1, radians_as_degrees))]
        skid_turn_rate: f64 => spec.skid_turn_rate_rad_s, in 0.01..=20.0;
        /// The steering torque on each side, in N·m. Zero takes enough to slide that side's wheels.
        #[export(range = (0.0, 50000.0, 1.0, or_greater, suffix = "N·m"))]
        skid_torque: f64 => spec.skid_torque_nm, in 0.0..=1e9;
        /// In reverse, the tail goes the way that it is steered, as a car's does. When off, left
        /// always turns the nose left.
        #[export]
        skid_inverts_in_reverse: bool => spec.skid_inverts_in_reverse;
    }
    members {
        /// Drives all but the front wheels.
        #[constant]
        const LAYOUT_REAR: i32 = 0;
        /// Drives the front wheels.
        #[constant]
        const LAYOUT_FRONT: i32 = 1;
        /// Drives every wheel.
        #[constant]
        const LAYOUT_ALL: i32 = 2;
        /// A clutch that works itself, and never stalls the engine.
        #[constant]
        const COUPLING_AUTOMATIC_CLUTCH: i32 = 0;
        /// A clutch that only the pedal opens. The engine can stall.
        #[constant]
        const COUPLING_MANUAL_CLUTCH: i32 = 1;
        /// A torque converter, which creeps at idle and locks at speed.
        #[constant]
        const COUPLING_TORQUE_CONVERTER: i32 = 2;
        /// Shares torque, and lets the speeds differ freely.
        #[constant]
        const DIFFERENTIAL_OPEN: i32 = 0;
        /// Both outputs turn as one.
        #[constant]
        const DIFFERENTIAL_LOCKED: i32 = 1;
        /// Friction resists a difference of speed.
        #[constant]
        const DIFFERENTIAL_LIMITED_SLIP: i32 = 2;
        /// A torque grows with the difference of speed.
        #[constant]
        const DIFFERENTIAL_VISCOUS: i32 = 3;
        /// The vehicle steers with its wheels.
        #[constant]
        const SKID_STEERING_OFF: i32 = 0;
        /// Holds a difference of speed between the sides. It can turn on the spot.
        #[constant]
        const SKID_STEERING_DOUBLE_DIFFERENTIAL: i32 = 1;
        /// Brakes the inner side, so it turns only while it drives.
        #[constant]
        const SKID_STEERING_BRAKED_DIFFERENTIAL: i32 = 2;
        /// Adds torque to one side and takes it from the other.
        #[constant]
        const SKID_STEERING_DIRECT: i32 = 3;
    }
}

impl RaycastVehicleDrivetrain {
    fn take_gear_ratios(&mut self, ratios: PackedFloat64Array) -> Result<(), Refusal> {
        if ratios.is_empty() {
            return Err("`gear_ratios` is empty, but it needs at least one gear".into());
        }
        Ok(self.spec.set_forward_ratios(ratios.as_slice())?)
    }
}

impl SpecResource for RaycastVehicleDrivetrain {
    type Spec = DrivetrainSpec;

    fn spec(&self) -> DrivetrainSpec {
        self.spec.clone()
    }
}
