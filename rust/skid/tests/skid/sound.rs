//! The loops and their levels.

use backroads_base::SurfaceKind::{self, *};
use backroads_skid::TyreContact;
use backroads_skid::effects::loops::{self, RATE_HZ, SQUEAL_HZ};
use backroads_skid::effects::{EffectProfile, ParticlePool, SoundMixer, TyreSound, WheelEmitter};
use realfft::RealFftPlanner;

use crate::{DT_S, locked, rolling};

fn noise(surface: SurfaceKind, contact: TyreContact) -> TyreSound {
    let profile = EffectProfile::of(surface);
    WheelEmitter::default().touch(&contact, &profile, 0.0, DT_S, &mut ParticlePool::new(1, 0))
}

/// The share of a loop's power in each band of 100 Hz.
fn bands(mut samples: Vec<f32>) -> Vec<f32> {
    let transform = RealFftPlanner::new().plan_fft_forward(samples.len());
    let (mut bins, per_band) = (
        transform.make_output_vec(),
        samples.len() * 100 / RATE_HZ as usize,
    );
    transform.process(&mut samples, &mut bins).unwrap();
    let power: f32 = bins.iter().map(|bin| bin.norm_sqr()).sum();
    let bands = bins.chunks(per_band);
    bands
        .map(|band| band.iter().map(|bin| bin.norm_sqr() / power).sum())
        .collect()
}

#[test]
fn the_squeal_is_a_tone_with_harmonics_and_the_scrub_is_broad() {
    let (squeal, scrub) = (bands(loops::squeal()), bands(loops::scrub()));
    let tone = (SQUEAL_HZ / 100.0) as usize;
    assert!(squeal[tone - 1..=tone + 1].iter().sum::<f32>() > 0.6);
    assert!(squeal[2 * tone] > 20.0 * squeal[3 * tone / 2]);
    assert!(squeal[80..].iter().sum::<f32>() < 0.001);
    assert!(scrub.iter().all(|&share| share < 0.2));
}

#[test]
fn the_loops_neither_clip_nor_click_at_their_join() {
    for samples in [loops::squeal(), loops::scrub()] {
        assert!(samples.iter().all(|sample| sample.abs() < 0.99));
        let bend = |three: &[f32]| (three[0] - 2.0 * three[1] + three[2]).abs();
        let usual = samples.windows(3).map(bend).sum::<f32>() / samples.len() as f32;
        let join = [&samples[samples.len() - 2..], &samples[..2]].concat();
        assert!(join.windows(3).all(|three| bend(three) < 4.0 * usual));
    }
}

#[test]
fn the_squeal_follows_slide_load_and_surface() {
    assert_eq!(noise(Tarmac, rolling(40.0, 0)), TyreSound::default());
    let base = noise(Tarmac, locked(3.0, 0));
    let faster = noise(Tarmac, locked(15.0, 0));
    assert!(faster.squeal > base.squeal && faster.squeal_pitch > base.squeal_pitch);
    let [mut heavier, mut milder] = [locked(3.0, 0); 2];
    (heavier.load_share, milder.slip_over_peak) = (2.0, 1.2);
    let heavier = noise(Tarmac, heavier);
    assert!(heavier.squeal > base.squeal && heavier.squeal_pitch < base.squeal_pitch);
    assert!((0.01..0.5 * base.squeal).contains(&noise(Tarmac, milder).squeal));
    let gravel = noise(Gravel, locked(3.0, 0));
    assert!(gravel.squeal == 0.0 && gravel.scrub > 3.0 * base.scrub);
}

#[test]
fn four_tyres_are_twice_as_loud_as_one_and_fall_silent_within_a_second() {
    let tyre = noise(Tarmac, locked(3.0, 0));
    let mut mix = SoundMixer::default();
    let mut play = |tyres: usize| {
        for _ in 0..60 {
            (0..tyres).for_each(|_| mix.add(tyre));
            mix.finish(DT_S);
        }
        mix.sound()
    };
    assert!((play(4).squeal - 2.0 * tyre.squeal).abs() < 1e-4);
    assert!((play(1).squeal_pitch - tyre.squeal_pitch).abs() < 1e-6);
    assert_eq!(play(0), TyreSound::default());
}

#[test]
fn the_sound_goes_on_through_one_missed_tick_but_not_two() {
    let (mut emitter, mut pool) = (WheelEmitter::default(), ParticlePool::new(1, 0));
    let noise = emitter.touch(
        &locked(9.0, 0),
        &EffectProfile::default(),
        0.0,
        DT_S,
        &mut pool,
    );
    assert!(noise.squeal > 0.0);
    assert_eq!(
        [emitter.miss(), emitter.miss()],
        [noise, TyreSound::default()]
    );
}

#[test]
fn five_slides_in_a_row_start_far_apart_in_the_loop() {
    for seed in [0, 1, 96, u32::MAX] {
        let mut starts = loops::StartPoints::new(seed);
        let mut shares = [(); 5].map(|()| starts.next_share());
        shares.sort_by(f32::total_cmp);
        assert!(shares[4] < 1.0 && shares.windows(2).all(|two| two[1] - two[0] > 0.1));
    }
}
