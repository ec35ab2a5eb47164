//! The driver node.

use backroads_traffic::{DrivenCar, Driver, DriverEvents, DriverInputs, DriverState};
use godot::classes::RigidBody3D;

use super::map::{self, Freshness, TrafficMap};
use super::{driven_vehicle, placement, roads};
use crate::convert::{id_of, node_of};
use crate::road::{RoadGenerator, RoadGeneratorJunction};
use crate::support::prelude::*;
use crate::vehicle::RaycastVehicle;

const NO_VEHICLE: &str =
    "There is nothing to drive. Assign `vehicle`, or make this a RaycastVehicle's child.";
const HAS_RIVAL: &str = "Its vehicle has another driver. Free one, or turn off its `enabled`.";
const ROAD_ELSEWHERE: &str =
    "Its road is not in the vehicle's world, so it stops. Add it to the scene.";
/// The topic of the warning that says why it does not drive.
const STOPPED: &str = "stopped";

class! {
    /// Drives a [RaycastVehicle] along a lane of a [RoadGenerator].
    ///
    /// Make it a child of the vehicle, and set [member road]. It works the throttle, brake,
    /// handbrake and steering as a player would, and the gears and clutch if they are manual. It
    /// slows for bends, crests and other vehicles, and carries on through junctions and onto any
    /// road that starts where its own ends. It needs no tuning for the vehicle. While the vehicle
    /// is a [member RaycastVehicle.puppet], it moves that along the lane instead.
    pub struct RaycastVehicleDriver: Node {
        #[init(val = Driver::new(0))]
        pub(super) driver: Driver,
        vehicle_link: NodeLink,
        /// The vehicle whose controls it holds.
        driven: NodeLink,
    }
    properties() {
        /// The road that it follows. It changes when the driver goes on to another.
        #[export]
        road: Option<Gd<RoadGenerator>>,
            get |this| node_of(this.driver.settings.road?),
            set |this, road| this.driver.settings.road = road.as_ref().map(id_of);
        /// What it drives. Empty drives its parent.
        #[export]
        vehicle: Option<Gd<RaycastVehicle>> => vehicle_link, then let_go;
        /// Turned off, it lets go of the controls once and then leaves them to a player or a script.
        #[export]
        enabled: bool = true, then enabled_changed;
        /// The lane, counted from the driver's own edge of the road, where it is 0. On a two-lane
        /// road, 1 is the oncoming one. After a change, the driver moves over once there is room.
        #[export(range = (0.0, 15.0, 1.0))]
        lane: i64 => driver.settings.lane.index, in 0.0..;
        /// Decides its turns at junctions. The same seed takes the same turns.
        #[export]
        seed: i64, set Self::reseed;
        /// The road that it means to leave the junction ahead by, or null. Set it from
        /// [signal junction_approached] to choose another.
        next_road: Option<Gd<RoadGenerator>>, get Self::chosen_road, set Self::choose_road;
        /// Drives from the road's end toward its start. After a change, it turns round.
        #[export]
        reverse: bool => driver.settings.is_reversed;
        /// Counts lanes from the left edge, as in Britain or Japan.
        #[export]
        drive_on_left: bool => driver.settings.lane.keeps_left;
        /// The speed that it keeps on a clear, straight road, in m/s. At 0 it stops, and waits.
        #[export_group(name = "Style")]
        #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m/s"))]
        max_speed: f64 => driver.settings.max_speed_m_s, in 0.0..=1000.0;
        /// The share of the tyres' grip that it uses to corner, brake and pull away. 0.25 is a bus,
        /// 0.4 is brisk, and 0.8 is a race.
        #[export(range = (0.1, 0.9, 0.01))]
        grip_use: f64 => driver.settings.grip_use, in 0.05..=1.0;
        /// How many seconds it stays behind the vehicle ahead, on top of 5 m. Lower it for
        /// tailgating.
        #[export(range = (0.3, 4.0, 0.05, suffix = "s"))]
        following_time: f64 => driver.settings.headway_s, in 0.0..=30.0;
        /// The chance that it turns off where its road runs on through a junction. At 0 it keeps to
        /// its road.
        #[export(range = (0.0, 1.0, 0.01))]
        turn_chance: f64 => driver.settings.turn_chance, in 0.0..=1.0;
        /// How many seconds it struggles, when stuck or overturned, before the vehicle is put back
        /// on the road. At 0 it never is.
        #[export(range = (0.0, 120.0, 0.5, suffix = "s"))]
        reset_delay: f64 => driver.settings.reset_delay_s, in 0.0..=86_400.0;
    }
    readings {
        /// What it is doing: one of the `STATE_` constants.
        state: i32 = |this| this.driver.state() as i32;
        /// How many metres the vehicle is to the left of the line that it should be on.
        lane_error: f64 = |this| this.driver.lateral_error_m();
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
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
    }
}

impl Lifecycle for RaycastVehicleDriver {
    const SCHEDULE: Schedule = schedule::DRIVER;

    fn warnings(&self) -> Vec<String> {
        let of_vehicle = self.target().is_none().then(|| NO_VEHICLE.into());
        let of_rival = self.has_rival().then(|| HAS_RIVAL.into());
        Vec::from_iter(
            [of_vehicle, self.road_problem(), of_rival]
                .into_iter()
                .flatten(),
        )
    }

    fn on_exit(&mut self) {
        self.let_go();
    }

    fn on_tick(&mut self) {
        if !self.enabled {
            return;
        }
        let Some(vehicle) = self.target() else {
            self.driver.restart();
            return self.show_warnings(STOPPED, &[NO_VEHICLE.into()]);
        };
        if vehicle.bind().is_remote() || !vehicle.bind().is_soundly_placed() {
            self.driven = NodeLink::default();
            return self.driver.restart();
        }
        let last = std::mem::replace(&mut self.driven, NodeLink::to(Some(vehicle.clone())));
        if last.get::<Node>().is_none() && self.has_rival() {
            self.warn(HAS_RIVAL);
        }
        let dt_s = self.base().get_physics_process_delta_time();
        if dt_s > 0.0 {
            self.drive(vehicle, dt_s);
        }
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
        vehicle.is_some_and(|vehicle| placement::to_road(vehicle, None, drive_on_left))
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
}

impl RaycastVehicleDriver {
    /// The first driver among a body's children.
    pub fn child_of(body: &Node) -> Option<Gd<Self>> {
        tree::children_of(body).into_iter().next()
    }

    /// Stops the vehicle for want of a road, which the caller warns of.
    pub fn stand_down(&mut self) {
        self.driver.settings.road = None;
        (self.diagnostics()).update(STOPPED, self.road_problem().as_slice(), |_| ());
    }

    fn reseed(&mut self, seed: i64) {
        self.seed = seed;
        self.driver.reseed(seed as u64);
    }

    fn enabled_changed(&mut self) {
        if !self.enabled {
            self.let_go();
        }
    }

    fn chosen_road(&self) -> Option<Gd<RoadGenerator>> {
        let find = |map: &mut TrafficMap| self.driver.next_road(&map.traffic.network);
        node_of(map::with(
            &*self.driven.get::<Node3D>()?,
            Freshness::Tick,
            find,
        )??)
    }

    fn choose_road(&mut self, road: Option<Gd<RoadGenerator>>) -> Result<(), &'static str> {
        let is_taken = road
            .zip(self.driven.get::<Node3D>())
            .and_then(|(road, vehicle)| {
                let choose =
                    |map: &mut TrafficMap| self.driver.choose(&map.traffic.network, id_of(&road));
                map::with(&vehicle, Freshness::Tick, choose)
            });
        let refusal = "`next_road` must be one of the roads that `junction_approached` gave, and be \
            set before the vehicle has its turn there";
        (is_taken == Some(true)).then_some(()).ok_or(refusal)
    }

    fn target(&self) -> Option<Gd<RaycastVehicle>> {
        self.vehicle_link.or_parent_of(&self.base())
    }

    /// Whether an earlier child of its vehicle drives that too.
    fn has_rival(&self) -> bool {
        let Some(vehicle) = self.target().filter(|_| self.enabled) else {
            return false;
        };
        (tree::children_of::<Self>(&vehicle).into_iter())
            .take_while(|other| id_of(other) != id_of(&self.base()))
            .filter(|other| !other.is_queued_for_deletion())
            .any(|other| other.bind().enabled && other.bind().target() == self.target())
    }

    fn road_problem(&self) -> Option<String> {
        let Some(road) = self.get_road().filter(|road| !tree::is_leaving(road)) else {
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
        } else if lane >= count {
            let last = count - 1;
            Some(format!(
                "`lane` is {lane}, but the road's lanes are 0 to {last}, so it stops. Choose one of those."
            ))
        } else {
            None
        }
    }

    fn let_go(&mut self) {
        if let Some(mut vehicle) = std::mem::take(&mut self.driven).get::<RaycastVehicle>() {
            driven_vehicle::press(&mut vehicle.bind_mut(), &DriverInputs::default());
        }
        self.driver.restart();
    }

    fn drive(&mut self, mut vehicle: Gd<RaycastVehicle>, dt_s: f64) {
        let (was_idle, had_fault) = (
            self.driver.state() == DriverState::Idle,
            self.driver.fault().is_some(),
        );
        let mut step = |map: &mut TrafficMap, needs_road: bool| {
            let outline = map.bodies.mark_driven(id_of(&vehicle))?;
            let road = self.driver.settings.road.filter(|_| needs_road);
            if road.is_some_and(|road| !map.traffic.network.has_road(road)) {
                return None;
            }
            let car = driven_vehicle::read(&vehicle, outline, map.origin_m);
            Some((
                car,
                self.driver.step(&mut map.traffic, &car, dt_s),
                map.origin_m,
            ))
        };
        // A vehicle or a road that has only just come may not be on this tick's map.
        let is_starting = was_idle && !had_fault;
        let stepped = (map::with(&vehicle, Freshness::Tick, |map| step(map, is_starting))
            .flatten())
        .or_else(|| map::with(&vehicle, Freshness::Now, |map| step(map, false)).flatten());
        // One that goes with its level may outlast its road by a tick.
        if self.driver.fault().is_some() && !tree::is_leaving(&self.base()) {
            let problem = self.road_problem().unwrap_or_else(|| ROAD_ELSEWHERE.into());
            self.show_warnings(STOPPED, &[problem]);
        } else if was_idle || had_fault {
            self.diagnostics().forget(STOPPED);
        }
        let events = std::mem::take(&mut self.driver.events);
        let Some((car, command, origin_m)) = stepped else {
            return;
        };
        self.with_user_code(|_| {
            driven_vehicle::obey(&mut vehicle.bind_mut(), &car, command, origin_m)
        });
        self.announce(&vehicle, events);
        if events.wants_reset && self.reset(vehicle.upcast(), &car).is_some() {
            self.driver.restart();
            self.emit("returned_to_road", &[]);
        }
    }

    /// The last resort.
    fn reset(&mut self, body: Gd<RigidBody3D>, car: &DrivenCar) -> Option<()> {
        let find = |map: &mut TrafficMap| self.driver.reset_point(&map.traffic.network, car);
        let point = map::with(&body, Freshness::Now, find)??;
        let stand = |map: &mut TrafficMap| placement::stand_near(map, &body, point, true).ok();
        // A teleport notifies the vehicle's children, of which this may be one.
        self.with_user_code(|_| map::with(&body, Freshness::Tick, stand))?
    }

    fn announce(&self, vehicle: &Gd<RaycastVehicle>, events: DriverEvents) {
        let plain = [
            (events.is_stuck, "stuck"),
            (events.has_recovered, "recovered"),
            (events.has_arrived, "end_reached"),
        ];
        for (_, name) in plain.into_iter().filter(|(has_happened, _)| *has_happened) {
            self.emit(name, &[]);
        }
        if events.has_changed_road {
            self.emit("road_changed", vslice![self.get_road()]);
        }
        if events.has_changed_lane {
            self.emit("lane_changed", vslice![self.get_lane()]);
        }
        if let Some(junction) = events.junction_ahead.map(node_of::<Node3D>) {
            let roads = map::with(vehicle, Freshness::Tick, |map| {
                let choices = self.driver.choices(&map.traffic.network);
                Array::from_iter(choices.filter_map(node_of::<RoadGenerator>))
            });
            let roads = roads.unwrap_or_default();
            self.emit("junction_approached", vslice![junction, roads]);
        }
    }

    fn emit(&self, name: &'static str, arguments: &[Variant]) {
        signal::emit_later(&self.base(), name, arguments);
    }
}
