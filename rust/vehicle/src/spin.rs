//! Where the tyres meet the shafts: brakes, slip limits and tracks, and the spin that results.

use std::f64::consts::TAU;

use backroads_base::CrankOutput;

use crate::body::Spatial;
use crate::drivetrain::{Bank, Governors, ShaftLoads, SkidSteering, turning_rad_s};
use crate::lanes::{LANE_COUNT, Lane, Lanes, only, splat};
use crate::quad::Quad;
use crate::vehicle::Vehicle;

/// Below this road speed ABS lets the wheels lock.
const ABS_FROM_M_S: f64 = 1.5;
/// Traction control allows this much slip at any speed, or the car could not start.
const LEAST_WHEELSPIN_M_S: f64 = 0.6;

/// What acts on four wheels for a whole tick. Torques and lengths are as their shafts feel them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WheelPlans {
    radius_m: Lanes,
    /// Turns of the wheel per turn of its shaft.
    gearing: Lanes,
    /// The wheel's angular momentum per unit of its shaft's speed.
    inertia_kg_m2: Lanes,
    drive_nm: Lanes,
    /// The pedal's torque, which ABS may ease.
    service_nm: Lanes,
    /// Handbrake and script.
    firm_nm: Lanes,
    rolling_resistance_m: Lanes,
    /// The slip ratio that an assist holds the wheel to.
    slip_ratio: Lanes,
    least_wheelspin_m_s: Lanes,
    /// 1 where that is ABS.
    has_abs: Lanes,
    /// Where it is traction control, the wheel's share of the gearbox's torque.
    governed_share: Lanes,
    /// The shaft's speed after the last substep.
    shaft_rad_s: Lanes,
    pub turned_rad: Lanes,
}

/// What the substeps work on, with an item in each list for every four wheels.
pub(crate) struct Fours<'a> {
    pub quads: &'a mut [Quad],
    pub plans: &'a mut [WheelPlans],
    pub banks: &'a mut [Bank],
}

impl WheelPlans {
    #[inline(always)]
    fn loads(&self, quad: &Quad, output_nm: f64) -> ShaftLoads {
        let road_m_s = quad.travel_m_s.x;
        let is_easing = (road_m_s.abs() * self.has_abs).cmpgt(splat(ABS_FROM_M_S));
        let slowest_m_s = road_m_s * (1.0 - self.slip_ratio);
        // Traction control is a brake, so it can only ever slow the wheel.
        let onwards = splat(1f64.copysign(output_nm));
        let fastest_m_s = (road_m_s * onwards).max(Lanes::ZERO)
            + (road_m_s.abs() * self.slip_ratio).max(self.least_wheelspin_m_s);
        let target_m_s = Lanes::select(is_easing, slowest_m_s, fastest_m_s * onwards);
        ShaftLoads {
            torque_nm: self.drive_nm - quad.response.force_n.x * self.radius_m,
            drag_nm_s: quad.response.slope_n_s_per_m.x * self.radius_m * self.radius_m,
            brake_nm: self.firm_nm
                + self.rolling_resistance_m * quad.load_n
                + only(!is_easing, self.service_nm),
            governors: Governors {
                target_rad_s: target_m_s / self.radius_m,
                limit_nm: Lanes::select(
                    is_easing,
                    -self.service_nm.copysign(road_m_s),
                    self.governed_share * splat(-1.5 * output_nm),
                ),
            },
        }
    }
}

impl Vehicle {
    pub(crate) fn plan_wheels(&mut self) {
        let (plan, assists) = (&self.plan, &self.spec.assists);
        for (index, corner) in self.layout.corners.iter().enumerate() {
            let yaw_brake = if corner.is_front {
                (plan.yaw_brake * corner.side).max(0.0)
            } else {
                0.0
            };
            let pedal = (plan.brake.max(plan.hold) + yaw_brake).min(1.0);
            let shaft_index = self.driveline.shaft_of[index];
            let shaft = &self.driveline.shafts[shaft_index];
            let is_free = shaft.track_side == 0.0;
            let has_abs = is_free && pedal > 0.0 && assists.abs;
            let is_governed =
                is_free && pedal == 0.0 && plan.limits_wheelspin && shaft.drive_share > 0.0;
            let slip_ratio = if has_abs {
                (assists.abs_slip * self.peak_slip_ratio(index, 1.0)).min(0.9)
            } else if is_governed {
                assists.traction_slip * self.peak_slip_ratio(index, plan.wheelspin_share)
            } else {
                0.0
            };
            let (wheel, extra) = (&self.spec.wheels[index], &self.wheel_controls[index]);
            let gearing = shaft.radius_m / wheel.radius_m;
            // Automatic torques follow the load, so that a pedal asks for one share of the grip.
            let speed_m_s = self.state.wheels[index].travel_m_s.x;
            let pressed = 1.0 + (corner.downforce_s2_per_m2 * speed_m_s * speed_m_s).max(0.0);
            let scale = |given_nm: f64| if given_nm > 0.0 { 1.0 } else { pressed };
            let brake_nm = corner.brake_nm * scale(wheel.max_brake_nm) * pedal;
            let handbrake_nm = corner.handbrake_nm
                * scale(wheel.max_handbrake_nm)
                * plan.controls.handbrake.max(plan.hold);
            let plans = &mut self.wheel_plans[index / LANE_COUNT];
            for (lanes, value) in [
                (&mut plans.radius_m, shaft.radius_m),
                (&mut plans.gearing, gearing),
                (&mut plans.inertia_kg_m2, corner.inertia_kg_m2 * gearing),
                (&mut plans.drive_nm, extra.drive_nm * gearing),
                (&mut plans.service_nm, brake_nm * gearing),
                (
                    &mut plans.firm_nm,
                    (handbrake_nm + extra.brake_nm) * gearing,
                ),
                (
                    &mut plans.rolling_resistance_m,
                    self.contacts[index].rolling_resistance_m * gearing,
                ),
                (&mut plans.slip_ratio, slip_ratio),
                (&mut plans.has_abs, has_abs.into()),
                (
                    &mut plans.governed_share,
                    shaft.drive_share * f64::from(is_governed),
                ),
            ] {
                lanes.set_lane(index, value);
            }
        }
        self.driveline.begin(&self.state.drivetrain);
        for (plans, bank) in self.wheel_plans.iter_mut().zip(&self.driveline.banks) {
            // A lane with no wheel has no radius to divide by.
            plans.radius_m = plans.radius_m.max(splat(1e-6));
            plans.least_wheelspin_m_s = splat(LEAST_WHEELSPIN_M_S * self.plan.wheelspin_share);
            (plans.shaft_rad_s, plans.turned_rad) = (bank.speed_rad_s, Lanes::ZERO);
        }
    }

    /// The slip ratio of a tyre's peak, less what cornering takes. `floor` scales the least left.
    fn peak_slip_ratio(&self, index: usize, floor: f64) -> f64 {
        let (slip_scale, travel_m_s) = (
            self.contacts[index].patch.slip_scale,
            self.state.wheels[index].travel_m_s,
        );
        if slip_scale.x == 0.0 {
            return 0.1;
        }
        let peak_slip = self.spec.wheels[index].tyre.curve.peak_slip();
        let cornering = travel_m_s.y * slip_scale.y / (travel_m_s.x.abs().max(3.0) * peak_slip);
        let spare = (1.0 - cornering * cornering).max(0.2 * floor).sqrt();
        (spare * peak_slip / slip_scale.x).min(0.5)
    }

    #[inline(always)]
    pub(crate) fn load_shafts(&mut self, fours: &mut Fours) {
        let drivetrain = &self.state.drivetrain;
        let driving_nm = drivetrain.clutch_nm.max(0.0);
        let output_nm = driving_nm * self.spec.drivetrain.ratio(drivetrain.gearbox.gear);
        let wheels = fours.plans.iter().zip(&*fours.quads);
        for (bank, (plans, quad)) in fours.banks.iter_mut().zip(wheels) {
            bank.loads = plans.loads(quad, output_nm);
        }
        if self.has_tracks() {
            self.driveline
                .gather_tracks(fours.banks, |bank| &mut bank.loads.torque_nm);
            self.driveline
                .gather_tracks(fours.banks, |bank| &mut bank.loads.drag_nm_s);
            self.driveline
                .gather_tracks(fours.banks, |bank| &mut bank.loads.brake_nm);
            self.steer_tracks(fours.banks);
        }
    }

    fn steer_tracks(&mut self, banks: &mut [Bank]) {
        let (spec, footprint) = (&self.spec.drivetrain, &self.layout.footprint);
        let steering = self.plan.skid_steering;
        let torque_nm = if spec.skid_torque_nm > 0.0 {
            spec.skid_torque_nm
        } else {
            0.5 * self.spec.mass.mass_kg * self.spec.gravity_m_s2 * footprint.radius_m
        };
        let is_powered = self.plan.controls.ignition;
        let half_difference_rad_s =
            0.5 * spec.skid_turn_rate_rad_s * footprint.track_m / footprint.radius_m;
        let driven_rad_s = turning_rad_s(banks);
        for (index, shaft) in self.driveline.shafts.iter().enumerate() {
            let bank = &mut banks[index / LANE_COUNT];
            let inwards = steering * shaft.track_side;
            match spec.skid_steering {
                SkidSteering::BrakedDifferential if inwards * driven_rad_s > 0.0 => {
                    let slowest_rad_s =
                        (driven_rad_s.abs() - inwards.abs() * half_difference_rad_s).max(0.0);
                    let Governors {
                        target_rad_s,
                        limit_nm,
                    } = &mut bank.loads.governors;
                    target_rad_s.set_lane(index, slowest_rad_s.copysign(driven_rad_s));
                    limit_nm.set_lane(index, -torque_nm.copysign(driven_rad_s));
                }
                SkidSteering::Direct if is_powered => {
                    // Like any motor's, its torque runs out with speed.
                    let used = ((driven_rad_s - bank.speed_rad_s.lane(index)) * inwards.signum()
                        / half_difference_rad_s)
                        .clamp(0.0, 1.0);
                    bank.loads.torque_nm[index % LANE_COUNT] -=
                        (torque_nm * inwards * (1.0 - used.powi(4))) as f32;
                }
                _ => {}
            }
        }
        let target_rad_s = if is_powered {
            -steering * half_difference_rad_s
        } else {
            0.0
        };
        self.driveline.steering = Some((target_rad_s, 2.0 * torque_nm));
    }

    #[inline(always)]
    pub(crate) fn turn_shafts(
        &mut self,
        banks: &mut [Bank],
        source: Option<&CrankOutput>,
        dt_s: f64,
    ) {
        let (plan, drivetrain) = (&self.plan, &mut self.state.drivetrain);
        let output = source.copied().unwrap_or_else(|| {
            let is_free = drivetrain.clutch_nm == 0.0 && !drivetrain.is_clutch_locked;
            self.spec.motor.output(
                plan.throttle,
                drivetrain.crank_rad_s,
                plan.controls.ignition,
                is_free,
            )
        });
        self.driveline.solve(
            banks,
            &self.spec.drivetrain,
            drivetrain,
            &output,
            &plan.clutch,
            dt_s,
        );
    }

    #[inline(always)]
    pub(crate) fn push_chassis(&mut self, fours: &mut Fours, dt_s: f64) -> Spatial {
        // Every tyre of a track settles at the speed that they were solved for, before any refund.
        if self.has_tracks() {
            self.driveline.spread_tracks(fours.banks);
        }
        let mut has_excess = false;
        let wheels = fours.quads.iter_mut().zip(&*fours.plans);
        for ((quad, plans), bank) in wheels.zip(&mut *fours.banks) {
            let gained_m_s = (bank.speed_rad_s - plans.shaft_rad_s) * plans.radius_m;
            bank.loads.torque_nm = quad.settle(gained_m_s, dt_s) * plans.radius_m;
            has_excess |= bank.loads.torque_nm != Lanes::ZERO;
        }
        if has_excess {
            self.refund_excess(fours.banks, dt_s);
        }
        let mut push = Spatial::default();
        let wheels = fours.quads.iter_mut().zip(&mut *fours.plans);
        for ((quad, plans), bank) in wheels.zip(&*fours.banks) {
            let lost_nm_s = (plans.shaft_rad_s - bank.speed_rad_s) * plans.inertia_kg_m2;
            quad.tread_m_s = bank.speed_rad_s * plans.radius_m;
            push += quad.push(lost_nm_s / dt_s as f32, dt_s);
            plans.shaft_rad_s = bank.speed_rad_s;
            plans.turned_rad += bank.speed_rad_s * plans.gearing * splat(dt_s);
        }
        push
    }

    /// The shafts were charged for more force than friction could give.
    fn refund_excess(&self, banks: &mut [Bank], dt_s: f64) {
        if self.has_tracks() {
            (self.driveline).gather_tracks(banks, |bank| &mut bank.loads.torque_nm);
        }
        banks.iter_mut().for_each(|bank| bank.refund(dt_s));
        if self.has_tracks() {
            self.driveline.spread_tracks(banks);
        }
    }

    pub(crate) fn finish_wheels(&mut self) {
        let tick_s = self.plan.dt_s;
        for (index, (wheel, contact)) in self
            .state
            .wheels
            .iter_mut()
            .zip(&mut self.contacts)
            .enumerate()
        {
            self.quads[index / LANE_COUNT].store_wheel(index % LANE_COUNT, wheel, contact, tick_s);
        }
        self.driveline.finish(&mut self.state.drivetrain);
        self.feel_grip();
        let active = &mut self.state.driver.active;
        (active.abs, active.traction_control) = (false, false);
        for (plans, bank) in self.wheel_plans.iter().zip(&self.driveline.banks) {
            let (used_nm, limit_nm) = (bank.governor_nm.abs(), bank.loads.governors.limit_nm.abs());
            active.abs |= ((limit_nm - used_nm) * plans.has_abs)
                .cmpgt(Lanes::ZERO)
                .any();
            active.traction_control |= (used_nm * plans.governed_share).cmpgt(Lanes::ZERO).any();
        }
        let rolling_m_s = self
            .state
            .wheels
            .iter()
            .find(|wheel| wheel.is_grounded)
            .map(|wheel| wheel.travel_m_s);
        let mut pull_n = 0.0;
        for (index, (wheel, contact)) in
            self.state.wheels.iter_mut().zip(&self.contacts).enumerate()
        {
            let (tyre, plans) = (
                &self.spec.wheels[index].tyre,
                &self.wheel_plans[index / LANE_COUNT],
            );
            wheel.spin_rad_s = plans.shaft_rad_s.lane(index) * plans.gearing.lane(index);
            wheel.angle_rad += plans.turned_rad.lane(index);
            wheel.angle_rad -= TAU * f64::from((wheel.angle_rad / TAU) as i32);
            if !wheel.is_grounded {
                // The assists of a lifted wheel go by one that is down.
                wheel.travel_m_s = rolling_m_s.unwrap_or(wheel.travel_m_s);
            }
            let rolling_nm = contact.rolling_resistance_m * wheel.mean_load_n;
            pull_n += wheel.mean_force_n.x + rolling_nm / self.spec.wheels[index].radius_m;
            if tyre.has_heat_and_wear {
                let flexing_w = rolling_nm * wheel.spin_rad_s.abs();
                let power_w = wheel.mean_force_n.dot(wheel.slip_m_s).abs() + flexing_w;
                let rubbing_m_s = power_w * self.layout.corners[index].per_rated_load_n;
                wheel
                    .tread
                    .rub(tyre, rubbing_m_s, wheel.travel_m_s.x, tick_s);
            }
        }
        self.state.drivetrain.gearbox.pull_m_s2 = pull_n / self.spec.mass.mass_kg;
    }
}
