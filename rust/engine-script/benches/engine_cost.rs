//! What a running engine costs, physics and sound together.

use std::path::PathBuf;
use std::sync::Arc;

use backroads_bench::{Target, cpu_seconds, median, peak_heap_mb, report, report_curve};
use backroads_engine::acoustics::LayerMix;
use backroads_engine::layout::{Arrangement, Collectors};
use backroads_engine::runtime::{CrankMode, DetailLevel, EngineRuntime, EngineTick, EngineVoice};
use backroads_engine::{EngineControls, EngineLayout, EngineModel, EngineSpec};

const GM_LS: &str = "atg-video-2/07_gm_ls.mr";
/// engine-sim's sample engines.
const SAMPLES: [&str; 17] = [
    "atg-video-1/01_honda_trx520.mr",
    "atg-video-1/02_kohler_ch750.mr",
    "atg-video-1/04_hayabusa.mr",
    "atg-video-1/05_honda_vtec.mr",
    "atg-video-1/06_subaru_ej25.mr",
    "atg-video-1/08_radial_5.mr",
    "atg-video-2/01_subaru_ej25_eh.mr",
    "atg-video-2/03_2jz.mr",
    "atg-video-2/04_60_degree_v6.mr",
    "atg-video-2/06_even_fire_v6.mr",
    GM_LS,
    "atg-video-2/10_lfa_v10.mr",
    "atg-video-2/12_ferrari_412_t2.mr",
    "audi/i5.mr",
    "chevrolet/chev_truck_454.mr",
    "chevrolet/engine_03_for_e1.mr",
    "kohler/kohler_ch750.mr",
];
/// Shares of the redline.
const SPEED_SHARES: [f64; 6] = [0.2, 0.35, 0.5, 0.65, 0.8, 0.9];
const MIX_RATE_HZ: usize = 44_100;
const TICK_RATE_HZ: usize = 60;

/// An engine at full throttle, heard through a device that keeps pace with its ticks.
struct Rig {
    model: Arc<EngineModel>,
    runtime: EngineRuntime,
    queued_frames: usize,
}

impl Rig {
    fn new(spec: &EngineSpec) -> Self {
        let model = Arc::new(EngineModel::new(spec).unwrap());
        let mut runtime = EngineRuntime::new(Arc::clone(&model), 0);
        let calibration = model.calibration();
        runtime.set_voice(Box::new(EngineVoice::new(
            &model,
            calibration,
            0,
            MIX_RATE_HZ as u32,
        )));
        Self {
            model,
            runtime,
            queued_frames: 0,
        }
    }

    fn run(&mut self, level: DetailLevel, speed_share: f64, duration_s: usize) {
        let tick = EngineTick {
            dt_s: 1.0 / TICK_RATE_HZ as f64,
            controls: EngineControls {
                throttle: 1.0,
                ..EngineControls::default()
            },
            auto_start: false,
            progressive_pedal: false,
            crank: CrankMode::Driven {
                speed_rad_s: speed_share * self.model.redline_rad_s(),
            },
            spin_to_rad_s: None,
            level,
            allows_tables: true,
            mix: LayerMix::default(),
        };
        for _ in 0..duration_s * TICK_RATE_HZ {
            self.runtime.tick(&tick);
            for _ in 0..3 {
                self.queued_frames = self
                    .queued_frames
                    .saturating_sub(MIX_RATE_HZ / TICK_RATE_HZ / 3);
                self.runtime.fill(self.queued_frames, |samples| {
                    self.queued_frames += samples.len()
                });
            }
        }
    }

    /// CPU seconds for a simulated second, at each speed.
    fn costs(&mut self, level: DetailLevel) -> Vec<f64> {
        // The first seconds include fades, and a stand-in while the clocks come into step.
        self.run(level, 0.5, 4);
        SPEED_SHARES
            .iter()
            .map(|&share| cpu_seconds(|| self.run(level, share, 1)))
            .collect()
    }
}

fn growth() {
    let counts = [1, 2, 4, 8, 12, 16];
    let mut rigs = counts.map(|cylinder_count| {
        let layout = EngineLayout {
            arrangement: Arrangement::Inline,
            cylinder_count,
            ..EngineLayout::default()
        };
        Rig::new(&layout.to_spec().unwrap())
    });
    let sizes = counts.map(|count| count as f64);
    for (name, level) in [
        ("full", DetailLevel::Full),
        ("reduced", DetailLevel::Reduced),
    ] {
        let rounds = [(); 7].map(|()| rigs.each_mut().map(|rig| median(rig.costs(level))));
        let cost_ms = |index: usize| 1e3 * median(rounds.map(|costs_s| costs_s[index]));
        let costs_ms = Vec::from_iter((0..counts.len()).map(cost_ms));
        let chart = "An engine and its sound, ms for each second";
        report_curve(chart, "cylinders", name, &sizes, &costs_ms);
    }
}

fn many_exhausts() {
    let [mut one, mut six] = [Collectors::Single, Collectors::PerCylinder].map(|collectors| {
        let layout = EngineLayout {
            arrangement: Arrangement::Inline,
            cylinder_count: 6,
            collectors,
            ..EngineLayout::default()
        };
        Rig::new(&layout.to_spec().unwrap())
    });
    let ratios = [(); 3]
        .map(|()| median(six.costs(DetailLevel::Full)) / median(one.costs(DetailLevel::Full)));
    report(
        "Six exhausts, times the cost of one",
        &ratios,
        Target::AtMost(1.5),
    );
}

fn main() {
    many_exhausts();
    growth();
    let Some(folder) = std::env::var_os("BACKROADS_REFERENCE_DATA").map(PathBuf::from) else {
        return println!("@skip BACKROADS_REFERENCE_DATA is not set");
    };
    let spec = |file: &str| {
        backroads_engine_script::load_file(folder.join("engines").join(file))
            .unwrap()
            .spec
    };

    let mut gm_ls = Rig::new(&spec(GM_LS));
    gm_ls.model.bake();
    for level in [
        DetailLevel::Full,
        DetailLevel::Reduced,
        DetailLevel::Distant,
        DetailLevel::Silent,
    ] {
        let costs = gm_ls.costs(level);
        report(
            &format!("GM LS, {level:?}: CPU seconds per simulated second"),
            &costs,
            Target::None,
        );
    }

    let (mut costs, mut sizes_mb) = (Vec::new(), Vec::new());
    for file in SAMPLES {
        let spec = spec(file);
        let peak_mb = peak_heap_mb(|| {
            let mut rig = Rig::new(&spec);
            rig.model.bake();
            costs.push(median(rig.costs(DetailLevel::Full)));
        });
        if file == GM_LS {
            report("GM LS: peak heap, MB", &[peak_mb], Target::None);
        }
        sizes_mb.push(peak_mb);
    }
    report(
        "The 17 sample engines, Full: CPU seconds per simulated second",
        &costs,
        Target::None,
    );
    let largest_mb = sizes_mb.into_iter().fold(0.0, f64::max);
    report(
        "The largest of them: peak heap, tables included, MB",
        &[largest_mb],
        Target::AtMost(5.0),
    );
}
