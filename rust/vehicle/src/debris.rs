//! Which loose bodies a wheel looks through.
//!
//! A physics engine cannot crush a box, so one under a wheel would be a boulder that also tumbles.
//! Debris therefore carries a wheel only while it lies low and still. The hull scatters the rest.

use glam::{DMat3, DVec3};

use crate::vehicle::Vehicle;

/// Debris is lighter than this share of the vehicle.
const HEAVIEST_SHARE: f64 = 0.05;
/// It is also smaller than a cube of this side. A ramp or a see-saw is no debris, however light.
const LARGEST_M: f64 = 1.2;
/// What a wheel climbs, in radii, and how fast that may move.
const TALLEST: f64 = 0.4;
const FASTEST_M_S: f64 = 2.0;

/// A rigid body, as its physics engine has it.
#[derive(Clone, Copy, Debug)]
pub struct LooseBody {
    /// Its mass.
    pub mass_kg: f64,
    /// Its inertia about its centre of mass, in the scene's axes. It also tells its size.
    pub inertia_kg_m2: DMat3,
    /// The speed of its centre of mass.
    pub speed_m_s: f64,
}

/// What one wheel takes for debris.
#[derive(Clone, Copy, Debug, Default)]
pub struct DebrisFilter {
    heaviest_kg: f64,
    tallest_m: f64,
    up: DVec3,
}

impl Vehicle {
    /// That of a wheel, after [`Self::plan`].
    pub fn debris_filter(&self, wheel: usize) -> DebrisFilter {
        DebrisFilter {
            heaviest_kg: HEAVIEST_SHARE * self.spec.mass.mass_kg,
            tallest_m: TALLEST * self.probes[wheel].radius_m,
            up: self.probes[wheel].up,
        }
    }
}

impl DebrisFilter {
    /// Whether the wheel looks through `body`.
    pub fn ignores(&self, body: &LooseBody) -> bool {
        // A box's side s along an axis adds m·s²/12 to its inertia about the other two.
        let inertia_m2 = body.inertia_kg_m2 * body.mass_kg.recip();
        let diagonal_m2 = 6.0 * inertia_m2.diagonal().element_sum();
        let height_m2 = diagonal_m2 - 12.0 * self.up.dot(inertia_m2 * self.up);
        body.mass_kg < self.heaviest_kg
            && diagonal_m2 < 3.0 * LARGEST_M * LARGEST_M
            && (height_m2 > self.tallest_m.powi(2) || body.speed_m_s > FASTEST_M_S)
    }
}
