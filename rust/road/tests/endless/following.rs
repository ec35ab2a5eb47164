//! The same road, however it is come upon.

use std::collections::HashMap;
use std::sync::Arc;

use backroads_road::WayPoint;
use backroads_road::endless::{EndlessPlan, EndlessSettings, EndlessWindow, LocalLand};
use backroads_terrain::Land as Preset;
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use crate::support::{Formula, built, empty_road, lay, plan, preset};

const REACH_M: f64 = 1000.0;

fn seeded(seed: i64) -> EndlessSettings {
    EndlessSettings {
        seed,
        ..EndlessSettings::default()
    }
}

fn key(point: &WayPoint) -> [u64; 3] {
    point.position_m.to_array().map(f64::to_bits)
}

#[test]
fn the_road_is_the_same_in_either_direction_from_any_start_with_any_workers() {
    // Each covers the join of two stages, and the first has legs that are searched for in turns.
    for (kind, seed, z_m) in [
        (Preset::Mountains, 0, 0.0),
        (Preset::Countryside, -7, 4_896_000.0),
    ] {
        let land = preset(kind);
        let whole = lay(plan(seeded(seed), &land), z_m, 9000.0);
        let known: HashMap<_, _> = whole.iter().map(|point| (key(point), point)).collect();
        for (worker_count, is_reversed, stride) in [(0, false, 5), (1, true, 3), (4, false, 40)] {
            let mut route = whole[120..whole.len() - 120].to_vec();
            if is_reversed {
                route.reverse();
            }
            let mut window = EndlessWindow::new(plan(seeded(seed), &land));
            std::thread::scope(|workers| {
                for here in route.iter().step_by(stride) {
                    window.follow(here.position_m.xz(), REACH_M);
                    for job in (0..worker_count).filter_map(|_| window.next_job()) {
                        workers.spawn(job);
                    }
                    let laid = window.way_points(7.0);
                    assert!(
                        laid.iter()
                            .all(|point| known.get(&key(point)) == Some(&point))
                    );
                    let place = laid.iter().position(|point| point == here).unwrap();
                    assert!(place >= 16 && laid.len() - place > 16, "road on each side");
                    assert!(laid.len() < 220, "the rest is freed");
                }
            });
        }
    }
}

#[test]
fn a_part_that_was_forgotten_comes_back_the_same() {
    let plan = plan(seeded(3), &preset(Preset::Islands));
    let first = plan.point_at(500.0);
    for leg in 1..40 {
        plan.point_at(f64::from(leg) * 33_000.0);
    }
    assert_eq!(plan.point_at(500.0), first);
}

#[test]
fn another_seed_gives_another_road() {
    let [one, other] =
        [1, 2].map(|seed| EndlessPlan::new(seeded(seed), LocalLand::default()).unwrap());
    let [one_m, other_m] = [one, other].map(|plan| plan.point_at(9000.0).unwrap().position_m);
    assert!(one_m.distance(other_m) > 20.0);
}

#[test]
fn a_step_along_the_road_lays_one_stretch_at_most() {
    let flat = || EndlessPlan::new(seeded(5), LocalLand::default()).unwrap();
    let (mut window, mut road) = (EndlessWindow::new(flat()), empty_road());
    let mut new_stretches = Vec::new();
    for here in lay(flat(), 0.0, 3000.0) {
        let old = road.path().clone();
        window.follow(here.position_m.xz(), REACH_M);
        road.set_excerpt(window.way_points(7.0));
        let is_new = |new| !old.stretches().iter().any(|old| Arc::ptr_eq(old, new));
        new_stretches.push(
            road.path()
                .stretches()
                .iter()
                .filter(|new| is_new(new))
                .count(),
        );
    }
    assert_eq!(new_stretches[1..].iter().max(), Some(&1));
}

#[test]
fn workers_plan_all_that_a_drive_needs() {
    struct Watched(std::thread::ThreadId, std::sync::atomic::AtomicBool);
    let main = Arc::new(Watched(std::thread::current().id(), false.into()));
    let watched = main.clone();
    let land = crate::support::formula(false, move |_| {
        if std::thread::current().id() == watched.0 {
            watched.1.store(true, std::sync::atomic::Ordering::Relaxed);
        }
        0.0
    });
    let route = lay(plan(seeded(2), &land), 32_000.0, 9000.0);
    let mut window = EndlessWindow::new(plan(seeded(2), &land));
    for (step, here) in route.iter().enumerate() {
        window.follow(here.position_m.xz(), REACH_M);
        window.way_points(7.0);
        let has_read_land = main.1.swap(false, std::sync::atomic::Ordering::Relaxed);
        assert_eq!(has_read_land, step == 0, "at step {step}");
        if let Some(job) = window.next_job() {
            std::thread::spawn(job).join().unwrap();
        }
    }
}

#[test]
fn the_road_ends_just_inside_the_world() {
    for (reach_m, heading_rad) in [(5e6, 0.0), (5e6, 0.4), (9000.0, 2.0), (700.0, 0.0)] {
        let land = Formula {
            height_m: |_| 0.0,
            has_sea: false,
            reach_m,
        };
        let land = LocalLand::new(Arc::new(land), DVec3::ZERO, heading_rad);
        for z_m in [-1e300, 1e300] {
            let plan = EndlessPlan::new(seeded(4), land.clone()).unwrap();
            let path = built(lay(plan, z_m, REACH_M));
            let true_m = |at_m: DVec3| (DQuat::from_rotation_y(heading_rad) * at_m).xz();
            let out_m = path
                .rings()
                .map(|ring| true_m(ring.position_m).abs().max_element());
            let short_m = reach_m - out_m.fold(0.0, f64::max);
            assert!(
                (20.0..140.0).contains(&short_m),
                "it ends {short_m} m short"
            );
        }
    }
}

#[test]
fn a_place_far_from_the_road_still_has_its_nearest_part_laid() {
    let mut window = EndlessWindow::new(EndlessPlan::new(seeded(0), LocalLand::default()).unwrap());
    assert!(window.follow(DVec2::new(1e30, 51_000.0), REACH_M));
    let is_abreast = |point: &WayPoint| (point.position_m.z - 51_000.0).abs() < 1500.0;
    assert!(window.way_points(7.0).iter().all(is_abreast));
}
