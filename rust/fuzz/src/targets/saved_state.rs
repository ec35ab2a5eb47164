//! What `save_state` returns, through to a vehicle and an engine that drive on from it.
//!
//! The first byte chooses the vehicle, and the rest are the numbers.

use std::sync::{Arc, LazyLock};

use backroads_base::{SavedSource, Spatial};
use backroads_engine::layout::Arrangement;
use backroads_engine::runtime::{
    CrankMode, DetailLevel, EngineRuntime, EngineStatus, EngineTick, PlayerState, RestoreOutcome,
};
use backroads_engine::{EngineLayout, EngineModel};
use backroads_vehicle::{
    ChassisState, Coupling, DifferentialKind, DriveLayout, SavedState, SkidSteering, Vehicle,
    VehicleControls, VehicleSpec, WheelGround, WheelSpec,
};
use glam::{DAffine3, DVec3};

const KIND_COUNT: u8 = 4;
const TICK_S: f64 = 1.0 / 60.0;

fn vehicle(kind: u8) -> Vehicle {
    let wheel = |index: u8| WheelSpec {
        position_m: DVec3::new(
            1.6 * f64::from(index % 2) - 0.8,
            0.33,
            2.6 * f64::from(index / 2) - 1.3,
        ),
        ..WheelSpec::default()
    };
    let wheel_count = if kind == 3 { 6 } else { 4 };
    let mut spec = VehicleSpec::new(1200.0, (0..wheel_count).map(wheel).collect());
    let drivetrain = &mut spec.drivetrain;
    match kind {
        1 => {
            (drivetrain.layout, drivetrain.coupling) = (DriveLayout::All, Coupling::ManualClutch);
            drivetrain.rear.kind = DifferentialKind::LimitedSlip;
            drivetrain.centre.kind = DifferentialKind::Viscous;
        }
        2 => drivetrain.coupling = Coupling::TorqueConverter,
        3 => drivetrain.skid_steering = SkidSteering::DoubleDifferential,
        _ => {}
    }
    Vehicle::new(spec)
}

/// It has no tables, as in a game that has just started.
fn engine() -> EngineRuntime {
    static MODEL: LazyLock<Arc<EngineModel>> = LazyLock::new(|| {
        let layout = EngineLayout {
            arrangement: Arrangement::Inline,
            cylinder_count: 4,
            ..EngineLayout::default()
        };
        Arc::new(EngineModel::new(&layout.to_spec().unwrap()).unwrap())
    });
    EngineRuntime::new(Arc::clone(&MODEL), 0)
}

fn run(engine: &mut EngineRuntime, speed_rad_s: f64, dt_s: f64) -> EngineStatus {
    engine.tick(&EngineTick {
        dt_s,
        controls: backroads_engine::EngineControls {
            throttle: 0.5,
            ..Default::default()
        },
        auto_start: true,
        progressive_pedal: true,
        crank: CrankMode::Driven { speed_rad_s },
        spin_to_rad_s: None,
        level: DetailLevel::Full,
        allows_tables: true,
        mix: Default::default(),
    })
}

/// Each kind of vehicle on its own motor, with an engine, and with a wheel lost.
pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |index: u8| {
        let kind = index % KIND_COUNT;
        let mut vehicle = vehicle(kind);
        if index / KIND_COUNT == 2 {
            lose_last_wheel(&mut vehicle);
        }
        let speed_m_s = 8.0 * f64::from(kind);
        vehicle.restart_at(speed_m_s);
        let velocity = Spatial {
            linear: DVec3::NEG_Z * speed_m_s,
            angular: DVec3::ZERO,
        };
        let controls = VehicleControls {
            throttle: 0.5,
            steering: 0.2,
            ..VehicleControls::default()
        };
        let source = (index / KIND_COUNT == 1).then(|| {
            let mut engine = engine();
            let next = run(&mut engine, vehicle.crank_rad_s(), 0.1);
            SavedSource {
                numbers: engine.save(PlayerState {
                    next,
                    ..PlayerState::default()
                }),
                ..SavedSource::default()
            }
        });
        let chassis = (DAffine3::IDENTITY, velocity);
        let start = SavedState::new(&vehicle, chassis, controls, None);
        drive(&mut vehicle, &start);
        let numbers = SavedState::new(&vehicle, chassis, controls, source).to_numbers();
        std::iter::once(index).chain(numbers.into_iter().flat_map(f64::to_le_bytes))
    };
    (0..3 * KIND_COUNT)
        .map(|index| seed(index).collect())
        .collect()
}

fn lose_last_wheel(vehicle: &mut Vehicle) {
    let mut spec = vehicle.spec().clone();
    spec.wheels.pop();
    let former: Vec<_> = (0..spec.wheels.len()).map(Some).collect();
    spec.lost_wheels = vehicle.lost_wheels_with(&spec.wheels, &former, true);
    vehicle.reconfigure(spec, Some);
}

pub fn check(input: &[u8]) -> bool {
    let Some((index, rest)) = input.split_first() else {
        return false;
    };
    let numbers = rest.as_chunks().0.iter().copied().map(f64::from_le_bytes);
    let numbers: Vec<_> = numbers.collect();
    let mut vehicle = vehicle(index % KIND_COUNT);
    if index / KIND_COUNT == 2 {
        lose_last_wheel(&mut vehicle);
    }
    let Ok(saved) = SavedState::read(&numbers, &vehicle) else {
        return false;
    };
    if !saved.source.numbers.is_empty() && !check_engine(&saved.source) {
        return false;
    }
    saved
        .restore(&mut vehicle)
        .expect("a state that was read fits");
    let restored = vehicle.state().clone();
    let chassis = (saved.pose, saved.velocity);
    let numbers = SavedState::new(&vehicle, chassis, saved.controls, None).to_numbers();
    let again = SavedState::read(&numbers, &vehicle).expect("a saved state can be read");
    assert_eq!((again.pose, again.controls), (saved.pose, saved.controls));
    assert_eq!(
        (again.restore(&mut vehicle), vehicle.state()),
        (Ok(false), &restored)
    );
    drive(&mut vehicle, &saved);
    true
}

fn check_engine(saved: &SavedSource) -> bool {
    let mut engine = engine();
    let before = engine.save(PlayerState::default());
    let restored = engine.restore(&saved.numbers);
    let Ok(RestoreOutcome::Whole(panel)) = restored else {
        assert_eq!(
            engine.save(PlayerState::default()),
            before,
            "a refusal changes nothing"
        );
        return restored.is_ok();
    };
    assert_eq!(engine.restore(&engine.save(panel)), restored);
    let status = run(&mut engine, saved.speed_rad_s, TICK_S);
    let readings = [
        status.torque_nm,
        status.manifold_pressure_pa,
        status.fuel_used_m3,
    ];
    assert!(readings.iter().all(|it| it.is_finite()), "{status:?}");
    true
}

/// A few ticks with the chassis held at its velocity, over ground that faces its floor.
fn drive(vehicle: &mut Vehicle, saved: &SavedState) {
    let body = ChassisState {
        origin_m: DVec3::ZERO,
        basis: saved.pose.matrix3,
        velocity: saved.velocity,
        gravity_m_s2: DVec3::NEG_Y * 9.8,
        is_held: false,
    };
    let ground = WheelGround::new(DVec3::ZERO, body.basis.y_axis.normalize());
    let grounds = vec![Some(ground); vehicle.wheel_count()];
    for _ in 0..4 {
        let before = vehicle.state().clone();
        vehicle.plan(&body, &saved.controls, TICK_S);
        let push = vehicle.advance(&body, &grounds, None);
        // A wild state may overflow. The node then reports it and starts afresh, if it can see it.
        if !(push.linear.as_vec3().is_finite() && push.angular.as_vec3().is_finite()) {
            return;
        }
        let is_finite = before.to_numbers().iter().all(|it| it.is_finite());
        assert!(is_finite, "the forces hide an overflow in {before:?}");
    }
}
