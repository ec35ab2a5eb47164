//! The vehicle's own torque sources. They are read in every substep, so the limiter and the idle
//! do not depend on the tick rate.

use backroads_base::CrankOutput;
use backroads_base::units::RAD_S_PER_RPM;

/// The limiter takes the torque away over this share of the redline, ending at it.
const LIMITER_BAND: f64 = 0.01;
/// Below this share of its idle speed an engine no longer fires.
const STALL_SHARE: f64 = 0.4;
/// Idle control opens fully when the speed is this share too low.
const IDLE_BAND: f64 = 0.3;

/// Where a motor's torque comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MotorKind {
    /// A combustion engine with a torque curve. It idles and can stall.
    Curve,
    /// Full torque from rest, then constant power.
    Electric,
    /// The caller supplies the torque each tick.
    Script,
}

/// A motor's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct MotorSpec {
    /// Its kind.
    pub kind: MotorKind,
    /// The greatest torque.
    pub peak_torque_nm: f64,
    /// Shares of the peak at even steps from rest to the redline. At least two.
    pub torque_shares: Vec<f64>,
    /// The greatest power of an electric motor.
    pub peak_power_w: f64,
    /// The speed with no pedal and no load.
    pub idle_rpm: f64,
    /// The speed at which the limiter leaves no torque.
    pub redline_rpm: f64,
    /// Inertia of crank and flywheel.
    pub inertia_kg_m2: f64,
    /// Braking torque at the redline with no pedal, as a share of the peak.
    pub braking_share: f64,
}

impl Default for MotorSpec {
    fn default() -> Self {
        Self {
            kind: MotorKind::Curve,
            peak_torque_nm: 280.0,
            torque_shares: vec![
                0.4, 0.58, 0.73, 0.85, 0.93, 0.98, 1.0, 0.99, 0.96, 0.9, 0.82,
            ],
            peak_power_w: 150_000.0,
            idle_rpm: 850.0,
            redline_rpm: 6500.0,
            inertia_kg_m2: 0.2,
            braking_share: 0.2,
        }
    }
}

impl MotorSpec {
    pub(crate) fn idle_rad_s(&self) -> f64 {
        match self.kind {
            MotorKind::Electric => 0.0,
            _ => self.idle_rpm.min(0.5 * self.redline_rpm) * RAD_S_PER_RPM,
        }
    }

    pub(crate) fn redline_rad_s(&self) -> f64 {
        self.redline_rpm * RAD_S_PER_RPM
    }

    /// Torque at full throttle, before the limiter.
    pub fn full_torque_nm(&self, speed_rad_s: f64) -> f64 {
        if self.kind == MotorKind::Electric {
            return self
                .peak_torque_nm
                .min(self.peak_power_w / speed_rad_s.abs());
        }
        let last = self.torque_shares.len() - 1;
        let place = (speed_rad_s / self.redline_rad_s()).clamp(0.0, 1.0) * f64::from(last as i32);
        let cell = (place as i32 as usize).min(last - 1);
        let (low, high) = (self.torque_shares[cell], self.torque_shares[cell + 1]);
        self.peak_torque_nm * (low + (high - low) * (place - f64::from(cell as i32)))
    }

    /// An answer with this motor's inertia and speeds, and a torque from elsewhere.
    pub fn output_of(&self, torque_nm: f64, speed_rad_s: f64) -> CrankOutput {
        CrankOutput {
            torque_nm,
            at_speed_rad_s: speed_rad_s,
            slope_nm_per_rad_s: 0.0,
            inertia_kg_m2: self.inertia_kg_m2,
            idle_rad_s: self.idle_rad_s(),
            redline_rad_s: self.redline_rad_s(),
        }
    }

    /// A stalled engine restarts by itself once it `is_free` of the wheels.
    #[inline(always)]
    pub(crate) fn output(
        &self,
        throttle: f64,
        speed_rad_s: f64,
        has_ignition: bool,
        is_free: bool,
    ) -> CrankOutput {
        let (idle_rad_s, redline_rad_s) = (self.idle_rad_s(), self.redline_rad_s());
        let revs = speed_rad_s.abs() / redline_rad_s;
        let braking_nm = self.peak_torque_nm * self.braking_share;
        let drag_nm = match self.kind {
            MotorKind::Electric => braking_nm * (10.0 * revs).min(1.0),
            _ => braking_nm * (0.3 + 0.7 * revs),
        };
        if !has_ignition {
            return self.output_of(-drag_nm, speed_rad_s);
        }
        if idle_rad_s > 0.0 && speed_rad_s < STALL_SHARE * idle_rad_s {
            let starter_nm = 0.1 * self.peak_torque_nm;
            return self.output_of(if is_free { starter_nm } else { -drag_nm }, speed_rad_s);
        }
        let span_nm = self.full_torque_nm(speed_rad_s) + drag_nm;
        let mut fired_nm = throttle * span_nm;
        let mut slope_nm_per_rad_s = 0.0;
        if idle_rad_s > 0.0 && speed_rad_s < (1.0 + IDLE_BAND) * idle_rad_s {
            let gain = span_nm / (IDLE_BAND * idle_rad_s);
            let idling_nm = (drag_nm + gain * (idle_rad_s - speed_rad_s)).min(span_nm);
            if idling_nm > fired_nm {
                (fired_nm, slope_nm_per_rad_s) = (idling_nm, -gain);
            }
        }
        let allowed_nm = drag_nm + span_nm * (1.0 - revs) * LIMITER_BAND.recip();
        if allowed_nm < fired_nm {
            fired_nm = allowed_nm.max(0.0);
            if allowed_nm > 0.0 {
                slope_nm_per_rad_s = -span_nm / (LIMITER_BAND * redline_rad_s);
            }
        }
        CrankOutput {
            slope_nm_per_rad_s,
            ..self.output_of(fired_nm - drag_nm, speed_rad_s)
        }
    }
}
