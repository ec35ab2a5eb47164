//! The stages of one physics tick of a vehicle.
//!
//! Users' scripts run between the stages and within some, with the car released. They may move or
//! free anything, so each piece of work first asks whether the turn still stands.

use backroads_base::{CrankDemand, CrankOutput, Spatial};
use backroads_vehicle::{ChassisState, prefetch_all};

use super::car::{Car, SharedCar, body_of};
use super::caster::{Hit, prefetch_node};
use super::ground::Footing;
use super::placing::is_placeable;
use super::recovery::is_sane;
use super::rig::{Upkeep, default_gravity_m_s2};
use crate::compat::ptrcall::Ptrcall;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;
use crate::surface::{ColliderMotion, SurfaceLabel};

/// What the stages of a tick hand on.
#[derive(Clone, Copy)]
pub struct Turn {
    pub dt_s: f64,
    pub body: ChassisState,
    /// Whether the hull touched anything in the last step.
    pub has_contacts: bool,
    source: Option<CrankOutput>,
    pub push: Spatial,
}

/// What a car needs before it can go on with a tick.
enum Need {
    Nothing,
    Upkeep(Upkeep),
    Recovery,
    /// It sleeps, but a script may have cause to wake it.
    Watching,
    Torque(CrankDemand),
    Following,
}

impl SharedCar {
    /// Reads the body, runs the driver's assists, and asks the torque source.
    pub fn begin_turn(&self, dt_s: f64, is_paused: bool) {
        let mut need = self.write(|car| car.begin_turn(dt_s, is_paused));
        if let Need::Upkeep(upkeep) = need {
            self.read(Car::node).bind_mut().keep_up(upkeep);
            need = self.write(|car| car.sleep_or_plan(dt_s));
        }
        if let Need::Watching = need {
            self.watch_asleep(dt_s);
            need = self.write(|car| match car.asleep_s {
                Some(_) => Need::Nothing,
                None => car.sleep_or_plan(dt_s),
            });
        }
        match need {
            Need::Recovery => self.read(Car::node).bind_mut().recover(),
            Need::Torque(demand) => {
                let source = Some(self.ask_source(demand));
                self.write(|car| car.turn.iter_mut().for_each(|turn| turn.source = source));
            }
            Need::Following => self.follow(dt_s),
            _ => {}
        }
    }

    /// Casts each wheel.
    pub fn find_grounds(&self) {
        let mut next = 0;
        while let Some((index, hit)) = self.write(|car| car.find_grounds_from(next)) {
            let label = hit
                .collider
                .ask_label(hit.ground.point_m)
                .unwrap_or_default();
            self.write(|car| {
                if car.turn.is_some() {
                    car.stand_on(index, &hit, label);
                }
            });
            next = index + 1;
        }
    }

    /// Hands the forces to Godot, queues the signals and moves the wheel nodes.
    pub fn finish_turn(&self) {
        if self.write(Car::finish_turn) {
            self.move_due_wheels();
        }
    }
}

impl Car {
    /// Runs the substeps, with no call into Godot.
    pub fn solve(&mut self) {
        if let Some(turn) = &mut self.turn {
            self.sim.prefetch_for_advance();
            let source = turn.source.as_ref();
            turn.push = self.sim.advance(&turn.body, &self.rig.grounds, source);
        }
    }

    /// A tick of no length, at a time scale of zero.
    pub fn stand_still(&mut self) {
        if !(self.is_in_fleet && self.asleep_s.is_none() && self.body.can_process()) {
            return;
        }
        for slot in &mut self.slots {
            slot.poses[1].turned_rad = 0.0;
            slot.poses[0] = slot.poses[1];
        }
        // Jolt saves up the gravity of such ticks, and gives it all in the next.
        if let Some(state) = self.rig.physics.as_ref().map(Ptrcall::new) {
            let weight_n = state.get_total_gravity() * self.rig.body.mass_kg;
            state.apply_central_force(-weight_n);
        }
    }

    fn begin_turn(&mut self, dt_s: f64, is_paused: bool) -> Need {
        if !(self.is_in_fleet && Ptrcall::new(&self.body).can_process()) {
            return Need::Nothing;
        }
        // A pause stops Godot's physics even for a node that it spares, and forces would pile up.
        if std::mem::replace(&mut self.was_stepped_in_pause, is_paused)
            && self.last_pose == Some(self.body.get_global_transform())
        {
            return Need::Nothing;
        }
        if self.asleep_s.is_none() {
            self.sim.prefetch_for_plan();
            prefetch_all(&self.slots);
        }
        match self.due_upkeep() {
            Some(upkeep) => Need::Upkeep(upkeep),
            None => self.sleep_or_plan(dt_s),
        }
    }

    fn sleep_or_plan(&mut self, dt_s: f64) -> Need {
        if !self.is_in_fleet || !self.rig.find_physics(&self.body) {
            Need::Nothing
        } else if self.puppet.is_some() {
            let pose = Ptrcall::new(&self.body).get_global_transform();
            if is_placeable(pose) {
                Need::Following
            } else {
                Need::Recovery
            }
        } else if !self.sleeps_on(dt_s) {
            self.plan(dt_s)
        } else if self.has_outside_source() || self.has_surfaces_to_ask() {
            Need::Watching
        } else {
            Need::Nothing
        }
    }

    fn plan(&mut self, dt_s: f64) -> Need {
        let Some(state) = self.rig.physics.as_ref().map(Ptrcall::new) else {
            return Need::Nothing;
        };
        let node = Ptrcall::new(&self.body);
        let pose = node.get_global_transform();
        let velocity = (state.get_linear_velocity(), state.get_angular_velocity());
        let mut body = body_of(pose, velocity, node.is_freeze_enabled());
        // Godot Physics has not worked out a body's gravity before its first step.
        body.gravity_m_s2 = if self.rig.has_ticked {
            state.get_total_gravity().into_core()
        } else {
            default_gravity_m_s2(&self.body).as_vec3().as_dvec3()
        };
        let rates = [
            body.velocity.linear,
            body.velocity.angular,
            body.gravity_m_s2,
        ];
        if !(pose.is_finite() && rates.into_iter().all(is_sane)) {
            return Need::Recovery;
        }
        // A scale of zero leaves it no directions.
        if !body.basis.is_finite() {
            return Need::Nothing;
        }
        (self.last_pose, self.is_recovering) = (Some(pose), false);
        if !std::mem::replace(&mut self.rig.has_ticked, true) {
            let speed_m_s = body.velocity.linear.dot(body.forward());
            if (speed_m_s - self.rig.placed_speed_m_s).abs() > 0.01 {
                self.sim.restart_at(speed_m_s);
            }
        }
        let has_contacts = state.get_contact_count() > 0;
        if has_contacts {
            body.velocity = self.crush_debris(body.velocity).unwrap_or(body.velocity);
        }
        let demand = self.sim.plan(&body, &self.controls, dt_s);
        self.turn = Some(Turn {
            dt_s,
            body,
            has_contacts,
            source: None,
            push: Spatial::default(),
        });
        self.rig.prefetch();
        if self.has_outside_source() {
            Need::Torque(demand)
        } else {
            Need::Nothing
        }
    }

    /// Stops at a wheel whose surface only a `Callable` can name, and returns it.
    fn find_grounds_from(&mut self, first: usize) -> Option<(usize, Hit)> {
        self.turn.as_ref()?;
        for index in first..self.slots.len() {
            prefetch_node(&self.slots[index].node);
            match self.cast_wheel(index) {
                None => {
                    self.slots[index].footing = None;
                    self.rig.grounds[index] = self.assumed_ground(index);
                }
                Some(hit) => match hit.collider.label {
                    Some(label) => self.stand_on(index, &hit, label),
                    None => return Some((index, hit)),
                },
            }
        }
        None
    }

    pub fn cast_wheel(&mut self, index: usize) -> Option<Hit> {
        let caster = self.rig.caster.as_mut()?;
        caster.find_ground(&mut self.sim, index, self.slots[index].mask)
    }

    fn stand_on(&mut self, index: usize, hit: &Hit, label: SurfaceLabel) {
        let is_on_it = |footing: Footing| footing.collider.rid == hit.collider.rid;
        let sharing = || {
            let slots = self.slots.iter();
            let on_it = slots.filter(|slot| slot.footing.is_some_and(is_on_it));
            on_it.count().max(1)
        };
        let (footing, ground) = Footing::new(hit, label, self.sim.carried_kg(index), sharing);
        (self.slots[index].footing, self.rig.grounds[index]) = (Some(footing), Some(ground));
    }

    /// Returns whether wheels with scripts are left to pose.
    fn finish_turn(&mut self) -> bool {
        let Some(turn) = self.turn.take() else {
            return false;
        };
        let (force_n, torque_nm) = (
            turn.push.linear.into_godot(),
            turn.push.angular.into_godot(),
        );
        if !(force_n.is_finite() && torque_nm.is_finite()) {
            report::error(
                &self.body,
                "its forces overflowed, so it was reset. Look for a setting far out of scale",
            );
            self.rig.is_built = false;
            return false;
        }
        self.rig.assumes_ground = false;
        self.finish_wheels(turn.dt_s);
        if self.may_sleep(&turn.body) {
            self.fall_asleep();
            // Moving a wheel that carries a body would wake the vehicle again.
            return false;
        }
        if let Some(state) = self.rig.physics.as_ref().map(Ptrcall::new)
            && !turn.body.is_held
        {
            state.apply_central_force(force_n);
            state.apply_torque(torque_nm);
        }
        self.draw_tick(&turn.body)
    }

    fn finish_wheels(&mut self, dt_s: f64) {
        for index in 0..self.slots.len() {
            let (slot, wheel) = (&mut self.slots[index], self.sim.wheel(index));
            slot.footing.take_if(|_| !wheel.is_grounded);
            if let Some(footing) = slot
                .footing
                .as_ref()
                .filter(|footing| footing.collider.motion == ColliderMotion::Free)
            {
                footing.push_back(wheel.force_n(), wheel.contact_point_m);
            }
            slot.poses = [slot.poses[1], self.sim.wheel_pose(index)];
            if let Some(change) = slot.slip.watch(&wheel, &self.thresholds, dt_s) {
                self.announce_wheel_slip(index, change);
            }
        }
        self.announce_vehicle(dt_s);
    }
}
