//! Keeps fast hulls from passing through things, and tells of their blows.
//!
//! In each tick every vehicle is watched, at little cost. The few that may hit something are then
//! swept, and given the impulses with which Godot's step only just brings them into contact.

mod guard;
mod impact;
mod link;
mod obstacle;
mod party;
mod probe;
mod shell;
mod sweep;
mod upright;

use std::cell::Cell;

use backroads_crash::{BroadPhase, ContactSolver};
use godot::classes::StaticBody3D;
use godot::prelude::*;

use super::car::SharedCar;
use crate::origin::SELF_PLACED_GROUP;
pub use guard::Guard;
pub use impact::Impact;
use impact::Report;
use link::Links;
use party::Party;
use probe::Probe;

thread_local! {
    // Nodes enter the tree on the main thread alone.
    static IS_SCENERY_NEW: Cell<bool> = const { Cell::new(false) };
}

/// The fleet's room for one tick's crashes.
#[derive(Default)]
pub struct Crashes {
    dt_s: f64,
    /// The time that it has watched for.
    now_s: f64,
    is_scenery_new: bool,
    /// For each member of `crowd`, its vehicle's place in the fleet.
    places: Vec<usize>,
    crowd: BroadPhase,
    /// The members whose way ahead is not known to be clear.
    unsure: Vec<usize>,
    reports: Vec<Report>,
    links: Links,
    crash: ContactSolver,
    /// One for each body of `crash`.
    parties: Vec<Party>,
    probe: Probe,
}

impl Crashes {
    /// Has `ticker` hear of new scenery, which may stand in space that was found empty.
    pub fn listen_for_scenery(ticker: &Gd<Node>) {
        let on_added = ticker.linked_callable("notice_scenery", |arguments| {
            let body = arguments[0].try_to::<Gd<StaticBody3D>>();
            // A terrain adds colliders all the time, and well ahead of any vehicle.
            if body.is_ok_and(|body| !body.is_in_group(SELF_PLACED_GROUP)) {
                IS_SCENERY_NEW.set(true);
            }
        });
        ticker.get_tree().connect("node_added", &on_added);
    }

    pub fn begin_tick(&mut self, dt_s: f64) {
        self.is_scenery_new = IS_SCENERY_NEW.take();
        self.parties.clear();
        (self.dt_s, self.now_s) = (dt_s, self.now_s + dt_s);
        self.places.clear();
        self.crowd.proxies.clear();
        self.unsure.clear();
        self.links.clear();
    }

    /// Call it for each vehicle, between the solving of its turn and the end of that.
    pub fn watch(&mut self, place: usize, car: &SharedCar) {
        car.write(|car| {
            car.guard.is_replaying = std::mem::take(&mut car.guard.is_restored);
            let Some(member) = car.as_member(self.dt_s) else {
                return;
            };
            let index = self.places.len();
            self.places.push(place);
            self.crowd.proxies.push(member);
            self.links.enlist(index, car, self.dt_s);
            car.report_contacts(place, self.now_s, &mut self.reports);
            car.feel_landing(self.now_s);
            if self.is_scenery_new {
                car.guard.lookout.forget();
            }
            if !car.is_way_clear(&mut self.probe, self.dt_s) {
                self.unsure.push(index);
            }
        });
    }

    /// Call it once every turn has ended. Returns the vehicles that may now have signals.
    pub fn resolve(&mut self, fleet: &[SharedCar]) -> Vec<SharedCar> {
        self.crash.begin(self.dt_s);
        let mut due = std::mem::take(&mut self.unsure);
        for &member in &due {
            if let Some(party) = self.party_of(member, fleet) {
                self.parties[party].is_unsure = true;
            }
        }
        due.clear();
        (self.crowd).find_pairs(self.dt_s, |one, other| due.extend([one, other]));
        for &member in &due {
            self.party_of(member, fleet);
        }
        self.unsure = due;
        self.settle_claims(fleet);
        let mut signalling = self.announce_reports(fleet);
        self.sweep_all(fleet);
        self.clear_snags();
        self.announce_contacts();
        self.note_claims();
        let poses = self.sway_puppets(fleet);
        self.apply_impulses();
        self.end_showing(fleet);
        let vehicles = self.parties.drain(..).filter_map(|party| party.vehicle);
        signalling.extend(vehicles.map(|vehicle| vehicle.car));
        // Last, since a node's script may hear of its move.
        poses.into_iter().for_each(|(car, pose)| car.show_at(pose));
        signalling
    }
}
