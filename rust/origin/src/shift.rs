//! When the origin moves, and where to.

use backroads_base::{InvalidValue, WorldPosition, check};
use glam::DVec3;

/// Past this a 64-bit position is itself coarser than a tenth of a millimetre.
const POSITION_LIMIT_M: f64 = 1e12;
/// A shader's world position plus the wrapped origin is the true position, less a multiple of this.
const SHADER_PERIOD_M: f64 = 8192.0;

/// The true position of the scene's zero, before and after a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OriginChange {
    /// Before.
    pub from_m: WorldPosition,
    /// After.
    pub to_m: WorldPosition,
}

impl OriginChange {
    /// The origin stays at `origin_m`.
    pub fn none(origin_m: WorldPosition) -> Self {
        Self {
            from_m: origin_m,
            to_m: origin_m,
        }
    }

    /// Whether the origin stays.
    pub fn is_none(self) -> bool {
        self.from_m == self.to_m
    }

    /// How far the origin moves.
    pub fn offset_m(self) -> DVec3 {
        self.to_m - self.from_m
    }

    /// How far a node that keeps its true position moves in the scene.
    pub fn scene_move_m(self) -> DVec3 {
        self.from_m - self.to_m
    }
}

/// How the origin follows its target. It moves by whole metres, which 32-bit positions take exactly.
#[derive(Clone, Copy)]
pub struct ShiftRule {
    /// How far the target may go from the scene's zero.
    pub threshold_m: f64,
    /// Whether height counts, and shifts.
    pub shifts_y: bool,
}

impl Default for ShiftRule {
    fn default() -> Self {
        Self {
            threshold_m: 2000.0,
            shifts_y: true,
        }
    }
}

impl ShiftRule {
    /// The next origin, if a target at the scene position `target_m` has gone too far.
    pub fn follow(self, origin_m: WorldPosition, target_m: DVec3) -> Option<WorldPosition> {
        let offset_m = self.on_shifted_axes(target_m);
        // A position that is not a number fails this too.
        let is_due = (self.threshold_m..POSITION_LIMIT_M).contains(&offset_m.length());
        is_due.then(|| origin_m + offset_m.round())
    }

    /// The next origin, for a target that jumps to a true position.
    pub fn jump(self, origin_m: WorldPosition, to_m: WorldPosition) -> WorldPosition {
        origin_m + self.on_shifted_axes(to_m - origin_m).round()
    }

    fn on_shifted_axes(self, offset_m: DVec3) -> DVec3 {
        offset_m.with_y(if self.shifts_y { offset_m.y } else { 0.0 })
    }
}

/// A true position from a script's three arguments.
pub fn checked_position(x_m: f64, y_m: f64, z_m: f64) -> Result<WorldPosition, InvalidValue> {
    let axis = |name, at_m| check::within(name, at_m, -POSITION_LIMIT_M..=POSITION_LIMIT_M);
    Ok(DVec3::new(
        axis("x", x_m)?,
        axis("y", y_m)?,
        axis("z", z_m)?,
    ))
}

/// A true position from its stored numbers, unless they are damaged.
pub fn stored_position(numbers: &[f64]) -> Option<WorldPosition> {
    let [x_m, y_m, z_m] = numbers.try_into().ok()?;
    checked_position(x_m, y_m, z_m).ok()
}

/// The origin as a shader can add it to a position without losing precision.
pub fn wrapped_origin_m(origin_m: WorldPosition) -> DVec3 {
    origin_m.rem_euclid(DVec3::splat(SHADER_PERIOD_M))
}
