//! Which matrices move each vertex, and by how much.
//!
//! Vertices that share bones are gathered into batches, so that one matrix moves many at once.

use std::collections::HashMap;

use crate::Surface;

/// The vertices in a batch.
pub(crate) const LANES: usize = 8;

/// The slot of the matrix that leaves a vertex where it is. Those of the binds in use follow it.
const RIGID_SLOT: u32 = 0;

/// Fills the last batch.
const NO_VERTEX: u32 = u32::MAX;

/// A mesh stores each weight rounded down to 16 bits, so eight of them can fall this short of 1.
const ROUNDING: f32 = 9.0 / 65535.0;

/// One matrix's hold on a batch.
pub(crate) struct Pull {
    pub slot: u32,
    pub weights: [f32; LANES],
}

pub(crate) struct Batch {
    pub vertices: [u32; LANES],
    /// Its part of [`Influences::pulls`].
    pub pulls: std::ops::Range<u32>,
}

#[derive(Default)]
pub(crate) struct Influences {
    pub batches: Vec<Batch>,
    pub pulls: Vec<Pull>,
    /// For each vertex, its batch times [`LANES`], plus its lane.
    pub places: Vec<u32>,
    /// The skin's bind for each slot after the rigid one.
    pub used_binds: Vec<u32>,
}

/// A vertex's slots in rising order, each with its weight. Those of no weight come last.
type Holds = ([u32; 8], [f32; 8]);

impl Influences {
    pub fn new(surfaces: &[Surface]) -> Self {
        let mut this = Self::default();
        let mut slots = HashMap::new();
        let mut holds = Vec::new();
        for surface in surfaces {
            let vertex_count = surface.positions_m.len();
            for vertex in 0..vertex_count {
                let width = surface.binds.len() / vertex_count;
                let span = vertex * width..(vertex + 1) * width;
                let (binds, weights) = (&surface.binds[span.clone()], &surface.weights[span]);
                holds.push(this.read(binds, weights, &mut slots));
            }
        }
        let mut order: Vec<u32> = (0..holds.len() as u32).collect();
        order.sort_by_key(|&vertex| holds[vertex as usize].0);
        this.places = vec![0; holds.len()];
        for vertices in order.chunks(LANES) {
            this.add_batch(vertices, &holds);
        }
        this
    }

    pub fn pulls_on(&self, batch: &Batch) -> &[Pull] {
        &self.pulls[batch.pulls.start as usize..batch.pulls.end as usize]
    }

    fn read(&mut self, binds: &[u32], weights: &[f32], slots: &mut HashMap<u32, u32>) -> Holds {
        let mut pairs = [(u32::MAX, 0.0); 8];
        if binds.is_empty() {
            pairs[0] = (RIGID_SLOT, 1.0);
        }
        // Only rounding is undone. Weights that really miss 1 are drawn as they are.
        let sum: f32 = weights.iter().sum();
        let divisor = if (sum - 1.0).abs() < ROUNDING {
            sum
        } else {
            1.0
        };
        let weighted = binds.iter().zip(weights).filter(|(_, it)| **it != 0.0);
        for (pair, (&bind, weight)) in pairs.iter_mut().zip(weighted) {
            let slot = slots.entry(bind).or_insert_with(|| {
                self.used_binds.push(bind);
                self.used_binds.len() as u32
            });
            *pair = (*slot, weight / divisor);
        }
        pairs.sort_by_key(|pair| pair.0);
        (pairs.map(|pair| pair.0), pairs.map(|pair| pair.1))
    }

    fn add_batch(&mut self, vertices: &[u32], holds: &[Holds]) {
        let first = self.pulls.len();
        for (lane, &vertex) in vertices.iter().enumerate() {
            self.places[vertex as usize] = (self.batches.len() * LANES + lane) as u32;
            let (slots, weights) = holds[vertex as usize];
            for (slot, weight) in slots.into_iter().zip(weights).filter(|it| it.1 != 0.0) {
                let known = self.pulls[first..].iter().position(|it| it.slot == slot);
                let index = known.map_or(self.pulls.len(), |index| first + index);
                if known.is_none() {
                    let weights = [0.0; LANES];
                    self.pulls.push(Pull { slot, weights });
                }
                self.pulls[index].weights[lane] += weight;
            }
        }
        self.batches.push(Batch {
            vertices: std::array::from_fn(|lane| *vertices.get(lane).unwrap_or(&NO_VERTEX)),
            pulls: first as u32..self.pulls.len() as u32,
        });
    }
}
