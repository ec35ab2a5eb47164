//! The traffic node.

use backroads_base::{WorldPosition, check};
use fastrand::Rng;
use glam::DVec3;
use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::driver::RaycastVehicleDriver;
use super::map::{self, Freshness};
use super::pool::{Plan, Pool, Round};
use super::sight::Sight;
use super::{driver, key_of, roads};
use crate::compat::collection::Objects;
use crate::compat::{copied_links, free_guard};
use crate::convert::IntoCore;
use crate::origin;
use crate::road::RoadGenerator;
use crate::support::node_link::NodeLink;
use crate::support::{report, signal, thread_group};
use crate::vehicle::properties::checked_class;
use crate::vehicle::{RaycastVehicle, is_placeable};

/// How often it looks at its cars.
const ROUND_S: f64 = 0.1;
/// A target that moves this far in one tick has jumped.
const JUMP_M: f64 = 100.0;
const MOST_CARS: f64 = 1000.0;

checked_class! {
    /// Keeps some vehicles driving on a road, round a target.
    ///
    /// Each has a [RaycastVehicleDriver]. One that falls out of range is used again, at a place
    /// where it will not be seen to appear. Those beyond [member far_distance] are
    /// [member RaycastVehicle.puppet]s, which keep their lane and their distance for far less.
    pub struct RaycastVehicleTraffic: Node3D {
        /// The road to fill. Roads that it leads to, end to end or by junctions, are filled too.
        #[export]
        #[var(get, set)]
        road: PhantomVar<Option<Gd<RoadGenerator>>>,
        /// What to keep the vehicles round, such as the player's car. Empty takes the current
        /// camera, or with none, this node.
        #[export]
        #[var(get, set)]
        target: PhantomVar<Option<Gd<Node3D>>>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,
        /// Scenes whose root is a [RaycastVehicle]. Each vehicle is one of them, at random, so
        /// list a scene twice to see it twice as often. A scene may bring its own driver.
        #[export]
        #[var(get, set)]
        vehicle_scenes: PhantomVar<Objects<PackedScene>>,
        /// How many vehicles there are. Each needs about 70 m of lane within [member radius].
        #[export(range = (0.0, 200.0, 1.0, or_greater))]
        #[var(set)]
        #[init(val = 12)]
        count: i64,
        /// Decides the vehicles, their places, speeds and turns. It is read in the first tick.
        #[export]
        seed: i64,

        scenes: Objects<PackedScene>,
        /// Those that have turned out not to be vehicles.
        bad_scenes: Vec<InstanceId>,
        road_link: NodeLink,
        target_link: NodeLink,
        plan: Plan,
        is_briefing_due: bool,
        pool: Pool,
        rng: Option<Rng>,
        /// Where the target was in the last tick.
        target_m: Option<WorldPosition>,
        is_cut: bool,
        since_round_s: f64,
        warned: Vec<String>,
    }
    settings {
        /// Vehicles are placed within this many metres of the target, and used again a tenth beyond
        /// it. One may appear in view near this distance, so hide that with haze.
        #[export_group(name = "Range")]
        #[export(range = (50.0, 2000.0, 1.0, suffix = "m"))]
        radius: f64 => plan.radius_m in 10.0..=20_000.0;
        /// No vehicle is placed nearer than this many metres to the target or a camera.
        #[export(range = (0.0, 200.0, 1.0, suffix = "m"))]
        clear_distance: f64 => plan.clear_m in 0.0..=20_000.0;
        /// Vehicles within this many metres of the target or a camera are simulated. A quarter
        /// further off, they become puppets. At 0, all are simulated. Lower it to save time.
        #[export(range = (0.0, 1000.0, 1.0, suffix = "m"))]
        far_distance: f64 => plan.far_m in 0.0..=20_000.0;
        /// The speed of the slowest driver, in m/s. Each one's
        /// [member RaycastVehicleDriver.max_speed] lies between this and [member max_speed].
        #[export_group(name = "Drivers")]
        #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "m/s"))]
        min_speed: f64 => plan.least_m_s in 0.0..=200.0;
        /// The speed of the keenest driver, in m/s.
        #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "m/s"))]
        max_speed: f64 => plan.most_m_s in 0.0..=200.0;
        /// The share that drive from the road's end toward its start. None do on a one-way road,
        /// or on a single lane.
        #[export(range = (0.0, 1.0, 0.01))]
        reverse_share: f64 => plan.reverse_share in 0.0..=1.0;
        /// The chance that a driver turns off where its road runs on through a junction.
        #[export(range = (0.0, 1.0, 0.01))]
        turn_chance: f64 => plan.turn_chance in 0.0..=1.0;
        /// Has them keep left, as in Britain or Japan.
        #[export]
        drive_on_left: bool => plan.keeps_left;
    }
    members {
        /// A vehicle has been put on the road, for the first time or again. It is the moment to
        /// repaint it, or to change its driver's settings.
        #[signal]
        fn vehicle_placed(vehicle: Gd<RaycastVehicle>);

        #[func]
        fn get_road(&self) -> Option<Gd<RoadGenerator>> {
            self.road_link.get()
        }

        #[func]
        fn set_road(&mut self, road: Option<Gd<RoadGenerator>>) {
            self.road_link = NodeLink::to(road);
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn get_target(&self) -> Option<Gd<Node3D>> {
            self.target_link.get()
        }

        #[func]
        fn set_target(&mut self, target: Option<Gd<Node3D>>) {
            self.target_link = NodeLink::to(target);
        }

        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        fn get_vehicle_scenes(&self) -> Objects<PackedScene> {
            self.scenes.clone()
        }

        #[func]
        fn set_vehicle_scenes(&mut self, scenes: Objects<PackedScene>) {
            let Some(scenes) = scenes.checked(&self.to_gd(), "vehicle_scenes") else {
                return;
            };
            self.scenes = scenes;
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn set_count(&mut self, count: i64) {
            match check::within("count", count as f64, 0.0..=MOST_CARS) {
                Ok(_) => self.count = count,
                Err(error) => report::error(&self.to_gd(), error),
            }
        }
    }
}

#[godot_api]
impl INode3D for RaycastVehicleTraffic {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.tick(),
            Node3DNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                self.target_m = None;
                let mut node = self.base_mut();
                node.add_to_group(origin::CONTAINER_GROUP);
                if node.get_physics_process_priority() == 0 {
                    node.set_physics_process_priority(driver::PRIORITY - 20);
                }
                node.set_physics_process_internal(true);
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api(secondary)]
impl RaycastVehicleTraffic {
    /// The vehicles that are on the road now. Free one or its driver, or give it another parent,
    /// and a new one takes its place.
    #[func]
    fn get_vehicles(&self) -> Array<Gd<RaycastVehicle>> {
        let node = self.base();
        let children = node.get_children_ex().include_internal(true).done();
        let internal = children.iter_shared().skip(node.get_child_count() as usize);
        let children = internal.filter(|child| {
            !child.is_queued_for_deletion() && RaycastVehicleDriver::child_of(child).is_some()
        });
        children.filter_map(|child| child.try_cast().ok()).collect()
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        self.problems().iter().map(GString::from).collect()
    }
}

impl RaycastVehicleTraffic {
    fn plan_changed(&mut self) {
        self.is_briefing_due = true;
        self.base_mut().update_configuration_warnings();
    }

    fn usable_road(&self) -> Option<Gd<RoadGenerator>> {
        self.get_road()
            .filter(|road| road.is_inside_tree() && roads::is_drivable(&road.bind()))
    }

    /// An inherited scene does not name its root's class, so only making one tells.
    fn may_be_vehicle(&self, scene: &Gd<PackedScene>) -> bool {
        let state = scene.get_state().filter(|_| scene.can_instantiate());
        let class = state.map(|state| state.get_node_type(0));
        class.is_some_and(|class| class.is_empty() || class == "RaycastVehicle")
            && !self.bad_scenes.contains(&scene.instance_id())
    }

    fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if self.usable_road().is_none() {
            problems.push(
                "It has no road with lanes in the scene, so its vehicles stop. Assign `road`."
                    .into(),
            );
        }
        if self.scenes.is_empty() {
            problems.push("It has no vehicles to place. Add a scene to `vehicle_scenes`.".into());
        }
        for (index, scene) in self.scenes.iter_shared().enumerate() {
            if !scene.is_some_and(|scene| self.may_be_vehicle(&scene)) {
                problems.push(format!(
                    "Entry {index} of `vehicle_scenes` is left out: it must be a scene whose root is a RaycastVehicle."
                ));
            }
        }
        if self.plan.clear_m >= self.plan.radius_m {
            problems.push("`clear_distance` leaves no room within `radius`. Lower it.".into());
        } else if self.pool.homeless_count() > 0 && self.usable_road().is_some() {
            problems.push(format!(
                "The road within `radius` of the target is too short for a `count` of {}, so some \
                 vehicles wait off it. Lower `count`, or raise `radius`.",
                self.count
            ));
        }
        problems
    }

    fn followed(&self) -> Gd<Node3D> {
        let camera = || Some(self.base().get_viewport()?.get_camera_3d()?.upcast());
        let target = self.get_target().filter(|target| target.is_inside_tree());
        target
            .or_else(camera)
            .unwrap_or_else(|| self.base().clone())
    }

    fn tick(&mut self) {
        let (dt_s, origin_m) = (
            self.base().get_physics_process_delta_time(),
            origin::position_m(&self.base()),
        );
        let target = self.followed().get_global_position();
        let target_m = origin_m + target.into_core();
        // Godot cannot place a vehicle under a node that is flat, or not finite.
        let can_hold = is_placeable(self.base().get_global_transform());
        if dt_s <= 0.0 || !target_m.is_finite() || !can_hold {
            return;
        }
        let moved_m = self
            .target_m
            .replace(target_m)
            .map(|last_m| target_m - last_m);
        let moved_m = moved_m.filter(|moved_m| moved_m.length() < JUMP_M);
        self.is_cut |= moved_m.is_none();
        self.since_round_s += dt_s;
        // Its drivers must hear of a lost road first, or each would warn of it.
        if self.since_round_s < ROUND_S && moved_m.is_some() && self.get_road().is_some() {
            return;
        }
        let mut rng = self
            .rng
            .take()
            .unwrap_or_else(|| Rng::with_seed(self.seed as u64));
        // Scripts run as vehicles are made and placed, and may call this node meanwhile.
        let mut pool = std::mem::take(&mut self.pool);
        pool.forget_taken(&self.base());
        pool.trim(self.count as usize, target);
        if self.usable_road().is_some() {
            self.make_vehicles(&mut pool, &mut rng);
            // A new vehicle's script may have freed or removed anything.
            pool.forget_taken(&self.base());
        }
        if let Some(road) = self.usable_road().filter(|_| self.base().is_inside_tree()) {
            if std::mem::take(&mut self.is_briefing_due) {
                pool.brief(&self.plan);
            }
            let velocity_m_s = moved_m.unwrap_or(DVec3::ZERO) / dt_s;
            let sight = Sight::new(&self.base(), target_m, origin_m);
            self.tend(
                &mut pool,
                &mut rng,
                &Round {
                    holder: self.base().clone(),
                    plan: self.plan,
                    road: key_of(&road),
                    target_m,
                    target_velocity_m_s: velocity_m_s,
                    is_cut: self.is_cut,
                    elapsed_s: self.since_round_s,
                    sight: &sight,
                },
            );
        } else {
            pool.halt();
            self.is_briefing_due = true;
        }
        (self.pool, self.rng, self.since_round_s) = (pool, Some(rng), 0.0);
        for problem in self.problems() {
            if !self.warned.contains(&problem) {
                report::warning(&self.to_gd(), &problem);
                self.warned.push(problem);
            }
        }
    }

    /// All at once at a cut, where a pause is not noticed, and otherwise one in each round.
    fn make_vehicles(&mut self, pool: &mut Pool, rng: &mut Rng) {
        let most = if self.is_cut {
            self.count as usize
        } else {
            (self.count as usize).min(pool.len() + 1)
        };
        while pool.len() < most {
            let scenes = self.scenes.iter_shared().flatten();
            let scenes: Vec<_> = scenes.filter(|scene| self.may_be_vehicle(scene)).collect();
            let Some(scene) = rng.choice(scenes) else {
                return;
            };
            let made = {
                let _scripts_may_run = free_guard::open(self);
                scene.instantiate()
            };
            match made.map(Gd::try_cast::<RaycastVehicle>) {
                Some(Ok(vehicle)) => pool.add(vehicle, rng),
                other => {
                    other.and_then(Result::err).into_iter().for_each(Gd::free);
                    self.bad_scenes.push(scene.instance_id());
                }
            }
        }
    }

    fn tend(&mut self, pool: &mut Pool, rng: &mut Rng, round: &Round) {
        let freshness = if round.is_cut {
            Freshness::Now
        } else {
            Freshness::Tick
        };
        let reentrant = free_guard::open(self);
        pool.forget_taken(&round.holder);
        let placed = map::with(&round.holder, freshness, |map| pool.tend(map, round, rng))
            .unwrap_or_default();
        for vehicle in placed.iter().filter(|vehicle| vehicle.is_instance_valid()) {
            signal::emit_later(&round.holder, "vehicle_placed", vslice![*vehicle]);
        }
        drop(reentrant);
        // After a jump the road may take a moment to come.
        self.is_cut &= pool.is_all_waiting();
    }
}
