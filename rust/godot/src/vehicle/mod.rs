//! The vehicle, its wheels and its settings.

mod car;
mod caster;
mod copying;
mod crash;
mod debris;
mod drawing;
mod exceptions;
mod fleet;
mod ground;
mod handover;
mod losses;
mod node;
mod placing;
mod presence;
pub(crate) mod properties;
mod puppet;
mod recovery;
mod rig;
mod saving;
mod settings;
mod signals;
mod sleep;
mod slot;
mod source;
mod tick;
mod tyres;
mod warnings;
mod wheel;

pub use node::RaycastVehicle;
pub use placing::is_placeable;
pub use puppet::is_pinned;
pub use wheel::RaycastVehicleWheel;
