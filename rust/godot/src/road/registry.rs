//! What the roads and junctions of one world tell each other, with no borrow of either.

use std::collections::BTreeMap;
use std::sync::Arc;

use backroads_road::junction::{JunctionModel, Openings};
use godot::prelude::*;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{RoadChange, RoadGenerator, RoadGeneratorJunction};
use crate::support::changes::{Dirty, Revision};
use crate::support::tree::is_leaving;
use crate::world;

type Members = BTreeMap<InstanceId, Dirty<RoadChange>>;

#[derive(Default)]
struct RoadRegistryState {
    roads: Members,
    junctions: Members,
    openings: Openings<InstanceId>,
    /// Bumped when any road or junction comes, goes or changes.
    revision: Revision,
}

/// Its clones are the same registry. A node that is in no world has an empty one of its own.
#[derive(Clone, Default)]
pub struct RoadRegistry(Arc<Mutex<RoadRegistryState>>);

impl RoadRegistry {
    /// That of the world of `node`.
    pub fn of(node: &Node3D) -> Self {
        let shared = |world| world::slot::<Self>(&world).borrow().clone();
        world::of(node).map(shared).unwrap_or_default()
    }

    /// Adds a road, or with no `changes`, removes it.
    pub fn set_road(&self, road: InstanceId, changes: Option<&Dirty<RoadChange>>) {
        set_member(&mut self.0.lock().roads, road, changes);
        self.announce(road);
    }

    /// Has a junction told of every road that changes, or with no `changes`, of none.
    pub fn set_junction(&self, junction: InstanceId, changes: Option<&Dirty<RoadChange>>) {
        set_member(&mut self.0.lock().junctions, junction, changes);
    }

    /// Has the next change to any road or junction mark `reader`.
    pub fn subscribe(&self, reader: &Dirty) {
        self.0.lock().revision.subscribe(reader, ());
    }

    /// Tells the junctions and the subscribers that `road` has changed.
    pub fn announce(&self, road: InstanceId) {
        let state = self.0.lock();
        state.revision.bump();
        for changes in state.junctions.values() {
            changes.mark(RoadChange::Node(road));
        }
    }

    /// Every road that is in the tree to stay.
    pub fn roads(&self) -> Vec<Gd<RoadGenerator>> {
        staying(&self.0.lock().roads)
    }

    /// Every junction that is in the tree to stay.
    pub fn junctions(&self) -> Vec<Gd<RoadGeneratorJunction>> {
        staying(&self.0.lock().junctions)
    }

    /// It locks the registry, so bring a road up to date first.
    pub fn openings(&self) -> MappedMutexGuard<'_, Openings<InstanceId>> {
        MutexGuard::map(self.0.lock(), |state| &mut state.openings)
    }

    /// Replaces one junction's gaps, and has each road rebuilt in which they differ.
    pub fn open_gaps(&self, junction: InstanceId, model: &JunctionModel<InstanceId>) {
        let mut state = self.0.lock();
        state.revision.bump();
        for (road, wanted) in model.openings(junction) {
            if state.openings.replace(road, junction, wanted)
                && let Some(changes) = state.roads.get(&road)
            {
                changes.mark(RoadChange::Settings);
            }
        }
    }
}

fn set_member(members: &mut Members, id: InstanceId, changes: Option<&Dirty<RoadChange>>) {
    match changes {
        Some(changes) => members.insert(id, changes.clone()),
        None => members.remove(&id),
    };
}

fn staying<T: Inherits<Node>>(members: &Members) -> Vec<Gd<T>> {
    let ids = members.keys();
    ids.filter_map(|&id| Gd::try_from_instance_id(id).ok())
        .filter(|node: &Gd<T>| !is_leaving(node.upcast_ref::<Node>()))
        .collect()
}
