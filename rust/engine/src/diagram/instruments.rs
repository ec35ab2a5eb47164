//! Gauges, and the plots of pressure and sound.

use std::f32::consts::PI;

use backroads_base::units::RAD_S_PER_RPM;
use glam::Vec2;

use super::canvas::{AMBER, BLUE, Canvas2d, DIM_TEXT, GRID, PixelRect, RED, TEXT, round_step};
use crate::model::CYCLE_RAD;
use crate::runtime::EngineStatus;
use crate::{CycleRecording, EngineModel};

const PA_PER_BAR: f64 = 1e5;
/// A mean effective pressure that few engines without boost pass. It scales the gauges.
const HIGH_LOAD_PA: f64 = 18e5;

pub fn gauges(canvas: &mut Canvas2d, area: PixelRect, model: &EngineModel, status: &EngineStatus) {
    let top_nm = HIGH_LOAD_PA * model.displacement_m3() / CYCLE_RAD;
    let speeds_rad_s = [status.speed_rad_s, model.redline_rad_s()];
    let [rpm, redline_rpm] = speeds_rad_s.map(|speed_rad_s| speed_rad_s / RAD_S_PER_RPM);
    let speed_color = if rpm > redline_rpm { RED } else { AMBER };
    let power_kw = 1e-3 * status.torque_nm * status.speed_rad_s;
    let manifold_kpa = 1e-3 * status.manifold_pressure_pa;
    let dials = [
        ("rpm", rpm, 1.1 * redline_rpm, speed_color),
        ("N·m", status.torque_nm, top_nm, AMBER),
        ("kW", power_kw, 1e-3 * top_nm * model.redline_rad_s(), BLUE),
        ("manifold kPa", manifold_kpa, 110.0, BLUE),
    ];
    let radius_px = 0.4 * area.size.y.min(area.size.x / dials.len() as f32);
    for (index, (unit, value, top, color)) in dials.into_iter().enumerate() {
        let centre = area.point((index as f64 + 0.5) / dials.len() as f64, 0.5);
        for (share, color) in [(1.0, GRID), ((value / top).clamp(0.0, 1.0) as f32, color)] {
            let angle_rad = |step: u8| PI * (0.75 + 1.5 * share * f32::from(step) / 32.0);
            let arc = (0..=32).map(|step| centre + radius_px * Vec2::from_angle(angle_rad(step)));
            canvas.line(arc, 0.13 * radius_px, color);
        }
        let figure = (value.round() as i64).to_string();
        canvas.text(&figure, centre, 0.5, 0.5 * radius_px / canvas.line_px, TEXT);
        canvas.text(unit, centre + radius_px * Vec2::Y, 0.5, 0.75, DIM_TEXT);
    }
}

/// `phase` marks where the cutaway is.
pub fn pressure(
    canvas: &mut Canvas2d,
    area: PixelRect,
    cycle: &CycleRecording,
    cylinder: usize,
    phase: f64,
) {
    let higher = |peak: (f64, f64), now: (f64, f64)| if now.1 > peak.1 { now } else { peak };
    let (peak_phase, peak_pa) = cycle.pressures_pa(cylinder).fold((0.0, 0.0), higher);
    let (number, peak_bar) = (cylinder + 1, peak_pa / PA_PER_BAR);
    let title = format!("Cylinder {number}: {peak_bar:.1} bar at its peak");
    let plot = titled(canvas, area, &title);
    let top_pa = 4.0 * round_step(peak_pa.max(20.0 * PA_PER_BAR), 4.0);
    // The peak goes in the middle, whenever this cylinder fires.
    let x_share = |phase: f64| (phase - peak_phase + 0.5).rem_euclid(1.0);
    let mut points: Vec<_> = cycle
        .pressures_pa(cylinder)
        .map(|(phase, pressure_pa)| plot.point(x_share(phase), pressure_pa / top_pa))
        .collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        canvas.line([plot.point(0.0, share), plot.point(1.0, share)], 1.0, GRID);
    }
    let top = format!("{:.0} bar", top_pa / PA_PER_BAR);
    canvas.text(&top, plot.point(0.0, 0.88), 0.0, 0.7, DIM_TEXT);
    let cursor = [0.0, 1.0].map(|y_share| plot.point(x_share(phase), y_share));
    canvas.line(cursor, 1.0, DIM_TEXT);
    canvas.line(points, 1.5, AMBER);
}

pub fn waveform(canvas: &mut Canvas2d, area: PixelRect, samples: &[f32]) {
    let plot = titled(canvas, area, "Sound");
    // Idle is 20 dB below full load, and would be a flat line at a fixed scale.
    let top = (samples.iter()).fold(0.1, |top: f32, sample| top.max(sample.abs()));
    let point = |(index, sample): (usize, &f32)| {
        let x_share = index as f64 / samples.len() as f64;
        plot.point(x_share, f64::from(0.5 + 0.5 * sample / top))
    };
    canvas.line([plot.point(0.0, 0.5), plot.point(1.0, 0.5)], 1.0, GRID);
    canvas.line(samples.iter().enumerate().step_by(2).map(point), 1.0, BLUE);
}

/// Writes a title at the top of `area`, and returns the rest.
fn titled(canvas: &mut Canvas2d, area: PixelRect, title: &str) -> PixelRect {
    canvas.caption(title, area, 0.3, 0.8, DIM_TEXT);
    area.without_top(1.3 * canvas.line_px)
}
