//! Set-ups that cannot work, each with its cure.

use glam::DVec3;

use crate::lost_wheels::SAME_PLACE_M;
use crate::{MotorKind, Vehicle, VehicleSpec};

/// What only the scene knows of a vehicle's set-up. By default nothing is wrong with it.
#[derive(Clone, Debug, Default)]
pub struct SceneSetup {
    /// Whether the chassis is scaled.
    pub is_scaled: bool,
    /// Whether the user has assigned a motor.
    pub has_own_motor: bool,
    /// Whether that has no script to ask for torque.
    pub lacks_torque_script: bool,
    /// Whether the physics engine ignores forces on the chassis.
    pub has_custom_integrator: bool,
    /// Whether a wheel looks for its ground on no layer.
    pub has_blind_wheel: bool,
    /// The corners of its collision shapes, in the chassis's frame.
    pub hull_corners_m: Vec<DVec3>,
}

impl VehicleSpec {
    /// What is wrong with a vehicle that has these settings.
    pub fn warnings(&self, scene: &SceneSetup) -> Vec<&'static str> {
        let ratios = &self.drivetrain.forward_ratios;
        let checks = [
            (
                self.wheels.is_empty(),
                "It has no wheels. Add RaycastVehicleWheel nodes as its direct children.",
            ),
            (
                scene.is_scaled,
                "Its `scale`, or a parent's, is not 1, and physics ignores scale. Scale its meshes and shapes instead.",
            ),
            (
                self.has_stacked_wheels(),
                "Two wheels have the same `position`. Move each to where its hub rests.",
            ),
            (
                scene.has_own_motor
                    && !self.wheels.is_empty()
                    && !Vehicle::new(self.clone()).has_driven_wheels(),
                "`motor` drives no wheel. Change the drivetrain's `layout`, or a wheel's `drive_role`.",
            ),
            (
                self.is_unbalanced(),
                "`center_of_mass` is outside the wheels, so it will tip over. Move it between them.",
            ),
            (
                self.drivetrain.is_automatic && !ratios.is_sorted_by(|low, high| low > high),
                "The drivetrain's `gear_ratios` must fall from first gear to top, for the automatic gearbox.",
            ),
            (
                self.motor.kind == MotorKind::Script && scene.lacks_torque_script,
                "The motor's `motor_type` is Script, but it has no `_get_torque`. Give it a script that defines it.",
            ),
            (
                scene.has_custom_integrator,
                "`custom_integrator` makes Godot ignore the wheels' forces. Turn it off.",
            ),
            (
                scene.has_blind_wheel,
                "Its `collision_mask` is empty, so its wheels find no ground. Tick the ground's layer.",
            ),
            (
                self.reaches_ground(&scene.hull_corners_m),
                "A collision `shape` reaches below the tyres, so they cannot touch the ground. Raise it, or lower the wheels.",
            ),
        ];
        let found = checks.into_iter().filter(|(is_wrong, _)| *is_wrong);
        found.map(|(_, warning)| warning).collect()
    }

    fn has_stacked_wheels(&self) -> bool {
        self.wheels.iter().enumerate().any(|(index, wheel)| {
            let mut earlier = self.wheels[..index].iter();
            earlier.any(|other| other.position_m.distance(wheel.position_m) < SAME_PLACE_M)
        })
    }

    fn reaches_ground(&self, corners_m: &[DVec3]) -> bool {
        let treads_m = (self.wheels.iter()).map(|wheel| wheel.position_m.y - wheel.radius_m);
        let ground_m = treads_m.reduce(f64::min);
        ground_m.is_some_and(|ground_m| corners_m.iter().any(|corner_m| corner_m.y < ground_m))
    }

    /// With under three wheels, something else must be holding it up.
    fn is_unbalanced(&self) -> bool {
        let offsets_m = || (self.wheels.iter()).map(|wheel| wheel.position_m - self.mass.centre_m);
        let is_to_one_side = |axis: usize| {
            offsets_m().all(|offset_m| offset_m[axis] > 0.001)
                || offsets_m().all(|offset_m| offset_m[axis] < -0.001)
        };
        self.wheels.len() >= 3 && (is_to_one_side(0) || is_to_one_side(2))
    }
}
