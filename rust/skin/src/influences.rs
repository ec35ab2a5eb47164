//! Which matrices move each vertex, and by how much.

use std::collections::HashMap;

use crate::Surface;

/// The slot of the matrix that leaves a vertex where it is. Those of the binds in use follow it.
pub(crate) const RIGID_SLOT: u32 = 0;

/// A mesh stores each weight rounded down to 16 bits, so eight of them can fall this short of 1.
const ROUNDING: f32 = 9.0 / 65535.0;

/// Four of a vertex's weights. Those of zero point at the rigid slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Four {
    pub slots: [u32; 4],
    pub weights: [f32; 4],
}

#[derive(Default)]
pub(crate) struct Influences {
    /// One for each vertex.
    pub first: Vec<Four>,
    /// The same, or empty when no vertex has more than four weights.
    pub second: Vec<Four>,
    /// The skin's bind for each slot after the rigid one.
    pub used_binds: Vec<u32>,
}

impl Influences {
    pub fn new(surfaces: &[Surface]) -> Self {
        let mut this = Self::default();
        let mut slots = HashMap::new();
        for surface in surfaces {
            let vertex_count = surface.positions_m.len();
            for vertex in 0..vertex_count {
                let width = surface.binds.len() / vertex_count;
                let span = vertex * width..(vertex + 1) * width;
                let (binds, weights) = (&surface.binds[span.clone()], &surface.weights[span]);
                let [first, second] = this.pack(binds, weights, &mut slots);
                this.first.push(first);
                this.second.push(second);
            }
        }
        if this.second.iter().all(|four| four.weights == [0.0; 4]) {
            this.second = Vec::new();
        }
        this
    }

    fn pack(&mut self, binds: &[u32], weights: &[f32], slots: &mut HashMap<u32, u32>) -> [Four; 2] {
        let mut fours = [Four::default(); 2];
        if binds.is_empty() {
            fours[0].slots[0] = RIGID_SLOT;
            fours[0].weights[0] = 1.0;
        }
        // Only rounding is undone. Weights that really miss 1 are drawn as they are.
        let sum: f32 = weights.iter().sum();
        let divisor = if (sum - 1.0).abs() < ROUNDING {
            sum
        } else {
            1.0
        };
        let pairs = binds.iter().zip(weights);
        for (place, (&bind, weight)) in pairs.filter(|(_, weight)| **weight != 0.0).enumerate() {
            let four = &mut fours[place / 4];
            four.weights[place % 4] = weight / divisor;
            four.slots[place % 4] = *slots.entry(bind).or_insert_with(|| {
                self.used_binds.push(bind);
                self.used_binds.len() as u32
            });
        }
        fours
    }
}
