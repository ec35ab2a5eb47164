//! The traffic node.

use super::driver::RaycastVehicleDriver;
use super::pool::CarPool;
use super::roads;
use crate::compat::collection::Objects;
use crate::convert::{IntoCore, id_of};
use crate::road::RoadGenerator;
use crate::support::prelude::*;
use crate::vehicle::{RaycastVehicle, is_placeable};
use crate::{origin, world};

class! {
    /// Keeps some vehicles driving on a road, round a target.
    ///
    /// Each has a [RaycastVehicleDriver]. One that falls out of range is used again, at a place
    /// where it will not be seen to appear. Those beyond [member far_distance] are
    /// [member RaycastVehicle.puppet]s, which keep their lane and their distance for far less.
    pub struct RaycastVehicleTraffic: Node3D {
        pool: CarPool,
        road_link: NodeLink,
        target_link: NodeLink,
        /// Those of `vehicle_scenes` that have turned out not to be vehicles.
        bad_scenes: Vec<InstanceId>,
    }
    properties() {
        /// The road to fill. Roads that it leads to, end to end or by junctions, are filled too.
        #[export]
        road: Option<Gd<RoadGenerator>> => road_link;
        /// What to keep the vehicles round, such as the player's car. Empty takes the current
        /// camera, or with none, this node.
        #[export]
        target: Option<Gd<Node3D>> => target_link;
        /// Scenes whose root is a [RaycastVehicle]. Each vehicle is one of them, at random, so
        /// list a scene twice to see it twice as often. A scene may bring its own driver.
        #[export]
        vehicle_scenes: Objects<PackedScene>;
        /// How many vehicles there are. Each needs about 70 m of lane within [member radius].
        #[export(range = (0.0, 200.0, 1.0, or_greater))]
        count: i64 = 12, in 0..=1000;
        /// Decides the vehicles, their places, speeds and turns. It is read in the first tick.
        #[export]
        seed: i64 => pool.spawner.seed;
        /// Vehicles are placed within this many metres of the target, and used again a tenth beyond
        /// it. One may appear in view near this distance, so hide that with haze.
        #[export_group(name = "Range")]
        #[export(range = (50.0, 2000.0, 1.0, suffix = "m"))]
        radius: f64 => pool.spawner.settings.radius_m, in 10.0..=20_000.0;
        /// No vehicle is placed nearer than this many metres to the target or a camera.
        #[export(range = (0.0, 200.0, 1.0, suffix = "m"))]
        clear_distance: f64 => pool.spawner.settings.clear_m, in 0.0..=20_000.0;
        /// Vehicles within this many metres of the target or a camera are simulated. A quarter
        /// further off, they become puppets. At 0, all are simulated. Lower it to save time.
        #[export(range = (0.0, 1000.0, 1.0, suffix = "m"))]
        far_distance: f64 => pool.spawner.settings.far_m, in 0.0..=20_000.0;
        /// The speed of the slowest driver, in m/s. Each one's
        /// [member RaycastVehicleDriver.max_speed] lies between this and [member max_speed].
        #[export_group(name = "Drivers")]
        #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "m/s"))]
        min_speed: f64 => pool.spawner.settings.min_speed_m_s, in 0.0..=200.0;
        /// The speed of the keenest driver, in m/s.
        #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "m/s"))]
        max_speed: f64 => pool.spawner.settings.max_speed_m_s, in 0.0..=200.0;
        /// The share that drive from the road's end toward its start. None do on a one-way road,
        /// or on a single lane.
        #[export(range = (0.0, 1.0, 0.01))]
        reverse_share: f64 => pool.spawner.settings.reverse_share, in 0.0..=1.0;
        /// The chance that a driver turns off where its road runs on through a junction.
        #[export(range = (0.0, 1.0, 0.01))]
        turn_chance: f64 => pool.spawner.settings.turn_chance, in 0.0..=1.0;
        /// Has them keep left, as in Britain or Japan.
        #[export]
        drive_on_left: bool => pool.spawner.settings.keeps_left;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
    members {
        /// A vehicle has been put on the road, for the first time or again. It is the moment to
        /// repaint it, or to change its driver's settings.
        #[signal]
        fn vehicle_placed(vehicle: Gd<RaycastVehicle>);
    }
}

impl Lifecycle for RaycastVehicleTraffic {
    const SCHEDULE: Schedule = schedule::TRAFFIC;

    fn warnings(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if self.usable_road().is_none() {
            problems.push(
                "It has no road with lanes in the scene, so its vehicles stop. Assign `road`."
                    .into(),
            );
        }
        if self.vehicle_scenes.is_empty() {
            problems.push("It has no vehicles to place. Add a scene to `vehicle_scenes`.".into());
        }
        for (index, scene) in self.vehicle_scenes.iter_shared().enumerate() {
            if !scene.is_some_and(|scene| self.may_be_vehicle(&scene)) {
                problems.push(format!(
                    "Entry {index} of `vehicle_scenes` is left out: it must be a scene whose root is a RaycastVehicle."
                ));
            }
        }
        if self.get_clear_distance() >= self.get_radius() {
            problems.push("`clear_distance` leaves no room within `radius`. Lower it.".into());
        } else if self.pool.spawner.lacks_room() && self.usable_road().is_some() {
            problems.push(format!(
                "The road within `radius` of the target is too short for a `count` of {}, so some \
                 vehicles wait off it. Lower `count`, or raise `radius`.",
                self.count
            ));
        }
        problems
    }

    fn on_enter(&mut self) {
        self.pool.spawner.forget_target();
        self.base_mut().add_to_group(origin::CONTAINER_GROUP);
    }

    fn on_tick(&mut self) {
        let holder = self.base().clone();
        let dt_s = holder.get_physics_process_delta_time();
        let target = self.followed().get_global_position();
        let target_m = world::origin_m(&holder) + target.into_core();
        // Godot cannot place a vehicle under a node that is flat, or not finite.
        if dt_s <= 0.0 || !target_m.is_finite() || !is_placeable(holder.get_global_transform()) {
            return;
        }
        // Its drivers must hear of a lost road first, or each would warn of it.
        let is_urgent = self.get_road().is_none();
        let Some(round) = self.pool.spawner.advance(target_m, dt_s, is_urgent) else {
            return;
        };
        self.pool.forget_taken(&holder);
        self.pool.trim(self.count as usize, target);
        if self.usable_road().is_some() {
            self.make_vehicles();
            // A new vehicle's script may have freed or removed anything.
            self.pool.forget_taken(&holder);
        }
        if let Some(road) = self.usable_road().filter(|_| holder.is_inside_tree()) {
            let orders = self.pool.run_round(&holder, id_of(&road), &round);
            self.with_user_code(|holder| {
                (orders.into_iter()).for_each(|(car, order)| car.obey(order, holder));
            });
        } else {
            self.pool.halt();
        }
        // Once for good, since room comes and goes as the target moves.
        for warning in self.warnings() {
            self.warn_once(&warning, &warning);
        }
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
}

impl RaycastVehicleTraffic {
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

    fn followed(&self) -> Gd<Node3D> {
        let camera = || Some(self.base().get_viewport()?.get_camera_3d()?.upcast());
        let target = self.get_target().filter(|target| target.is_inside_tree());
        target
            .or_else(camera)
            .unwrap_or_else(|| self.base().clone())
    }

    fn make_vehicles(&mut self) {
        let mut missing = self.pool.spawner.cars_to_make(self.count as usize);
        while missing > 0 {
            let scenes = self.vehicle_scenes.iter_shared().flatten();
            let scenes: Vec<_> = scenes.filter(|scene| self.may_be_vehicle(scene)).collect();
            let Some(scene) = self.pool.spawner.rng().choice(scenes) else {
                break;
            };
            let made = self.with_user_code(|_| scene.instantiate());
            match made.map(Gd::try_cast::<RaycastVehicle>) {
                Some(Ok(vehicle)) => {
                    self.pool.add(vehicle);
                    missing -= 1;
                }
                other => {
                    other.and_then(Result::err).into_iter().for_each(Gd::free);
                    self.bad_scenes.push(scene.instance_id());
                }
            }
        }
    }
}
