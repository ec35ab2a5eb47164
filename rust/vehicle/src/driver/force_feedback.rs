//! What the driver feels at the steering wheel: the ground's torque about each steering axis.
//!
//! It is worked out when asked for, from the last tick's forces, and moves nothing.

use glam::{DMat3, DQuat, DVec3};

use crate::vehicle::Vehicle;

impl Vehicle {
    /// The ground's torque on the steering, positive to the left.
    pub fn steering_torque_nm(&self) -> f64 {
        self.sum_over_steered(|index, ratio| ratio * self.kingpin_torque_nm(index))
    }

    /// [`Self::steering_torque_nm`] from −1 to 1, for a wheel's motor. The hardest bend at the
    /// resting load gives about 0.6, and more is squeezed into what is left, not cut off.
    pub fn force_feedback(&self) -> f64 {
        let scale_nm = self.sum_over_steered(|index, ratio| {
            let wheel = &self.spec.wheels[index];
            let lever_m = (wheel.radius_m * libm::tan(wheel.suspension.caster_rad)).abs()
                + 0.5 * wheel.tyre.pneumatic_trail_m
                + 0.25 * wheel.suspension.scrub_radius_m.abs();
            let grip_n = wheel.tyre.friction.y / self.layout.corners[index].per_rated_load_n;
            ratio.abs() * grip_n * lever_m
        });
        if scale_nm > 0.0 {
            libm::tanh(self.steering_torque_nm() / scale_nm)
        } else {
            0.0
        }
    }

    fn sum_over_steered(&self, part: impl Fn(usize, f64) -> f64) -> f64 {
        let ratios = (self.layout.corners.iter()).map(|corner| corner.steering_ratio);
        let steered = ratios.enumerate().filter(|(_, ratio)| *ratio != 0.0);
        steered.map(|(index, ratio)| part(index, ratio)).sum()
    }

    /// About one wheel's steering axis, which leans back by the caster and inwards by the kingpin
    /// inclination, and meets the ground the scrub radius inside the tyre's middle.
    fn kingpin_torque_nm(&self, index: usize) -> f64 {
        let (wheel, probe) = (self.wheel(index), &self.probes[index]);
        if !wheel.is_grounded {
            return 0.0;
        }
        let (spec, side) = (&self.spec.wheels[index], self.layout.corners[index].side);
        let (suspension, radius_m) = (&spec.suspension, spec.radius_m);
        let right = -probe.axle.reject_from_normalized(probe.up).normalize();
        let to_wheel = DMat3::from_cols(right, probe.up, right.cross(probe.up)).transpose();
        let to_chassis = DMat3::from_rotation_y(wheel.steer_rad) * to_wheel;

        let inwards = side * libm::tan(suspension.kingpin_inclination_rad);
        let backwards = libm::tan(suspension.caster_rad);
        let axis = DVec3::new(inwards, 1.0, backwards).normalize();
        let to_hub_m = DVec3::NEG_X * (side * suspension.scrub_radius_m + radius_m * inwards);
        // On a kerb the tyre touches ahead of its hub, and the blow passes through that hub.
        let normal = self.contacts[index].normal;
        let downwards = -(to_wheel * normal).with_x(0.0);
        let to_contact_m = to_hub_m + downwards.normalize_or(DVec3::NEG_Y) * radius_m;
        let arm_m = DQuat::from_axis_angle(axis, wheel.steer_rad) * to_contact_m;
        let aligning_nm = normal * wheel.aligning_torque_nm;
        axis.dot(arm_m.cross(to_chassis * wheel.force_n()) + to_chassis * aligning_nm)
    }
}
