//! Watches a running engine, and lays out its cutaway and instruments.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_jobs::Task;

use super::canvas::{Canvas2d, PixelRect, TEXT};
use super::{cutaway, instruments};
use crate::player::{EnginePlayer, SharedRuntime};
use crate::runtime::EngineStatus;
use crate::{CycleRecording, EngineModel};

const REFRESH_S: f64 = 0.08;
/// The share of the height that the instruments take under a cutaway.
const INSTRUMENTS_SHARE: f32 = 0.27;
/// The width of the gauges, in plots.
const GAUGES_WIDTH: f32 = 1.6;

/// What an [`EngineMonitor`] shows.
#[derive(Clone, Copy, Debug)]
pub struct MonitorSettings {
    /// The fastest that the cutaway's crank turns.
    pub cutaway_rpm: f64,
    /// The cylinder whose pressure is plotted. One that the engine lacks gives its last.
    pub plotted_cylinder: usize,
    /// The pistons, rods, valves and flames.
    pub shows_cutaway: bool,
    /// Speed, torque, power and manifold pressure.
    pub shows_gauges: bool,
    /// One cylinder's pressure through a cycle.
    pub shows_pressure: bool,
    /// The latest sound.
    pub shows_waveform: bool,
}

impl Default for MonitorSettings {
    fn default() -> Self {
        Self {
            cutaway_rpm: 50.0,
            plotted_cylinder: 0,
            shows_cutaway: true,
            shows_gauges: true,
            shows_pressure: true,
            shows_waveform: true,
        }
    }
}

struct EngineSnapshot {
    model: Arc<EngineModel>,
    cycle: CycleRecording,
    waveform: Vec<f32>,
}

impl EngineSnapshot {
    fn take(runtime: &SharedRuntime) -> Self {
        let (engine, controls, waveform) = {
            let runtime = runtime.lock();
            let waveform = runtime.voice().map(|voice| voice.waveform().collect());
            (runtime.engine().clone(), *runtime.controls(), waveform)
        };
        Self {
            model: Arc::clone(engine.model()),
            cycle: CycleRecording::record(engine, &controls),
            waveform: waveform.unwrap_or_default(),
        }
    }
}

/// Plays an engine's latest cycle in slow motion, and records the next in the background.
#[derive(Default)]
pub struct EngineMonitor {
    /// What it shows.
    pub settings: MonitorSettings,
    task: Task<EngineSnapshot>,
    snapshot: Option<EngineSnapshot>,
    snapshot_age_s: f64,
    status: EngineStatus,
    phase: f64,
}

impl EngineMonitor {
    /// Moves on by a frame. Returns whether the picture has changed.
    pub fn follow(&mut self, player: Option<&EnginePlayer>, dt_s: f64) -> bool {
        let Some((player, runtime)) = player.zip(player.and_then(EnginePlayer::runtime)) else {
            return self.snapshot.take().is_some();
        };
        self.status = player.state.shown;
        let rpm = (self.status.speed_rad_s / RAD_S_PER_RPM).min(self.settings.cutaway_rpm);
        self.phase = (self.phase + dt_s * rpm.max(0.0) / 120.0).fract();
        self.snapshot = self.task.poll().or(self.snapshot.take());
        self.snapshot_age_s += dt_s;
        if self.task.is_idle() && self.snapshot_age_s >= REFRESH_S {
            self.snapshot_age_s = 0.0;
            let runtime = Arc::clone(runtime);
            self.task = Task::spawn(move || EngineSnapshot::take(&runtime));
        }
        true
    }

    /// Phase and pressure in the plotted cylinder, through its latest cycle.
    pub fn pressures_pa(&self) -> impl Iterator<Item = (f64, f64)> {
        (self.snapshot.iter()).flat_map(|it| it.cycle.pressures_pa(self.cylinder_of(it)))
    }

    /// Fills the canvas with the panels that are switched on.
    pub fn draw(&self, canvas: &mut Canvas2d) {
        let Some(snapshot) = &self.snapshot else {
            return canvas.placeholder("No engine is running");
        };
        let settings = &self.settings;
        let total_width = GAUGES_WIDTH * f32::from(settings.shows_gauges)
            + f32::from(settings.shows_pressure)
            + f32::from(settings.shows_waveform);
        let mut rest = canvas.area;
        if settings.shows_cutaway {
            let below_px = INSTRUMENTS_SHARE * rest.size.y * f32::from(total_width > 0.0);
            let area = canvas.panel(rest.inset([0.0, 0.0, 0.0, below_px]));
            let spec = snapshot.model.spec();
            canvas.caption(&spec.name, area, 0.4, 1.1, TEXT);
            let area = area.without_top(1.4 * canvas.line_px);
            if area.size.min_element() > 0.0 {
                cutaway::draw(canvas, area, spec, snapshot.cycle.at(self.phase));
            }
            rest = rest.without_top(rest.size.y - below_px);
        }
        let mut next_panel = |canvas: &mut Canvas2d, width: f32| {
            let size = rest.size.with_x(rest.size.x * width / total_width);
            let area = canvas.panel(PixelRect { size, ..rest });
            rest.corner.x += size.x;
            area
        };
        if settings.shows_gauges {
            let area = next_panel(canvas, GAUGES_WIDTH);
            instruments::gauges(canvas, area, &snapshot.model, &self.status);
        }
        if settings.shows_pressure {
            let (area, cylinder) = (next_panel(canvas, 1.0), self.cylinder_of(snapshot));
            instruments::pressure(canvas, area, &snapshot.cycle, cylinder, self.phase);
        }
        if settings.shows_waveform {
            let area = next_panel(canvas, 1.0);
            instruments::waveform(canvas, area, &snapshot.waveform);
        }
    }

    fn cylinder_of(&self, snapshot: &EngineSnapshot) -> usize {
        (self.settings.plotted_cylinder).min(snapshot.model.cylinder_count() - 1)
    }
}
