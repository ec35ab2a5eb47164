//! What follows from where the wheels are: axles, loads, springs and brakes.

use glam::{DMat3, DVec2, DVec3};

use crate::chassis::MassProperties;
use crate::drivetrain::{DriveLayout, SkidSteering};
use crate::strut::Strut;
use crate::vehicle::VehicleSpec;
use crate::wheel::WheelSpec;

const EARTH_GRAVITY_M_S2: f64 = 9.8;
/// A wheel this near the centre line is on neither side.
const CENTRED_WITHIN_M: f64 = 0.02;

/// The box that a set of wheels stands in, from which a vehicle's shape can be guessed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footprint {
    /// The middle of the hubs' bounds.
    pub middle_m: DVec3,
    /// Width between the outermost hubs.
    pub track_m: f64,
    /// Length between the outermost hubs.
    pub wheelbase_m: f64,
    /// The mean wheel radius.
    pub radius_m: f64,
    /// The mean position of the contacts.
    pub ground_m: DVec3,
}

impl Footprint {
    /// Measures `wheels`. With none, it is that of a small car.
    pub fn new(wheels: &[WheelSpec]) -> Self {
        let hubs_m = || wheels.iter().map(|wheel| wheel.position_m);
        let low_m = hubs_m()
            .reduce(DVec3::min)
            .unwrap_or(DVec3::new(-0.8, 0.0, -1.3));
        let high_m = hubs_m().reduce(DVec3::max).unwrap_or(-low_m);
        let count = wheels.len().max(1) as f64;
        let radius_m = (wheels.iter().map(|wheel| wheel.radius_m).sum::<f64>() / count).max(0.01);
        Self {
            middle_m: low_m.midpoint(high_m),
            track_m: (high_m.x - low_m.x).max(radius_m),
            wheelbase_m: (high_m.z - low_m.z).max(radius_m),
            radius_m,
            ground_m: hubs_m().sum::<DVec3>() / count - DVec3::Y * radius_m,
        }
    }

    /// A centre of mass that loads the wheels evenly, low enough to slide before it rolls.
    pub fn centre_of_mass_m(&self) -> DVec3 {
        self.ground_m + DVec3::Y * (0.3 * self.track_m.min(self.wheelbase_m))
    }

    /// Inertia in pitch, yaw and roll, in the proportions of a road car.
    pub fn inertia_kg_m2(&self, mass_kg: f64) -> DVec3 {
        let (length_m2, width_m2) = (self.wheelbase_m.powi(2), self.track_m.powi(2));
        DVec3::new(
            0.19 * length_m2 + 0.05 * width_m2,
            0.19 * length_m2 + 0.12 * width_m2,
            0.16 * width_m2 + 0.002 * length_m2,
        ) * mass_kg
    }

    /// The centre and size of a box that would do as a body: from the hubs up, over the wheels.
    pub fn hull_m(&self) -> (DVec3, DVec3) {
        let size_m = DVec3::new(
            self.track_m + 0.6 * self.radius_m,
            0.5 * self.track_m,
            self.wheelbase_m + 2.0 * self.radius_m,
        );
        (self.middle_m + DVec3::Y * (0.5 * size_m.y), size_m)
    }
}

/// One wheel's place in the vehicle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WheelLayout {
    /// 1 on the left, −1 on the right, 0 in the middle.
    pub side: f64,
    /// Counted from the front.
    pub axle: usize,
    pub is_front: bool,
    /// The wheel across the axle, or this one.
    pub partner: usize,
    /// Distance to the left of the centre line.
    pub left_m: f64,
    pub carried_kg: f64,
    /// One over the load at which the tyre has its stated friction.
    pub per_rated_load_n: f64,
    pub strut: Strut,
    /// How far the contact moves (forwards, left) per metre of compression.
    pub scrub: DVec2,
    pub inertia_kg_m2: f64,
    pub steering_ratio: f64,
    pub is_driven: bool,
    pub brake_nm: f64,
    pub handbrake_nm: f64,
    /// The share by which downforce raises its load, for each (m/s)². Negative is lift.
    pub downforce_s2_per_m2: f64,
    pub lean_rad: f64,
}

/// The front wheels as one, and all the others as one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BicycleModel {
    /// Front first.
    pub carried_kg: [f64; 2],
    pub wheelbase_m: f64,
    /// How much further the front turns than the rear, for each radian of steering.
    pub steering_ratio: f64,
    /// The friction at which it would tip before it slid.
    pub tipping: f64,
}

impl BicycleModel {
    fn new(spec: &VehicleSpec, corners: &[WheelLayout], footprint: &Footprint) -> Self {
        let [front, rear] = [true, false].map(|is_front| {
            let wheels = corners.iter().zip(&spec.wheels);
            (wheels.filter(|(corner, _)| corner.is_front == is_front))
                .map(|(corner, wheel)| {
                    DVec3::new(1.0, wheel.position_m.z, corner.steering_ratio) * corner.carried_kg
                })
                .sum::<DVec3>()
        });
        let mean = |sums: DVec3| sums / sums.x.max(1e-9);
        let cargo_scale = spec.mass.mass_kg / (front.x + rear.x).max(1e-9);
        let height_m = (spec.mass.centre_m.y - footprint.ground_m.y).max(0.01);
        let wheelbase_m = (mean(rear).y - mean(front).y).max(footprint.radius_m);
        // Several rear axles scrub, and turn like one that is further back.
        let scrubbing = corners.iter().zip(&spec.wheels);
        let spread_kg_m2: f64 = (scrubbing.filter(|(corner, _)| !corner.is_front))
            .map(|(corner, wheel)| corner.carried_kg * (wheel.position_m.z - mean(rear).y).powi(2))
            .sum();
        let per_kg = front.x.max(1e-9).recip() + rear.x.max(1e-9).recip();
        Self {
            carried_kg: [front.x * cargo_scale, rear.x * cargo_scale],
            wheelbase_m: wheelbase_m + spread_kg_m2 * per_kg / wheelbase_m,
            steering_ratio: mean(front).z - mean(rear).z,
            tipping: 0.5 * footprint.track_m / height_m,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VehicleLayout {
    pub corners: Vec<WheelLayout>,
    pub footprint: Footprint,
    pub bicycle: BicycleModel,
    /// From the steered wheels to the line that the vehicle turns about.
    pub steering_base_m: f64,
}

impl VehicleLayout {
    pub fn new(spec: &VehicleSpec) -> Self {
        if !spec.lost_wheels.is_empty() {
            return Self::with_lost_wheels(spec);
        }
        let footprint = Footprint::new(&spec.wheels);
        let mut corners = place(&spec.wheels, &footprint);
        let shares = weight_shares(&spec.wheels, &spec.mass);
        for (index, share) in shares.into_iter().enumerate() {
            let corner = &mut corners[index];
            assign_roles(corner, spec, index);
            size(corner, spec, index, share, &footprint);
        }
        let mean_z_m = |is_steered: bool| {
            let (sum_m, count) = (corners.iter().zip(&spec.wheels))
                .filter(|(corner, _)| (corner.steering_ratio > 0.0) == is_steered)
                .fold((0.0, 0.0), |(sum_m, count), (_, wheel)| {
                    (sum_m + wheel.position_m.z, count + 1.0)
                });
            (count > 0.0).then(|| sum_m / count)
        };
        let steering_base_m = match (mean_z_m(true), mean_z_m(false)) {
            (Some(steered_m), Some(fixed_m)) => (fixed_m - steered_m).abs().max(footprint.radius_m),
            _ => footprint.wheelbase_m,
        };
        let bicycle = BicycleModel::new(spec, &corners, &footprint);
        for corner in &mut corners {
            let (chassis, end) = (&spec.chassis, usize::from(!corner.is_front));
            let area_m2 = [chassis.front_downforce_m2, chassis.rear_downforce_m2][end];
            let share = corner.carried_kg / bicycle.carried_kg[end];
            corner.downforce_s2_per_m2 =
                0.5 * chassis.air_density_kg_m3 * area_m2 * share * corner.per_rated_load_n;
        }
        Self {
            bicycle,
            corners,
            footprint,
            steering_base_m,
        }
    }
}

/// Sorts wheels into axles and sides.
fn place(wheels: &[WheelSpec], footprint: &Footprint) -> Vec<WheelLayout> {
    let position_m = |index: usize| wheels[index].position_m;
    let mut corners = vec![WheelLayout::default(); wheels.len()];
    let mut order: Vec<usize> = (0..wheels.len()).collect();
    order.sort_by(|&a, &b| position_m(a).z.total_cmp(&position_m(b).z));
    let axles =
        order.chunk_by(|&a, &b| position_m(b).z - position_m(a).z < 0.5 * footprint.radius_m);
    for (axle, members) in axles.enumerate() {
        for &index in members {
            let left_m = footprint.middle_m.x - position_m(index).x;
            let off_mirror_m =
                |other: usize| (position_m(other).x - footprint.middle_m.x - left_m).abs();
            let mirror = members
                .iter()
                .min_by(|&&a, &&b| off_mirror_m(a).total_cmp(&off_mirror_m(b)));
            corners[index] = WheelLayout {
                side: if left_m.abs() < CENTRED_WITHIN_M {
                    0.0
                } else {
                    left_m.signum()
                },
                axle,
                is_front: position_m(index).z < footprint.middle_m.z - 0.15 * footprint.wheelbase_m,
                partner: mirror.copied().unwrap_or(index),
                left_m,
                ..WheelLayout::default()
            };
        }
    }
    corners
}

/// Each wheel's share of the weight: the most even that balances about the centre of mass.
fn weight_shares(wheels: &[WheelSpec], mass: &MassProperties) -> Vec<f64> {
    let count = wheels.len() as f64;
    let mean_m = wheels.iter().map(|wheel| wheel.position_m).sum::<DVec3>() / count;
    let lever = |point_m: DVec3| (point_m - mean_m).with_y(1.0);
    // The small diagonal keeps wheels in one line, which cannot balance across it, solvable.
    let moments = wheels.iter().map(|wheel| lever(wheel.position_m)).fold(
        DMat3::from_diagonal(DVec3::new(1e-9, 0.0, 1e-9)),
        |sum, arm| sum + DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z),
    );
    let plane = moments.inverse() * lever(mass.centre_m);
    let shares: Vec<f64> = (wheels.iter())
        .map(|wheel| plane.dot(lever(wheel.position_m)).max(0.02 / count))
        .collect();
    let total: f64 = shares.iter().sum();
    shares.into_iter().map(|share| share / total).collect()
}

fn assign_roles(corner: &mut WheelLayout, spec: &VehicleSpec, index: usize) {
    let wheel = &spec.wheels[index];
    let is_skid_steered = spec.drivetrain.skid_steering != SkidSteering::Off;
    let is_steered = wheel.steering.or(corner.is_front && !is_skid_steered);
    corner.steering_ratio = if is_steered {
        wheel.steering_ratio
    } else {
        0.0
    };
    corner.is_driven = wheel.drive.or(is_skid_steered
        || match spec.drivetrain.layout {
            DriveLayout::Rear => !corner.is_front,
            DriveLayout::Front => corner.is_front,
            DriveLayout::All => true,
        });
    corner.lean_rad = wheel.suspension.camber_rad * corner.side;
}

fn size(
    corner: &mut WheelLayout,
    spec: &VehicleSpec,
    index: usize,
    share: f64,
    footprint: &Footprint,
) {
    let wheel = &spec.wheels[index];
    let suspension = &wheel.suspension;
    let or_auto = |given: f64, automatic: f64| if given > 0.0 { given } else { automatic };
    let carried_kg = wheel.carried_kg.unwrap_or(share * spec.mass.mass_kg);
    let weight_n = carried_kg * spec.gravity_m_s2.max(EARTH_GRAVITY_M_S2);
    corner.carried_kg = carried_kg;
    corner.per_rated_load_n = weight_n.recip();

    let across = &spec.wheels[corner.partner].suspension;
    let bar_n_per_m = if corner.partner == index {
        0.0
    } else {
        suspension
            .anti_roll_n_per_m
            .midpoint(across.anti_roll_n_per_m)
    };
    corner.strut = Strut::new(
        suspension,
        carried_kg,
        carried_kg * spec.gravity_m_s2,
        bar_n_per_m,
    );

    // The contact moves at right angles to its line to the roll centre, and to the pitch centre.
    let height_m = (spec.mass.centre_m.y - footprint.ground_m.y).max(0.0);
    let end = if corner.is_front { 1.0 } else { -1.0 };
    corner.scrub = DVec2::new(
        end * suspension.anti_dive * 2.0 * height_m / footprint.wheelbase_m,
        corner.side * suspension.roll_centre_height_m / corner.left_m.abs().max(CENTRED_WITHIN_M),
    )
    .clamp_length_max(0.5);

    let wheel_kg = 0.06 * spec.mass.mass_kg / spec.wheels.len() as f64;
    corner.inertia_kg_m2 = or_auto(wheel.inertia_kg_m2, 0.6 * wheel_kg * wheel.radius_m.powi(2));

    // The front brakes lock first, at about three quarters of the pedal.
    let locking_nm = weight_n * wheel.radius_m * wheel.tyre.friction.x.max(1.0);
    let transfer = (2.0 * height_m / footprint.wheelbase_m).min(0.5);
    let bias = if corner.is_front {
        1.35 * (1.0 + transfer)
    } else {
        1.15 * (1.0 - transfer)
    };
    corner.brake_nm = or_auto(wheel.max_brake_nm, bias * locking_nm);
    if wheel.handbrake.or(!corner.is_front) {
        corner.handbrake_nm = or_auto(wheel.max_handbrake_nm, 2.5 * locking_nm);
    }
}
