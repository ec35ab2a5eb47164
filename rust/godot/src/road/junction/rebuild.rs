//! Keeps a junction, and the gaps in its roads, up to date with their edits.

use backroads_base::WorldPosition;
use backroads_road::junction::JunctionSettings;
use godot::classes::notify::Node3DNotification;

use super::RoadGeneratorJunction;
use super::generated_nodes::JunctionStyle;
use crate::road::registry::RoadRegistry;
use crate::road::{RoadChange, RoadGenerator, output};
use crate::support::prelude::*;
use crate::world;

impl Lifecycle for RoadGeneratorJunction {
    /// It works at the end of a frame that has edits.
    const SCHEDULE: Schedule = schedule::FRAMES;
    const RUNS_IN_EDITOR: bool = true;
    const FOLLOWS_ORIGIN: bool = true;

    fn update_warnings(node: &mut Gd<Self>) {
        node.bind_mut().update_model();
    }

    fn warnings(&self) -> Vec<String> {
        self.join_warnings.clone()
    }

    fn on_enter(&mut self) {
        self.changes.deliver_to(self, Self::refresh);
        self.base_mut().set_process_internal(false);
        self.base_mut().set_notify_transform(true);
        self.follow_transform();
        self.settings_changed();
    }

    fn on_exit(&mut self) {
        self.changes.stop_delivery();
        (self.nodes.iter_mut()).for_each(|nodes| nodes.earthworks.withdraw());
    }

    fn on_shift(&mut self) {
        self.follow_transform();
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                let registry = RoadRegistry::of(&self.base());
                registry.set_junction(self.base().instance_id(), Some(&self.changes));
                self.registry = registry;
                self.settings_changed();
            }
            Node3DNotification::EXIT_WORLD => {
                let id = self.base().instance_id();
                self.model.clear();
                self.registry.open_gaps(id, &self.model);
                std::mem::take(&mut self.registry).set_junction(id, None);
            }
            Node3DNotification::TRANSFORM_CHANGED => self.follow_transform(),
            _ => {}
        }
    }
}

#[godot_api(secondary)]
impl RoadGeneratorJunction {
    /// Builds the changes so far now, with the gaps in its roads, and not at the end of the frame.
    #[func(gd_self)]
    pub fn generate(mut this: Gd<Self>) {
        let mut junction = this.bind_mut();
        junction.settings_changed();
        junction.refresh();
        let roads = junction.model.roads().to_vec();
        // A road's build runs scripts, which may call this node or free it.
        drop(junction);
        living(&roads).for_each(|mut road| road.bind_mut().refresh());
    }
}

impl RoadGeneratorJunction {
    /// Whether it lies at `centre_m`. If so, and it lists its roads, it lists `road` too.
    pub(super) fn takes_in(&mut self, road: &Gd<RoadGenerator>, centre_m: WorldPosition) -> bool {
        self.update_model();
        let is_here = self.model.is_at(centre_m, self.settings.reach_m);
        let (mut listed, road) = (self.roads.living(), Some(road.clone()));
        if is_here && !listed.is_empty() && !listed.contains(&road) {
            listed.push(road);
            self.set_roads(listed.into_iter().collect());
        }
        is_here
    }

    /// Catches up with every edit so far, but for the nodes.
    pub(super) fn update_model(&mut self) {
        if self.nodes.is_none() || !self.base().is_inside_tree() {
            return;
        }
        self.follow_transform();
        // A road tells of an edit only once it has read it.
        for mut road in living(self.model.roads()) {
            road.bind_mut().scene_pose();
            road.bind_mut().model();
        }
        if !self.changes.take().into_iter().any(|it| self.minds(it)) {
            return;
        }
        let (mut roads, missing) = self.find_roads();
        let ids = roads.iter().map(Gd::instance_id).collect();
        let read = Vec::from_iter(roads.iter_mut().map(|it| it.bind_mut().for_junction()));
        let settings = JunctionSettings {
            favours_widest: self.roads.is_empty(),
            ..self.settings
        };
        let error = self.model.join(ids, &read, self.hint_m(), &settings).err();
        let own_surface = || (!self.surface.is_empty()).then(|| self.surface.to_variant());
        let surface = output::custom_surface(&self.base()).or_else(own_surface);
        self.style = JunctionStyle {
            roads: roads.iter().map(|it| it.bind().output_settings()).collect(),
            material: self.material.clone(),
            surface,
        };
        (self.registry).open_gaps(self.base().instance_id(), &self.model);
        if !tree::is_leaving(&self.base()) {
            let error = error.map(|it| it.describe(|at| format!("\"{}\"", roads[at].get_name())));
            let found = [missing, error, self.overlap_warning()];
            self.join_warnings = found.into_iter().flatten().collect();
            self.show_warnings("join", &self.join_warnings);
        }
    }

    /// Builds a frame's edits.
    fn refresh(&mut self) {
        self.update_model();
        if self.nodes.is_some() && self.base().is_inside_tree() {
            self.run_locked(Self::update_nodes);
        }
    }

    fn update_nodes(&mut self) {
        let Some(mut nodes) = self.nodes.take() else {
            return;
        };
        let (junction, changes) = (self.model.junction().cloned(), self.changes.clone());
        let (revision, style) = &nodes.made_from;
        let is_stale =
            *revision != self.model.revision() || junction.is_some() && *style != self.style;
        if is_stale {
            nodes.made_from = (self.model.revision(), self.style.clone());
        }
        self.with_user_code(|node| {
            if is_stale {
                nodes.rebuild(junction.as_deref(), node);
                node.update_gizmos();
                signal::emit_later(node, "generated", &[]);
            }
            nodes.update_earthworks(junction.as_deref(), node, &changes);
            if !node.is_inside_tree() {
                nodes.earthworks.withdraw();
            }
        });
        self.nodes = Some(nodes);
    }

    fn follow_transform(&mut self) {
        let node = self.base().clone();
        if !node.is_inside_tree() || !output::follow(&mut self.pose, &node) {
            return;
        }
        (self.nodes.iter_mut()).for_each(|nodes| nodes.place(world::origin_m(&node)));
        if self.pose.take_move() {
            self.settings_changed();
        }
    }

    /// Whether `change` is to itself, or to a road that is or could become one of its own.
    fn minds(&self, change: RoadChange) -> bool {
        let RoadChange::Node(id) = change else {
            return change != RoadChange::Ground;
        };
        self.model.roads().contains(&id)
            || living(&[id]).any(|mut road| match self.roads.is_empty() {
                true => self.is_near(&mut road),
                false => self.roads.living().contains(&Some(road)),
            })
    }

    fn hint_m(&self) -> WorldPosition {
        self.pose.true_pose().translation
    }

    fn is_near(&self, road: &mut Gd<RoadGenerator>) -> bool {
        world::of(road) == world::of(&self.base())
            && !tree::is_leaving(&self.base())
            && (road.bind_mut().for_junction()).is_near(self.hint_m(), self.settings.reach_m)
    }

    /// The roads to join, and a warning if the list lacks one.
    fn find_roads(&self) -> (Vec<Gd<RoadGenerator>>, Option<String>) {
        if self.roads.is_empty() {
            let mut roads = self.registry.roads();
            roads.retain_mut(|road| self.is_near(road));
            // In the tree's order, so that a saved scene always has the same major road.
            roads.sort_by(|one, other| one.is_greater_than(other).cmp(&other.is_greater_than(one)));
            return (roads, None);
        }
        let (mut roads, mut missing) = (Vec::new(), None);
        for (entry, road) in self.roads.living().into_iter().enumerate() {
            match road.filter(|road| world::of(road) == world::of(&self.base())) {
                Some(road) if roads.contains(&road) => {}
                Some(road) => roads.push(road),
                None => missing = missing.or(Some(format!(
                    "Entry {entry} of `roads` is empty, was freed or is not in the scene. Fill or \
                     remove it."
                ))),
            }
        }
        (roads, missing)
    }

    fn overlap_warning(&self) -> Option<String> {
        let other = living(self.model.roads()).find_map(|mut road| {
            let (road_id, mut road) = (road.instance_id(), road.bind_mut());
            let path = road.model().path();
            (self.registry.openings()).overlap(road_id, path, self.base().instance_id())
        })?;
        Some(format!(
            "It overlaps the junction \"{}\". Move them apart, lower `corner_radius`, or have one \
             junction with a greater `reach` join all of the roads.",
            Gd::<Node>::try_from_instance_id(other).ok()?.get_name()
        ))
    }
}

/// Each is looked up as it is reached, so that a script may free any meanwhile.
fn living(ids: &[InstanceId]) -> impl Iterator<Item = Gd<RoadGenerator>> {
    (ids.iter()).filter_map(|&id| Gd::try_from_instance_id(id).ok())
}
