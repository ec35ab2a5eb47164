use backroads_base::{Spatial, SurfaceProperties, TorqueSource};
use backroads_vehicle::{
    ChassisState, Vehicle, VehicleControls, VehicleSpec, WheelGround, WheelSpec,
};
use glam::{DMat3, DQuat, DVec3};

use crate::obstacles::{self, Solid};

pub const GRAVITY_M_S2: f64 = 9.8;

/// A vehicle over `solids`, at first the plane y = 0, moved as Godot moves a body. Only its wheels collide.
pub struct TestWorld {
    pub vehicle: Vehicle,
    pub controls: VehicleControls,
    pub source: Option<Box<dyn TorqueSource>>,
    pub centre_m: DVec3,
    pub rotation: DQuat,
    pub velocity: Spatial,
    pub gravity_m_s2: DVec3,
    pub surface: SurfaceProperties,
    pub dt_s: f64,
    pub solids: Vec<Solid>,
    pub ray_count: usize,
    grounds: Vec<Option<WheelGround>>,
}

/// Default wheels in pairs, evenly along a 2.6 m wheelbase. An odd one goes in the middle in front.
pub fn car(mass_kg: f64, wheel_count: usize) -> VehicleSpec {
    let last_axle = (wheel_count - 1) / 2;
    let wheel = |index: usize| {
        let is_single = index + 1 == wheel_count && wheel_count % 2 == 1;
        let x = if is_single {
            0.0
        } else {
            [0.8, -0.8][index % 2]
        };
        let z = 1.3 - 2.6 * (index / 2) as f64 / last_axle as f64;
        WheelSpec {
            position_m: DVec3::new(x, 0.33, z),
            ..WheelSpec::default()
        }
    };
    VehicleSpec::new(mass_kg, (0..wheel_count).rev().map(wheel).collect())
}

/// The same with four wheels (front left, front right, rear left, rear right) and no assists.
pub fn unassisted_car() -> VehicleSpec {
    let mut spec = car(1200.0, 4);
    spec.assists.disable_all();
    spec
}

impl TestWorld {
    pub fn new(spec: VehicleSpec, speed_m_s: f64) -> Self {
        let mut world = Self {
            centre_m: spec.mass.centre_m,
            grounds: vec![None; spec.wheels.len()],
            vehicle: Vehicle::new(spec),
            controls: VehicleControls::default(),
            source: None,
            rotation: DQuat::IDENTITY,
            velocity: Spatial {
                linear: DVec3::NEG_Z * speed_m_s,
                angular: DVec3::ZERO,
            },
            gravity_m_s2: DVec3::NEG_Y * GRAVITY_M_S2,
            surface: SurfaceProperties::default(),
            dt_s: 1.0 / 60.0,
            solids: vec![Solid::floor(0.0)],
            ray_count: 0,
        };
        world.vehicle.restart_at(speed_m_s);
        world
    }

    pub fn body(&self) -> ChassisState {
        ChassisState {
            origin_m: self.centre_m - self.rotation * self.vehicle.spec().mass.centre_m,
            basis: DMat3::from_quat(self.rotation),
            velocity: self.velocity,
            gravity_m_s2: self.gravity_m_s2,
            is_held: false,
        }
    }

    pub fn tick(&mut self) {
        let body = self.body();
        let demand = self.vehicle.plan(&body, &self.controls, self.dt_s);
        let output = self.source.as_mut().map(|source| source.tick(demand));
        for (index, ground) in self.grounds.iter_mut().enumerate() {
            let mut cast = |from_m, along_m| {
                self.ray_count += 1;
                obstacles::cast(&self.solids, from_m, along_m)
            };
            let (found, surface) = (self.vehicle.find_ground(index, &mut cast), self.surface);
            *ground = found.map(|(ground, _)| WheelGround { surface, ..ground });
        }
        let push = self.vehicle.advance(&body, &self.grounds, output.as_ref());
        let mass = self.vehicle.spec().mass;
        let local_rad_s2 = self.rotation.inverse() * push.angular / mass.inertia_kg_m2;
        self.velocity.linear += (push.linear / mass.mass_kg + self.gravity_m_s2) * self.dt_s;
        self.velocity.angular += self.rotation * local_rad_s2 * self.dt_s;
        self.centre_m += self.velocity.linear * self.dt_s;
        self.rotation = (DQuat::from_scaled_axis(self.velocity.angular * self.dt_s)
            * self.rotation)
            .normalize();
    }

    /// Runs for this long, calling `watch` after each tick.
    pub fn watch(&mut self, seconds: f64, mut watch: impl FnMut(&mut Self)) {
        for _ in 0..(seconds / self.dt_s).round() as usize {
            self.tick();
            watch(self);
        }
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| {});
    }

    pub fn speed_m_s(&self) -> f64 {
        self.vehicle.speed_m_s(&self.body())
    }

    pub fn rpm(&self) -> f64 {
        self.vehicle.crank_rad_s() / backroads_base::units::RAD_S_PER_RPM
    }

    /// Height is taken half a tick back, which is when the velocity holds.
    pub fn energy_j(&self) -> f64 {
        let mass = self.vehicle.spec().mass;
        let spin_rad_s = self.rotation.inverse() * self.velocity.angular;
        let height_m = self.centre_m.y - 0.5 * self.velocity.linear.y * self.dt_s;
        mass.mass_kg * (0.5 * self.velocity.linear.length_squared() + GRAVITY_M_S2 * height_m)
            + 0.5 * spin_rad_s.dot(mass.inertia_kg_m2 * spin_rad_s)
            + self.vehicle.stored_energy_j()
    }
}

#[track_caller]
pub fn assert_within(actual: f64, expected: f64, share: f64) {
    assert!(
        (actual - expected).abs() <= expected.abs() * share,
        "{actual} is not within {share} of {expected}"
    );
}
