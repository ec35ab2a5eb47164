//! Steps every vehicle in the tree, from one hidden node under its root.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, PhysicsServer3D, Window};
use godot::prelude::*;

use super::car::{Car, SharedCar};
use super::crash::Crashes;
use super::handover::Handover;
use crate::surface;

/// After scripts at the default priority, so that whatever they set is checked, and acts, in the
/// same tick. Before the nodes that draw what the wheels did.
const PRIORITY: i32 = 100;
/// Cars go through each stage of a tick together: few enough that their state stays in the cache
/// between stages, and enough that a stage's code does.
const BATCH_SIZE: usize = 16;
/// A batch is finished this many batches after it was cast, which gives a worker time to wake.
const BATCHES_AHEAD: usize = 2;

thread_local! {
    // Nodes enter and leave the tree on the main thread alone.
    static CARS: RefCell<Rc<Vec<SharedCar>>> = RefCell::default();
    static TICKER: Cell<Option<InstanceId>> = const { Cell::new(None) };
    static IS_TICKER_ON_ITS_WAY: Cell<bool> = const { Cell::new(false) };
}

pub fn join(car: &SharedCar, root: &Gd<Window>) {
    car.write(|car| car.is_in_fleet = true);
    CARS.with_borrow_mut(|cars| Rc::make_mut(cars).push(car.clone()));
    let has_ticker = TICKER.get().is_some_and(InstanceId::lookup_validity);
    if !has_ticker && !IS_TICKER_ON_ITS_WAY.replace(true) {
        // The root takes no children while a scene is entering it.
        let mut parent = root.clone();
        root.linked_callable("add_vehicle_fleet", move |_| add_ticker(&mut parent))
            .call_deferred(&[]);
    }
}

pub fn leave(car: &SharedCar) {
    car.write(|car| (car.is_in_fleet, car.turn) = (false, None));
    CARS.with_borrow_mut(|cars| {
        // A scene's nodes leave in the reverse of the order that they entered in.
        if let Some(index) = cars.iter().rposition(|other| other.is(car)) {
            Rc::make_mut(cars).remove(index);
        }
    });
}

fn add_ticker(root: &mut Gd<Window>) {
    IS_TICKER_ON_ITS_WAY.set(false);
    let mut ticker = Gd::from_init_fn(|base| RaycastVehicleFleet {
        crashes: Rc::default(),
        base,
    });
    ticker.set_name("RaycastVehicleFleet");
    // Each vehicle's own mode decides whether it is paused.
    ticker.set_process_mode(ProcessMode::ALWAYS);
    ticker.set_physics_process_priority(PRIORITY);
    ticker.set_process_priority(PRIORITY);
    ticker.set_physics_process_internal(true);
    ticker.set_process_internal(true);
    root.add_child_ex(&ticker)
        .internal(InternalMode::BACK)
        .done();
    Crashes::listen_for_scenery(&ticker.clone().upcast());
    TICKER.set(Some(ticker.instance_id()));
    if Engine::singleton().is_in_physics_frame() {
        let crashes = ticker.bind().crashes.clone();
        tick(&ticker, &crashes);
    }
}

/// A script that runs in a tick may add or free vehicles, which then changes a copy of the list.
fn cars() -> Rc<Vec<SharedCar>> {
    CARS.with_borrow(Clone::clone)
}

fn tick(ticker: &Node, crashes: &RefCell<Crashes>) {
    // A script that runs in a tick may send the ticker the same notification.
    let Ok(mut crashes) = crashes.try_borrow_mut() else {
        return;
    };
    let (cars, dt_s) = (cars(), ticker.get_physics_process_delta_time());
    let Some(first) = cars.first() else {
        return;
    };
    // With physics on its own thread, what scripts have set waits in a queue until a read.
    PhysicsServer3D::singleton().body_get_mode(first.read(|car| car.body.get_rid()));
    if dt_s <= 0.0 {
        return cars.iter().for_each(|car| car.write(Car::stand_still));
    }
    let is_paused = ticker.get_tree().is_paused();
    surface::forget_colliders();
    crashes.begin_tick(dt_s);
    let mut places = 0..;
    let mut signalling = Vec::new();
    let mut cast = VecDeque::new();
    let mut batches = cars.chunks(BATCH_SIZE);
    let is_worth_sharing = batches.len() > BATCHES_AHEAD && backroads_jobs::core_count() > 1;
    loop {
        for batch in batches.by_ref().take(BATCHES_AHEAD + 1 - cast.len()) {
            batch.iter().for_each(SharedCar::prefetch);
            batch.iter().for_each(|car| car.begin_turn(dt_s, is_paused));
            batch.iter().for_each(SharedCar::find_grounds);
            let due_count = batch.iter().filter(|car| car.put_off_solving()).count();
            let is_shared = is_worth_sharing && due_count > BATCH_SIZE / 4;
            cast.push_back((batch, is_shared.then(|| Handover::offer(batch))));
        }
        let Some((batch, handover)) = cast.pop_front() else {
            break;
        };
        drop(handover);
        batch.iter().for_each(SharedCar::catch_up);
        batch
            .iter()
            .for_each(|car| car.read(|car| car.sim.prefetch_for_finish()));
        for (car, place) in batch.iter().zip(&mut places) {
            crashes.watch(place, car);
        }
        batch.iter().for_each(SharedCar::finish_turn);
        signalling.extend(batch.iter().filter(|car| car.has_signals()));
    }
    let crashed = crashes.resolve(&cars);
    (signalling.into_iter().chain(&crashed)).for_each(SharedCar::emit_signals);
}

fn draw_frame() {
    let fraction = Engine::singleton().get_physics_interpolation_fraction();
    for car in cars().iter() {
        car.draw_between_ticks(fraction);
    }
}

/// The hidden node that steps every [RaycastVehicle]. The first vehicle adds it.
#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
struct RaycastVehicleFleet {
    crashes: Rc<RefCell<Crashes>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for RaycastVehicleFleet {
    fn on_notification(&mut self, what: NodeNotification) {
        let is_tick = match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS => true,
            NodeNotification::INTERNAL_PROCESS => false,
            _ => return,
        };
        let crashes = self.crashes.clone();
        // A script that runs meanwhile may pause the tree, which notifies this node.
        let node = self.base_mut();
        if is_tick {
            tick(&node, &crashes);
        } else if node.get_tree().is_physics_interpolation_enabled() {
            draw_frame();
        }
    }
}
