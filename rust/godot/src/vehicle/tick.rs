//! The stages of one physics tick of a vehicle.
//!
//! Users' scripts run between the stages and within some, with the runtime released. They may move
//! or free anything, so each piece of work first asks whether the tick still stands.

use backroads_base::{ColliderMotion, CrankDemand};
use backroads_vehicle::{ChassisFault, ChassisState, prefetch_all};
use backroads_vehicle_crash::{CrashResolver, CrashWorld, WatchedVehicle};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyMode;
use godot::prelude::*;

use super::caster::{GroundHit, WheelCaster, prefetch_node};
use super::runtime::{SharedRuntime, VehicleRuntime};
use super::server_body::plain_id;
use super::{is_placeable, recovery, rig, source, wheel_runtime};
use crate::compat::ptrcall::Ptrcall;
use crate::convert::IntoCore;
use crate::support::report;

/// What a vehicle needs, with its runtime released, to go on with a tick.
enum TickNeed {
    Nothing,
    Upkeep,
    Recovery,
    /// It sleeps, but a script may have cause to wake it.
    Watching,
    Torque(CrankDemand),
    Following,
}

/// Reads the body, runs the driver's assists, and asks the torque source.
pub fn begin(vehicle: &SharedRuntime, dt_s: f64, is_paused: bool) {
    let mut need = vehicle.write(|it| first_need(it, dt_s, is_paused));
    if let TickNeed::Upkeep = need {
        rig::keep_up(&mut vehicle.read(VehicleRuntime::node).bind_mut());
        need = vehicle.write(|it| sleep_or_plan(it, dt_s));
    }
    if let TickNeed::Watching = need {
        watch_asleep(vehicle, dt_s);
        if vehicle.read(|it| !it.sim.is_asleep()) {
            need = vehicle.write(|it| sleep_or_plan(it, dt_s));
        }
    }
    match need {
        TickNeed::Recovery => recovery::recover(&mut vehicle.read(VehicleRuntime::node).bind_mut()),
        TickNeed::Torque(demand) => {
            let output = source::ask(vehicle, demand);
            vehicle.write(|it| it.sim.tick.as_mut().map(|tick| tick.source = Some(output)));
        }
        TickNeed::Following => follow(vehicle, dt_s),
        _ => {}
    }
}

fn first_need(it: &mut VehicleRuntime, dt_s: f64, is_paused: bool) -> TickNeed {
    if !(it.is_in_fleet && Ptrcall::new(&it.body.node).can_process()) {
        return TickNeed::Nothing;
    }
    // A pause stops Godot's physics even for a node that it spares, and forces would pile up.
    if std::mem::replace(&mut it.was_stepped_in_pause, is_paused)
        && it.sim.last_pose == Some(it.body.pose().into_core())
    {
        return TickNeed::Nothing;
    }
    if !it.sim.is_asleep() {
        it.sim.prefetch();
        prefetch_all(&it.wheels);
    }
    if rig::needs_upkeep(it) {
        TickNeed::Upkeep
    } else {
        sleep_or_plan(it, dt_s)
    }
}

fn sleep_or_plan(it: &mut VehicleRuntime, dt_s: f64) -> TickNeed {
    if !(it.is_in_fleet && it.body.find_state()) {
        TickNeed::Nothing
    } else if it.sim.puppet().is_some() {
        match is_placeable(Ptrcall::new(&it.body.node).get_global_transform()) {
            true => TickNeed::Following,
            false => TickNeed::Recovery,
        }
    } else if !(it.sim.is_asleep() && sleeps_on(it, dt_s)) {
        it.wake();
        plan(it, dt_s)
    } else if it.has_outside_source() || has_surfaces_to_ask(it) {
        TickNeed::Watching
    } else {
        TickNeed::Nothing
    }
}

fn plan(it: &mut VehicleRuntime, dt_s: f64) -> TickNeed {
    let Some((mut chassis, pose, has_contacts)) = it.body.read_for_tick(it.sim.has_ticked()) else {
        return TickNeed::Nothing;
    };
    match it.sim.accept(&chassis, pose) {
        Err(ChassisFault::OutOfRange) => return TickNeed::Recovery,
        Err(ChassisFault::Flat) => return TickNeed::Nothing,
        Ok(()) => {}
    }
    if has_contacts {
        let stepped = it.read_chassis();
        let crushed = (it.body).crush_debris(&it.sim.vehicle, &stepped, chassis.velocity);
        chassis.velocity = crushed.unwrap_or(chassis.velocity);
    }
    let demand = it.sim.plan(chassis, has_contacts, dt_s);
    it.caster.iter().for_each(WheelCaster::prefetch);
    if it.has_outside_source() {
        TickNeed::Torque(demand)
    } else {
        TickNeed::Nothing
    }
}

/// Casts each wheel.
pub fn find_grounds(vehicle: &SharedRuntime) {
    let mut next = 0;
    while let Some((index, hit)) = vehicle.write(|it| find_grounds_from(it, next)) {
        let label = (hit.collider.ask_label(hit.ground.point_m)).unwrap_or_default();
        vehicle.write(|it| {
            if it.sim.tick.is_some() {
                it.wheels.stand_on(index, hit, label, &mut it.sim);
            }
        });
        next = index + 1;
    }
}

/// Stops at a wheel whose surface only a `Callable` can name, and returns it.
fn find_grounds_from(it: &mut VehicleRuntime, first: usize) -> Option<(usize, GroundHit)> {
    it.sim.tick.as_ref()?;
    for index in first..it.wheels.len() {
        prefetch_node(&it.wheels[index].node);
        let Some(hit) = it.cast_wheel(index) else {
            it.wheels[index].support = None;
            it.sim.grounds[index] = it.sim.assumed_ground(index);
            continue;
        };
        let Some(label) = hit.collider.label else {
            return Some((index, hit));
        };
        it.wheels.stand_on(index, hit, label, &mut it.sim);
    }
    None
}

/// Shows the crashes a vehicle whose tick has been solved. It is at `place` in the fleet.
pub fn watch_for_crashes(
    it: &mut VehicleRuntime,
    place: usize,
    resolver: &mut CrashResolver,
    world: &mut impl CrashWorld,
) {
    if !it.is_in_fleet || it.sim.last_pose.is_none() {
        return;
    }
    let handle = it.body.rid.to_u64();
    if !it.sim.is_asleep() && it.crashes.is_measuring_due(handle) {
        it.crashes.measure(&it.sim, &it.body.shapes());
        it.body.ask_for_contacts(it.sim.puppet().is_some());
    }
    let has_contacts = it.sim.tick.as_ref().is_some_and(|tick| tick.has_contacts);
    let contacts = has_contacts.then(|| it.body.contacts());
    let vehicle = WatchedVehicle {
        place,
        handle,
        id: plain_id(it.body.node.instance_id_unchecked()),
        sim: &mut it.sim,
        monitor: &mut it.crashes,
        contacts: contacts.as_deref().unwrap_or_default(),
    };
    let support = |index: usize| {
        let collider = &it.wheels[index].support.as_ref()?.collider;
        Some((collider.id.map_or(0, plain_id), collider.motion))
    };
    resolver.watch(vehicle, support, world);
}

/// Hands the forces to Godot, queues the signals and moves the wheel nodes.
pub fn finish(vehicle: &SharedRuntime) {
    if vehicle.write(apply_and_draw) {
        wheel_runtime::move_due(vehicle);
    }
}

/// Returns whether wheels with scripts are left to pose.
fn apply_and_draw(it: &mut VehicleRuntime) -> bool {
    let Ok(ended) = it.sim.end_tick() else {
        let problem = "its forces overflowed, so it was reset. Look for a setting far out of scale";
        report::error(&it.body.node, problem);
        it.rig.outdate();
        return false;
    };
    let Some((chassis, push)) = ended else {
        return false;
    };
    let mut is_on_still_ground = true;
    for (index, wheel) in it.wheels.iter_mut().enumerate() {
        (wheel.support).take_if(|_| !it.sim.vehicle.is_wheel_grounded(index));
        let motion = wheel
            .support
            .as_ref()
            .map(|support| support.collider.motion);
        is_on_still_ground &= motion.is_none_or(|motion| motion == ColliderMotion::Still);
    }
    if !is_on_still_ground {
        it.wheels.push_back(&it.sim.vehicle, 1.0);
    } else if it.sim.may_sleep() && it.rig.body.can_sleep && !chassis.is_held {
        it.sim.fall_asleep();
        it.body.fall_asleep();
        // Moving a wheel that carries a body would wake the vehicle again.
        return false;
    }
    if !chassis.is_held {
        it.body.apply(push);
    }
    draw(it, &chassis)
}

fn draw(it: &mut VehicleRuntime, chassis: &ChassisState) -> bool {
    if let Some(lines) = &mut it.debug_draw {
        lines.draw(&it.sim.vehicle, chassis);
    }
    it.wheels.pose_for_tick(&it.sim, &it.body.node, &it.rig)
}

/// A puppet's whole tick.
fn follow(vehicle: &SharedRuntime, dt_s: f64) {
    let (demand, has_source) = vehicle.write(|it| {
        let pose = it.body.pose();
        // Setting `freeze` or `lock_rotation` takes the mode back.
        if PhysicsServer3D::singleton().body_get_mode(it.body.rid) != BodyMode::KINEMATIC {
            it.body.make_kinematic(pose);
        }
        let chassis = it.read_chassis();
        let demand = it.sim.follow(&chassis, pose.into_core(), dt_s);
        (demand, it.has_outside_source())
    });
    let output = has_source.then(|| source::ask(vehicle, demand));
    let end = |it: &mut VehicleRuntime| {
        it.is_in_fleet
            && it.sim.end_following(output.as_ref(), dt_s)
            && draw(it, &it.read_chassis())
    };
    if vehicle.write(end) {
        wheel_runtime::move_due(vehicle);
    }
}

fn is_moving(it: &VehicleRuntime) -> bool {
    it.is_in_fleet && !it.sim.is_asleep() && it.body.node.can_process()
}

/// A tick of no length, at a time scale of zero.
pub fn stand_still(it: &mut VehicleRuntime) {
    if is_moving(it) {
        it.sim.hold_wheel_poses();
        it.body.cancel_weight(it.rig.body.mass_kg);
    }
}

/// Poses the wheels for a frame that is `fraction` of the way through the last tick.
pub fn draw_between(vehicle: &SharedRuntime, fraction: f64) {
    let pose = |it: &mut VehicleRuntime| {
        it.wheels.is_interpolated
            && is_moving(it)
            && it.wheels.pose(&it.sim, &it.body.node, &it.rig, fraction)
    };
    if vehicle.write(pose) {
        wheel_runtime::move_due(vehicle);
    }
}

/// Whether a sleeper is undisturbed in this tick.
fn sleeps_on(it: &mut VehicleRuntime, dt_s: f64) -> bool {
    it.sim.sleep_through(dt_s)
        && (it.body.state.as_ref()).is_some_and(|state| state.is_sleeping())
        && (!it.sim.is_ground_check_due()
            || (0..it.wheels.len()).all(|at| stands_as_before(it, at)))
}

fn stands_as_before(it: &mut VehicleRuntime, index: usize) -> bool {
    let wheel = &mut it.wheels[index];
    if wheel.adopt_move(wheel.node.get_transform()) {
        it.rig.outdate();
        return false;
    }
    !it.sim.vehicle.is_wheel_grounded(index)
        || it
            .cast_wheel(index)
            .is_some_and(|GroundHit { ground, collider }| {
                if let Some(support) = &mut it.wheels[index].support {
                    support.collider = collider;
                }
                let surface = collider.label.map(|label| label.surface);
                collider.motion == ColliderMotion::Still
                    && it.sim.is_same_ground(index, &ground, surface)
            })
}

/// Whether a sleeper has just looked at its ground, and left a `Callable` unasked.
fn has_surfaces_to_ask(it: &VehicleRuntime) -> bool {
    let mut supports = it.wheels.iter().filter_map(|wheel| wheel.support.as_ref());
    it.sim.is_ground_check_due() && supports.any(|support| support.collider.label.is_none())
}

/// The part of a sleeper's tick that runs scripts.
fn watch_asleep(vehicle: &SharedRuntime, dt_s: f64) {
    let idling = vehicle.write(|it| {
        let is_engine = it
            .has_outside_source()
            .then(|| it.source.engine.is_some())?;
        Some((is_engine, it.sim.idle_demand(is_engine, dt_s)?))
    });
    if let Some((is_engine, demand)) = idling {
        let output = source::ask(vehicle, demand);
        if is_engine {
            vehicle.write(|it| it.sim.idle_crank(demand, &output));
        } else if output.torque_nm > 0.0 {
            vehicle.write(VehicleRuntime::wake);
        }
    }
    let has_same_surface = |index: usize| {
        let stance = |it: &VehicleRuntime| {
            Some((
                it.wheels.get(index)?.support?.collider,
                it.sim.vehicle.wheel(index),
            ))
        };
        vehicle.read(stance).is_none_or(|(collider, wheel)| {
            let label = (collider.label).or_else(|| collider.ask_label(wheel.contact_point_m));
            Some(label.unwrap_or_default().surface) == wheel.surface
        })
    };
    let wheel_count = vehicle.read(|it| it.wheels.len());
    if vehicle.read(has_surfaces_to_ask) && !(0..wheel_count).all(has_same_surface) {
        vehicle.write(VehicleRuntime::wake);
    }
}
