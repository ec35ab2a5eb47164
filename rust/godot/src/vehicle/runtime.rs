//! A vehicle's running state, which its node shares with the fleet.
//!
//! It is kept outside the node because each borrow of a gdext node ends in two system calls, which
//! cost as much as a car's four rays.

use std::cell::RefCell;
use std::rc::Rc;

use backroads_base::Spatial;
use backroads_jobs::Lendable;
use backroads_vehicle::{ChassisState, VehicleSimulation, prefetch};
use backroads_vehicle_crash::CrashMonitor;
use godot::classes::RigidBody3D;
use godot::prelude::*;
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use super::RaycastVehicle;
use super::body::{ChassisBody, DEFAULT_MASS_KG};
use super::caster::{GroundHit, WheelCaster};
use super::debug_draw::DebugDraw;
use super::rig::VehicleRig;
use super::source::OutsideSource;
use super::wheel_runtime::WheelSet;
use crate::convert::IntoCore;

pub struct VehicleRuntime {
    pub body: ChassisBody,
    /// While it is not, `body` may have been freed.
    pub is_in_fleet: bool,
    /// Whether its last tick came while the tree was paused.
    pub was_stepped_in_pause: bool,
    /// No closure is given the runtime while this is away with a worker.
    pub sim: Lendable<VehicleSimulation>,
    pub rig: VehicleRig,
    pub wheels: WheelSet,
    pub caster: Option<WheelCaster>,
    pub source: OutsideSource,
    pub crashes: CrashMonitor,
    pub debug_draw: Option<DebugDraw>,
}

impl VehicleRuntime {
    /// The node, for slow work that needs its settings. Release the runtime before binding it.
    pub fn node(&self) -> Gd<RaycastVehicle> {
        self.body.node.clone().cast()
    }

    /// The chassis as the node has it, without gravity.
    pub fn read_chassis(&self) -> ChassisState {
        let node = &*self.body.node;
        let own = || Spatial {
            linear: node.get_linear_velocity().into_core(),
            angular: node.get_angular_velocity().into_core(),
        };
        let velocity = self.sim.puppet().map_or_else(own, |puppet| puppet.velocity);
        ChassisState::new(
            self.body.pose().into_core(),
            velocity,
            node.is_freeze_enabled(),
        )
    }

    pub fn wake(&mut self) {
        if self.sim.wake() && self.body.node.is_instance_valid() {
            self.body.wake();
        }
    }

    pub fn cast_wheel(&mut self, index: usize) -> Option<GroundHit> {
        let mask = self.wheels[index].mask;
        (self.caster.as_mut()?).find_ground(&mut self.sim.vehicle, index, mask)
    }

    pub fn has_outside_source(&mut self) -> bool {
        self.source.is_present(&mut self.sim.vehicle, &self.rig)
    }
}

/// Any script may read a vehicle, so a closure given to this must do nothing that runs one.
#[derive(Clone)]
pub struct SharedRuntime {
    runtime: Rc<ReentrantMutex<RefCell<VehicleRuntime>>>,
    /// Only to prefetch by.
    sim_address: *const VehicleSimulation,
}

impl SharedRuntime {
    pub fn new(node: Gd<RigidBody3D>) -> Self {
        let runtime = VehicleRuntime {
            body: ChassisBody::new(node),
            is_in_fleet: false,
            was_stepped_in_pause: false,
            sim: Lendable::new(VehicleSimulation::new(DEFAULT_MASS_KG.into())),
            rig: VehicleRig::default(),
            wheels: WheelSet::default(),
            caster: None,
            source: OutsideSource::default(),
            crashes: CrashMonitor::default(),
            debug_draw: None,
        };
        Self {
            sim_address: &raw const *runtime.sim,
            runtime: Rc::new(ReentrantMutex::new(RefCell::new(runtime))),
        }
    }

    #[inline]
    pub fn read<T>(&self, read: impl FnOnce(&VehicleRuntime) -> T) -> T {
        read(&self.lock().borrow())
    }

    #[inline]
    pub fn write<T>(&self, write: impl FnOnce(&mut VehicleRuntime) -> T) -> T {
        write(&mut self.lock().borrow_mut())
    }

    /// No result depends on the worker, since a tick that it has not solved is solved here.
    #[inline]
    fn lock(&self) -> ReentrantMutexGuard<'_, RefCell<VehicleRuntime>> {
        let guard = self.runtime.lock();
        if guard.borrow().sim.is_away() {
            let sim = &mut guard.borrow_mut().sim;
            sim.take_back();
            sim.solve();
        }
        guard
    }

    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.runtime, &other.runtime)
    }

    /// Starts to fetch the runtime itself, though not its arrays.
    pub fn prefetch(&self) {
        prefetch(Rc::as_ptr(&self.runtime), size_of::<VehicleRuntime>());
        prefetch(self.sim_address, size_of::<VehicleSimulation>());
    }
}
