//! Light, small rigid bodies, which a real vehicle would crush.
//!
//! A physics engine cannot crush a box, so one under a wheel or wedged under a hull is a boulder that
//! also tumbles. Debris therefore carries a wheel only while it lies low and still, and pushes a
//! moving hull no harder than its own mass can.

use backroads_base::Spatial;
use glam::{DMat3, DVec3};

use crate::vehicle::Vehicle;

/// A body under this share of a vehicle's mass hardly slows it. Debris is that light.
pub const LIGHT_BODY_SHARE: f64 = 0.05;
/// It is also smaller than a cube of this side. A ramp or a see-saw is no debris, however light.
const LARGEST_M: f64 = 1.2;
/// What a wheel climbs, in radii.
const TALLEST: f64 = 0.4;
/// Slower debris can carry a wheel, and a slower hull can rest on it.
const FASTEST_M_S: f64 = 2.0;

/// A rigid body, as its physics engine has it.
#[derive(Clone, Copy, Debug)]
pub struct DynamicBody {
    /// Its mass.
    pub mass_kg: f64,
    /// Its inertia about its centre of mass, in the scene's axes. It also tells its size.
    pub inertia_kg_m2: DMat3,
    /// The speed of its centre of mass.
    pub speed_m_s: f64,
}

impl DynamicBody {
    /// The square of the diagonal of a like box. Each side s adds m·s²/12 to two of its moments.
    fn diagonal_m2(&self) -> f64 {
        6.0 * self.inertia_kg_m2.diagonal().element_sum() / self.mass_kg
    }

    fn is_debris(&self, vehicle_kg: f64) -> bool {
        self.mass_kg < LIGHT_BODY_SHARE * vehicle_kg && self.diagonal_m2() < 3.0 * LARGEST_M.powi(2)
    }
}

/// What one wheel takes for debris.
#[derive(Clone, Copy, Debug, Default)]
pub struct DebrisFilter {
    vehicle_kg: f64,
    tallest_m: f64,
    up: DVec3,
}

impl Vehicle {
    /// That of a wheel, after [`Self::plan`].
    pub fn debris_filter(&self, wheel: usize) -> DebrisFilter {
        DebrisFilter {
            vehicle_kg: self.spec.mass.mass_kg,
            tallest_m: TALLEST * self.probes[wheel].radius_m,
            up: self.probes[wheel].up,
        }
    }

    /// The velocity to go on with, if the hull touched only debris in the last step and that changed
    /// it to `velocity` by more than it could. `touched` has `None` for a body that is not loose.
    pub fn crush_debris(
        &self,
        velocity: Spatial,
        up: DVec3,
        touched: impl IntoIterator<Item = Option<DynamicBody>>,
    ) -> Option<Spatial> {
        let (mass, expected) = (&self.spec.mass, self.state.external.expected()?);
        let speed_m_s = Some(expected.linear.length()).filter(|&it| it > FASTEST_M_S)?;
        let mut heaviest_kg = 0f64;
        for body in touched {
            heaviest_kg = heaviest_kg.max(body.filter(|it| it.is_debris(mass.mass_kg))?.mass_kg);
        }
        let change = velocity - expected;
        // An elastic blow sends it off at twice the vehicle's speed.
        let most_m_s = 2.0 * speed_m_s * heaviest_kg / mass.mass_kg;
        // Only a wedge pushes up, and it does so tick after tick. A load presses down.
        if change.linear.dot(up) > 0.0 {
            let level_m_s = change.linear.reject_from_normalized(up);
            return Some(Spatial {
                linear: expected.linear + level_m_s.clamp_length_max(most_m_s),
                angular: expected.angular,
            });
        }
        let gyration_m = (mass.inertia_kg_m2.min_element() / mass.mass_kg).sqrt();
        let change_m_s = change.linear.length() + change.angular.length() * gyration_m;
        (change_m_s > most_m_s).then(|| expected + change * (most_m_s / change_m_s))
    }
}

impl DebrisFilter {
    /// Whether the wheel looks through `body`.
    pub fn ignores(&self, body: &DynamicBody) -> bool {
        let upright_m2 = self.up.dot(body.inertia_kg_m2 * self.up) / body.mass_kg;
        let height_m2 = body.diagonal_m2() - 12.0 * upright_m2;
        body.is_debris(self.vehicle_kg)
            && (height_m2 > self.tallest_m.powi(2) || body.speed_m_s > FASTEST_M_S)
    }
}
