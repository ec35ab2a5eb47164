//! Full steering under the default assists, over cars, speeds and surfaces.

use backroads_base::SurfaceKind;
use backroads_vehicle::{DriveLayout, VehicleSpec};
use glam::{DVec2, DVec3};

use crate::world::{TestWorld, assert_within, car};

fn changed(change: impl Fn(&mut VehicleSpec)) -> VehicleSpec {
    let mut spec = car(1200.0, 4);
    change(&mut spec);
    spec
}

fn scaled(mass_kg: f64, scale: f64) -> VehicleSpec {
    let mut wheels = car(mass_kg, 4).wheels;
    for wheel in &mut wheels {
        wheel.position_m *= scale;
        wheel.radius_m *= scale;
    }
    let mut spec = VehicleSpec::new(mass_kg, wheels);
    spec.motor.peak_torque_nm *= mass_kg / 1200.0 * scale;
    spec.motor.inertia_kg_m2 *= mass_kg / 1200.0 * scale * scale;
    spec
}

/// Friction and stiffness of the front tyres, and of the rear ones.
fn on_tyres(front: [f64; 2], rear: [f64; 2]) -> VehicleSpec {
    changed(|spec| {
        for (index, wheel) in spec.wheels.iter_mut().enumerate() {
            let [friction, stiffness] = if index < 2 { front } else { rear };
            (wheel.tyre.friction, wheel.tyre.stiffness.y) = (DVec2::splat(friction), stiffness);
        }
    })
}

pub fn formula_car() -> VehicleSpec {
    let mut spec = on_tyres([1.6, 18.0], [1.6, 23.0]);
    (spec.mass.mass_kg, spec.mass.centre_m.y) = (800.0, 0.3);
    spec.mass.inertia_kg_m2 *= 800.0 / 1200.0;
    (
        spec.chassis.front_downforce_m2,
        spec.chassis.rear_downforce_m2,
    ) = (1.7, 2.3);
    spec.motor.peak_torque_nm = 600.0;
    for wheel in &mut spec.wheels {
        wheel.suspension.frequency_hz = 4.0;
    }
    spec
}

fn cars() -> Vec<(&'static str, VehicleSpec)> {
    let mut drifter = on_tyres([1.2, 17.0], [1.3, 24.0]);
    drifter.chassis.max_steer_rad = 1.0;
    let assists = &mut drifter.assists;
    (assists.high_speed_lock, assists.countersteer_gain) = (0.018, 1.02);
    assists.stability_control = false;
    vec![
        ("default", car(1200.0, 4)),
        ("three axles", car(4000.0, 6)),
        ("kart", scaled(180.0, 0.45)),
        ("bus", scaled(9000.0, 1.8)),
        (
            "front drive",
            changed(|spec| spec.drivetrain.layout = DriveLayout::Front),
        ),
        (
            "all drive",
            changed(|spec| spec.drivetrain.layout = DriveLayout::All),
        ),
        ("nose heavy", changed(|spec| spec.mass.centre_m.z = -0.35)),
        ("tail heavy", changed(|spec| spec.mass.centre_m.z = 0.3)),
        (
            "rear wing",
            changed(|spec| spec.chassis.rear_downforce_m2 = 1.5),
        ),
        (
            "four steered",
            changed(|spec| {
                for wheel in &mut spec.wheels[2..] {
                    (wheel.steering, wheel.steering_ratio) =
                        (backroads_vehicle::WheelRole::On, -0.3);
                }
            }),
        ),
        ("moon", changed(|spec| spec.gravity_m_s2 = 1.62)),
        ("understeer", on_tyres([1.0, 12.0], [1.2, 22.0])),
        ("soft tyres", on_tyres([0.9, 8.0], [0.9, 9.0])),
        ("formula", formula_car()),
        ("drifter", drifter),
    ]
}

/// One way to take a bend.
#[derive(Clone, Copy, Debug)]
struct Drive {
    surface: SurfaceKind,
    speed_m_s: f64,
    /// `None` is neutral.
    throttle: Option<f64>,
    dt_s: f64,
}

struct Bend {
    /// Over the last two seconds.
    cornering_m_s2: f64,
    /// What the end that slides first could give then.
    limit_m_s2: f64,
    /// The worst rear slip angle, less the one at which those tyres grip best.
    slide_rad: f64,
}

/// Beyond this, a slide is a spin.
const SPIN_RAD: f64 = 0.26;

/// Holds the steering. The speed is kept from outside, so that no engine limits it.
fn bend(spec: &VehicleSpec, drive: Drive, steering: f64) -> Bend {
    const MEASURED_S: f64 = 2.0;
    let mut world = TestWorld::new(spec.clone(), drive.speed_m_s);
    (world.surface, world.dt_s) = (drive.surface.surface(), drive.dt_s);
    world.gravity_m_s2 = DVec3::NEG_Y * spec.gravity_m_s2;
    match drive.throttle {
        Some(throttle) => world.controls.throttle = throttle,
        None => world.vehicle.shift_to(0),
    }
    let last = spec.wheels.len() - 1;
    let tyre = &spec.wheels[last].tyre;
    let peak_rad = tyre.curve.peak_slip() * tyre.friction.y * world.surface.grip
        / (tyre.stiffness.y * world.surface.stiffness);
    let mut worst_rad = 0f64;
    let mut keep_speed = |world: &mut TestWorld| {
        let level_m_s = world.velocity.linear.with_y(0.0).normalize() * drive.speed_m_s;
        world.velocity.linear = level_m_s.with_y(world.velocity.linear.y);
        worst_rad = worst_rad.max(world.vehicle.wheel(last).slip_angle_rad().abs());
    };
    world.watch(0.5, &mut keep_speed);
    world.controls.steering = steering;
    world.watch(4.0 * (9.8 / spec.gravity_m_s2).sqrt(), &mut keep_speed);
    let (course, mut limit_m_s2) = (world.velocity.linear.with_y(0.0), 0.0);
    let mut turned = (0.0, course);
    world.watch(MEASURED_S, |world| {
        keep_speed(world);
        let course = world.velocity.linear.with_y(0.0);
        turned = (
            turned.0 + 2.0 * (0.5 * turned.1.distance(course) / drive.speed_m_s).asin(),
            course,
        );
        let end_m_s2 = |wheels: std::ops::Range<usize>| {
            let limits_n = (wheels.clone()).map(|index| world.vehicle.wheel(index).force_limit_n.y);
            let carried_kg = wheels.map(|index| world.vehicle.carried_kg(index));
            limits_n.sum::<f64>() / carried_kg.sum::<f64>()
        };
        limit_m_s2 += end_m_s2(0..2).min(end_m_s2(2..last + 1)) * drive.dt_s / MEASURED_S;
    });
    Bend {
        cornering_m_s2: drive.speed_m_s * turned.0 / MEASURED_S,
        limit_m_s2,
        slide_rad: worst_rad - peak_rad,
    }
}

/// The most that any fixed angle gives with the speed-sensitive steering off, short of a spin.
fn best_m_s2(spec: &VehicleSpec, drive: Drive) -> f64 {
    let mut bare = spec.clone();
    bare.assists.speed_sensitive_steering = false;
    let bends = (0..24).map(|step| bend(&bare, drive, 0.8f64.powi(step)));
    (bends.filter(|bend| bend.slide_rad < SPIN_RAD))
        .map(|bend| bend.cornering_m_s2)
        .fold(0.0, f64::max)
}

fn drives() -> Vec<Drive> {
    use SurfaceKind::{Gravel, Ice, Snow, Tarmac};
    let (surfaces, rates_hz): (&[_], &[_]) = match std::env::var_os("BACKROADS_LONG") {
        Some(_) => (&SurfaceKind::ALL, &[30.0, 60.0, 240.0]),
        None => (&[Tarmac, Gravel, Snow, Ice], &[60.0]),
    };
    let mut drives = Vec::new();
    for &surface in surfaces {
        for speed_km_h in [20.0, 35.0, 60.0, 100.0, 150.0, 220.0, 300.0] {
            for throttle in [None, Some(0.0), Some(0.3)] {
                drives.extend(rates_hz.iter().map(|rate_hz| Drive {
                    surface,
                    speed_m_s: speed_km_h / 3.6,
                    throttle,
                    dt_s: 1.0 / rate_hz,
                }));
            }
        }
    }
    drives
}

#[test]
fn full_steering_reaches_the_grip_without_a_spin() {
    let (mut faults, mut least_share, mut worst_rad) = (Vec::new(), 1f64, 0f64);
    for (name, spec) in cars() {
        for drive in drives() {
            // On ice the engine alone slides a car that has no stability control. On the moon's
            // ice, a bend at speed takes longer to begin than this drive lasts.
            let is_helpless = !spec.assists.stability_control && drive.throttle.is_some();
            if drive.surface == SurfaceKind::Ice && (is_helpless || name == "moon") {
                continue;
            }
            let full = bend(&spec, drive, 1.0);
            let mut share = full.cornering_m_s2 / full.limit_m_s2;
            // The lock, the drive or scrubbing axles can keep any steering from the tyres' limit.
            if share < 0.85 {
                share = full.cornering_m_s2 / best_m_s2(&spec, drive);
            }
            (least_share, worst_rad) = (least_share.min(share), worst_rad.max(full.slide_rad));
            if share < 0.85 || full.slide_rad > SPIN_RAD {
                faults.push(format!(
                    "{name}: {share:.2}, {:.2} rad in {drive:.1?}",
                    full.slide_rad
                ));
            }
        }
    }
    println!("at least {least_share:.3} of the grip, and {worst_rad:.3} rad past the peak");
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_lock_says_which_control_gives_an_angle() {
    for (_, mut spec) in cars() {
        (spec.assists.steering_smoothing, spec.assists.countersteer) = (false, false);
        for (surface, speed_m_s) in [(SurfaceKind::Tarmac, 60.0), (SurfaceKind::Ice, 12.0)] {
            for share in [-1.0, -0.6, 0.1, 0.3, 0.8] {
                let mut world = TestWorld::new(spec.clone(), speed_m_s);
                world.surface = surface.surface();
                world.run(0.3);
                let lock = world.vehicle.steering_lock(world.speed_m_s());
                world.controls.steering = lock.control_for(share);
                world.tick();
                assert_within(world.vehicle.steer_rad(), share * lock.full_rad(), 0.01);
            }
        }
    }
}

#[test]
fn it_adds_no_steering_that_would_tip_a_tall_vehicle() {
    let mut spec = on_tyres([1.0, 12.0], [1.2, 22.0]);
    spec.mass.centre_m.y = 1.0;
    let mut world = TestWorld::new(spec, 50.0);
    world.controls.steering = 1.0;
    world.watch(5.0, |world| assert!(world.body().up().y > 0.98));
}
