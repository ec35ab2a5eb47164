//! Continuous collision for a vehicle's hull.
//!
//! A physics engine finds a contact only once two shapes overlap, which at speed is too late. So
//! before each of its steps, a [`Lookout`] and a [`Crowd`] pick out the few hulls that may hit
//! something. Each is moved along its coming path in short steps, and what it would overlap goes
//! into a [`Crash`]. That finds the impulses with which it only just arrives: the method of
//! speculative contacts. [`Blows`] tells a new blow from a scrape.

mod blows;
mod body;
mod contact;
mod crash;
mod crowd;
mod hull;
mod lookout;
mod overlap;

pub use blows::{Blow, Blows};
pub use body::{Body, Velocity};
pub use contact::{Contact, LANDING_M, Meeting, SKIN_M, Touch};
pub use crash::Crash;
pub use crowd::{Crowd, Member};
pub use hull::{Block, Convex, Hull};
pub use lookout::{Lookout, Path};

/// The speed up to which a physics engine can be left to meet things by itself, in steps of `dt_s`.
pub fn safe_speed_m_s(dt_s: f64) -> f64 {
    /// Any deeper, and the shortest way out of a low or thin thing may be over it.
    const DEEPEST_M: f64 = 0.2;
    /// Any faster, and a rigid hull that hits a wall leaps.
    const FASTEST_M_S: f64 = 12.0;
    (DEEPEST_M / dt_s).min(FASTEST_M_S)
}
