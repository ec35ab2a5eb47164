//! Controls that show an engine.

mod dyno_plot;
mod engine_view;
mod painter;

pub use dyno_plot::EngineSimDynoPlot;
