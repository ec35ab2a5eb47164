//! A stand-in for the physics engine: boxes that glide with no gravity. It stops two that
//! overlap only if they close slowly, so all else is the resolver's work.

use backroads_base::{ColliderMotion, Spatial};
use backroads_crash::{
    CollisionHull, CrashBody, OrientedBox, Penetration, ShapePrimitive, safe_speed_m_s,
};
use backroads_vehicle::{ChassisState, Impact, VehicleEvent, VehicleSettings, VehicleSimulation};
use backroads_vehicle_crash::{
    BodyReading, CrashMonitor, CrashResolver, CrashWorld, HullShapes, Obstacle, QueryFilter,
    QueryHit, VehicleReading, WatchedVehicle,
};
use glam::{DAffine3, DMat3, DVec3};

pub const DT_S: f64 = 1.0 / 60.0;
pub const CAR_M: DVec3 = DVec3::new(1.8, 1.0, 4.2);

/// Its handle, its id and its shape's handle are all its number plus one.
pub struct TestBody {
    pub size_m: DVec3,
    pub position_m: DVec3,
    pub velocity: Spatial,
    /// Zero for scenery.
    pub mass_kg: f64,
    pub vehicle: Option<(VehicleSimulation, CrashMonitor)>,
}

impl TestBody {
    pub fn block(size_m: DVec3, position_m: DVec3, mass_kg: f64) -> Self {
        Self {
            size_m,
            position_m,
            velocity: Spatial::default(),
            mass_kg,
            vehicle: None,
        }
    }

    /// One with no wheels, which moves along Z.
    pub fn car(z_m: f64, speed_m_s: f64, mass_kg: f64) -> Self {
        let mut settings = VehicleSettings {
            mass_kg,
            centre_m: Some(DVec3::ZERO),
            // It never turns.
            inertia_kg_m2: DVec3::splat(1e15),
            ..VehicleSettings::default()
        };
        settings.chassis.air_density_kg_m3 = 0.0;
        let mut sim = VehicleSimulation::new(mass_kg);
        sim.rebuild(settings, Vec::new());
        let mut car = Self::block(CAR_M, DVec3::Z * z_m, mass_kg);
        (car.velocity.linear.z, car.vehicle) = (speed_m_s, Some((sim, CrashMonitor::default())));
        car
    }

    pub fn pose(&self) -> DAffine3 {
        DAffine3::from_translation(self.position_m)
    }

    pub fn impacts(&mut self) -> Vec<Impact> {
        let events = std::iter::from_fn(|| self.vehicle.as_mut()?.0.events.pop());
        let impact = |event| match event {
            VehicleEvent::Impact(impact) => Some(impact),
            _ => None,
        };
        events.filter_map(impact).collect()
    }

    fn per_kg(&self) -> f64 {
        match self.motion() {
            ColliderMotion::Free => self.mass_kg.recip(),
            _ => 0.0,
        }
    }

    fn motion(&self) -> ColliderMotion {
        match &self.vehicle {
            Some((sim, _)) if sim.puppet().is_some() => ColliderMotion::Driven,
            _ if self.mass_kg == 0.0 => ColliderMotion::Still,
            _ => ColliderMotion::Free,
        }
    }
}

pub fn shapes(handle: u64, size_m: DVec3) -> HullShapes {
    let mut shapes = HullShapes::default();
    shapes.add(
        handle,
        ShapePrimitive::Cuboid { size_m },
        DAffine3::IDENTITY,
    );
    shapes
}

fn hull(size_m: DVec3) -> CollisionHull {
    let part = ShapePrimitive::Cuboid { size_m }.placed(DAffine3::IDENTITY);
    CollisionHull {
        parts: Vec::from_iter(part),
    }
}

/// A vehicle's place is its number.
#[derive(Default)]
pub struct TestWorld {
    pub bodies: Vec<TestBody>,
    pub query_count: usize,
    resolver: CrashResolver,
}

impl TestWorld {
    pub fn new(bodies: impl Into<Vec<TestBody>>) -> Self {
        Self {
            bodies: bodies.into(),
            ..Self::default()
        }
    }

    pub fn tick(&mut self) {
        let mut resolver = std::mem::take(&mut self.resolver);
        resolver.begin_tick(DT_S, false);
        for place in 0..self.bodies.len() {
            let (body, handle) = (&mut self.bodies[place], place as u64 + 1);
            let Some((mut sim, mut monitor)) = body.vehicle.take() else {
                continue;
            };
            let chassis = ChassisState::new(body.pose(), body.velocity, false);
            if sim.puppet().is_some() {
                sim.follow(&chassis, body.pose(), DT_S);
            } else {
                sim.accept(&chassis, body.pose()).unwrap();
                sim.plan(chassis, false, DT_S);
                sim.solve();
            }
            if monitor.is_measuring_due(handle) {
                monitor.measure(&sim, &shapes(handle, body.size_m));
            }
            let vehicle = WatchedVehicle {
                place,
                handle,
                id: handle,
                sim: &mut sim,
                monitor: &mut monitor,
                contacts: &[],
            };
            resolver.watch(vehicle, |_| None, self);
            sim.end_tick().unwrap();
            self.bodies[place].vehicle = Some((sim, monitor));
        }
        resolver.resolve(self);
        self.resolver = resolver;
        self.stop_slow_contacts();
        for body in &mut self.bodies {
            body.position_m += body.velocity.linear * DT_S;
        }
    }

    fn stop_slow_contacts(&mut self) {
        let count = self.bodies.len();
        for numbers in (0..count).flat_map(|one| (0..one).map(move |other| [one, other])) {
            let [one, other] = self.bodies.get_disjoint_mut(numbers).unwrap();
            let hulls = [hull(one.size_m), hull(other.size_m)];
            let mut found = hulls[0].penetrations(one.pose(), &hulls[1], other.pose(), 0.0);
            let Some(Penetration { normal, .. }) = found.next() else {
                continue;
            };
            let closing_m_s = (other.velocity.linear - one.velocity.linear).dot(normal);
            if (0.0..safe_speed_m_s(DT_S)).contains(&closing_m_s) {
                let impulse_n_s = normal * closing_m_s / (one.per_kg() + other.per_kg());
                one.velocity.linear += impulse_n_s * one.per_kg();
                other.velocity.linear -= impulse_n_s * other.per_kg();
            }
        }
    }

    pub fn run(&mut self, tick_count: usize) {
        (0..tick_count).for_each(|_| self.tick());
    }

    fn body(&mut self, handle: u64) -> &mut TestBody {
        &mut self.bodies[handle as usize - 1]
    }

    fn find(
        &mut self,
        filter: &QueryFilter,
        (size_m, pose): (DVec3, DAffine3),
        margin_m: f64,
    ) -> Option<(QueryHit, Penetration)> {
        self.query_count += 1;
        let mut bodies = (1..).zip(&self.bodies);
        bodies.find_map(|(handle, body)| {
            let (own, other) = (hull(size_m), hull(body.size_m));
            let found = own.penetrations(pose, &other, body.pose(), margin_m).next();
            let found = found.filter(|_| !filter.ignored.contains(&handle))?;
            let obstacle = body.vehicle.is_none().then_some(Obstacle {
                motion: body.motion(),
                per_kg: body.per_kg(),
                velocity_m_s: body.velocity.linear,
            });
            let hit = QueryHit {
                handle,
                id: handle,
                obstacle,
                normal: found.normal,
                is_mesh: false,
            };
            Some((hit, found))
        })
    }
}

impl CrashWorld for TestWorld {
    fn with_vehicle<T>(
        &mut self,
        place: usize,
        work: impl FnOnce(&mut VehicleSimulation, &mut CrashMonitor) -> T,
    ) -> T {
        let (sim, monitor) = self.bodies[place].vehicle.as_mut().unwrap();
        work(sim, monitor)
    }

    fn read_vehicle(&mut self, place: usize) -> Option<VehicleReading> {
        let (body, handle) = (&self.bodies[place], place as u64 + 1);
        Some(VehicleReading {
            handle,
            shapes: shapes(handle, body.size_m),
            shown_pose: Some(body.pose()),
            gravity_m_s2: DVec3::NEG_Y,
        })
    }

    fn wake(&mut self, _: usize) {}

    fn take_back_reactions(&mut self, _: usize) {}

    fn read_body(&mut self, handle: u64) -> Option<BodyReading> {
        let body = self.body(handle);
        let is_free = body.motion() == ColliderMotion::Free;
        Some(BodyReading {
            body: CrashBody {
                pose: body.pose(),
                centre_m: body.position_m,
                velocity: body.velocity,
                mobility: is_free.then(|| (body.per_kg(), DMat3::ZERO)),
                ..CrashBody::default()
            },
            motion: body.motion(),
            can_turn: false,
            layer: 1,
            mask: 1,
            friction: 0.0,
            bounce: 0.0,
        })
    }

    fn is_scenery(&mut self, id: u64) -> bool {
        self.body(id).mass_kg == 0.0
    }

    fn move_body(&mut self, handle: u64, by_m: DVec3) {
        self.body(handle).position_m += by_m;
    }

    fn accelerate(&mut self, handle: u64, gain: Spatial) {
        self.body(handle).velocity += gain;
    }

    fn query_filter(&mut self, handle: u64) -> Option<QueryFilter> {
        Some(QueryFilter {
            space: 1,
            mask: 1,
            ignored: vec![handle],
        })
    }

    fn find_in_box(&mut self, filter: &QueryFilter, space: &OrientedBox) -> Option<QueryHit> {
        Some(self.find(filter, (2.0 * space.half_m, space.pose), 0.0)?.0)
    }

    /// The box round a ray finds all that it would.
    fn find_on_ray(&mut self, _: &QueryFilter, _: [DVec3; 2]) -> Option<QueryHit> {
        None
    }

    fn find_deepest(
        &mut self,
        filter: &QueryFilter,
        (shape, pose): (u64, DAffine3),
        margin_m: f64,
    ) -> Option<QueryHit> {
        let size_m = self.body(shape).size_m;
        Some(self.find(filter, (size_m, pose), margin_m)?.0)
    }

    fn overlap_points_m(
        &mut self,
        filter: &QueryFilter,
        (shape, pose): (u64, DAffine3),
        margin_m: f64,
    ) -> Vec<[DVec3; 2]> {
        let size_m = self.body(shape).size_m;
        let found = self.find(filter, (size_m, pose), margin_m);
        let points_m =
            |it: Penetration| [it.point_m - it.normal * (it.depth_m + margin_m), it.point_m];
        Vec::from_iter(found.map(|(_, it)| points_m(it)))
    }

    fn is_solid(&mut self, _: u64, _: DAffine3, _: u64) -> bool {
        true
    }
}
