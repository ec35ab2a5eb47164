//! The transmission and the vehicle.

use backroads_base::BundledGearbox;

use super::part::BuiltInPart;
use crate::interpreter::ScriptError;

const DEFAULT_RATIOS: [f64; 6] = [2.97, 2.07, 1.43, 1.0, 0.84, 0.56];
const DEFAULT_FINAL_DRIVE: f64 = 3.42;
/// 1000 lb ft.
const DEFAULT_CLUTCH_CAPACITY_NM: f64 = 1000.0 * 4.44822 * 0.3048;

/// The vehicle that a script puts its engine in.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptVehicle {
    /// Its mass.
    pub mass_kg: f64,
    /// Its drag coefficient.
    pub drag_coefficient: f64,
    /// Its area, seen from the front.
    pub frontal_area_m2: f64,
    /// Radius of its driven tyres.
    pub tyre_radius_m: f64,
    /// Constant drag of its tyres.
    pub rolling_resistance_n: f64,
}

pub fn vehicle(vehicle: BuiltInPart) -> ScriptVehicle {
    ScriptVehicle {
        mass_kg: vehicle.number("mass"),
        drag_coefficient: vehicle.number("drag_coefficient"),
        frontal_area_m2: vehicle.number("cross_sectional_area"),
        tyre_radius_m: vehicle.number("tire_radius"),
        rolling_resistance_n: vehicle.number("rolling_resistance"),
    }
}

/// An engine is worth having without its gearbox, so what is wrong here is only warned of.
pub fn gearbox(
    transmission: BuiltInPart,
    vehicle: BuiltInPart,
    warnings: &mut Vec<ScriptError>,
) -> BundledGearbox {
    let mut positive = |part: BuiltInPart, input: &str| {
        let value = part.number(input);
        if value <= 0.0 {
            let message = format!("`{input}` is {value}, but it must be above 0; ignoring it");
            warnings.push(part.site_of(input).error(message));
        }
        (value > 0.0).then_some(value)
    };
    let gears = transmission.calls("add_gear");
    let mut forward_ratios: Vec<f64> = gears.filter_map(|gear| positive(gear, "ratio")).collect();
    if forward_ratios.is_empty() {
        forward_ratios = DEFAULT_RATIOS.into();
    }
    BundledGearbox {
        forward_ratios,
        final_drive: positive(vehicle, "diff_ratio").unwrap_or(DEFAULT_FINAL_DRIVE),
        clutch_capacity_nm: positive(transmission, "max_clutch_torque")
            .unwrap_or(DEFAULT_CLUTCH_CAPACITY_NM),
    }
}
