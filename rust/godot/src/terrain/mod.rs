//! The terrain's node and resources.

mod cameras;
mod chunk;
mod chunk_nodes;
mod collision;
pub(crate) mod layers;
mod materials;
mod node;
mod queries;
mod settings;
mod settings_cache;

pub use backroads_terrain::UncutTerrain;
pub use backroads_terrain::earthworks::CorridorHandle;
pub use node::QuadTreeTerrain;
