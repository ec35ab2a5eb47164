//! Tyre smoke, dust and squeal.

mod audio;
mod multimesh;
mod node;
mod profile;
