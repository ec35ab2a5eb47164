//! The plane of one cross-section, and distances along a row of them.

use glam::{DAffine3, DQuat, DVec2, DVec3, FloatExt};

/// The plane that holds one cross-section: the XY plane of a pose that faces along +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// Where the section's origin lies.
    pub position_m: DVec3,
    /// How the section is turned.
    pub rotation: DQuat,
    /// A slab's width in metres, or a factor on any other section.
    pub scale: f64,
    /// From 0 to 1 along the road. Sections blend to their end values by it.
    pub progress: f64,
    /// The texture coordinate along a course. Between way points, each piece counts its own.
    pub v: f64,
    /// Whether the segment that leaves it is part of a bridge.
    pub is_bridge: bool,
    /// What the verge gives up on the -X side and on the +X side. Nothing in a path's own rings.
    pub insets: [Inset; 2],
}

/// How a road's verge gives way on the inside of a tight bend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inset {
    /// How much narrower it is.
    pub loss_m: f32,
    /// 1 where its kerb and guard rail have no room, and are sunk into the road.
    pub sunk_share: f32,
}

impl Ring {
    /// The ring as a transform.
    pub fn pose(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.position_m)
    }

    /// Where a point of the section lies.
    pub fn place_m(&self, point_m: DVec2) -> DVec3 {
        self.position_m + self.rotation * point_m.extend(0.0)
    }

    /// The way that the ring faces.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::Z
    }

    /// The ring `share` of the way along the straight segment to `next`.
    pub(crate) fn toward(&self, next: &Self, share: f64) -> Self {
        Self {
            position_m: self.position_m.lerp(next.position_m, share),
            rotation: self.rotation.slerp(next.rotation, share),
            scale: self.scale.lerp(next.scale, share),
            progress: self.progress.lerp(next.progress, share),
            v: self.v.lerp(next.v, share),
            is_bridge: self.is_bridge,
            insets: [0, 1].map(|side| {
                let (from, to) = (self.insets[side], next.insets[side]);
                Inset {
                    loss_m: from.loss_m.lerp(to.loss_m, share as f32),
                    sunk_share: from.sunk_share.lerp(to.sunk_share, share as f32),
                }
            }),
        }
    }
}

/// Each ring's distance from the first, along the segments.
pub(crate) fn distances_m(rings: &[Ring]) -> Vec<f64> {
    let segments = rings.windows(2);
    running_totals(segments.map(|pair| pair[0].position_m.distance(pair[1].position_m)))
}

/// Zero, and then the sum so far after each of `steps`.
pub(crate) fn running_totals(steps: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    let later = steps.map(|step| {
        total += step;
        total
    });
    std::iter::once(0.0).chain(later).collect()
}

/// The step of `totals` that holds `value`, and the share of it passed. Both stop at the ends.
pub(crate) fn locate(totals: &[f64], value: f64) -> (usize, f64) {
    let passed = totals.partition_point(|&total| total <= value);
    let step = passed.clamp(1, totals.len() - 1) - 1;
    let size = (totals[step + 1] - totals[step]).max(f64::MIN_POSITIVE);
    (step, ((value - totals[step]) / size).clamp(0.0, 1.0))
}
