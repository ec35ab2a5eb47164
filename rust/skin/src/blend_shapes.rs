//! Blend shapes, kept as the changes that each makes.

use glam::Vec3;

use crate::influences::LANES;
use crate::kernel::BatchVectors;

/// Godot's renderers skip a shape with less weight than this.
const LEAST_WEIGHT: f32 = 0.0001;

/// What a blend shape's arrays hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlendMode {
    /// The whole mesh in that shape. Imported meshes are like this.
    Normalized,
    /// What to add to the mesh.
    Relative,
}

/// The positions or the normals of every surface, under blend shapes, laid out in batches.
pub(crate) struct BlendShapeMixer {
    rest: Vec<BatchVectors>,
    /// For each shape, the places that it changes. A face's shapes leave most of a body alone.
    changes: Vec<Vec<(u32, Vec3)>>,
    mixed: Vec<BatchVectors>,
    mixed_weights: Vec<f32>,
}

impl BlendShapeMixer {
    pub fn new(batch_count: usize) -> Self {
        Self {
            rest: vec![BatchVectors::default(); batch_count],
            changes: Vec::new(),
            mixed: vec![BatchVectors::default(); batch_count],
            mixed_weights: Vec::new(),
        }
    }

    /// `places` has one for each vertex of `rest`.
    pub fn add_surface<'a>(
        &mut self,
        places: &[u32],
        rest: &[Vec3],
        shapes: impl Iterator<Item = &'a [Vec3]>,
        mode: BlendMode,
    ) {
        for (index, shape) in shapes.enumerate() {
            if index == self.changes.len() {
                self.changes.push(Vec::new());
                self.mixed_weights.push(0.0);
            }
            let changes = shape.iter().zip(rest).map(|(&shaped, &rest)| match mode {
                BlendMode::Normalized => shaped - rest,
                BlendMode::Relative => shaped,
            });
            let changes = places.iter().copied().zip(changes);
            self.changes[index].extend(changes.filter(|(_, change)| *change != Vec3::ZERO));
        }
        for (&place, &rest) in places.iter().zip(rest) {
            add(&mut self.rest, place, rest);
            add(&mut self.mixed, place, rest);
        }
    }

    pub fn shape_count(&self) -> usize {
        self.changes.len()
    }

    /// Takes a weight for each shape, and does no work when they are those of last time.
    pub fn mix(&mut self, weights: &[f32]) -> &[BatchVectors] {
        if weights != self.mixed_weights {
            self.mixed_weights.copy_from_slice(weights);
            self.mixed.copy_from_slice(&self.rest);
            let shapes = self.changes.iter().zip(weights);
            for (changes, &weight) in shapes.filter(|(_, weight)| weight.abs() > LEAST_WEIGHT) {
                for &(place, change) in changes {
                    add(&mut self.mixed, place, change * weight);
                }
            }
        }
        &self.mixed
    }
}

fn add(batches: &mut [BatchVectors], place: u32, change: Vec3) {
    let (batch, lane) = (place as usize / LANES, place as usize % LANES);
    for (lanes, change) in batches[batch].iter_mut().zip(change.to_array()) {
        lanes[lane] += change;
    }
}
