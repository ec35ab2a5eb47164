//! Finds the text behind a fault that the physics has found in a spec.

use backroads_engine::{EnginePart, SpecError, SpecFault};

use super::cylinders::EngineParts;
use super::part::BuiltInPart;
use crate::interpreter::ScriptResult;

/// Fails at the argument that is out of range, or else at the call that made the part.
pub fn place<T>(error: &SpecError, engine: BuiltInPart, block: &EngineParts) -> ScriptResult<T> {
    let part = match error.part {
        EnginePart::Engine => engine,
        EnginePart::Fuel => engine.part("fuel"),
        EnginePart::Throttle => engine.part("throttle"),
        EnginePart::Ignition => engine.attached("add_ignition_module", "ignition_module")?,
        EnginePart::Crankshaft(index) => block.crankshafts[index],
        EnginePart::Bank(index) => block.banks[index],
        EnginePart::Head(index) => block.banks[index].attached("set_cylinder_head", "head")?,
        EnginePart::Cylinder(index) => block.cylinders[index].call,
        EnginePart::Intake(index) => block.intakes[index],
        EnginePart::Exhaust(index) => block.exhausts[index],
    };
    let site = match &error.fault {
        SpecFault::Value(invalid) => part.site_of(invalid.name),
        SpecFault::Curve { name, .. } => part.site_of(name),
        _ => part.site(),
    };
    site.fail(error.to_string())
}
