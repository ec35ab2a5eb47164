//! The lines that show a vehicle's travel and forces.

use glam::DVec3;

use crate::{ChassisState, Vehicle};

/// What a line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DebugLine {
    CentreOfMass,
    Travel,
    GrippingLoad,
    SlidingLoad,
    LongitudinalForce,
    LateralForce,
}

impl Vehicle {
    /// Calls `line` with each line's start and extent, in the scene. An even share of the weight is
    /// a metre long.
    pub fn trace(&self, chassis: &ChassisState, mut line: impl FnMut(DebugLine, DVec3, DVec3)) {
        let (centre_m, basis) = (chassis.to_scene_m(self.spec.mass.centre_m), chassis.basis);
        for axis in [basis.x_axis, basis.y_axis, basis.z_axis] {
            line(DebugLine::CentreOfMass, centre_m - axis * 0.15, axis * 0.3);
        }
        let m_per_n = self.wheel_count() as f64 / (self.spec.mass.mass_kg * 9.8);
        for (index, probe) in self.probes.iter().enumerate() {
            let (wheel, suspension) = (self.wheel(index), &self.spec.wheels[index].suspension);
            let lowest_m = probe.hub_m - probe.up * suspension.droop_travel_m;
            let travel_m = suspension.droop_travel_m + suspension.bump_travel_m;
            line(DebugLine::Travel, lowest_m, probe.up * travel_m);
            if !wheel.is_grounded {
                continue;
            }
            let load = match wheel.peak_share > 1.0 {
                true => DebugLine::SlidingLoad,
                false => DebugLine::GrippingLoad,
            };
            let (left, tyre_n) = (
                wheel.load_direction.cross(wheel.heading),
                wheel.tyre_force_n,
            );
            for (kind, way, force_n) in [
                (load, wheel.load_direction, wheel.load_n),
                (DebugLine::LongitudinalForce, wheel.heading, tyre_n.x),
                (DebugLine::LateralForce, left, tyre_n.y),
            ] {
                line(kind, wheel.contact_point_m, way * (force_n * m_per_n));
            }
        }
    }
}
