//! What tyres leave behind: [`marks`] on the ground, and [`effects`] in the air. Both follow a
//! [`TyreContact`], which is one tyre's contact in one tick.

pub mod effects;
pub mod marks;
mod stock_wheel;
mod tyre_contact;

pub use stock_wheel::{DEFAULT_WIDTH_M, StockWheel};
pub use tyre_contact::TyreContact;

/// Eases from 0 at `from` to 1 at `to`.
fn ramp(from: f64, to: f64, value: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
