//! The resource for a vehicle's own motor.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_vehicle::{MotorKind, MotorSpec};
use godot::classes::Curve;

use super::{CurveEdits, SpecResource, sample};
use crate::support::prelude::*;
use crate::support::properties::Choice;

const CURVE_STEPS: u32 = 64;

impl Choice for MotorKind {
    const OPTIONS: &[Self] = &[Self::Curve, Self::Electric, Self::Script];
}

class! {
    /// A [RaycastVehicle]'s own torque source: an engine with a torque curve, an electric motor, or
    /// a script.
    ///
    /// For a script, extend this class, set [member motor_type] to [constant TYPE_SCRIPT] and
    /// define `_get_torque(rpm: float, throttle: float, delta: float) -> float`. It is called once
    /// per physics tick and returns N·m, negative for engine braking. Idle and limiter are then the
    /// script's, while the clutch and the gearbox still go by [member idle_rpm] and
    /// [member redline_rpm].
    pub struct RaycastVehicleMotor: Resource {
        curve_edits: CurveEdits,
        spec: MotorSpec,
    }
    properties() {
        /// Share of [member peak_torque] (Y) over share of [member redline_rpm] (X), both 0 to 1.
        /// Empty gives a petrol engine's curve, with its peak at 60% of the redline.
        #[export]
        torque_curve: Option<Gd<Curve>>, then follow_curve;
        /// Where the torque comes from. Give an electric motor a gearbox with one ratio.
        #[export(enum = (Curve, Electric, Script))]
        motor_type: i64 => spec.kind;
        /// The greatest torque, in N·m. It also sizes the clutch, unless the drivetrain gives a
        /// capacity.
        #[export(range = (1.0, 3000.0, 0.1, or_greater, suffix = "N·m"))]
        peak_torque: f64 => spec.peak_torque_nm, in 0.01..=1e7;
        /// The greatest power of an electric motor, in watts. The other types ignore it.
        #[export(range = (1000.0, 1000000.0, 100.0, or_greater, suffix = "W"))]
        peak_power: f64 => spec.peak_power_w, in 1.0..=1e9;
        /// The speed with no throttle and no load. The engine stalls under 40% of it. An electric
        /// motor has none.
        #[export(range = (0.0, 3000.0, 1.0, suffix = "rpm"))]
        idle_rpm: f64 => spec.idle_rpm, in 0.0..=20_000.0;
        /// The speed at which the limiter leaves no torque. An automatic gearbox shifts by it.
        #[export(range = (1000.0, 20000.0, 1.0, suffix = "rpm"))]
        redline_rpm: f64 => spec.redline_rpm, in 100.0..=100_000.0;
        /// Inertia of crank and flywheel, in kg·m². Lower revs faster.
        #[export(range = (0.01, 5.0, 0.001, or_greater, suffix = "kg·m²"))]
        inertia: f64 => spec.inertia_kg_m2, in 0.001..=1e4;
        /// Braking torque at the redline with no throttle, as a share of [member peak_torque]. For
        /// an electric motor it is regeneration, at any speed.
        #[export(range = (0.0, 1.0, 0.01))]
        engine_braking: f64 => spec.braking_share, in 0.0..=2.0;
    }
    members {
        /// A combustion engine that follows [member torque_curve].
        #[constant]
        const TYPE_CURVE: i32 = 0;
        /// [member peak_torque] from rest, then [member peak_power].
        #[constant]
        const TYPE_ELECTRIC: i32 = 1;
        /// The script's `_get_torque`.
        #[constant]
        const TYPE_SCRIPT: i32 = 2;
    }
}

#[godot_api(secondary)]
impl RaycastVehicleMotor {
    /// The torque at full throttle and [param rpm], in N·m, of a curve or an electric motor.
    #[func]
    fn get_full_torque(&self, rpm: f64) -> f64 {
        self.spec().full_torque_nm(rpm * RAD_S_PER_RPM)
    }

    fn follow_curve(&mut self) {
        self.curve_edits.follow(self.torque_curve.as_ref());
    }
}

impl SpecResource for RaycastVehicleMotor {
    type Spec = MotorSpec;

    fn spec(&self) -> MotorSpec {
        let mut spec = self.spec.clone();
        if let Some(curve) = (self.torque_curve.as_ref()).filter(|it| it.get_point_count() > 0) {
            let share_at = |step: u32| {
                sample(
                    self,
                    "torque_curve",
                    curve,
                    f64::from(step) / f64::from(CURVE_STEPS),
                )
            };
            spec.torque_shares = (0..=CURVE_STEPS).map(share_at).collect();
        }
        spec
    }

    fn curve_edits(&self) -> Option<&CurveEdits> {
        Some(&self.curve_edits)
    }
}
