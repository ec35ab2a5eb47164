//! Keeps a junction, and the gaps in its roads, up to date with their edits.

use std::collections::BTreeSet;
use std::rc::Rc;

use backroads_road::junction::{
    Junction, JunctionError, JunctionLayout, JunctionRoad, JunctionSettings,
};
use glam::DVec3;
use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::RoadGeneratorJunction;
use super::footing::Footing;
use super::ties::{self, Opening};
use super::tile::{Dressing, Tile};
use crate::compat::free_guard;
use crate::origin;
use crate::road::RoadGenerator;
use crate::road::piece::SURFACE_METADATA;
use crate::road::placement::Placement;
use crate::support::tree::is_leaving;
use crate::support::{report, signal};

/// The step in which the user's code may run, as a collider's `body_exited` does.
const UPDATE_NODES: i32 = 0x0B4C_0611;

/// What follows from a junction's properties and roads.
#[derive(Default)]
pub struct Built {
    /// Shared only while nodes are made, when a signal's handler may query it.
    pub junction: Option<Rc<Junction>>,
    /// The roads that it last tried to join, by the numbers that its arms know them by.
    pub roads: Vec<InstanceId>,
    pub warnings: Vec<String>,
    placement: Placement,
    /// The node's true position.
    hint_m: DVec3,
    dressing: Dressing,
    tile: Tile,
    footing: Footing,
    is_tile_stale: bool,
    is_busy: bool,
}

#[godot_api(secondary)]
impl RoadGeneratorJunction {
    /// Builds the changes so far now, with the gaps in its roads, and not at the end of the frame.
    #[func(gd_self)]
    pub fn generate(mut this: Gd<Self>) {
        let mut junction = this.bind_mut();
        junction.inbox.post_settings();
        junction.refresh();
        let roads = junction.built.roads.clone();
        // A road's build runs scripts, which may call this node or free it.
        drop(junction);
        for id in roads {
            if let Ok(mut road) = Gd::<RoadGenerator>::try_from_instance_id(id) {
                road.bind_mut().refresh();
            }
        }
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    pub fn get_setup_warnings(&mut self) -> PackedStringArray {
        self.update_model();
        self.built.warnings.iter().map(GString::from).collect()
    }
}

impl RoadGeneratorJunction {
    pub(super) fn notice(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                let id = self.base().instance_id();
                self.inbox.deliver_to(Some(id));
                ties::subscribe(id, Some(&self.inbox));
                origin::listen(&mut self.base_mut());
                self.base_mut().set_notify_transform(true);
                self.follow_transform();
                self.inbox.post_settings();
            }
            Node3DNotification::EXIT_TREE => {
                self.inbox.deliver_to(None);
                ties::subscribe(self.base().instance_id(), None);
                self.built.junction = None;
                self.built.is_tile_stale = true;
                self.built.footing.earthworks.withdraw();
                self.open_roads(Vec::new());
            }
            Node3DNotification::TRANSFORM_CHANGED
            | Node3DNotification::Unknown(origin::NOTIFICATION_SHIFTED) => self.follow_transform(),
            Node3DNotification::Unknown(UPDATE_NODES) => self.update_nodes(),
            _ => {}
        }
    }

    /// Builds a frame's edits.
    pub(in crate::road) fn refresh(&mut self) {
        self.update_model();
        if self.built.is_busy || !self.base().is_inside_tree() {
            return;
        }
        let is_stale = self.built.is_tile_stale;
        // Inside `Object.call`, Godot refuses a script's `free()` with an error.
        free_guard::open(self).call("notification", vslice![UPDATE_NODES]);
        if is_stale {
            signal::emit_later(&self.base(), "generated", &[]);
        }
    }

    fn follow_transform(&mut self) {
        let node = self.base().clone();
        if !node.is_inside_tree() || !self.built.placement.follow(&node) {
            return;
        }
        let origin_m = origin::position_m(&node);
        self.built.tile.follow(origin_m);
        self.built.footing.follow(origin_m);
        let hint_m = origin_m + self.built.placement.pose.translation;
        if !hint_m.abs_diff_eq(self.built.hint_m, 1e-6) {
            self.built.hint_m = hint_m;
            self.inbox.post_settings();
        }
    }

    /// Catches up with every edit so far, but for the nodes.
    pub(super) fn update_model(&mut self) {
        if self.built.is_busy || !self.base().is_inside_tree() {
            return;
        }
        self.follow_transform();
        // A road tells of an edit only once it has read it.
        for mut road in self.built_roads() {
            road.bind_mut().scene_pose();
            road.bind_mut().model();
        }
        let mail = self.inbox.take();
        if !mail.has_settings && !self.minds(&mail.moved) {
            return;
        }
        let mut warnings = Vec::new();
        let (roads, members): (Vec<_>, Vec<_>) = self.gather(&mut warnings).into_iter().unzip();
        if !self.built.hint_m.is_finite() {
            warnings.push("Its position is not finite. Put it where its roads meet.".into());
            self.take_down();
        } else if let Err(fault) = self.join(&members) {
            warnings.push(fault.describe(|road| format!("\"{}\"", roads[road].get_name())));
            self.take_down();
        }
        let dressing = Dressing {
            finishes: roads.iter().map(|road| road.bind().finish()).collect(),
            material: self.material.clone(),
            surface: self.surface_label(),
        };
        self.built.is_tile_stale |=
            self.built.junction.is_some() && dressing != self.built.dressing;
        self.built.dressing = dressing;
        self.open_roads(roads.iter().map(Gd::instance_id).collect());
        warnings.extend(self.overlap_warning());
        self.show_warnings(warnings);
    }

    fn built_roads(&self) -> Vec<Gd<RoadGenerator>> {
        let ids = self.built.roads.iter();
        ids.filter_map(|&id| Gd::try_from_instance_id(id).ok())
            .collect()
    }

    /// The list's entries. A typed list would panic on a road that has been freed.
    pub(super) fn listed_roads(&self) -> Vec<Option<Gd<RoadGenerator>>> {
        let entries = self.roads.to_godot();
        let roads = entries.iter_shared().map(|entry| entry.try_to().ok());
        roads.collect()
    }

    /// Whether any of the roads that have changed is, or could become, one of its own.
    fn minds(&self, changed: &BTreeSet<InstanceId>) -> bool {
        let mut roads = (changed.iter()).filter_map(|&id| Gd::try_from_instance_id(id).ok());
        let is_wanted = |road: Gd<RoadGenerator>| match self.roads.is_empty() {
            true => self.member_near(road).is_some(),
            false => self.listed_roads().contains(&Some(road)),
        };
        self.built.roads.iter().any(|id| changed.contains(id)) || roads.any(is_wanted)
    }

    fn shares_world(&self, road: &Gd<RoadGenerator>) -> bool {
        road.is_inside_tree() && road.get_world_3d() == self.base().get_world_3d()
    }

    fn member_near(
        &self,
        mut road: Gd<RoadGenerator>,
    ) -> Option<(Gd<RoadGenerator>, JunctionRoad)> {
        let member = (self.shares_world(&road) && !is_leaving(&self.base()))
            .then(|| road.bind_mut().as_member())?;
        let is_near = member.is_near(self.built.hint_m, self.options.reach_m);
        is_near.then_some((road, member))
    }

    fn gather(&self, warnings: &mut Vec<String>) -> Vec<(Gd<RoadGenerator>, JunctionRoad)> {
        if self.roads.is_empty() {
            let roads = ties::roads().into_iter();
            let mut found: Vec<_> = roads.filter_map(|road| self.member_near(road)).collect();
            // In the tree's order, so that a saved scene always has the same major road.
            found.sort_by(|(one, _), (other, _)| {
                (one.is_greater_than(other)).cmp(&other.is_greater_than(one))
            });
            return found;
        }
        let mut found: Vec<(Gd<RoadGenerator>, JunctionRoad)> = Vec::new();
        for (entry, road) in self.listed_roads().into_iter().enumerate() {
            match road.filter(|road| self.shares_world(road)) {
                Some(road) if found.iter().any(|(known, _)| *known == road) => {}
                Some(mut road) => {
                    let member = road.bind_mut().as_member();
                    found.push((road, member));
                }
                None if warnings.is_empty() => warnings.push(format!(
                    "Entry {entry} of `roads` is empty, was freed or is not in the scene. Fill or \
                     remove it."
                )),
                None => {}
            }
        }
        found
    }

    fn join(&mut self, members: &[JunctionRoad]) -> Result<(), JunctionError> {
        let options = JunctionSettings {
            favours_widest: self.roads.is_empty(),
            ..self.options
        };
        let layout = JunctionLayout::new(members, self.built.hint_m, &options)?;
        match &mut self.built.junction {
            Some(junction) if junction.layout.matches(&layout) => {
                let junction = Rc::get_mut(junction).expect("it is shared only while busy");
                junction.renumber(&layout);
            }
            junction => {
                *junction = Some(Rc::new(layout.build()?));
                self.built.is_tile_stale = true;
            }
        }
        Ok(())
    }

    fn take_down(&mut self) {
        self.built.is_tile_stale |= self.built.junction.take().is_some();
    }

    fn surface_label(&self) -> Option<Variant> {
        match self.base().has_meta(SURFACE_METADATA) {
            true => Some(self.base().get_meta(SURFACE_METADATA)),
            false => (!self.surface.is_empty()).then(|| self.surface.to_variant()),
        }
    }

    /// Opens its gaps in `roads`, and closes those in any road that it had before.
    fn open_roads(&mut self, roads: Vec<InstanceId>) {
        let junction = self.base().instance_id();
        let old = std::mem::replace(&mut self.built.roads, roads);
        for &road in old.iter().chain(&self.built.roads) {
            let arms = self.arms().iter().enumerate();
            let own = arms.filter(|(_, arm)| self.built.roads[arm.road] == road);
            let openings = own.map(|(arm, own)| Opening {
                junction,
                arm,
                gap: own.gap,
            });
            ties::open(road, junction, openings.collect());
        }
    }

    fn overlap_warning(&self) -> Option<String> {
        let own_id = self.base().instance_id();
        let other = self.built_roads().into_iter().find_map(|mut road| {
            let openings = ties::openings(road.instance_id());
            let (own, others): (Vec<_>, Vec<_>) =
                openings.iter().partition(|all| all.junction == own_id);
            let mut road = road.bind_mut();
            let path = road.model().path();
            let clashes = |other: &&&Opening| {
                (own.iter()).any(|own: &&Opening| own.gap.overlaps(&other.gap, path))
            };
            others.iter().find(clashes).map(|other| other.junction)
        })?;
        Some(format!(
            "It overlaps the junction \"{}\". Move them apart, lower `corner_radius`, or have one \
             junction with a greater `reach` join all of the roads.",
            Gd::<Node>::try_from_instance_id(other).ok()?.get_name()
        ))
    }

    fn show_warnings(&mut self, warnings: Vec<String>) {
        if is_leaving(&self.base()) {
            return;
        }
        let shown = std::mem::replace(&mut self.built.warnings, warnings);
        let warnings = &self.built.warnings;
        if !Engine::singleton().is_editor_hint() {
            for warning in warnings.iter().filter(|new| !shown.contains(new)) {
                report::warning(&self.to_gd(), warning);
            }
        } else if *warnings != shown {
            self.base_mut().update_configuration_warnings();
        }
    }

    fn update_nodes(&mut self) {
        let (built, inbox) = (&mut self.built, self.inbox.clone());
        let (junction, dressing) = (built.junction.clone(), std::mem::take(&mut built.dressing));
        let mut tile = std::mem::take(&mut built.tile);
        let mut footing = std::mem::take(&mut built.footing);
        let is_stale = std::mem::take(&mut built.is_tile_stale);
        built.is_busy = true;
        let mut node = self.base_mut();
        if is_stale {
            let new = junction.as_ref().map(|it| Tile::new(it, &dressing));
            std::mem::replace(&mut tile, new.unwrap_or_default()).discard();
            tile.attach(&mut node);
            footing.earthworks.outdate();
            node.update_gizmos();
        }
        footing.update(&mut node, junction.as_deref(), &dressing, &inbox);
        if !node.is_inside_tree() {
            footing.earthworks.withdraw();
        }
        drop(node);
        let built = &mut self.built;
        (built.tile, built.footing, built.dressing) = (tile, footing, dressing);
        built.is_busy = false;
    }
}
