//! Wheels that a vehicle has lost. Their places still count, so the others keep their roles.

use glam::DVec3;

use crate::layout::VehicleLayout;
use crate::state::StateError;
use crate::vehicle::{Vehicle, VehicleSpec};
use crate::wheel::{WheelRole, WheelSpec};

const NUMBER_COUNT: usize = 6;
/// Laying out an axle takes time by the square of its wheels.
const MOST_LOST_WHEELS: usize = 1024;
const FURTHEST_M: f64 = 1e6;
/// Closer than this, two hubs are the same one.
pub(crate) const SAME_PLACE_M: f64 = 1e-3;

/// The place that a lost wheel has left empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LostWheel {
    position_m: DVec3,
    radius_m: f64,
    /// Zero if it did not steer.
    steering_ratio: f64,
    /// Whether the other springs are still sized as if it carried its share.
    has_share: bool,
}

impl LostWheel {
    /// The wheels as a flat list, to store.
    pub fn to_numbers(wheels: &[Self]) -> Vec<f64> {
        let numbers = |wheel: &Self| {
            let DVec3 { x, y, z } = wheel.position_m;
            [
                x,
                y,
                z,
                wheel.radius_m,
                wheel.steering_ratio,
                wheel.has_share.into(),
            ]
        };
        wheels.iter().flat_map(numbers).collect()
    }

    /// Reads [`Self::to_numbers`].
    pub fn read(numbers: &[f64]) -> Result<Vec<Self>, StateError> {
        let (wheels, rest) = numbers.as_chunks::<NUMBER_COUNT>();
        let read = |&[x, y, z, radius_m, steering_ratio, has_share]: &[f64; NUMBER_COUNT]| {
            let is_sound = [x, y, z].iter().all(|along_m| along_m.abs() <= FURTHEST_M)
                && (0.01..=50.0).contains(&radius_m)
                && steering_ratio.abs() <= 2.0;
            is_sound.then_some(Self {
                position_m: DVec3::new(x, y, z),
                radius_m,
                steering_ratio,
                has_share: has_share != 0.0,
            })
        };
        let wheels: Option<Vec<_>> = wheels.iter().map(read).collect();
        wheels
            .filter(|wheels| rest.is_empty() && wheels.len() <= MOST_LOST_WHEELS)
            .ok_or(StateError::OutOfRange)
    }

    /// Has the other springs take its share of the weight, the next time that they are sized.
    pub fn give_up_share(&mut self) {
        self.has_share = false;
    }

    /// Whether one of `wheels` is exactly in its place.
    pub fn is_among(&self, wheels: &[WheelSpec]) -> bool {
        (wheels.iter()).any(|wheel| wheel.position_m.distance(self.position_m) < SAME_PLACE_M)
    }

    /// A text format may have rounded one of them.
    fn is_like(&self, other: &Self) -> bool {
        self.position_m.distance(other.position_m) < SAME_PLACE_M
            && self.has_share == other.has_share
    }

    fn to_spec(self) -> WheelSpec {
        WheelSpec {
            position_m: self.position_m,
            radius_m: self.radius_m,
            steering: WheelRole::On,
            steering_ratio: self.steering_ratio,
            ..WheelSpec::default()
        }
    }
}

impl VehicleSpec {
    /// Builds a spec that has lost some wheels. `build` gets the wheels that its mass is guessed
    /// from, which may end with lost ones.
    pub fn with_lost_wheels(
        mut wheels: Vec<WheelSpec>,
        lost_wheels: Vec<LostWheel>,
        build: impl FnOnce(Vec<WheelSpec>) -> Self,
    ) -> Self {
        let count = wheels.len();
        wheels.extend(sharing_weight(&lost_wheels));
        let mut spec = build(wheels);
        spec.wheels.truncate(count);
        spec.lost_wheels = lost_wheels;
        spec
    }
}

fn sharing_weight(lost_wheels: &[LostWheel]) -> impl Iterator<Item = WheelSpec> {
    let sharing = lost_wheels.iter().filter(|lost| lost.has_share);
    sharing.map(|lost| lost.to_spec())
}

impl Vehicle {
    /// The places that are empty once its wheels are `wheels`, which had the `former` numbers. A
    /// wheel that is gone leaves its place empty only if `counts_losses`.
    ///
    /// A new wheel fills the nearest place within a radius of it. A new wheel anywhere else makes
    /// this another vehicle, which has lost nothing.
    pub fn lost_wheels_with(
        &self,
        wheels: &[WheelSpec],
        former: &[Option<usize>],
        counts_losses: bool,
    ) -> Vec<LostWheel> {
        let gone = (self.spec.wheels.iter().enumerate())
            .filter(|&(index, wheel)| {
                counts_losses
                    && !former.contains(&Some(index))
                    && wheel.position_m.abs().max_element() <= FURTHEST_M
            })
            .map(|(index, wheel)| LostWheel {
                position_m: wheel.position_m,
                radius_m: wheel.radius_m,
                steering_ratio: self.layout.corners[index].steering_ratio,
                has_share: true,
            });
        let known = self.spec.lost_wheels.iter().copied();
        let mut lost: Vec<_> = known.chain(gone).take(MOST_LOST_WHEELS).collect();
        for (wheel, _) in wheels
            .iter()
            .zip(former)
            .filter(|(_, former)| former.is_none())
        {
            let distance_m = |index: usize| lost[index].position_m.distance(wheel.position_m);
            let nearest = (0..lost.len())
                .filter(|&index| distance_m(index) <= lost[index].radius_m)
                .min_by(|&a, &b| distance_m(a).total_cmp(&distance_m(b)));
            let Some(index) = nearest else {
                return Vec::new();
            };
            lost.remove(index);
        }
        lost
    }

    /// Its settings with these lost wheels, unless they are the ones that it has.
    pub(crate) fn spec_with_lost_wheels(&self, lost_wheels: &[LostWheel]) -> Option<VehicleSpec> {
        let own = &self.spec.lost_wheels;
        let is_same = own.len() == lost_wheels.len()
            && own.iter().zip(lost_wheels).all(|(a, b)| a.is_like(b));
        (!is_same).then(|| VehicleSpec {
            lost_wheels: lost_wheels.to_vec(),
            ..self.spec.clone()
        })
    }
}

impl VehicleLayout {
    /// That of the whole vehicle, less the corners of the lost wheels.
    pub fn with_lost_wheels(spec: &VehicleSpec) -> Self {
        let count = spec.wheels.len();
        let mut whole = spec.clone();
        let lost_wheels = std::mem::take(&mut whole.lost_wheels);
        whole.wheels.extend(sharing_weight(&lost_wheels));
        let bearing = Self::new(&whole);
        whole.wheels.truncate(count);
        for (wheel, corner) in whole.wheels.iter_mut().zip(bearing.corners) {
            wheel.carried_kg = Some(corner.carried_kg);
        }

        whole
            .wheels
            .extend(lost_wheels.into_iter().map(LostWheel::to_spec));
        // An anti-roll bar with a loose end holds nothing.
        for (index, corner) in Self::new(&whole).corners.iter().enumerate() {
            if index >= count || corner.partner >= count {
                whole.wheels[index].suspension.anti_roll_n_per_m = 0.0;
            }
        }
        let mut layout = Self::new(&whole);
        layout.corners.truncate(count);
        for (index, corner) in layout.corners.iter_mut().enumerate() {
            if corner.partner >= count {
                corner.partner = index;
            }
        }
        layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drivetrain::{DifferentialKind, DriveLayout};
    use crate::layout::WheelLayout;
    use crate::{SavedState, VehicleControls};

    fn whole_vehicle(axle_count: usize, layout: DriveLayout) -> Vehicle {
        let wheel = |index: usize| {
            let mut wheel = WheelSpec {
                position_m: DVec3::new([-0.8, 0.8][index % 2], 0.33, 1.7 * (index / 2) as f64),
                ..WheelSpec::default()
            };
            wheel.suspension.camber_rad = -0.02;
            wheel
        };
        let mut spec = VehicleSpec::new(1500.0, (0..2 * axle_count).map(wheel).collect());
        spec.drivetrain.layout = layout;
        spec.drivetrain.rear.kind = DifferentialKind::LimitedSlip;
        Vehicle::new(spec)
    }

    /// Rebuilds `vehicle` as its node does, with the wheels that had the `former` numbers.
    fn rebuild(vehicle: &mut Vehicle, wheels: Vec<WheelSpec>, former: &[Option<usize>]) {
        let lost_wheels = vehicle.lost_wheels_with(&wheels, former, true);
        let spec = VehicleSpec::with_lost_wheels(wheels, lost_wheels, |wheels| VehicleSpec {
            drivetrain: vehicle.spec.drivetrain.clone(),
            ..VehicleSpec::new(1500.0, wheels)
        });
        vehicle.reconfigure(spec, |index| former[index]);
    }

    fn assert_same_roles(a: &WheelLayout, b: &WheelLayout) {
        let roles = |it: &WheelLayout| {
            (
                it.side,
                it.axle,
                it.is_front,
                it.is_driven,
                it.steering_ratio,
            )
        };
        assert_eq!(roles(a), roles(b));
        let sizes = |it: &WheelLayout| {
            [
                it.left_m,
                it.carried_kg,
                it.brake_nm,
                it.handbrake_nm,
                it.inertia_kg_m2,
                it.lean_rad,
            ]
        };
        for (a, b) in sizes(a).into_iter().zip(sizes(b)) {
            assert!((a - b).abs() <= 1e-9 * b.abs(), "{a} is not {b}");
        }
    }

    #[test]
    fn whichever_wheels_are_lost_the_others_keep_their_roles_through_a_save_and_a_repair() {
        let layouts = [DriveLayout::Front, DriveLayout::Rear, DriveLayout::All];
        for (axle_count, layout) in (2..=4).flat_map(|count| layouts.map(|it| (count, it))) {
            let whole = whole_vehicle(axle_count, layout);
            let (all, corners) = (&whole.spec.wheels, &whole.layout.corners);
            for mask in 0..1 << all.len() {
                let (kept, gone): (Vec<_>, Vec<_>) =
                    (0..all.len()).partition(|at| mask >> at & 1 == 1);
                let pick = |indices: &[usize]| indices.iter().map(|&at| all[at].clone()).collect();
                let mut damaged = whole_vehicle(axle_count, layout);
                let former: Vec<_> = kept.iter().copied().map(Some).collect();
                rebuild(&mut damaged, pick(&kept), &former);
                let same: Vec<_> = (0..kept.len()).map(Some).collect();
                rebuild(&mut damaged, pick(&kept), &same);

                let mut loaded = Vehicle::new(VehicleSpec {
                    lost_wheels: Vec::new(),
                    ..damaged.spec.clone()
                });
                let numbers = SavedState::new(
                    &damaged,
                    Default::default(),
                    VehicleControls::default(),
                    None,
                );
                let saved = SavedState::read(&numbers.to_numbers(), &loaded).unwrap();
                assert_eq!(saved.restore(&mut loaded), Ok(!gone.is_empty()));
                for vehicle in [&damaged, &loaded] {
                    let base_m = vehicle.layout.steering_base_m;
                    assert!((base_m - whole.layout.steering_base_m).abs() < 1e-9);
                    for (index, corner) in vehicle.layout.corners.iter().enumerate() {
                        let was = &corners[kept[index]];
                        assert_same_roles(corner, was);
                        let partner = kept.iter().position(|&at| at == was.partner);
                        assert_eq!(corner.partner, partner.unwrap_or(index));
                    }
                }

                let mut order = kept;
                for back in gone {
                    let former: Vec<_> = (0..order.len()).map(Some).chain([None]).collect();
                    order.push(back);
                    rebuild(&mut damaged, pick(&order), &former);
                    for (corner, &at) in damaged.layout.corners.iter().zip(&order) {
                        assert_same_roles(corner, &corners[at]);
                    }
                }
                assert_eq!(damaged.spec.lost_wheels, []);
            }
        }
    }
}
