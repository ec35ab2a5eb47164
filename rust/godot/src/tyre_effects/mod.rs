//! Tyre smoke, dust and squeal.

mod node;
mod profile;
mod speaker;
mod sprites;
