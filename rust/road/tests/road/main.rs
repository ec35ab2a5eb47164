//! Roads, from settings and way points to triangles.

mod algorithms;
mod draping;
mod earthworks;
mod edits;
mod queries;
mod skeleton;
mod slab;
mod solids;
mod support;
mod verges;
mod way_points;
