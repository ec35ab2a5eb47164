//! Where one wheel meets its ground in a tick.

use backroads_base::SurfaceProperties;
use glam::DVec3;

use crate::ground::{WheelGround, WheelProbe};
use crate::hub_path::HubRamp;
use crate::tyre::ContactPatch;
use crate::wheel::WheelSpec;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WheelContact {
    /// Where the load acts, and along what.
    pub point_m: DVec3,
    pub normal: DVec3,
    /// The ground's own, which differ from those while the wheel is on a ramp to it.
    pub surface_point_m: DVec3,
    pub surface_normal: DVec3,
    /// The way that the wheel points, along the ground.
    pub forward: DVec3,
    pub ground_velocity_m_s: DVec3,
    pub ground_per_kg: f64,
    pub surface: SurfaceProperties,
    pub patch: ContactPatch,
    pub rolling_resistance_m: f64,
    /// Cosine of the angle between the strut and the normal. Zero with no ground in reach.
    pub facing: f64,
    /// The compression at which the wheel touches, at the pose that is drawn.
    pub cast_m: f64,
    /// Whether it touched in the last substep, and in any.
    pub is_touching: bool,
    pub has_touched: bool,
}

impl WheelContact {
    #[inline]
    pub fn new(
        probe: &WheelProbe,
        ground: &WheelGround,
        wheel: &WheelSpec,
        grip: f64,
    ) -> Option<Self> {
        let cast_m = probe.compression_m(ground.point_m, ground.normal)?;
        let to_hub = probe.to_hub(ground.normal);
        let rolling_resistance = wheel.tyre.rolling_resistance * ground.surface.rolling_resistance;
        let point_m = probe.hub_m + probe.up * cast_m - to_hub * probe.radius_m;
        Some(Self {
            point_m,
            surface_point_m: if ground.is_edge {
                ground.point_m
            } else {
                point_m
            },
            normal: ground.normal,
            surface_normal: ground.normal,
            forward: probe.axle.cross(to_hub),
            ground_velocity_m_s: ground.velocity_m_s,
            ground_per_kg: ground.mobility_per_kg,
            surface: ground.surface,
            patch: ContactPatch::new(&wheel.tyre, &ground.surface, grip),
            rolling_resistance_m: rolling_resistance * wheel.radius_m,
            facing: ground.normal.dot(probe.up),
            cast_m,
            is_touching: false,
            has_touched: false,
        })
    }

    /// Makes the wheel follow `ramp` in place of its ground's own plane.
    pub fn follow(&mut self, probe: &WheelProbe, ramp: &HubRamp) {
        let to_hub = probe.to_hub(ramp.normal);
        self.cast_m = ramp.start_m.midpoint(ramp.end_m);
        self.point_m = probe.hub_m + probe.up * self.cast_m - to_hub * probe.radius_m;
        self.normal = ramp.normal;
        self.forward = probe.axle.cross(to_hub);
        self.facing = ramp.normal.dot(probe.up);
    }
}
