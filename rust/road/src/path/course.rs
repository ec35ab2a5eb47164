//! A skeleton from a length and a bend, by the formula of the Ballex² map editor.

use backroads_base::{InvalidValue, check};
use glam::{DQuat, DVec3, FloatExt};

use crate::settings::{MAX_SIZE_M, MIN_SIZE_M};
use crate::{Ring, ShapeWarning};

/// The most segments that one course may have.
pub const MAX_SEGMENTS: i64 = 256;

const MAX_BEND_DEGREES: f64 = 36_000.0;

/// A path that starts at the origin, runs along +Z and bends evenly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Course {
    /// The sum of the chords, before `end_height_m` and `end_offset_m` shear them.
    pub length_m: f64,
    /// Lifts the end without tilting any ring.
    pub end_height_m: f64,
    /// Moves the end toward +X without turning any ring.
    pub end_offset_m: f64,
    /// The last ring's Euler angles, in Y·X·Z order.
    pub bend_degrees: DVec3,
    /// The number of chords.
    pub segments: i64,
    /// Whether V follows the true distance, and not `length_m`.
    pub precise_uv_length: bool,
}

impl Default for Course {
    fn default() -> Self {
        Self {
            length_m: 4.0,
            end_height_m: 0.0,
            end_offset_m: 0.0,
            bend_degrees: DVec3::ZERO,
            segments: 1,
            precise_uv_length: false,
        }
    }
}

impl Course {
    /// Names the first setting that cannot be used.
    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        check::within("length", self.length_m, MIN_SIZE_M..=MAX_SIZE_M)?;
        check::within("end_height", self.end_height_m, -MAX_SIZE_M..=MAX_SIZE_M)?;
        check::within("end_offset", self.end_offset_m, -MAX_SIZE_M..=MAX_SIZE_M)?;
        check::within("segments", self.segments as f64, 1.0..=MAX_SEGMENTS as f64)?;
        for angle_degrees in self.bend_degrees.to_array() {
            let range = -MAX_BEND_DEGREES..=MAX_BEND_DEGREES;
            check::within("bend_degrees", angle_degrees, range)?;
        }
        Ok(())
    }

    /// One ring more than there are segments. Their scale blends between `end_scales`.
    pub(crate) fn rings(&self, end_scales: [f64; 2]) -> Vec<Ring> {
        let count = self.segments as f64;
        let chord_m = self.length_m / count;
        let shear_m = DVec3::new(self.end_offset_m, self.end_height_m, 0.0) / count;
        let (mut position_m, mut v) = (DVec3::ZERO, 0.0);
        let rings = (0..=self.segments).map(|index| {
            let progress = index as f64 / count;
            if index > 0 {
                let heading = self.rotation_at(progress - 0.5 / count);
                let step_m = heading * DVec3::Z * chord_m + shear_m;
                position_m += step_m;
                v += if self.precise_uv_length {
                    step_m.length()
                } else {
                    chord_m
                };
            }
            Ring {
                position_m,
                rotation: self.rotation_at(progress),
                scale: end_scales[0].lerp(end_scales[1], progress),
                progress,
                is_bridge: false,
                insets: Default::default(),
                v,
            }
        });
        rings.collect()
    }

    /// Settings that the formula follows, but that seldom give what was meant.
    pub(crate) fn warning(&self) -> Option<ShapeWarning> {
        let is_mixed = self.bend_degrees.y != 0.0 || self.end_height_m != 0.0;
        (self.bend_degrees.x != 0.0 && is_mixed).then_some(ShapeWarning::MixedBend)
    }

    /// Turns about Y, then X, then Z. Most courses bend about one axis, and need one sine.
    fn rotation_at(&self, progress: f64) -> DQuat {
        let turns = [
            (self.bend_degrees.y, DVec3::Y),
            (self.bend_degrees.x, DVec3::X),
            (self.bend_degrees.z, DVec3::Z),
        ];
        let mut rotation = DQuat::IDENTITY;
        for (angle_degrees, axis) in turns {
            if angle_degrees != 0.0 {
                rotation *= DQuat::from_axis_angle(axis, (angle_degrees * progress).to_radians());
            }
        }
        rotation
    }
}
