//! Fills the samples that a survey missed.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::HeightFileError;

/// Bounds the smoothing of a file that is mostly void, in visits to a sample.
const SMOOTHING_VISITS: usize = 10_000_000;
const SMOOTHING_PASSES: usize = 50;

/// Mapping tools mark voids with numbers such as −32,768 and ±3.4·10³⁸.
const HEIGHTS_M: RangeInclusive<f32> = -32_000.0..=100_000.0;
/// The usual mark, and what it becomes in a half float, which is also black in Terrain-RGB.
const VOID_MARKS_M: [f32; 2] = [-9999.0, -10_000.0];

/// A height, or NaN for a number that stands for a void.
pub fn marked(height_m: f32) -> f32 {
    if HEIGHTS_M.contains(&height_m) && !VOID_MARKS_M.contains(&height_m) {
        height_m
    } else {
        f32::NAN
    }
}

/// The samples beside one, in a grid of `count`.
pub fn neighbours(index: usize, columns: usize, count: usize) -> impl Iterator<Item = usize> {
    let west = (!index.is_multiple_of(columns)).then(|| index - 1);
    let east = (!(index + 1).is_multiple_of(columns)).then_some(index + 1);
    let south = Some(index + columns).filter(|&south| south < count);
    [west, east, index.checked_sub(columns), south]
        .into_iter()
        .flatten()
}

/// Replaces each NaN, from the rim of its hole inwards, then relaxes the patch like a soap film.
pub fn fill(values: &mut [f32], columns: usize) -> Result<(), HeightFileError> {
    let count = values.len();
    let neighbours = move |index: usize| neighbours(index, columns, count);
    let mean_around = |values: &[f32], index: usize| {
        let known = neighbours(index)
            .map(|at| values[at])
            .filter(|it| !it.is_nan());
        let (sum, count) = known.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
        sum / count
    };

    let voids = (0..count as u32).filter(|&index| values[index as usize].is_nan());
    let voids: Vec<u32> = voids.collect();
    if voids.len() == count {
        return Err(HeightFileError::OnlyVoids);
    }
    let voids = || voids.iter().map(|&index| index as usize);
    let is_on_rim = |&index: &usize| !mean_around(values, index).is_nan();
    let mut rim: VecDeque<usize> = voids().filter(is_on_rim).collect();
    while let Some(index) = rim.pop_front() {
        if values[index].is_nan() {
            values[index] = mean_around(values, index);
            rim.extend(neighbours(index).filter(|&at| values[at].is_nan()));
        }
    }
    for _ in 0..SMOOTHING_PASSES.min(SMOOTHING_VISITS / voids().len().max(1)) {
        for index in voids() {
            values[index] = mean_around(values, index);
        }
    }
    Ok(())
}
