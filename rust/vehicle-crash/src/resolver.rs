//! The order of one tick's crashes.

use backroads_base::ColliderMotion;
use backroads_crash::{BroadPhase, ContactSolver};
use backroads_vehicle::VehicleSimulation;
use glam::DAffine3;

use crate::impacts::PendingContact;
use crate::participant::Participant;
use crate::peers::LinkedProxies;
use crate::{CrashMonitor, CrashWorld, ReportedContact};

/// A vehicle whose tick has been solved, and has yet to end.
pub struct WatchedVehicle<'a> {
    /// Its place in the fleet.
    pub place: usize,
    /// Its body's handle.
    pub handle: u64,
    /// Its body's id.
    pub id: u64,
    /// Its state.
    pub sim: &'a mut VehicleSimulation,
    /// Its crashes' state.
    pub monitor: &'a mut CrashMonitor,
    /// The contacts of its hull in the last step.
    pub contacts: &'a [ReportedContact],
}

/// What is left for the caller once a tick's crashes are resolved.
#[derive(Debug, Default)]
pub struct CrashOutcome {
    /// The places of the vehicles that may have new events.
    pub involved: Vec<usize>,
    /// The places of other peers' vehicles that a crash has moved, with the poses to show them at.
    pub shown_poses: Vec<(usize, DAffine3)>,
}

/// A vehicle that can be hit in this tick.
#[derive(Clone, Copy)]
pub(crate) struct FleetMember {
    pub place: usize,
    pub id: u64,
}

/// It keeps its room from tick to tick.
#[derive(Default)]
pub struct CrashResolver {
    pub(crate) dt_s: f64,
    /// The time that it has watched for.
    pub(crate) now_s: f64,
    is_scenery_new: bool,
    /// One for each proxy of `broad_phase`.
    pub(crate) members: Vec<FleetMember>,
    pub(crate) broad_phase: BroadPhase,
    /// The proxies whose path is not known to be clear.
    unsure: Vec<usize>,
    pub(crate) reported: Vec<PendingContact>,
    pub(crate) links: LinkedProxies,
    pub(crate) solver: ContactSolver,
    /// One for each body of `solver`.
    pub(crate) participants: Vec<Participant>,
}

impl CrashResolver {
    /// New scenery may stand in space that was found empty.
    pub fn begin_tick(&mut self, dt_s: f64, is_scenery_new: bool) {
        (self.dt_s, self.now_s, self.is_scenery_new) = (dt_s, self.now_s + dt_s, is_scenery_new);
        self.participants.clear();
        self.members.clear();
        self.broad_phase.proxies.clear();
        self.unsure.clear();
        self.links.clear();
    }

    /// Call it for each vehicle. `support` gives the id and the motion of what a wheel stands on.
    /// `world` is asked for no vehicle.
    pub fn watch(
        &mut self,
        mut vehicle: WatchedVehicle,
        support: impl Fn(usize) -> Option<(u64, ColliderMotion)>,
        world: &mut impl CrashWorld,
    ) {
        vehicle.monitor.history.begin_tick();
        let Some(proxy) = vehicle.monitor.proxy(vehicle.sim, self.dt_s) else {
            return;
        };
        let (index, WatchedVehicle { place, id, .. }) = (self.members.len(), &vehicle);
        self.members.push(FleetMember {
            place: *place,
            id: *id,
        });
        self.broad_phase.proxies.push(proxy);
        self.links.enlist(index, vehicle.monitor, self.dt_s);
        self.take_contacts(&mut vehicle, &support);
        self.feel_hard_landing(&mut vehicle, &support, world);
        if self.is_scenery_new {
            vehicle.monitor.free_space.forget();
        }
        if !(vehicle.monitor).is_path_clear(vehicle.sim, vehicle.handle, world) {
            self.unsure.push(index);
        }
    }

    /// Call it once every vehicle's tick has ended.
    pub fn resolve(&mut self, world: &mut impl CrashWorld) -> CrashOutcome {
        self.solver.begin(self.dt_s);
        let mut due = std::mem::take(&mut self.unsure);
        for &proxy in &due {
            if let Some(number) = self.admit_vehicle(proxy, world) {
                self.participants[number].is_unsure = true;
            }
        }
        due.clear();
        (self.broad_phase).find_pairs(self.dt_s, |one, other| due.extend([one, other]));
        for &proxy in &due {
            self.admit_vehicle(proxy, world);
        }
        self.unsure = due;
        self.settle_with_peers(world);
        let mut involved = self.announce_reported(world);
        self.sweep_all(world);
        self.clear_snags(world);
        self.announce_contacts(world);
        self.record_for_peers(world);
        let shown_poses = self.predict_remotes(world);
        self.apply_impulses(world);
        self.end_remote_tick(world);
        let vehicles = self.participants.drain(..).filter_map(|it| it.vehicle);
        involved.extend(vehicles.map(|vehicle| vehicle.place));
        CrashOutcome {
            involved,
            shown_poses,
        }
    }
}
