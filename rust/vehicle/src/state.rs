//! Everything that changes as a vehicle drives, as one plain value.

use backroads_base::Spatial;
use glam::{DVec2, DVec3};

use crate::chassis::ExternalForces;
use crate::driver::DriverState;
use crate::drivetrain::DrivetrainState;
use crate::wheel::WheelState;

/// The release whose list of numbers is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SaveFormat {
    V0_1,
    V0_2,
}

/// A value that is a fixed list of numbers.
pub(crate) trait NumberList {
    fn visit(&mut self, format: SaveFormat, visitor: &mut dyn FnMut(&mut f64));
}

/// Implements [`NumberList`] for a struct. Leaving a field out does not compile. The fields after
/// `; since_0_2:` are not in 0.1's list, so they keep their defaults when that is read.
macro_rules! numbers {
    ($name:ident: $($field:ident),+ $(; since_0_2: $($newer:ident),+)? $(,)?) => {
        impl $crate::state::NumberList for $name {
            fn visit(&mut self, format: $crate::state::SaveFormat, visitor: &mut dyn FnMut(&mut f64)) {
                let Self { $($field,)+ $($($newer),+)? } = self;
                $($crate::state::NumberList::visit($field, format, visitor);)+
                $(if format == $crate::state::SaveFormat::V0_1 {
                    $(*$newer = Default::default();)+
                } else {
                    $($crate::state::NumberList::visit($newer, format, visitor);)+
                })?
            }
        }
    };
}
pub(crate) use numbers;

impl NumberList for f64 {
    fn visit(&mut self, _: SaveFormat, visitor: &mut dyn FnMut(&mut f64)) {
        visitor(self);
    }
}

impl NumberList for i32 {
    fn visit(&mut self, _: SaveFormat, visitor: &mut dyn FnMut(&mut f64)) {
        let mut number = f64::from(*self);
        visitor(&mut number);
        *self = number as i32;
    }
}

impl NumberList for bool {
    fn visit(&mut self, _: SaveFormat, visitor: &mut dyn FnMut(&mut f64)) {
        let mut number = f64::from(*self);
        visitor(&mut number);
        *self = number != 0.0;
    }
}

impl<T: NumberList> NumberList for Vec<T> {
    fn visit(&mut self, format: SaveFormat, visitor: &mut dyn FnMut(&mut f64)) {
        self.iter_mut().for_each(|item| item.visit(format, visitor));
    }
}

numbers!(DVec2: x, y);
numbers!(DVec3: x, y, z);

/// The state of wheels, drivetrain and assists. With the same chassis, ground and controls, a
/// vehicle goes on from it bit for bit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VehicleState {
    pub(crate) wheels: Vec<WheelState>,
    pub(crate) drivetrain: DrivetrainState,
    pub(crate) driver: DriverState,
    /// Of the chassis, in the last substep.
    pub(crate) acceleration: Spatial,
    pub(crate) external: ExternalForces,
    /// How long nothing has moved.
    pub(crate) still_s: f64,
}

numbers!(VehicleState: wheels, drivetrain, driver, acceleration, external, still_s);

/// Why saved numbers cannot be restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StateError {
    /// They end before the last of their parts does.
    #[error("it is too short")]
    TooShort,
    /// They go on after the last of their parts.
    #[error("it is too long")]
    TooLong,
    /// The number that names their format names none that is known.
    #[error("its format is {0}, so it is damaged or comes from a later release")]
    UnknownFormat(f64),
    /// They come from a vehicle that had lost a wheel which this one has.
    #[error("it was saved without a wheel that this vehicle has, so remove that wheel first")]
    LostWheel,
    /// The engine's own numbers cannot be used.
    #[error("its engine is damaged")]
    Engine,
    /// The chassis's own numbers cannot be used.
    #[error("its pose or velocity is NaN or out of range")]
    Chassis,
    /// They come from a vehicle with other wheels or another drive layout.
    #[error("it has {found} numbers, but this vehicle's wheels and drivetrain need {needed}")]
    WrongLength {
        /// How many were given.
        found: usize,
        /// How many this vehicle saves.
        needed: usize,
    },
    /// One of them is NaN, or larger than anything that a vehicle reaches.
    #[error("it holds a number that is NaN or out of range")]
    OutOfRange,
}

impl VehicleState {
    /// The state as a flat list, to store or send.
    pub fn to_numbers(&self) -> Vec<f64> {
        self.numbers_in(SaveFormat::V0_2)
    }

    fn numbers_in(&self, format: SaveFormat) -> Vec<f64> {
        let mut numbers = Vec::new();
        (self.clone()).visit(format, &mut |number| numbers.push(*number));
        numbers
    }

    /// Takes the values of [`Self::to_numbers`]. On an error nothing changes.
    pub(crate) fn read_numbers(&mut self, numbers: &[f64]) -> Result<(), StateError> {
        self.read_numbers_in(SaveFormat::V0_2, numbers)
    }

    pub(crate) fn read_numbers_in(
        &mut self,
        format: SaveFormat,
        numbers: &[f64],
    ) -> Result<(), StateError> {
        let (found, needed) = (numbers.len(), self.numbers_in(format).len());
        if found != needed {
            return Err(StateError::WrongLength { found, needed });
        }
        check_range(numbers)?;
        let mut rest = numbers.iter();
        self.visit(format, &mut |number| {
            *number = rest.next().copied().unwrap_or_default();
        });
        Ok(())
    }
}

/// Refuses NaN, and what is larger than anything that a vehicle reaches.
pub(crate) fn check_range(numbers: &[f64]) -> Result<(), StateError> {
    const LARGEST: f64 = 1e15;
    let is_in_range = numbers.iter().all(|number| number.abs() < LARGEST);
    is_in_range.then_some(()).ok_or(StateError::OutOfRange)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SavedState, Vehicle, VehicleControls, VehicleSpec, WheelSpec};

    fn rolling_vehicle(speed_m_s: f64) -> Vehicle {
        let wheel = |index: u8| WheelSpec {
            position_m: DVec3::new((index % 2).into(), 0.0, (index / 2).into()),
            ..WheelSpec::default()
        };
        let mut vehicle = Vehicle::new(VehicleSpec::new(1000.0, (0..4).map(wheel).collect()));
        vehicle.restart_at(speed_m_s);
        vehicle
    }

    #[test]
    fn the_format_of_release_0_1_is_read_and_saved_again_as_format_2() {
        let old = rolling_vehicle(30.0).state.numbers_in(SaveFormat::V0_1);
        let half_turn = [-1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -1.0];
        let (velocities, controls) = (
            [0.0, 0.0, 30.0, 0.0, 0.1, 0.0],
            [0.5, 0.0, 0.0, -0.25, 0.0, 1.0],
        );
        let numbers = [
            &[7.0, 8.0, 9.0][..],
            &half_turn,
            &velocities,
            &controls,
            &old,
        ]
        .concat();
        let mut vehicle = rolling_vehicle(0.0);
        let saved = SavedState::read(&numbers, &vehicle).unwrap();
        saved.restore(&mut vehicle).unwrap();
        assert_eq!(vehicle.state.numbers_in(SaveFormat::V0_1), old);
        assert_eq!(saved.source.ignition, None);
        let again = saved.to_numbers();
        assert_eq!(again[..4], [7.0, 8.0, 9.0, 2.0]);
        assert_eq!(again[5..26], numbers[3..24]);
    }

    #[test]
    fn a_state_that_is_cut_lengthened_or_of_a_later_format_is_refused() {
        let vehicle = rolling_vehicle(30.0);
        let saved = SavedState::new(
            &vehicle,
            Default::default(),
            VehicleControls::default(),
            None,
        );
        let mut numbers = saved.to_numbers();
        assert_eq!(SavedState::read(&numbers, &vehicle), Ok(saved));
        for length in 0..numbers.len() {
            assert_eq!(
                SavedState::read(&numbers[..length], &vehicle),
                Err(StateError::TooShort)
            );
        }
        numbers.push(0.0);
        assert_eq!(
            SavedState::read(&numbers, &vehicle),
            Err(StateError::TooLong)
        );
        numbers[3] = 3.0;
        assert_eq!(
            SavedState::read(&numbers, &vehicle),
            Err(StateError::UnknownFormat(3.0))
        );
    }
}
