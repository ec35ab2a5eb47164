//! Finds a road's way points, and reads those that have moved.

use std::collections::{BTreeSet, HashMap};

use backroads_road::WayPoint;
use glam::DAffine3;
use godot::prelude::*;

use super::inbox::Inbox;
use super::way_point::RoadGeneratorWayPoint;
use crate::convert::IntoCore;

/// Past this many, reading all way points again is quicker than moving each.
const MAX_MOVED: usize = 16;

/// The way points in use.
#[derive(Default)]
pub struct Roster {
    ids: Vec<InstanceId>,
    places: HashMap<InstanceId, usize>,
    /// Whether some are not the road's children, so that moving the road changes its shape.
    pub has_outsiders: bool,
    /// The first entry of the explicit list that is empty or freed.
    pub missing: Option<usize>,
}

impl Roster {
    /// Takes the way points among `candidates`, and has them post their changes to `inbox`.
    pub fn gather(
        road: &Gd<Node3D>,
        candidates: impl Iterator<Item = Variant>,
        inbox: &Inbox,
    ) -> (Self, Vec<WayPoint>) {
        let (mut roster, mut points) = (Self::default(), Vec::new());
        for (entry, candidate) in candidates.enumerate() {
            let Ok(mut node) = candidate.try_to::<Gd<RoadGeneratorWayPoint>>() else {
                roster.missing.get_or_insert(entry);
                continue;
            };
            let parent_pose = parent_pose(road, &node);
            roster.has_outsiders |= parent_pose.is_some();
            roster.places.insert(node.instance_id(), points.len());
            roster.ids.push(node.instance_id());
            let mut way_point = node.bind_mut();
            way_point.report_to(inbox, parent_pose.is_some());
            points.push(way_point.point(parent_pose.unwrap_or_default()));
        }
        (roster, points)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Gd<RoadGeneratorWayPoint>> {
        self.ids
            .iter()
            .filter_map(|&id| Gd::try_from_instance_id(id).ok())
    }

    /// Moves the way points in use to `points`, which are in `road`'s space.
    pub fn place(&self, road: &Gd<Node3D>, points: &[WayPoint]) {
        for (mut node, point) in self.nodes().zip(points) {
            let parent_pose = parent_pose(road, &node).unwrap_or_default();
            node.bind_mut().move_to(parent_pose, point);
        }
    }

    /// The place and value of each of `moved` that is in use, or `None` to gather them all again.
    pub fn read(
        &self,
        road: &Gd<Node3D>,
        moved: &BTreeSet<InstanceId>,
    ) -> Option<Vec<(usize, WayPoint)>> {
        let has_repeats = self.places.len() < self.ids.len();
        if moved.len() > MAX_MOVED || (has_repeats && !moved.is_empty()) {
            return None;
        }
        let used = moved
            .iter()
            .filter_map(|id| Some((*self.places.get(id)?, *id)));
        let points = used.map(|(place, id)| {
            let node = Gd::<RoadGeneratorWayPoint>::try_from_instance_id(id).ok()?;
            let parent_pose = parent_pose(road, &node);
            // It has just become `top_level`.
            if parent_pose.is_some() && !self.has_outsiders {
                return None;
            }
            let point = node.bind().point(parent_pose.unwrap_or_default());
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
    let lineage = std::iter::successors(Some(road.clone()), carrier);
    let road_pose = lineage.fold(DAffine3::IDENTITY, |below, node| {
        node.get_transform().into_core() * below
    });
    Some(road_pose.inverse() * pose)
}

fn carrier(node: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    let parent = node.get_parent().filter(|_| !node.is_set_as_top_level());
    parent?.try_cast().ok()
}
