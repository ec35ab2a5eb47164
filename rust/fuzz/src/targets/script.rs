//! `.mr` scripts, through to an engine that runs and sounds.
//!
//! The input is `engine.mr`. A line `//// NAME` starts another file, which it may import.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use backroads_engine::acoustics::{Acoustics, BLOCK_FRAMES, GainCalibration};
use backroads_engine::{CrankLoad, Engine, EngineControls, EngineModel, Trace};
use backroads_engine_script::{Diagnostic, EngineScript, limits, load};

pub type Store = BTreeMap<String, Vec<u8>>;

pub const ROOT: &str = "res://engine.mr";
pub const TWIN: &str = include_str!("../../../engine-script/tests/samples/twin.mr");
const KIT: &str = include_str!("../../../../addons/backroads/engines/parts/kit.mr");
const SINGLE: &str = include_str!("../../../../addons/backroads/engines/single.mr");
const V8: &str = include_str!("../../../../addons/backroads/engines/v8_cross_plane.mr");

/// Measuring an engine's own gains takes as long as hundreds of inputs.
static VOICING: LazyLock<Arc<GainCalibration>> = LazyLock::new(|| {
    let twin = load(&mut store(TWIN.as_bytes()), ROOT).expect("the twin loads");
    twin.model.calibration()
});

pub fn seeds() -> Vec<Vec<u8>> {
    let with_kit = format!("{SINGLE}//// parts/kit.mr\n{KIT}");
    let without_remarks = |text: &str| {
        let lines = text.lines().map(str::trim_start);
        let lines = lines.filter(|line| *line != "//" && !line.starts_with("// "));
        lines.collect::<Vec<_>>().join("\n").into_bytes()
    };
    [TWIN, V8, &with_kit].map(without_remarks).into()
}

pub fn store(input: &[u8]) -> Store {
    let mut files = Store::from([
        ("res://parts/kit.mr".into(), KIT.into()),
        ("res://pipe.wav".into(), super::wav::click()),
    ]);
    let (mut path, mut text) = (ROOT.to_owned(), Vec::new());
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        if let Some(name) = line.strip_prefix(b"//// ") {
            files.insert(path, std::mem::take(&mut text));
            path = format!("res://{}", String::from_utf8_lossy(name).trim());
        } else {
            text.extend(line);
        }
    }
    files.insert(path, text);
    files
}

pub fn check(input: &[u8]) -> bool {
    let mut files = store(input);
    let outcome = load(&mut files, ROOT);
    match &outcome {
        Ok(script) => check_script(script, &files),
        Err(error) => check_diagnostic(&error.diagnostic, &files),
    }
    // A second load halves the speed, so only some inputs get one.
    if input.len().is_multiple_of(8) {
        for text in files.values_mut() {
            *text = super::as_windows_saves(text).unwrap_or_else(|| text.clone());
        }
        files.insert("res://pipe.wav".into(), super::wav::click());
        let gist = |it: EngineScript| (it.spec, it.gearbox, it.vehicle, it.warnings, it.files);
        assert_eq!(load(&mut files, ROOT).map(gist), outcome.clone().map(gist));
    }
    outcome.is_ok()
}

fn check_diagnostic(diagnostic: &Diagnostic, files: &Store) {
    let shown = diagnostic.to_string();
    let location = diagnostic.location.as_ref().expect(&shown);
    let bytes = files.get(&location.path).expect(&shown);
    assert!(shown.starts_with(&format!("{}:{}:", location.path, location.line)));
    assert!(location.column <= location.source_line.chars().count() + 1);
    if let Ok(text) = str::from_utf8(bytes) {
        let text = text.replace("\r\n", "\n");
        let line = text.split(['\r', '\n']).nth(location.line - 1);
        assert!(line.expect(&shown).ends_with(&location.source_line));
    }
    assert!(diagnostic.calls.len() <= limits::SHOWN_CALLS, "{shown}");
}

fn check_script(script: &EngineScript, files: &Store) {
    assert!(script.warnings.len() <= limits::WARNINGS);
    (script.warnings.iter()).for_each(|warning| check_diagnostic(warning, files));
    assert!(script.files[0] == ROOT && script.files.iter().all(|it| files.contains_key(it)));
    assert!((1..=limits::CYLINDERS).contains(&script.model.cylinder_count()));
    let drive = format!("{:?} {:?}", script.gearbox, script.vehicle);
    assert!(!drive.contains("NaN") && !drive.contains("inf"), "{drive}");
    let ratios = &script.gearbox.forward_ratios;
    assert!(!ratios.is_empty() && ratios.iter().all(|&ratio| ratio > 0.0));
    check_runs(&script.model);
}

/// Held at its redline, then let go on its starter.
pub fn check_runs(model: &Arc<EngineModel>) {
    let mut engine = Engine::new(Arc::clone(model), 0);
    let mut acoustics = Acoustics::new(model, Arc::clone(&VOICING), 0);
    let mut trace = Trace::new(model.cylinder_count(), BLOCK_FRAMES);
    for block in 0..9 {
        let starter = block >= 8;
        let controls = EngineControls {
            throttle: 1.0,
            starter,
            ..EngineControls::default()
        };
        let held = CrankLoad::held_at(0.95 * model.redline_rad_s());
        let load = if starter { CrankLoad::NONE } else { held };
        let advance = engine.advance(BLOCK_FRAMES, &controls, load, Some(&mut trace));
        let sum = advance.mean_torque_nm + advance.smooth_torque_nm + advance.mean_speed_rad_s;
        assert!(sum.is_finite(), "{advance:?}");
        let sound = acoustics.render(&trace);
        assert!(sound.iter().all(|it| it.abs() <= 1.0), "{sound:?}");
    }
}
