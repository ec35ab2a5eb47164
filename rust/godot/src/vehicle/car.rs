//! A vehicle's running state, which its node shares with the fleet.
//!
//! It is kept outside the node because each borrow of a gdext node ends in two system calls, which
//! cost as much as a car's four rays.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use backroads_base::Spatial;
use backroads_vehicle::{
    ChassisState, SlipThresholds, SlipTimer, Vehicle, VehicleControls, VehicleSpec,
};
use glam::{DMat3, DVec3};
use godot::classes::RigidBody3D;
use godot::prelude::*;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use super::RaycastVehicle;
use super::crash::Guard;
use super::drawing::Drawing;
use super::node::DEFAULT_MASS_KG;
use super::puppet::Puppet;
use super::rig::Rig;
use super::signals::Event;
use super::slot::Slot;
use super::source::Source;
use super::tick::Turn;
use crate::convert::IntoCore;

pub struct Car {
    pub body: Gd<RigidBody3D>,
    /// Whether it is in the fleet. While it is not, `body` may have been freed.
    pub is_in_fleet: bool,
    pub sim: Vehicle,
    pub slots: Vec<Slot>,
    pub rig: Rig,
    pub source: Source,
    pub controls: VehicleControls,
    pub thresholds: SlipThresholds,
    pub slip: SlipTimer,
    pub drawing: Drawing,
    pub events: VecDeque<Event>,
    /// The tick under way. Whatever makes it obsolete, such as a teleport, drops it.
    pub turn: Option<Turn>,
    /// Whether the turn's substeps wait to be run. No closure is given the car in that state.
    is_solve_due: bool,
    /// The pose that the last tick began with, or that a teleport gave since.
    pub last_pose: Option<Transform3D>,
    /// Whether its last tick came while the tree was paused.
    pub was_stepped_in_pause: bool,
    /// Whether it has had no sound tick since it last reported NaN.
    pub is_recovering: bool,
    /// How long it has slept since it last looked at its ground. `None` while it is awake.
    pub asleep_s: Option<f64>,
    pub puppet: Option<Puppet>,
    pub guard: Guard,
}

impl Car {
    /// The node, for slow work that needs its settings. Release the car before binding it.
    pub fn node(&self) -> Gd<RaycastVehicle> {
        self.body.clone().cast()
    }

    /// The global transform, or the local one outside the tree.
    pub fn pose(&self) -> Transform3D {
        if self.body.is_inside_tree() {
            self.body.get_global_transform()
        } else {
            self.body.get_transform()
        }
    }

    /// The chassis as the node has it, without gravity.
    pub fn read_body(&self) -> ChassisState {
        let node = &*self.body;
        let velocity = (node.get_linear_velocity(), node.get_angular_velocity());
        let mut body = body_of(self.pose(), velocity, node.is_freeze_enabled());
        body.velocity = self.puppet.map_or(body.velocity, |puppet| puppet.velocity);
        body
    }

    /// A wheel's last contact, carried along the ground as far as the body has moved since.
    pub fn contact_point_m(&self, index: usize) -> DVec3 {
        let wheel = self.sim.wheel(index);
        let Some(last_pose) = self.last_pose.filter(|_| wheel.is_grounded) else {
            return wheel.contact_point_m;
        };
        let motion = self.pose().into_core() * last_pose.into_core().inverse();
        let moved_m = motion.transform_point3(wheel.contact_point_m) - wheel.contact_point_m;
        wheel.contact_point_m + moved_m.reject_from_normalized(wheel.contact_normal)
    }

    pub fn slot_index(&self, wheel: InstanceId) -> Option<usize> {
        self.slots
            .iter()
            .position(|slot| slot.node.instance_id_unchecked() == wheel)
    }
}

/// Any script may read a vehicle, so a closure given to this must do nothing that runs one.
#[derive(Clone)]
pub struct SharedCar(Rc<ReentrantMutex<RefCell<Car>>>);

impl SharedCar {
    pub fn new(body: Gd<RigidBody3D>) -> Self {
        Self(Rc::new(ReentrantMutex::new(RefCell::new(Car {
            body,
            is_in_fleet: false,
            sim: Vehicle::new(VehicleSpec::new(DEFAULT_MASS_KG.into(), Vec::new())),
            slots: Vec::new(),
            rig: Rig::default(),
            source: Source::default(),
            controls: VehicleControls::default(),
            thresholds: SlipThresholds::default(),
            slip: SlipTimer::default(),
            drawing: Drawing::default(),
            events: VecDeque::new(),
            turn: None,
            is_solve_due: false,
            last_pose: None,
            was_stepped_in_pause: false,
            is_recovering: false,
            asleep_s: None,
            puppet: None,
            guard: Guard::default(),
        }))))
    }

    #[inline]
    pub fn read<T>(&self, read: impl FnOnce(&Car) -> T) -> T {
        read(&self.lock().borrow())
    }

    #[inline]
    pub fn write<T>(&self, write: impl FnOnce(&mut Car) -> T) -> T {
        write(&mut self.lock().borrow_mut())
    }

    /// Leaves the turn's substeps, if it has one, to whoever next touches the car.
    pub fn put_off_solving(&self) -> bool {
        self.write(|car| {
            car.is_solve_due = car.turn.is_some();
            car.is_solve_due
        })
    }

    /// Runs the substeps that were put off. Any thread may.
    pub fn catch_up(&self) {
        drop(self.lock());
    }

    #[inline]
    fn lock(&self) -> ReentrantMutexGuard<'_, RefCell<Car>> {
        let guard = self.0.lock();
        if guard.borrow().is_solve_due {
            let mut car = guard.borrow_mut();
            car.is_solve_due = false;
            car.solve();
        }
        guard
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Starts to fetch the car itself, though not its arrays.
    pub fn prefetch(&self) {
        backroads_vehicle::prefetch(Rc::as_ptr(&self.0), size_of::<Car>());
    }
}

pub fn body_of(
    pose: Transform3D,
    (linear_m_s, angular_rad_s): (Vector3, Vector3),
    is_held: bool,
) -> ChassisState {
    let pose = pose.into_core();
    let (up, back) = (pose.matrix3.y_axis.normalize(), pose.matrix3.z_axis);
    let right = up.cross(back).normalize();
    ChassisState {
        origin_m: pose.translation,
        basis: DMat3::from_cols(right, up, right.cross(up)),
        velocity: Spatial {
            linear: linear_m_s.into_core(),
            angular: angular_rad_s.into_core(),
        },
        gravity_m_s2: DVec3::ZERO,
        is_held,
    }
}
