//! Tyre marks in a fixed budget.
//!
//! A [`Track`] turns points into quads. [`Marks`] keeps the quads of all tracks, oldest first, in
//! pages. A page is one mesh with one look on one ground, so it moves as a whole, and
//! [`Marks::flush`] writes to a [`Canvas`] only the bytes that have changed.

mod fade;
mod look;
mod page;
mod quad;
mod store;
mod track;
mod tread;
mod vertices;

pub use look::{Look, Pattern};
pub use page::{Canvas, MAX_LINGER, Page, Sheet};
pub use quad::{Bounds, Edge, Quad};
pub use store::{MAX_BUDGET, MIN_BUDGET, Marks};
pub use track::{Point, Style, Track};
pub use tread::{Footing, Tread};
pub use vertices::Buffer;
