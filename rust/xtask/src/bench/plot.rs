//! Draws how each cost grows, on logarithmic axes.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::results::Curve;

const COLUMN_COUNT: usize = 2;
const CHART_SIZE: (u32, u32) = (460, 300);
const COLOURS: [RGBColor; 4] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(230, 159, 0),
];

pub fn draw(curves: &[Curve], path: &Path) -> Result<()> {
    let charts: Vec<_> = curves.chunk_by(|a, b| a.chart == b.chart).collect();
    let row_count = charts.len().div_ceil(COLUMN_COUNT);
    let size = (
        CHART_SIZE.0 * COLUMN_COUNT as u32,
        CHART_SIZE.1 * row_count as u32,
    );
    let page = SVGBackend::new(path, size).into_drawing_area();
    page.fill(&WHITE)?;
    let areas = page.split_evenly((row_count, COLUMN_COUNT));
    for (area, curves) in areas.iter().zip(charts) {
        draw_chart(area, curves)?;
    }
    Ok(page.present()?)
}

fn draw_chart(area: &DrawingArea<SVGBackend, Shift>, curves: &[Curve]) -> Result<()> {
    let points = || curves.iter().flat_map(|curve| curve.points.iter().copied());
    let sizes: Vec<_> = curves[0].points.iter().map(|point| point.0).collect();
    let across = span(points().map(|point| point.0), 1.15, 1.15);
    // The legend goes in the room above the curves.
    let headroom = 2.0_f64.powi(curves.len() as i32);
    let up = span(points().map(|point| point.1), 2.0, headroom);
    let up = up.clone().log_scale().with_key_points(round_numbers(up));
    let mut chart = ChartBuilder::on(area)
        .caption(&curves[0].chart, ("sans-serif", 19))
        .margin(14)
        .x_label_area_size(38)
        .y_label_area_size(48)
        .build_cartesian_2d(across.log_scale().with_key_points(sizes), up)?;
    let label = |value: &f64| (*value as f32).to_string();
    chart
        .configure_mesh()
        .x_desc(&curves[0].x_label)
        .label_style(("sans-serif", 15))
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .bold_line_style(BLACK.mix(0.15))
        .max_light_lines(0)
        .draw()?;
    for (curve, colour) in curves.iter().zip(COLOURS.into_iter().cycle()) {
        let line = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(curve.points.clone(), line).point_size(2))?
            .label(&curve.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], line));
    }
    Ok(chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(("sans-serif", 14))
        .draw()?)
}

/// Powers of ten, and three times each where there is room.
fn round_numbers(span: Range<f64>) -> Vec<f64> {
    let factors: &[f64] = if span.end / span.start < 1e3 {
        &[1.0, 3.0]
    } else {
        &[1.0]
    };
    let numbers = (-9..9).flat_map(|power| factors.iter().map(move |it| it * 10_f64.powi(power)));
    numbers.filter(|number| span.contains(number)).collect()
}

fn span(values: impl Iterator<Item = f64>, below: f64, above: f64) -> Range<f64> {
    let widen = |(least, most): (f64, f64), value: f64| (least.min(value), most.max(value));
    let (least, most) = values
        .filter(|&value| value > 0.0)
        .fold((f64::MAX, 0.0), widen);
    least / below..most * above
}
