//! Smoke, dust and stones.

use assert_no_alloc::assert_no_alloc;
use backroads_base::SurfaceKind::{self, *};
use backroads_skid::TyreContact;
use backroads_skid::effects::{
    EffectProfile, INSTANCE_FLOATS, ParticlePool, ParticleSprite, VehicleEffects, WheelEmitter,
};
use glam::DVec3;

use crate::{DT_S, locked, rolling};

/// The pool after a second.
fn drive(
    surface: SurfaceKind,
    budget: usize,
    touch_at: impl Fn(u32) -> TyreContact,
) -> ParticlePool {
    let (mut pool, mut emitter) = (ParticlePool::new(budget, 1), WheelEmitter::default());
    assert_no_alloc(|| {
        for tick in 0..60 {
            emitter.touch(
                &touch_at(tick),
                &EffectProfile::of(surface),
                1.0,
                DT_S,
                &mut pool,
            );
            pool.advance(DT_S);
        }
    });
    pool
}

fn sprites(pool: &ParticlePool) -> Vec<ParticleSprite> {
    pool.sprites(DVec3::ZERO).collect()
}

fn thickness(pool: &ParticlePool) -> f32 {
    let puffs = sprites(pool).into_iter().filter(|it| !it.is_solid);
    puffs.map(|puff| puff.color[3]).sum()
}

#[test]
fn hard_ground_smokes_only_in_a_slide_and_more_so_with_speed_and_load() {
    let smoke = |speed_m_s, load_share| {
        thickness(&drive(Tarmac, 512, |tick| TyreContact {
            load_share,
            ..locked(speed_m_s, tick)
        }))
    };
    assert_eq!(drive(Tarmac, 512, |tick| rolling(50.0, tick)).count(), 0);
    assert_eq!(drive(Ice, 512, |tick| locked(20.0, tick)).count(), 0);
    assert!(0.0 < smoke(4.0, 1.0) && 2.0 * smoke(4.0, 1.0) < smoke(12.0, 1.0));
    assert!(smoke(12.0, 0.3) < 0.7 * smoke(12.0, 1.0));
}

#[test]
fn loose_ground_gives_dust_from_speed_and_stones_only_from_a_slide() {
    let [slow, fast] = [5.0, 25.0].map(|m_s| drive(Gravel, 512, |tick| rolling(m_s, tick)));
    assert!(thickness(&fast) > 3.0 * thickness(&slow));
    assert!(sprites(&fast).iter().all(|it| !it.is_solid));
    let spinning = drive(Gravel, 512, |_| TyreContact {
        slip_velocity_m_s: 15.0,
        ..locked(0.0, 0)
    });
    let stones = sprites(&spinning).into_iter().filter(|it| it.is_solid);
    let stones_m: Vec<_> = stones.map(|it| it.position_m).collect();
    assert!(stones_m.len() > 10);
    assert!(
        stones_m.iter().all(|at_m| at_m.y >= 0.0 && at_m.z < 0.1),
        "behind, and above ground"
    );
}

#[test]
fn a_cloud_keeps_its_budget_drifts_with_the_wind_and_clears_in_its_lifetime() {
    let mut pool = drive(Tarmac, 20, |tick| locked(30.0, tick));
    assert!((15..=20).contains(&pool.count()));
    let windy = pool.sprites(DVec3::X * 5.0).next().unwrap();
    let drift_m = windy.position_m - sprites(&pool)[0].position_m;
    assert!((2.0..5.0).contains(&drift_m.x), "{drift_m}");
    pool.advance(EffectProfile::default().lifetime_s);
    assert_eq!(pool.count(), 0);
}

#[test]
fn no_smoke_is_strewn_along_a_teleport() {
    let pool = drive(Tarmac, 512, |tick| {
        let mut contact = locked(30.0, tick);
        contact.position_m.x = f64::from(tick % 2) * 1000.0;
        contact
    });
    assert!(pool.count() > 30);
    assert!(
        sprites(&pool)
            .iter()
            .all(|it| (it.position_m.x - 500.0).abs() > 495.0)
    );
}

#[test]
fn a_vehicles_particles_stay_through_a_shift_and_are_drawn_inside_their_box() {
    let mut effects = VehicleEffects::default();
    let mut floats = vec![f32::NAN; INSTANCE_FLOATS * effects.particles.budget()];
    effects.origin_m = DVec3::X * 5e6;
    let wheels = |tick| [Some((locked(20.0, tick), EffectProfile::default())), None].into_iter();
    effects.step(wheels(0), DT_S);
    assert_no_alloc(|| (1..60).for_each(|tick| effects.step(wheels(tick), DT_S)));
    assert!(effects.particles.count() > 20 && effects.sound().squeal > 0.1);

    effects.origin_m.x += 100.0;
    let bounds = assert_no_alloc(|| effects.write_instances(&mut floats));
    for (position_m, instance) in effects.positions_m().zip(floats.chunks(INSTANCE_FLOATS)) {
        assert!((position_m.x + 100.0).abs() < 1.0);
        assert_eq!(
            [3, 7, 11].map(|at| instance[at]),
            position_m.as_vec3().to_array()
        );
        assert!(bounds.holds(position_m + 0.5 * f64::from(instance[0])));
    }
    effects.reset();
    assert_eq!(
        (effects.particles.count(), effects.sound().squeal),
        (0, 0.0)
    );
}
