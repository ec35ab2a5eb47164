//! Drivers, traffic, and putting a car back on the road.

mod bodies;
mod driven_vehicle;
mod driver;
mod junctions;
mod map;
mod node;
mod placement;
mod pool;
mod roads;
mod visibility;
