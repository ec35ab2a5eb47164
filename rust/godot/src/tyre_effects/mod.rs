//! Tyre smoke, dust and squeal.

mod loop_player;
mod multimesh;
mod node;
mod profile;
