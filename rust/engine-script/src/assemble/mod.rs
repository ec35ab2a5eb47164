//! Turns the parts that a script made into plain data.

mod cannot_fire;
mod curve;
mod cylinders;
mod drivetrain;
mod error_location;
mod head;
mod part;
mod response;

use std::sync::Arc;

use backroads_engine::spec::{
    Crankshaft, Exhaust, Fuel, Governor, Ignition, ImpulseResponse, Intake, Throttle, Tone,
};
use backroads_engine::{EngineModel, EngineSpec, MAX_SPEED_RAD_S};

pub use drivetrain::ScriptVehicle;

use crate::interpreter::{InstanceIndex, Interpreter, ScriptError, ScriptResult};
use crate::{EngineScript, Files, entry};
use cylinders::EngineParts;
use part::BuiltInPart;
use response::Responses;

/// engine-sim puts a flame out when 1e-9 mol passes the intake valve in an eighth of its step.
const QUENCHING_MOL_PER_STEP: f64 = 8e-9;

/// The result lists only the recordings among its files.
pub fn script(
    interpreter: &mut Interpreter,
    engine: InstanceIndex,
    files: &mut dyn Files,
) -> ScriptResult<EngineScript> {
    let vehicle = entry::chosen_or_default(interpreter, "vehicle")?;
    let transmission = entry::chosen_or_default(interpreter, "transmission")?;
    let [engine, vehicle, transmission] =
        [engine, vehicle, transmission].map(|id| BuiltInPart::new(interpreter, id));

    let mut warnings = Vec::new();
    let block = EngineParts::of(engine)?;
    let mut responses = Responses::new(files);
    let spec = spec(engine, &block, &mut responses, &mut warnings)?;
    let model =
        EngineModel::new(&spec).or_else(|error| error_location::place(&error, engine, &block))?;
    cannot_fire::check(&spec, engine, &block, &mut warnings)?;
    let gearbox = drivetrain::gearbox(transmission, vehicle, &mut warnings);
    let vehicle = drivetrain::vehicle(vehicle);

    for ScriptError { site, message } in warnings {
        interpreter.warn(site, message);
    }
    Ok(EngineScript {
        spec,
        model: Arc::new(model),
        gearbox,
        vehicle,
        warnings: interpreter
            .warnings
            .iter()
            .map(|w| interpreter.explain(w))
            .collect(),
        files: responses.into_paths(),
    })
}

fn spec(
    engine: BuiltInPart,
    block: &EngineParts,
    responses: &mut Responses,
    warnings: &mut Vec<ScriptError>,
) -> ScriptResult<EngineSpec> {
    let ignition = engine.attached("add_ignition_module", "ignition_module")?;
    let heard = responses.of(&block.exhausts, warnings);
    Ok(EngineSpec {
        name: engine.text("name").into(),
        redline_rad_s: engine.number("redline").min(MAX_SPEED_RAD_S),
        idle_rad_s: engine.optional_number("idle_speed"),
        starter_speed_rad_s: engine.number("starter_speed"),
        starter_torque_nm: engine.number("starter_torque"),
        dyno_min_speed_rad_s: engine.number("dyno_min_speed").clamp(0.0, MAX_SPEED_RAD_S),
        dyno_max_speed_rad_s: engine.number("dyno_max_speed").clamp(0.0, MAX_SPEED_RAD_S),
        quenching_flow_mol_s: QUENCHING_MOL_PER_STEP * engine.number("simulation_frequency"),
        fuel: fuel(engine.part("fuel"))?,
        throttle: throttle(engine.part("throttle")),
        crankshafts: (block.crankshafts.iter())
            .map(|&part| crankshaft(part, block.crankshafts[0]))
            .collect(),
        banks: block.bank_specs()?,
        cylinders: block.cylinder_specs(ignition, warnings)?,
        intakes: block.intakes.iter().copied().map(intake).collect(),
        exhausts: (block.exhausts.iter().zip(heard))
            .map(|(&part, (response, gain))| exhaust(part, response, gain))
            .collect(),
        ignition: Ignition {
            timing: curve::read(ignition.part("timing_curve"))?,
            rev_limit_rad_s: ignition.number("rev_limit"),
            limiter_duration_s: ignition.number("limiter_duration").max(0.0),
        },
        tone: Tone {
            high_frequency_gain: engine.number("hf_gain"),
            jitter: engine.number("jitter"),
            noise: engine.number("noise"),
            convolution: engine.number("convolution").clamp(0.0, 1.0),
        },
    })
}

fn fuel(fuel: BuiltInPart) -> ScriptResult<Fuel> {
    Ok(Fuel {
        molar_mass_kg: fuel.number("molecular_mass"),
        energy_j_per_kg: fuel.number("energy_density"),
        density_kg_m3: fuel.number("density"),
        molecular_afr: fuel.number("molecular_afr"),
        flame_speed_ratio: curve::read(fuel.part("turbulence_to_flame_speed_ratio"))?,
        max_burning_efficiency: fuel.number("max_burning_efficiency"),
        burning_efficiency_randomness: fuel.number("burning_efficiency_randomness"),
        low_efficiency_attenuation: fuel.number("low_efficiency_attenuation"),
        max_turbulence_effect_m_s: fuel.number("max_turbulence_effect"),
        max_dilution_effect: fuel.number("max_dilution_effect"),
    })
}

fn throttle(throttle: BuiltInPart) -> Throttle {
    let gamma = throttle.number("gamma");
    if throttle.node() != "governor" {
        return Throttle::Direct { gamma };
    }
    Throttle::Governor(Governor {
        min_speed_rad_s: throttle.number("min_speed"),
        max_speed_rad_s: throttle.number("max_speed"),
        min_rate_per_s: throttle.number("min_v"),
        max_rate_per_s: throttle.number("max_v"),
        stiffness: throttle.number("k_s"),
        damping_per_s: throttle.number("k_d"),
        gamma,
    })
}

fn crankshaft(crankshaft: BuiltInPart, output: BuiltInPart) -> Crankshaft {
    Crankshaft {
        throw_m: crankshaft.number("throw"),
        inertia_kg_m2: crankshaft.number("moment_of_inertia"),
        friction_torque_nm: crankshaft.number("friction_torque"),
        position_m: ["position_x", "position_y"].map(|axis| crankshaft.number(axis)),
        // In engine-sim all start at the same angle, and only the output's `tdc` is read.
        tdc_rad: output.number("tdc"),
    }
}

fn intake(intake: BuiltInPart) -> Intake {
    Intake {
        plenum_volume_m3: intake.number("plenum_volume"),
        plenum_area_m2: intake.number("plenum_cross_section_area"),
        throttle_flow: intake.number("intake_flow_rate"),
        idle_flow: intake.number("idle_flow_rate").max(0.0),
        runner_flow: intake.number("runner_flow_rate"),
        runner_length_m: intake.number("runner_length"),
        molecular_afr: intake.number("molecular_afr"),
        idle_plate_position: intake.number("idle_throttle_plate_position"),
        velocity_decay: intake.number("velocity_decay"),
    }
}

fn exhaust(exhaust: BuiltInPart, response: ImpulseResponse, response_gain: f64) -> Exhaust {
    Exhaust {
        length_m: exhaust.number("length"),
        collector_area_m2: exhaust.number("collector_cross_section_area"),
        outlet_flow: exhaust.number("outlet_flow_rate"),
        primary_length_m: exhaust.number("primary_tube_length"),
        primary_flow: exhaust.number("primary_flow_rate"),
        velocity_decay: exhaust.number("velocity_decay"),
        sound_gain: exhaust.number("audio_volume") * response_gain,
        response,
    }
}
