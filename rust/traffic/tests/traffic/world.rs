//! Roads made of arcs, and cars that are a bicycle with lagging steering.

use std::sync::Arc;

use backroads_traffic::*;
use glam::{DQuat, DVec3};

pub const DT_S: f64 = 1.0 / 60.0;
pub const LANE_M: f64 = 3.5;
pub const OUTLINE: BodyOutline = BodyOutline {
    centre_m: DVec3::ZERO,
    half_length_m: 2.2,
    half_width_m: 0.9,
    layers: 1,
    mask: 1,
};
pub const TWO_WAY: WayAttributes = WayAttributes {
    lane_count: 2,
    is_one_way: false,
    shoulder_m: 0.0,
    grip: 1.0,
};
const HANDLING: Handling = Handling {
    pivot_m: DVec3::new(0.0, 0.0, 1.3),
    centre_m: DVec3::ZERO,
    wheelbase_m: 2.6,
    steering: SteeringModel::Wheels {
        lock_rad: 0.6,
        full_rad: 0.6,
        understeer_rad_s2_per_m: 0.0,
    },
    friction: 1.0,
    downforce_s2_per_m2: 0.0,
    fixed_braking_m_s2: None,
    tipping: 2.0,
    power_w_per_kg: 100.0,
    top_speed_m_s: f64::INFINITY,
};

pub fn way_through(
    id: EntityId,
    attributes: WayAttributes,
    points_m: impl IntoIterator<Item = DVec3>,
) -> Arc<Way> {
    let sections = points_m.into_iter().map(|position_m| WaySection {
        position_m,
        up: DVec3::Y,
        width_m: LANE_M * attributes.lane_count as f64,
        crown_m: 0.0,
    });
    Arc::new(Way::new(id, attributes, sections.collect()).unwrap())
}

/// Points 2 m apart on arcs of a length and a curvature, from zero along +Z. Left is +X.
pub fn arcs(arcs: &[(f64, f64)]) -> Vec<DVec3> {
    let (mut points_m, mut heading_rad) = (vec![DVec3::ZERO], 0.0);
    for &(length_m, curvature_per_m) in arcs {
        for _ in 0..(length_m / 2.0).round() as usize {
            let step_m = DQuat::from_rotation_y(heading_rad + curvature_per_m) * DVec3::Z * 2.0;
            points_m.push(points_m[points_m.len() - 1] + step_m);
            heading_rad += 2.0 * curvature_per_m;
        }
    }
    points_m
}

pub struct ModelCar {
    pub car: DrivenCar,
    pub driver: Option<Driver>,
    pub events: Vec<DriverEvents>,
    steer_rad: f64,
}

impl ModelCar {
    pub fn position_m(&self) -> DVec3 {
        self.car.motion.position_m
    }

    pub fn speed_m_s(&self) -> f64 {
        self.car.motion.speed_m_s()
    }

    pub fn driver(&mut self) -> &mut Driver {
        self.driver.as_mut().unwrap()
    }

    pub fn count(&self, is_it: impl Fn(&DriverEvents) -> bool) -> usize {
        self.events.iter().filter(|events| is_it(events)).count()
    }

    fn press(&mut self, inputs: DriverInputs, is_solid: impl Fn(DVec3) -> bool) {
        let (forward, car) = (self.car.motion.forward(), &mut self.car);
        car.gearbox.gear = inputs.shift.unwrap_or(car.gearbox.gear);
        self.steer_rad += (0.6 * inputs.steering - self.steer_rad) * DT_S / 0.15;
        let pull_m_s2 = 4.0 * inputs.throttle * f64::from(car.gearbox.gear) - 9.8 * forward.y;
        let mut speed_m_s = car.motion.speed_m_s() + pull_m_s2 * DT_S;
        let drag_m_s = (0.2 + 10.0 * inputs.brake + 4.0 * inputs.handbrake) * DT_S;
        speed_m_s -= speed_m_s.clamp(-drag_m_s, drag_m_s);
        if is_solid(car.motion.position_m + forward * OUTLINE.half_length_m * speed_m_s.signum()) {
            speed_m_s = 0.0;
        }
        let spin_rad_s = DVec3::Y * speed_m_s * self.steer_rad.tan() / HANDLING.wheelbase_m;
        let motion = &mut car.motion;
        let pivot_m = motion.position_m - forward * 1.3;
        motion.rotation =
            (DQuat::from_scaled_axis(spin_rad_s * DT_S) * motion.rotation).normalize();
        motion.position_m = pivot_m
            + forward.midpoint(motion.forward()) * speed_m_s * DT_S
            + motion.forward() * 1.3;
        motion.velocity_m_s =
            motion.forward() * speed_m_s + spin_rad_s.cross(motion.forward() * 1.3);
        motion.spin_rad_s = spin_rad_s;
    }
}

pub struct TestWorld {
    pub traffic: TrafficWorld,
    pub cars: Vec<ModelCar>,
    /// Scenery that stops a car, and that no driver can see.
    pub is_solid: fn(DVec3) -> bool,
    /// The least distance there has been between two cars' outlines.
    pub least_gap_m: f64,
}

impl TestWorld {
    pub fn new(ways: Vec<Arc<Way>>, junctions: &[JunctionLayout]) -> Self {
        let mut world = TrafficWorld::default();
        world.network.rebuild(ways, junctions);
        Self {
            traffic: world,
            cars: Vec::new(),
            is_solid: |_| false,
            least_gap_m: f64::INFINITY,
        }
    }

    /// Road 1.
    pub fn of_arcs(course: &[(f64, f64)]) -> Self {
        Self::new(vec![way_through(1, TWO_WAY, arcs(course))], &[])
    }

    /// A car with no driver, which keeps its velocity. At a heading of zero it faces +Z.
    pub fn add_body(
        &mut self,
        position_m: DVec3,
        heading_rad: f64,
        speed_m_s: f64,
    ) -> &mut ModelCar {
        let rotation = DQuat::from_rotation_y(heading_rad + std::f64::consts::PI);
        let car = DrivenCar {
            id: 100 + self.cars.len() as EntityId,
            outline: OUTLINE,
            handling: HANDLING,
            motion: RigidMotion {
                position_m,
                rotation,
                velocity_m_s: rotation * DVec3::NEG_Z * speed_m_s,
                spin_rad_s: DVec3::ZERO,
            },
            gearbox: GearboxState {
                gear: 1,
                is_automatic: true,
                pull_m_s2: 3.0,
                ..GearboxState::default()
            },
            grip: Some(1.0),
            wheel_slip: 0.0,
            is_puppet: false,
            is_held: false,
        };
        self.cars.push(ModelCar {
            car,
            driver: None,
            events: Vec::new(),
            steer_rad: 0.0,
        });
        self.cars.last_mut().unwrap()
    }

    /// A car with a driver who follows road 1.
    pub fn add(
        &mut self,
        position_m: DVec3,
        heading_rad: f64,
        speed_m_s: f64,
    ) -> &mut DriverSettings {
        let model = self.add_body(position_m, heading_rad, speed_m_s);
        let mut driver = Driver::new(0);
        driver.reseed(model.car.id as u64);
        driver.settings.road = Some(1);
        &mut model.driver.insert(driver).settings
    }

    /// The same in the right-hand lane of a road along +Z.
    pub fn add_in_lane(&mut self, z_m: f64, speed_m_s: f64) -> &mut DriverSettings {
        self.add(DVec3::new(-0.5 * LANE_M, 0.0, z_m), 0.0, speed_m_s)
    }

    /// Calls `watch` after each tick. It fails if a driver's step allocates.
    pub fn run(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / DT_S).round() as usize {
            let bodies = self.cars.iter().map(|model| {
                let mut body = Obstacle::new(model.car.id, &OUTLINE, &model.car.motion);
                body.is_driven = model.driver.is_some();
                body
            });
            self.traffic.begin_tick(bodies, DT_S);
            for model in &mut self.cars {
                let Some(driver) = &mut model.driver else {
                    model.car.motion.position_m += model.car.motion.velocity_m_s * DT_S;
                    continue;
                };
                let action = assert_no_alloc::assert_no_alloc(|| {
                    driver.step(&mut self.traffic, &model.car, DT_S)
                });
                model.events.extend(
                    Some(std::mem::take(&mut driver.events))
                        .filter(|events| *events != DriverEvents::default()),
                );
                match action {
                    DriverCommand::Controls(inputs) => model.press(inputs, self.is_solid),
                    DriverCommand::Kinematic(motion, _) => model.car.motion = motion,
                }
            }
            for (index, one) in self.cars.iter().enumerate() {
                for other in &self.cars[..index] {
                    self.least_gap_m = self
                        .least_gap_m
                        .min(gap_m(&one.car.motion, &other.car.motion));
                }
            }
            watch(self);
        }
    }
}

/// The widest gap along any side of two outlines. Negative where they overlap.
pub fn gap_m(one: &RigidMotion, other: &RigidMotion) -> f64 {
    let axes = [one, other].map(|motion| [motion.forward(), motion.rotation * DVec3::X]);
    let reach_m = |[forward, right]: [DVec3; 2], axis: DVec3| {
        OUTLINE.half_length_m * forward.dot(axis).abs()
            + OUTLINE.half_width_m * right.dot(axis).abs()
    };
    let gaps_m = axes.into_iter().flatten().map(|axis| {
        (one.position_m - other.position_m).dot(axis).abs()
            - reach_m(axes[0], axis)
            - reach_m(axes[1], axis)
    });
    gaps_m.fold(f64::MIN, f64::max)
}

#[track_caller]
pub fn assert_within(value: f64, range: std::ops::Range<f64>, what: &str) {
    println!("{what}: {value:.3}");
    assert!(
        range.contains(&value),
        "{what} is {value}, outside {range:?}"
    );
}
