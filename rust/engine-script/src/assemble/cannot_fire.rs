//! Engines that would turn over for ever and never fire. Each is one forgotten statement away from
//! a good one, and silence would tell the author nothing.

use backroads_engine::{Curve, EngineSpec};

use super::cylinders::EngineParts;
use super::part::BuiltInPart;
use crate::interpreter::{ScriptError, ScriptResult};

/// One dead bank may be meant, as a pump, so that is only warned of.
pub fn check(
    spec: &EngineSpec,
    engine: BuiltInPart,
    block: &EngineParts,
    warnings: &mut Vec<ScriptError>,
) -> ScriptResult<()> {
    if spec.cylinders.iter().all(|c| c.spark_angle_rad.is_none()) {
        let ignition = engine.attached("add_ignition_module", "ignition_module")?;
        let message = "this `ignition_module` fires no cylinder; call `connect_wire` on it";
        return ignition.site().fail(message);
    }
    let (fuel, input) = (engine.part("fuel"), "turbulence_to_flame_speed_ratio");
    if is_zero(&spec.fuel.flame_speed_ratio) {
        return Err(empty(fuel, input, "no flame spreads"));
    }
    let mut dead_banks = Vec::new();
    for (bank, part) in spec.banks.iter().zip(&block.banks) {
        let (head, part) = (&bank.head, part.attached("set_cylinder_head", "head")?);
        let cam = |name| part.part("valvetrain").part(name);
        let curves = [
            (&head.intake_port.flow, part, "intake_port_flow"),
            (&head.exhaust_port.flow, part, "exhaust_port_flow"),
            (
                &head.cams.intake.lobe,
                cam("intake_camshaft"),
                "lobe_profile",
            ),
            (
                &head.cams.exhaust.lobe,
                cam("exhaust_camshaft"),
                "lobe_profile",
            ),
        ];
        let shut = curves.into_iter().find(|(curve, ..)| is_zero(curve));
        dead_banks.extend(shut.map(|(_, part, input)| empty(part, input, "no gas passes")));
    }
    if dead_banks.len() == spec.banks.len() {
        return Err(dead_banks.swap_remove(0));
    }
    warnings.append(&mut dead_banks);
    Ok(())
}

fn is_zero(curve: &Curve) -> bool {
    curve.samples().iter().all(|&(_, y)| y <= 0.0)
}

fn empty(part: BuiltInPart, input: &str, outcome: &str) -> ScriptError {
    part.site_of(input).error(format!(
        "`{input}` has no sample above 0, so {outcome}; call `add_sample` on it"
    ))
}
