//! The floating origin's rules: when to shift, what moves, and how positions stay exact.
//!
//! A *scene* position is a node's 32-bit global position. A *true* position is that plus the
//! origin. The engine's nodes appear here only as ids, and their tree as a [`Scene`].

mod detached;
mod far_players;
mod keys;
mod late_maps;
mod local_moves;
mod node_kind;
mod node_map;
mod placements;
mod precision;
mod rechecks;
mod scene;
mod shift;
mod teleport;
mod tweens;

pub use detached::{
    CarriedNode, DetachedBranch, DetachedNodes, LoosePosition, ReentryVerdict, TreeExit,
};
pub use far_players::{PlayerChecks, PlayerProblem, PlayerVehicle, Players};
pub use keys::PositionProperty;
pub use late_maps::{LateMap, LateMaps};
pub use local_moves::LocalMoves;
pub use node_kind::{KindFilter, NodeKind};
pub use node_map::NodeMap;
pub use placements::Placements;
pub use precision::{PARENT_DISTANCE_M, PrecisionCheck};
pub use rechecks::{Rechecks, StepCount};
pub use scene::{NodeFacts, Scene, ShiftRole, Standing};
pub use shift::{OriginChange, ShiftRule, checked_position, stored_position, wrapped_origin_m};
pub use teleport::{Teleport, TeleportPlanner};
pub use tweens::TweenSuspects;

/// A node's identity.
pub trait NodeId: Copy + Eq + std::hash::Hash {}

impl<T: Copy + Eq + std::hash::Hash> NodeId for T {}
