//! The second half of a tick: substeps of a private copy of the chassis.
//!
//! The physics engine moves a body by its velocity at the end of a tick, so its pose is half a
//! tick ahead of that velocity. The copy therefore runs from half a tick before that pose to half
//! a tick after it, and the contacts found at the pose serve for the whole tick, as in the midpoint
//! rule.

use std::mem::take;
use std::slice::from_mut;

use backroads_base::{CrankOutput, Spatial};
use glam::DVec3;

use crate::chassis::{ChassisState, InverseMass};
use crate::contact::WheelContact;
use crate::ground::WheelGround;
use crate::ground_search::RAY_SKIM_HEIGHT;
use crate::hub_path::{self, CREEP_M_S, HubRamp, HubState};
use crate::simd::{F32x4, LANE_COUNT, LaneAccess};
use crate::vehicle::Vehicle;
use crate::wheel_batch::{ChassisStep, Substep, WheelBatch};
use crate::wheel_spin::SubstepBatches;

/// A longer tick gets longer substeps, so that a stalled game does not stall further.
const MOST_SUBSTEPS: f64 = 256.0;

impl Vehicle {
    /// Ends the tick that [`Self::plan`] began. `grounds` has one entry per wheel, and `source`
    /// replaces the vehicle's own motor. Returns the force and the torque about the centre of mass
    /// to apply for the whole tick, without gravity.
    pub fn advance(
        &mut self,
        body: &ChassisState,
        grounds: &[Option<WheelGround>],
        source: Option<&CrankOutput>,
    ) -> Spatial {
        let tick_s = self.plan.dt_s;
        let count = (tick_s * self.spec.chassis.substep_rate_hz - 1e-3)
            .ceil()
            .clamp(1.0, MOST_SUBSTEPS);
        let dt_s = tick_s / count;
        let start = body.velocity_as_moved(tick_s);
        let inverse_mass = InverseMass::new(body, &self.spec.mass);
        let chassis = ChassisStep {
            velocity: start,
            inverse_mass,
            grounded_count: grounds.iter().flatten().count() as f64,
            tick_s,
            substep_s: dt_s,
            substep_count: count as usize,
        };
        self.find_contacts(body, grounds, &chassis);
        self.plan_wheels();
        self.note_source(source);

        let steady_push = self.steady_push(body);
        let gravity = Spatial {
            linear: if body.is_held {
                DVec3::ZERO
            } else {
                body.gravity_m_s2
            },
            angular: DVec3::ZERO,
        };
        let external = self
            .state
            .external
            .steady_acceleration(body.velocity, tick_s);
        let steady = gravity + external + inverse_mass.acceleration(&steady_push);

        let mut wheel_batches = take(&mut self.wheel_batches);
        let (mut plans, mut shaft_batches) = (
            take(&mut self.wheel_plans),
            take(&mut self.driveline.shaft_batches),
        );
        // A copy of the substeps for up to four wheels has no loops over them.
        let (velocity, total) = match (
            &mut wheel_batches[..],
            &mut plans[..],
            &mut shaft_batches[..],
        ) {
            ([batch], [plans], [shaft_batch]) => self.run_substeps(
                &mut SubstepBatches {
                    wheel_batches: from_mut(batch),
                    plans: from_mut(plans),
                    shaft_batches: from_mut(shaft_batch),
                },
                &chassis,
                steady,
                source,
            ),
            (wheel_batches, plans, shaft_batches) => self.run_substeps(
                &mut SubstepBatches {
                    wheel_batches,
                    plans,
                    shaft_batches,
                },
                &chassis,
                steady,
                source,
            ),
        };
        (
            self.wheel_batches,
            self.wheel_plans,
            self.driveline.shaft_batches,
        ) = (wheel_batches, plans, shaft_batches);
        let blow = self.bottom_out(body, &inverse_mass, velocity);
        let change = velocity + inverse_mass.acceleration(&blow) - start - external * tick_s;
        self.state.external.expect(body.velocity + change);
        self.finish_wheels();
        self.note_stillness(body);
        total * count.recip() + steady_push + blow * tick_s.recip()
    }

    /// Returns the chassis's last velocity, and the sum of the pushes on it.
    #[inline(always)]
    fn run_substeps(
        &mut self,
        batches: &mut SubstepBatches,
        chassis: &ChassisStep,
        steady: Spatial,
        source: Option<&CrankOutput>,
    ) -> (Spatial, Spatial) {
        let (dt_s, mut velocity) = (chassis.substep_s, chassis.velocity);
        let mut turn_rad = velocity.angular * (-0.5 * chassis.tick_s);
        let mut total = Spatial::default();
        for _ in 0..chassis.substep_count {
            turn_rad += velocity.angular * dt_s;
            let predicted = velocity + self.state.acceleration * dt_s;
            let step = Substep {
                dt_s,
                velocity,
                predicted,
                turn_rad,
            };
            press_wheels(batches.wheel_batches, &step);
            self.load_shafts(batches);
            self.turn_shafts(batches.shaft_batches, source, dt_s);
            let push = self.push_chassis(batches, dt_s);
            self.state.acceleration = steady + chassis.inverse_mass.acceleration(&push);
            velocity += self.state.acceleration * dt_s;
            total += push;
        }
        (velocity, total)
    }

    fn find_contacts(
        &mut self,
        body: &ChassisState,
        grounds: &[Option<WheelGround>],
        chassis: &ChassisStep,
    ) {
        let centre_m = body.to_scene_m(self.spec.mass.centre_m);
        for (index, contact) in self.contacts.iter_mut().enumerate() {
            let (spec, wheel, probe) = (
                &self.spec.wheels[index],
                &self.state.wheels[index],
                &self.probes[index],
            );
            let grip = self.wheel_controls[index].grip * wheel.tread.grip(&spec.tyre);
            *contact = (grounds.get(index).and_then(Option::as_ref))
                .and_then(|ground| WheelContact::new(probe, ground, spec, grip))
                .unwrap_or(WheelContact {
                    point_m: probe.hub_m,
                    ..WheelContact::default()
                });
            let (batch, lane) = (
                &mut self.wheel_batches[index / LANE_COUNT],
                index % LANE_COUNT,
            );
            batch.load_wheel(lane, wheel, contact, contact.point_m - centre_m, probe.axle);
            batch
                .tread_m_s
                .set_lane(lane, wheel.spin_rad_s * spec.radius_m);
        }
        self.wheel_batches
            .iter_mut()
            .for_each(|batch| batch.begin(chassis));
        for (index, ground) in grounds.iter().enumerate().take(self.contacts.len()) {
            let ramp =
                (ground.as_ref()).and_then(|ground| self.roll_onto(index, ground, body, chassis));
            let wheel = &mut self.state.wheels[index];
            wheel.is_pinched = ramp.is_some_and(|ramp| ramp.is_pinched);
            wheel.has_ticked = true;
            wheel.ground_velocity_m_s = self.contacts[index].ground_velocity_m_s;
        }
    }

    /// Gives a wheel a ramp to its ground, unless that goes on smoothly from the last tick's.
    #[inline]
    fn roll_onto(
        &mut self,
        index: usize,
        ground: &WheelGround,
        body: &ChassisState,
        chassis: &ChassisStep,
    ) -> Option<HubRamp> {
        let (wheel, contact) = (&mut self.state.wheels[index], &mut self.contacts[index]);
        let (batch, lane) = (
            &mut self.wheel_batches[index / LANE_COUNT],
            index % LANE_COUNT,
        );
        let step_m = batch.touch_m.lane(lane) - wheel.compression_m;
        if step_m.abs() > RAY_SKIM_HEIGHT * self.probes[index].radius_m {
            // What was seen ahead was at another level.
            wheel.clear_ahead_m = 0.0;
        }
        let (free_m, is_touching) = (CREEP_M_S * chassis.tick_s, wheel.load_n > 0.0);
        let is_smooth = step_m < free_m && (step_m > -free_m || !is_touching);
        if contact.facing == 0.0 || (!ground.is_edge && (is_smooth || !wheel.has_ticked)) {
            return None;
        }
        let (probe, centre_m) = (
            &self.probes[index],
            body.to_scene_m(self.spec.mass.centre_m),
        );
        let velocity_m_s = chassis.velocity.at_m_s(contact.point_m - centre_m);
        let hub = HubState {
            compression_m: wheel.has_ticked.then_some(wheel.compression_m),
            bump_travel_m: self.spec.wheels[index].suspension.bump_travel_m,
            is_touching,
            is_pinched: wheel.is_pinched,
            travel_m: (velocity_m_s - ground.velocity_m_s) * chassis.tick_s,
            tick_s: chassis.tick_s,
            substep_s: chassis.substep_s,
            gravity_m_s2: self.spec.gravity_m_s2,
        };
        let ramp = hub_path::ramp(probe, ground, contact.cast_m, &hub)?;
        contact.follow(probe, &ramp);
        batch.load_wheel(lane, wheel, contact, contact.point_m - centre_m, probe.axle);
        batch.restart(lane, ramp.start_m, chassis);
        Some(ramp)
    }

    pub(crate) fn note_source(&mut self, source: Option<&CrankOutput>) {
        let (motor, drivetrain) = (&self.spec.motor, &mut self.state.drivetrain);
        let own = motor.output_of(0.0, 0.0);
        let output = source.unwrap_or(&own);
        drivetrain.idle_rad_s = output.idle_rad_s;
        drivetrain.redline_rad_s = output.redline_rad_s;
        drivetrain.peak_nm = match source {
            Some(source) => drivetrain.peak_nm.max(source.torque_nm),
            None => motor.peak_torque_nm,
        };
    }

    /// Air, aligning torque and the attitude assists, which change little within a tick.
    fn steady_push(&mut self, body: &ChassisState) -> Spatial {
        let mut torque_nm = self.attitude_torque_nm(body);
        for (index, contact) in self.contacts.iter().enumerate() {
            torque_nm += contact.normal * self.aligning_torque_nm(index);
        }
        let (chassis, footprint) = (&self.spec.chassis, &self.layout.footprint);
        let air_m_s = body.velocity.linear;
        let half_density = 0.5 * chassis.air_density_kg_m3;
        // Drag can stop a light body within the tick, and no more.
        let drag_kg_s = (half_density * chassis.drag_area_m2 * air_m_s.length())
            .min(self.spec.mass.mass_kg / self.plan.dt_s);
        let mut push = Spatial {
            linear: air_m_s * -drag_kg_s,
            angular: torque_nm,
        };
        let pressure_pa = half_density * air_m_s.dot(body.forward()).powi(2);
        for (area_m2, end) in [
            (chassis.front_downforce_m2, -0.5),
            (chassis.rear_downforce_m2, 0.5),
        ] {
            let axle_m = footprint.middle_m + DVec3::Z * (end * footprint.wheelbase_m);
            let arm_m = body.basis * (axle_m - self.spec.mass.centre_m);
            push += Spatial::force_at(body.up() * (-pressure_pa * area_m2), arm_m);
        }
        push
    }
}

#[inline(always)]
fn press_wheels(wheel_batches: &mut [WheelBatch], step: &Substep) {
    let partners_m = |wheel_batches: &[WheelBatch], index: usize| {
        let of = |wheel: usize| wheel_batches[wheel / LANE_COUNT].compression_m[wheel % LANE_COUNT];
        let [a, b, c, d] = wheel_batches[index].partners;
        F32x4::new(of(a), of(b), of(c), of(d))
    };
    for index in 0..wheel_batches.len() {
        let partner_m = partners_m(wheel_batches, index);
        wheel_batches[index].follow_ground(partner_m, step);
    }
    for index in 0..wheel_batches.len() {
        let partner_m = partners_m(wheel_batches, index);
        wheel_batches[index].press_and_grip(partner_m, step);
    }
}
