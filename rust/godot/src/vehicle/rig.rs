//! Builds the simulation from the node, its wheels and its resources, and again when they change.

use backroads_vehicle::{SceneSetup, VehicleSettings, WheelSpec, is_sane_rate};
use glam::DVec3;
use godot::init::is_editor_hint;

use super::caster::WheelCaster;
use super::debug_draw::DebugDraw;
use super::recovery::{self, BodySettings};
use super::runtime::VehicleRuntime;
use super::server_body::plain_id;
use super::wheel_runtime::WheelRuntime;
use super::{RaycastVehicle, RaycastVehicleWheel, settings};
use crate::convert::IntoCore;
use crate::support::changes::Dirty;
use crate::support::prelude::*;

/// How often the body's rarely changed properties are read.
const POLL_EVERY_TICKS: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RigChange {
    /// A setting, or the set of wheels.
    Settings,
    /// What a script adds to a wheel, or a tyre's heat and wear. These need no rebuild.
    WheelControls,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RigState {
    Ready,
    /// Adding a child runs scripts, and one that asked for another rebuild would never return.
    AddingChildren,
    /// `reset_upright` was called while the ground could not be probed.
    DueUpright,
}

/// Whether a vehicle's simulation is up to date.
pub struct VehicleRig {
    state: RigState,
    /// As it was last built with.
    pub body: BodySettings,
    pub changes: Dirty<RigChange>,
    unpolled_ticks: u32,
}

impl Default for VehicleRig {
    fn default() -> Self {
        Self {
            state: RigState::Ready,
            body: BodySettings::default(),
            changes: Dirty::marked(RigChange::Settings),
            unpolled_ticks: 0,
        }
    }
}

impl VehicleRig {
    /// While it is not, the wheel nodes are alive and still the vehicle's.
    pub fn is_outdated(&self) -> bool {
        self.changes.is_marked()
    }

    /// Does nothing unless it is in the state `from`.
    pub fn change_state(&mut self, from: RigState, to: RigState) {
        if self.state == from {
            self.state = to;
        }
    }

    pub fn outdate(&self) {
        self.changes.mark(RigChange::Settings);
    }
}

/// Call it once in each tick. Takes up the changes that are cheap, and says whether [`keep_up`] has
/// any left.
pub fn needs_upkeep(it: &mut VehicleRuntime) -> bool {
    if !it.sim.has_ticked() || it.rig.state == RigState::DueUpright {
        return true;
    }
    it.rig.unpolled_ticks = (it.rig.unpolled_ticks + 1) % POLL_EVERY_TICKS;
    it.caster.iter_mut().for_each(WheelCaster::age);
    needs_rebuild(it, it.rig.unpolled_ticks == 0)
}

fn needs_rebuild(it: &mut VehicleRuntime, is_thorough: bool) -> bool {
    if it.rig.is_outdated() {
        if it.rig.changes.take().contains(&RigChange::Settings) {
            it.rig.outdate();
            return true;
        }
        read_wheel_controls(it);
    }
    if is_thorough {
        BodySettings::read(&it.body.node) != it.rig.body
    } else {
        !it.rig.body.has_same_mass(&it.body.node)
    }
}

pub fn keep_up(node: &mut RaycastVehicle) {
    rebuild(node);
    if !node.runtime.read(|it| it.sim.has_ticked()) {
        // A game has no warning icons, so it gets them in its log.
        node.show_warnings("set-up", &node.warnings());
    }
    if node.runtime.read(|it| it.rig.state == RigState::DueUpright) {
        node.runtime.write(|it| it.rig.state = RigState::Ready);
        node.reset_upright();
    }
}

/// Lets a script's call see the settings that it has just made. In the middle of a tick the wheels
/// must stay as they are.
pub fn refresh(node: &mut RaycastVehicle) {
    let is_due = |it: &mut VehicleRuntime| {
        it.sim.tick.is_none() && it.rig.state != RigState::AddingChildren && needs_rebuild(it, true)
    };
    if !is_editor_hint() && node.runtime.write(is_due) {
        rebuild(node);
    }
}

fn rebuild(node: &mut RaycastVehicle) {
    recovery::refuse_bad_body_settings(node);
    keep_helper_nodes(node);
    let is_placed = |wheel: &Gd<RaycastVehicleWheel>| {
        let is_finite = wheel.get_transform().is_finite();
        if !is_finite {
            (wheel.bind()).error("`transform` is not finite, so the wheel is left out");
        }
        is_finite
    };
    let wheels = node.wheel_children().filter(is_placed).collect();
    let gone = node.runtime.write(|it| {
        let gone = it.wheels.replace(wheels, &it.sim.vehicle);
        reconfigure(node, it);
        gone
    });
    node.with_user_code(|_| {
        for mut wheel in gone.into_iter().filter(WheelRuntime::is_as_drawn) {
            wheel.node.set_transform(wheel.rest);
        }
    });
}

/// Adds the hidden children that it needs, and frees those that it does not.
fn keep_helper_nodes(node: &mut RaycastVehicle) {
    let (runtime, is_drawn) = (node.runtime.clone(), node.debug_draw);
    let (state, has_caster, has_lines) = runtime.write(|it| {
        it.caster.take_if(|caster| !caster.is_in(&it.body.node));
        (it.debug_draw).take_if(|lines| !lines.instance.is_instance_valid());
        if let Some(mut lines) = it.debug_draw.take_if(|_| !is_drawn) {
            lines.instance.queue_free();
        }
        let state = std::mem::replace(&mut it.rig.state, RigState::AddingChildren);
        (state, it.caster.is_some(), it.debug_draw.is_some())
    });
    let mut body = node.base_mut();
    if !has_caster && body.is_node_ready() {
        let caster = WheelCaster::new(&mut body);
        runtime.write(|it| it.caster = Some(caster));
    }
    if is_drawn && !has_lines && body.is_node_ready() {
        let lines = DebugDraw::new(&mut body);
        runtime.write(|it| it.debug_draw = Some(lines));
    }
    runtime.write(|it| it.rig.state = state);
}

fn reconfigure(node: &RaycastVehicle, it: &mut VehicleRuntime) {
    let (changes, body) = (it.rig.changes.clone(), BodySettings::read(&it.body.node));
    changes.take();
    node.revision().subscribe(&changes, RigChange::Settings);
    let read_wheel = |wheel: &mut WheelRuntime| {
        wheel.adopt_move(wheel.node.get_transform());
        wheel.has_script = wheel.node.get_script().is_some();
        let settings = wheel.node.bind();
        wheel.mask = Some(settings.mask)
            .filter(|&it| it != 0)
            .unwrap_or(body.mask);
        let spec = settings.read_spec(wheel.rest, &changes);
        (plain_id(wheel.node.instance_id()), spec)
    };
    let wheels = it.wheels.iter_mut().map(read_wheel).collect();
    let settings = read_settings(node, it, &body);
    let rebuilt = it.sim.rebuild(settings, wheels);
    it.body.fit(&it.sim.vehicle.spec().mass, &rebuilt);
    read_wheel_controls(it);
    (it.source.motor, it.rig.body) = (node.motor.clone(), body);
    if it.caster.is_none() {
        it.rig.outdate();
    }
}

fn read_wheel_controls(it: &mut VehicleRuntime) {
    let vehicle = &mut it.sim.vehicle;
    vehicle.wake();
    for (index, wheel) in it.wheels.iter().enumerate() {
        let node = wheel.node.bind();
        (node.controls_revision).subscribe(&it.rig.changes, RigChange::WheelControls);
        vehicle.wheel_controls_mut()[index] = node.controls;
        vehicle.change_tread(index, node.take_tread_change());
    }
}

fn read_settings(
    node: &RaycastVehicle,
    it: &VehicleRuntime,
    body: &BodySettings,
) -> VehicleSettings {
    let (changes, mass_kg) = (&it.rig.changes, f64::from(body.mass_kg));
    // A game with its own gravity turns Godot's off, and gives the weight as a force.
    let gravity_m_s2 = if body.gravity_scale == 0.0 {
        let given_m_s2 = it.body.node.get_constant_force().into_core() / mass_kg;
        Some(given_m_s2).filter(|&it| is_sane_rate(it))
    } else {
        Some(it.body.default_gravity_m_s2())
    };
    let mut drivetrain = settings::read(node.drivetrain.as_ref(), changes);
    if let Some(gearbox) = &it.source.gearbox {
        drivetrain.adopt(gearbox);
    }
    VehicleSettings {
        mass_kg,
        inertia_kg_m2: body.inertia_kg_m2.into_core(),
        centre_m: body.centre_m.map(IntoCore::into_core),
        gravity_m_s2: gravity_m_s2.map_or(0.0, DVec3::length),
        chassis: node.chassis.clone(),
        motor: settings::read(node.motor.as_ref(), changes),
        drivetrain,
        assists: settings::read(node.assists.as_ref(), changes),
    }
}

/// What is wrong with the vehicle as its nodes now are.
pub fn warnings(node: &RaycastVehicle, it: &VehicleRuntime) -> Vec<&'static str> {
    let body = BodySettings::read(&it.body.node);
    let read_wheel = |wheel: Gd<RaycastVehicleWheel>| {
        let known = it.wheels.index_of(wheel.instance_id());
        let rest = known.map_or(wheel.get_transform(), |index| it.wheels[index].rest);
        wheel.bind().read_spec(rest, &it.rig.changes)
    };
    let wheels: Vec<WheelSpec> = node.wheel_children().map(read_wheel).collect();
    let scene = SceneSetup {
        is_scaled: (it.body.pose().basis.get_scale() - Vector3::ONE).length() > 0.01,
        has_own_motor: node.motor.is_some(),
        lacks_torque_script: (node.motor.as_ref()).is_some_and(|it| !it.has_method("_get_torque")),
        has_custom_integrator: it.body.node.is_using_custom_integrator(),
        has_blind_wheel: body.mask == 0 && node.wheel_children().any(|it| it.bind().mask == 0),
        hull_corners_m: it.body.shape_corners_m(),
    };
    (read_settings(node, it, &body).into_spec(wheels)).warnings(&scene)
}
