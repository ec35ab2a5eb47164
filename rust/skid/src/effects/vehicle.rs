//! All of one vehicle's particles and tyre sounds.

use backroads_base::{Bounds, WorldPosition};
use glam::DVec3;

use super::{EffectProfile, ParticlePool, SoundMixer, TyreSound, WheelEmitter};
use crate::TyreContact;

/// The floats of one particle in an instance buffer: three rows of a transform, a colour, and its
/// seed, its age and whether it is solid.
pub const INSTANCE_FLOATS: usize = 20;
const DEFAULT_BUDGET: usize = 512;

/// An emitter for each wheel, their particles and their sound. It speaks in the scene's positions.
#[derive(Debug)]
pub struct VehicleEffects {
    /// What is in the air.
    pub particles: ParticlePool,
    /// Scales the number of new particles.
    pub amount: f64,
    /// The velocity of the air.
    pub wind_m_s: DVec3,
    /// The true position of the scene's zero.
    pub origin_m: WorldPosition,
    emitters: Vec<WheelEmitter>,
    mixer: SoundMixer,
}

impl Default for VehicleEffects {
    fn default() -> Self {
        Self {
            particles: ParticlePool::new(DEFAULT_BUDGET, 0),
            amount: 1.0,
            wind_m_s: DVec3::ZERO,
            origin_m: WorldPosition::ZERO,
            emitters: Vec::new(),
            mixer: SoundMixer::default(),
        }
    }
}

impl VehicleEffects {
    /// Takes one tick of each wheel. It allocates only for more wheels than before.
    pub fn step(
        &mut self,
        wheels: impl ExactSizeIterator<Item = Option<(TyreContact, EffectProfile)>>,
        dt_s: f64,
    ) {
        self.emitters.resize(wheels.len(), WheelEmitter::default());
        for (emitter, wheel) in self.emitters.iter_mut().zip(wheels) {
            self.mixer.add(match wheel {
                Some((mut contact, profile)) => {
                    contact.position_m += self.origin_m;
                    emitter.touch(&contact, &profile, self.amount, dt_s, &mut self.particles)
                }
                None => emitter.miss(),
            });
        }
        self.mixer.finish(dt_s);
    }

    /// What to play.
    pub fn sound(&self) -> TyreSound {
        self.mixer.sound()
    }

    /// Removes the particles, and falls silent at once.
    pub fn reset(&mut self) {
        self.mixer = SoundMixer::default();
        self.particles.clear();
        self.emitters.clear();
    }

    /// Where each particle is, oldest first.
    pub fn positions_m(&self) -> impl Iterator<Item = DVec3> {
        (self.particles.sprites(self.wind_m_s)).map(|sprite| sprite.position_m - self.origin_m)
    }

    /// Writes [`INSTANCE_FLOATS`] for each particle, and returns a box that holds them all.
    pub fn write_instances(&self, floats: &mut [f32]) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        let (slots, _) = floats.as_chunks_mut::<INSTANCE_FLOATS>();
        for (slot, sprite) in slots.iter_mut().zip(self.particles.sprites(self.wind_m_s)) {
            let position_m = sprite.position_m - self.origin_m;
            bounds.include(position_m, sprite.size_m);
            let ([x, y, z], size) = (position_m.as_vec3().to_array(), sprite.size_m as f32);
            let rows = [
                [size, 0.0, 0.0, x],
                [0.0, size, 0.0, y],
                [0.0, 0.0, size, z],
                sprite.color,
                [sprite.seed, sprite.age, sprite.is_solid.into(), 0.0],
            ];
            slot.copy_from_slice(rows.as_flattened());
        }
        bounds
    }
}
