//! The end of a hard landing, where the rim meets the ground and nothing springs back.
//!
//! The physics engine moves the chassis half a tick further than the substeps have looked. A fall
//! that would end with a wheel past its stop and its tyre is therefore stopped now, or the next tick
//! would find the chassis in the ground.

use backroads_base::Spatial;
use glam::DVec3;

use crate::chassis::{ChassisState, InverseMass};
use crate::contact::WheelContact;
use crate::simd::{LANE_COUNT, LaneAccess};
use crate::vehicle::Vehicle;

/// A faster fall crumples the chassis, which takes it with no spin. A rigid one would clatter from
/// end to end, and leap.
const CRUMPLING_M_S: f64 = 10.0;
/// The next tick's substeps end this many ticks after the pose that is drawn.
pub(crate) const HORIZON_TICKS: f64 = 1.5;
const SWEEPS: usize = 8;

/// A fall that a wheel's spring and stop could not take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HardLanding {
    /// The first wheel to strike.
    pub wheel: usize,
    /// How fast it was closing on its ground.
    pub speed_m_s: f64,
}

impl Vehicle {
    /// That of the last tick, if there was one.
    pub fn hard_landing(&self) -> Option<HardLanding> {
        self.hard_landing
    }

    fn note_hard_landing(&mut self, wheel: usize, body: &ChassisState, centre_m: DVec3) {
        let velocity_m_s = body
            .velocity
            .at_m_s(self.contacts[wheel].point_m - centre_m);
        let speed_m_s = self.closing_m_s(wheel, velocity_m_s);
        (self.hard_landing).get_or_insert(HardLanding { wheel, speed_m_s });
    }

    /// The impulse that stops such a fall, given the chassis's `velocity` at the end of the tick.
    pub(crate) fn bottom_out(
        &mut self,
        body: &ChassisState,
        inverse_mass: &InverseMass,
        velocity: Spatial,
    ) -> Spatial {
        let (mut total, tick_s) = (Spatial::default(), self.plan.dt_s);
        self.hard_landing = None;
        if body.is_held
            || !self
                .wheel_batches
                .iter()
                .any(|batch| batch.is_near_stop(tick_s))
        {
            return total;
        }
        let centre_m = body.to_scene_m(self.spec.mass.centre_m);
        let wheels = 0..self.contacts.len();
        for sweep in 0..2 * SWEEPS {
            let is_crumpling = sweep < SWEEPS;
            let velocity = velocity + inverse_mass.acceleration(&total);
            let excess_m_s = |this: &Self, index: usize| match this.contacts[index] {
                WheelContact { facing: 0.0, .. } => 0.0,
                _ if is_crumpling => this.crumpling_m_s(index, velocity.linear),
                _ => this.bottoming_m_s(index, centre_m, velocity),
            };
            // Each wheel stops its own share of the chassis, so together they never overshoot.
            let count = (wheels
                .clone()
                .filter(|&index| excess_m_s(self, index) > 0.0))
            .count();
            for index in wheels.clone().filter(|_| count > 0) {
                let excess_m_s = excess_m_s(self, index);
                if excess_m_s <= 0.0 {
                    continue;
                }
                self.note_hard_landing(index, body, centre_m);
                let contact = &mut self.contacts[index];
                let arm_m = (contact.point_m - centre_m) * f64::from(!is_crumpling);
                let unit = Spatial::force_at(contact.normal, arm_m);
                let gives = inverse_mass.acceleration(&unit);
                let own_per_kg = gives.linear.dot(unit.linear) + gives.angular.dot(unit.angular);
                let wanted_n_s = excess_m_s / (count as f64 * own_per_kg + contact.ground_per_kg);
                let batch = &mut self.wheel_batches[index / LANE_COUNT];
                let impulse_n_s = batch.strike(index % LANE_COUNT, wanted_n_s, tick_s);
                contact.ground_velocity_m_s -= unit.linear * (impulse_n_s * contact.ground_per_kg);
                total += unit * impulse_n_s;
            }
        }
        total
    }

    /// How much too fast the chassis would be falling when this wheel met its stop.
    fn crumpling_m_s(&self, index: usize, velocity_m_s: DVec3) -> f64 {
        let contact = &self.contacts[index];
        let room_m = self.wheel_batches[index / LANE_COUNT]
            .struts
            .stop_m
            .lane(index)
            - contact.cast_m;
        let fastest_m_s = contact.facing * room_m / (HORIZON_TICKS * self.plan.dt_s);
        self.closing_m_s(index, velocity_m_s) - fastest_m_s.max(CRUMPLING_M_S)
    }

    /// How much too fast a wheel closes on its ground, if its rim is to stay out of it.
    fn bottoming_m_s(&self, index: usize, centre_m: DVec3, velocity: Spatial) -> f64 {
        let contact = &self.contacts[index];
        let own_m_s = velocity.at_m_s(contact.point_m - centre_m);
        let room_m = self.wheel_batches[index / LANE_COUNT]
            .struts
            .rim_m
            .lane(index)
            - contact.cast_m;
        self.closing_m_s(index, own_m_s) - contact.facing * room_m.max(0.0) / self.plan.dt_s
    }

    /// Only a fall counts. A slope that the wheel runs into may end before the next tick.
    fn closing_m_s(&self, index: usize, velocity_m_s: DVec3) -> f64 {
        let contact = &self.contacts[index];
        let relative_m_s = contact.ground_velocity_m_s - velocity_m_s;
        let down_strut_m_s = relative_m_s.dot(self.probes[index].up) * contact.facing;
        relative_m_s.dot(contact.normal).min(down_strut_m_s)
    }
}
