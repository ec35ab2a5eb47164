//! Roads, from settings and way points to triangles.

mod algorithms;
mod bookkeeping;
mod draping;
mod earthworks;
mod editing;
mod edits;
mod properties;
mod queries;
mod skeleton;
mod slab;
mod solids;
mod support;
mod verges;
mod way_points;
