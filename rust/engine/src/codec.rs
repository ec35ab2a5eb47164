//! Writes a state as a list of numbers, and reads it back, from one description of its fields.
//!
//! The numbers are the values themselves, so a state that a text format has rounded is only a
//! little off. Each has limits, which are far wider than an engine needs. Reading refuses what is
//! outside them, and writing keeps within them, so whatever was saved can be restored.

use std::ops::RangeInclusive;
use std::slice::Iter;

use crate::simd::CylinderLanes;

/// Beyond any torque, pressure or time.
pub(crate) const LARGEST: f64 = 1e10;

pub(crate) enum StateCodec<'a> {
    Writing(&'a mut Vec<f64>),
    CycleMeans(Iter<'a, f64>),
    /// A number was missing, or outside its limits.
    Damaged,
}

impl StateCodec<'_> {
    pub fn is_damaged(&self) -> bool {
        matches!(self, Self::Damaged)
    }

    /// Whether every number has been read, and was sound.
    pub fn is_read_whole(&self) -> bool {
        matches!(self, Self::CycleMeans(rest) if rest.len() == 0)
    }

    pub fn number(&mut self, value: &mut f64, limits: RangeInclusive<f64>) {
        match self {
            // Unlike `clamp`, this turns NaN into a number.
            Self::Writing(numbers) => numbers.push(value.max(*limits.start()).min(*limits.end())),
            Self::CycleMeans(rest) => match rest.next().filter(|number| limits.contains(number)) {
                Some(number) => *value = *number,
                None => *self = Self::Damaged,
            },
            Self::Damaged => {}
        }
    }

    /// A number of either sign, up to `largest`.
    pub fn signed(&mut self, value: &mut f64, largest: f64) {
        self.number(value, -largest..=largest);
    }

    pub fn optional(&mut self, value: &mut Option<f64>, limits: RangeInclusive<f64>) {
        let (mut is_some, mut number) = (value.is_some(), value.unwrap_or_default());
        self.flag(&mut is_some);
        self.number(&mut number, limits);
        *value = is_some.then_some(number);
    }

    pub fn single(&mut self, value: &mut f32, limits: RangeInclusive<f64>) {
        let mut number = f64::from(*value);
        self.number(&mut number, limits);
        *value = number as f32;
    }

    pub fn lanes(&mut self, lanes: &mut CylinderLanes, limits: RangeInclusive<f64>) {
        for value in &mut lanes.0 {
            self.single(value, limits.clone());
        }
    }

    /// Takes and returns a whole number from 0 to `last`.
    pub fn whole(&mut self, value: usize, last: usize) -> usize {
        let mut number = value as f64;
        self.number(&mut number, 0.0..=last as f64);
        if number.fract() != 0.0 {
            *self = Self::Damaged;
        }
        number as usize
    }

    pub fn flag(&mut self, value: &mut bool) {
        *value = self.whole(usize::from(*value), 1) == 1;
    }

    /// In four parts, which even a 32-bit float keeps exactly.
    pub fn bits(&mut self, value: &mut u64) {
        let mut part = |shift: u32| self.whole((*value >> shift) as usize & 0xffff, 0xffff) as u64;
        *value = [0, 16, 32, 48]
            .into_iter()
            .fold(0, |bits, shift| bits | part(shift) << shift);
    }
}
