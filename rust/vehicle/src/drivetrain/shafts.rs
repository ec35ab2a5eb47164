//! Crank, clutch, differentials and brakes, solved together for one substep.
//!
//! Each is dry friction: a torque, within bounds, that would bring a weighted sum of speeds to its
//! target. So each sticks exactly, slips at exactly its capacity and never reverses a shaft. They
//! are solved in turn (projected Gauss-Seidel), starting from the last substep's torques. Tyres
//! enter as a torque and an added inertia, which makes them implicit.

use backroads_base::CrankOutput;

use super::differential::{DifferentialTree, ShaftWeights};
use super::shaft_batch::ShaftBatch;
use super::{
    ClutchDemand, DifferentialKind, DifferentialSpec, DrivetrainSpec, DrivetrainState, SkidSteering,
};
use crate::layout::VehicleLayout;
use crate::prefetch::prefetch_all;
use crate::simd::{F32x4, LANE_COUNT, LaneAccess, splat, sum};
use crate::state::numbers;
use crate::wheel::WheelSpec;

const MOST_SWEEPS: usize = 6;
/// A sweep that changes no speed by more than this is the last.
const SETTLED_RAD_S: f64 = 1e-4;

/// Each wheel has a shaft, but the wheels of a track all use that of its first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ShaftState {
    pub speed_rad_s: f64,
    pub brake_nm: f64,
    pub governor_nm: f64,
}

numbers!(ShaftState: speed_rad_s, brake_nm, governor_nm);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shaft {
    pub inertia_kg_m2: f64,
    pub radius_m: f64,
    /// Its share of the gearbox's torque.
    pub drive_share: f64,
    /// 1 for the left track, −1 for the right, else 0.
    pub track_side: f64,
}

/// A differential that is not open.
struct DifferentialFriction {
    spec: DifferentialSpec,
    /// For each batch, the weights that give half the difference between the outputs' speeds.
    difference: Vec<F32x4>,
    /// Its share of the gearbox's torque.
    input_share: f64,
    // The rest holds for one substep.
    capacity_nm: f64,
    target_rad_s: f64,
    /// The slip per unit torque of a viscous coupling.
    softness: f64,
    gain: f64,
}

pub(crate) struct Driveline {
    pub shafts: Vec<Shaft>,
    /// The substeps borrow these, and hand them to each method.
    pub shaft_batches: Vec<ShaftBatch>,
    /// The shaft of each wheel.
    pub shaft_of: Vec<usize>,
    /// The mean radius of the driven wheels.
    pub radius_m: f64,
    /// What a double differential holds: half of (left − right) speed, and its capacity.
    pub steering: Option<(f64, f64)>,
    input: ShaftWeights,
    frictions: Vec<DifferentialFriction>,
}

impl Driveline {
    pub fn new(spec: &DrivetrainSpec, wheels: &[WheelSpec], layout: &VehicleLayout) -> Self {
        let has_tracks = spec.skid_steering != SkidSteering::Off;
        let mut shafts: Vec<Shaft> = Vec::new();
        let mut shaft_of = Vec::new();
        for (wheel, corner) in wheels.iter().zip(&layout.corners) {
            let track_side = if has_tracks && corner.is_driven {
                corner.side
            } else {
                0.0
            };
            let track = shafts
                .iter()
                .position(|shaft| track_side != 0.0 && shaft.track_side == track_side);
            let index = track.unwrap_or(shafts.len());
            shafts.push(Shaft {
                radius_m: if track_side == 0.0 {
                    wheel.radius_m
                } else {
                    layout.footprint.radius_m
                },
                track_side: if track.is_some() { 0.0 } else { track_side },
                ..Shaft::default()
            });
            let shaft = &mut shafts[index];
            shaft.inertia_kg_m2 += corner.inertia_kg_m2 * (shaft.radius_m / wheel.radius_m).powi(2);
            shaft_of.push(index);
        }
        let tree = if has_tracks {
            let kind = match spec.skid_steering {
                SkidSteering::DoubleDifferential => DifferentialKind::Locked,
                _ => DifferentialKind::Open,
            };
            let track = |side: f64| shafts.iter().position(|shaft| shaft.track_side == side);
            let tracks = [1.0, -1.0]
                .into_iter()
                .filter_map(track)
                .map(DifferentialTree::shaft);
            DifferentialTree::evenly(tracks, &DifferentialSpec { kind, ..spec.rear })
        } else {
            DifferentialTree::of_axles(spec, &layout.corners)
        };
        let mut radius_m = 0.0;
        for &(index, share) in &tree.input {
            shafts[index].drive_share = share;
            radius_m += share * shafts[index].radius_m;
        }
        let mut shaft_batches = vec![ShaftBatch::default(); shafts.len().div_ceil(LANE_COUNT)];
        for (shaft_batch, shafts) in shaft_batches.iter_mut().zip(shafts.chunks(LANE_COUNT)) {
            shaft_batch.inertia_kg_m2 = F32x4::ONE;
            let used = (shafts.iter().enumerate()).filter(|(_, shaft)| shaft.inertia_kg_m2 > 0.0);
            for (lane, shaft) in used {
                shaft_batch
                    .inertia_kg_m2
                    .set_lane(lane, shaft.inertia_kg_m2);
                shaft_batch.drive_share.set_lane(lane, shaft.drive_share);
            }
        }
        let frictions = tree.differentials.into_iter().map(|differential| {
            let mut difference = vec![F32x4::ZERO; shaft_batches.len()];
            for (shaft, weight) in differential.difference {
                difference[shaft / LANE_COUNT].set_lane(shaft, weight);
            }
            DifferentialFriction {
                spec: differential.spec,
                difference,
                input_share: differential.input_share,
                capacity_nm: 0.0,
                target_rad_s: 0.0,
                softness: 0.0,
                gain: 0.0,
            }
        });
        Self {
            frictions: frictions.collect(),
            shaft_batches,
            radius_m: if radius_m > 0.0 {
                radius_m
            } else {
                layout.footprint.radius_m
            },
            steering: None,
            shafts,
            shaft_of,
            input: tree.input,
        }
    }

    pub fn prefetch(&self) {
        prefetch_all(&self.shafts);
        prefetch_all(&self.shaft_batches);
        prefetch_all(&self.shaft_of);
        prefetch_all(&self.input);
        prefetch_all(&self.frictions);
    }

    pub fn differential_count(&self) -> usize {
        self.frictions.len()
    }

    /// The speed of the driven wheels, as the gearbox feels it.
    pub fn driven_rad_s(&self, state: &DrivetrainState) -> f64 {
        (self.input.iter())
            .map(|&(shaft, share)| share * state.shafts[shaft].speed_rad_s)
            .sum()
    }

    /// Takes the shafts' state into the batches, for a tick's substeps.
    pub fn begin(&mut self, state: &DrivetrainState) {
        for (index, &shaft) in self.shaft_of.iter().enumerate() {
            self.shaft_batches[index / LANE_COUNT].load(index, &state.shafts[shaft]);
        }
    }

    /// Hands it back.
    pub fn finish(&self, state: &mut DrivetrainState) {
        for (index, shaft) in state.shafts.iter_mut().enumerate() {
            *shaft = self.shaft_batches[index / LANE_COUNT].shaft(index);
        }
    }

    /// Moves one of the loads of each track's wheels onto the track's shaft.
    pub fn gather_tracks(
        &self,
        shaft_batches: &mut [ShaftBatch],
        load: impl Fn(&mut ShaftBatch) -> &mut F32x4,
    ) {
        for (index, &shaft) in self.shaft_of.iter().enumerate() {
            let own = &mut load(&mut shaft_batches[index / LANE_COUNT])[index % LANE_COUNT];
            let own = std::mem::take(own);
            load(&mut shaft_batches[shaft / LANE_COUNT])[shaft % LANE_COUNT] += own;
        }
    }

    /// Gives each track's wheels the speed of its shaft.
    pub fn spread_tracks(&self, shaft_batches: &mut [ShaftBatch]) {
        for (index, &shaft) in self.shaft_of.iter().enumerate() {
            let speed_rad_s = shaft_batches[shaft / LANE_COUNT].speed_rad_s[shaft % LANE_COUNT];
            shaft_batches[index / LANE_COUNT].speed_rad_s[index % LANE_COUNT] = speed_rad_s;
        }
    }

    /// Advances every shaft under the loads of its batch.
    #[inline(always)]
    pub fn solve(
        &mut self,
        shaft_batches: &mut [ShaftBatch],
        spec: &DrivetrainSpec,
        state: &mut DrivetrainState,
        source: &CrankOutput,
        demand: &ClutchDemand,
        dt_s: f64,
    ) {
        let ratio = spec.ratio(state.gearbox.gear);
        let gearbox_rad_s = ratio * turning_rad_s(shaft_batches);
        let engagement = state.engagement(spec, demand, gearbox_rad_s);
        let clutch_capacity_nm = if self.input.is_empty() {
            0.0
        } else {
            engagement.capacity_nm
        };
        let slip_before_rad_s = state.crank_rad_s - gearbox_rad_s;
        state.clutch_nm = bounded(state.clutch_nm, clutch_capacity_nm);

        // A braking engine is friction, which cannot turn the crank backwards.
        state.crank_nm = source.torque_at_nm(state.crank_rad_s);
        let crank_capacity_nm = (-state.crank_nm).max(0.0);
        let crank_gain = dt_s / (source.inertia_kg_m2 - source.slope_nm_per_rad_s * dt_s);
        state.crank_friction_nm = -crank_capacity_nm.copysign(state.crank_rad_s);
        state.crank_rad_s +=
            crank_gain * (state.crank_nm.max(0.0) + state.crank_friction_nm - state.clutch_nm);

        let output_nm = state.clutch_nm * ratio * engagement.multiplication;
        let (loss, per_dt_s) = (1.0 - spec.efficiency, dt_s.recip());
        let gains = shaft_batches
            .iter_mut()
            .map(|shaft_batch| shaft_batch.start(output_nm, loss, per_dt_s));
        let input_gain: f64 = gains.sum();
        self.start_differentials(shaft_batches, state, output_nm.abs());
        let clutch_gain = crank_gain + ratio * ratio * input_gain;
        let per_clutch_gain = clutch_gain.recip();

        for _ in 0..MOST_SWEEPS {
            let mut change_rad_s = 0.0;
            if crank_capacity_nm > 0.0 {
                let wanted_nm = state.crank_friction_nm - state.crank_rad_s / crank_gain;
                let step_nm = move_to(
                    &mut state.crank_friction_nm,
                    bounded(wanted_nm, crank_capacity_nm),
                );
                state.crank_rad_s += step_nm * crank_gain;
            }
            if clutch_capacity_nm > 0.0 {
                let slip_rad_s = state.crank_rad_s - ratio * turning_rad_s(shaft_batches);
                let wanted_nm = state.clutch_nm + slip_rad_s * per_clutch_gain;
                let step_nm = move_to(&mut state.clutch_nm, bounded(wanted_nm, clutch_capacity_nm));
                state.crank_rad_s -= step_nm * crank_gain;
                for shaft_batch in &mut *shaft_batches {
                    shaft_batch.turn(shaft_batch.drive_share * splat(step_nm * ratio));
                }
                if crank_capacity_nm > 0.0 && state.crank_rad_s * state.crank_friction_nm >= 0.0 {
                    change_rad_s += (step_nm * crank_gain).abs();
                }
            }
            change_rad_s += self.sweep_differentials(shaft_batches, state);
            change_rad_s += shaft_batches.iter_mut().map(ShaftBatch::brake).sum::<f64>();
            if change_rad_s < SETTLED_RAD_S {
                break;
            }
        }

        state.is_clutch_locked = state.clutch_nm.abs() < clutch_capacity_nm;
        let slip_rad_s = state.crank_rad_s - ratio * turning_rad_s(shaft_batches);
        state.clutch_heat_j +=
            (state.clutch_nm * slip_before_rad_s.midpoint(slip_rad_s)).max(0.0) * dt_s;
    }

    #[inline(always)]
    fn start_differentials(
        &mut self,
        shaft_batches: &mut [ShaftBatch],
        state: &mut DrivetrainState,
        output_nm: f64,
    ) {
        for (friction, torque_nm) in self.frictions.iter_mut().zip(&mut state.differentials_nm) {
            let spec = &friction.spec;
            let lock = if state.clutch_nm > 0.0 {
                spec.power_lock
            } else {
                spec.coast_lock
            };
            (friction.target_rad_s, friction.capacity_nm) =
                self.steering.unwrap_or(match spec.kind {
                    DifferentialKind::LimitedSlip => (
                        0.0,
                        spec.preload_nm + lock * output_nm * friction.input_share,
                    ),
                    _ => (0.0, f64::MAX),
                });
            friction.softness = match spec.kind {
                DifferentialKind::Viscous => 0.5 / spec.viscosity_nm_s.max(1e-9),
                _ => 0.0,
            };
            let weights = friction.difference.iter().zip(&*shaft_batches);
            friction.gain = sum(weights
                .map(|(weight, shaft_batch)| weight * weight * shaft_batch.gain)
                .sum());
            *torque_nm = bounded(*torque_nm, friction.capacity_nm);
            friction.turn(shaft_batches, *torque_nm);
        }
    }

    #[inline(always)]
    fn sweep_differentials(
        &mut self,
        shaft_batches: &mut [ShaftBatch],
        state: &mut DrivetrainState,
    ) -> f64 {
        let mut change_rad_s = 0.0;
        for (friction, torque_nm) in self.frictions.iter().zip(&mut state.differentials_nm) {
            let weights = friction.difference.iter().zip(&*shaft_batches);
            let slip_rad_s = sum(weights
                .map(|(weight, shaft_batch)| weight * shaft_batch.speed_rad_s)
                .sum());
            let error_rad_s = slip_rad_s - friction.target_rad_s + friction.softness * *torque_nm;
            let wanted_nm = *torque_nm - error_rad_s / (friction.gain + friction.softness);
            let step_nm = move_to(torque_nm, bounded(wanted_nm, friction.capacity_nm));
            friction.turn(shaft_batches, step_nm);
            change_rad_s += (step_nm * friction.gain).abs();
        }
        change_rad_s
    }
}

impl DifferentialFriction {
    #[inline(always)]
    fn turn(&self, shaft_batches: &mut [ShaftBatch], torque_nm: f64) {
        for (shaft_batch, weight) in shaft_batches.iter_mut().zip(&self.difference) {
            shaft_batch.turn(weight * splat(torque_nm));
        }
    }
}

/// [`Driveline::driven_rad_s`] during the substeps.
#[inline(always)]
pub(crate) fn turning_rad_s(shaft_batches: &[ShaftBatch]) -> f64 {
    let parts_rad_s = shaft_batches
        .iter()
        .map(|shaft_batch| shaft_batch.drive_share * shaft_batch.speed_rad_s);
    sum(parts_rad_s.sum())
}

fn bounded(torque_nm: f64, capacity_nm: f64) -> f64 {
    if torque_nm > capacity_nm {
        capacity_nm
    } else if torque_nm < -capacity_nm {
        -capacity_nm
    } else {
        torque_nm
    }
}

/// Sets `value`, and returns the change.
fn move_to(value: &mut f64, new: f64) -> f64 {
    new - std::mem::replace(value, new)
}
