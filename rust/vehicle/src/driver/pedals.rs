//! The first half of a tick: pedals, gears and assists.

use backroads_base::CrankDemand;

use super::{GroundMotion, TickPlan, VehicleControls};
use crate::chassis::ChassisState;
use crate::drivetrain::{ClutchDemand, Coupling, ShiftInputs};
use crate::vehicle::Vehicle;

/// A pedal counts as pressed above this.
const PRESSED: f64 = 0.02;
/// Below this speed the vehicle parks, or may change direction.
const PARKING_M_S: f64 = 1.0;
const REVERSE_DELAY_S: f64 = 0.35;
/// After the handbrake, stability control waits this long.
const FREE_SLIDE_S: f64 = 1.0;

impl Vehicle {
    /// Starts a tick: steers, chooses a gear and runs the assists. Returns what to ask of a torque
    /// source before [`Self::advance`].
    pub fn plan(
        &mut self,
        body: &ChassisState,
        controls: &VehicleControls,
        dt_s: f64,
    ) -> CrankDemand {
        if *controls != self.plan.controls {
            self.state.still_s = 0.0;
        }
        let motion = self.motion(body);
        self.steer(controls, &motion, dt_s);
        let (pedal, brake) = self.choose_direction(controls, &motion, dt_s);
        let inputs = ShiftInputs {
            throttle: pedal,
            brake,
            rolling_rad_s: motion.forward_m_s / self.driveline.radius_m,
            speed_m_s: motion.forward_m_s,
            is_grounded: motion.is_grounded,
        };
        self.state
            .drivetrain
            .update_gearbox(&self.spec.drivetrain, &inputs, dt_s);

        let is_handbraking = controls.handbrake > 0.5;
        let driver = &mut self.state.driver;
        driver.free_slide_s = if is_handbraking {
            FREE_SLIDE_S
        } else {
            (driver.free_slide_s - dt_s).max(0.0)
        };
        let yaw_brake = self.stability_brake(&motion);
        // The less grip there is, the less throttle it takes to keep a slide going.
        let steadied = (1.0 - yaw_brake.abs() / motion.friction.clamp(0.05, 1.0)).max(0.0);
        let allowed = self.traction_share(dt_s) * self.speed_limit_share(&motion) * steadied;
        let spares_grip = self.spares_grip(yaw_brake);
        let skid_steering = self.skid_steering(&motion);
        let hold = self.hold(pedal, &motion, skid_steering);
        let active = &mut self.state.driver.active;
        active.stability_control = yaw_brake != 0.0;
        active.auto_hold = hold > 0.0;

        self.plan = TickPlan {
            controls: *controls,
            dt_s,
            throttle: self.throttle_through_shift(pedal * allowed),
            brake,
            hold,
            yaw_brake,
            skid_steering,
            limits_wheelspin: self.spec.assists.traction_control
                && motion.is_grounded
                && (pedal > PRESSED || spares_grip),
            wheelspin_share: match spares_grip {
                true => motion.friction.clamp(0.05, 1.0),
                false => 1.0,
            },
            clutch: ClutchDemand {
                throttle: pedal * allowed,
                pedal: controls.clutch,
                most_braking_nm: spares_grip.then(|| steadied * self.spare_engine_braking_nm()),
                wants_open: is_handbraking && pedal < PRESSED,
            },
        };
        self.aim_probes(body);
        CrankDemand {
            throttle: self.plan.throttle,
            speed_rad_s: self.state.drivetrain.crank_rad_s.max(0.0),
            dt_s,
        }
    }

    /// Returns the throttle and the brake, which change places in an automatic reverse.
    fn choose_direction(
        &mut self,
        controls: &VehicleControls,
        motion: &GroundMotion,
        dt_s: f64,
    ) -> (f64, f64) {
        let VehicleControls {
            throttle, brake, ..
        } = *controls;
        if !(self.spec.assists.brake_to_reverse && self.spec.drivetrain.is_automatic) {
            return (throttle, brake);
        }
        let gearbox = &mut self.state.drivetrain.gearbox;
        let wait_s = &mut self.state.driver.reverse_wait_s;
        let wants_reverse = brake > PRESSED
            && throttle < PRESSED
            && controls.handbrake < PRESSED
            && motion.is_grounded
            && motion.speed_m_s < 0.5 * PARKING_M_S;
        *wait_s = if wants_reverse { *wait_s + dt_s } else { 0.0 };
        if gearbox.gear > 0 && *wait_s > REVERSE_DELAY_S {
            gearbox.shift_to(-1);
        } else if gearbox.gear < 0 && throttle > PRESSED && motion.forward_m_s > -PARKING_M_S {
            gearbox.shift_to(1);
        }
        if gearbox.gear < 0 {
            (brake, throttle)
        } else {
            (throttle, brake)
        }
    }

    /// The wheels' governors stop wheelspin at once. This eases the throttle until they have
    /// little left to do, slowly enough for a source that answers late.
    fn traction_share(&mut self, dt_s: f64) -> f64 {
        const CUT_PER_S: f64 = 6.0;
        const RECOVERY_PER_S: f64 = 0.8;
        let drivetrain = &self.state.drivetrain;
        let drive_nm = drivetrain.clutch_nm * self.spec.drivetrain.ratio(drivetrain.gearbox.gear);
        let driver = &mut self.state.driver;
        let mut wasted = 0.0;
        if driver.active.traction_control {
            let braked_nm: f64 = drivetrain
                .shafts
                .iter()
                .map(|shaft| shaft.governor_nm.abs())
                .sum();
            wasted = (braked_nm / drive_nm.abs().max(1.0)).min(1.0);
        }
        // Braking one wheel of an axle wastes up to half, and is what moves the car on split grip.
        let change = CUT_PER_S * wasted * (1.0 - driver.traction_cut) - RECOVERY_PER_S;
        driver.traction_cut = (driver.traction_cut + change * dt_s).clamp(0.0, 0.85);
        1.0 - driver.traction_cut
    }

    fn speed_limit_share(&mut self, motion: &GroundMotion) -> f64 {
        const BAND_M_S: f64 = 0.5;
        let assists = &self.spec.assists;
        let (limit_m_s, speed_m_s) = if self.gear() < 0 {
            (assists.reverse_limit_m_s, -motion.forward_m_s)
        } else {
            (assists.forward_limit_m_s, motion.forward_m_s)
        };
        let share = if limit_m_s > 0.0 {
            ((limit_m_s - speed_m_s) / BAND_M_S).clamp(0.0, 1.0)
        } else {
            1.0
        };
        self.state.driver.active.speed_limiter = share < 1.0;
        share
    }

    fn skid_steering(&self, motion: &GroundMotion) -> f64 {
        if !self.has_tracks() {
            return 0.0;
        }
        let is_inverted = self.spec.drivetrain.skid_inverts_in_reverse && self.gear() < 0;
        // Tracks set a rate of turn, and the rate that grip allows falls with speed, not its square.
        let share = self.spec.assists.lock_share(motion.forward_m_s).sqrt();
        self.state.driver.steering * share * if is_inverted { -1.0 } else { 1.0 }
    }

    fn hold(&self, pedal: f64, motion: &GroundMotion, skid_steering: f64) -> f64 {
        let is_scripted = self
            .wheel_controls
            .iter()
            .any(|wheel| wheel.drive_nm != 0.0);
        if !self.spec.assists.auto_hold
            || !motion.is_grounded
            || is_scripted
            || skid_steering != 0.0
        {
            return 0.0;
        }
        if pedal < PRESSED {
            // It eases in, so that the last metre is no jolt.
            return ((PARKING_M_S - motion.speed_m_s) / (0.8 * PARKING_M_S)).clamp(0.0, 1.0);
        }
        // On a hill it stops the car rolling back while the clutch takes up.
        let rolling_back_m_s = -motion.forward_m_s * f64::from(self.gear().signum());
        let is_hill_start = motion.speed_m_s < PARKING_M_S;
        if is_hill_start {
            (2.0 * (rolling_back_m_s - 0.02)).clamp(0.0, 1.0)
        } else {
            0.0
        }
    }

    fn throttle_through_shift(&self, throttle: f64) -> f64 {
        let (spec, drivetrain) = (&self.spec.drivetrain, &self.state.drivetrain);
        if !drivetrain.gearbox.is_matching
            || spec.coupling == Coupling::ManualClutch
            || self.gear() == 0
        {
            return throttle;
        }
        drivetrain
            .matching_throttle(spec.ratio(self.gear()) * self.driveline.driven_rad_s(drivetrain))
    }
}
