//! Continuous collision for a vehicle's hull.
//!
//! A physics engine finds a contact only once two shapes overlap, which at speed is too late. So
//! before each of its steps, a [`FreeSpaceCache`] and a [`BroadPhase`] pick out the few hulls that
//! may hit something. Each is moved along its coming path in short steps, and what it would overlap
//! goes into a [`ContactSolver`]. That finds the impulses with which it only just arrives: the
//! method of speculative contacts. [`ImpactFilter`] tells a new blow from a scrape.

mod body;
mod broad_phase;
mod contact;
mod free_space;
mod hull;
mod impact_filter;
mod overlap;
mod solver;

pub use body::CrashBody;
pub use broad_phase::{BroadPhase, BroadPhaseProxy};
pub use contact::{ContactPair, LANDING_M, Penetration, SKIN_M, SpeculativeContact};
pub use free_space::{FreeSpaceCache, HullPath};
pub use hull::{CollisionHull, ConvexShape, OrientedBox, ShapePrimitive};
pub use impact_filter::{ImpactFilter, ImpactSample};
pub use solver::ContactSolver;

/// The speed up to which a physics engine can be left to meet things by itself, in steps of `dt_s`.
pub fn safe_speed_m_s(dt_s: f64) -> f64 {
    /// Any deeper, and the shortest way out of a low or thin thing may be over it.
    const DEEPEST_M: f64 = 0.2;
    /// Any faster, and a rigid hull that hits a wall leaps.
    const FASTEST_M_S: f64 = 12.0;
    (DEEPEST_M / dt_s).min(FASTEST_M_S)
}
