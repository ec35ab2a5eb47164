//! A tree of massless differentials, flattened into weighted sums of shaft speeds.

use super::DrivetrainSpec;
use crate::layout::WheelLayout;

/// What resists a difference of speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferentialKind {
    /// Nothing.
    Open,
    /// Both outputs turn as one.
    Locked,
    /// Friction: a preload, plus a share of the input torque.
    LimitedSlip,
    /// A torque that grows with the difference.
    Viscous,
}

/// A differential's settings. Its torques are the difference between its two outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DifferentialSpec {
    /// Its kind.
    pub kind: DifferentialKind,
    /// Friction with no input.
    pub preload_nm: f64,
    /// Friction per unit of driving torque.
    pub power_lock: f64,
    /// Friction per unit of engine braking.
    pub coast_lock: f64,
    /// Viscous torque per unit of speed difference.
    pub viscosity_nm_s: f64,
}

impl Default for DifferentialSpec {
    fn default() -> Self {
        Self {
            kind: DifferentialKind::Open,
            preload_nm: 50.0,
            power_lock: 0.35,
            coast_lock: 0.15,
            viscosity_nm_s: 30.0,
        }
    }
}

/// Shafts and their weights. It gives a speed as their sum, and shares a torque among them.
pub(super) type ShaftWeights = Vec<(usize, f64)>;

pub(super) struct Differential {
    pub spec: DifferentialSpec,
    /// Half the difference between the outputs' speeds.
    pub difference: ShaftWeights,
    /// Its share of the gearbox's torque.
    pub input_share: f64,
}

/// A part of the tree, seen from its input.
#[derive(Default)]
pub(super) struct DifferentialTree {
    pub input: ShaftWeights,
    /// The open ones are left out, since they resist nothing.
    pub differentials: Vec<Differential>,
}

impl DifferentialTree {
    pub fn shaft(index: usize) -> Self {
        Self {
            input: vec![(index, 1.0)],
            differentials: Vec::new(),
        }
    }

    /// The tree over the driven wheels, each of which has the shaft of its own number.
    pub fn of_axles(spec: &DrivetrainSpec, corners: &[WheelLayout]) -> Self {
        let axle_count = corners
            .iter()
            .map(|corner| corner.axle + 1)
            .max()
            .unwrap_or(0);
        let end = |is_front: bool, across: &DifferentialSpec| {
            let axles = (0..axle_count).map(|axle| {
                let wheels = corners.iter().enumerate().filter(|(_, corner)| {
                    corner.is_driven && corner.axle == axle && corner.is_front == is_front
                });
                Self::evenly(wheels.map(|(index, _)| Self::shaft(index)), across)
            });
            Self::evenly(axles, &spec.centre)
        };
        end(true, &spec.front).join(end(false, &spec.rear), spec.front_share, &spec.centre)
    }

    pub fn evenly(branches: impl Iterator<Item = Self>, spec: &DifferentialSpec) -> Self {
        let driven = branches.filter(|branch| !branch.input.is_empty());
        driven
            .enumerate()
            .fold(Self::default(), |joined, (count, branch)| {
                joined.join(branch, count as f64 / (count + 1) as f64, spec)
            })
    }

    fn join(self, other: Self, own_share: f64, spec: &DifferentialSpec) -> Self {
        if self.input.is_empty() {
            return other;
        }
        if other.input.is_empty() {
            return self;
        }
        let mut joined = Self::default();
        let mut difference = ShaftWeights::new();
        for (branch, share, half) in [(self, own_share, 0.5), (other, 1.0 - own_share, -0.5)] {
            for (shaft, weight) in branch.input {
                joined.input.push((shaft, weight * share));
                difference.push((shaft, weight * half));
            }
            joined
                .differentials
                .extend(branch.differentials.into_iter().map(|inner| Differential {
                    input_share: inner.input_share * share,
                    ..inner
                }));
        }
        if spec.kind != DifferentialKind::Open {
            joined.differentials.push(Differential {
                spec: *spec,
                difference,
                input_share: 1.0,
            });
        }
        joined
    }
}
