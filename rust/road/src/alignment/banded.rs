//! Least squares over a row of stations, where each term couples only a few neighbours.

/// The most neighbours in a term.
const BAND: usize = 4;

/// A symmetric, positive definite matrix. Entry `[i][k]` is at row `i` and column `i + k`.
pub struct Banded(Vec<[f64; BAND]>);

impl Banded {
    pub fn diagonal(values: impl Iterator<Item = f64>) -> Self {
        Self(values.map(|value| [value, 0.0, 0.0, 0.0]).collect())
    }

    /// Adds `weight` times the square of `stencil`, laid on the stations from `first`.
    #[inline]
    pub fn add(&mut self, first: usize, stencil: &[f64], weight: f64) {
        for (offset, row) in self.0[first..first + stencil.len()].iter_mut().enumerate() {
            for (entry, other) in row.iter_mut().zip(&stencil[offset..]) {
                *entry += weight * stencil[offset] * other;
            }
        }
    }

    /// Solves for each right-hand side in place, by Gaussian elimination.
    pub fn solve<T>(mut self, values: &mut [T])
    where
        T: Copy + std::ops::SubAssign + std::ops::Mul<f64, Output = T>,
    {
        let count = values.len();
        for index in 0..count {
            let (row, value) = (self.0[index], values[index]);
            let inverse = 1.0 / row[0];
            for offset in 1..BAND.min(count - index) {
                let factor = row[offset] * inverse;
                for (entry, above) in self.0[index + offset].iter_mut().zip(&row[offset..]) {
                    *entry -= factor * above;
                }
                values[index + offset] -= value * factor;
            }
            self.0[index][0] = inverse;
        }
        for (index, row) in self.0.iter().enumerate().rev() {
            let mut value = values[index];
            for offset in 1..BAND.min(count - index) {
                value -= values[index + offset] * row[offset];
            }
            values[index] = value * row[0];
        }
    }
}
