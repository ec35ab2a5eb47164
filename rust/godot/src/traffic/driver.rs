//! The driver node.

use backroads_traffic::{
    Driver, DriverEvents, DriverInputs, DriverState, EntityId, SpawnPoint, WayPosition,
};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, RigidBody3D};
use godot::prelude::*;

use super::bodies::Subject;
use super::map::{self, Freshness, Map};
use super::{car, key_of, node_of, returning, roads};
use crate::compat::{copied_links, free_guard};
use crate::road::{RoadGenerator, RoadGeneratorJunction};
use crate::support::node_link::NodeLink;
use crate::support::{report, thread_group};
use crate::vehicle::RaycastVehicle;
use crate::vehicle::properties::checked_class;

/// After a player's input, which it overrules, and before scripts, which can overrule it.
pub const PRIORITY: i32 = -90;
const NO_VEHICLE: &str =
    "There is nothing to drive. Assign `vehicle`, or make this a RaycastVehicle's child.";
const HAS_RIVAL: &str = "Its vehicle has another driver. Free one, or turn off its `enabled`.";

checked_class! {
    /// Drives a [RaycastVehicle] along a lane of a [RoadGenerator].
    ///
    /// Make it a child of the vehicle, and set [member road]. It works the throttle, brake,
    /// handbrake and steering as a player would, and the gears and clutch if they are manual. It
    /// slows for bends, crests and other vehicles, and carries on through junctions and onto any
    /// road that starts where its own ends. It needs no tuning for the vehicle. While the vehicle
    /// is a [member RaycastVehicle.puppet], it moves that along the lane instead.
    pub struct RaycastVehicleDriver: Node {
        /// The road that it follows. It changes when the driver goes on to another.
        #[export]
        #[var(get, set)]
        road: PhantomVar<Option<Gd<RoadGenerator>>>,
        /// What it drives. Empty drives its parent.
        #[export]
        #[var(get, set)]
        vehicle: PhantomVar<Option<Gd<RaycastVehicle>>>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,
        /// Turned off, it lets go of the controls once and then leaves them to a player or a script.
        #[export]
        #[var(get, set)]
        enabled: PhantomVar<bool>,
        /// The lane, counted from the driver's own edge of the road, where it is 0. On a two-lane
        /// road, 1 is the oncoming one. After a change, the driver moves over once there is room.
        #[export(range = (0.0, 15.0, 1.0))]
        #[var(get, set)]
        lane: PhantomVar<i64>,
        /// Decides its turns at junctions. The same seed takes the same turns.
        #[export]
        #[var(get, set)]
        seed: PhantomVar<i64>,
        /// The road that it means to leave the junction ahead by, or null. Set it from
        /// [signal junction_approached] to choose another.
        #[var(get, set)]
        next_road: PhantomVar<Option<Gd<RoadGenerator>>>,

        #[init(val = Driver::new(0))]
        pub(super) driver: Driver,
        vehicle_link: NodeLink,
        /// The vehicle whose controls it holds.
        driven: NodeLink,
        is_off: bool,
        given_seed: i64,
        /// What it last warned of.
        problem: Option<String>,
    }
    settings {
        /// Drives from the road's end toward its start. After a change, it turns round.
        #[export]
        reverse: bool => driver.settings.is_reversed;
        /// Counts lanes from the left edge, as in Britain or Japan.
        #[export]
        drive_on_left: bool => driver.settings.lane.keeps_left;
        /// The speed that it keeps on a clear, straight road, in m/s. At 0 it stops, and waits.
        #[export_group(name = "Style")]
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m/s"))]
        max_speed: f64 => driver.settings.max_speed_m_s in 0.0..=1000.0;
        /// The share of the tyres' grip that it uses to corner, brake and pull away. 0.25 is a bus,
        /// 0.4 is brisk, and 0.8 is a race.
        #[export(range = (0.1, 0.9, 0.01))]
        grip_use: f64 => driver.settings.grip_use in 0.05..=1.0;
        /// How many seconds it stays behind the vehicle ahead, on top of 5 m. Lower it for
        /// tailgating.
        #[export(range = (0.3, 4.0, 0.05, suffix = "s"))]
        following_time: f64 => driver.settings.headway_s in 0.0..=30.0;
        /// The chance that it turns off where its road runs on through a junction. At 0 it keeps to
        /// its road.
        #[export(range = (0.0, 1.0, 0.01))]
        turn_chance: f64 => driver.settings.turn_chance in 0.0..=1.0;
        /// How many seconds it struggles, when stuck or overturned, before the vehicle is put back
        /// on the road. At 0 it never is.
        #[export(range = (0.0, 120.0, 0.5, suffix = "s"))]
        reset_delay: f64 => driver.settings.reset_delay_s in 0.0..=86_400.0;
    }
    readings {
        /// What it is doing: one of the `STATE_` constants.
        state: i32 = |this| this.driver.state() as i32;
        /// How many metres the vehicle is to the left of the line that it should be on.
        lane_error: f64 = |this| this.driver.lateral_error_m();
    }
    members {
        /// It is off, another peer drives, or it has stopped for want of a road or a lane.
        #[constant]
        const STATE_IDLE: i32 = DriverState::Idle as i32;
        /// It follows its lane.
        #[constant]
        const STATE_DRIVING: i32 = DriverState::Driving as i32;
        /// It stands behind a vehicle, at a junction, or because [member max_speed] is 0, the
        /// vehicle is frozen or its ignition is off.
        #[constant]
        const STATE_WAITING: i32 = DriverState::Waiting as i32;
        /// It stands at the end of the road.
        #[constant]
        const STATE_ARRIVED: i32 = DriverState::Arrived as i32;
        /// It backs away from where it stuck.
        #[constant]
        const STATE_REVERSING: i32 = DriverState::Reversing as i32;
        /// It turns round.
        #[constant]
        const STATE_TURNING: i32 = DriverState::Turning as i32;
        /// The vehicle is overturned, has fallen off the road, or is over 60 m from it.
        #[constant]
        const STATE_STRANDED: i32 = DriverState::Stranded as i32;

        /// The vehicle cannot get on, faces the wrong way or is stranded.
        #[signal]
        fn stuck();

        /// After [signal stuck], the vehicle is under way again by its own efforts.
        #[signal]
        fn recovered();

        /// After [signal stuck] and [member reset_delay], the vehicle has been put back.
        #[signal]
        fn returned_to_road();

        /// The vehicle has stopped at the end of a road that leads to no other.
        #[signal]
        fn end_reached();

        /// The vehicle has settled in a new [member lane].
        #[signal]
        fn lane_changed(lane: i64);

        /// The vehicle has gone on to another [member road].
        #[signal]
        fn road_changed(road: Option<Gd<RoadGenerator>>);

        /// A junction is ahead, which leads to [param roads]. [member next_road] is the driver's
        /// choice, and a handler may set another.
        #[signal]
        fn junction_approached(junction: Option<Gd<RoadGeneratorJunction>>, roads: Array<Gd<RoadGenerator>>);

        #[func]
        pub(super) fn get_road(&self) -> Option<Gd<RoadGenerator>> {
            node_of(self.driver.settings.road?)
        }

        #[func]
        fn set_road(&mut self, road: Option<Gd<RoadGenerator>>) {
            self.driver.settings.road = road.as_ref().map(key_of);
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn get_vehicle(&self) -> Option<Gd<RaycastVehicle>> {
            self.vehicle_link.get()
        }

        #[func]
        fn set_vehicle(&mut self, vehicle: Option<Gd<RaycastVehicle>>) {
            self.let_go();
            self.vehicle_link = NodeLink::to(vehicle);
            self.base_mut().update_configuration_warnings();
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
        pub fn get_enabled(&self) -> bool {
            !self.is_off
        }

        #[func]
        pub fn set_enabled(&mut self, enabled: bool) {
            self.is_off = !enabled;
            if self.is_off {
                self.let_go();
            }
        }

        #[func]
        pub(super) fn get_lane(&self) -> i64 {
            self.driver.settings.lane.index as i64
        }

        // A negative lane wraps to one that no road has, and is treated as any other such.
        #[func]
        fn set_lane(&mut self, lane: i64) {
            self.driver.settings.lane.index = lane as usize;
            self.base_mut().update_configuration_warnings();
        }

        #[func]
        fn get_seed(&self) -> i64 {
            self.given_seed
        }

        #[func]
        pub fn set_seed(&mut self, seed: i64) {
            self.given_seed = seed;
            self.driver.reseed(seed as u64);
        }

        #[func]
        fn get_next_road(&self) -> Option<Gd<RoadGenerator>> {
            let vehicle = self.driven.get::<Node3D>()?;
            let find = |map: &mut Map| self.driver.next_road(&map.streets.network);
            node_of(map::with(&vehicle, Freshness::Tick, find)??)
        }

        #[func]
        fn set_next_road(&mut self, road: Option<Gd<RoadGenerator>>) {
            let is_taken = road.zip(self.driven.get::<Node3D>()).and_then(|(road, vehicle)| {
                map::with(&vehicle, Freshness::Tick, |map| self.driver.choose(&map.streets.network, key_of(&road)))
            });
            if is_taken != Some(true) {
                let text = "`next_road` must be one of the roads that `junction_approached` gave, \
                            and be set before the vehicle has its turn there";
                report::warning(&self.to_gd(), text);
            }
        }
    }
}

#[godot_api]
impl INode for RaycastVehicleDriver {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS if !self.is_off => self.drive(),
            NodeNotification::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                let mut node = self.base_mut();
                if node.get_physics_process_priority() == 0 {
                    node.set_physics_process_priority(PRIORITY);
                }
                node.set_physics_process_internal(true);
            }
            NodeNotification::EXIT_TREE => self.let_go(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api(secondary)]
impl RaycastVehicleDriver {
    /// Stands [param vehicle] on the nearest road of its world, upright and at rest, in the nearest
    /// free place of the lane that suits its heading. It may be a [RaycastVehicle], a
    /// [VehicleBody3D], or any other rigid body that faces -Z, and needs no driver. One that has a
    /// driver keeps that driver's direction and lane. Returns false, with a warning, if there is no
    /// road or no room.
    #[func]
    fn return_to_road(
        vehicle: Option<Gd<RigidBody3D>>,
        #[opt(default = false)] drive_on_left: bool,
    ) -> bool {
        if vehicle.is_none() {
            godot_warn!("RaycastVehicleDriver: `return_to_road` needs a vehicle");
        }
        vehicle.is_some_and(|vehicle| returning::to_road(vehicle, None, drive_on_left))
    }

    /// The vehicle or obstacle that it keeps its distance from, or null. To overtake that, change
    /// [member lane].
    #[func]
    fn get_obstacle(&self) -> Option<Gd<Node3D>> {
        node_of(self.driver.leader()?.0)
    }

    /// The metres from its nose to [method get_obstacle], or INF.
    #[func]
    fn get_obstacle_distance(&self) -> f64 {
        self.driver
            .leader()
            .map_or(f64::INFINITY, |leader| leader.1)
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let of_vehicle = self.target().is_none().then(|| NO_VEHICLE.to_string());
        of_vehicle
            .iter()
            .chain(&self.road_problem())
            .chain(&self.has_rival().then(|| HAS_RIVAL.to_string()))
            .map(GString::from)
            .collect()
    }
}

impl RaycastVehicleDriver {
    /// The first driver among a body's children.
    pub fn child_of(body: &Node) -> Option<Gd<Self>> {
        body.get_children()
            .iter_shared()
            .find_map(|child| child.try_cast().ok())
    }

    /// Call it when the vehicle has been put in `point`.
    pub fn start_from(&mut self, road: EntityId, point: SpawnPoint) {
        let settings = &mut self.driver.settings;
        (settings.road, settings.is_reversed, settings.lane) =
            (Some(road), point.place.is_reversed, point.lane);
        self.driver.restart();
    }

    /// Stops the vehicle for want of a road, which the caller warns of.
    pub fn stand_down(&mut self) {
        self.driver.settings.road = None;
        self.problem = self.road_problem();
    }

    fn driver_changed(&mut self) {}

    fn target(&self) -> Option<Gd<RaycastVehicle>> {
        self.vehicle_link.or_parent_of(&self.base())
    }

    /// Whether an earlier child of its vehicle drives that too.
    fn has_rival(&self) -> bool {
        let Some(vehicle) = self.target().filter(|_| !self.is_off) else {
            return false;
        };
        let (children, own) = (vehicle.get_children(), key_of(&self.base()));
        let earlier = children
            .iter_shared()
            .take_while(|child| key_of(child) != own);
        earlier
            .filter(|child| !child.is_queued_for_deletion())
            .filter_map(|child| child.try_cast::<Self>().ok())
            .any(|other| other.bind().get_enabled() && other.bind().target() == self.target())
    }

    fn road_problem(&self) -> Option<String> {
        let Some(road) = self.get_road() else {
            return Some(match self.driver.settings.road {
                Some(_) => "Its road has been freed, so it stops. Assign `road` again.".into(),
                None => "It has no road to follow, so it stops. Assign `road`.".into(),
            });
        };
        let (lane, count) = (self.get_lane(), roads::lane_count(&road.bind()) as i64);
        if !roads::is_drivable(&road.bind()) {
            Some(
                "`road` is a rail or a tube, which has no lanes, so it stops. Assign another."
                    .into(),
            )
        } else if !(0..count).contains(&lane) {
            let last = count - 1;
            Some(format!(
                "`lane` is {lane}, but the road's lanes are 0 to {last}, so it stops. Choose one of those."
            ))
        } else {
            None
        }
    }

    /// Warns once of each new problem.
    fn note(&mut self, problem: Option<String>) {
        if let Some(text) = problem.as_ref().filter(|_| problem != self.problem) {
            report::warning(&self.to_gd(), text);
        }
        self.problem = problem;
    }

    fn let_go(&mut self) {
        if let Some(mut vehicle) = std::mem::take(&mut self.driven).get::<RaycastVehicle>() {
            car::press(&mut vehicle.bind_mut(), &DriverInputs::default());
        }
        self.driver.restart();
    }

    fn drive(&mut self) {
        let Some(mut vehicle) = self.target() else {
            self.driver.restart();
            return self.note(Some(NO_VEHICLE.into()));
        };
        if vehicle.bind().is_remote() || !vehicle.bind().is_soundly_placed() {
            self.driven = NodeLink::default();
            return self.driver.restart();
        }
        let last = std::mem::replace(&mut self.driven, NodeLink::to(Some(vehicle.clone())));
        if last.get::<Node>().is_none() && self.has_rival() {
            report::warning(&self.to_gd(), HAS_RIVAL);
        }
        let (key, dt_s) = (
            key_of(&vehicle),
            self.base().get_physics_process_delta_time(),
        );
        if dt_s <= 0.0 {
            return;
        }
        // A vehicle or a road that has only just come may not be on this tick's map.
        let is_new = self.driver.state() == DriverState::Idle && self.problem.is_none();
        let mut step = |map: &mut Map, may_retry: bool| {
            let (outline, road) = (map.bodies.drive(key)?, self.driver.settings.road);
            if may_retry && is_new && road.is_some_and(|road| !map.streets.network.has_road(road)) {
                return None;
            }
            let vehicle = vehicle.bind();
            let car = car::read(&vehicle, key, outline, map.origin_m);
            // A car that is held, as on a starting grid, is not stuck.
            let wished_m_s = self.driver.settings.max_speed_m_s;
            if vehicle.is_pinned() || !vehicle.get_ignition() {
                self.driver.settings.max_speed_m_s = 0.0;
            }
            let action = self.driver.step(&mut map.streets, &car, dt_s);
            self.driver.settings.max_speed_m_s = wished_m_s;
            Some((car, action, map.origin_m))
        };
        let stepped = (map::with(&vehicle, Freshness::Tick, |map| step(map, true)).flatten())
            .or_else(|| map::with(&vehicle, Freshness::Now, |map| step(map, false)).flatten());
        let problem = self.driver.fault().map(|_| {
            let elsewhere =
                "Its road is not in the vehicle's world, so it stops. Add it to the scene.";
            self.road_problem().unwrap_or_else(|| elsewhere.into())
        });
        self.note(problem);
        let events = std::mem::take(&mut self.driver.events);
        let Some((car, action, origin_m)) = stepped else {
            return;
        };
        {
            let _scripts_may_run = free_guard::open(self);
            car::act(&mut vehicle.bind_mut(), &car, action, origin_m);
        }
        if events != DriverEvents::default() {
            self.announce(&vehicle, events);
            if events.wants_reset {
                self.reset(vehicle, &car);
            }
        }
    }

    /// The last resort.
    fn reset(&mut self, vehicle: Gd<RaycastVehicle>, car: &backroads_traffic::DrivenCar) {
        let (settings, point_m) = (self.driver.settings, self.driver.reset_point_m(car));
        let subject = Subject::Raycast(vehicle.clone());
        // A teleport notifies the vehicle's children, of which this may be one.
        let reentrant = free_guard::open(self);
        let outcome = map::with(&vehicle, Freshness::Now, |map| {
            let (place, _) = map.streets.network.nearest(settings.road, point_m)?;
            let point = SpawnPoint {
                place: WayPosition {
                    is_reversed: settings.is_reversed,
                    ..place
                },
                lane: settings.lane,
            };
            returning::stand_near(map, &subject, point, true).ok()
        });
        drop(reentrant);
        if outcome.flatten().is_some() {
            self.driver.restart();
            self.emit("returned_to_road", &[]);
        }
    }
}
