//! Brings a road's model, meshes and colliders up to date with its edits.

use std::collections::BTreeSet;
use std::rc::Rc;

use backroads_road::endless::ExcerptUpdate;
use backroads_road::{
    Algorithm, BuildScope, BuildStage, Road, RoadStyle, ShapeWarning, WayPointOptions,
};
use godot::classes::Input;
use godot::classes::notify::Node3DNotification;
use godot::global::MouseButton;
use godot::init::is_editor_hint;

use super::RoadGenerator;
use super::custom_script::{MAX_SUB_MESHES, ScriptCall};
use super::generated_nodes::RoadNodes;
use super::way_point_list::WayPointList;
use crate::compat::physics_thread;
use crate::road::RoadChange;
use crate::road::materials::RoadMaterials;
use crate::road::output::{self, OutputParent};
use crate::road::registry::RoadRegistry;
use crate::road::way_point::RoadGeneratorWayPoint;
use crate::support::generated::AnchorSpace;
use crate::support::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BuildPhase {
    #[default]
    Idle,
    /// `generate` was called while the road's children were getting ready.
    WaitingForReady,
    /// The user's code may be running inside an update, and cannot start another.
    Building,
}

impl Lifecycle for RoadGenerator {
    /// It has frames only while a part of its build is put off.
    const SCHEDULE: Schedule = schedule::FRAMES;
    const RUNS_IN_EDITOR: bool = true;
    const FOLLOWS_ORIGIN: bool = true;

    fn warnings(&self) -> Vec<String> {
        self.build_warnings.clone()
    }

    fn on_enter(&mut self) {
        self.changes.deliver_to(self, Self::refresh);
        physics_thread::wait_at_quit(&self.base());
        self.base_mut().set_notify_transform(true);
        self.follow_transform();
        self.update_model_by_script();
        self.build_now();
    }

    fn on_exit(&mut self) {
        self.changes.stop_delivery();
        self.nodes.earthworks.withdraw();
    }

    fn on_frame(&mut self) {
        let is_dragging = Input::singleton().is_mouse_button_pressed(MouseButton::LEFT);
        let dt_s = self.base().get_process_delta_time();
        if self.schedule.wait(dt_s, is_dragging) {
            self.update_model_by_script();
            self.build_now();
        }
    }

    fn on_shift(&mut self) {
        self.follow_transform();
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        match (what, self.phase) {
            (Node3DNotification::ENTER_WORLD, _) => self.change_world(true),
            (Node3DNotification::EXIT_WORLD, _) => self.change_world(false),
            (Node3DNotification::TRANSFORM_CHANGED, _) => self.follow_transform(),
            (Node3DNotification::READY, BuildPhase::WaitingForReady) => {
                self.phase = BuildPhase::Idle;
                self.generate();
            }
            // Those are its own generated nodes.
            (Node3DNotification::CHILD_ORDER_CHANGED, BuildPhase::Building) => {}
            (Node3DNotification::CHILD_ORDER_CHANGED, _) => self.way_point_list_changed(),
            _ => {}
        }
    }
}

#[godot_api(secondary)]
impl RoadGenerator {
    /// Builds the changes so far now, and not at the end of the frame. With none, it builds
    /// everything again. [member custom_script] always runs again. A road that is still entering
    /// the tree, as in a child's `_ready`, builds once it is ready.
    #[func]
    pub fn generate(&mut self) {
        if self.phase == BuildPhase::Building {
            return;
        } else if tree::is_setting_up(&self.base()) {
            self.phase = BuildPhase::WaitingForReady;
            return;
        }
        if self.script.last_call.take().is_some() {
            self.settings_changed();
        }
        self.update_model_by_script();
        let (model, output) = (&self.model, self.output_settings());
        if self.nodes.are_meshes_current(model, &output)
            && self.nodes.are_bodies_current(model, &output)
        {
            self.nodes.outdate();
        }
        self.build_now();
    }
}

/// The model.
impl RoadGenerator {
    /// Has the road follow a part of an endless road, or with `None`, its own path again. A game
    /// builds it before the physics step, and not at the end of the frame.
    pub fn set_excerpt(&mut self, update: Option<ExcerptUpdate>) {
        let Some(ExcerptUpdate { points, stage }) = update else {
            (self.excerpt, self.schedule.stage) = (None, BuildStage::Rest);
            self.settings_changed();
            return self.way_point_list_changed();
        };
        if let Some(points) = points {
            if self.excerpt.replace(points).is_none() {
                self.settings_changed();
            }
            self.way_point_list_changed();
        }
        if is_editor_hint() {
            return;
        }
        self.schedule.stage = stage;
        match stage {
            _ if tree::is_setting_up(&self.base()) => {}
            BuildStage::Meshes | BuildStage::Rest => self.refresh(),
            _ => _ = self.update_nodes(BuildScope::Earthworks),
        }
    }

    fn change_world(&mut self, is_inside: bool) {
        let id = self.base().instance_id();
        let registry = is_inside.then(|| RoadRegistry::of(&self.base()));
        let left = std::mem::replace(&mut self.registry, registry.unwrap_or_default());
        let registry = if is_inside { &self.registry } else { &left };
        registry.set_road(id, is_inside.then_some(&self.changes));
        // It has its junctions' gaps only while it is in their world.
        if !registry.openings().of(id).is_empty() {
            self.settings_changed();
        }
    }

    pub(super) fn follow_transform(&mut self) {
        let road = self.base().clone();
        if !output::follow(&mut self.pose, &road) {
            return;
        }
        self.nodes.place(self.pose.scene_pose());
        if self.way_point_list.has_outsiders {
            self.way_point_list_changed();
        } else if !self.nodes.earthworks.plan.is_empty() {
            self.changes.wake();
        }
        if self.pose.take_move() {
            self.registry.announce(road.instance_id());
        }
    }

    pub(super) fn update_model(&mut self) {
        if self.phase == BuildPhase::Building || !self.changes.is_marked() {
            return;
        }
        let (road, changes) = (self.base().clone(), self.changes.take());
        if changes.iter().any(|&change| change != RoadChange::Ground) {
            self.registry.announce(road.instance_id());
        }
        if changes.contains(&RoadChange::Settings) {
            self.read_settings();
        }
        let moved = BTreeSet::from_iter(changes.iter().filter_map(|change| match change {
            RoadChange::Node(way_point) => Some(*way_point),
            _ => None,
        }));
        if !changes.contains(&RoadChange::WayPointList)
            && let Some(moved) = self.way_point_list.read_moved(&road, &moved, &self.changes)
        {
            for (index, point) in moved {
                self.model_mut().move_way_point(index, point);
            }
        } else {
            self.read_way_points();
        }
    }

    /// Also runs `custom_script`, if that is due.
    pub(super) fn update_model_by_script(&mut self) {
        self.update_model();
        if self.phase == BuildPhase::Building || !std::mem::take(&mut self.script.is_due) {
            return;
        }
        let call = ScriptCall::new(self.custom_script.clone(), &self.variables);
        if self.script.last_call.as_ref() != Some(&call) {
            self.run_locked(|road| {
                let result = road.while_building(|| call.run());
                road.script.last_call = Some(call);
                road.script.fault = result.map(|it| road.model_mut().set_sub_meshes(it)).err();
            });
        }
    }

    fn model_mut(&mut self) -> &mut Road {
        Rc::get_mut(&mut self.model).expect("it is shared only while building")
    }

    fn read_settings(&mut self) {
        let mut settings = self.values().shape.clone();
        if self.excerpt.is_some() {
            settings.suit_to_excerpt();
        }
        let mut custom_materials = Vec::new();
        self.script.is_due = settings.algorithm == Algorithm::CustomScript;
        if self.script.is_due {
            custom_materials = self.custom_materials.iter_shared().collect();
        } else if settings.algorithm == Algorithm::CustomVertices {
            let groups = self.vertex_groups.iter_shared().take(MAX_SUB_MESHES);
            let read = groups.map(|group| group.map(|group| group.bind().read(&self.changes)));
            (settings.groups, custom_materials) = read.map(Option::unwrap_or_default).unzip();
        }
        let style = RoadStyle::new(self.values(), custom_materials);
        if style != self.materials.style {
            self.materials = Rc::new(RoadMaterials::new(style));
        }
        let gaps = self.registry.openings().gaps(self.base().instance_id());
        let model = self.model_mut();
        model.set_settings(settings).expect("the setters check");
        model.set_gaps(gaps);
    }

    fn read_way_points(&mut self) {
        if let Some(points) = self.excerpt.clone() {
            self.way_point_list = WayPointList::default();
            return self.model_mut().set_excerpt(points);
        }
        let road = self.base().clone();
        let children = || tree::children_of::<RoadGeneratorWayPoint>(&road);
        let entries = match self.auto_collect {
            true => children().into_iter().map(Some).collect(),
            false => self.way_points.living(),
        };
        let (mut list, points) = WayPointList::gather(&road, entries, &self.changes);
        // A script may well add its way points first, so only the editor says so.
        if points.is_empty() && is_editor_hint() && !children().is_empty() {
            list.warnings.push(ShapeWarning::UnusedWayPoints);
        }
        self.way_point_list = list;
        let options = WayPointOptions {
            use_curve: self.use_curve,
            is_closed: self.closed_path,
        };
        self.model_mut().set_way_points(points, options);
    }
}

/// The nodes.
impl RoadGenerator {
    /// Builds a frame's edits.
    pub fn refresh(&mut self) {
        if self.base().is_inside_tree() {
            self.update_model_by_script();
            let scope = self.schedule.take_scope(is_editor_hint());
            self.update_nodes(scope);
        }
        self.announce_build();
    }

    fn build_now(&mut self) {
        if !self.update_nodes(BuildScope::Everything) {
            return;
        }
        // A frame has only so many rounds, should the signal's handler call `generate`.
        if self.base().is_inside_tree() {
            self.changes.wake();
        } else if self.changes.take_round() {
            self.announce_build();
        }
    }

    fn announce_build(&mut self) {
        if self.schedule.take_news() {
            signal::emit_later(&self.base(), "generated", &[]);
        }
    }

    /// Returns whether it built meshes or a collider.
    fn update_nodes(&mut self, scope: BuildScope) -> bool {
        if self.phase == BuildPhase::Building {
            return false;
        }
        let (output, holds) = (self.output_settings(), self.hold_collision);
        let has_meshes = !self.nodes.are_meshes_current(&self.model, &output);
        let is_collider_due = !holds && !self.nodes.are_bodies_current(&self.model, &output);
        let has_collider = is_collider_due && scope == BuildScope::Everything;
        let has_earthworks = scope >= BuildScope::Earthworks
            && (output.terrain.is_some() || !self.nodes.earthworks.plan.is_empty());
        if has_earthworks {
            self.follow_transform();
        }
        if has_meshes || has_collider || has_earthworks {
            let (model, changes) = (self.model.clone(), self.changes.clone());
            let pose = self.pose.true_pose();
            self.edit_nodes(move |nodes, parent| {
                if has_meshes {
                    nodes.update_meshes(&model, &output, parent);
                }
                if has_collider {
                    nodes.update_bodies(&model, &output, parent);
                }
                if has_earthworks {
                    (nodes.earthworks).update(&*model, pose, &output, parent, &changes);
                }
                if has_earthworks && !holds {
                    nodes.earthworks.update_bodies(&output.collision, parent);
                }
            });
        }
        self.schedule.note_build(has_meshes, has_collider);
        let waits = self.schedule.stage != BuildStage::Rest || is_collider_due && !has_collider;
        self.base_mut().set_process_internal(waits);
        self.build_warnings = self.find_warnings();
        self.show_warnings("build", &self.build_warnings);
        has_meshes || has_collider
    }

    /// Runs `work`, in which each node that comes or goes may run the user's code.
    fn edit_nodes(&mut self, work: impl FnOnce(&mut RoadNodes, &mut OutputParent) + 'static) {
        self.run_locked(|road| {
            let (mut nodes, pose) = (std::mem::take(&mut road.nodes), road.pose.scene_pose());
            let mut parent = OutputParent::new(&road.base(), AnchorSpace::Parent(pose));
            road.while_building(|| work(&mut nodes, &mut parent));
            if !parent.node.is_inside_tree() {
                nodes.earthworks.withdraw();
            }
            if road.pose.scene_pose() != pose {
                nodes.place(road.pose.scene_pose());
            }
            road.nodes = nodes;
        });
    }

    fn while_building<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let phase = std::mem::replace(&mut self.phase, BuildPhase::Building);
        let result = self.with_user_code(|_| work());
        self.phase = phase;
        result
    }

    fn find_warnings(&self) -> Vec<String> {
        let (mut found, algorithm) = (self.model.warnings(), self.algorithm());
        (self.nodes.warnings()).for_each(|warning| warning.add_to(&mut found));
        if algorithm.is_swept() {
            found.extend(&self.way_point_list.warnings);
        }
        if algorithm == Algorithm::CustomVertices && self.vertex_groups.len() > MAX_SUB_MESHES {
            found.push(ShapeWarning::TooManyGroups(MAX_SUB_MESHES));
        }
        let mut texts = Vec::from_iter(found.iter().map(ShapeWarning::to_string));
        texts.extend(self.nodes.earthworks.plan.warning());
        if algorithm == Algorithm::CustomScript {
            texts.extend(self.script.fault.clone());
        }
        texts
    }
}
