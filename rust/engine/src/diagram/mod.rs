//! Pictures of an engine as lists of plain shapes, for any renderer to draw.

mod canvas;
mod cutaway;
mod dyno_plot;
mod instruments;
mod monitor;

pub use canvas::{Canvas2d, DiagramShape, Rgba};
pub use dyno_plot::{DynoPlot, DynoProgress};
pub use monitor::{EngineMonitor, MonitorSettings};
