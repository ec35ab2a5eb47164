//! Gauges, and the plots of pressure and sound.

use std::f32::consts::PI;

use backroads_base::units::RAD_S_PER_RPM;
use backroads_engine::runtime::EngineStatus;
use backroads_engine::{CycleRecording, EngineModel};
use godot::prelude::*;

use super::canvas::{AMBER, BLUE, Canvas, DIM_TEXT, GRID, RED, TEXT, point_in, round_step};

const PA_PER_BAR: f64 = 1e5;
/// A mean effective pressure that few engines without boost pass. It scales the gauges.
const HIGH_LOAD_PA: f64 = 18e5;

pub fn gauges(canvas: &mut Canvas, area: Rect2, model: &EngineModel, status: &EngineStatus) {
    let top_nm = HIGH_LOAD_PA * model.displacement_m3() / (4.0 * std::f64::consts::PI);
    let redline_rad_s = model.redline_rad_s();
    let speed_color = if status.speed_rad_s > redline_rad_s {
        RED
    } else {
        AMBER
    };
    let dials = [
        (
            "rpm",
            status.speed_rad_s / RAD_S_PER_RPM,
            1.1 * redline_rad_s / RAD_S_PER_RPM,
            speed_color,
        ),
        ("N·m", status.torque_nm, top_nm, AMBER),
        (
            "kW",
            1e-3 * status.torque_nm * status.speed_rad_s,
            1e-3 * top_nm * redline_rad_s,
            BLUE,
        ),
        (
            "manifold kPa",
            1e-3 * status.manifold_pressure_pa,
            110.0,
            BLUE,
        ),
    ];
    let radius_px = 0.4 * area.size.y.min(area.size.x / dials.len() as f32);
    for (index, (unit, value, top, color)) in dials.into_iter().enumerate() {
        let centre = point_in(area, (index as f64 + 0.5) / dials.len() as f64, 0.5);
        for (share, color) in [(1.0, GRID), ((value / top).clamp(0.0, 1.0) as f32, color)] {
            let along =
                |step: u8| Vector2::from_angle(PI * (0.75 + 1.5 * share * f32::from(step) / 32.0));
            canvas.line(
                (0..=32).map(|step| centre + radius_px * along(step)),
                0.13 * radius_px,
                color,
            );
        }
        canvas.text(
            &(value.round() as i64).to_string(),
            centre,
            0.5,
            0.5 * radius_px / canvas.line_px,
            TEXT,
        );
        canvas.text(
            unit,
            centre + Vector2::new(0.0, radius_px),
            0.5,
            0.75,
            DIM_TEXT,
        );
    }
}

/// `phase` marks where the cutaway is.
pub fn pressure(
    canvas: &mut Canvas,
    area: Rect2,
    cycle: &CycleRecording,
    cylinder: usize,
    phase: f64,
) {
    let (peak_phase, peak_pa) =
        cycle.pressures_pa(cylinder).fold(
            (0.0, 0.0),
            |peak, now| if now.1 > peak.1 { now } else { peak },
        );
    let title = format!(
        "Cylinder {}: {:.1} bar at its peak",
        cylinder + 1,
        peak_pa / PA_PER_BAR
    );
    let plot = titled(canvas, area, &title);
    let top_pa = 4.0 * round_step(peak_pa.max(20.0 * PA_PER_BAR), 4.0);
    // The peak goes in the middle, whenever this cylinder fires.
    let x_share = |phase: f64| (phase - peak_phase + 0.5).rem_euclid(1.0);
    let mut points: Vec<_> = cycle
        .pressures_pa(cylinder)
        .map(|(phase, pressure_pa)| point_in(plot, x_share(phase), pressure_pa / top_pa))
        .collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    for quarter in 0..=4 {
        let share = f64::from(quarter) / 4.0;
        canvas.line(
            [point_in(plot, 0.0, share), point_in(plot, 1.0, share)],
            1.0,
            GRID,
        );
    }
    canvas.text(
        &format!("{:.0} bar", top_pa / PA_PER_BAR),
        point_in(plot, 0.0, 0.88),
        0.0,
        0.7,
        DIM_TEXT,
    );
    canvas.line(
        [0.0, 1.0].map(|y_share| point_in(plot, x_share(phase), y_share)),
        1.0,
        DIM_TEXT,
    );
    canvas.line(points, 1.5, AMBER);
}

pub fn waveform(canvas: &mut Canvas, area: Rect2, samples: &[f32]) {
    let plot = titled(canvas, area, "Sound");
    // Idle is 20 dB below full load, and would be a flat line at a fixed scale.
    let top = samples
        .iter()
        .fold(0.1, |top: f32, sample| top.max(sample.abs()));
    let point = |(index, sample): (usize, &f32)| {
        point_in(
            plot,
            index as f64 / samples.len() as f64,
            f64::from(0.5 + 0.5 * sample / top),
        )
    };
    canvas.line(
        [point_in(plot, 0.0, 0.5), point_in(plot, 1.0, 0.5)],
        1.0,
        GRID,
    );
    canvas.line(samples.iter().enumerate().step_by(2).map(point), 1.0, BLUE);
}

/// Writes a title at the top of `area`, and returns the rest.
fn titled(canvas: &mut Canvas, area: Rect2, title: &str) -> Rect2 {
    canvas.text(
        title,
        area.position + Vector2::new(0.0, 0.3 * canvas.line_px),
        0.0,
        0.8,
        DIM_TEXT,
    );
    area.grow_individual(0.0, -1.3 * canvas.line_px, 0.0, 0.0)
}
