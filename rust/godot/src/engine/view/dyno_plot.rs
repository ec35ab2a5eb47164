//! `EngineSimDynoPlot`.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::{EngineModel, dyno};
use backroads_jobs::Task;
use godot::classes::notify::ControlNotification;
use godot::classes::{Control, IControl};
use godot::prelude::*;

use super::super::definition::EngineSimDefinition;
use super::canvas::{AMBER, BLUE, Canvas, DIM_TEXT, GRID, TEXT, point_in, round_step};
use crate::compat::free_guard;
use crate::support::{signal, thread_group};

const POINT_COUNT: usize = 20;
const ROW_COUNT: u8 = 4;

/// The points still to measure. It goes to a worker for each, so that no job is long.
type Sweep = Box<dyn Iterator<Item = dyno::DynoPoint> + Send>;

/// Plots an engine's torque and power at full throttle, as the inspector does.
///
/// It measures in the background, and again whenever the definition changes.
#[derive(GodotClass)]
#[class(init, tool, base = Control)]
pub struct EngineSimDynoPlot {
    /// The engine to measure.
    #[export]
    #[var(set)]
    pub definition: Option<Gd<EngineSimDefinition>>,
    /// Readings of your own, drawn over the curves. Each is a speed in rpm and a torque in N·m.
    #[var(set)]
    readings: PackedVector2Array,

    model: Option<Arc<EngineModel>>,
    task: Task<(Option<dyno::DynoPoint>, Sweep)>,
    points: Vec<dyno::DynoPoint>,
    base: Base<Control>,
}

#[godot_api]
impl IControl for EngineSimDynoPlot {
    fn on_notification(&mut self, what: ControlNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            ControlNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            ControlNotification::INTERNAL_PROCESS => self.measure(),
            ControlNotification::DRAW => self.draw_curves(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }

    fn get_minimum_size(&self) -> Vector2 {
        Vector2::new(12.0, 13.0) * self.base().get_theme_default_font_size() as f32
    }
}

#[godot_api]
impl EngineSimDynoPlot {
    /// The whole curve has been measured.
    #[signal]
    fn measured();

    /// What has been measured so far. Each point is a speed in rpm and a torque in N·m.
    #[func]
    fn get_torque_curve(&self) -> PackedVector2Array {
        let pair = |point: &dyno::DynoPoint| {
            Vector2::new(
                (point.speed_rad_s / RAD_S_PER_RPM) as f32,
                point.torque_nm as f32,
            )
        };
        self.points.iter().map(pair).collect()
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    fn get_setup_warnings(&self) -> PackedStringArray {
        let warning = match &self.definition {
            None => "There is no engine to plot. Assign `definition`.",
            Some(definition) if definition.bind().model().is_none() => {
                "`definition` has no engine that runs. Mend what its `error` says."
            }
            Some(_) => return PackedStringArray::new(),
        };
        [warning.into()].into()
    }

    #[func]
    fn set_definition(&mut self, definition: Option<Gd<EngineSimDefinition>>) {
        self.definition = definition;
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_readings(&mut self, readings: PackedVector2Array) {
        self.readings = readings;
        self.base_mut().queue_redraw();
    }
}

impl EngineSimDynoPlot {
    fn measure(&mut self) {
        let model = self
            .definition
            .as_ref()
            .and_then(|definition| definition.bind().model());
        let sweep: Option<Sweep> =
            if model.as_ref().map(Arc::as_ptr) != self.model.as_ref().map(Arc::as_ptr) {
                self.points.clear();
                self.task = Task::default();
                self.model.clone_from(&model);
                model.map(|model| Box::new(dyno::sweep(&model, 1.0, POINT_COUNT)) as Sweep)
            } else if let Some((point, rest)) = self.task.poll() {
                self.points.extend(point);
                if point.is_none() {
                    signal::emit_later(&self.base(), "measured", &[]);
                }
                point.map(|_| rest)
            } else {
                return;
            };
        if let Some(mut sweep) = sweep {
            self.task = Task::spawn(move || (sweep.next(), sweep));
        }
        self.base_mut().queue_redraw();
    }

    fn draw_curves(&self) {
        let canvas = &mut Canvas::new(self.to_gd().upcast());
        let line_px = canvas.line_px;
        let area = canvas.panel(Rect2::new(Vector2::ZERO, canvas.control.get_size()));
        let Some(model) = &self.model else {
            return canvas.text("No engine to measure", area.center(), 0.5, 1.0, DIM_TEXT);
        };
        let plot = area.grow_individual(-2.0 * line_px, -2.6 * line_px, -2.0 * line_px, -line_px);
        let top_rad_s = model.redline_rad_s().max(model.spec().dyno_max_speed_rad_s);
        let step_rpm = 1e3 * (top_rad_s / RAD_S_PER_RPM / 8e3).ceil();
        for mark_rpm in (1..)
            .map(|mark| f64::from(mark) * step_rpm)
            .take_while(|rpm| rpm * RAD_S_PER_RPM <= 1.001 * top_rad_s)
        {
            let [foot, head] = [0.0, 1.0]
                .map(|y_share| point_in(plot, mark_rpm * RAD_S_PER_RPM / top_rad_s, y_share));
            canvas.line([foot, head], 1.0, GRID);
            canvas.text(
                &format!("{}k", mark_rpm / 1e3),
                foot + Vector2::new(0.0, 0.7 * line_px),
                0.5,
                0.75,
                DIM_TEXT,
            );
        }
        let torque_nm: fn(&dyno::DynoPoint) -> f64 = |point| point.torque_nm;
        let power_kw: fn(&dyno::DynoPoint) -> f64 = |point| 1e-3 * point.power_w();
        for (side, (value_of, unit, color)) in [
            (0.0, (torque_nm, "N·m", AMBER)),
            (1.0, (power_kw, "kW", BLUE)),
        ] {
            let Some(peak) = self
                .points
                .iter()
                .max_by(|a, b| value_of(a).total_cmp(&value_of(b)))
            else {
                return;
            };
            let top = f64::from(ROW_COUNT) * round_step(value_of(peak).max(1.0), ROW_COUNT.into());
            let place = |speed_rad_s: f64, value: f64| {
                point_in(
                    plot,
                    (speed_rad_s / top_rad_s).clamp(0.0, 1.0),
                    (value / top).clamp(0.0, 1.0),
                )
            };
            for row in 0..=ROW_COUNT {
                let share = f64::from(row) / f64::from(ROW_COUNT);
                canvas.line(
                    [point_in(plot, 0.5, share), point_in(plot, side, share)],
                    1.0,
                    GRID,
                );
                let anchor = point_in(plot, side, share)
                    + Vector2::new((side as f32 - 0.5) * 0.6 * line_px, 0.0);
                canvas.text(
                    &((top * share) as f32).to_string(),
                    anchor,
                    1.0 - side as f32,
                    0.75,
                    color,
                );
            }
            canvas.line(
                self.points
                    .iter()
                    .map(|point| place(point.speed_rad_s, value_of(point))),
                2.0,
                color,
            );
            let caption = format!(
                "{:.0} {unit} at {:.0} rpm",
                value_of(peak),
                (peak.speed_rad_s / RAD_S_PER_RPM / 50.0).round() * 50.0
            );
            canvas.text(
                &caption,
                area.position + Vector2::new(0.0, (0.3 + side as f32) * line_px),
                0.0,
                0.85,
                color,
            );
            if side == 0.0 {
                let readings = self
                    .readings
                    .as_slice()
                    .iter()
                    .filter(|reading| reading.is_finite());
                canvas.line(
                    readings.map(|reading| {
                        place(f64::from(reading.x) * RAD_S_PER_RPM, reading.y.into())
                    }),
                    1.0,
                    TEXT,
                );
            }
        }
    }
}
