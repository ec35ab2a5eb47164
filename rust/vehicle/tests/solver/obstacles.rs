//! Convex solids for rays to meet, and the obstacles that are made of them.

use std::f64::consts::{PI, TAU};

use backroads_vehicle::RayHit;
use glam::{DQuat, DVec3};
use proptest::prelude::*;

/// All that is behind some planes: each a normal, and its distance from zero.
#[derive(Clone, Debug)]
pub struct Solid(Vec<(DVec3, f64)>);

impl Solid {
    pub fn floor(height_m: f64) -> Self {
        Self(vec![(DVec3::Y, height_m)])
    }

    /// Endless along X, with this outline of (distance ahead, height), listed from near to far.
    /// Its ends go straight down.
    pub fn prism(outline_m: &[(f64, f64)]) -> Self {
        let point_m = |(ahead_m, height_m): (f64, f64)| DVec3::new(0.0, height_m, -ahead_m);
        let (near_m, far_m) = (outline_m[0].0, outline_m[outline_m.len() - 1].0);
        let mut planes = vec![(DVec3::Z, -near_m), (DVec3::NEG_Z, far_m)];
        for pair in outline_m.windows(2) {
            let normal = DVec3::X
                .cross(point_m(pair[1]) - point_m(pair[0]))
                .normalize();
            planes.push((normal, normal.dot(point_m(pair[0]))));
        }
        Self(planes)
    }

    pub fn slab(near_m: f64, far_m: f64, height_m: f64) -> Self {
        Self::prism(&[(near_m, height_m), (far_m, height_m)])
    }

    /// Turned about the vertical through zero, and then moved.
    pub fn placed(mut self, yaw_rad: f64, offset_m: DVec3) -> Self {
        for (normal, distance_m) in &mut self.0 {
            *normal = DQuat::from_rotation_y(yaw_rad) * *normal;
            *distance_m += normal.dot(offset_m);
        }
        self
    }

    /// How far along a ray it is entered, and by which face. A ray from inside meets nothing.
    fn entry(&self, from_m: DVec3, along_m: DVec3) -> Option<(f64, DVec3)> {
        let (mut entry, mut exit) = ((f64::MIN, DVec3::ZERO), 1f64);
        for &(normal, distance_m) in &self.0 {
            let (outside_m, closing_m) = (normal.dot(from_m) - distance_m, -normal.dot(along_m));
            if closing_m > 0.0 && outside_m / closing_m > entry.0 {
                entry = (outside_m / closing_m, normal);
            } else if closing_m <= 0.0 && outside_m > 0.0 {
                return None;
            } else if closing_m < 0.0 {
                exit = exit.min(outside_m / closing_m);
            }
        }
        (0.0..=exit).contains(&entry.0).then_some(entry)
    }
}

pub fn cast(solids: &[Solid], from_m: DVec3, along_m: DVec3) -> Option<RayHit> {
    let entries = solids
        .iter()
        .filter_map(|solid| solid.entry(from_m, along_m));
    let (share, normal) = entries.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(RayHit {
        point_m: from_m + along_m * share,
        normal,
        collider: 0,
    })
}

/// Its place across the road and along it, and the turn and tilt of each face.
type Stone = (f64, f64, Vec<(f64, f64)>);

#[derive(Clone, Debug)]
pub enum Obstacle {
    Kerb,
    /// A kerb whose face leans back by this much for each metre of height.
    Bevel(f64),
    /// An arc that is this many times as long as it is high. 2 is half a log.
    Hump(f64),
    /// A bar of square section.
    Bar,
    /// Eight steps up, with treads of this many metres.
    Stairs(f64),
    /// A trench of this many metres.
    Pothole(f64),
    Stones(Vec<Stone>),
}

impl Obstacle {
    pub fn any() -> impl Strategy<Value = Self> {
        let faces = prop::collection::vec((-0.6..0.6, 0.1..1.5), 6);
        let stones = prop::collection::vec((-1.2..1.2, 0.0..8.0, faces), 25);
        prop_oneof![
            Just(Self::Kerb),
            (0.1..3.0).prop_map(Self::Bevel),
            prop_oneof![Just(2.0), 2.0..12.0].prop_map(Self::Hump),
            Just(Self::Bar),
            (0.25..0.6).prop_map(Self::Stairs),
            (0.2..2.0).prop_map(Self::Pothole),
            stones.prop_map(Self::Stones),
        ]
    }

    /// With its ground. It starts at zero and lies towards −Z.
    pub fn solids(&self, height_m: f64) -> Vec<Solid> {
        const FAR_M: f64 = 1e4;
        let mut solids = match self {
            Self::Kerb => vec![Solid::slab(0.0, FAR_M, height_m)],
            Self::Bevel(run) => {
                let outline_m = [(0.0, 0.0), (run * height_m, height_m), (FAR_M, height_m)];
                vec![Solid::prism(&outline_m)]
            }
            Self::Hump(length) => {
                let point_m = |index: i32| {
                    let (sin, cos) = (f64::from(index) * PI / 11.0).sin_cos();
                    (0.5 * length * height_m * (1.0 - cos), height_m * sin)
                };
                vec![Solid::prism(&(0..=11).map(point_m).collect::<Vec<_>>())]
            }
            Self::Bar => vec![Solid::slab(0.0, height_m, height_m)],
            Self::Stairs(tread_m) => (0..8)
                .map(f64::from)
                .map(|step| Solid::slab(step * tread_m, FAR_M, (step + 1.0) * height_m))
                .collect(),
            Self::Pothole(length_m) => {
                let sides = [(-FAR_M, 0.0), (*length_m, FAR_M)];
                let sides = sides.map(|(near_m, far_m)| Solid::slab(near_m, far_m, 0.0));
                return [&sides[..], &[Solid::floor(-height_m)]].concat();
            }
            Self::Stones(stones) => {
                let stone = |(across_m, ahead_m, faces): &Stone| {
                    let mut planes = vec![(DVec3::Y, height_m)];
                    for (index, (turn_rad, tilt_rad)) in faces.iter().enumerate() {
                        let yaw = DQuat::from_rotation_y(index as f64 * TAU / 6.0 + turn_rad * 0.5);
                        let normal = yaw * DQuat::from_rotation_x(*tilt_rad) * DVec3::Y;
                        planes.push((normal, height_m * (0.3 * normal.y + tilt_rad.sin())));
                    }
                    Solid(planes).placed(0.0, DVec3::new(*across_m, 0.0, -ahead_m - 1.0))
                };
                stones.iter().map(stone).collect()
            }
        };
        solids.push(Solid::floor(0.0));
        solids
    }
}
