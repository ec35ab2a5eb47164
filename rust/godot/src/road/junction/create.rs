//! Adds a junction wherever a road needs one.

use backroads_road::junction::{JunctionLayout, JunctionRoad, JunctionSettings};
use glam::DVec3;
use godot::prelude::*;

use super::{RoadGeneratorJunction, ties};
use crate::convert::IntoGodot;
use crate::origin;
use crate::road::{RoadGenerator, layer};
use crate::support::report;

#[godot_api(secondary)]
impl RoadGenerator {
    /// Adds a [RoadGeneratorJunction] as a child wherever this road crosses or meets others, or
    /// itself, and returns the new ones. Where there is a junction already, that takes in this
    /// road. Each lists its roads, widest first, so it stays with them as they are edited.
    #[func(gd_self)]
    pub fn create_junctions(mut this: Gd<Self>) -> Array<Gd<RoadGeneratorJunction>> {
        let mut made = Array::new();
        if !this.is_inside_tree() || !layer::takes_children(&mut this) {
            let problem = "call `create_junctions` once the road is in the scene and ready";
            report::error(&this, problem);
            return made;
        }
        let world = this.get_world_3d();
        let mut roads = ties::roads();
        roads.retain(|road| road.get_world_3d() == world);
        let as_member = |road: &Gd<Self>| road.clone().bind_mut().as_member();
        let members: Vec<_> = roads.iter().map(as_member).collect();
        let options = JunctionSettings::default();
        for place_m in as_member(&this).meetings_m(&members, options.reach_m) {
            let Some((centre_m, joined)) = plan(&roads, &members, place_m, &options) else {
                continue;
            };
            let is_here = |junction: &Gd<RoadGeneratorJunction>| {
                junction.get_world_3d() == world
                    && junction.clone().bind_mut().takes_in(&this, centre_m)
            };
            if ties::junctions().iter().any(is_here) {
                continue;
            }
            let mut junction = RoadGeneratorJunction::new_alloc();
            junction.set_name("Junction");
            junction.bind_mut().roads = joined.into_iter().map(Some).collect();
            let scene_m = centre_m - origin::position_m(&this);
            let pose = this.bind_mut().scene_pose();
            junction.set_position(pose.inverse().transform_point3(scene_m).into_godot());
            this.add_child_ex(&junction)
                .force_readable_name(true)
                .done();
            junction.set_owner(this.get_owner().as_ref());
            made.push(&junction);
        }
        made
    }
}

/// The true centre of a junction near `place_m` and its roads, the major one first. Roads that
/// merely run side by side, or end to end, have none.
fn plan(
    roads: &[Gd<RoadGenerator>],
    members: &[JunctionRoad],
    place_m: DVec3,
    options: &JunctionSettings,
) -> Option<(DVec3, Vec<Gd<RoadGenerator>>)> {
    let (roads, members): (Vec<_>, Vec<_>) = (roads.iter().cloned())
        .zip(members.iter().cloned())
        .filter(|(_, member)| member.is_near(place_m, options.reach_m))
        .unzip();
    let layout = JunctionLayout::new(&members, place_m, options).ok()?;
    let mut joined = Vec::new();
    for road in layout.arms.iter().map(|arm| &roads[arm.road]) {
        if !joined.contains(road) {
            joined.push(road.clone());
        }
    }
    Some((layout.anchor_m + layout.centre_m, joined))
}

impl RoadGeneratorJunction {
    /// Whether it lies at `centre_m`. If so, and it lists its roads, it lists `road` too.
    fn takes_in(&mut self, road: &Gd<RoadGenerator>, centre_m: DVec3) -> bool {
        self.update_model();
        let is_here = self.built.junction.as_ref().is_some_and(|junction| {
            let own_m = junction.layout.anchor_m + junction.layout.centre_m;
            (own_m - centre_m).with_y(0.0).length() < self.options.reach_m
                && (own_m.y - centre_m.y).abs() < 3.0
        });
        let (mut listed, road) = (self.listed_roads(), Some(road.clone()));
        if is_here && !listed.is_empty() && !listed.contains(&road) {
            listed.push(road);
            self.set_roads(listed.into_iter().collect());
        }
        is_here
    }
}
