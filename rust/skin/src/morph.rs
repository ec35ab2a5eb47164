//! Blend shapes, kept as the changes that each makes.

use glam::Vec3;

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

/// The positions or the normals of every surface, under blend shapes.
#[derive(Default)]
pub(crate) struct Morph {
    rest: Vec<Vec3>,
    /// For each shape, the vertices that it changes. A face's shapes leave most of a body alone.
    changes: Vec<Vec<(u32, Vec3)>>,
    mixed: Vec<Vec3>,
    mixed_weights: Vec<f32>,
}

impl Morph {
    pub fn add_surface<'a>(
        &mut self,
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
            let changes = (self.rest.len() as u32..).zip(changes);
            self.changes[index].extend(changes.filter(|(_, change)| *change != Vec3::ZERO));
        }
        self.rest.extend(rest);
        self.mixed.extend(rest);
    }

    pub fn shape_count(&self) -> usize {
        self.changes.len()
    }

    /// Takes a weight for each shape, and does no work when they are those of last time.
    pub fn mix(&mut self, weights: &[f32]) -> &[Vec3] {
        if weights != self.mixed_weights {
            self.mixed_weights.copy_from_slice(weights);
            self.mixed.copy_from_slice(&self.rest);
            let shapes = self.changes.iter().zip(weights);
            for (changes, &weight) in shapes.filter(|(_, weight)| weight.abs() > LEAST_WEIGHT) {
                for &(vertex, change) in changes {
                    self.mixed[vertex as usize] += change * weight;
                }
            }
        }
        &self.mixed
    }
}
