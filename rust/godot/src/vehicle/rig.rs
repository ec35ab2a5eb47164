//! Builds the simulation from the node, its wheels and its resources, and again when they change.

use backroads_vehicle::{
    Footprint, MassProperties, Vehicle, VehicleSpec, WheelGround, WheelSpec, prefetch_all,
};
use glam::DVec3;
use godot::classes::physics_server_3d::{BodyParameter, BodyState};
use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{
    BoxShape3D, Engine, PhysicsDirectBodyState3D, PhysicsServer3D, ProjectSettings, RigidBody3D,
};
use godot::prelude::*;

use super::car::Car;
use super::caster::Caster;
use super::properties::{Watch, all_revisions};
use super::recovery::is_sane;
use super::signals::end_slip;
use super::slot::Slot;
use super::{RaycastVehicle, RaycastVehicleWheel, settings};
use crate::compat::free_guard;
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;

/// How often the body's rarely changed properties are read.
const POLL_EVERY_TICKS: u32 = 8;

/// The properties of `RigidBody3D` that the simulation depends on. They give no notice of change.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BodySettings {
    pub mass_kg: f32,
    pub inertia_kg_m2: Vector3,
    pub centre_m: Option<Vector3>,
    pub gravity_scale: f32,
    mask: u32,
    pub can_sleep: bool,
}

impl BodySettings {
    pub fn read(body: &RigidBody3D) -> Self {
        let is_custom = body.get_center_of_mass_mode() == CenterOfMassMode::CUSTOM;
        Self {
            mass_kg: body.get_mass(),
            inertia_kg_m2: body.get_inertia(),
            centre_m: is_custom.then(|| body.get_center_of_mass()),
            gravity_scale: body.get_gravity_scale(),
            mask: body.get_collision_mask(),
            can_sleep: body.is_able_to_sleep(),
        }
    }

    /// Compares those that, as NaN, would reach the body's pose in one step.
    fn has_same_mass(&self, body: &Gd<RigidBody3D>) -> bool {
        let body = Ptrcall::new(body);
        body.get_mass() == self.mass_kg.into()
            && body.get_inertia() == self.inertia_kg_m2
            && body.get_gravity_scale() == self.gravity_scale.into()
            && (self.centre_m).is_none_or(|centre_m| body.get_center_of_mass() == centre_m)
    }
}

/// Work that a car needs from its node before a tick.
#[derive(Clone, Copy)]
pub enum Upkeep {
    FirstTick,
    Rebuild,
    ResetUpright,
}

/// What the vehicle has set up in Godot, and whether that is up to date.
#[derive(Default)]
pub struct Rig {
    pub is_stale: bool,
    pub needs_fitting: bool,
    /// The lost wheels for the next rebuild, in place of those on record.
    pub given_lost_wheels: Option<Vec<backroads_vehicle::LostWheel>>,
    pub is_built: bool,
    pub has_ticked: bool,
    /// The speed that the wheels were last set rolling at.
    pub placed_speed_m_s: f64,
    pub announced_gear: i32,
    pub body: BodySettings,
    pub caster: Option<Caster>,
    /// It costs more to look up than to use.
    pub physics: Option<Gd<PhysicsDirectBodyState3D>>,
    pub grounds: Vec<Option<WheelGround>>,
    /// `reset_upright` was called while the ground could not be probed.
    pub is_due_upright: bool,
    /// It has just stopped being a puppet.
    pub assumes_ground: bool,
    /// Adding a child runs scripts, and one that asked for another rebuild would never return.
    is_rebuilding: bool,
    has_reported_setup: bool,
    unpolled_ticks: u32,
    watches: Vec<Watch>,
    seen_revisions: u64,
    /// The shape owner of the box that stands in for a missing collision shape.
    hull: Option<u32>,
}

impl Rig {
    /// Whether a setting, or the set of wheels, has changed since it was built.
    pub fn is_outdated(&self) -> bool {
        self.is_stale
            || (self.seen_revisions != all_revisions()
                && self.watches.iter().any(Watch::has_changed))
    }

    /// Returns whether the body is in a physics space.
    pub fn find_physics(&mut self, body: &Gd<RigidBody3D>) -> bool {
        if self.physics.is_none() {
            self.physics = PhysicsServer3D::singleton().body_get_direct_state(body.get_rid());
        }
        self.physics.is_some()
    }

    pub fn prefetch(&self) {
        prefetch_all(&self.grounds);
        self.caster.iter().for_each(Caster::prefetch);
    }
}

/// The project's gravity, scaled for `body`.
pub fn default_gravity_m_s2(body: &RigidBody3D) -> DVec3 {
    let settings = ProjectSettings::singleton();
    let size: f64 = settings
        .get_setting("physics/3d/default_gravity")
        .try_to_relaxed()
        .unwrap_or(9.8);
    let direction = settings
        .get_setting("physics/3d/default_gravity_vector")
        .try_to()
        .unwrap_or(Vector3::DOWN);
    direction.into_core() * size * f64::from(body.get_gravity_scale())
}

impl Car {
    /// Takes up the changes that are cheap, and says whether any others are left.
    pub fn due_upkeep(&mut self) -> Option<Upkeep> {
        if !self.rig.has_reported_setup {
            return Some(Upkeep::FirstTick);
        }
        if std::mem::take(&mut self.rig.is_due_upright) {
            return Some(Upkeep::ResetUpright);
        }
        self.rig.unpolled_ticks = (self.rig.unpolled_ticks + 1) % POLL_EVERY_TICKS;
        self.rig.caster.iter_mut().for_each(Caster::age);
        self.needs_rebuild(self.rig.unpolled_ticks == 0)
            .then_some(Upkeep::Rebuild)
    }

    fn needs_rebuild(&mut self, is_thorough: bool) -> bool {
        let revisions = all_revisions();
        let is_body_the_same = if is_thorough {
            BodySettings::read(&self.body) == self.rig.body
        } else {
            self.rig.body.has_same_mass(&self.body)
        };
        if !self.rig.is_built || self.rig.is_outdated() || !is_body_the_same {
            return true;
        }
        if std::mem::replace(&mut self.rig.seen_revisions, revisions) != revisions
            && self.slots.iter().any(|slot| slot.controls.has_changed())
        {
            self.read_wheel_controls();
        }
        false
    }

    fn read_wheel_controls(&mut self) {
        for (slot, controls) in self.slots.iter_mut().zip(self.sim.wheel_controls_mut()) {
            let wheel = slot.node.bind();
            *controls = wheel.controls;
            slot.controls = wheel.controls_revision.watch();
        }
        self.take_up_treads();
    }

    /// Returns the former number of each wheel, and the slots of those that have gone.
    fn match_slots(
        &mut self,
        wheels: Vec<Gd<RaycastVehicleWheel>>,
    ) -> (Vec<Option<usize>>, Vec<Slot>) {
        let mut old: Vec<Option<Slot>> = self.slots.drain(..).map(Some).collect();
        let mut former = Vec::new();
        for node in wheels {
            let is_same = |slot: &Slot| slot.node.instance_id_unchecked() == node.instance_id();
            let index = old
                .iter()
                .position(|slot| slot.as_ref().is_some_and(is_same));
            let kept = index.and_then(|index| old[index].take());
            self.slots.push(kept.unwrap_or_else(|| Slot::new(node)));
            former.push(index);
        }
        for (index, slot) in old.iter_mut().enumerate() {
            let end = slot.as_mut().and_then(|slot| end_slip(index, slot));
            self.events.extend(end);
            slot.iter()
                .for_each(|slot| self.hand_back_tread(index, slot));
        }
        (former, old.into_iter().flatten().collect())
    }

    /// Each wheel's settings. A wheel with a `former` number keeps its spring.
    fn read_wheels(
        &mut self,
        former: impl Fn(usize) -> Option<usize>,
        body_mask: u32,
        watches: &mut Vec<Watch>,
    ) -> Vec<WheelSpec> {
        let read = |(index, slot): (usize, &mut Slot)| {
            slot.adopt_move();
            slot.has_script = slot.node.get_script().is_some();
            let wheel = slot.node.bind();
            let spec = WheelSpec {
                position_m: slot.rest.origin.into_core(),
                carried_kg: former(index).map(|former| self.sim.carried_kg(former)),
                ..wheel.read_spec(watches)
            };
            slot.mask = match wheel.mask {
                0 => body_mask,
                mask => mask,
            };
            spec
        };
        self.slots.iter_mut().enumerate().map(read).collect()
    }

    /// Goes to the server, so that the node's own properties still read "automatic".
    fn send_mass(&self, mass: &MassProperties) {
        let (mut server, rid) = (PhysicsServer3D::singleton(), self.body.get_rid());
        server.body_set_param(
            rid,
            BodyParameter::INERTIA,
            &mass.inertia_kg_m2.into_godot().to_variant(),
        );
        server.body_set_param(
            rid,
            BodyParameter::CENTER_OF_MASS,
            &mass.centre_m.into_godot().to_variant(),
        );
        // Godot would stop a car that is rolling slowly, so the vehicle decides when to sleep.
        server.body_set_state(rid, BodyState::CAN_SLEEP, &false.to_variant());
    }

    fn fit_hull(&mut self, footprint: &Footprint, is_fitting: bool) {
        let (body, hull) = (&mut self.body, &mut self.rig.hull);
        let has_own_shape = body.get_shape_owners().len() > usize::from(hull.is_some());
        if let Some(owner) = hull.take_if(|_| has_own_shape || is_fitting) {
            body.remove_shape_owner(owner);
        }
        if hull.is_none() && !has_own_shape {
            let (centre_m, size_m) = footprint.hull_m();
            let mut shape = BoxShape3D::new_gd();
            shape.set_size(size_m.into_godot());
            let this = body.clone();
            let owner = body.create_shape_owner(&this);
            body.shape_owner_set_transform(
                owner,
                Transform3D::IDENTITY.translated(centre_m.into_godot()),
            );
            body.shape_owner_add_shape(owner, &shape);
            *hull = Some(owner);
        }
    }
}

impl RaycastVehicle {
    /// Lets a script's call see the settings that it has just made. In the middle of a tick the
    /// wheels must stay as they are.
    pub(super) fn refresh_between_ticks(&mut self) {
        let is_due =
            |car: &mut Car| car.turn.is_none() && !car.rig.is_rebuilding && car.needs_rebuild(true);
        if !Engine::singleton().is_editor_hint() && self.car.write(is_due) {
            self.rebuild();
        }
    }

    pub(super) fn keep_up(&mut self, upkeep: Upkeep) {
        self.rebuild();
        match upkeep {
            Upkeep::FirstTick => {
                self.car.write(|car| car.rig.has_reported_setup = true);
                self.report_setup();
            }
            Upkeep::Rebuild => {}
            Upkeep::ResetUpright => self.reset_upright(),
        }
    }

    /// The settings for these wheels. Adds a watch on each source of them to `watches`.
    pub(super) fn read_spec(
        &self,
        car: &Car,
        wheels: Vec<WheelSpec>,
        watches: &mut Vec<Watch>,
    ) -> VehicleSpec {
        let body = BodySettings::read(&car.body);
        let mut spec = VehicleSpec::new(body.mass_kg.into(), wheels);
        let given_kg_m2 = body.inertia_kg_m2.into_core();
        spec.mass.inertia_kg_m2 = DVec3::select(
            given_kg_m2.cmpgt(DVec3::ZERO),
            given_kg_m2,
            spec.mass.inertia_kg_m2,
        );
        spec.mass.centre_m = body
            .centre_m
            .map_or(spec.mass.centre_m, IntoCore::into_core);
        // A game with its own gravity turns Godot's off, and gives the weight as a force.
        spec.gravity_m_s2 = if body.gravity_scale == 0.0 {
            Some(car.body.get_constant_force().into_core() / spec.mass.mass_kg)
                .filter(|gravity_m_s2| is_sane(*gravity_m_s2))
                .map_or(0.0, DVec3::length)
        } else {
            default_gravity_m_s2(&car.body).length()
        };
        spec.chassis = self.chassis.clone();
        spec.motor = settings::read(self.motor.as_ref(), watches);
        spec.drivetrain = settings::read(self.drivetrain.as_ref(), watches);
        spec.assists = settings::read(self.assists.as_ref(), watches);
        if let Some(gearbox) = &car.source.gearbox {
            spec.drivetrain.adopt(gearbox);
        }
        spec
    }

    fn rebuild(&mut self) {
        self.refuse_bad_body_settings();
        self.car.write(|car| car.rig.is_rebuilding = true);
        self.add_caster();
        self.follow_debug_draw();
        self.car.write(|car| car.rig.is_rebuilding = false);
        let is_placed = |wheel: &Gd<RaycastVehicleWheel>| {
            let is_finite = wheel.get_transform().is_finite();
            if !is_finite {
                report::error(wheel, "`transform` is not finite, so the wheel is left out");
            }
            is_finite
        };
        let wheels = self.wheel_children().filter(is_placed).collect();
        let lost = self.car.write(|car| {
            let (former, lost) = car.match_slots(wheels);
            self.reconfigure(car, &former);
            lost
        });
        let _scripts_may_run = free_guard::open(self);
        for mut slot in lost.into_iter().filter(Slot::is_as_drawn) {
            slot.node.set_transform(slot.rest);
        }
    }

    fn add_caster(&mut self) {
        self.car
            .write(|car| car.rig.caster.take_if(|caster| !caster.is_in(&car.body)));
        if self.car.read(|car| car.rig.caster.is_none()) && self.base().is_node_ready() {
            let caster = Caster::new(&mut self.base_mut());
            self.car.write(|car| car.rig.caster = Some(caster));
        }
    }

    fn reconfigure(&self, car: &mut Car, former: &[Option<usize>]) {
        // A lost wheel leaves the other springs, and the body, as they were.
        let is_fit_asked = std::mem::take(&mut car.rig.needs_fitting);
        let is_fitting = is_fit_asked
            || car.rig.given_lost_wheels.is_some()
            || !car.rig.has_ticked
            || former.contains(&None);
        let body = BodySettings::read(&car.body);
        let mut watches = vec![self.revision.watch()];
        let kept_spring = |index: usize| former[index].filter(|_| !is_fitting);
        let wheels = car.read_wheels(kept_spring, body.mask, &mut watches);
        let lost_wheels = car.take_lost_wheels(&wheels, former, is_fit_asked);
        let mut spec = VehicleSpec::with_lost_wheels(wheels, lost_wheels, |wheels| {
            car.fit_hull(&Footprint::new(&wheels), is_fitting);
            self.read_spec(car, wheels, &mut watches)
        });
        if !is_fitting && body.centre_m.is_none() && car.rig.body.centre_m.is_none() {
            spec.mass.centre_m = car.sim.spec().mass.centre_m;
        }
        car.send_mass(&spec.mass);
        if car.rig.is_built {
            car.sim.reconfigure(spec, |index| former[index]);
        } else {
            car.sim = Vehicle::new(spec);
            car.rig.announced_gear = car.sim.gear();
        }
        car.read_wheel_controls();
        car.source.motor = self.motor.clone();
        car.drawing.is_interpolated = false;
        car.rig.grounds = vec![None; car.slots.len()];
        car.rig.physics = None;
        car.rig.watches = watches;
        car.rig.body = body;
        car.rig.is_built = true;
        car.rig.is_stale = car.rig.caster.is_none();
    }
}
