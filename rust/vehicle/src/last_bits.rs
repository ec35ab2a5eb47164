//! Lets numbers come through JSON exactly.
//!
//! Godot writes 15 digits, and reads them back a little off. An engine magnifies that to a
//! centimetre in ten seconds. Whole numbers do come through, so each number's last bits go beside
//! it as part of one.

const BIT_COUNT: usize = 12;
const MASK: u64 = (1 << BIT_COUNT) - 1;
/// This many numbers' bits make one whole number of eleven digits.
const GROUP_SIZE: usize = 3;

/// How many numbers [`of`] gives for `count`.
pub(crate) fn length_for(count: usize) -> usize {
    count.div_ceil(GROUP_SIZE)
}

pub(crate) fn of(numbers: &[f64]) -> Vec<f64> {
    let pack = |group: &[f64]| {
        let last_first = group.iter().rev();
        last_first.fold(0, |bits, number| {
            (bits << BIT_COUNT) | (number.to_bits() & MASK)
        }) as f64
    };
    numbers.chunks(GROUP_SIZE).map(pack).collect()
}

/// For each of `numbers`, the nearest that ends in its `last_bits`. That is within a part in 10¹²
/// even if they are wrong, and a whole number stays whole.
pub(crate) fn mend(numbers: &[f64], last_bits: &[f64]) -> Vec<f64> {
    let mend = |(index, &number): (usize, &f64)| {
        if !number.is_normal() || number.fract() == 0.0 {
            return number;
        }
        let wanted = last_bits[index / GROUP_SIZE] as u64 >> (index % GROUP_SIZE * BIT_COUNT);
        let lowest = number.to_bits() - MASK / 2;
        f64::from_bits(lowest + (wanted.wrapping_sub(lowest) & MASK))
    };
    numbers.iter().enumerate().map(mend).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_written_with_fourteen_digits_come_back_exactly() {
        let numbers: Vec<_> = (0..1000)
            .map(|step| libm::tan(step.into()).powi(3))
            .collect();
        let written = |numbers: &[f64]| -> Vec<f64> {
            let write = |number| format!("{number:.13e}").parse().unwrap();
            numbers.iter().map(write).collect()
        };
        assert_ne!(written(&numbers), numbers);
        assert_eq!(mend(&written(&numbers), &written(&of(&numbers))), numbers);
    }
}
