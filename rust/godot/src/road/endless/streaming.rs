//! Keeps the road laid round the target.

use backroads_jobs::Task;
use glam::DVec3;
use godot::classes::EditorInterface;
use godot::classes::notify::Node3DNotification;
use godot::init::is_editor_hint;

use super::RoadGeneratorEndless;
use crate::convert::IntoCore;
use crate::road::RoadGenerator;
use crate::support::prelude::*;
use crate::world;

pub const OUTSIDE: &str = "The road misses the world. Move its RoadGenerator inside the terrain.";

impl Lifecycle for RoadGeneratorEndless {
    const SCHEDULE: Schedule = schedule::ENDLESS_ROAD;
    const RUNS_IN_EDITOR: bool = true;

    fn warnings(&self) -> Vec<String> {
        let problems = [
            self.usable_road().err().or_else(|| self.target_problem()),
            self.terrain.is_freed().then_some(
                "The road's `terrain` was freed, so the road keeps to the land as it was. Set another.",
            ),
            self.streamer.is_askew().then_some(
                "The road is tilted or scaled, so it misses its terrain. Turn it about Y only.",
            ),
            self.streamer.misses_world().then_some(OUTSIDE),
        ];
        problems.into_iter().flatten().map(String::from).collect()
    }

    fn on_enter(&mut self) {
        self.base_mut().set_process_internal(is_editor_hint());
    }

    fn on_exit(&mut self) {
        self.withdraw();
    }

    fn on_tick(&mut self) {
        self.lay();
        self.look_after_target();
        self.show_warnings("set-up", &self.warnings());
    }

    fn on_frame(&mut self) {
        self.lay();
        self.show_warnings("set-up", &self.warnings());
    }

    fn on_notice(&mut self, what: Node3DNotification) {
        // So that the scripts above find a road in their own `_ready`.
        if what == Node3DNotification::READY {
            self.lay();
        }
    }
}

impl RoadGeneratorEndless {
    pub(super) fn lay(&mut self) {
        let Ok(mut road) = self.usable_road() else {
            return self.withdraw();
        };
        self.read_road(&mut road);
        let update = self.streamer.advance(self.followed_m(), self.lay_distance);
        self.planning.poll();
        if self.planning.is_idle()
            && let Some(job) = self.streamer.next_job()
        {
            self.planning = Task::spawn(job);
        }
        if self.streamer.misses_world() {
            self.withdraw();
        } else if update.is_some() {
            self.laid_road = NodeLink::to(Some(road.clone()));
            // A build may run scripts, which may call back into this node.
            self.run_locked(move |this| {
                this.with_user_code(|_| road.bind_mut().set_excerpt(update))
            });
        }
    }

    /// Gives the streamer all that decides the road.
    pub(super) fn read_road(&mut self, road: &mut Gd<RoadGenerator>) {
        let (origin_m, mut road) = (world::origin_m(road), road.bind_mut());
        (self.streamer).set_settings(self.settings, &road.values().shape);
        self.streamer.set_pose(road.scene_pose(), origin_m);
        let terrain = road.get_terrain();
        drop(road);
        // The land of a terrain that was freed is kept, so that the road stays under the car.
        if terrain.is_some() || !self.terrain.is_freed() {
            self.terrain = NodeLink::to(terrain.clone());
            (self.streamer).set_land(terrain.map(|mut terrain| terrain.bind_mut().uncut()));
        }
    }

    fn withdraw(&mut self) {
        self.streamer.withdraw();
        if let Some(mut road) = std::mem::take(&mut self.laid_road).get::<RoadGenerator>() {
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
        } else if !road.bind().algorithm().is_swept() {
            Err("The road's `algorithm` follows no path. Choose another, such as Road.")
        } else {
            Ok(road)
        }
    }

    pub(super) fn followed_node(&self) -> Option<Gd<Node3D>> {
        let node = if is_editor_hint() {
            let viewport = EditorInterface::singleton().get_editor_viewport_3d()?;
            viewport.get_camera_3d()?.upcast()
        } else if self.target_link.is_freed() {
            return None;
        } else {
            let camera = || Some(self.base().get_viewport()?.get_camera_3d()?.upcast());
            self.get_target().or_else(camera)?
        };
        Some(node).filter(|node: &Gd<Node3D>| {
            node.is_inside_tree() && self.base().is_inside_tree() && !self.is_carried_by(node)
        })
    }

    /// Such a node cannot be put on the road, since the road would move with it.
    fn is_carried_by(&self, node: &Gd<Node3D>) -> bool {
        self.road()
            .is_some_and(|road| tree::carriers(road.upcast()).any(|it| it == *node))
    }

    /// Where the target is in the road's space.
    pub(super) fn followed_m(&self) -> Option<DVec3> {
        let node = self.followed_node()?;
        let position_m = world::origin_m(&node) + node.get_global_position().into_core();
        self.streamer.to_local_m(position_m)
    }

    fn target_problem(&self) -> Option<&'static str> {
        let is_running = self.base().is_inside_tree() && !is_editor_hint();
        Some(match self.get_target() {
            Some(target) if self.is_carried_by(&target) => {
                "`target` carries the road with it. Set it to the car, and keep the road outside that."
            }
            _ if !is_running || self.followed_m().is_some() => return None,
            None if self.target_link.is_freed() => {
                "`target` was freed, so the road stays where it is. Set another."
            }
            // It may be on its way from one parent to another.
            Some(target) if !target.is_inside_tree() => return None,
            _ if self.followed_node().is_some() => {
                "The target's position is not a number, so the road stays where it is. Move it back."
            }
            _ => "There is nothing to lay the road round. Set `target`, or add a Camera3D.",
        })
    }
}
