//! Everything that changes as a vehicle drives, as one plain value.

use glam::{DVec2, DVec3};

use crate::body::{OutsideForces, Spatial};
use crate::driver::DriverState;
use crate::drivetrain::DrivetrainState;
use crate::wheel::WheelState;

/// The release whose list of numbers is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    V0_1,
    V0_2,
}

/// A value that is a fixed list of numbers.
pub(crate) trait Numbers {
    fn visit(&mut self, format: Format, visitor: &mut dyn FnMut(&mut f64));
}

/// Implements [`Numbers`] for a struct. Leaving a field out does not compile. The fields after
/// `; since_0_2:` are not in 0.1's list, so they keep their defaults when that is read.
macro_rules! numbers {
    ($name:ident: $($field:ident),+ $(; since_0_2: $($newer:ident),+)? $(,)?) => {
        impl $crate::state::Numbers for $name {
            fn visit(&mut self, format: $crate::state::Format, visitor: &mut dyn FnMut(&mut f64)) {
                let Self { $($field,)+ $($($newer),+)? } = self;
                $($crate::state::Numbers::visit($field, format, visitor);)+
                $(if format == $crate::state::Format::V0_1 {
                    $(*$newer = Default::default();)+
                } else {
                    $($crate::state::Numbers::visit($newer, format, visitor);)+
                })?
            }
        }
    };
}
pub(crate) use numbers;

impl Numbers for f64 {
    fn visit(&mut self, _: Format, visitor: &mut dyn FnMut(&mut f64)) {
        visitor(self);
    }
}

impl Numbers for i32 {
    fn visit(&mut self, _: Format, visitor: &mut dyn FnMut(&mut f64)) {
        let mut number = f64::from(*self);
        visitor(&mut number);
        *self = number as i32;
    }
}

impl Numbers for bool {
    fn visit(&mut self, _: Format, visitor: &mut dyn FnMut(&mut f64)) {
        let mut number = f64::from(*self);
        visitor(&mut number);
        *self = number != 0.0;
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    fn visit(&mut self, format: Format, visitor: &mut dyn FnMut(&mut f64)) {
        self.iter_mut().for_each(|item| item.visit(format, visitor));
    }
}

numbers!(DVec2: x, y);
numbers!(DVec3: x, y, z);

/// The state of wheels, drivetrain and assists. With the same chassis, ground and controls, a
/// vehicle goes on from it bit for bit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub(crate) wheels: Vec<WheelState>,
    pub(crate) drivetrain: DrivetrainState,
    pub(crate) driver: DriverState,
    /// Of the chassis, in the last substep.
    pub(crate) acceleration: Spatial,
    pub(crate) outside: OutsideForces,
    /// How long nothing has moved.
    pub(crate) still_s: f64,
}

numbers!(State: wheels, drivetrain, driver, acceleration, outside, still_s);

/// Why saved numbers cannot be restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StateError {
    /// They do not even describe a chassis.
    #[error("it is too short")]
    TooShort,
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

impl State {
    /// The state as a flat list, to store or send.
    pub fn to_numbers(&self) -> Vec<f64> {
        self.numbers_in(Format::V0_2)
    }

    fn numbers_in(&self, format: Format) -> Vec<f64> {
        let mut numbers = Vec::new();
        (self.clone()).visit(format, &mut |number| numbers.push(*number));
        numbers
    }

    /// Takes the values of [`Self::to_numbers`]. On an error nothing changes.
    pub(crate) fn read_numbers(&mut self, numbers: &[f64]) -> Result<(), StateError> {
        const LARGEST: f64 = 1e15;
        let fits = |format: &Format| self.numbers_in(*format).len() == numbers.len();
        let Some(format) = [Format::V0_2, Format::V0_1].into_iter().find(fits) else {
            return Err(StateError::WrongLength {
                found: numbers.len(),
                needed: self.to_numbers().len(),
            });
        };
        if !numbers.iter().all(|number| number.abs() < LARGEST) {
            return Err(StateError::OutOfRange);
        }
        let mut rest = numbers.iter();
        self.visit(format, &mut |number| {
            *number = rest.next().copied().unwrap_or_default();
        });
        Ok(())
    }
}
