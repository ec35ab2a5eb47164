//! Rules of thumb that size a whole engine from a layout.
//!
//! Gas paths scale with a cylinder's *demand*, its litres times the redline in thousands of rpm, so
//! that every engine has the same gas speeds at its redline, and a torque curve of the same shape.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use backroads_base::units::RAD_S_PER_RPM;

use super::{Arrangement, Collectors, EngineLayout};
use crate::Curve;
use crate::model::{idle_flow, idle_rad_s};
use crate::spec::*;

const ROD_OVER_STROKE: f64 = 1.7;
/// A master rod's link pins, as a share of its length from its big end.
const LINK_THROW: f64 = 0.25;

/// One cylinder's main figures.
struct CylinderSize {
    bore_m: f64,
    stroke_m: f64,
    litres: f64,
    demand: f64,
}

impl CylinderSize {
    fn rod_m(&self) -> f64 {
        ROD_OVER_STROKE * self.stroke_m
    }

    fn crown_m(&self) -> f64 {
        0.33 * self.bore_m
    }
}

pub(super) fn spec(layout: &EngineLayout, firing_rad: &[f64]) -> EngineSpec {
    let (bore_m, stroke_m) = (layout.bore_mm / 1000.0, layout.stroke_mm / 1000.0);
    let litres = 1000.0 * FRAC_PI_4 * bore_m * bore_m * stroke_m;
    let size = CylinderSize {
        bore_m,
        stroke_m,
        litres,
        demand: litres * layout.redline_rpm / 1000.0,
    };
    let count = layout.cylinder_count;
    let total_litres = litres * count as f64;
    let redline_rad_s = layout.redline_rad_s();
    let numbers_in = |bank| (0..count).filter(move |&number| layout.bank_of(number) == bank);
    let numbers: Vec<_> = (0..layout.bank_count()).flat_map(numbers_in).collect();
    let exhaust_of = |number: usize| match (layout.collectors, layout.arrangement) {
        (Collectors::PerCylinder, _) => number,
        (Collectors::PerBank, Arrangement::V | Arrangement::Flat) => layout.bank_of(number),
        _ => 0,
    };
    let sharing = |exhaust| {
        numbers
            .iter()
            .filter(move |&&number| exhaust_of(number) == exhaust)
    };
    let exhaust_count = (0..count).map(exhaust_of).max().unwrap_or(0) + 1;
    let friction_torque_nm = 4.5 * total_litres;

    let mut spec = EngineSpec {
        name: layout.name.clone(),
        redline_rad_s,
        idle_rad_s: layout.idle_rpm.map(|rpm| rpm * RAD_S_PER_RPM),
        starter_speed_rad_s: 0.0,
        starter_torque_nm: 25.0 * total_litres + 14.0 * layout.compression_ratio * litres,
        dyno_min_speed_rad_s: 0.15 * redline_rad_s,
        dyno_max_speed_rad_s: redline_rad_s,
        // The longest cams are not quite shut at the spark.
        quenching_flow_mol_s: 0.1 * size.demand,
        fuel: petrol(&size),
        throttle: Throttle::Direct { gamma: 2.0 },
        crankshafts: vec![Crankshaft {
            throw_m: stroke_m / 2.0,
            inertia_kg_m2: 0.0,
            friction_torque_nm,
            position_m: [0.0; 2],
            tdc_rad: FRAC_PI_2,
        }],
        banks: (0..layout.bank_count())
            .map(|index| {
                let angles_rad: Vec<_> = numbers_in(index).map(|n| firing_rad[n]).collect();
                bank(layout, &size, index, &angles_rad)
            })
            .collect(),
        cylinders: (numbers.iter())
            .map(|&number| {
                let exhaust = exhaust_of(number);
                let place = sharing(exhaust)
                    .take_while(|&&other| other != number)
                    .count();
                let along = place as f64 / (sharing(exhaust).count().max(2) - 1) as f64;
                Cylinder {
                    exhaust,
                    extra_primary_length_m: along * layout.header_inequality_m,
                    ..cylinder(layout, &size, number, firing_rad[number])
                }
            })
            .collect(),
        intakes: vec![intake(layout, &size)],
        exhausts: (0..exhaust_count)
            .map(|index| exhaust(layout, &size, sharing(index).count()))
            .collect(),
        ignition: Ignition {
            timing: evenly(
                0.15 * redline_rad_s,
                [4.0, 16.0, 24.0, 28.0, 30.0].map(f64::to_radians),
            ),
            rev_limit_rad_s: 1.03 * redline_rad_s,
            limiter_duration_s: 0.05,
        },
        tone: Tone {
            high_frequency_gain: 0.01,
            jitter: 0.5,
            noise: 1.0,
            convolution: 1.0,
        },
    };

    let idle_rad_s = idle_rad_s(&spec, 0.0);
    spec.starter_speed_rad_s = 0.4 * idle_rad_s;
    // Energy stored at idle: enough to carry one compression, and more for a bigger engine.
    let flywheel_j = 130.0 * total_litres + 700.0 * litres;
    spec.crankshafts[0].inertia_kg_m2 =
        layout.flywheel_scale * 2.0 * flywheel_j / (idle_rad_s * idle_rad_s);
    let intake = &mut spec.intakes[0];
    let leak =
        idle_flow(friction_torque_nm, total_litres / 1000.0, idle_rad_s) / intake.throttle_flow;
    intake.idle_plate_position = libm::acos(leak.min(1.0)) / FRAC_PI_2;
    if layout.arrangement == Arrangement::Radial {
        level_decks(&mut spec);
    }
    spec
}

/// Straight lines between values that are `spacing` apart, from x = 0.
fn evenly(spacing: f64, values: impl IntoIterator<Item = f64>) -> Curve {
    let samples = values.into_iter().enumerate();
    Curve::new(
        spacing,
        samples.map(|(index, y)| (index as f64 * spacing, y)),
    )
}

fn petrol(size: &CylinderSize) -> Fuel {
    // A wide bore needs a faster flame to burn within the same crank angle.
    let slope = 3.0 * size.bore_m / size.stroke_m;
    let ratios = (0..=40).map(|index| (slope * 2.5 * f64::from(index)).max(4.0));
    Fuel {
        molar_mass_kg: 0.1,
        energy_j_per_kg: 48.1e6,
        density_kg_m3: 755.0,
        molecular_afr: 12.5,
        flame_speed_ratio: evenly(2.5, ratios),
        max_burning_efficiency: 0.685,
        burning_efficiency_randomness: 0.4,
        low_efficiency_attenuation: 0.8,
        max_turbulence_effect_m_s: 2.0,
        max_dilution_effect: 10.0,
    }
}

fn bank(layout: &EngineLayout, size: &CylinderSize, index: usize, firing_rad: &[f64]) -> Bank {
    let lift_m = 0.13 * size.bore_m;
    let port = |cfm_per_demand: f64, m2_per_demand: f64| {
        let flow = cfm_per_demand * size.demand * layout.breathing * FLOW_PER_CFM_AT_28_IN_H2O;
        let shares = (0..=32).map(|step| libm::tanh(2.0 * f64::from(step) / 32.0));
        Port {
            flow: evenly(lift_m / 32.0, shares.map(|share| share * flow)),
            runner_volume_m3: 0.15 * size.litres / 1000.0,
            runner_area_m2: m2_per_demand * size.demand * layout.breathing,
        }
    };
    let camshaft = |from_overlap_deg: f64| Camshaft {
        lobe: lobe(lift_m, layout.cam_duration_degrees.to_radians()),
        advance_rad: 0.0,
        centrelines_rad: (firing_rad.iter())
            .map(|angle_rad| angle_rad + TAU + from_overlap_deg.to_radians())
            .collect(),
    };
    Bank {
        angle_rad: layout.bank_angle_rad(index),
        bore_m: size.bore_m,
        deck_height_m: size.stroke_m / 2.0 + size.rod_m() + size.crown_m(),
        position_m: [0.0; 2],
        head: Head {
            chamber_volume_m3: size.litres / 1000.0 / (layout.compression_ratio - 1.0),
            intake_port: port(60.0, 5e-4),
            exhaust_port: port(50.0, 3.5e-4),
            cams: Cams {
                intake: camshaft(layout.lobe_separation_degrees),
                exhaust: camshaft(-layout.lobe_separation_degrees),
            },
            vtec: None,
            flip_display: index == 0 && layout.bank_count() == 2,
        },
    }
}

/// Lift follows `cos³`, which leaves the seat with no jolt.
fn lobe(lift_m: f64, duration_rad: f64) -> Curve {
    const STEPS: i32 = 256;
    let tenth_open = libm::acos(libm::cbrt(0.1)) / FRAC_PI_2;
    let spacing_rad = duration_rad / 4.0 / tenth_open / f64::from(STEPS);
    let samples = (-STEPS..=STEPS).map(|step| {
        let cosine = libm::sin(PI * f64::from(STEPS - step.abs()) / f64::from(2 * STEPS));
        (
            f64::from(step) * spacing_rad,
            lift_m * cosine * cosine * cosine,
        )
    });
    Curve::new(spacing_rad, samples)
}

fn cylinder(
    layout: &EngineLayout,
    size: &CylinderSize,
    number: usize,
    firing_rad: f64,
) -> Cylinder {
    let bank = layout.bank_of(number);
    let angle_rad = layout.bank_angle_rad(bank);
    let (journal, length_m) = if layout.arrangement == Arrangement::Radial && number > 0 {
        let throw_m = LINK_THROW * size.rod_m();
        let link = Journal::Link {
            master_cylinder: 0,
            throw_m,
            angle_rad,
        };
        (link, size.rod_m() - throw_m)
    } else {
        let pin = Journal::Crank {
            crankshaft: 0,
            angle_rad: (firing_rad + angle_rad).rem_euclid(TAU),
        };
        (pin, size.rod_m())
    };
    let mass_kg = 0.7 * size.litres;
    Cylinder {
        bank,
        intake: 0,
        exhaust: 0,
        piston: Piston {
            mass_kg,
            pin_to_crown_m: size.crown_m(),
            dome_volume_m3: 0.0,
            blowby_flow: 0.05 * size.litres * FLOW_PER_CFM_AT_28_IN_H2O,
        },
        rod: Rod {
            length_m,
            mass_kg,
            inertia_kg_m2: mass_kg * length_m * length_m / 12.0,
        },
        journal,
        spark_angle_rad: Some(firing_rad),
        extra_primary_length_m: 0.0,
        sound_gain: 1.0,
    }
}

/// A link rod's piston tops out a little off the master's, which would change its compression.
fn level_decks(spec: &mut EngineSpec) {
    for index in 1..spec.cylinders.len() {
        let travel_m = |degree: i32| {
            spec.rod_pose(index, f64::from(degree).to_radians())
                .travel_m
        };
        let top_m = (0..360).map(travel_m).fold(f64::MIN, f64::max);
        spec.banks[index].deck_height_m = top_m + spec.cylinders[index].piston.pin_to_crown_m;
    }
}

fn intake(layout: &EngineLayout, size: &CylinderSize) -> Intake {
    let count = layout.cylinder_count as f64;
    let flow_per_cfm = size.demand * layout.breathing * FLOW_PER_CFM_AT_1_5_IN_HG;
    Intake {
        plenum_volume_m3: size.litres * (1.0 + 0.3 * count) / 1000.0,
        plenum_area_m2: 1e-3 * size.demand,
        // Few cylinders draw in gulps, so each needs more of a throttle.
        throttle_flow: 20.0 * (count + 1.0) * flow_per_cfm,
        idle_flow: 0.0,
        runner_flow: 35.0 * flow_per_cfm,
        runner_length_m: 1600.0 / layout.redline_rpm,
        molecular_afr: 12.5,
        idle_plate_position: 1.0,
        velocity_decay: 0.5,
    }
}

fn exhaust(layout: &EngineLayout, size: &CylinderSize, cylinder_count: usize) -> Exhaust {
    let demand = size.demand * (cylinder_count as f64 + 1.0);
    Exhaust {
        length_m: layout.exhaust_length_m,
        collector_area_m2: 1.5e-4 * demand,
        outlet_flow: 45.0 * demand * FLOW_PER_CFM_AT_1_5_IN_HG,
        primary_length_m: layout.header_length_m,
        primary_flow: 100.0 * size.demand * FLOW_PER_CFM_AT_1_5_IN_HG,
        velocity_decay: 1.0,
        sound_gain: 1.0,
        response: ImpulseResponse::BuiltIn(layout.silencer),
    }
}
