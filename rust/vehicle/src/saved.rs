//! A vehicle and its chassis as one list of numbers, for a saved game, a replay or a rollback.

use glam::{DAffine3, DMat3, DVec3};

use crate::{Controls, Spatial, StateError, Vehicle};

/// Position, basis, both velocities and the controls come before the vehicle's own numbers.
const HEADER_LENGTH: usize = 24;
/// Far beyond any position or speed, and far within a 32-bit float.
const LARGEST: f64 = 1e12;

/// The part of a saved state that a [`Vehicle`] does not keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SavedState {
    /// The chassis's true position, and its rotation.
    pub pose: DAffine3,
    /// The chassis's velocities.
    pub velocity: Spatial,
    /// What the driver was doing.
    pub controls: Controls,
}

impl SavedState {
    /// This and the vehicle's own state. The position comes first.
    pub fn to_numbers(&self, vehicle: &Vehicle) -> Vec<f64> {
        let Controls {
            throttle,
            brake,
            handbrake,
            steering,
            clutch,
            ignition,
        } = self.controls;
        let parts = [
            &self.pose.translation.to_array()[..],
            &self.pose.matrix3.to_cols_array(),
            &self.velocity.linear.to_array(),
            &self.velocity.angular.to_array(),
            &[throttle, brake, handbrake, steering, clutch],
            &[ignition.into()],
            &vehicle.state().to_numbers(),
        ];
        parts.concat()
    }

    /// Gives `vehicle` its part of [`Self::to_numbers`], and returns the rest. On an error nothing
    /// changes.
    pub fn restore(numbers: &[f64], vehicle: &mut Vehicle) -> Result<Self, StateError> {
        let (header, rest) = numbers
            .split_first_chunk::<HEADER_LENGTH>()
            .ok_or(StateError::TooShort)?;
        let vector = |start: usize| DVec3::from_slice(&header[start..]);
        let basis = DMat3::from_cols_slice(&header[3..12]);
        let is_rotation = (basis * basis.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01)
            && basis.determinant() > 0.0;
        if !is_rotation || !header.iter().all(|number| number.abs() < LARGEST) {
            return Err(StateError::Chassis);
        }
        let pedal = |index: usize| header[index].clamp(0.0, 1.0);
        let controls = Controls {
            throttle: pedal(18),
            brake: pedal(19),
            handbrake: pedal(20),
            steering: header[21].clamp(-1.0, 1.0),
            clutch: pedal(22),
            ignition: header[23] != 0.0,
        };
        vehicle.restore(rest, &controls)?;
        Ok(Self {
            pose: DAffine3::from_mat3_translation(basis, vector(0)),
            velocity: Spatial {
                linear: vector(12),
                angular: vector(15),
            },
            controls,
        })
    }
}
