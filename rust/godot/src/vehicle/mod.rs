//! The vehicle, its wheels and its settings.

mod body;
mod caster;
mod crash_world;
mod debug_draw;
mod exceptions;
mod fleet;
mod node;
mod placing;
mod recovery;
mod rig;
mod runtime;
mod saving;
mod server_body;
mod settings;
mod signals;
mod source;
mod tick;
mod wheel;
mod wheel_runtime;

pub use body::is_pinned;
pub use node::RaycastVehicle;
pub use placing::is_placeable;
pub use wheel::RaycastVehicleWheel;
