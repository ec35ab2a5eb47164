//! The resource for a wheel's suspension.

use backroads_vehicle::SuspensionSpec;

use super::SpecResource;
use crate::support::prelude::*;

class! {
    /// The spring, damper and links of a [RaycastVehicleWheel]. Share one across an axle.
    ///
    /// Springs are preloaded for the weight that they carry, so a vehicle of any mass stands as it
    /// was modelled.
    pub struct RaycastVehicleSuspension: Resource {
        spec: SuspensionSpec,
    }
    properties() {
        /// How fast this corner bounces, in hertz: 1.2 for a soft saloon, 2 for a sports car, 3 or
        /// more for a racer. Make the rear a tenth higher than the front for a level ride.
        #[export_group(name = "Spring")]
        #[export(range = (0.5, 8.0, 0.01, suffix = "Hz"))]
        frequency: f64 => spec.frequency_hz, in 0.1..=20.0;
        /// The spring's rate at the wheel, in N/m. Above zero it replaces [member frequency]. It is
        /// held to what gives 20 Hz.
        #[export(range = (0.0, 200000.0, 1.0, or_greater, suffix = "N/m"))]
        stiffness: f64 => spec.stiffness_n_per_m, in 0.0..=1e9;
        /// Damping ratio in compression, where 1 is critical. Lower it if bumps kick the body.
        #[export(range = (0.0, 2.0, 0.01))]
        bump_damping: f64 => spec.bump_damping, in 0.0..=10.0;
        /// Damping ratio in extension. Raise it if the body floats after a crest.
        #[export(range = (0.0, 2.0, 0.01))]
        rebound_damping: f64 => spec.rebound_damping, in 0.0..=10.0;
        /// The anti-roll bar: newtons per metre of difference from the wheel across the axle. More
        /// at the front gives understeer, and more at the rear oversteer.
        #[export(range = (0.0, 100000.0, 1.0, or_greater, suffix = "N/m"))]
        anti_roll: f64 => spec.anti_roll_n_per_m, in 0.0..=1e9;
        /// The greatest load that the wheel carries, in newtons. Zero is no limit.
        #[export(range = (0.0, 100000.0, 1.0, or_greater, suffix = "N"))]
        max_force: f64 => spec.max_force_n, in 0.0..=1e12;
        /// How far the wheel rises from rest before it meets the bump stop, in metres. Use 0.05 for
        /// a racer, and 0.2 or more off the road.
        #[export_group(name = "Travel")]
        #[export(range = (0.0, 0.6, 0.001, or_greater, suffix = "m"))]
        bump_travel: f64 => spec.bump_travel_m, in 0.0..=10.0;
        /// How far the wheel can drop from rest, in metres. Raise it if wheels leave the ground
        /// over crests.
        #[export(range = (0.0, 0.6, 0.001, or_greater, suffix = "m"))]
        droop_travel: f64 => spec.droop_travel_m, in 0.0..=10.0;
        /// Scales the bump stop. Raise it if landings push the wheels through the body.
        #[export(range = (0.0, 10.0, 0.01))]
        bump_stop_strength: f64 => spec.bump_stop_strength, in 0.0..=100.0;
        /// How many radians the front of the wheel points inwards. A little at the rear axle
        /// steadies the car.
        #[export_group(name = "Geometry")]
        #[export(range = (-5.0, 5.0, 0.01, radians_as_degrees))]
        toe: f64 => spec.toe_rad, in -0.5..=0.5;
        /// How many radians the top of the wheel leans outwards. A negative value helps the outer
        /// tyre in a bend.
        #[export(range = (-15.0, 15.0, 0.01, radians_as_degrees))]
        camber: f64 => spec.camber_rad, in -0.8..=0.8;
        /// How many radians the top of the steering axis leans back. More makes the steering
        /// heavier, and pulls harder into a slide. It changes only the vehicle's `steering_torque`.
        #[export(range = (0.0, 15.0, 0.01, radians_as_degrees))]
        caster: f64 => spec.caster_rad, in -0.8..=0.8;
        /// How many radians the top of the steering axis leans inwards. More makes kerbs kick
        /// harder. It changes only the vehicle's `steering_torque`.
        #[export(range = (0.0, 20.0, 0.01, radians_as_degrees))]
        kingpin_inclination: f64 => spec.kingpin_inclination_rad, in -0.8..=0.8;
        /// How far the middle of the tyre is outside the point where the steering axis meets the
        /// ground, in metres. More pulls harder toward the wheel that brakes more. It changes only
        /// the vehicle's `steering_torque`.
        #[export(range = (-0.05, 0.15, 0.001, suffix = "m"))]
        scrub_radius: f64 => spec.scrub_radius_m, in -2.0..=2.0;
        /// Height above the ground of the point that the axle rolls about, in metres. Raise it for
        /// less roll with the same springs.
        #[export(range = (-0.2, 0.5, 0.001, or_greater, suffix = "m"))]
        roll_center_height: f64 => spec.roll_centre_height_m, in -5.0..=5.0;
        /// The share of dive and squat that the links carry in place of the spring. Raise it if the
        /// nose dips too far under braking.
        #[export(range = (0.0, 1.0, 0.01))]
        anti_dive: f64 => spec.anti_dive, in -1.0..=2.0;
    }
}

impl SpecResource for RaycastVehicleSuspension {
    type Spec = SuspensionSpec;

    fn spec(&self) -> SuspensionSpec {
        self.spec.clone()
    }
}
