//! Engines from files are loud under load, quiet at idle, and never clip.

use std::path::Path;
use std::sync::Arc;

use backroads_engine::acoustics::render::{RenderRequest, render};
use backroads_engine::acoustics::{Acoustics, BLOCK_FRAMES, GainCalibration};
use backroads_engine::{CrankLoad, Engine, EngineControls, EngineModel, STEP_RATE_HZ, Trace};

fn rms_db(samples: &[f32]) -> f32 {
    10.0 * (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32)
        .log10()
}

/// The last second of five, from a cold start.
fn idle_sound(model: &Arc<EngineModel>, calibration: &Arc<GainCalibration>) -> Vec<f32> {
    let mut engine = Engine::new(Arc::clone(model), 1);
    let mut acoustics = Acoustics::new(model, Arc::clone(calibration), 1);
    let mut trace = Trace::new(model.cylinder_count(), BLOCK_FRAMES);
    let mut samples = Vec::new();
    while samples.len() < 5 * STEP_RATE_HZ as usize {
        let controls = EngineControls {
            starter: !engine.is_running(),
            ..EngineControls::default()
        };
        engine.advance(BLOCK_FRAMES, &controls, CrankLoad::NONE, Some(&mut trace));
        samples.extend(acoustics.render(&trace));
    }
    samples.split_off(4 * STEP_RATE_HZ as usize)
}

fn check(folder: &Path, files: &[&str]) {
    let mut faults = Vec::new();
    for file in files {
        let spec = backroads_engine_script::load_file(folder.join(file))
            .unwrap()
            .spec;
        let model = Arc::new(EngineModel::new(&spec).unwrap());
        let calibration = model.calibration();
        let idle_db = rms_db(&idle_sound(&model, &calibration));
        let margins_db = [0.3, 0.45, 0.6, 0.75, 0.9].map(|share| {
            let take = RenderRequest::steady(share * model.redline_rad_s(), 1.0, 0.5);
            let sound = render(&model, &take).unwrap();
            assert!(
                sound.iter().all(|sample| sample.abs() < 0.99),
                "{file} clips"
            );
            rms_db(&sound) - idle_db
        });
        let report =
            format!("{file}: idle at {idle_db:.1} dB, full load {margins_db:.1?} dB above");
        println!("{report}");
        if idle_db < -48.0 || !margins_db.iter().all(|&margin_db| margin_db >= 10.0) {
            faults.push(report);
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_shipped_engine_is_10_db_louder_at_full_load_than_at_idle() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../addons/backroads/engines");
    check(
        &folder,
        &[
            "single.mr",
            "inline_four.mr",
            "flat_four.mr",
            "inline_six.mr",
            "v8_cross_plane.mr",
            "v12.mr",
        ],
    );
}

#[test]
#[ignore = "needs BACKROADS_REFERENCE_DATA"]
fn a_sample_engine_is_10_db_louder_at_full_load_than_at_idle() {
    let folder = Path::new(&std::env::var_os("BACKROADS_REFERENCE_DATA").unwrap()).join("engines");
    let table = std::fs::read_to_string(folder.join("reference-dyno.csv")).unwrap();
    let mut files: Vec<_> = table
        .lines()
        .skip(1)
        .filter_map(|row| row.split(',').next())
        .collect();
    files.dedup();
    assert_eq!(files.len(), 17);
    check(&folder, &files);
}
