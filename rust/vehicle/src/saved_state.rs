//! A vehicle, its chassis and its engine as one list of numbers, for a saved game, a replay or a
//! rollback.
//!
//! Format 2 is the position, the number 2, a body after its length, and the body's [`last_bits`].
//! The body is the rest of the chassis, the controls, the source's ignition, and four lists, each
//! after its length: the hubs' places, the lost wheels, the vehicle's own state and the source's.
//!
//! Release 0.1 wrote the position, the rest of the chassis and the controls, and the vehicle's own
//! state. Its fourth number is part of a rotation, so it cannot be taken for a format's.

use std::cmp::Ordering;

use backroads_base::{CrankDemand, SavedSource, Spatial};
use glam::{DAffine3, DMat3, DVec3};

use crate::lost_wheels::SAME_PLACE_M;
use crate::simd::{LANE_COUNT, LaneAccess};
use crate::state::{SaveFormat, VehicleState, check_range};
use crate::{ChassisState, LostWheel, StateError, Vehicle, VehicleControls, WheelSpec, last_bits};

const FORMAT_NUMBER: f64 = 2.0;
/// The basis, both velocities and the controls.
const HEADER_LENGTH: usize = 21;
/// Far beyond any position or speed, and far within a 32-bit float.
const LARGEST: f64 = 1e12;

/// Everything that changes as a vehicle drives.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedState {
    /// The chassis's true position, and its rotation.
    pub pose: DAffine3,
    /// The chassis's velocities.
    pub velocity: Spatial,
    /// What the driver was doing.
    pub controls: VehicleControls,
    /// The engine or motor that drove it.
    pub source: SavedSource,
    /// Where each wheel of `state` rests. Release 0.1 did not say.
    hubs_m: Vec<DVec3>,
    lost_wheels: Vec<LostWheel>,
    state: VehicleState,
}

impl SavedState {
    /// The state of `vehicle` now. With no `source`, its own motor drives it.
    pub fn new(
        vehicle: &Vehicle,
        (pose, velocity): (DAffine3, Spatial),
        controls: VehicleControls,
        source: Option<SavedSource>,
    ) -> Self {
        let source = source.unwrap_or_default();
        Self {
            pose,
            velocity,
            controls,
            source: SavedSource {
                ignition: source.ignition.or(Some(controls.ignition)),
                speed_rad_s: vehicle.crank_rad_s(),
                numbers: source.numbers,
            },
            hubs_m: (vehicle.spec.wheels.iter().map(|wheel| wheel.position_m)).collect(),
            lost_wheels: vehicle.spec.lost_wheels.clone(),
            state: vehicle.state.clone(),
        }
    }

    /// The state in the newest format. The position comes first.
    pub fn to_numbers(&self) -> Vec<f64> {
        let VehicleControls {
            throttle,
            brake,
            handbrake,
            steering,
            clutch,
            ignition,
        } = self.controls;
        let header = [
            &self.pose.matrix3.to_cols_array()[..],
            &self.velocity.linear.to_array(),
            &self.velocity.angular.to_array(),
            &[throttle, brake, handbrake, steering, clutch],
            &[ignition, self.source.ignition.unwrap_or(ignition)].map(f64::from),
        ];
        let mut body = header.concat();
        for list in [
            &self.hubs_m.iter().flat_map(DVec3::to_array).collect(),
            &LostWheel::to_numbers(&self.lost_wheels),
            &self.state.to_numbers(),
            &self.source.numbers,
        ] {
            body.push(list.len() as f64);
            body.extend(list);
        }
        let DVec3 { x, y, z } = self.pose.translation;
        let start = [x, y, z, FORMAT_NUMBER, body.len() as f64];
        [&start[..], &body, &last_bits::of(&body)].concat()
    }

    /// Reads a state in any release's format, and checks that it fits `vehicle`.
    pub fn read(mut numbers: &[f64], vehicle: &Vehicle) -> Result<Self, StateError> {
        let rest = &mut numbers;
        let position_m = DVec3::from_array(take(rest)?);
        let (format, body) = match *rest.first().ok_or(StateError::TooShort)? {
            FORMAT_NUMBER => (SaveFormat::V0_2, read_body(&rest[1..])?),
            number if number.abs() < 1.5 => (SaveFormat::V0_1, rest.to_vec()),
            number => return Err(StateError::UnknownFormat(number)),
        };
        let rest = &mut &body[..];
        let (pose, velocity, controls) = read_header(position_m, &take(rest)?)?;
        let (mut source, mut hubs_m) = (SavedSource::default(), Vec::new());
        let (lost_wheels, own) = match format {
            SaveFormat::V0_1 => (vehicle.spec.lost_wheels.clone(), *rest),
            SaveFormat::V0_2 => {
                check_range(rest)?;
                source.ignition = Some(take(rest)? != [0.0]);
                let hubs = take_list(rest)?.as_chunks().0;
                hubs_m.extend(hubs.iter().copied().map(DVec3::from_array));
                let lists = (LostWheel::read(take_list(rest)?)?, take_list(rest)?);
                source.numbers = take_list(rest)?.to_vec();
                rest.is_empty()
                    .then_some(lists)
                    .ok_or(StateError::TooLong)?
            }
        };
        let other_losses = vehicle.spec_with_lost_wheels(&lost_wheels);
        let is_present = |lost: &LostWheel| lost.is_among(&vehicle.spec.wheels);
        if other_losses.is_some() && lost_wheels.iter().any(is_present) {
            return Err(StateError::LostWheel);
        }
        // The lost wheels decide the others' roles, and so which differentials there are.
        let mut state = match other_losses {
            Some(spec) => Vehicle::new(spec).state,
            None => vehicle.state.clone(),
        };
        state.read_numbers_in(format, own)?;
        source.speed_rad_s = state.drivetrain.crank_rad_s;
        Ok(Self {
            pose,
            velocity,
            controls,
            source,
            hubs_m,
            lost_wheels,
            state,
        })
    }

    /// Gives `vehicle`, for which this was read, its part. Returns whether that changed which wheels
    /// it has lost.
    pub fn restore(&self, vehicle: &mut Vehicle) -> Result<bool, StateError> {
        let spec = vehicle.spec_with_lost_wheels(&self.lost_wheels);
        let has_other_losses = spec.is_some();
        if let Some(spec) = spec {
            vehicle.reconfigure(spec, Some);
        }
        vehicle.restore(&self.state.to_numbers(), &self.controls)?;
        if let Some(order) = self.other_order(&vehicle.spec.wheels) {
            let wheels = order.into_iter().map(|index| self.state.wheels[index]);
            vehicle.state.wheels = wheels.collect();
            vehicle.forget_forces();
            vehicle.turn_shafts_with_wheels();
        }
        Ok(has_other_losses)
    }

    /// The saved number of each of `wheels`, if they are the saved ones in another order. A wheel
    /// that is put back usually comes last.
    fn other_order(&self, wheels: &[WheelSpec]) -> Option<Vec<usize>> {
        let is_at =
            |wheel: &WheelSpec, hub_m: &DVec3| wheel.position_m.distance(*hub_m) < SAME_PLACE_M;
        let mut pairs = wheels.iter().zip(&self.hubs_m);
        if self.hubs_m.len() != wheels.len() || pairs.all(|(wheel, hub_m)| is_at(wheel, hub_m)) {
            return None;
        }
        let saved_number = |wheel| self.hubs_m.iter().position(|hub_m| is_at(wheel, hub_m));
        wheels.iter().map(saved_number).collect()
    }
}

impl Vehicle {
    /// [`Self::follow`] for a puppet that has just been restored. It keeps the wheels, gear and revs
    /// that were recorded, where that would guess them.
    pub fn follow_recording(
        &mut self,
        body: &ChassisState,
        controls: &VehicleControls,
        dt_s: f64,
    ) -> CrankDemand {
        let recorded = self.state.clone();
        let demand = self.follow(body, controls, dt_s);
        self.state = recorded;
        for (index, wheel) in self.state.wheels.iter().enumerate() {
            let turned_rad = &mut self.wheel_plans[index / LANE_COUNT].turned_rad;
            turned_rad.set_lane(index, wheel.spin_rad_s * dt_s);
        }
        demand
    }
}

fn take<const COUNT: usize>(rest: &mut &[f64]) -> Result<[f64; COUNT], StateError> {
    let (taken, left) = rest.split_first_chunk().ok_or(StateError::TooShort)?;
    *rest = left;
    Ok(*taken)
}

fn take_list<'a>(rest: &mut &'a [f64]) -> Result<&'a [f64], StateError> {
    let [length] = take(rest)?;
    if length != (length as usize) as f64 {
        return Err(StateError::OutOfRange);
    }
    rest.split_off(..length as usize)
        .ok_or(StateError::TooShort)
}

fn read_body(mut rest: &[f64]) -> Result<Vec<f64>, StateError> {
    let body = take_list(&mut rest)?;
    match rest.len().cmp(&last_bits::length_for(body.len())) {
        Ordering::Less => Err(StateError::TooShort),
        Ordering::Equal => check_range(rest).map(|()| last_bits::mend(body, rest)),
        Ordering::Greater => Err(StateError::TooLong),
    }
}

fn read_header(
    position_m: DVec3,
    header: &[f64; HEADER_LENGTH],
) -> Result<(DAffine3, Spatial, VehicleControls), StateError> {
    let basis = DMat3::from_cols_slice(&header[..9]);
    let is_rotation =
        (basis * basis.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01) && basis.determinant() > 0.0;
    let mut numbers = position_m.to_array().into_iter().chain(*header);
    if !is_rotation || !numbers.all(|number| number.abs() < LARGEST) {
        return Err(StateError::Chassis);
    }
    let velocity = Spatial {
        linear: DVec3::from_slice(&header[9..]),
        angular: DVec3::from_slice(&header[12..]),
    };
    let pedal = |index: usize| header[index].clamp(0.0, 1.0);
    let controls = VehicleControls {
        throttle: pedal(15),
        brake: pedal(16),
        handbrake: pedal(17),
        steering: header[18].clamp(-1.0, 1.0),
        clutch: pedal(19),
        ignition: header[20] != 0.0,
    };
    let pose = DAffine3::from_mat3_translation(basis, position_m);
    Ok((pose, velocity, controls))
}
