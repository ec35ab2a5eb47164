//! Which animated properties are positions, and what a move does to their keys.

use glam::DVec3;

/// A node's position, or one axis of it. The default is the whole of its own position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PositionProperty {
    /// Whether it is in the scene's space, and not the parent's.
    pub is_global: bool,
    axis: Option<usize>,
}

impl PositionProperty {
    /// Reads a property's path, such as `global_transform:origin:x`. None if it is no position.
    pub fn parse(path: &str) -> Option<Self> {
        let local = path.strip_prefix("global_");
        let mut names = local.unwrap_or(path).split(':');
        let is_position = match names.next()? {
            "transform" => names.next().is_none_or(|name| name == "origin"),
            name => name == "position",
        };
        let axis = match names.next() {
            Some(name) => Some(["x", "y", "z"].iter().position(|&axis| axis == name)?),
            None => None,
        };
        is_position.then_some(Self {
            is_global: local.is_some(),
            axis,
        })
    }

    /// The part of a move that changes its keys.
    pub fn felt_m(self, by_m: DVec3) -> DVec3 {
        self.axis.map_or(by_m, |axis| by_m * DVec3::AXES[axis])
    }

    /// The position that a key of one number sets, with zero on the other axes.
    pub fn position_m(self, key_m: f64) -> Option<DVec3> {
        Some(DVec3::AXES[self.axis?] * key_m)
    }

    /// A key of one number after a move.
    pub fn moved_m(self, key_m: f64, by_m: DVec3) -> Option<f64> {
        Some(key_m + by_m[self.axis?])
    }
}
