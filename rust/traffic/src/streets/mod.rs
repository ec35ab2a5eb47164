//! What drivers share.

mod claims;
mod crowd;
mod network;
mod site;
mod way;

pub(crate) use claims::{Claims, Crossing};
pub(crate) use crowd::HEADROOM_M;
pub use crowd::{Body, Crowd, Hull};
pub(crate) use network::Link;
pub use network::{Network, Place};
pub use site::{JunctionSite, Mouth};
pub(crate) use way::Spot;
pub use way::{Knot, Lane, Paving, Way};

/// The caller's name for a road, a junction or a body.
pub type Key = i64;

/// The roads of one world, and everything on them.
#[derive(Debug, Default)]
pub struct Streets {
    /// The roads and how they join.
    pub network: Network,
    /// The bodies that drivers keep clear of.
    pub crowd: Crowd,
    pub(crate) claims: Claims,
}

impl Streets {
    /// Starts a tick, with where every body now is. It allocates only when there are more bodies
    /// than ever before.
    pub fn begin_tick(&mut self, bodies: impl IntoIterator<Item = Body>, dt_s: f64) {
        self.crowd.fill(bodies);
        self.claims.age(dt_s, self.crowd.len());
    }
}
