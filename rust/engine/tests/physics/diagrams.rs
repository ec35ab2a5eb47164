//! The cutaway, the instruments and the dyno plot.

use std::sync::Arc;

use backroads_engine::diagram::{Canvas2d, DiagramShape, DynoPlot, DynoProgress, EngineMonitor};
use backroads_engine::player::EnginePlayer;
use glam::Vec2;

use crate::rig::*;

const SIZE_PX: Vec2 = Vec2::new(900.0, 600.0);

/// Draws a picture, checks that all of it is on the canvas, and returns its texts.
fn texts(draw: impl FnOnce(&mut Canvas2d)) -> Vec<String> {
    let mut canvas = Canvas2d::new(SIZE_PX, 16.0);
    draw(&mut canvas);
    let mut texts = Vec::new();
    for (shape, _) in canvas.shapes {
        let points = match shape {
            DiagramShape::Quad(corners) => corners.to_vec(),
            DiagramShape::Disc { centre, radius_px } => {
                vec![centre - radius_px, centre + radius_px]
            }
            DiagramShape::Line { points, .. } => points,
            DiagramShape::Text { text, anchor, .. } => {
                texts.push(text);
                vec![anchor]
            }
        };
        for point in points {
            assert_eq!(point, point.clamp(Vec2::ZERO, SIZE_PX));
        }
    }
    texts
}

#[test]
fn each_arrangement_fits_its_view_which_empties_when_the_engine_goes() {
    use Arrangement::*;
    for (arrangement, count) in [(Inline, 1), (V, 12), (Flat, 4), (Radial, 9)] {
        let mut player = EnginePlayer::default();
        (player.settings.is_lockstep, player.settings.held_rpm) = (true, 3000.0);
        player.set_model(model(&layout(arrangement, count).to_spec().unwrap()), 0);
        (0..20).for_each(|_| player.tick(1.0 / 60.0, || None));
        let mut monitor = EngineMonitor::default();
        monitor.settings.plotted_cylinder = 99;
        while monitor.pressures_pa().next().is_none() {
            monitor.follow(Some(&player), 0.1);
            std::thread::yield_now();
        }
        let shown = texts(|canvas| monitor.draw(canvas));
        assert!(shown.contains(&"3000".into()), "{shown:?}");
        let title = format!("Cylinder {count}:");
        assert!(shown.iter().any(|text| text.starts_with(&title)));
        assert!(monitor.follow(None, 0.1) && !monitor.follow(None, 0.1));
        assert_eq!(texts(|it| monitor.draw(it)), ["No engine is running"]);
    }
}

#[test]
fn a_dyno_plot_measures_its_latest_engine_and_names_the_peak() {
    let mut plot = DynoPlot::default();
    plot.set_model(Some(Arc::clone(&V8)));
    plot.set_model(Some(Arc::clone(&SINGLE)));
    while plot.poll() != DynoProgress::Finished {
        plot.set_model(Some(Arc::clone(&SINGLE)));
        std::thread::yield_now();
    }
    assert_eq!(plot.points(), Vec::from_iter(dyno::sweep(&SINGLE, 1.0, 20)));
    let peak_nm = (plot.points().iter()).fold(0.0, |peak, point| point.torque_nm.max(peak));
    let far_off = [Vec2::splat(-1e9), Vec2::splat(1e9)];
    let shown = texts(|canvas| plot.draw(canvas, far_off));
    let caption = format!("{peak_nm:.0} N·m at");
    assert!(shown.iter().any(|text| text.starts_with(&caption)));
}
