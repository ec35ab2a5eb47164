//! The ring of marks and its uploads.

use assert_no_alloc::assert_no_alloc;
use backroads_skid::marks::{
    MAX_BLANK_DELAY, MarkPoint, MarkQuad, MarkRing, MarkStyle, MarkTrack, PageKey, VertexLayout,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::screen::{Meter, Screen};
use crate::{DT_S, point, quads_of};

#[test]
fn a_point_allocates_nothing_and_uploads_the_same_at_any_budget() {
    let [small, middle, large] = [1000, 10_000, 100_000].map(|budget| {
        let (mut marks, mut track) = (MarkRing::new(budget), MarkTrack::default());
        let mut meter = Meter::default();
        let mut worst_bytes = 0;
        assert_no_alloc(|| {
            for step in 0..3 * budget {
                if step == 2 * budget {
                    meter.bytes = 0;
                }
                let before = meter.bytes;
                track.add_point(
                    point(0.0, 0.5 * step as f64),
                    &mut marks,
                    &MarkStyle::default(),
                );
                marks.flush(&mut meter);
                worst_bytes = worst_bytes.max(meter.bytes - before);
            }
        });
        assert_eq!(marks.point_count(), budget);
        assert!(worst_bytes < 250_000, "{worst_bytes} bytes in a frame");
        meter.bytes as f64 / budget as f64
    });
    println!("bytes a point: {small}, {middle}, {large}");
    // A quad, its blanking before and after, and its colours in each of 20 steps of fading.
    for bytes in [small, middle, large] {
        assert!(bytes < 1.15 * f64::from(160 + 2 * 48 + 20 * 80), "{bytes}");
    }
}

#[test]
fn the_oldest_marks_fade_smoothly_to_nothing_before_they_are_reused() {
    let (mut marks, mut track) = (MarkRing::new(4000), MarkTrack::default());
    let mut screen = Screen::new(&marks);
    let mut alphas = Vec::new();
    for step in 0..4200 {
        track.add_point(point(0.0, step.into()), &mut marks, &MarkStyle::default());
        marks.flush(&mut screen);
        if step > 3500 {
            let is_watched = |corner_m: f64| (corner_m - 100.0).abs() < 0.01;
            let drawn = screen.drawn().into_iter();
            alphas
                .extend((drawn.filter(|it| is_watched(it.corners_m[0].z))).map(|it| it.alphas[0]));
        }
    }
    assert!((600..=600 + MAX_BLANK_DELAY as usize).contains(&alphas.len()));
    assert!(alphas[0] == 0.8 && alphas[599] < 0.01);
    assert!(
        alphas
            .windows(2)
            .all(|two| (0.0..0.06).contains(&(two[0] - two[1])))
    );
}

#[test]
fn a_mark_fades_smoothly_over_the_last_two_fifths_of_its_lifetime() {
    let (mut marks, mut track) = (MarkRing::new(1000), MarkTrack::default());
    let mut screen = Screen::new(&marks);
    marks.set_lifetime(Some(10.0));
    for z_m in [0.0, 1.0] {
        track.add_point(point(0.0, z_m), &mut marks, &MarkStyle::default());
    }
    let alphas: Vec<_> = (0..610)
        .map_while(|_| {
            marks.advance(DT_S);
            marks.flush(&mut screen);
            screen.drawn().last().map(|quad| quad.alphas[1])
        })
        .collect();
    assert!((599..=600).contains(&alphas.len()));
    assert_eq!((alphas[359], marks.point_count()), (0.8, 0));
    assert!((alphas[480] - 0.4).abs() < 0.05 && alphas[598] < 0.01);
    assert!(
        alphas
            .windows(2)
            .all(|two| (0.0..0.06).contains(&(two[0] - two[1])))
    );
}

#[test]
fn more_grounds_than_pages_cost_the_oldest_marks_and_no_memory() {
    let (mut marks, mut track) = (MarkRing::new(1000), MarkTrack::default());
    assert_no_alloc(|| {
        for step in 0..600 {
            let mut point = point(0.0, step as f64);
            point.page_key.ground = Some(step / 2);
            track.add_point(point, &mut marks, &MarkStyle::default());
        }
    });
    let grounds: Vec<_> = marks
        .quads()
        .filter_map(|(page_key, _)| page_key.ground)
        .collect();
    assert!(grounds.len() >= 2 * 64 && grounds.is_sorted());
    assert_eq!(grounds.last(), Some(&299));
}

#[test]
fn a_point_in_a_full_ring_takes_little_more_than_its_own_three_uploads() {
    let (mut marks, mut track) = (MarkRing::new(10_000), MarkTrack::default());
    let mut meter = Meter::default();
    for step in 0..30_000 {
        if step == 20_000 {
            meter.writes = 0;
        }
        track.add_point(point(0.0, step.into()), &mut marks, &MarkStyle::default());
        marks.flush(&mut meter);
    }
    assert!(meter.writes < 36_000, "{} uploads", meter.writes);
}

#[test]
fn another_budget_keeps_the_newest_marks_and_their_tracks_run_on() {
    let (mut marks, mut track) = (MarkRing::new(1000), MarkTrack::default());
    let mut lay = |steps: std::ops::Range<u32>, marks: &mut MarkRing| {
        steps.for_each(|step| {
            track.add_point(point(0.0, step.into()), marks, &MarkStyle::default())
        });
    };
    lay(0..500, &mut marks);
    let before = quads_of(&marks);
    marks.resize(2000);
    assert_eq!(quads_of(&marks), before);
    marks.resize(100);
    lay(500..501, &mut marks);
    let starts_m = quads_of(&marks).into_iter();
    assert!((starts_m.map(|quad| quad.edges[0].center_m.z)).eq((400..500).map(f64::from)));
}

#[test]
fn a_new_style_opens_each_page_once_and_uploads_nothing() {
    let (mut marks, mut track) = (MarkRing::new(1000), MarkTrack::default());
    for step in 0..200 {
        track.add_point(point(0.0, step.into()), &mut marks, &MarkStyle::default());
    }
    marks.flush(&mut Meter::default());
    let mut meter = Meter::default();
    marks.restyle();
    (0..2).for_each(|_| marks.flush(&mut meter));
    assert_eq!(
        (meter.opens, meter.bytes),
        (200_usize.div_ceil(marks.page_quads()), 0)
    );
}

#[test]
fn streams_start_where_the_renderer_says_unless_it_packs_them_otherwise() {
    let starts = |offsets, strides| VertexLayout { offsets, strides }.stream_starts();
    assert_eq!(
        starts([0, 3072, 3076, 0, 4, 12], [12, 8, 20]),
        Some([0, 3072, 0])
    );
    assert_eq!(starts([0, 12, 16, 0, 4, 12], [20, 20, 20]), None);
    assert_eq!(starts([0, 3072, 3076, 16, 0, 8], [12, 8, 20]), None);
}

/// Three parts of a level take turns every 8 m.
fn part_at(z_m: f64) -> i64 {
    (z_m / 8.0) as i64 % 3
}

/// A fade reaches past its point, and so over a border.
fn is_mid_part(quad: &MarkQuad) -> bool {
    (quad.edges.iter()).all(|edge| (1.0..7.0).contains(&(edge.center_m.z % 8.0)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 64,
        ..ProptestConfig::default()
    })]

    /// The three tracks are 9 m and 5,000 km apart.
    #[test]
    fn the_screen_shows_exactly_the_live_marks_inside_their_bounds(
        steps in prop::collection::vec((0..3_usize, 0..300, 0.05..1.0, any::<bool>()), 1..600),
    ) {
        let (mut marks, style) = (MarkRing::new(150), MarkStyle::default());
        let mut screen = Screen::new(&marks);
        let mut tracks = [(MarkTrack::default(), PageKey::default(), 0.0); 3];
        marks.set_lifetime(Some(20.0));
        for (index, action, step_m, ends_frame) in steps {
            let (track, page_key, z_m) = &mut tracks[index];
            *z_m += step_m;
            match action {
                0 => marks.clear(),
                1..3 => {
                    screen.lost_ground = Some(1);
                    marks.flush(&mut screen);
                    screen.lost_ground = None;
                    prop_assert!(marks.keys().all(|key| key.ground.is_none()));
                }
                3 => {
                    screen = Screen::new(&marks);
                    marks.redraw();
                }
                4..10 => page_key.ground = page_key.ground.xor(Some(1)),
                10..16 => page_key.look = 1 - page_key.look,
                16..24 => track.end(&mut marks, &style),
                24..30 => track.lift(&mut marks),
                30..50 => marks.advance(1.0),
                50..70 => marks.flush(&mut screen),
                70..73 => {
                    marks.resize(if marks.budget() == 150 { 90 } else { 150 });
                    screen = Screen::new(&marks);
                }
                73..79 => {
                    let lost = i64::from(action % 3);
                    let is_kept = |quad: &MarkQuad| part_at(quad.edges[1].center_m.z) != lost;
                    let kept: Vec<_> = quads_of(&marks).into_iter().filter(is_kept).collect();
                    marks.remove_parts(|part| part == lost);
                    let left = quads_of(&marks);
                    let is_inside = |it: &&MarkQuad| is_mid_part(it);
                    prop_assert!(left.iter().filter(is_inside).eq(kept.iter().filter(is_inside)));
                }
                _ => {
                    let place = point([0.0, 9.0, 5e6][index], *z_m);
                    let point = MarkPoint { page_key: *page_key, part: part_at(*z_m), ..place };
                    track.add_point(point, &mut marks, &style);
                }
            }
            if !ends_frame {
                continue;
            }
            (0..=MAX_BLANK_DELAY).for_each(|_| marks.flush(&mut screen));
            let drawn = screen.drawn();
            prop_assert_eq!(drawn.len(), marks.quads().count());
            prop_assert!(marks.point_count() <= drawn.len() && drawn.len() <= 150);
            for (page_key, quad) in marks.quads() {
                prop_assert_eq!(quad.edges[0].center_m.x, quad.edges[1].center_m.x);
                let corners_m = quad.corners_m();
                let shown = drawn.iter().find(|it| {
                    it.page_key == page_key && (0..4).all(|i| it.corners_m[i].distance(corners_m[i]) < 1e-4)
                });
                prop_assert!(shown.is_some_and(|it| it.is_in_bounds
                    && (0..2).all(|i| (it.alphas[i] - quad.edges[i].alpha).abs() < 0.06)));
            }
        }
    }
}
