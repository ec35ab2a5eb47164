//! Checks that need no geometry. The ranges are far wider than any real engine, and narrow enough
//! that a step stays finite in single precision.

use std::ops::RangeInclusive;

use backroads_base::check;

use super::error::{EnginePart, SpecError, SpecFault};
use super::{MAX_CURVE_SAMPLES, MAX_CYLINDERS, MAX_SPEED_RAD_S};
use crate::Curve;
use crate::spec::*;

type ValueLimits = RangeInclusive<f64>;
type SpecResult = Result<(), SpecFault>;

const ANGLE: ValueLimits = -1e4..=1e4;
const OFFSET: ValueLimits = -100.0..=100.0;
const LENGTH: ValueLimits = 0.0..=1e3;
const AREA: ValueLimits = 1e-7..=100.0;
const VOLUME: ValueLimits = 0.0..=1e3;
const GAS_VOLUME: ValueLimits = 1e-8..=1e4;
const FLOW: ValueLimits = 0.0..=1e3;
/// A valve with a flow below 0 is shut.
const PORT_FLOW: ValueLimits = -1e3..=1e3;
const MASS: ValueLimits = 0.0..=1e5;
const INERTIA: ValueLimits = 0.0..=1e9;
const TORQUE: ValueLimits = 0.0..=1e9;
const GAIN: ValueLimits = -1e6..=1e6;
const FACTOR: ValueLimits = 0.0..=1e6;
const ANY: ValueLimits = -1e12..=1e12;
/// Bounds the cost of reading a curve.
const MAX_SAMPLES_PER_RADIUS: usize = 256;

pub(super) fn validate(spec: &EngineSpec) -> Result<(), SpecError> {
    let blame = |part: EnginePart, checked: SpecResult| checked.map_err(|fault| part.has(fault));
    blame(EnginePart::Engine, engine(spec))?;
    blame(EnginePart::Fuel, fuel(&spec.fuel))?;
    blame(EnginePart::Throttle, throttle(&spec.throttle))?;
    blame(EnginePart::Ignition, ignition(&spec.ignition))?;
    for (index, part) in spec.crankshafts.iter().enumerate() {
        blame(EnginePart::Crankshaft(index), crankshaft(part))?;
    }
    for (index, part) in spec.banks.iter().enumerate() {
        let cylinders = spec.cylinders.iter().filter(|c| c.bank == index).count();
        blame(EnginePart::Bank(index), bank(part))?;
        blame(EnginePart::Head(index), head(&part.head, cylinders))?;
    }
    for (index, part) in spec.intakes.iter().enumerate() {
        blame(EnginePart::Intake(index), intake(part))?;
    }
    for (index, part) in spec.exhausts.iter().enumerate() {
        blame(EnginePart::Exhaust(index), exhaust(part))?;
    }
    for (index, part) in spec.cylinders.iter().enumerate() {
        blame(EnginePart::Cylinder(index), cylinder(spec, part))?;
    }
    for index in 0..spec.cylinders.len() {
        blame(EnginePart::Cylinder(index), reaches_a_crank(spec, index))?;
    }
    Ok(())
}

fn values<const N: usize>(values: [(&'static str, f64, ValueLimits); N]) -> SpecResult {
    for (name, value, range) in values {
        check::within(name, value, range)?;
    }
    Ok(())
}

fn curve(name: &'static str, curve: &Curve, range: ValueLimits) -> SpecResult {
    let (samples, radius) = (curve.samples(), curve.filter_radius());
    let is_bad = |(x, y): &&(f64, f64)| !ANY.contains(x) || !range.contains(y);
    let is_crowded = |run: &[(f64, f64)]| run[MAX_SAMPLES_PER_RADIUS].0 - run[0].0 < radius;
    let problem = if samples.len() > MAX_CURVE_SAMPLES {
        format!("has more than {MAX_CURVE_SAMPLES} samples")
    } else if !(radius.is_finite() && radius >= 0.0) {
        format!("has a filter radius of {radius}, but it must be finite and 0 or more")
    } else if let Some((x, y)) = samples.iter().find(is_bad) {
        let (low, high) = (range.start(), range.end());
        format!("has the sample ({x}, {y}), but x must be finite and y between {low} and {high}")
    } else if samples.windows(MAX_SAMPLES_PER_RADIUS + 1).any(is_crowded) {
        format!("has more than {MAX_SAMPLES_PER_RADIUS} samples within one filter radius")
    } else {
        return Ok(());
    };
    Err(SpecFault::Curve { name, problem })
}

fn engine(spec: &EngineSpec) -> SpecResult {
    for (what, count) in [
        ("crankshafts", spec.crankshafts.len()),
        ("cylinders", spec.cylinders.len()),
        ("banks", spec.banks.len()),
        ("intakes", spec.intakes.len()),
        ("exhausts", spec.exhausts.len()),
    ] {
        let (least, most) = (1, MAX_CYLINDERS);
        if !(least..=most).contains(&count) {
            return Err(SpecFault::Count {
                what,
                count,
                least,
                most,
            });
        }
    }
    let (fastest, tone) = (MAX_SPEED_RAD_S, &spec.tone);
    values([
        ("redline", spec.redline_rad_s, 1.0..=fastest),
        ("idle", spec.idle_rad_s.unwrap_or(1.0), 1.0..=fastest),
        (
            "starter_speed",
            spec.starter_speed_rad_s,
            -fastest..=fastest,
        ),
        ("starter_torque", spec.starter_torque_nm, TORQUE),
        ("dyno_min_speed", spec.dyno_min_speed_rad_s, 0.0..=fastest),
        ("dyno_max_speed", spec.dyno_max_speed_rad_s, 0.0..=fastest),
        ("simulation_frequency", spec.quenching_flow_mol_s, FACTOR),
        ("hf_gain", tone.high_frequency_gain, GAIN),
        ("jitter", tone.jitter, GAIN),
        ("noise", tone.noise, GAIN),
        ("convolution", tone.convolution, GAIN),
    ])
}

fn fuel(fuel: &Fuel) -> SpecResult {
    let randomness = fuel.burning_efficiency_randomness;
    let attenuation = fuel.low_efficiency_attenuation;
    values([
        ("molecular_mass", fuel.molar_mass_kg, 1e-4..=100.0),
        ("energy_density", fuel.energy_j_per_kg, 0.0..=1e11),
        ("density", fuel.density_kg_m3, 1e-3..=1e6),
        ("molecular_afr", fuel.molecular_afr, 1e-2..=1e4),
        (
            "max_burning_efficiency",
            fuel.max_burning_efficiency,
            FACTOR,
        ),
        ("burning_efficiency_randomness", randomness, GAIN),
        ("low_efficiency_attenuation", attenuation, GAIN),
        (
            "max_turbulence_effect",
            fuel.max_turbulence_effect_m_s,
            FACTOR,
        ),
        ("max_dilution_effect", fuel.max_dilution_effect, FACTOR),
    ])?;
    let ratio = &fuel.flame_speed_ratio;
    curve("turbulence_to_flame_speed_ratio", ratio, FACTOR)
}

fn throttle(throttle: &Throttle) -> SpecResult {
    match throttle {
        Throttle::Direct { gamma } => values([("gamma", *gamma, 0.0..=1e3)]),
        Throttle::Governor(governor) => values([
            ("min_speed", governor.min_speed_rad_s, 0.0..=MAX_SPEED_RAD_S),
            ("max_speed", governor.max_speed_rad_s, 0.0..=MAX_SPEED_RAD_S),
            ("min_v", governor.min_rate_per_s, -1e6..=0.0),
            ("max_v", governor.max_rate_per_s, FACTOR),
            ("k_s", governor.stiffness, FACTOR),
            ("k_d", governor.damping_per_s, FACTOR),
            ("gamma", governor.gamma, 0.0..=1e3),
        ]),
    }
}

fn ignition(ignition: &Ignition) -> SpecResult {
    values([
        ("rev_limit", ignition.rev_limit_rad_s, 1.0..=1e12),
        ("limiter_duration", ignition.limiter_duration_s, FACTOR),
    ])?;
    curve("timing_curve", &ignition.timing, ANGLE)
}

fn crankshaft(crankshaft: &Crankshaft) -> SpecResult {
    values([
        ("throw", crankshaft.throw_m, 0.0..=10.0),
        ("moment_of_inertia", crankshaft.inertia_kg_m2, INERTIA),
        ("friction_torque", crankshaft.friction_torque_nm, TORQUE),
        ("position_x", crankshaft.position_m[0], OFFSET),
        ("position_y", crankshaft.position_m[1], OFFSET),
        ("tdc", crankshaft.tdc_rad, ANGLE),
    ])
}

fn bank(bank: &Bank) -> SpecResult {
    values([
        ("angle", bank.angle_rad, ANGLE),
        ("bore", bank.bore_m, 1e-3..=10.0),
        ("deck_height", bank.deck_height_m, OFFSET),
        ("position_x", bank.position_m[0], OFFSET),
        ("position_y", bank.position_m[1], OFFSET),
    ])
}

fn head(head: &Head, cylinders: usize) -> SpecResult {
    let (intake, exhaust) = (&head.intake_port, &head.exhaust_port);
    values([
        ("chamber_volume", head.chamber_volume_m3, -1e3..=1e3),
        ("intake_runner_volume", intake.runner_volume_m3, VOLUME),
        (
            "intake_runner_cross_section_area",
            intake.runner_area_m2,
            AREA,
        ),
        ("exhaust_runner_volume", exhaust.runner_volume_m3, VOLUME),
        (
            "exhaust_runner_cross_section_area",
            exhaust.runner_area_m2,
            AREA,
        ),
    ])?;
    curve("intake_port_flow", &intake.flow, PORT_FLOW)?;
    curve("exhaust_port_flow", &exhaust.flow, PORT_FLOW)?;
    cams(&head.cams, cylinders)?;
    let Some(vtec) = &head.vtec else {
        return Ok(());
    };
    values([
        ("min_rpm", vtec.min_speed_rad_s, ANY),
        ("manifold_vacuum", vtec.min_manifold_pressure_pa, ANY),
        ("min_throttle_position", vtec.min_throttle_opening, ANY),
    ])?;
    cams(&vtec.cams, cylinders)
}

fn cams(cams: &Cams, cylinders: usize) -> SpecResult {
    for camshaft in [&cams.intake, &cams.exhaust] {
        let lobes = camshaft.centrelines_rad.len();
        if lobes < cylinders {
            return Err(SpecFault::TooFewLobes { lobes, cylinders });
        }
        check::within("advance", camshaft.advance_rad, ANGLE)?;
        for &centreline_rad in &camshaft.centrelines_rad {
            check::within("centerline", centreline_rad, ANGLE)?;
        }
        curve("lobe_profile", &camshaft.lobe, OFFSET)?;
    }
    Ok(())
}

fn intake(intake: &Intake) -> SpecResult {
    values([
        ("plenum_volume", intake.plenum_volume_m3, GAS_VOLUME),
        ("plenum_cross_section_area", intake.plenum_area_m2, AREA),
        ("intake_flow_rate", intake.throttle_flow, FLOW),
        ("idle_flow_rate", intake.idle_flow, FLOW),
        ("runner_flow_rate", intake.runner_flow, FLOW),
        ("runner_length", intake.runner_length_m, LENGTH),
        ("molecular_afr", intake.molecular_afr, FACTOR),
        (
            "idle_throttle_plate_position",
            intake.idle_plate_position,
            0.0..=2.0,
        ),
        ("velocity_decay", intake.velocity_decay, FACTOR),
    ])
}

fn exhaust(exhaust: &Exhaust) -> SpecResult {
    let volume_m3 = exhaust.length_m * exhaust.collector_area_m2;
    values([
        ("length", exhaust.length_m, 1e-4..=1e5),
        (
            "collector_cross_section_area",
            exhaust.collector_area_m2,
            AREA,
        ),
        ("volume", volume_m3, GAS_VOLUME),
        ("outlet_flow_rate", exhaust.outlet_flow, FLOW),
        ("primary_tube_length", exhaust.primary_length_m, LENGTH),
        ("primary_flow_rate", exhaust.primary_flow, FLOW),
        ("velocity_decay", exhaust.velocity_decay, FACTOR),
        ("audio_volume", exhaust.sound_gain, GAIN),
    ])
}

fn cylinder(spec: &EngineSpec, cylinder: &Cylinder) -> SpecResult {
    let exists = |part: fn(usize) -> EnginePart, index: usize, count: usize| {
        (index < count)
            .then_some(())
            .ok_or(SpecFault::Missing(part(index)))
    };
    exists(EnginePart::Bank, cylinder.bank, spec.banks.len())?;
    exists(EnginePart::Intake, cylinder.intake, spec.intakes.len())?;
    exists(EnginePart::Exhaust, cylinder.exhaust, spec.exhausts.len())?;
    match cylinder.journal {
        Journal::Crank {
            crankshaft,
            angle_rad,
        } => {
            exists(EnginePart::Crankshaft, crankshaft, spec.crankshafts.len())?;
            values([("angle", angle_rad, ANGLE)])?;
        }
        Journal::Link {
            master_cylinder,
            throw_m,
            angle_rad,
        } => {
            exists(EnginePart::Cylinder, master_cylinder, spec.cylinders.len())?;
            values([
                ("angle", angle_rad, ANGLE),
                ("slave_throw", throw_m, OFFSET),
            ])?;
        }
    }
    let (piston, rod) = (&cylinder.piston, &cylinder.rod);
    values([
        ("piston mass", piston.mass_kg, MASS),
        ("compression_height", piston.pin_to_crown_m, OFFSET),
        ("displacement", piston.dome_volume_m3, -1e3..=1e3),
        ("blowby", piston.blowby_flow, FLOW),
        ("rod length", rod.length_m, 1e-4..=100.0),
        ("rod mass", rod.mass_kg, MASS),
        ("rod moment_of_inertia", rod.inertia_kg_m2, INERTIA),
        (
            "spark angle",
            cylinder.spark_angle_rad.unwrap_or(0.0),
            ANGLE,
        ),
        ("primary_length", cylinder.extra_primary_length_m, OFFSET),
        ("sound_attenuation", cylinder.sound_gain, GAIN),
        (
            "intake runner volume",
            spec.runner_volume_m3(cylinder),
            GAS_VOLUME,
        ),
        (
            "primary volume",
            spec.primary_volume_m3(cylinder),
            GAS_VOLUME,
        ),
    ])
}

fn reaches_a_crank(spec: &EngineSpec, mut index: usize) -> SpecResult {
    for _ in 0..spec.cylinders.len() {
        match spec.cylinders[index].journal {
            Journal::Crank { .. } => return Ok(()),
            Journal::Link {
                master_cylinder, ..
            } => index = master_cylinder,
        }
    }
    Err(SpecFault::LinkCycle)
}
