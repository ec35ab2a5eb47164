//! The pedal controller: throttle, brake, clutch and gears for a wanted acceleration.

use glam::FloatExt;

use crate::{DrivenCar, DriverInputs, GRAVITY_M_S2, GearboxState};

/// Below this speed it counts as standing.
pub const STANDING_M_S: f64 = 0.6;
/// How fast it learns what the pedals do.
const LEARNING_PER_S: f64 = 1.5;
/// A little slowing is left to drag and the engine, so that the brake lamps do not flicker.
const COASTING_M_S2: f64 = 0.25;
/// Lengthwise slip beyond which it eases a pedal, for a car with no assists to do so.
const SLIP_TOLERANCE: f64 = 0.2;
const SHIFT_INTERVAL_S: f64 = 1.0;
const DECLUTCH_S: f64 = 0.15;

/// What the driver wants of the pedals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PedalDemand {
    /// To come to rest, and stay there.
    Hold,
    /// To gain speed at this rate, in m/s².
    Forwards(f64),
    /// The same in reverse.
    Backwards(f64),
}

#[derive(Debug)]
pub struct PedalController {
    /// Drag, engine braking, and all else that the pedals' model leaves out.
    bias_m_s2: f64,
    last_speed_m_s: Option<f64>,
    /// The share of a pedal that the tyres have been found to take.
    traction_share: f64,
    /// The throttle, as the choice of gear remembers it.
    recent_throttle: f64,
    since_shift_s: f64,
}

impl Default for PedalController {
    fn default() -> Self {
        Self {
            bias_m_s2: 0.3,
            last_speed_m_s: None,
            traction_share: 1.0,
            recent_throttle: 0.0,
            since_shift_s: SHIFT_INTERVAL_S,
        }
    }
}

impl PedalController {
    /// Every input but the steering.
    pub fn press(&mut self, car: &DrivenCar, demand: PedalDemand, dt_s: f64) -> DriverInputs {
        let (gearbox, speed_m_s) = (&car.gearbox, car.motion.speed_m_s());
        let gained_m_s = speed_m_s - self.last_speed_m_s.replace(speed_m_s).unwrap_or(speed_m_s);
        self.since_shift_s += dt_s;
        let (sense, wanted_m_s2) = match demand {
            PedalDemand::Hold => return self.hold(car),
            PedalDemand::Forwards(wanted_m_s2) => (1.0, wanted_m_s2),
            PedalDemand::Backwards(wanted_m_s2) => (-1.0, wanted_m_s2),
        };
        if f64::from(gearbox.gear) * sense <= 0.0 {
            return self.engage(car, sense);
        } else if speed_m_s * sense < -2.0 * STANDING_M_S {
            return self.hold(car);
        }

        let [throttle, brake] = self.pedals(car, wanted_m_s2, sense);
        let is_slipping = car.wheel_slip > SLIP_TOLERANCE && speed_m_s.abs() > 2.0;
        let easing_per_s = if is_slipping {
            -4.0 * self.traction_share
        } else {
            1.0
        };
        self.traction_share = (self.traction_share + easing_per_s * dt_s).clamp(0.1, 1.0);

        let shortfall_m_s = wanted_m_s2 * dt_s - gained_m_s * sense;
        let is_spent = throttle.max(brake) > 1.0 || self.traction_share < 0.9;
        if car.grip.is_some() && !(is_spent && shortfall_m_s * throttle > 0.0) {
            let most_m_s2 = gearbox.pull_m_s2.max(4.0);
            self.bias_m_s2 =
                (self.bias_m_s2 + LEARNING_PER_S * shortfall_m_s).clamp(-4.0, most_m_s2);
        }
        let [throttle, brake] =
            [throttle, brake].map(|pedal| pedal.clamp(0.0, 1.0) * self.traction_share);
        self.recent_throttle = (self.recent_throttle - dt_s / 3.0).max(throttle);
        let mut inputs = DriverInputs {
            throttle,
            brake,
            shift: self.choose_gear(gearbox, speed_m_s),
            clutch: self.clutch(gearbox, speed_m_s, throttle),
            ..DriverInputs::default()
        };
        if gearbox.has_clutch_pedal && self.since_shift_s < 1.5 * DECLUTCH_S {
            inputs.throttle = 0.0;
        }
        if gearbox.brake_reverses && gearbox.gear < 0 {
            // Near a standstill the pedal that brakes would select first gear.
            let may_brake = speed_m_s < -2.0 * STANDING_M_S;
            (inputs.throttle, inputs.brake) = (brake * f64::from(may_brake), throttle);
        } else if brake > 0.0 && speed_m_s.abs() < STANDING_M_S {
            inputs.handbrake = 0.1;
        }
        inputs
    }

    /// The pedals that a puppet would have needed.
    pub fn for_puppet(&mut self, car: &DrivenCar, demand: PedalDemand) -> DriverInputs {
        let PedalDemand::Forwards(wanted_m_s2) = demand else {
            return self.hold(car);
        };
        let [throttle, brake] = self
            .pedals(car, wanted_m_s2, 1.0)
            .map(|pedal| pedal.clamp(0.0, 1.0));
        DriverInputs {
            throttle,
            brake,
            ..DriverInputs::default()
        }
    }

    /// The throttle and the brake for an acceleration. Either may be beyond its range.
    fn pedals(&self, car: &DrivenCar, wanted_m_s2: f64, sense: f64) -> [f64; 2] {
        let slope_m_s2 = GRAVITY_M_S2 * car.motion.forward().y * sense;
        let effort_m_s2 = wanted_m_s2 + slope_m_s2 + self.bias_m_s2;
        let pressed = match car.handling.fixed_braking_m_s2 {
            Some(_) => 1.0,
            None => (car.handling.grip_scale(car.motion.speed_m_s().powi(2))).max(1.0),
        };
        let full_brake_m_s2 = 1.25 * GRAVITY_M_S2 * car.handling.friction.max(1.0) * pressed;
        [
            effort_m_s2 / car.gearbox.pull_m_s2.max(0.3),
            (-effort_m_s2 - COASTING_M_S2) / full_brake_m_s2,
        ]
    }

    fn hold(&mut self, car: &DrivenCar) -> DriverInputs {
        let (gearbox, speed_m_s) = (&car.gearbox, car.motion.speed_m_s());
        (self.bias_m_s2, self.traction_share) = (Self::default().bias_m_s2, 1.0);
        let is_slow = speed_m_s.abs() < 2.5 * STANDING_M_S;
        let is_swapped = gearbox.brake_reverses && gearbox.gear < 0;
        let pedal = if is_slow { 0.4 } else { 0.6 };
        DriverInputs {
            throttle: pedal * f64::from(is_swapped && !is_slow && speed_m_s < 0.0),
            brake: pedal * f64::from(!is_swapped),
            handbrake: f64::from(is_slow || (is_swapped && speed_m_s > 0.0)),
            clutch: f64::from(gearbox.has_clutch_pedal),
            shift: (!gearbox.is_automatic && is_slow && gearbox.gear > 1).then_some(1),
            ..DriverInputs::default()
        }
    }

    /// Stops, and selects first gear or reverse.
    fn engage(&mut self, car: &DrivenCar, sense: f64) -> DriverInputs {
        let (gearbox, held) = (&car.gearbox, self.hold(car));
        if car.motion.speed_m_s() * sense < -STANDING_M_S {
            held
        } else if !gearbox.brake_reverses || gearbox.gear == 0 {
            DriverInputs {
                shift: Some(sense as i32),
                ..held
            }
        } else {
            DriverInputs {
                throttle: 0.2 * f64::from(sense > 0.0),
                brake: 0.3 * f64::from(sense < 0.0),
                clutch: held.clutch,
                ..DriverInputs::default()
            }
        }
    }

    fn choose_gear(&mut self, gearbox: &GearboxState, speed_m_s: f64) -> Option<i32> {
        if gearbox.is_automatic || gearbox.gear < 1 || self.since_shift_s < SHIFT_INTERVAL_S {
            return None;
        }
        let [lower, present, higher] = gearbox.gearing_rad_per_m.map(|gearing| gearing * speed_m_s);
        let point_rad_s = 0.45.lerp(0.9, self.recent_throttle.powi(2)) * gearbox.redline_rad_s;
        let is_labouring = present < 1.3 * gearbox.idle_rad_s && lower < gearbox.redline_rad_s;
        let step = if present > point_rad_s && higher > 1.6 * gearbox.idle_rad_s {
            1
        } else if gearbox.gear > 1 && (lower < 0.75 * point_rad_s || is_labouring) {
            -1
        } else {
            return None;
        };
        // Braking hard, it must get down the gears as fast as the car slows.
        self.since_shift_s = if is_labouring {
            0.8 * SHIFT_INTERVAL_S
        } else {
            0.0
        };
        Some(gearbox.gear + step)
    }

    /// It lets the clutch in as the revs rise, so the engine can neither stall nor race.
    fn clutch(&self, gearbox: &GearboxState, speed_m_s: f64, throttle: f64) -> f64 {
        if !gearbox.has_clutch_pedal {
            return 0.0;
        }
        let bite_rad_s = 1.15 * gearbox.idle_rad_s;
        let rolling_rad_s = gearbox.gearing_rad_per_m[1] * speed_m_s.abs();
        let launch_rad_s = (0.45 * gearbox.redline_rad_s).max(2.0 * bite_rad_s);
        let revs = ((gearbox.crank_rad_s - bite_rad_s) / (launch_rad_s - bite_rad_s)).max(0.0);
        let launching = (0.6 * revs * revs).min(4.0 * throttle);
        let rolling = (rolling_rad_s - bite_rad_s) / (0.5 * bite_rad_s).max(1e-3);
        let after_shift = (self.since_shift_s - DECLUTCH_S) / (2.0 * DECLUTCH_S);
        1.0 - launching.max(rolling).min(after_shift).clamp(0.0, 1.0)
    }
}
