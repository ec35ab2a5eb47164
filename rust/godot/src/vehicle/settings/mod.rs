//! The resources that hold a vehicle's settings.

mod assists;
mod drivetrain;
mod motor;
mod suspension;
mod tyre;

use std::sync::Arc;

pub use assists::RaycastVehicleAssists;
pub use drivetrain::RaycastVehicleDrivetrain;
use godot::classes::Curve;
pub use motor::RaycastVehicleMotor;
pub use suspension::RaycastVehicleSuspension;
pub use tyre::RaycastVehicleTyre;

use super::rig::RigChange;
use crate::support::changes::{Connection, Dirty, Revision};
use crate::support::prelude::*;

/// A resource that stands for one of the core's specs.
pub trait SpecResource: Class {
    type Spec: Default;

    fn spec(&self) -> Self::Spec;

    fn curve_edits(&self) -> Option<&CurveEdits> {
        None
    }
}

/// The spec of `resource`, or the default one. Its next edit marks `reader`.
pub fn read<T: SpecResource>(resource: Option<&Gd<T>>, reader: &Dirty<RigChange>) -> T::Spec {
    resource.map_or_else(T::Spec::default, |resource| {
        let resource = resource.bind();
        resource.revision().subscribe(reader, RigChange::Settings);
        if let Some(edits) = resource.curve_edits() {
            edits.revision.subscribe(reader, RigChange::Settings);
        }
        resource.spec()
    })
}

/// Counts the edits of a resource's `Curve`.
#[derive(Default)]
pub struct CurveEdits {
    revision: Arc<Revision>,
    connection: Option<Connection>,
}

impl CurveEdits {
    fn follow(&mut self, curve: Option<&Gd<Curve>>) {
        let revision = self.revision.clone();
        self.connection = curve.map(|it| Connection::new(it, "changed", move |_| revision.bump()));
    }
}

/// The value at `x` of the curve in a property of `owner`, made finite and not negative.
fn sample(owner: &impl Class, property: &str, curve: &Gd<Curve>, x: f64) -> f64 {
    let value = f64::from(curve.sample(x as f32));
    if value.is_nan() {
        let message = format!("`{property}` has a point that is NaN, which counts as 0");
        owner.error_once(curve.instance_id(), message);
    }
    if value > 0.0 { value.min(100.0) } else { 0.0 }
}
