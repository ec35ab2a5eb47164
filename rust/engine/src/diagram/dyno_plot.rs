//! Measures an engine's torque and power in the background, and plots them.

use std::sync::Arc;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_jobs::Task;
use glam::Vec2;

use super::canvas::{AMBER, BLUE, Canvas2d, DIM_TEXT, GRID, TEXT, round_step};
use crate::EngineModel;
use crate::dyno::{self, DynoPoint};

const POINT_COUNT: usize = 20;
const ROW_COUNT: u8 = 4;

/// The points still to measure. It goes to a worker for each, so that no job is long.
type DynoSweep = Box<dyn Iterator<Item = DynoPoint> + Send>;

/// What [`DynoPlot::poll`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DynoProgress {
    /// Nothing new.
    Unchanged,
    /// One more point.
    Extended,
    /// The curve has just become whole.
    Finished,
}

/// An engine's curves at full throttle.
#[derive(Default)]
pub struct DynoPlot {
    model: Option<Arc<EngineModel>>,
    task: Task<(Option<DynoPoint>, DynoSweep)>,
    points: Vec<DynoPoint>,
}

impl DynoPlot {
    /// Starts again, unless it has this model already.
    pub fn set_model(&mut self, model: Option<Arc<EngineModel>>) {
        if model.as_ref().map(Arc::as_ptr) != self.model.as_ref().map(Arc::as_ptr) {
            let start = |model| measure_next(Box::new(dyno::sweep(model, 1.0, POINT_COUNT)));
            self.task = model.as_ref().map(start).unwrap_or_default();
            self.points.clear();
            self.model = model;
        }
    }

    /// Keeps it measuring. Call it in each frame.
    pub fn poll(&mut self) -> DynoProgress {
        match self.task.poll() {
            Some((Some(point), rest)) => {
                self.points.push(point);
                self.task = measure_next(rest);
                DynoProgress::Extended
            }
            Some((None, _)) => DynoProgress::Finished,
            None => DynoProgress::Unchanged,
        }
    }

    /// What has been measured so far.
    pub fn points(&self) -> &[DynoPoint] {
        &self.points
    }

    /// Fills the canvas. Each of `readings`, a speed in rpm and a torque, is drawn over the curves.
    pub fn draw(&self, canvas: &mut Canvas2d, readings: impl IntoIterator<Item = Vec2>) {
        let Some(model) = &self.model else {
            return canvas.placeholder("No engine to measure");
        };
        let (area, line_px) = (canvas.panel(canvas.area), canvas.line_px);
        let plot = area.inset([2.0, 2.6, 2.0, 1.0].map(|lines| lines * line_px));
        let top_rpm = model.redline_rad_s().max(model.spec().dyno_max_speed_rad_s) / RAD_S_PER_RPM;
        let step_rpm = 1e3 * (top_rpm / 8e3).ceil();
        let marks_rpm = (1..).map(|mark| f64::from(mark) * step_rpm);
        for mark_rpm in marks_rpm.take_while(|&rpm| rpm <= 1.001 * top_rpm) {
            let [foot, head] = [0.0, 1.0].map(|y_share| plot.point(mark_rpm / top_rpm, y_share));
            canvas.line([foot, head], 1.0, GRID);
            let label = format!("{}k", mark_rpm / 1e3);
            canvas.text(&label, foot + 0.7 * line_px * Vec2::Y, 0.5, 0.75, DIM_TEXT);
        }

        let torque_nm: fn(&DynoPoint) -> f64 = |point| point.torque_nm;
        let power_kw: fn(&DynoPoint) -> f64 = |point| 1e-3 * point.power_w();
        // They share the scale of the first curve.
        let mut readings = readings.into_iter();
        for (side, value_of, unit, color) in
            [(0.0, torque_nm, "N·m", AMBER), (1.0, power_kw, "kW", BLUE)]
        {
            let curve =
                (self.points.iter()).map(|it| (it.speed_rad_s / RAD_S_PER_RPM, value_of(it)));
            let Some((peak_rpm, peak)) = curve.clone().max_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let top = f64::from(ROW_COUNT) * round_step(peak.max(1.0), ROW_COUNT.into());
            let place = |(rpm, value): (f64, f64)| {
                let [x_share, y_share] = [rpm / top_rpm, value / top].map(|it| it.clamp(0.0, 1.0));
                plot.point(x_share, y_share)
            };
            for row in 0..=ROW_COUNT {
                let share = f64::from(row) / f64::from(ROW_COUNT);
                let edge = plot.point(side, share);
                canvas.line([plot.point(0.5, share), edge], 1.0, GRID);
                let anchor = edge + (side as f32 - 0.5) * 0.6 * line_px * Vec2::X;
                let label = ((top * share) as f32).to_string();
                canvas.text(&label, anchor, 1.0 - side as f32, 0.75, color);
            }
            canvas.line(curve.map(place), 2.0, color);
            let peak_rpm = (peak_rpm / 50.0).round() * 50.0;
            let caption = format!("{peak:.0} {unit} at {peak_rpm:.0} rpm");
            canvas.caption(&caption, area, 0.3 + side as f32, 0.85, color);
            let readings = readings.by_ref().map(|it| place(it.as_dvec2().into()));
            canvas.line(readings, 1.0, TEXT);
        }
    }
}

fn measure_next(mut sweep: DynoSweep) -> Task<(Option<DynoPoint>, DynoSweep)> {
    Task::spawn(move || (sweep.next(), sweep))
}
