//! What the ground is made of. The default shader paints by the same rules.

use backroads_base::{InvalidValue, SurfaceKind, check};

/// Where each surface lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfaceRules {
    /// Ground below this is sand.
    pub sand_height_m: f64,
    /// Ground above this is snow.
    pub snow_height_m: f64,
    /// Ground steeper than this is rock.
    pub rock_slope_deg: f64,
}

impl Default for SurfaceRules {
    fn default() -> Self {
        Self {
            sand_height_m: -1.0,
            snow_height_m: 900.0,
            rock_slope_deg: 34.0,
        }
    }
}

impl SurfaceRules {
    /// Refuses rules that are not numbers or not angles.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check::finite("sand_height", self.sand_height_m)?;
        check::finite("snow_height", self.snow_height_m)?;
        check::within("rock_slope_degrees", self.rock_slope_deg, 0.0..=90.0).map(drop)
    }

    /// The surface of ground at a height, whose unit normal has `normal_y`.
    pub fn surface(&self, height_m: f64, normal_y: f64) -> SurfaceKind {
        if normal_y < libm::cos(self.rock_slope_deg.to_radians()) {
            SurfaceKind::Rock
        } else if height_m > self.snow_height_m {
            SurfaceKind::Snow
        } else if height_m < self.sand_height_m {
            SurfaceKind::Sand
        } else {
            SurfaceKind::Grass
        }
    }
}
