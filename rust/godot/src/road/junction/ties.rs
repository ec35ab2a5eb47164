//! What roads and junctions tell each other, with no borrow of either.

use std::collections::BTreeMap;

use backroads_road::junction::Gap;
use glam::DAffine3;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::road::RoadGenerator;
use crate::road::inbox::Inbox;
use crate::support::tree::is_leaving;

/// A gap that a junction has opened in a road.
#[derive(Clone, Copy, PartialEq)]
pub struct Opening {
    pub junction: InstanceId,
    pub arm: usize,
    pub gap: Gap,
}

struct Ties {
    /// Those in the tree, each with its true pose when junctions were last told of it.
    roads: BTreeMap<InstanceId, (Inbox, DAffine3)>,
    junctions: BTreeMap<InstanceId, Inbox>,
    /// By road.
    openings: BTreeMap<InstanceId, Vec<Opening>>,
}

static TIES: Mutex<Ties> = Mutex::new(Ties {
    roads: BTreeMap::new(),
    junctions: BTreeMap::new(),
    openings: BTreeMap::new(),
});

impl Ties {
    fn announce(&self, road: InstanceId) {
        for inbox in self.junctions.values() {
            inbox.post_moved(road);
        }
    }
}

/// Has a junction told of every road that changes, or with no inbox, of none.
pub fn subscribe(junction: InstanceId, inbox: Option<&Inbox>) {
    let junctions = &mut TIES.lock().junctions;
    match inbox {
        Some(inbox) => junctions.insert(junction, inbox.clone()),
        None => junctions.remove(&junction),
    };
}

fn living<T: Inherits<Node>, Value>(nodes: &BTreeMap<InstanceId, Value>) -> Vec<Gd<T>> {
    let ids = nodes.keys();
    ids.filter_map(|&id| Gd::try_from_instance_id(id).ok())
        .filter(|node: &Gd<T>| !is_leaving(node.upcast_ref::<Node>()))
        .collect()
}

/// Every road that is in the tree to stay.
pub fn roads() -> Vec<Gd<RoadGenerator>> {
    living(&TIES.lock().roads)
}

/// Every junction that is in the tree to stay.
pub fn junctions() -> Vec<Gd<super::RoadGeneratorJunction>> {
    living(&TIES.lock().junctions)
}

pub fn openings(road: InstanceId) -> Vec<Opening> {
    let ties = TIES.lock();
    ties.openings.get(&road).cloned().unwrap_or_default()
}

/// Replaces one junction's gaps in one road, and has the road rebuilt if they differ.
pub fn open(road: InstanceId, junction: InstanceId, wanted: Vec<Opening>) {
    let mut ties = TIES.lock();
    let all = ties.openings.entry(road).or_default();
    let is_changed = !(all.iter().filter(|old| old.junction == junction)).eq(&wanted);
    if is_changed {
        all.retain(|old| old.junction != junction);
        all.extend(wanted);
    }
    if all.is_empty() {
        ties.openings.remove(&road);
    }
    if let Some((inbox, _)) = ties.roads.get(&road).filter(|_| is_changed) {
        inbox.post_settings();
    }
}

impl RoadGenerator {
    /// The lengths of it that junctions stand in for.
    pub(in crate::road) fn junction_gaps(&self) -> Vec<Gap> {
        let openings = openings(self.base().instance_id());
        openings.iter().map(|opening| opening.gap).collect()
    }

    /// Tells junctions of an edit, or else of a move if it was not just an origin shift.
    pub(in crate::road) fn tell_junctions(&self, is_edited: bool) {
        let road = self.base();
        if !road.is_inside_tree() {
            return;
        }
        let pose = self.built.placement.true_pose();
        let mut ties = TIES.lock();
        let known = ties.roads.get(&road.instance_id());
        if is_edited || !known.is_some_and(|(_, known)| known.abs_diff_eq(pose, 1e-7)) {
            ties.roads
                .insert(road.instance_id(), (self.inbox.clone(), pose));
            ties.announce(road.instance_id());
        }
    }

    pub(in crate::road) fn leave_junctions(&self) {
        let (road, mut ties) = (self.base().instance_id(), TIES.lock());
        ties.roads.remove(&road);
        ties.announce(road);
        // They close their gaps while it is away.
        if ties.openings.contains_key(&road) {
            self.inbox.post_settings();
        }
    }
}
