//! `EngineSimView`.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::runtime::EngineStatus;
use backroads_engine::{CycleRecording, EngineModel};
use backroads_jobs::Task;
use godot::classes::notify::ControlNotification;
use godot::classes::{Control, IControl};
use godot::prelude::*;

use super::super::player::{EngineSimPlayer, SharedRuntime};
use super::canvas::{Canvas, DIM_TEXT, TEXT};
use super::{cutaway, instruments};
use crate::compat::copied_links;
use crate::support::node_link::NodeLink;
use crate::support::thread_group;

const REFRESH_S: f64 = 0.08;
/// The share of the height that the instruments take under a cutaway.
const INSTRUMENTS_SHARE: f32 = 0.27;

struct Snapshot {
    model: Arc<EngineModel>,
    cycle: CycleRecording,
    waveform: Vec<f32>,
}

impl Snapshot {
    fn take(runtime: &SharedRuntime) -> Self {
        let (engine, controls, waveform) = {
            let runtime = runtime.lock();
            let waveform = runtime
                .voice()
                .iter()
                .flat_map(|voice| voice.waveform())
                .collect();
            (runtime.engine().clone(), *runtime.controls(), waveform)
        };
        Self {
            model: Arc::clone(engine.model()),
            cycle: CycleRecording::record(engine, &controls),
            waveform,
        }
    }
}

/// Shows an [EngineSimPlayer] at work: a moving cutaway, gauges, cylinder pressure and the sound.
///
/// The cutaway plays the engine's latest cycle in slow motion. A hidden view costs nothing.
#[derive(GodotClass)]
#[class(init, tool, base = Control)]
pub struct EngineSimView {
    /// The engine to show.
    #[export]
    #[var(get, set)]
    player: PhantomVar<Option<Gd<EngineSimPlayer>>>,
    /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
    #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
    _unnamed_links: PhantomVar<VarDictionary>,
    /// The fastest that the cutaway's crank turns, in rpm. Much above 300 it strobes.
    #[export(range = (0.0, 600.0, 1.0, or_greater, suffix = "rpm"))]
    #[init(val = 50.0)]
    cutaway_rpm: f64,
    /// The cylinder whose pressure is plotted, counted from 0 and bank by bank.
    #[export(range = (0.0, 63.0))]
    plotted_cylinder: i64,
    /// Shows the pistons, rods, valves and flames.
    #[export_group(name = "Panels", prefix = "show_")]
    #[export]
    #[init(val = true)]
    show_cutaway: bool,
    /// Shows speed, torque, power and manifold pressure.
    #[export]
    #[init(val = true)]
    show_gauges: bool,
    /// Shows one cylinder's pressure through a cycle.
    #[export]
    #[init(val = true)]
    show_pressure: bool,
    /// Shows the last 85 ms of sound.
    #[export]
    #[init(val = true)]
    show_waveform: bool,

    link: NodeLink,
    task: Task<Snapshot>,
    snapshot: Option<Snapshot>,
    snapshot_age_s: f64,
    status: EngineStatus,
    phase: f64,
    base: Base<Control>,
}

#[godot_api]
impl IControl for EngineSimView {
    fn on_notification(&mut self, what: ControlNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        match what {
            ControlNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            ControlNotification::INTERNAL_PROCESS if self.base().is_visible_in_tree() => {
                self.follow_player()
            }
            ControlNotification::DRAW => self.draw_panels(),
            _ => {}
        }
    }

    fn get_minimum_size(&self) -> Vector2 {
        Vector2::new(320.0, 120.0)
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

#[godot_api]
impl EngineSimView {
    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let warning = self
            .get_player()
            .is_none()
            .then_some("There is no engine to show. Assign an EngineSimPlayer to `player`.");
        warning.into_iter().map(GString::from).collect()
    }

    /// The plotted cylinder through its latest cycle. Each point is the cycle angle in degrees,
    /// from 0 to 720, and the absolute pressure in pascals.
    #[func]
    fn get_pressure_curve(&self) -> PackedVector2Array {
        let points = self
            .snapshot
            .iter()
            .flat_map(|snapshot| snapshot.cycle.pressures_pa(self.cylinder_of(snapshot)));
        points
            .map(|(phase, pressure_pa)| Vector2::new(720.0 * phase as f32, pressure_pa as f32))
            .collect()
    }

    #[func]
    fn get_player(&self) -> Option<Gd<EngineSimPlayer>> {
        self.link.get()
    }

    #[func]
    fn set_player(&mut self, player: Option<Gd<EngineSimPlayer>>) {
        self.link = NodeLink::to(player);
        self.base_mut().update_configuration_warnings();
    }

    #[func(rename = _get_unnamed_links)]
    fn get_unnamed_links(&self) -> VarDictionary {
        copied_links::paths(self)
    }

    #[func(rename = _set_unnamed_links)]
    fn set_unnamed_links(&mut self, paths: VarDictionary) {
        copied_links::restore(self, &paths);
    }
}

impl EngineSimView {
    fn cylinder_of(&self, snapshot: &Snapshot) -> usize {
        self.plotted_cylinder
            .clamp(0, snapshot.model.cylinder_count() as i64 - 1) as usize
    }

    fn follow_player(&mut self) {
        let Some((runtime, status)) = self
            .get_player()
            .and_then(|player| player.bind().running_engine())
        else {
            if self.snapshot.take().is_some() {
                self.base_mut().queue_redraw();
            }
            return;
        };
        let dt_s = self.base().get_process_delta_time();
        self.status = status;
        let shown_rpm = (status.speed_rad_s / RAD_S_PER_RPM)
            .min(self.cutaway_rpm)
            .max(0.0);
        self.phase = (self.phase + dt_s * shown_rpm / 120.0).fract();
        self.snapshot = self.task.poll().or(self.snapshot.take());
        self.snapshot_age_s += dt_s;
        if self.task.is_idle() && self.snapshot_age_s >= REFRESH_S {
            self.snapshot_age_s = 0.0;
            self.task = Task::spawn(move || Snapshot::take(&runtime));
        }
        self.base_mut().queue_redraw();
    }

    fn draw_panels(&self) {
        let canvas = &mut Canvas::new(self.to_gd().upcast());
        let mut rest = Rect2::new(Vector2::ZERO, canvas.control.get_size());
        let Some(snapshot) = &self.snapshot else {
            let centre = canvas.panel(rest).center();
            return canvas.text("No engine is running", centre, 0.5, 1.0, DIM_TEXT);
        };
        let widths = [
            (self.show_gauges, 1.6),
            (self.show_pressure, 1.0),
            (self.show_waveform, 1.0),
        ];
        let widths = widths.map(|(is_shown, width)| if is_shown { width } else { 0.0 });
        let total_width: f32 = widths.iter().sum();
        if self.show_cutaway {
            let below_px = if total_width > 0.0 {
                INSTRUMENTS_SHARE * rest.size.y
            } else {
                0.0
            };
            let area = canvas.panel(rest.grow_individual(0.0, 0.0, 0.0, -below_px));
            let model = &snapshot.model;
            let title = &model.spec().name;
            canvas.text(
                title,
                area.position + Vector2::new(0.0, 0.4 * canvas.line_px),
                0.0,
                1.1,
                TEXT,
            );
            let area = area.grow_individual(0.0, -1.4 * canvas.line_px, 0.0, 0.0);
            if area.has_area() {
                cutaway::draw(canvas, area, model.spec(), snapshot.cycle.at(self.phase));
            }
            rest = rest.grow_individual(0.0, below_px - rest.size.y, 0.0, 0.0);
        }
        let mut corner = rest.position;
        for (panel, width) in widths
            .into_iter()
            .enumerate()
            .filter(|&(_, width)| width > 0.0)
        {
            let size = Vector2::new(rest.size.x * width / total_width, rest.size.y);
            let area = canvas.panel(Rect2::new(corner, size));
            corner.x += size.x;
            match panel {
                0 => instruments::gauges(canvas, area, &snapshot.model, &self.status),
                1 => instruments::pressure(
                    canvas,
                    area,
                    &snapshot.cycle,
                    self.cylinder_of(snapshot),
                    self.phase,
                ),
                _ => instruments::waveform(canvas, area, &snapshot.waveform),
            }
        }
    }
}
