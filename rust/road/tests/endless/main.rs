//! The endless road, measured on the path that is built from it.

mod following;
mod limits;
mod scenery;
mod streaming;
mod support;
