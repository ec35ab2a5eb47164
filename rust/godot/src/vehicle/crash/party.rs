//! The bodies that take part in a tick's crashes: reading them, and handing back their velocities.

use backroads_base::Spatial;
use backroads_crash::{ContactPair, CrashBody};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyMode;
use godot::prelude::*;

use super::Crashes;
use super::guard::is_within_reason;
use super::link::Role;
use super::obstacle::Obstacle;
use super::probe::Filter;
use super::shell::Shell;
use crate::convert::{self, IntoCore, IntoGodot};
use crate::vehicle::car::{Car, SharedCar};

/// The cosine of the lean up to which a vehicle counts as upright.
const UPRIGHT: f64 = 0.8;
/// The cosine of the tilt beyond which a wheel is on an obstacle, and not on the ground.
const FLAT: f64 = 0.966;
/// From this speed, a vehicle's velocity is not upset by its springs.
const DRIVING_M_S: f64 = 10.0;

pub struct Party {
    pub obstacle: Obstacle,
    pub vehicle: Option<Vehicle>,
    layer: u32,
    mask: u32,
    material: [f64; 2],
    /// The velocity that it would move with, but for the crash.
    pub velocity: Spatial,
    /// Its velocity before this tick's forces.
    pub arrival: Spatial,
    /// The velocity that it was last swept with.
    pub swept: Option<Spatial>,
    /// Whether it must be swept through the scenery, whatever its velocity.
    pub is_unsure: bool,
    /// The parties that it has been tested against, and whether each is solid to it.
    pub solids: Vec<(usize, bool)>,
}

/// What a party has if it is one of ours.
pub struct Vehicle {
    pub car: SharedCar,
    pub member: usize,
    pub shell: Shell,
    /// The least size of the box round its shapes.
    pub thinnest_m: f64,
    pub filter: Filter,
    pub role: Option<Role>,
    /// What this tick's forces add to its velocity.
    pub gain: Spatial,
    pub landing: Option<(DVec3, f64)>,
}

impl Party {
    fn new(obstacle: Obstacle, body: &CrashBody) -> Self {
        let server = PhysicsServer3D::singleton();
        Self {
            vehicle: None,
            layer: server.body_get_collision_layer(obstacle.rid),
            mask: server.body_get_collision_mask(obstacle.rid),
            material: obstacle.material(),
            velocity: body.velocity,
            arrival: body.velocity,
            swept: None,
            is_unsure: false,
            solids: Vec::new(),
            obstacle,
        }
    }

    pub fn feels(&self, other: &Self) -> bool {
        self.mask & other.layer != 0
    }

    pub fn role(&self) -> Option<Role> {
        self.vehicle.as_ref()?.role
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.role(), Some(Role::Remote))
    }
}

impl Crashes {
    /// The party of a member of the crowd, unless it has left the physics.
    pub(super) fn party_of(&mut self, member: usize, fleet: &[SharedCar]) -> Option<usize> {
        let is_it = |party: &Party| party.vehicle.as_ref().is_some_and(|it| it.member == member);
        self.parties.iter().position(is_it).or_else(|| {
            let shared = &fleet[self.places[member]];
            let (party, body) = shared.write(|car| car.as_party(shared, member, self.dt_s))?;
            self.parties.push(party);
            Some(self.crash.add_body(body))
        })
    }

    pub(super) fn party_for(&mut self, obstacle: Obstacle) -> Option<usize> {
        let is_it = |party: &Party| party.obstacle.rid == obstacle.rid;
        self.parties.iter().position(is_it).or_else(|| {
            let body = obstacle.body()?;
            self.parties.push(Party::new(obstacle, &body));
            Some(self.crash.add_body(body))
        })
    }

    /// Materials combine as they do in Godot.
    pub(super) fn meeting(&self, bodies: [usize; 2]) -> ContactPair {
        let [one, other] = bodies.map(|number| &self.parties[number]);
        // Only another peer's vehicle that can be told of a blow gives way to it.
        let moves = |this: &Party, by: &Party| {
            let is_told = this.is_remote() && matches!(by.role(), Some(Role::Local));
            this.feels(by) && (this.obstacle.is_free() || is_told)
        };
        ContactPair {
            bodies,
            moves: [moves(one, other), moves(other, one)],
            stays_level: [one.is_remote(), other.is_remote()],
            is_other_swept: other.vehicle.is_some(),
            holds_off: one.is_remote() || other.is_remote(),
            friction: one.material[0].min(other.material[0]).abs(),
            bounce: (one.material[1] + other.material[1]).clamp(0.0, 1.0),
        }
    }

    /// Moves a vehicle a little, before the step.
    pub(super) fn move_aside(&mut self, number: usize, by_m: DVec3) {
        if by_m != DVec3::ZERO {
            self.vehicle(number).car.write(Car::wake);
            let state = &mut self.parties[number].obstacle.state;
            let pose = state.get_transform().translated(by_m.into_godot());
            state.set_transform(pose);
        }
    }

    pub(super) fn apply_impulses(&mut self) {
        for (number, party) in self.parties.iter_mut().enumerate() {
            let change = self.crash.body(number).velocity - party.velocity;
            let is_sound = is_within_reason(DVec3::ZERO, change.fastest_m_s(1.0));
            if change == Spatial::default() || !is_sound || !party.obstacle.is_free() {
                continue;
            }
            if let Some(vehicle) = &party.vehicle {
                vehicle.car.write(Car::wake);
                vehicle.car.write(|car| car.sim.forget_external_forces());
            }
            let state = &mut party.obstacle.state;
            let linear_m_s = state.get_linear_velocity() + change.linear.into_godot();
            let angular_rad_s = state.get_angular_velocity() + change.angular.into_godot();
            state.set_linear_velocity(linear_m_s);
            state.set_angular_velocity(angular_rad_s);
        }
    }
}

impl Car {
    /// Undoes what its wheels have put on rigid bodies in this tick.
    pub(super) fn take_back_reactions(&self) {
        for (index, slot) in self.slots.iter().enumerate() {
            if let Some(footing) = &slot.footing {
                let wheel = self.sim.wheel(index);
                footing.push_back(-wheel.force_n(), wheel.contact_point_m);
            }
        }
    }

    fn as_party(
        &mut self,
        shared: &SharedCar,
        member: usize,
        dt_s: f64,
    ) -> Option<(Party, CrashBody)> {
        // Scripts have run since it was watched.
        let rid = self.is_in_fleet.then(|| self.body.get_rid())?;
        (PhysicsServer3D::singleton().body_get_space(rid).is_valid()).then_some(())?;
        let obstacle = Obstacle::new(rid, Some(self.body.instance_id()))?;
        let mut body = self.crash_body(&obstacle, dt_s)?;
        let push = self.guard.push;
        let gain = (body.mobility).map_or_else(Spatial::default, |(per_kg, per_kg_m2)| Spatial {
            linear: push.linear * per_kg * dt_s,
            angular: per_kg_m2 * push.angular * dt_s,
        });
        body.velocity = body.velocity + gain;
        let speed_m_s = body.velocity.fastest_m_s(self.guard.reach_m);
        is_within_reason(body.centre_m, speed_m_s).then_some(())?;
        let shell = Shell::read(&self.body);
        self.measure(&shell);
        let vehicle = Vehicle {
            car: shared.clone(),
            member,
            shell,
            thinnest_m: 2.0 * self.guard.bounds?.half_m.min_element(),
            filter: Filter::new(obstacle.state.get_space_state()?, &self.body),
            role: self.role(),
            gain,
            landing: self.guard.landing.take(),
        };
        let party = Party {
            vehicle: Some(vehicle),
            arrival: body.velocity - gain,
            ..Party::new(obstacle, &body)
        };
        Some((party, body))
    }

    fn crash_body(&self, obstacle: &Obstacle, dt_s: f64) -> Option<CrashBody> {
        let mut body = obstacle.body()?;
        let mass = &self.sim.spec().mass;
        body.centre_m = body.pose.transform_point3(mass.centre_m);
        body.mass_kg = mass.mass_kg;
        body.up = self.driving_plane(&body);
        // Godot Physics has not worked these out before a body's first step.
        let can_turn = obstacle.mode != BodyMode::RIGID_LINEAR;
        let principal = DMat3::from_diagonal(mass.inertia_kg_m2.recip() * f64::from(can_turn));
        let per_kg_m2 = body.pose.matrix3 * principal * body.pose.matrix3.transpose();
        let is_mobile = obstacle.is_free() || self.remote().is_some();
        body.mobility = is_mobile.then_some((mass.mass_kg.recip(), per_kg_m2));
        if let Some(remote) = self.remote() {
            body.velocity = remote.velocity;
        } else if obstacle.mode == BodyMode::KINEMATIC {
            let end = convert::unscaled(self.pose())?;
            body.velocity = velocity_between(body.pose, end, mass.centre_m, dt_s);
        } else if !obstacle.is_free() {
            body.velocity = Spatial::default();
        }
        Some(body)
    }

    /// The normal of the ground under its wheels, or else of the horizon, if it is upright on that.
    fn driving_plane(&self, body: &CrashBody) -> Option<DVec3> {
        let roof = body.pose.matrix3.y_axis;
        if self.puppet.is_some() {
            return Some(roof);
        }
        let wheels = (0..self.sim.wheel_count()).map(|index| self.sim.wheel(index));
        let normals = wheels.filter_map(|wheel| wheel.is_grounded.then_some(wheel.contact_normal));
        let ground: DVec3 = normals.filter(|normal| normal.dot(roof) > FLAT).sum();
        let sky = || (-self.body.get_gravity().into_core()).try_normalize();
        let up = (ground.try_normalize().or_else(sky)).filter(|up| up.dot(roof) > UPRIGHT)?;
        // A wheel on a bump tilts that, but the plane must hold the way that the vehicle goes.
        let velocity_m_s = body.velocity.linear;
        let square = up.reject_from(velocity_m_s).normalize_or_zero();
        let is_driving = velocity_m_s.length() > DRIVING_M_S && square.dot(up) > FLAT;
        Some(if is_driving { square } else { up })
    }
}

fn velocity_between(start: DAffine3, end: DAffine3, centre_m: DVec3, dt_s: f64) -> Spatial {
    let turn = DQuat::from_mat3(&(end.matrix3 * start.matrix3.transpose()));
    Spatial {
        linear: (end.transform_point3(centre_m) - start.transform_point3(centre_m)) / dt_s,
        angular: if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() / dt_s,
    }
}
