//! Which matrices move each vertex, and by how much.
//!
//! Vertices that share bones are gathered into batches, so that one matrix moves many at once.

use std::collections::HashMap;

use crate::MeshSurface;

/// The vertices in a batch.
pub(crate) const LANES: usize = 8;

/// The slot of the matrix that leaves a vertex where it is. Those of the binds in use follow it.
const RIGID_SLOT: u32 = 0;

/// Fills the last batch.
const NO_VERTEX: u32 = u32::MAX;

/// A mesh stores each weight rounded down to 16 bits, so eight of them can fall this short of 1.
const ROUNDING: f32 = 9.0 / 65535.0;

/// One matrix's weight on each vertex of a batch.
pub(crate) struct BoneWeights {
    pub slot: u32,
    pub weights: [f32; LANES],
}

pub(crate) struct VertexBatch {
    pub vertices: [u32; LANES],
    /// Its part of [`Influences::bones`].
    pub bones: std::ops::Range<u32>,
}

#[derive(Default)]
pub(crate) struct Influences {
    pub batches: Vec<VertexBatch>,
    pub bones: Vec<BoneWeights>,
    /// For each vertex, its batch times [`LANES`], plus its lane.
    pub places: Vec<u32>,
    /// The skin's bind for each slot after the rigid one.
    pub used_binds: Vec<u32>,
}

/// A vertex's slots in rising order, each with its weight. Those of no weight come last.
type VertexWeights = ([u32; 8], [f32; 8]);

impl Influences {
    pub fn new(surfaces: &[MeshSurface]) -> Self {
        let mut this = Self::default();
        let mut slots = HashMap::new();
        let mut vertex_weights = Vec::new();
        for surface in surfaces {
            let vertex_count = surface.positions_m.len();
            for vertex in 0..vertex_count {
                let width = surface.binds.len() / vertex_count;
                let span = vertex * width..(vertex + 1) * width;
                let (binds, weights) = (&surface.binds[span.clone()], &surface.weights[span]);
                vertex_weights.push(this.read(binds, weights, &mut slots));
            }
        }
        let mut order: Vec<u32> = (0..vertex_weights.len() as u32).collect();
        order.sort_by_key(|&vertex| vertex_weights[vertex as usize].0);
        this.places = vec![0; vertex_weights.len()];
        for vertices in order.chunks(LANES) {
            this.add_batch(vertices, &vertex_weights);
        }
        this
    }

    pub fn bones_of(&self, batch: &VertexBatch) -> &[BoneWeights] {
        &self.bones[batch.bones.start as usize..batch.bones.end as usize]
    }

    fn read(
        &mut self,
        binds: &[u32],
        weights: &[f32],
        slots: &mut HashMap<u32, u32>,
    ) -> VertexWeights {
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

    fn add_batch(&mut self, vertices: &[u32], vertex_weights: &[VertexWeights]) {
        let first = self.bones.len();
        for (lane, &vertex) in vertices.iter().enumerate() {
            self.places[vertex as usize] = (self.batches.len() * LANES + lane) as u32;
            let (slots, weights) = vertex_weights[vertex as usize];
            for (slot, weight) in slots.into_iter().zip(weights).filter(|it| it.1 != 0.0) {
                let known = self.bones[first..].iter().position(|it| it.slot == slot);
                let index = known.map_or(self.bones.len(), |index| first + index);
                if known.is_none() {
                    let weights = [0.0; LANES];
                    self.bones.push(BoneWeights { slot, weights });
                }
                self.bones[index].weights[lane] += weight;
            }
        }
        self.batches.push(VertexBatch {
            vertices: std::array::from_fn(|lane| *vertices.get(lane).unwrap_or(&NO_VERTEX)),
            bones: first as u32..self.bones.len() as u32,
        });
    }
}
