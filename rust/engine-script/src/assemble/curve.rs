//! Functions and cam lobes.

use std::f64::consts::PI;

use backroads_engine::Curve;

use super::part::BuiltInPart;
use crate::interpreter::ScriptResult;
use crate::limits;

const THOU_M: f64 = 0.000_025_4;
/// The steps of a lobe's table that lie on the base circle.
const BASE_CIRCLE_STEPS: f64 = 5.0;

pub fn read(function: BuiltInPart) -> ScriptResult<Curve> {
    let (filter_radius, mut samples) = match function.node() {
        "harmonic_cam_lobe" => harmonic_lobe(function)?,
        _ => (function.number("filter_radius"), Vec::new()),
    };
    for (index, sample) in function.calls("add_sample").enumerate() {
        if index == limits::SAMPLES {
            let message = format!("this function passes the limit of {index} samples");
            return sample.site().fail(message);
        }
        samples.push((sample.number("x"), sample.number("y")));
    }
    Ok(Curve::new(filter_radius, samples))
}

/// The spacing and the samples of `lift · (0.5 + 0.5 cos kx)^gamma`.
fn harmonic_lobe(lobe: BuiltInPart) -> ScriptResult<(f64, Vec<(f64, f64)>)> {
    let require = |input: &str, holds: bool, expected: &str| {
        let message = format!("`{input}` of a cam lobe must be {expected}");
        if holds {
            Ok(())
        } else {
            lobe.site_of(input).fail(message)
        }
    };
    let [duration_rad, gamma, lift_m, steps] =
        ["duration_at_50_thou", "gamma", "lift", "steps"].map(|input| lobe.number(input));
    // A finer table holds the same shape.
    let steps = steps.trunc().min(limits::SAMPLES as f64);
    require("duration_at_50_thou", duration_rad > 0.0, "above 0")?;
    require("gamma", gamma >= 0.0, "0 or more")?;
    require("steps", steps > BASE_CIRCLE_STEPS, "6 or more")?;

    // Scripts were tuned with this k, though it gives 50 thou at the duration only for gamma 1.
    let cosine = libm::pow(100.0 * THOU_M / lift_m, 1.0 / gamma) - 1.0;
    let k = libm::acos(cosine) / (duration_rad / 4.0);
    let least_lift_thou = 100.0 / libm::pow(2.0, gamma);
    let expected = format!("above {least_lift_thou:.0} thou at this `gamma`");
    require("lift", lift_m > 0.0 && k > 0.0, &expected)?;

    let flank_steps = steps - BASE_CIRCLE_STEPS;
    let spacing_rad = PI / k / flank_steps;
    let last_step = steps as i32 - 1;
    let samples = (-last_step..=last_step).map(f64::from).map(|step| {
        let shape = libm::pow(0.5 + 0.5 * libm::cos(PI * step / flank_steps), gamma);
        // With a gamma of 0 the lobe is square, and this alone ends it.
        let is_open = step.abs() < flank_steps;
        (step * spacing_rad, lift_m * shape * f64::from(is_open))
    });
    Ok((spacing_rad, samples.collect()))
}
