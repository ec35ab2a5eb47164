//! The bodies that take part in a tick's crashes: reading them, and handing back their velocities.

use backroads_base::{ColliderMotion, Spatial};
use backroads_crash::{ContactPair, CrashBody};
use backroads_vehicle::VehicleSimulation;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::monitor::is_within_reason;
use crate::peers::PeerRole;
use crate::{
    BodyReading, CrashMonitor, CrashResolver, CrashWorld, HullShapes, QueryFilter, QueryHit,
    VehicleReading,
};

/// The cosine of the lean up to which a vehicle counts as upright.
const UPRIGHT: f64 = 0.8;
/// The cosine of the tilt beyond which a wheel is on an obstacle, and not on the ground.
const FLAT: f64 = 0.966;
/// From this speed, a vehicle's velocity is not upset by its springs.
const DRIVING_M_S: f64 = 10.0;

pub(crate) struct Participant {
    pub handle: u64,
    pub id: u64,
    /// Its body has the velocity that it would move with, but for the crash.
    pub reading: BodyReading,
    pub vehicle: Option<CrashVehicle>,
    /// Its velocity before this tick's forces.
    pub arrival: Spatial,
    /// The velocity that it was last swept with.
    pub swept: Option<Spatial>,
    /// Whether it must be swept through the scenery, whatever its velocity.
    pub is_unsure: bool,
    /// The participants that it has been tested against, and whether each is solid to it.
    pub solids: Vec<(usize, bool)>,
}

/// What a participant has if it is one of the fleet.
pub(crate) struct CrashVehicle {
    pub place: usize,
    pub proxy: usize,
    pub shapes: HullShapes,
    pub shown_pose: Option<DAffine3>,
    /// The least size of the box round its shapes.
    pub thinnest_m: f64,
    pub filter: QueryFilter,
    pub role: Option<PeerRole>,
    /// What this tick's forces add to its velocity.
    pub gain: Spatial,
    pub landing: Option<(DVec3, f64)>,
}

impl Participant {
    fn new(handle: u64, id: u64, reading: BodyReading) -> Self {
        Self {
            handle,
            id,
            reading,
            vehicle: None,
            arrival: reading.body.velocity,
            swept: None,
            is_unsure: false,
            solids: Vec::new(),
        }
    }

    pub fn is_free(&self) -> bool {
        self.reading.motion == ColliderMotion::Free
    }

    pub fn is_pushed_by(&self, other: &Self) -> bool {
        self.reading.mask & other.reading.layer != 0
    }

    pub fn is(&self, role: PeerRole) -> bool {
        (self.vehicle.as_ref()).is_some_and(|vehicle| vehicle.role == Some(role))
    }
}

impl CrashResolver {
    /// The number of a proxy's participant, unless it has left the physics.
    pub(crate) fn admit_vehicle(
        &mut self,
        proxy: usize,
        world: &mut impl CrashWorld,
    ) -> Option<usize> {
        let is_it = |it: &Participant| it.vehicle.as_ref().is_some_and(|it| it.proxy == proxy);
        self.participants.iter().position(is_it).or_else(|| {
            let participant = self.read_vehicle(proxy, world)?;
            Some(self.admit(participant))
        })
    }

    pub(crate) fn admit_obstacle(
        &mut self,
        hit: &QueryHit,
        world: &mut impl CrashWorld,
    ) -> Option<usize> {
        let known = (self.participants.iter()).position(|it| it.handle == hit.handle);
        known.or_else(|| {
            let reading = world.read_body(hit.handle).filter(is_sound)?;
            Some(self.admit(Participant::new(hit.handle, hit.id, reading)))
        })
    }

    fn admit(&mut self, participant: Participant) -> usize {
        let number = self.solver.add_body(participant.reading.body);
        self.participants.push(participant);
        number
    }

    fn read_vehicle(&self, proxy: usize, world: &mut impl CrashWorld) -> Option<Participant> {
        let (member, dt_s) = (self.members[proxy], self.dt_s);
        let vehicle = world.read_vehicle(member.place)?;
        let filter = world.query_filter(vehicle.handle)?;
        let mut reading = world.read_body(vehicle.handle).filter(is_sound)?;
        world.with_vehicle(member.place, |sim, monitor| {
            let mut body = crash_body(&reading, &vehicle, sim, monitor, dt_s)?;
            let gain =
                (body.mobility).map_or_else(Spatial::default, |(per_kg, per_kg_m2)| Spatial {
                    linear: monitor.push.linear * per_kg * dt_s,
                    angular: per_kg_m2 * monitor.push.angular * dt_s,
                });
            body.velocity += gain;
            let speed_m_s = body.velocity.fastest_m_s(monitor.reach_m);
            is_within_reason(body.centre_m, speed_m_s).then_some(())?;
            monitor.measure(sim, &vehicle.shapes);
            reading.body = body;
            Some(Participant {
                vehicle: Some(CrashVehicle {
                    place: member.place,
                    proxy,
                    shapes: vehicle.shapes,
                    shown_pose: vehicle.shown_pose,
                    thinnest_m: 2.0 * monitor.bounds?.half_m.min_element(),
                    filter,
                    role: monitor.role(sim),
                    gain,
                    landing: monitor.landing.take(),
                }),
                arrival: body.velocity - gain,
                ..Participant::new(vehicle.handle, member.id, reading)
            })
        })
    }

    pub(crate) fn vehicle(&self, number: usize) -> &CrashVehicle {
        (self.participants[number].vehicle.as_ref()).expect("only vehicles are swept")
    }

    pub(crate) fn share_space(&self, numbers: [usize; 2]) -> bool {
        self.vehicle(numbers[0]).filter.space == self.vehicle(numbers[1]).filter.space
    }

    /// Materials combine as they do in Godot.
    pub(crate) fn pair(&self, bodies: [usize; 2]) -> ContactPair {
        let [one, other] = bodies.map(|number| &self.participants[number]);
        // Only another peer's vehicle that can be told of a blow gives way to it.
        let moves = |this: &Participant, by: &Participant| {
            let is_told = this.is(PeerRole::Remote) && by.is(PeerRole::Local);
            this.is_pushed_by(by) && (this.is_free() || is_told)
        };
        let are_remote = [one, other].map(|it| it.is(PeerRole::Remote));
        ContactPair {
            bodies,
            moves: [moves(one, other), moves(other, one)],
            stays_level: are_remote,
            is_other_swept: other.vehicle.is_some(),
            holds_off: are_remote.contains(&true),
            friction: one.reading.friction.min(other.reading.friction).abs(),
            bounce: (one.reading.bounce + other.reading.bounce).clamp(0.0, 1.0),
        }
    }

    /// Moves a vehicle a little, before the step.
    pub(crate) fn move_aside(&self, number: usize, by_m: DVec3, world: &mut impl CrashWorld) {
        if by_m != DVec3::ZERO {
            world.wake(self.vehicle(number).place);
            world.move_body(self.participants[number].handle, by_m);
        }
    }

    pub(crate) fn apply_impulses(&self, world: &mut impl CrashWorld) {
        for (number, participant) in self.participants.iter().enumerate() {
            let change = self.solver.body(number).velocity - participant.reading.body.velocity;
            let is_sound = is_within_reason(DVec3::ZERO, change.fastest_m_s(1.0));
            if change == Spatial::default() || !is_sound || !participant.is_free() {
                continue;
            }
            if let Some(vehicle) = &participant.vehicle {
                world.wake(vehicle.place);
                world.with_vehicle(vehicle.place, |sim, _| sim.vehicle.forget_external_forces());
            }
            world.accelerate(participant.handle, change);
        }
    }
}

fn is_sound(BodyReading { body, .. }: &BodyReading) -> bool {
    body.centre_m.is_finite()
        && body.velocity.fastest_m_s(1.0).is_finite()
        && (body.mobility).is_none_or(|(per_kg, per_kg_m2)| (per_kg_m2 * per_kg).is_finite())
}

fn crash_body(
    reading: &BodyReading,
    vehicle: &VehicleReading,
    sim: &VehicleSimulation,
    monitor: &CrashMonitor,
    dt_s: f64,
) -> Option<CrashBody> {
    let (mut body, mass, remote) = (reading.body, &sim.vehicle.spec().mass, monitor.remote(sim));
    body.centre_m = body.pose.transform_point3(mass.centre_m);
    body.mass_kg = mass.mass_kg;
    body.up = driving_plane(&body, sim, vehicle.gravity_m_s2);
    // Godot Physics has not worked these out before a body's first step.
    let principal = DMat3::from_diagonal(mass.inertia_kg_m2.recip() * f64::from(reading.can_turn));
    let per_kg_m2 = body.pose.matrix3 * principal * body.pose.matrix3.transpose();
    let is_mobile = reading.motion == ColliderMotion::Free || remote.is_some();
    body.mobility = is_mobile.then_some((mass.mass_kg.recip(), per_kg_m2));
    body.velocity = match (remote, reading.motion) {
        (Some(remote), _) => remote.velocity,
        (None, ColliderMotion::Free) => body.velocity,
        (None, ColliderMotion::Still) => Spatial::default(),
        (None, ColliderMotion::Driven) => {
            velocity_between(body.pose, vehicle.shown_pose?, mass.centre_m, dt_s)
        }
    };
    Some(body)
}

/// The normal of the ground under its wheels, or else of the horizon, if it is upright on that.
fn driving_plane(body: &CrashBody, sim: &VehicleSimulation, gravity_m_s2: DVec3) -> Option<DVec3> {
    let roof = body.pose.matrix3.y_axis;
    if sim.puppet().is_some() {
        return Some(roof);
    }
    let wheels = (0..sim.vehicle.wheel_count()).map(|index| sim.vehicle.wheel(index));
    let normals = wheels.filter_map(|wheel| wheel.is_grounded.then_some(wheel.contact_normal));
    let ground: DVec3 = normals.filter(|normal| normal.dot(roof) > FLAT).sum();
    let sky = || (-gravity_m_s2).try_normalize();
    let up = (ground.try_normalize().or_else(sky)).filter(|up| up.dot(roof) > UPRIGHT)?;
    // A wheel on a bump tilts that, but the plane must hold the way that the vehicle goes.
    let velocity_m_s = body.velocity.linear;
    let square = up.reject_from(velocity_m_s).normalize_or_zero();
    let is_driving = velocity_m_s.length() > DRIVING_M_S && square.dot(up) > FLAT;
    Some(if is_driving { square } else { up })
}

fn velocity_between(start: DAffine3, end: DAffine3, centre_m: DVec3, dt_s: f64) -> Spatial {
    let turn = DQuat::from_mat3(&(end.matrix3 * start.matrix3.transpose()));
    Spatial {
        linear: (end.transform_point3(centre_m) - start.transform_point3(centre_m)) / dt_s,
        angular: if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis() / dt_s,
    }
}
