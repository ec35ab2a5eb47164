//! Adds a junction wherever a road needs one.

use backroads_road::junction::sites;
use godot::prelude::*;

use super::RoadGeneratorJunction;
use crate::convert::IntoGodot;
use crate::road::RoadGenerator;
use crate::road::registry::RoadRegistry;
use crate::world;

/// Returns the new ones, which are children of `road`. That must be ready to take them.
pub fn create_along(mut road: Gd<RoadGenerator>) -> Array<Gd<RoadGeneratorJunction>> {
    let registry = RoadRegistry::of(&road);
    let roads = registry.roads();
    let read = |road: &Gd<RoadGenerator>| road.clone().bind_mut().for_junction();
    let mut made = Array::new();
    for (centre_m, joined) in sites(&read(&road), &Vec::from_iter(roads.iter().map(read))) {
        let mut known = registry.junctions().into_iter();
        if known.any(|mut junction| junction.bind_mut().takes_in(&road, centre_m)) {
            continue;
        }
        let mut junction = RoadGeneratorJunction::new_alloc();
        junction.set_name("Junction");
        junction.bind_mut().roads = joined.iter().map(|&at| Some(roads[at].clone())).collect();
        let scene_m = centre_m - world::origin_m(&road);
        let pose = road.bind_mut().scene_pose();
        junction.set_position(pose.inverse().transform_point3(scene_m).into_godot());
        (road.add_child_ex(&junction).force_readable_name(true)).done();
        junction.set_owner(road.get_owner().as_ref());
        made.push(&junction);
    }
    made
}
