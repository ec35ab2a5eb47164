//! The resources that hold a vehicle's settings.

mod assists;
mod drivetrain;
mod motor;
mod suspension;
mod tyre;

pub use assists::RaycastVehicleAssists;
pub use drivetrain::RaycastVehicleDrivetrain;
use godot::obj::Bounds;
use godot::obj::bounds::DeclUser;
use godot::prelude::*;
pub use motor::RaycastVehicleMotor;
pub use suspension::RaycastVehicleSuspension;
pub use tyre::RaycastVehicleTyre;

use super::properties::{Revision, Watch};

/// A resource that stands for one of the core's specs.
pub trait Settings: GodotClass + Bounds<Declarer = DeclUser> {
    type Spec: Default;
    fn spec(&self) -> Self::Spec;
    fn revision(&self) -> &Revision;
}

/// The spec of `resource`, or the default one. Adds a watch on it to `watches`.
pub fn read<T: Settings>(resource: Option<&Gd<T>>, watches: &mut Vec<Watch>) -> T::Spec {
    resource.map_or_else(T::Spec::default, |resource| {
        let resource = resource.bind();
        watches.push(resource.revision().watch());
        resource.spec()
    })
}

/// Implements [`Settings`], and the `spec_changed` that a class's setters call.
macro_rules! settings_resource {
    ($class:ident, $spec:ty, |$this:ident| $read:expr) => {
        impl $crate::vehicle::settings::Settings for $class {
            type Spec = $spec;

            fn spec(&self) -> $spec {
                let $this = self;
                $read
            }

            fn revision(&self) -> &Revision {
                &self.revision
            }
        }

        impl $class {
            fn spec_changed(&mut self) {
                self.revision.bump();
                self.base_mut().emit_changed();
            }
        }
    };
}
use settings_resource;
