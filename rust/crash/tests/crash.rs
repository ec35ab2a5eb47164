//! Hulls that are drawn at random, checked against geometry and the laws of impact.

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use backroads_base::Spatial;
use backroads_crash::{
    BroadPhase, BroadPhaseProxy, CollisionHull, ContactPair, ContactSolver, ConvexShape, CrashBody,
    FreeSpaceCache, HullPath, ImpactFilter, ImpactSample, OrientedBox,
};
use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec3};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const DT_S: f64 = 1.0 / 60.0;
const CAR_M: DVec3 = DVec3::new(0.9, 0.5, 2.1);

fn within(random: &mut Rng, size: f64) -> DVec3 {
    DVec3::from([(); 3].map(|()| (2.0 * random.f64() - 1.0) * size))
}

fn turn(random: &mut Rng) -> DQuat {
    DQuat::from_scaled_axis(within(random, 3.0))
}

fn hull(points_m: &[DVec3], radius_m: f64) -> CollisionHull {
    let parts = ConvexShape::new(points_m.to_vec(), radius_m);
    CollisionHull {
        parts: parts.into_iter().collect(),
    }
}

fn car_at(pose: DAffine3) -> OrientedBox {
    OrientedBox {
        pose,
        half_m: CAR_M,
    }
}

/// How far two boxes overlap along a direction.
fn overlap_along_m(blocks: [OrientedBox; 2], axis: DVec3) -> f64 {
    let reach_m = |block: OrientedBox, axis: DVec3| {
        let reaches_m = block.corners_m().map(|corner_m| corner_m.dot(axis));
        reaches_m.into_iter().fold(f64::MIN, f64::max)
    };
    reach_m(blocks[0], -axis) + reach_m(blocks[1], axis)
}

/// By the separating axis theorem. It is negative for boxes that are apart.
fn depth_m(blocks: [OrientedBox; 2]) -> f64 {
    let [ones, others] = blocks.map(|block| DVec3::AXES.map(|axis| block.pose.matrix3 * axis));
    let edges = ones.map(|one| others.map(|other| one.cross(other)));
    let axes = edges.into_iter().flatten().chain(ones).chain(others);
    let axes = axes
        .filter(|axis| axis.length() > 1e-6)
        .map(DVec3::normalize);
    let depths_m = axes.flat_map(|axis| [axis, -axis].map(|way| overlap_along_m(blocks, way)));
    depths_m.fold(f64::MAX, f64::min)
}

#[test]
fn boxes_touch_when_no_axis_parts_them_and_the_touch_leads_out() {
    let mut random = Rng::with_seed(1);
    let car = hull(&car_at(DAffine3::IDENTITY).corners_m(), 0.0);
    let mut touch_count = 0;
    for case in 0..20_000 {
        // Every fourth pair is lined up exactly.
        let (rotation, place_m) = match case % 4 {
            0 => (DQuat::IDENTITY, within(&mut random, 5.0) * DVec3::Z),
            _ => (turn(&mut random), within(&mut random, 3.0)),
        };
        let pose = DAffine3::from_rotation_translation(rotation, place_m);
        let blocks = [car_at(pose), car_at(DAffine3::IDENTITY)];
        let penetration = car.penetrations(pose, &car, DAffine3::IDENTITY, 0.0).next();
        if depth_m(blocks).abs() > 1e-3 {
            assert_eq!(penetration.is_some(), depth_m(blocks) > 0.0, "case {case}");
        }
        if let Some(penetration) = penetration {
            touch_count += 1;
            let along_m = overlap_along_m(blocks, penetration.normal);
            assert!((along_m - penetration.depth_m).abs() < 1e-3, "case {case}");
        }
    }
    assert!((5_000..15_000).contains(&touch_count));
}

#[test]
fn balls_touch_by_their_radii_and_the_margin() {
    let ball = hull(&[DVec3::ZERO], 0.5);
    let way = DVec3::new(2.0, 3.0, 6.0) / 7.0;
    let penetration = |apart_m: f64| {
        let pose = DAffine3::from_translation(way * apart_m);
        ball.penetrations(pose, &ball, DAffine3::IDENTITY, 0.1)
            .next()
    };
    assert_eq!(penetration(1.11), None);
    for apart_m in [0.8, 1.05] {
        let penetration = penetration(apart_m).unwrap();
        assert!((penetration.depth_m - (1.0 - apart_m)).abs() < 1e-3);
        assert!(penetration.normal.distance(way) < 0.02);
        assert!(penetration.point_m.distance(way * apart_m / 2.0) < 0.02);
    }
}

fn inertia_kg_m2(mass_kg: f64) -> DVec3 {
    (CAR_M.length_squared() - CAR_M * CAR_M) * mass_kg / 3.0
}

fn body(pose: DAffine3, velocity: Spatial, mass_kg: f64, up: Option<DVec3>) -> CrashBody {
    let per_kg_m2 = pose.matrix3 * DMat3::from_diagonal(inertia_kg_m2(mass_kg).recip());
    CrashBody {
        pose,
        centre_m: pose.translation,
        velocity,
        mobility: Some((mass_kg.recip(), per_kg_m2 * pose.matrix3.transpose())),
        mass_kg,
        up,
    }
}

fn energy_j(body: &CrashBody) -> f64 {
    let spin = body.pose.matrix3.transpose() * body.velocity.angular;
    let moving_j = body.mass_kg * body.velocity.linear.length_squared();
    (moving_j + spin.dot(inertia_kg_m2(body.mass_kg) * spin)) / 2.0
}

/// Solves one step of two cars, and returns them as they then move.
fn step(crash: &mut ContactSolver, car: &CollisionHull, bodies: [CrashBody; 2]) -> [CrashBody; 2] {
    crash.begin(DT_S);
    let pair = ContactPair {
        bodies: bodies.map(|body| crash.add_body(body)),
        moves: [true; 2],
        is_other_swept: true,
        friction: 1.0,
        ..ContactPair::default()
    };
    for _ in 0..10 {
        let [one, other] = [0, 1].map(|number| *crash.body(number));
        let speed_m_s = one.velocity.fastest_m_s(2.4) + other.velocity.fastest_m_s(2.4);
        let contact = crash.times_s(speed_m_s, 1.0).find_map(|time_s| {
            let mut penetrations =
                car.penetrations(one.pose_after(time_s), car, other.pose_after(time_s), 0.0);
            let contact = crash.contact(pair, penetrations.next()?, time_s);
            contact.filter(|contact| crash.is_violated(contact))
        });
        let Some(contact) = contact else { break };
        crash.add_contact(contact);
        crash.solve();
    }
    [0, 1].map(|number| *crash.body(number))
}

#[test]
fn a_crash_keeps_momentum_gains_no_energy_and_allocates_nothing() {
    let (mut random, mut crash) = (Rng::with_seed(2), ContactSolver::default());
    let car = hull(&car_at(DAffine3::IDENTITY).corners_m(), 0.0);
    let (mut deepest_m, mut crash_count) = (0.0_f64, 0);
    for case in 0..1_000 {
        let is_level = case % 2 == 0;
        let plane = DVec3::new(1.0, f64::from(!is_level), 1.0);
        let mut bodies = [1.0, -1.0].map(|side| {
            let rotation = match is_level {
                true => DQuat::from_rotation_y(7.0 * random.f64()),
                false => turn(&mut random),
            };
            let place_m = DVec3::Z * side * (2.5 + random.f64()) + within(&mut random, 0.5) * plane;
            let velocity = Spatial {
                linear: DVec3::NEG_Z * side * (10.0 + 73.0 * random.f64()),
                angular: DVec3::ZERO,
            };
            let pose = DAffine3::from_rotation_translation(rotation, place_m);
            let mass_kg = 800.0 + 9000.0 * random.f64();
            body(pose, velocity, mass_kg, is_level.then_some(DVec3::Y))
        });
        for _ in 0..12 {
            // The first cases make its room.
            let solved = match case < 500 {
                true => step(&mut crash, &car, bodies),
                false => assert_no_alloc(|| step(&mut crash, &car, bodies)),
            };
            let momentum = |it: [CrashBody; 2]| it.map(|it| it.velocity.linear * it.mass_kg);
            let [before, after] = [bodies, solved].map(|it| momentum(it).iter().sum::<DVec3>());
            assert!(before.distance(after) < 1e-6, "case {case}");
            let [before_j, after_j] =
                [bodies, solved].map(|it| it.iter().map(energy_j).sum::<f64>());
            assert!(after_j <= before_j * (1.0 + 1e-9), "case {case}");
            crash_count += usize::from(after_j < before_j);
            bodies = solved.map(|it| body(it.pose_after(DT_S), it.velocity, it.mass_kg, it.up));
            deepest_m = deepest_m.max(depth_m(bodies.map(|it| car_at(it.pose))));
            let rises_m_s = bodies.map(|it| it.velocity.linear.y.abs());
            assert!(
                !is_level || rises_m_s[0].max(rises_m_s[1]) < 1e-9,
                "case {case}"
            );
        }
    }
    assert!(crash_count > 1_000);
    assert!(deepest_m < 0.25, "they overlap by {deepest_m} m");
}

/// Drives for 10 s at 36 m/s round a bend. Returns the queries made, and whether the hull was ever
/// told that its way was clear when its next step would end in `post`.
fn drive(radius_m: f64, post: OrientedBox) -> (usize, bool) {
    let (mut free_space, mut query_count, mut is_misled) = (FreeSpaceCache::default(), 0, false);
    let turn_rad_s = 36.0 / radius_m;
    let pose_at = |tick: u32| {
        let centre = DAffine3::from_translation(DVec3::NEG_X * radius_m);
        centre * DAffine3::from_rotation_y(turn_rad_s * DT_S * f64::from(tick)) * centre.inverse()
    };
    for tick in 0..600 {
        let path = HullPath {
            bounds: car_at(pose_at(tick)),
            velocity: Spatial {
                linear: (pose_at(tick + 1).translation - pose_at(tick).translation) / DT_S,
                angular: DVec3::Y * turn_rad_s,
            },
        };
        let is_clear = free_space.knows_clear(&path, DT_S)
            || free_space.look(&path, DT_S, |block| {
                query_count += 1;
                depth_m([*block, post]) < 0.0
            });
        is_misled |= is_clear && depth_m([car_at(pose_at(tick + 1)), post]) > 0.0;
    }
    (query_count, is_misled)
}

#[test]
fn the_free_space_cache_asks_seldom_and_misses_no_post() {
    let post_at = |place_m: DVec3| OrientedBox {
        pose: DAffine3::from_translation(place_m),
        half_m: DVec3::new(0.05, 1.0, 0.05),
    };
    for (radius_m, most) in [(1e5, 21), (300.0, 30)] {
        let (query_count, _) = drive(radius_m, post_at(DVec3::Y * 100.0));
        assert!(query_count <= most, "{query_count} queries");
    }
    let mut random = Rng::with_seed(3);
    for case in 0..60 {
        let radius_m = 60.0 + 500.0 * random.f64();
        let turn = DQuat::from_rotation_y((20.0 + 300.0 * random.f64()) / radius_m);
        let place_m = turn * DVec3::X * (radius_m + 2.0 * random.f64() - 1.0) - DVec3::X * radius_m;
        assert!(!drive(radius_m, post_at(place_m)).1, "case {case}");
    }
}

#[test]
fn the_broad_phase_finds_the_same_pairs_as_trying_every_one() {
    let (mut random, mut broad_phase) = (Rng::with_seed(4), BroadPhase::default());
    for spread in [DVec3::new(1.0, 0.1, 0.3), DVec3::new(0.1, 0.1, 1.0)] {
        let proxy = |_| BroadPhaseProxy {
            centre_m: within(&mut random, 100.0) * spread,
            radius_m: 1.0 + 3.0 * random.f64(),
            velocity_m_s: within(&mut random, 60.0),
            is_driven: random.bool(),
            ..BroadPhaseProxy::default()
        };
        broad_phase.proxies = (0..300).map(proxy).collect();
        let mut found = Vec::new();
        broad_phase.find_pairs(DT_S, |one, other| {
            found.push((one.min(other), one.max(other)))
        });
        found.sort_unstable();
        let near = |one| {
            broad_phase
                .near(one, broad_phase.proxies[one], DT_S)
                .map(move |it| (one, it))
        };
        let all: Vec<_> = (0..300).flat_map(near).filter(|it| it.0 < it.1).collect();
        assert!(all.len() > 50);
        assert_eq!(found, all);
    }
}

#[test]
fn a_scrape_is_one_blow_and_a_harder_or_another_one_is_new() {
    let mut impact_filter = ImpactFilter::default();
    let mut is_new_impact = |time_s, other, normal, speed_m_s| {
        let sample = ImpactSample {
            other,
            is_scenery: other < 10,
            normal,
            speed_m_s,
        };
        impact_filter.is_new_impact(sample, time_s)
    };
    assert!(!is_new_impact(0.0, 1, DVec3::X, 0.9));
    assert!(is_new_impact(0.1, 1, DVec3::X, 20.0));
    assert!(!is_new_impact(0.12, 1, DVec3::X, 25.0), "the tail follows");
    for tick in 8..120_u32 {
        assert!(!is_new_impact(
            f64::from(tick) * DT_S,
            u64::from(tick / 30),
            DVec3::X,
            1.5
        ));
    }
    assert!(is_new_impact(2.0, 1, DVec3::X, 8.0), "a bulge in the wall");
    assert!(is_new_impact(2.0, 1, DVec3::Y, 2.0), "the ground");
    assert!(is_new_impact(2.0, 11, DVec3::X, 2.0), "a car");
    assert!(is_new_impact(2.3, 11, DVec3::X, 2.0), "that car again");
}
