//! Steps every vehicle in the tree, from one hidden node under its root.

use std::cell::RefCell;
use std::rc::Rc;

use backroads_jobs::Loan;
use backroads_vehicle::VehicleSimulation;
use backroads_vehicle_crash::CrashResolver;
use glam::DAffine3;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, PhysicsServer3D, StaticBody3D, Window};
use godot::prelude::*;

use super::crash_world::{GodotCrashWorld, QueryParameters};
use super::exceptions::ExceptionLists;
use super::runtime::SharedRuntime;
use super::{signals, tick};
use crate::convert::{IntoCore, IntoGodot};
use crate::support::generated::SELF_PLACED_GROUP;
use crate::support::process_driver::{self, Beat};
use crate::support::schedule;
use crate::surface;

/// Vehicles go through each stage of a tick together: few enough that their state stays in the
/// cache between stages, and enough that a stage's code does.
const BATCH_SIZE: usize = 16;
/// A batch is finished this many batches after it was cast, which gives a worker time to wake.
const BATCHES_AHEAD: usize = 2;

#[derive(Default)]
struct Fleet {
    /// A script that runs in a tick may add or free vehicles, which then changes a copy of the list.
    vehicles: Rc<Vec<SharedRuntime>>,
    driver: FleetDriver,
    /// Whether scenery has been added since the last tick.
    is_scenery_new: bool,
    exceptions: ExceptionLists,
}

#[derive(Clone, Copy, Default)]
enum FleetDriver {
    #[default]
    Absent,
    OnItsWay,
    Added(InstanceId),
}

thread_local! {
    // Nodes enter and leave the tree on the main thread alone. Hold no borrow while a script runs.
    static FLEET: RefCell<Fleet> = RefCell::default();
}

pub fn join(vehicle: &SharedRuntime, root: &Gd<Window>) {
    vehicle.write(|it| it.is_in_fleet = true);
    FLEET.with_borrow_mut(|fleet| {
        Rc::make_mut(&mut fleet.vehicles).push(vehicle.clone());
        match fleet.driver {
            FleetDriver::OnItsWay => return,
            FleetDriver::Added(id) if id.lookup_validity() => return,
            _ => fleet.driver = FleetDriver::OnItsWay,
        }
        // The root takes no children while a scene is entering it.
        let mut parent = root.clone();
        root.linked_callable("add_vehicle_fleet", move |_| add_driver(&mut parent))
            .call_deferred(&[]);
    });
}

pub fn leave(vehicle: &SharedRuntime) {
    vehicle.write(|it| (it.is_in_fleet, it.sim.tick) = (false, None));
    FLEET.with_borrow_mut(|fleet| {
        // A scene's nodes leave in the reverse of the order that they entered in.
        if let Some(index) = fleet.vehicles.iter().rposition(|other| other.is(vehicle)) {
            Rc::make_mut(&mut fleet.vehicles).remove(index);
        }
    });
}

/// Lends the collision exceptions of the colliders that any vehicle's wheels have met.
pub fn with_exceptions<T>(work: impl FnOnce(&mut ExceptionLists) -> T) -> T {
    FLEET.with_borrow_mut(|fleet| work(&mut fleet.exceptions))
}

fn add_driver(root: &mut Gd<Window>) {
    let crashes = RefCell::<(CrashResolver, QueryParameters)>::default();
    let mut driver = process_driver::new(schedule::VEHICLES, move |driver, beat| {
        let vehicles = FLEET.with_borrow(|fleet| fleet.vehicles.clone());
        if beat == Beat::Frame {
            draw_frame(driver, &vehicles);
        } else if let Ok(mut crashes) = crashes.try_borrow_mut() {
            // Or else a script that runs in a tick has sent the driver the same notification.
            let ((resolver, query), vehicles) = (&mut *crashes, &vehicles[..]);
            step(driver, resolver, &mut GodotCrashWorld { vehicles, query });
        }
    });
    FLEET.with_borrow_mut(|fleet| fleet.driver = FleetDriver::Added(driver.instance_id()));
    driver.set_name("RaycastVehicleFleet");
    // Each vehicle's own mode decides whether it is paused.
    driver.set_process_mode(ProcessMode::ALWAYS);
    (root.add_child_ex(&driver).internal(InternalMode::BACK)).done();
    let on_added = driver.linked_callable("notice_scenery", |arguments| {
        let body = arguments[0].try_to::<Gd<StaticBody3D>>();
        // A terrain adds colliders all the time, and well ahead of any vehicle.
        if body.is_ok_and(|body| !body.is_in_group(SELF_PLACED_GROUP)) {
            FLEET.with_borrow_mut(|fleet| fleet.is_scenery_new = true);
        }
    });
    driver.get_tree().connect("node_added", &on_added);
    if Engine::singleton().is_in_physics_frame() {
        driver.notify(NodeNotification::INTERNAL_PHYSICS_PROCESS);
    }
}

fn draw_frame(driver: &Node, vehicles: &[SharedRuntime]) {
    if driver.get_tree().is_physics_interpolation_enabled() {
        let fraction = Engine::singleton().get_physics_interpolation_fraction();
        (vehicles.iter()).for_each(|vehicle| tick::draw_between(vehicle, fraction));
    }
}

fn step(driver: &Node, resolver: &mut CrashResolver, world: &mut GodotCrashWorld) {
    let (vehicles, dt_s) = (world.vehicles, driver.get_physics_process_delta_time());
    let Some(first) = vehicles.first() else {
        return;
    };
    // With physics on its own thread, what scripts have set waits in a queue until a read.
    PhysicsServer3D::singleton().body_get_mode(first.read(|it| it.body.rid));
    if dt_s <= 0.0 {
        return vehicles.iter().for_each(|it| it.write(tick::stand_still));
    }
    let is_paused = driver.get_tree().is_paused();
    surface::forget_colliders();
    let is_scenery_new = FLEET.with_borrow_mut(|it| std::mem::take(&mut it.is_scenery_new));
    resolver.begin_tick(dt_s, is_scenery_new);
    let mut to_begin = vehicles.chunks(BATCH_SIZE);
    let has_worker = to_begin.len() > BATCHES_AHEAD && backroads_jobs::core_count() > 1;
    let mut signalling = Vec::new();
    for (number, batch) in vehicles.chunks(BATCH_SIZE).enumerate() {
        let due_count = if number == 0 { BATCHES_AHEAD + 1 } else { 1 };
        for batch in to_begin.by_ref().take(due_count) {
            batch.iter().for_each(SharedRuntime::prefetch);
            (batch.iter()).for_each(|vehicle| tick::begin(vehicle, dt_s, is_paused));
            batch.iter().for_each(tick::find_grounds);
            solve(batch, has_worker);
        }
        (batch.iter()).for_each(|vehicle| vehicle.read(|it| it.sim.prefetch_for_end()));
        for (vehicle, place) in batch.iter().zip(number * BATCH_SIZE..) {
            vehicle.write(|it| tick::watch_for_crashes(it, place, resolver, world));
        }
        batch.iter().for_each(tick::finish);
        signalling.extend(batch.iter().filter(|it| signals::are_waiting(it)));
    }
    let outcome = resolver.resolve(world);
    for (place, pose) in outcome.shown_poses {
        show_remote(&vehicles[place], pose);
    }
    signalling.extend(outcome.involved.iter().map(|&place| &vehicles[place]));
    signalling.into_iter().for_each(signals::emit_all);
}

/// Runs a batch's substeps, or lets a worker do so while the main thread casts the rays of others.
fn solve(batch: &[SharedRuntime], has_worker: bool) {
    let due = || {
        batch
            .iter()
            .filter(|it| it.read(|it| it.sim.tick.is_some()))
    };
    if has_worker && due().count() > BATCH_SIZE / 4 {
        let mut loan = Loan::with_room(batch.len());
        due().for_each(|vehicle| vehicle.write(|it| loan.add(&mut it.sim)));
        loan.start(VehicleSimulation::solve);
    } else {
        (batch.iter()).for_each(|vehicle| vehicle.write(|it| it.sim.solve()));
    }
}

/// Moves another peer's vehicle. A script may hear of that.
fn show_remote(vehicle: &SharedRuntime, pose: DAffine3) {
    let pose = pose.into_godot();
    let node = vehicle.write(|it| {
        (it.is_in_fleet && it.sim.puppet().is_some()).then(|| {
            it.sim.last_pose = Some(pose.into_core());
            it.node()
        })
    });
    if let Some(mut node) = node {
        node.bind_mut().move_node(pose);
    }
}
