//! Sweeps and loops.

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::acoustics::render::{RenderRequest, render, render_loop};

use crate::analysis::{Spectrum, rms_db, sharpest_corner};
use crate::engines;

#[test]
fn a_sweeps_firing_frequency_follows_the_revs() {
    let sweep = engines::flat_plane_v8().sweep(2_000.0, 6_000.0, 8.0);
    assert_eq!(sweep.len(), 8 * 44_100);
    for second in [1, 4, 7] {
        let firing_hz = 4.0 * (2_000.0 + 500.0 * second as f64) / 60.0;
        let around = &sweep[second * 44_100 - 4_410..][..8_820];
        let (found_hz, _) =
            Spectrum::of(around, 44_100).strongest(0.7 * firing_hz, 1.3 * firing_hz);
        assert!(
            (found_hz - firing_hz).abs() <= 5.0,
            "{found_hz} Hz, not {firing_hz}"
        );
    }
}

#[test]
fn a_loop_is_whole_cycles_long_and_has_no_click_or_dip_at_its_seam() {
    let engine = engines::noiseless_v8();
    for rpm in [900.0, 2_345.0, 6_010.0] {
        let take = RenderRequest::steady(rpm * RAD_S_PER_RPM, 0.7, 1.0);
        let sound = render_loop(&engine.model, &take).unwrap();
        let cycle_frames = 120.0 / rpm * 44_100.0;
        let cycle_count = sound.len() as f64 / cycle_frames;
        assert!(
            (cycle_count - cycle_count.round()).abs() * cycle_frames <= 0.5,
            "{cycle_count} cycles"
        );
        let seam = [&sound[sound.len() - 2..], &sound[..2]].concat();
        assert!(
            sharpest_corner(&seam) <= sharpest_corner(&sound),
            "a click at {rpm} rpm"
        );
        let first_cycles = &sound[..(cycle_frames * (2_205.0 / cycle_frames).ceil()) as usize];
        assert!(
            (rms_db(first_cycles) - rms_db(&sound)).abs() < 1.5,
            "a dip at {rpm} rpm"
        );
    }
}

#[test]
fn a_bad_argument_is_refused_by_name() {
    let engine = engines::v8();
    let takes = [
        ("rpm", RenderRequest::steady(f64::NAN, 1.0, 1.0)),
        ("rpm", RenderRequest::steady(-1.0, 1.0, 1.0)),
        ("throttle", RenderRequest::steady(100.0, 2.0, 1.0)),
        ("seconds", RenderRequest::steady(100.0, 1.0, 1e9)),
    ];
    for (name, take) in takes {
        assert_eq!(render(&engine.model, &take).unwrap_err().name, name);
    }
}
