//! Tells vehicles of their blows, from the fleet's own contacts and from those that the physics
//! engine reports.

use backroads_base::{ColliderMotion, Spatial};
use backroads_crash::{ImpactFilter, ImpactSample};
use backroads_vehicle::{Impact, VehicleEvent, VehicleSimulation};
use glam::DVec3;

use crate::{CrashResolver, CrashWorld, Obstacle, WatchedVehicle};

/// For this long after a vehicle has touched a free body, that body's speed may be its own doing.
const FLUNG_S: f64 = 0.5;

/// A contact of the physics engine's last step. Its velocities hold some of that step's forces and
/// impulses, which in a squeeze are far greater than any real motion.
#[derive(Clone, Copy, Debug)]
pub struct ReportedContact {
    /// The blow as it was reported.
    pub impact: Impact,
    /// The other body's velocity there.
    pub others_m_s: DVec3,
    /// The other body, if it is known.
    pub other: Option<Obstacle>,
    /// Whether that is one of the fleet.
    pub is_with_vehicle: bool,
}

/// One that has yet to be told, after its vehicle's proxy.
pub(crate) struct PendingContact(usize, ReportedContact);

/// What a vehicle needs to tell a true blow.
#[derive(Default)]
pub(crate) struct ImpactHistory {
    filter: Box<ImpactFilter>,
    /// Its velocity before the last step, and before the coming one.
    velocities: [Spatial; 2],
    /// The free bodies that its hull or a wheel has lately touched, each with the time.
    touched: Vec<(u64, f64)>,
    /// How far the scene has moved since the physics engine found its contacts.
    pub shift_m: DVec3,
    /// Whether a saved state has been restored since it was last watched.
    pub is_restored: bool,
    /// Whether this tick starts from such a state.
    is_replaying: bool,
}

impl ImpactHistory {
    pub fn begin_tick(&mut self) {
        self.is_replaying = std::mem::take(&mut self.is_restored);
    }

    pub fn note_velocity(&mut self, velocity: Spatial) {
        self.velocities = [self.velocities[1], velocity];
    }

    fn touch(&mut self, id: u64, now_s: f64) {
        if id != 0 {
            self.touched.retain(|(known, _)| *known != id);
            self.touched.push((id, now_s));
        }
    }

    /// The velocity that its point at `point_m` had before the last step (0), or has now (1).
    fn velocity_at_m_s(&self, sim: &VehicleSimulation, when: usize, point_m: DVec3) -> DVec3 {
        let pose = sim.last_pose.unwrap_or_default();
        let centre_m = pose.transform_point3(sim.vehicle.spec().mass.centre_m);
        self.velocities[when].at_m_s(point_m - centre_m)
    }

    fn feel(&mut self, sim: &mut VehicleSimulation, impact: Impact, is_scenery: bool, now_s: f64) {
        let sample = ImpactSample {
            other: impact.other,
            is_scenery,
            normal: impact.normal,
            speed_m_s: impact.speed_m_s,
        };
        let is_sound = (impact.point_m * impact.speed_m_s).is_finite();
        if is_sound && !self.is_replaying && self.filter.is_new_impact(sample, now_s) {
            sim.events.push(VehicleEvent::Impact(impact));
        }
    }
}

/// `impact` as the other body feels it from the body `id`.
fn returned(impact: Impact, id: u64) -> Impact {
    Impact {
        other: id,
        normal: -impact.normal,
        ..impact
    }
}

impl CrashResolver {
    /// Keeps the contacts of the vehicle that was last added.
    pub(crate) fn take_contacts(
        &mut self,
        vehicle: &mut WatchedVehicle,
        support: impl Fn(usize) -> Option<(u64, ColliderMotion)>,
    ) {
        let (history, solver, now_s) = (
            &mut vehicle.monitor.history,
            &vehicle.sim.vehicle,
            self.now_s,
        );
        let shift_m = std::mem::take(&mut history.shift_m);
        (history.touched).retain(|(_, then_s)| now_s - then_s < FLUNG_S);
        for index in 0..solver.wheel_count() {
            if let Some((id, ColliderMotion::Free)) = support(index) {
                history.touch(id, now_s);
            }
        }
        for mut contact in vehicle.contacts.iter().copied() {
            contact.impact.point_m += shift_m;
            // A light body may also be squeezed through another that it touches.
            let mass_kg = solver.spec().mass.mass_kg;
            let is_light = contact.other.is_some_and(|it| it.is_light_beside(mass_kg));
            if (history.touched.iter()).any(|(id, _)| *id == contact.impact.other || is_light) {
                contact.others_m_s = DVec3::ZERO;
            }
            (self.reported).push(PendingContact(self.members.len() - 1, contact));
        }
        for contact in vehicle.contacts {
            if (contact.other).is_some_and(|other| other.motion == ColliderMotion::Free) {
                history.touch(contact.impact.other, now_s);
            }
        }
    }

    /// A landing that reaches the rims is a blow too, though the hull may touch nothing.
    pub(crate) fn feel_hard_landing(
        &self,
        WatchedVehicle { sim, monitor, .. }: &mut WatchedVehicle,
        support: impl Fn(usize) -> Option<(u64, ColliderMotion)>,
        world: &mut impl CrashWorld,
    ) {
        let Some(landing) = sim.vehicle.hard_landing().filter(|_| sim.tick.is_some()) else {
            return;
        };
        let wheel = sim.vehicle.wheel(landing.wheel);
        let (other, motion) = support(landing.wheel).unwrap_or((0, ColliderMotion::Still));
        let mut speed_m_s = landing.speed_m_s;
        // The wheel itself may have flung a free body, so that body's speed adds nothing.
        if motion != ColliderMotion::Driven {
            let own_m_s = (monitor.history).velocity_at_m_s(sim, 1, wheel.contact_point_m);
            speed_m_s = speed_m_s.min(-own_m_s.dot(wheel.contact_normal));
        }
        let impact = Impact {
            speed_m_s,
            point_m: wheel.contact_point_m,
            normal: wheel.contact_normal,
            other,
        };
        (monitor.history).feel(sim, impact, world.is_scenery(other), self.now_s);
    }

    /// Returns whether the vehicle now has events.
    fn tell(&self, place: usize, impact: Impact, world: &mut impl CrashWorld) -> bool {
        let is_scenery = world.is_scenery(impact.other);
        world.with_vehicle(place, |sim, monitor| {
            monitor.history.feel(sim, impact, is_scenery, self.now_s);
            !sim.events.is_empty()
        })
    }

    /// Tells vehicles of the reported contacts, the hardest first. Returns those that it told.
    pub(crate) fn announce_reported(&mut self, world: &mut impl CrashWorld) -> Vec<usize> {
        let mut felt = Vec::new();
        for PendingContact(proxy, contact) in self.reported.drain(..) {
            let (mut impact, own) = (contact.impact, self.members[proxy]);
            let find = || self.members.iter().find(|it| it.id == impact.other);
            let other = contact.is_with_vehicle.then(find).flatten();
            let mut before_m_s = |place| {
                world.with_vehicle(place, |sim, monitor| {
                    (monitor.history).velocity_at_m_s(sim, 0, contact.impact.point_m)
                })
            };
            let others_m_s = other.map_or(contact.others_m_s, |it| before_m_s(it.place));
            let closing_m_s = others_m_s - before_m_s(own.place);
            impact.speed_m_s = impact.speed_m_s.min(closing_m_s.dot(impact.normal));
            felt.push((own.place, impact));
            // A puppet has no contacts of its own.
            if let Some(other) = other
                && world.with_vehicle(other.place, |sim, _| sim.puppet().is_some())
            {
                felt.push((other.place, returned(impact, own.id)));
            }
        }
        felt.sort_by(|(_, one), (_, other)| other.speed_m_s.total_cmp(&one.speed_m_s));
        felt.retain(|&(place, impact)| self.tell(place, impact, world));
        felt.into_iter().map(|(place, _)| place).collect()
    }

    /// Tells both participants of a blow whose normal points toward the first.
    pub(crate) fn announce(
        &self,
        numbers: [usize; 2],
        speed_m_s: f64,
        (point_m, normal): (DVec3, DVec3),
        world: &mut impl CrashWorld,
    ) {
        let [one, other] = numbers.map(|number| &self.participants[number]);
        let impact = Impact {
            speed_m_s,
            point_m,
            normal,
            other: other.id,
        };
        for (participant, impact) in [(one, impact), (other, returned(impact, one.id))] {
            if let Some(vehicle) = &participant.vehicle {
                self.tell(vehicle.place, impact, world);
            }
        }
    }

    /// Also has each vehicle whose blow has yet to land swept in the next tick.
    pub(crate) fn announce_contacts(&self, world: &mut impl CrashWorld) {
        for contact in self.solver.contacts() {
            let (numbers, normal) = (contact.pair.bodies, contact.normal);
            // A body that is squeezed between two others seems to close on each.
            let arrivals = numbers.map(|number| self.participants[number].arrival);
            let speed_m_s = (contact.speed_m_s).min(-contact.relative_m_s(arrivals).dot(normal));
            self.announce(numbers, speed_m_s, (contact.point_m, normal), world);
            let rebound_m_s = contact.pair.bounce * contact.speed_m_s;
            for (number, normal) in numbers.into_iter().zip([normal, -normal]) {
                let vehicle = self.participants[number].vehicle.as_ref();
                if let Some(vehicle) = vehicle.filter(|_| contact.is_arriving()) {
                    world.with_vehicle(vehicle.place, |_, monitor| {
                        monitor.landing.get_or_insert((normal, rebound_m_s));
                    });
                }
            }
        }
    }
}
