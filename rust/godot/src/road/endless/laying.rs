//! Keeps the road laid round the target.

use backroads_jobs::Task;
use backroads_road::WayPoint;
use backroads_road::endless::{EndlessPlan, EndlessSettings, EndlessWindow};
use glam::{DAffine3, DVec3, Vec3Swizzles};
use godot::classes::notify::NodeNotification;
use godot::classes::{EditorInterface, Engine};
use godot::prelude::*;

use super::excerpt::Stage;
use super::node::RoadGeneratorEndless;
use super::surroundings::Surroundings;
use crate::compat::free_guard;
use crate::convert::IntoCore;
use crate::origin;
use crate::road::{RoadGenerator, locked};
use crate::support::node_link::NodeLink;
use crate::support::report;
use crate::support::tree::carriers;

/// After the origin has shifted, and before the terrain builds colliders of the cut ground.
const PHYSICS_PRIORITY: i32 = -1_000_001;

/// A target that moves less in a tick is still far from the end of the solid road when a new piece
/// has been through every stage.
const CALM_STEP_M: f64 = 15.0;

/// What follows from the node's properties.
#[derive(Default)]
pub struct Laying {
    /// The last good place of the target, in the road's space.
    pub centre_m: DVec3,
    pub is_settled: bool,
    /// Whether the target has been looked at, and put on the road if need be, since it was planned.
    pub is_placed: bool,
    pub was_on_road: bool,
    pub has_started: bool,
    settings: EndlessSettings,
    surroundings: Surroundings,
    window: Option<EndlessWindow>,
    /// The road that has the window's way points, and their scale.
    fed: Option<(NodeLink, f64)>,
    misses_world: bool,
    owed: Option<Stage>,
    task: Task<()>,
    problems: Vec<&'static str>,
}

impl Laying {
    fn outdate(&mut self) {
        (self.window, self.is_settled, self.is_placed) = (None, false, false);
    }

    /// The window, on a new plan if anything that decides the road has changed.
    pub fn update_plan(
        &mut self,
        road: &mut Gd<RoadGenerator>,
        mut settings: EndlessSettings,
    ) -> &mut EndlessWindow {
        settings.deck_width_m = road.bind().excerpt_deck_width_m();
        let has_other_settings = std::mem::replace(&mut self.settings, settings) != settings;
        if self.surroundings.follow(road) || has_other_settings {
            self.outdate();
        }
        let plan =
            || EndlessPlan::new(settings, self.surroundings.country()).expect("the setters check");
        self.window
            .get_or_insert_with(|| EndlessWindow::new(plan()))
    }

    pub fn true_pose(&self, point: &WayPoint) -> DAffine3 {
        self.surroundings.pose
            * DAffine3::from_rotation_translation(point.rotation, point.position_m)
    }

    /// The road's nearest way point to the target.
    pub fn nearest_point(&self) -> Option<WayPoint> {
        self.window.as_ref()?.plan().point_near(self.centre_m.xz())
    }
}

impl RoadGeneratorEndless {
    pub(super) const OUTSIDE: &str =
        "The road misses the world. Move its RoadGenerator inside the terrain.";

    pub(super) fn notice(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.enter(),
            // So that the scripts above find a road in their own `_ready`.
            NodeNotification::READY => self.lay(),
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                self.lay();
                self.look_after_target();
                self.show_problems();
            }
            NodeNotification::INTERNAL_PROCESS => {
                self.lay();
                self.show_problems();
            }
            NodeNotification::EXIT_TREE => self.withdraw(),
            NodeNotification::Unknown(locked::RESUME) => locked::resume(self),
            _ => {}
        }
    }

    fn enter(&mut self) {
        let mut node = self.base_mut();
        if Engine::singleton().is_editor_hint() {
            return node.set_process_internal(true);
        }
        node.set_physics_process_internal(true);
        if node.get_physics_process_priority() == 0 {
            node.set_physics_process_priority(PHYSICS_PRIORITY);
        }
    }

    pub(super) fn lay(&mut self) {
        let Ok(mut road) = self.usable_road() else {
            return self.withdraw();
        };
        self.laying.update_plan(&mut road, self.settings);
        let centre_m = self.followed_m().unwrap_or(self.laying.centre_m);
        let (laying, scale) = (&mut self.laying, road.bind().excerpt_scale());
        let window = laying.window.as_mut().expect("it was just made");
        let is_calm = laying.is_settled
            && !window.is_empty()
            && centre_m.distance(laying.centre_m) < CALM_STEP_M;
        let is_replacement = window.is_empty() && laying.fed.is_some() && !laying.is_placed;
        let has_moved = window.follow(centre_m.xz(), self.reach_m);
        // It often shares most of its pieces with the old road, and those must not blink.
        while is_replacement && window.follow(centre_m.xz(), self.reach_m) {}
        (laying.centre_m, laying.is_settled) = (centre_m, !has_moved);
        laying.misses_world = window.is_empty();
        laying.task.poll();
        if let Some(job) = laying.task.is_idle().then(|| window.next_job()).flatten() {
            laying.task = Task::spawn(job);
        }
        if laying.misses_world {
            return self.withdraw();
        }
        let has_news = has_moved || laying.fed.as_ref().is_none_or(|fed| fed.1 != scale);
        let stage = match laying.owed.take() {
            None if !has_news => return,
            None if has_moved && is_calm => Stage::Meshes,
            Some(owed) if !has_news => owed,
            _ => Stage::Rest,
        };
        laying.owed = stage.next();
        laying.is_settled &= laying.owed.is_none();
        laying.fed = Some((NodeLink::to(Some(road.clone())), scale));
        let points = has_news.then(|| window.way_points(scale));
        // A build may run scripts, which may call back into this node.
        locked::run(&mut free_guard::open(self), move || {
            let mut road = road.bind_mut();
            if points.is_some() {
                road.set_excerpt(points);
            }
            if !Engine::singleton().is_editor_hint() {
                road.build_excerpt(stage);
            }
        });
    }

    fn withdraw(&mut self) {
        let fed = self.laying.fed.take();
        if let Some(mut road) = fed.and_then(|(road, _)| road.get::<RoadGenerator>()) {
            road.bind_mut().set_excerpt(None);
        }
    }

    pub(super) fn road(&self) -> Option<Gd<RoadGenerator>> {
        self.base().get_parent()?.try_cast().ok()
    }

    /// The road to lay, or why there is none.
    pub(super) fn usable_road(&self) -> Result<Gd<RoadGenerator>, &'static str> {
        let road = (self.road()).ok_or("It lays nothing. Make it a child of a RoadGenerator.")?;
        let mut elders = (0..self.base().get_index()).filter_map(|index| road.get_child(index));
        if elders.any(|elder| elder.try_cast::<Self>().is_ok()) {
            Err("Another RoadGeneratorEndless lays this road. Remove one.")
        } else if !road.bind().store.algorithm.is_swept() {
            Err("The road's `algorithm` follows no path. Choose another, such as Road.")
        } else {
            Ok(road)
        }
    }

    pub(super) fn followed_node(&self) -> Option<Gd<Node3D>> {
        let node = match &self.target_link {
            _ if Engine::singleton().is_editor_hint() => {
                let viewport = EditorInterface::singleton().get_editor_viewport_3d()?;
                viewport.get_camera_3d()?.upcast()
            }
            Some(link) => link.get()?,
            None => self.base().get_viewport()?.get_camera_3d()?.upcast(),
        };
        Some(node).filter(|node: &Gd<Node3D>| {
            node.is_inside_tree() && self.base().is_inside_tree() && !self.is_carried_by(node)
        })
    }

    /// Such a node cannot be put on the road, since the road would move with it.
    fn is_carried_by(&self, node: &Gd<Node3D>) -> bool {
        self.road()
            .is_some_and(|road| carriers(road.upcast()).any(|it| it == *node))
    }

    /// Where the target is in the road's space.
    pub(super) fn followed_m(&self) -> Option<DVec3> {
        let node = self.followed_node()?;
        let position_m = origin::position_m(&node) + node.get_global_position().into_core();
        self.laying.surroundings.localised_m(position_m)
    }

    pub(super) fn problems(&self) -> Vec<&'static str> {
        let surroundings = &self.laying.surroundings;
        let is_running = self.base().is_inside_tree() && !Engine::singleton().is_editor_hint();
        let of_target = match (&self.target_link, self.get_target()) {
            (_, Some(target)) if self.is_carried_by(&target) => Some(
                "`target` carries the road with it. Set it to the car, and keep the road outside that.",
            ),
            _ if !is_running || self.followed_m().is_some() => None,
            (Some(_), None) => {
                Some("`target` was freed, so the road stays where it is. Set another.")
            }
            // It may be on its way from one parent to another.
            (_, Some(target)) if !target.is_inside_tree() => None,
            _ if self.followed_node().is_some() => Some(
                "The target's position is not a number, so the road stays where it is. Move it back.",
            ),
            _ => Some("There is nothing to lay the road round. Set `target`, or add a Camera3D."),
        };
        let problems = [
            self.usable_road().err().or(of_target),
            surroundings.has_lost_terrain().then_some(
                "The road's `terrain` was freed, so the road keeps to the land as it was. Set another.",
            ),
            surroundings.is_askew().then_some(
                "The road is tilted or scaled, so it misses its terrain. Turn it about Y only.",
            ),
            self.laying.misses_world.then_some(Self::OUTSIDE),
        ];
        problems.into_iter().flatten().collect()
    }

    fn show_problems(&mut self) {
        let problems = self.problems();
        if problems == self.laying.problems {
            return;
        }
        let shown = std::mem::replace(&mut self.laying.problems, problems.clone());
        if Engine::singleton().is_editor_hint() {
            return self.base_mut().update_configuration_warnings();
        }
        for problem in problems.iter().filter(|new| !shown.contains(new)) {
            report::warning(&self.to_gd(), problem);
        }
    }
}
