//! The nodes behind a spawner's cars: it reads them, and carries out the spawner's orders.

use backroads_base::WorldPosition;
use backroads_traffic::{
    BodyOutline, CarPlacement, CarStatus, EntityId, RigidMotion, SpawnOrder, SpawnRound, Spawner,
    Visibility,
};
use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::bodies::RoadUser;
use super::driver::RaycastVehicleDriver;
use super::map::{self, Freshness};
use super::{placement, visibility};
use crate::convert::id_of;
use crate::support::signal;
use crate::vehicle::RaycastVehicle;
use crate::world;

#[derive(Clone)]
pub struct TrafficCar {
    vehicle: Gd<RaycastVehicle>,
    driver: Gd<RaycastVehicleDriver>,
}

/// The cars of one traffic node, whose internal children they are while on the road.
#[derive(Default)]
pub struct CarPool {
    pub spawner: Spawner<TrafficCar>,
}

impl Drop for CarPool {
    fn drop(&mut self) {
        for car in self.spawner.handles() {
            if car.is_alive() && car.vehicle.get_parent().is_none() {
                car.vehicle.clone().free();
            }
        }
    }
}

impl CarPool {
    pub fn add(&mut self, mut vehicle: Gd<RaycastVehicle>) {
        let mut driver = RaycastVehicleDriver::child_of(&vehicle).unwrap_or_else(|| {
            let mut driver = RaycastVehicleDriver::new_alloc();
            driver.set_name("Driver");
            vehicle.add_child(&driver);
            driver
        });
        let rng = self.spawner.rng();
        driver.bind_mut().set_seed(rng.i64(0..));
        if let Ok(mut engine) = vehicle.get("engine").try_to::<Gd<Node>>() {
            engine.set("combustion_seed", &rng.i32(0..).to_variant());
        }
        let (id, outline) = (id_of(&vehicle), RoadUser::new(&vehicle).outline());
        (self.spawner).add(TrafficCar { vehicle, driver }, id, outline);
    }

    /// Drops cars that a script has freed, or has taken for itself.
    pub fn forget_taken(&mut self, holder: &Gd<Node3D>) {
        self.spawner.retain(|car, is_placed| {
            if !car.is_alive() {
                return false;
            }
            let parent = car.vehicle.get_parent().map(|parent| id_of(&parent));
            let is_ours =
                car.driver.is_instance_valid() && parent == is_placed.then(|| id_of(holder));
            if !is_ours && !is_placed && parent.is_none() {
                car.vehicle.queue_free();
            } else if !is_ours {
                car.vehicle.bind_mut().set_puppet(false);
            }
            is_ours
        });
    }

    /// Frees all but `count`.
    pub fn trim(&mut self, count: usize, target: Vector3) {
        let distance_m =
            |car: &TrafficCar| car.vehicle.get_global_position().distance_to(target).into();
        for mut car in self.spawner.trim(count, distance_m) {
            car.vehicle.queue_free();
        }
    }

    /// Has every driver stop where it is.
    pub fn halt(&self) {
        for car in self.spawner.handles() {
            car.driver.clone().bind_mut().stand_down();
        }
    }

    pub fn run_round(
        &mut self,
        holder: &Gd<Node3D>,
        road: EntityId,
        round: &SpawnRound,
    ) -> Vec<(TrafficCar, SpawnOrder)> {
        let freshness = if round.is_cut {
            Freshness::Now
        } else {
            Freshness::Tick
        };
        let orders = map::with(holder, freshness, |map| {
            let origin_m = map.origin_m;
            let visibility = Visibility {
                views: &visibility::views(holder, origin_m),
                is_blocked: &visibility::ray_test(holder, origin_m),
            };
            let status = |car: &TrafficCar| car.status(origin_m);
            let first_clear = |car: &TrafficCar, outline: &BodyOutline, motions: &[RigidMotion]| {
                let is_clear = placement::clearance_test(&car.vehicle, holder, outline, origin_m);
                motions.iter().position(is_clear)
            };
            let roads = (&mut map.traffic, road);
            (self.spawner).run_round(round, roads, &visibility, status, first_clear)
        });
        orders.unwrap_or_default()
    }
}

impl TrafficCar {
    /// Scripts run as cars enter and leave the tree, and may free any of them.
    pub fn obey(mut self, order: SpawnOrder, holder: &mut Gd<Node3D>) {
        match order {
            SpawnOrder::Place(placement) if self.is_alive() => self.place(&placement, holder),
            _ if !self.is_whole() => {}
            SpawnOrder::Restyle(style) => style.apply(&mut self.driver.bind_mut().driver.settings),
            SpawnOrder::SetPuppet(is_puppet) => self.vehicle.bind_mut().set_puppet(is_puppet),
            SpawnOrder::Remove if self.is_child_of(holder) => holder.remove_child(&self.vehicle),
            _ => {}
        }
    }

    fn place(&mut self, placement: &CarPlacement, holder: &mut Gd<Node3D>) {
        if placement.is_new && self.vehicle.get_parent().is_none() {
            if !self.is_whole() {
                return self.vehicle.queue_free();
            }
            // Internal, so that a copy of the traffic node does not get cars that nothing tends.
            let adding = holder.add_child_ex(&self.vehicle).force_readable_name(true);
            adding.internal(InternalMode::BACK).done();
        }
        if !(self.is_whole() && self.is_child_of(holder)) {
            return;
        }
        let mut driver = self.driver.bind_mut();
        driver.set_enabled(true);
        driver.driver.start_from(placement.point);
        placement.style.apply(&mut driver.driver.settings);
        drop(driver);
        signal::emit_later(holder, "vehicle_placed", vslice![self.vehicle]);
        self.vehicle.bind_mut().set_puppet(placement.is_puppet);
        RoadUser::new(&self.vehicle).teleport(placement.motion, world::origin_m(holder));
    }

    fn status(&self, origin_m: WorldPosition) -> CarStatus {
        let (vehicle, node) = (self.vehicle.bind(), self.driver.bind());
        let position_m = origin_m + vehicle.read_true_body().origin_m;
        CarStatus::new(position_m, vehicle.get_puppet(), &node.driver, node.enabled)
    }

    fn is_alive(&self) -> bool {
        self.vehicle.is_instance_valid() && !self.vehicle.is_queued_for_deletion()
    }

    fn is_whole(&self) -> bool {
        self.is_alive() && self.driver.is_instance_valid()
    }

    fn is_child_of(&self, holder: &Gd<Node3D>) -> bool {
        (self.vehicle.get_parent()).is_some_and(|parent| id_of(&parent) == id_of(holder))
    }
}
