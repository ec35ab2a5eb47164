//! Marks from vehicles' wheels.

use std::collections::BTreeMap;

use backroads_skid::marks::{MarkContact, MarkStyle, PageKey, WheelTrack};
use glam::DAffine3;
use godot::classes::RigidBody3D;
use godot::prelude::*;

use super::{Looks, SkidMarkRibbon};
use crate::compat::free_guard;
use crate::skid::contacts::{StockHints, WheelContact, WheelContacts};
use crate::skid::mark_buffer::MarkBuffer;
use crate::skid::moving_ground;
use crate::skid::tracked_vehicle::{self, TrackedVehicle, WheelFilter};
use crate::support::report;

/// The vehicles that a ribbon follows.
#[derive(Default)]
pub struct Fleet {
    pub assigned: Option<TrackedVehicle>,
    added: Vec<TrackedVehicle>,
    pub wheels: WheelFilter,
    pub has_shifted: bool,
    followed: BTreeMap<InstanceId, Vec<Wheel>>,
}

#[derive(Default)]
struct Wheel {
    tread: WheelTrack,
    last_marked: Option<Marked>,
}

/// What is known of a collider.
#[derive(Clone, Copy)]
struct Marked {
    collider: Option<InstanceId>,
    may_move: bool,
    part: i64,
}

#[godot_api(secondary)]
impl SkidMarkRibbon {
    /// Follows one more [RaycastVehicle] or [VehicleBody3D], within the same budget.
    #[func]
    fn add_vehicle(&mut self, vehicle: Option<Gd<RigidBody3D>>) {
        let Some(vehicle) = report::required(&self.node(), "vehicle", vehicle) else {
            return;
        };
        self.remove_vehicle(Some(vehicle.clone()));
        let subject = TrackedVehicle::new(&vehicle, &self.node());
        self.fleet.added.extend(subject);
    }

    /// Undoes [method add_vehicle]. The vehicle's marks stay.
    #[func]
    fn remove_vehicle(&mut self, vehicle: Option<Gd<RigidBody3D>>) {
        let Some(vehicle) = report::required(&self.node(), "vehicle", vehicle) else {
            return;
        };
        let added = &mut self.fleet.added;
        added.retain(|subject| subject.get().as_ref() != Some(&vehicle));
    }

    /// Every vehicle that it follows, each once: [member vehicle], those added, and
    /// [member vehicle_group].
    #[func]
    pub(super) fn get_vehicles(&self) -> Array<Gd<RigidBody3D>> {
        self.vehicles().into_iter().collect()
    }
}

impl SkidMarkRibbon {
    pub(super) fn follow_vehicles(&mut self) {
        let node = self.node();
        let fleet = &mut self.fleet;
        fleet.assigned.as_mut().map(|subject| subject.find(&node));
        (fleet.added).retain_mut(|subject| subject.find(&node).is_some());
        let hints = StockHints {
            width_m: self.width_m,
            has_shifted: std::mem::take(&mut fleet.has_shifted),
        };
        let vehicles = self.vehicles();
        let reentry = free_guard::open(self);
        let readings: Vec<_> = vehicles
            .iter()
            .map(|it| WheelContacts::read(it, hints))
            .collect();
        drop(reentry);

        let dt_s = self.base().get_physics_process_delta_time();
        let carried = self.is_carried.then_some(&node);
        let board = &mut *self.board.borrow_mut();
        for (vehicle, tyres) in vehicles.iter().zip(readings) {
            if !vehicle.is_instance_valid() {
                continue;
            }
            let (id, count) = (vehicle.instance_id(), tyres.contacts.len());
            self.fleet.wheels.check(vehicle, count, &node);
            let wheels = self.fleet.followed.entry(id).or_default();
            if wheels.len() != count {
                end_marks(wheels, board, &self.style);
                wheels.resize_with(count, Wheel::default);
            }
            for (index, wheel) in wheels.iter_mut().enumerate() {
                if !self.fleet.wheels.has(index) {
                    wheel.tread.end(&mut board.marks, &self.style);
                } else if let Some(contact) = &tyres.contacts[index] {
                    if let Some(footing) = wheel.footing(contact, &self.looks, board, carried) {
                        (wheel.tread).touch(&footing, dt_s, &mut board.marks, &self.style);
                    } else {
                        wheel.tread.end(&mut board.marks, &self.style);
                    }
                } else {
                    wheel.tread.miss(&mut board.marks);
                }
            }
        }
        self.fleet.followed.retain(|id, wheels| {
            let stays = vehicles.binary_search_by_key(id, Gd::instance_id_unchecked);
            (stays.inspect_err(|_| end_marks(wheels, board, &self.style))).is_ok()
        });
    }

    pub(super) fn end_vehicle_marks(&mut self) {
        for wheels in self.fleet.followed.values_mut() {
            end_marks(wheels, &mut self.board.borrow_mut(), &self.style);
        }
    }

    fn vehicles(&self) -> Vec<Gd<RigidBody3D>> {
        let node = self.base();
        let first = match &self.fleet.assigned {
            Some(subject) => subject.get(),
            None => tracked_vehicle::vehicle_above(&node),
        };
        let added = self.fleet.added.iter().filter_map(TrackedVehicle::get);
        let mut vehicles: Vec<_> = first.into_iter().chain(added).collect();
        if !self.vehicle_group.is_empty() && node.is_inside_tree() {
            let members = node.get_tree().get_nodes_in_group(&self.vehicle_group);
            let members = members.iter_shared().filter(tracked_vehicle::is_vehicle);
            let world = node.get_world_3d();
            let members = members.map(Gd::cast::<RigidBody3D>);
            vehicles.extend(members.filter(|member| member.get_world_3d() == world));
        }
        vehicles.sort_by_key(Gd::instance_id_unchecked);
        vehicles.dedup();
        vehicles
    }
}

impl Wheel {
    /// The wheel's footing, if it leaves a mark in this tick. `carried` is a ribbon in a car.
    fn footing(
        &mut self,
        contact: &WheelContact,
        looks: &Looks,
        board: &mut MarkBuffer,
        carried: Option<&Gd<Node>>,
    ) -> Option<MarkContact> {
        if !contact.surface.takes_marks {
            return None;
        }
        let kind = Some(contact.surface.kind);
        let (key, look) = board.palette.choose(contact.entry(looks), kind)?;
        if !self.tread.marks(&contact.touch, &look) {
            return None;
        }
        let marked = self.look_up(contact.collider, board, carried);
        let ground = contact.collider.filter(|_| marked.may_move);
        let to_frame = match ground {
            Some(id) => {
                moving_ground::physical_pose(&moving_ground::node_of(id.to_i64())?)?.inverse()
            }
            None => DAffine3::from_translation(board.origin_m()),
        };
        Some(MarkContact {
            contact: contact.touch.transformed(to_frame),
            page_key: PageKey {
                ground: ground.map(InstanceId::to_i64),
                look: key,
            },
            part: marked.part,
            look,
        })
    }

    fn look_up(
        &mut self,
        collider: Option<InstanceId>,
        board: &mut MarkBuffer,
        carried: Option<&Gd<Node>>,
    ) -> Marked {
        let is_lost = |known: &Marked| carried.is_some() && !board.parts.has(known.part);
        self.last_marked
            .take_if(|known| known.collider != collider || is_lost(known));
        *self.last_marked.get_or_insert_with(|| {
            let node = collider.and_then(|id| moving_ground::node_of(id.to_i64()));
            Marked {
                collider,
                may_move: node.as_ref().is_some_and(moving_ground::may_move),
                part: carried.map_or(0, |ribbon| board.parts.add(node, ribbon)),
            }
        })
    }
}

fn end_marks(wheels: &mut [Wheel], board: &mut MarkBuffer, style: &MarkStyle) {
    for wheel in wheels {
        wheel.tread.end(&mut board.marks, style);
    }
}
