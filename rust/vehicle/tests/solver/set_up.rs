//! Mistakes in a vehicle's settings.

use backroads_vehicle::{DrivetrainSpec, MotorKind, SceneSetup, VehicleSpec, WheelRole};
use glam::DVec3;

use crate::world::car;

#[test]
fn each_mistake_gets_its_own_warning_and_no_other() {
    type Mistake = fn(&mut VehicleSpec, &mut SceneSetup);
    let mistakes: [(&str, Mistake); 7] = [
        ("no wheels", |spec, _| spec.wheels.clear()),
        ("same `position`", |spec, _| {
            spec.wheels.push(spec.wheels[0].clone())
        }),
        ("drives no wheel", |spec, _| {
            (spec.wheels.iter_mut()).for_each(|wheel| wheel.drive = WheelRole::Off);
        }),
        ("tip over", |spec, _| spec.mass.centre_m.x = 0.9),
        ("must fall", |spec, _| {
            spec.drivetrain.forward_ratios.reverse()
        }),
        ("_get_torque", |spec, _| spec.motor.kind = MotorKind::Script),
        ("below the tyres", |_, scene| {
            scene.hull_corners_m[0].y = -0.01
        }),
    ];
    let scene = SceneSetup {
        has_own_motor: true,
        lacks_torque_script: true,
        hull_corners_m: vec![DVec3::Y * 0.01],
        ..SceneSetup::default()
    };
    assert!(car(1200.0, 4).warnings(&scene).is_empty());
    for (text, mistake) in mistakes {
        let (mut spec, mut scene) = (car(1200.0, 4), scene.clone());
        mistake(&mut spec, &mut scene);
        let warnings = spec.warnings(&scene);
        assert!(
            matches!(warnings[..], [one] if one.contains(text)),
            "{text}: {warnings:?}"
        );
    }
}

#[test]
fn only_an_added_gear_may_be_zero_and_it_becomes_the_next_step_down() {
    let mut spec = DrivetrainSpec::default();
    assert_eq!(spec.set_forward_ratios(&[3.0, 2.0]), Ok(()));
    assert!(spec.set_forward_ratios(&[3.0, 0.0]).is_err());
    assert_eq!(spec.forward_ratios, [3.0, 2.0]);
    assert_eq!(spec.set_forward_ratios(&[3.0, 2.0, 0.0]), Ok(()));
    assert_eq!(spec.forward_ratios, [3.0, 2.0, 1.6]);
}
