//! The floating origin's rules, on made-up scenes.

mod detached;
mod follow_ups;
mod positions;
mod roles;
mod teleports;
mod tree;
mod warnings;

use glam::DVec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A point within `reach_m` on each axis.
fn point(reach_m: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach_m..reach_m).prop_map(DVec3::from_array)
}

/// What a node's 32 bits keep of a position.
fn rounded(position_m: DVec3) -> DVec3 {
    position_m.as_vec3().as_dvec3()
}
