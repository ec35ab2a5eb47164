//! Finds a road's way points, and reads those that have moved.

use std::collections::BTreeSet;

use backroads_road::{ShapeWarning, WayPoint, WayPointIndex};
use glam::DAffine3;
use godot::prelude::*;

use crate::convert::IntoCore;
use crate::road::RoadChange;
use crate::road::way_point::RoadGeneratorWayPoint;
use crate::support::changes::Dirty;
use crate::support::tree::{carrier, carriers};

/// The way points in use.
#[derive(Default)]
pub struct WayPointList {
    index: WayPointIndex<InstanceId>,
    /// Whether some are not the road's children, so that moving the road changes its shape.
    pub has_outsiders: bool,
    pub warnings: Vec<ShapeWarning>,
}

impl WayPointList {
    /// Takes the way points among `entries`, whose next changes mark `changes`.
    pub fn gather(
        road: &Gd<Node3D>,
        entries: impl IntoIterator<Item = Option<Gd<RoadGeneratorWayPoint>>>,
        changes: &Dirty<RoadChange>,
    ) -> (Self, Vec<WayPoint>) {
        let (mut list, mut points, road_id) = (Self::default(), Vec::new(), road.instance_id());
        for (number, entry) in entries.into_iter().enumerate() {
            let Some(mut node) = entry else {
                ShapeWarning::MissingWayPoint(number).add_to(&mut list.warnings);
                continue;
            };
            let parent_pose = parent_pose(road, &node);
            list.has_outsiders |= parent_pose.is_some();
            node.set_notify_local_transform(true);
            list.index.push(node.instance_id());
            points.push(node.bind_mut().read(road_id, parent_pose, changes));
        }
        (list, points)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Gd<RoadGeneratorWayPoint>> {
        (self.index.ids().iter()).filter_map(|&id| Gd::try_from_instance_id(id).ok())
    }

    /// Moves the way points in use to `points`, which are in `road`'s space.
    pub fn place(&self, road: &Gd<Node3D>, points: &[WayPoint]) {
        for (mut node, point) in self.nodes().zip(points) {
            let parent_pose = parent_pose(road, &node).unwrap_or_default();
            node.bind_mut().move_to(parent_pose, point);
        }
    }

    /// The place and value of each of `moved` that is in use, or `None` to gather them all again.
    pub fn read_moved(
        &self,
        road: &Gd<Node3D>,
        moved: &BTreeSet<InstanceId>,
        changes: &Dirty<RoadChange>,
    ) -> Option<Vec<(usize, WayPoint)>> {
        let points = self.index.places_of(moved)?.map(|(place, id)| {
            let mut node = Gd::<RoadGeneratorWayPoint>::try_from_instance_id(id).ok()?;
            let parent_pose = parent_pose(road, &node);
            // It has just left the road, or become `top_level`.
            if parent_pose.is_some() && !self.has_outsiders {
                return None;
            }
            let point = (node.bind_mut()).read(road.instance_id(), parent_pose, changes);
            Some((place, point))
        });
        points.collect()
    }
}

/// The pose of `node`'s parent in `road`'s space, or `None` where that is the road. It needs no
/// tree, since a way point may enter it after its road.
fn parent_pose(road: &Gd<Node3D>, node: &Gd<RoadGeneratorWayPoint>) -> Option<DAffine3> {
    let mut above = carrier(&node.clone().upcast());
    if above.as_ref() == Some(road) {
        return None;
    }
    let mut pose = DAffine3::IDENTITY;
    while let Some(ancestor) = above {
        if ancestor == *road {
            return Some(pose);
        }
        pose = ancestor.get_transform().into_core() * pose;
        above = carrier(&ancestor);
    }
    let road_pose = carriers(road.clone()).fold(DAffine3::IDENTITY, |below, node| {
        node.get_transform().into_core() * below
    });
    Some(road_pose.inverse() * pose)
}
