//! Water in a height file. A survey sees its surface, so it is a sheet of equal samples with no bed.

use std::sync::OnceLock;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::HeightSamples;

/// Away from zero, a level area is taken for water only if it is one part in this many of the file.
const LEAST_PART: usize = 100;

/// What is known of a file's sheets. Only a terrain with a sea asks.
#[derive(Debug, Default)]
pub(super) struct WaterSheets {
    values: OnceLock<Vec<f32>>,
    open_values: OnceLock<Vec<f32>>,
    /// How many cells each sample is inside its sheet: 1 on the shore, and 0 in none.
    insets: OnceLock<Vec<u8>>,
}

impl HeightSamples {
    /// The values at which the file has sheets, lowest first.
    pub(crate) fn sheet_values(&self) -> &[f32] {
        self.sheets.values.get_or_init(|| {
            let mut counts = FxHashMap::<u32, usize>::default();
            for corner in self.level_cells() {
                // Adding zero turns −0 into 0.
                let value = self.values[corner] + 0.0;
                *counts.entry(value.to_bits()).or_default() += 1;
            }
            counts.retain(|&bits, count| bits == 0 || *count * LEAST_PART >= self.values.len());
            let mut values = Vec::from_iter(counts.into_keys().map(f32::from_bits));
            values.sort_by(f32::total_cmp);
            values
        })
    }

    /// Whether the sheet at `value` reaches the file's edge, as a sea does and a lake does not.
    pub(crate) fn is_sheet_open(&self, value: f32) -> bool {
        self.sheets
            .open_values
            .get_or_init(|| {
                let [columns, rows] = self.size();
                let across = (0..columns).flat_map(|at| [at, (rows - 1) * columns + at]);
                let down = (0..rows).flat_map(|at| [at * columns, (at + 1) * columns - 1]);
                let edge = across.chain(down).filter(|&at| self.insets()[at] > 0);
                let is_open = |value: &f32| edge.clone().any(|at| self.values[at] == *value);
                self.sheet_values()
                    .iter()
                    .copied()
                    .filter(is_open)
                    .collect()
            })
            .contains(&value)
    }

    /// How far a point is from the shore of the sheet at `value`, as a share of `full_cells`, and
    /// 1 at most. It is 0 on every other sample, and leaves them with no crease.
    pub(crate) fn offshore(&self, value: f32, column_and_row: DVec2, full_cells: f64) -> f64 {
        let last = DVec2::from(self.size().map(|count| (count - 1) as f64));
        let at = column_and_row.clamp(DVec2::ZERO, last);
        let cell = at.floor().min(last - 1.0);
        let (within, corner) = (at - cell, cell.y as usize * self.columns + cell.x as usize);
        let full_cells = full_cells.min(u8::MAX.into());
        let (mut wetness, mut share) = (0.0, 0.0);
        for (index, weight) in [
            (corner, (1.0 - within.x) * (1.0 - within.y)),
            (corner + 1, within.x * (1.0 - within.y)),
            (corner + self.columns, (1.0 - within.x) * within.y),
            (corner + self.columns + 1, within.x * within.y),
        ] {
            if self.values[index] == value {
                wetness += weight;
                share += weight * (f64::from(self.insets()[index]) / full_cells).min(1.0);
            }
        }
        wetness * share
    }

    /// The north-west sample of each cell whose four corners are equal.
    fn level_cells(&self) -> impl Iterator<Item = usize> {
        let ([columns, rows], values) = (self.size(), &self.values);
        let corners = (0..rows - 1).flat_map(move |row| row * columns..(row + 1) * columns - 1);
        corners.filter(move |&at| {
            [1, columns, columns + 1]
                .iter()
                .all(|by| values[at + by] == values[at])
        })
    }

    /// A city-block distance transform, along the rows and then down the columns.
    fn insets(&self) -> &[u8] {
        self.sheets.insets.get_or_init(|| {
            let ([columns, rows], values) = (self.size(), &self.values);
            let mut insets = vec![0; values.len()];
            for corner in self.level_cells() {
                for by in [0, 1, columns, columns + 1] {
                    insets[corner + by] = u8::MAX;
                }
            }
            let mut relax = |at: usize, from: usize| {
                let beside = insets[from] * u8::from(values[from] == values[at]);
                insets[at] = insets[at].min(beside.saturating_add(1));
            };
            for start in (0..rows).map(|row| row * columns) {
                (start + 1..start + columns).for_each(|at| relax(at, at - 1));
                (start..start + columns - 1)
                    .rev()
                    .for_each(|at| relax(at, at + 1));
            }
            (columns..values.len()).for_each(|at| relax(at, at - columns));
            (0..values.len() - columns)
                .rev()
                .for_each(|at| relax(at, at + columns));
            insets
        })
    }
}
