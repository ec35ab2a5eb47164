//! The end of a hard landing, where the rim meets the ground and nothing springs back.
//!
//! The physics engine moves the chassis half a tick further than the substeps have looked. A fall
//! that would end with a wheel past its stop and its tyre is therefore stopped now, or the next tick
//! would find the chassis in the ground.

use glam::DVec3;

use crate::body::{Body, Mobility, Spatial};
use crate::lanes::LANE_COUNT;
use crate::vehicle::Vehicle;

/// A faster fall crumples the chassis, which takes it with no spin. A rigid one would clatter from
/// end to end, and leap.
const CRUMPLING_M_S: f64 = 10.0;
const SWEEPS: usize = 8;

impl Vehicle {
    /// The impulse that stops such a fall, given the chassis's `velocity` at the end of the tick.
    pub(crate) fn bottom_out(
        &mut self,
        body: &Body,
        mobility: &Mobility,
        velocity: Spatial,
    ) -> Spatial {
        let (mut total, tick_s) = (Spatial::default(), self.plan.dt_s);
        if body.is_held || !self.quads.iter().any(|quad| quad.is_near_stop(tick_s)) {
            return total;
        }
        let centre_m = body.to_scene_m(self.spec.mass.centre_m);
        let wheels = 0..self.contacts.len();
        for _ in 0..SWEEPS {
            let velocity = velocity + mobility.acceleration(&total);
            let is_bottomed = |&index: &usize| self.excess_m_s(index, centre_m, velocity) > 0.0;
            // Each wheel stops its own share of the chassis, so together they never overshoot.
            let count = wheels.clone().filter(is_bottomed).count() as f64;
            for index in wheels.clone() {
                let mut excess_m_s = self.excess_m_s(index, centre_m, velocity);
                if excess_m_s <= 0.0 {
                    continue;
                }
                let falling_m_s = self.closing_m_s(index, velocity.linear);
                let contact = &mut self.contacts[index];
                let mut unit = Spatial::force_at(contact.normal, contact.point_m - centre_m);
                if falling_m_s > 1.01 * CRUMPLING_M_S {
                    unit.angular = DVec3::ZERO;
                    excess_m_s = excess_m_s.min(falling_m_s - CRUMPLING_M_S);
                }
                let gives = mobility.acceleration(&unit);
                let own_per_kg = gives.linear.dot(unit.linear) + gives.angular.dot(unit.angular);
                let wanted_n_s = excess_m_s / (count * own_per_kg + contact.ground_per_kg);
                let quad = &mut self.quads[index / LANE_COUNT];
                let impulse_n_s = quad.strike(index % LANE_COUNT, wanted_n_s, tick_s);
                contact.ground_velocity_m_s -= unit.linear * (impulse_n_s * contact.ground_per_kg);
                total += unit * impulse_n_s;
            }
        }
        total
    }

    /// How much too fast a wheel closes on its ground, along the normal.
    fn excess_m_s(&self, index: usize, centre_m: DVec3, velocity: Spatial) -> f64 {
        let contact = &self.contacts[index];
        if contact.facing == 0.0 {
            return 0.0;
        }
        let own_m_s = velocity.linear + velocity.angular.cross(contact.point_m - centre_m);
        let room_m = self.quads[index / LANE_COUNT].rim_m(index) - contact.cast_m;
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
