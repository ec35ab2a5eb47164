//! SIMD types that hold four wheels at a time.
//!
//! The substeps are chains of divisions and square roots, which take as long for four 32-bit lanes
//! as for one number.

use std::ops::{Add, Mul, Sub};

use backroads_base::Spatial;
use glam::{BVec4A, DVec2, DVec3, Mat4, Vec4, Vec4Swizzles};

/// How many wheels are stepped together.
pub(crate) const LANE_COUNT: usize = 4;

/// One number for each of four wheels.
pub(crate) type F32x4 = Vec4;

pub(crate) fn splat(value: f64) -> F32x4 {
    F32x4::splat(value as f32)
}

pub(crate) fn sqrt(value: F32x4) -> F32x4 {
    value.map(f32::sqrt)
}

/// Left and right add first, so that a symmetric car stays so.
#[inline(always)]
pub(crate) fn sum(value: F32x4) -> f64 {
    let pairs = value + value.yxwz();
    (pairs + pairs.zwxy()).x.into()
}

/// `value` where `mask` is set, and zero elsewhere.
pub(crate) fn only(mask: BVec4A, value: F32x4) -> F32x4 {
    F32x4::select(mask, value, F32x4::ZERO)
}

/// Reads and writes one wheel's share of a value.
pub(crate) trait LaneAccess {
    type One;
    fn lane(&self, lane: usize) -> Self::One;
    fn set_lane(&mut self, lane: usize, value: Self::One);
}

impl LaneAccess for F32x4 {
    type One = f64;

    fn lane(&self, lane: usize) -> f64 {
        self.as_ref()[lane % LANE_COUNT].into()
    }

    fn set_lane(&mut self, lane: usize, value: f64) {
        self.as_mut()[lane % LANE_COUNT] = value as f32;
    }
}

/// A lengthwise (x) and a sideways (y) number for each wheel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vec2x4 {
    pub x: F32x4,
    pub y: F32x4,
}

impl Vec2x4 {
    pub fn map(self, change: impl Fn(F32x4) -> F32x4) -> Self {
        Self {
            x: change(self.x),
            y: change(self.y),
        }
    }

    pub fn dot(self, other: Self) -> F32x4 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> F32x4 {
        sqrt(self.dot(self))
    }

    /// Turned to the left by a small angle.
    pub fn turned(self, angle_rad: F32x4) -> Self {
        Self {
            x: self.x - self.y * angle_rad,
            y: self.y + self.x * angle_rad,
        }
    }
}

macro_rules! pair_operators {
    ($($operator:ident $method:ident),+) => {$(
        impl $operator for Vec2x4 {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y) }
            }
        }

        impl $operator<F32x4> for Vec2x4 {
            type Output = Self;
            fn $method(self, other: F32x4) -> Self {
                self.map(|part| part.$method(other))
            }
        }
    )+};
}
pair_operators!(Add add, Sub sub, Mul mul);

impl LaneAccess for Vec2x4 {
    type One = DVec2;

    fn lane(&self, lane: usize) -> DVec2 {
        DVec2::new(self.x.lane(lane), self.y.lane(lane))
    }

    fn set_lane(&mut self, lane: usize, value: DVec2) {
        self.x.set_lane(lane, value.x);
        self.y.set_lane(lane, value.y);
    }
}

/// A vector in the scene for each wheel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Vec3x4(pub [F32x4; 3]);

impl Vec3x4 {
    pub fn splat(value: DVec3) -> Self {
        Self([splat(value.x), splat(value.y), splat(value.z)])
    }

    pub fn dot(&self, other: &Self) -> F32x4 {
        let (a, b) = (&self.0, &other.0);
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    pub fn cross(&self, other: &Self) -> Self {
        let (a, b) = (&self.0, &other.0);
        Self([
            a[1] * b[2] - a[2] * b[1],
            a[2] * b[0] - a[0] * b[2],
            a[0] * b[1] - a[1] * b[0],
        ])
    }

    /// The sum over the wheels, in the order of [`sum`].
    pub fn total(&self) -> DVec3 {
        let [x, y, z] = self.0;
        let wheels = Mat4::from_cols(x, y, z, z).transpose();
        let total = (wheels.x_axis + wheels.y_axis) + (wheels.z_axis + wheels.w_axis);
        total.truncate().as_dvec3()
    }
}

impl Add for Vec3x4 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Mul<F32x4> for Vec3x4 {
    type Output = Self;
    fn mul(self, factor: F32x4) -> Self {
        let [x, y, z] = self.0;
        Self([x * factor, y * factor, z * factor])
    }
}

impl LaneAccess for Vec3x4 {
    type One = DVec3;

    fn lane(&self, lane: usize) -> DVec3 {
        let [x, y, z] = &self.0;
        DVec3::new(x.lane(lane), y.lane(lane), z.lane(lane))
    }

    fn set_lane(&mut self, lane: usize, value: DVec3) {
        for (part, value) in self.0.iter_mut().zip(value.to_array()) {
            part.set_lane(lane, value);
        }
    }
}

/// The velocity of the chassis at `arms_m` from its centre of mass.
pub(crate) fn velocities_at(velocity: &Spatial, arms_m: &Vec3x4) -> Vec3x4 {
    Vec3x4::splat(velocity.linear) + Vec3x4::splat(velocity.angular).cross(arms_m)
}
