//! The estimate of a stock wheel's contact.

use backroads_skid::{StockWheel, TyreContact};
use glam::{DQuat, DVec2, DVec3};

/// At 10 m/s along +Z, and 2 m/s to its left.
const COASTING: StockWheel = StockWheel {
    position_m: DVec3::ZERO,
    normal: DVec3::Y,
    axle: DVec3::X,
    velocity_m_s: DVec3::new(2.0, 0.0, 10.0),
    grip_share: 1.0,
    engine_force_n: 0.0,
    is_braking: false,
};

fn contact(grip_share: f64, engine_force_n: f64, is_braking: bool) -> TyreContact {
    let wheel = StockWheel {
        grip_share,
        engine_force_n,
        is_braking,
        ..COASTING
    };
    wheel.contact(0.2).unwrap()
}

#[test]
fn a_wheel_that_grips_does_not_slide_whatever_is_asked_of_it() {
    for (force_n, is_braking) in [(0.0, false), (0.0, true), (900.0, false)] {
        let contact = contact(1.0, force_n, is_braking);
        assert_eq!(
            (contact.slip_velocity_m_s, contact.slide(true)),
            (0.0, None)
        );
    }
}

#[test]
fn a_wheel_with_no_grip_locks_under_the_brake_and_spins_with_the_engine() {
    assert!((contact(0.0, 0.0, true).slip_velocity_m_s + 10.0).abs() < 0.2);
    assert!(contact(0.0, 900.0, true).slip_velocity_m_s > 5.0);
    assert!(contact(0.0, -900.0, false).slip_velocity_m_s < -5.0);
    assert!(
        contact(0.5, 0.0, false).slide(false).is_some(),
        "it slides sideways"
    );
}

#[test]
fn its_travel_is_the_same_on_any_slope() {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.4, 2.0, -0.7));
    let wheel = StockWheel {
        normal: turn * COASTING.normal * 3.0,
        axle: turn * COASTING.axle,
        velocity_m_s: turn * (COASTING.velocity_m_s + DVec3::Y),
        ..COASTING
    };
    assert!(
        wheel
            .contact(0.2)
            .unwrap()
            .travel_m_s
            .distance(DVec2::new(10.0, 2.0))
            < 1e-9
    );
}

#[test]
fn a_wheel_on_its_side_or_at_no_finite_speed_has_no_contact() {
    let [mut fallen, mut lost] = [COASTING; 2];
    (fallen.axle, lost.velocity_m_s) = (DVec3::Y, DVec3::NAN);
    assert_eq!([fallen.contact(0.2), lost.contact(0.2)], [None; 2]);
}
