//! The model that an AI driver plans with, against the vehicle that it sums up.

use backroads_base::handling::DriverFeedback;

use crate::world::{TestWorld, assert_within, car};

fn feedback(world: &TestWorld, is_puppet: bool) -> DriverFeedback {
    let floor_m = -world.vehicle.ride_height_m();
    (world.vehicle).driver_feedback(world.speed_m_s(), floor_m, is_puppet)
}

#[test]
fn the_models_steering_gives_the_curvature_that_it_promises() {
    for (speed_m_s, curvature_per_m) in [(6.0, 0.05), (20.0, 0.005)] {
        let mut world = TestWorld::new(car(1200.0, 4), speed_m_s);
        world.watch(4.0, |world| {
            let now_m_s = world.speed_m_s();
            let share = (feedback(world, false).handling).input_for(curvature_per_m, now_m_s);
            world.controls.steering = world.vehicle.steering_lock(now_m_s).control_for(share);
            world.controls.throttle = (speed_m_s - now_m_s).clamp(0.0, 1.0);
        });
        assert_within(
            world.velocity.angular.y / world.speed_m_s(),
            curvature_per_m,
            0.15,
        );
    }
}

#[test]
fn the_gearing_turns_road_speed_into_crank_speed() {
    let mut world = TestWorld::new(car(1200.0, 4), 20.0);
    world.controls.throttle = 0.2;
    world.run(3.0);
    let gearbox = feedback(&world, false).gearbox;
    assert_within(
        gearbox.gearing_rad_per_m[1] * world.speed_m_s(),
        gearbox.crank_rad_s,
        0.05,
    );
}

#[test]
fn the_grip_is_that_of_the_ground_and_a_puppet_feels_none() {
    let mut world = TestWorld::new(car(1200.0, 4), 0.0);
    world.surface.grip = 0.25;
    world.run(0.5);
    assert_eq!(feedback(&world, false).grip, Some(0.25));
    assert_eq!(feedback(&world, true).grip, None);
}
