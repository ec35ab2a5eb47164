//! Smoke puffs and stones in a fixed budget.

use backroads_base::WorldPosition;
use glam::DVec3;

use crate::ramp;

/// The air takes a puff's own speed away in about this time.
const DRAG_S: f64 = 0.45;
const RISE_M_S: f64 = 0.3;
/// A puff is born this share of its last size.
const FIRST_SIZE: f64 = 0.16;
pub(super) const GRAVITY_M_S2: f64 = 9.8;

/// A puff or a stone as it was thrown. Where it is later follows from its age alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Particle {
    pub start_m: WorldPosition,
    pub velocity_m_s: DVec3,
    pub up: DVec3,
    pub age_s: f64,
    /// The share of its own speed that the air has left it.
    pub speed_share: f64,
    pub lifetime_s: f64,
    pub size_m: f64,
    pub color: [f32; 4],
    pub seed: f32,
    pub is_solid: bool,
}

/// A particle as it is drawn now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleSprite {
    /// Its middle.
    pub position_m: WorldPosition,
    /// Its width.
    pub size_m: f64,
    /// In sRGB, with its opacity.
    pub color: [f32; 4],
    /// Its own number from 0 to 1.
    pub seed: f32,
    /// The share of its life that has passed.
    pub age: f32,
    /// Whether it is debris, and not smoke or dust.
    pub is_solid: bool,
}

/// Particles in a fixed budget. They hold true positions, so an origin shift is nothing to them.
#[derive(Debug)]
pub struct ParticlePool {
    particles: Vec<Particle>,
    budget: usize,
    pub(super) random: fastrand::Rng,
}

impl ParticlePool {
    /// Reserves all the memory that it will use.
    pub fn new(budget: usize, seed: u64) -> Self {
        Self {
            particles: Vec::with_capacity(budget),
            budget,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// The most particles that it holds.
    pub fn budget(&self) -> usize {
        self.budget
    }

    /// The number of live particles.
    pub fn count(&self) -> usize {
        self.particles.len()
    }

    /// Removes every particle.
    pub fn clear(&mut self) {
        self.particles.clear();
    }

    /// Ages the particles, and drops those that are spent.
    pub fn advance(&mut self, dt_s: f64) {
        let kept = (-dt_s / DRAG_S).exp();
        self.particles.retain_mut(|particle| {
            particle.speed_share *= kept;
            particle.age_s += dt_s;
            particle.age_s < particle.lifetime_s
        });
    }

    /// The particles in a steady wind, oldest first.
    pub fn sprites(&self, wind_m_s: DVec3) -> impl Iterator<Item = ParticleSprite> {
        (self.particles.iter()).map(move |particle| particle.sprite(wind_m_s))
    }

    /// The share of new particles that it wants. A full pool thins out, and none is cut short.
    pub(super) fn spawn_share(&self) -> f64 {
        1.0 - ramp(0.6, 1.0, self.count() as f64 / self.budget.max(1) as f64)
    }

    pub(super) fn add(&mut self, particle: Particle) {
        if self.count() < self.budget {
            self.particles.push(particle);
        }
    }

    /// A vector with each part from -1 to 1.
    pub(super) fn scatter(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| 2.0 * self.random.f64() - 1.0))
    }
}

impl Particle {
    fn sprite(&self, wind_m_s: DVec3) -> ParticleSprite {
        let (age_s, age) = (self.age_s, self.age_s / self.lifetime_s);
        let (offset_m, growth, opacity) = if self.is_solid {
            let fall_m = self.up * (0.5 * GRAVITY_M_S2 * age_s * age_s);
            (self.velocity_m_s * age_s - fall_m, 1.0, 1.0)
        } else {
            let coasted_s = DRAG_S * (1.0 - self.speed_share);
            let drift_m = (wind_m_s + self.up * RISE_M_S) * (age_s - coasted_s);
            let growth = FIRST_SIZE + (1.0 - FIRST_SIZE) * age.sqrt();
            // A puff swells upwards, since the ground is in the way.
            let swell_m = self.up * (0.2 * growth * self.size_m);
            let opacity = ramp(0.0, 0.05, age_s) * (1.0 - age) * (1.0 - age);
            let offset_m = self.velocity_m_s * coasted_s + drift_m + swell_m;
            (offset_m, growth, opacity)
        };
        let [red, green, blue, alpha] = self.color;
        ParticleSprite {
            position_m: self.start_m + offset_m,
            size_m: self.size_m * growth,
            color: [red, green, blue, alpha * opacity as f32],
            seed: self.seed,
            age: age as f32,
            is_solid: self.is_solid,
        }
    }
}
