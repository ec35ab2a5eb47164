//! Controls that show an engine.

mod canvas;
mod cutaway;
mod dyno_plot;
mod engine_view;
mod instruments;

pub use dyno_plot::EngineSimDynoPlot;
