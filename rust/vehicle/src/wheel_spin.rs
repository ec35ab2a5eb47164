//! Where the tyres meet the shafts: brakes, slip limits and tracks, and the spin that results.

use std::f64::consts::TAU;

use backroads_base::{CrankOutput, Spatial};

use crate::drivetrain::{ShaftBatch, ShaftLoads, SkidSteering, SlipGovernors, turning_rad_s};
use crate::simd::{F32x4, LANE_COUNT, LaneAccess, only, splat};
use crate::vehicle::Vehicle;
use crate::wheel_batch::WheelBatch;

/// Below this road speed ABS lets the wheels lock.
const ABS_FROM_M_S: f64 = 1.5;
/// Traction control allows this much slip at any speed, or the car could not start.
const LEAST_WHEELSPIN_M_S: f64 = 0.6;

/// What acts on four wheels for a whole tick. Torques and lengths are as their shafts feel them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WheelPlanBatch {
    radius_m: F32x4,
    /// Turns of the wheel per turn of its shaft.
    gearing: F32x4,
    /// The wheel's angular momentum per unit of its shaft's speed.
    inertia_kg_m2: F32x4,
    drive_nm: F32x4,
    /// The pedal's torque, which ABS may ease.
    service_nm: F32x4,
    /// Handbrake and script.
    firm_nm: F32x4,
    rolling_resistance_m: F32x4,
    /// The slip ratio that an assist holds the wheel to.
    slip_ratio: F32x4,
    least_wheelspin_m_s: F32x4,
    /// 1 where that is ABS.
    has_abs: F32x4,
    /// Where it is traction control, the wheel's share of the gearbox's torque.
    governed_share: F32x4,
    /// The shaft's speed after the last substep.
    shaft_rad_s: F32x4,
    pub turned_rad: F32x4,
}

/// What the substeps work on, with an item in each list for every four wheels.
pub(crate) struct SubstepBatches<'a> {
    pub wheel_batches: &'a mut [WheelBatch],
    pub plans: &'a mut [WheelPlanBatch],
    pub shaft_batches: &'a mut [ShaftBatch],
}

impl WheelPlanBatch {
    #[inline(always)]
    fn loads(&self, batch: &WheelBatch, output_nm: f64) -> ShaftLoads {
        let road_m_s = batch.travel_m_s.x;
        let is_easing = (road_m_s.abs() * self.has_abs).cmpgt(splat(ABS_FROM_M_S));
        let slowest_m_s = road_m_s * (1.0 - self.slip_ratio);
        // Traction control is a brake, so it can only ever slow the wheel.
        let onwards = splat(1f64.copysign(output_nm));
        let fastest_m_s = (road_m_s * onwards).max(F32x4::ZERO)
            + (road_m_s.abs() * self.slip_ratio).max(self.least_wheelspin_m_s);
        let target_m_s = F32x4::select(is_easing, slowest_m_s, fastest_m_s * onwards);
        ShaftLoads {
            torque_nm: self.drive_nm - batch.response.force_n.x * self.radius_m,
            drag_nm_s: batch.response.slope_n_s_per_m.x * self.radius_m * self.radius_m,
            brake_nm: self.firm_nm
                + self.rolling_resistance_m * batch.load_n
                + only(!is_easing, self.service_nm),
            governors: SlipGovernors {
                target_rad_s: target_m_s / self.radius_m,
                limit_nm: F32x4::select(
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
        for (plans, shaft_batch) in self
            .wheel_plans
            .iter_mut()
            .zip(&self.driveline.shaft_batches)
        {
            // A lane with no wheel has no radius to divide by.
            plans.radius_m = plans.radius_m.max(splat(1e-6));
            plans.least_wheelspin_m_s = splat(LEAST_WHEELSPIN_M_S * self.plan.wheelspin_share);
            (plans.shaft_rad_s, plans.turned_rad) = (shaft_batch.speed_rad_s, F32x4::ZERO);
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
    pub(crate) fn load_shafts(&mut self, batches: &mut SubstepBatches) {
        let drivetrain = &self.state.drivetrain;
        let driving_nm = drivetrain.clutch_nm.max(0.0);
        let output_nm = driving_nm * self.spec.drivetrain.ratio(drivetrain.gearbox.gear);
        let wheels = batches.plans.iter().zip(&*batches.wheel_batches);
        for (shaft_batch, (plans, batch)) in batches.shaft_batches.iter_mut().zip(wheels) {
            shaft_batch.loads = plans.loads(batch, output_nm);
        }
        if self.has_tracks() {
            self.driveline
                .gather_tracks(batches.shaft_batches, |shaft_batch| {
                    &mut shaft_batch.loads.torque_nm
                });
            self.driveline
                .gather_tracks(batches.shaft_batches, |shaft_batch| {
                    &mut shaft_batch.loads.drag_nm_s
                });
            self.driveline
                .gather_tracks(batches.shaft_batches, |shaft_batch| {
                    &mut shaft_batch.loads.brake_nm
                });
            self.steer_tracks(batches.shaft_batches);
        }
    }

    fn steer_tracks(&mut self, shaft_batches: &mut [ShaftBatch]) {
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
        let driven_rad_s = turning_rad_s(shaft_batches);
        for (index, shaft) in self.driveline.shafts.iter().enumerate() {
            let shaft_batch = &mut shaft_batches[index / LANE_COUNT];
            let inwards = steering * shaft.track_side;
            match spec.skid_steering {
                SkidSteering::BrakedDifferential if inwards * driven_rad_s > 0.0 => {
                    let slowest_rad_s =
                        (driven_rad_s.abs() - inwards.abs() * half_difference_rad_s).max(0.0);
                    let SlipGovernors {
                        target_rad_s,
                        limit_nm,
                    } = &mut shaft_batch.loads.governors;
                    target_rad_s.set_lane(index, slowest_rad_s.copysign(driven_rad_s));
                    limit_nm.set_lane(index, -torque_nm.copysign(driven_rad_s));
                }
                SkidSteering::Direct if is_powered => {
                    // Like any motor's, its torque runs out with speed.
                    let used = ((driven_rad_s - shaft_batch.speed_rad_s.lane(index))
                        * inwards.signum()
                        / half_difference_rad_s)
                        .clamp(0.0, 1.0);
                    shaft_batch.loads.torque_nm[index % LANE_COUNT] -=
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
        shaft_batches: &mut [ShaftBatch],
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
            shaft_batches,
            &self.spec.drivetrain,
            drivetrain,
            &output,
            &plan.clutch,
            dt_s,
        );
    }

    #[inline(always)]
    pub(crate) fn push_chassis(&mut self, batches: &mut SubstepBatches, dt_s: f64) -> Spatial {
        // Every tyre of a track settles at the speed that they were solved for, before any refund.
        if self.has_tracks() {
            self.driveline.spread_tracks(batches.shaft_batches);
        }
        let mut has_excess = false;
        let wheels = batches.wheel_batches.iter_mut().zip(&*batches.plans);
        for ((batch, plans), shaft_batch) in wheels.zip(&mut *batches.shaft_batches) {
            let gained_m_s = (shaft_batch.speed_rad_s - plans.shaft_rad_s) * plans.radius_m;
            shaft_batch.loads.torque_nm = batch.settle(gained_m_s, dt_s) * plans.radius_m;
            has_excess |= shaft_batch.loads.torque_nm != F32x4::ZERO;
        }
        if has_excess {
            self.refund_excess(batches.shaft_batches, dt_s);
        }
        let mut push = Spatial::default();
        let wheels = batches.wheel_batches.iter_mut().zip(&mut *batches.plans);
        for ((batch, plans), shaft_batch) in wheels.zip(&*batches.shaft_batches) {
            let lost_nm_s = (plans.shaft_rad_s - shaft_batch.speed_rad_s) * plans.inertia_kg_m2;
            batch.tread_m_s = shaft_batch.speed_rad_s * plans.radius_m;
            push += batch.push(lost_nm_s / dt_s as f32, dt_s);
            plans.shaft_rad_s = shaft_batch.speed_rad_s;
            plans.turned_rad += shaft_batch.speed_rad_s * plans.gearing * splat(dt_s);
        }
        push
    }

    /// The shafts were charged for more force than friction could give.
    fn refund_excess(&self, shaft_batches: &mut [ShaftBatch], dt_s: f64) {
        if self.has_tracks() {
            (self.driveline).gather_tracks(shaft_batches, |shaft_batch| {
                &mut shaft_batch.loads.torque_nm
            });
        }
        shaft_batches
            .iter_mut()
            .for_each(|shaft_batch| shaft_batch.refund(dt_s));
        if self.has_tracks() {
            self.driveline.spread_tracks(shaft_batches);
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
            self.wheel_batches[index / LANE_COUNT].store_wheel(
                index % LANE_COUNT,
                wheel,
                contact,
                tick_s,
            );
        }
        self.driveline.finish(&mut self.state.drivetrain);
        self.estimate_grip();
        let active = &mut self.state.driver.active;
        (active.abs, active.traction_control) = (false, false);
        for (plans, shaft_batch) in self.wheel_plans.iter().zip(&self.driveline.shaft_batches) {
            let (used_nm, limit_nm) = (
                shaft_batch.governor_nm.abs(),
                shaft_batch.loads.governors.limit_nm.abs(),
            );
            active.abs |= ((limit_nm - used_nm) * plans.has_abs)
                .cmpgt(F32x4::ZERO)
                .any();
            active.traction_control |= (used_nm * plans.governed_share).cmpgt(F32x4::ZERO).any();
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
