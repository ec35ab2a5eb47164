//! Finds a free place to stand a vehicle on its wheels.

use std::f64::consts::TAU;

use backroads_crash::OrientedBox;
use backroads_vehicle::{CastRay, ChassisState, Footprint, VehicleSpec};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::HullShapes;

/// Places are tried on rings round the vehicle, out to this many times its wheelbase and track.
const FURTHEST: f64 = 1.5;
const RINGS: u32 = 24;
const WAYS: u32 = 16;
/// How far over the ground it is put.
const LIFT_M: f64 = 0.05;
/// The cosine of the steepest slope that it is stood square on.
const STEEPEST: f64 = 0.7;

/// On its wheels with its heading, at the nearest free place. With none in reach, its centre of mass
/// stays over the same spot.
///
/// The chassis's gravity must be a unit vector. `has_room` says whether the hull is clear at a pose.
pub fn upright_pose(
    spec: &VehicleSpec,
    chassis: &ChassisState,
    shapes: &HullShapes,
    cast: &mut CastRay,
    has_room: impl FnMut(DAffine3) -> bool,
) -> DAffine3 {
    let mut search = UprightSearch {
        spec,
        chassis,
        cast,
        sky: -chassis.gravity_m_s2,
        footprint: Footprint::new(&spec.wheels),
        bounds: shapes.hull.bounds(),
    };
    search.nearest(has_room)
}

struct UprightSearch<'a, 'b> {
    spec: &'a VehicleSpec,
    chassis: &'a ChassisState,
    cast: &'a mut CastRay<'b>,
    sky: DVec3,
    footprint: Footprint,
    /// The box round its hull, in its own frame.
    bounds: Option<OrientedBox>,
}

impl UprightSearch<'_, '_> {
    fn nearest(&mut self, mut has_room: impl FnMut(DAffine3) -> bool) -> DAffine3 {
        let centre_m = self.spec.mass.centre_m;
        let (middle_m, level) = (self.chassis.to_scene_m(centre_m), self.basis(self.sky));
        let in_air = DAffine3::from_mat3_translation(level, middle_m - level * centre_m);
        let first = self.stand_under(middle_m).unwrap_or(in_air);
        let start_m = first.transform_point3(centre_m);
        let (sky, step_m) = (self.sky, FURTHEST * self.size_m() / f64::from(RINGS));
        let offsets_m = (1..=RINGS).flat_map(|ring| {
            (0..WAYS).map(move |way| {
                let turn = DQuat::from_axis_angle(sky, TAU * f64::from(way) / f64::from(WAYS));
                turn * level.z_axis * step_m * f64::from(ring)
            })
        });
        let mut unsupported = None;
        for offset_m in std::iter::once(DVec3::ZERO).chain(offsets_m) {
            if let Some(pose) = self.stand_under(middle_m + offset_m)
                && self.is_open(start_m, pose.transform_point3(centre_m))
                && self.sees_corners(pose)
                && has_room(pose)
            {
                if self.is_supported(pose) {
                    return pose;
                }
                unsupported.get_or_insert(pose);
            }
        }
        unsupported.unwrap_or(first)
    }

    fn size_m(&self) -> f64 {
        self.footprint.wheelbase_m + self.footprint.track_m
    }

    fn is_open(&mut self, from_m: DVec3, to_m: DVec3) -> bool {
        from_m.abs_diff_eq(to_m, 1e-3) || (self.cast)(from_m, to_m - from_m).is_none()
    }

    fn basis(&self, up: DVec3) -> DMat3 {
        // Standing on its nose or tail, it falls the way that its roof faces.
        let right = (self.chassis.forward().cross(up).try_normalize())
            .unwrap_or_else(|| self.chassis.up().cross(up).normalize());
        DMat3::from_cols(right, up, right.cross(up))
    }

    /// With its centre of mass over the ground below `place_m`.
    fn stand_under(&mut self, place_m: DVec3) -> Option<DAffine3> {
        let from_m = place_m + self.sky * self.footprint.radius_m;
        let down_m = self.sky * -self.size_m();
        let hit = (self.cast)(from_m, down_m)?;
        let is_gentle = hit.normal.dot(self.sky) > STEEPEST;
        let basis = self.basis(if is_gentle { hit.normal } else { self.sky });
        let foot_m = (self.spec.mass.centre_m).with_y(self.footprint.ground_m.y - LIFT_M);
        let origin_m = hit.point_m - basis * foot_m;
        Some(DAffine3::from_mat3_translation(basis, origin_m))
    }

    /// A shape does not find a one-sided triangle that most of it is behind, but a ray does.
    fn sees_corners(&mut self, pose: DAffine3) -> bool {
        let centre_m = self.spec.mass.centre_m;
        let mut corners_m = self.bounds.into_iter().flat_map(|it| it.corners_m());
        corners_m.all(|corner_m| {
            let ends_m = [centre_m, corner_m.with_y(centre_m.y)];
            let [from_m, to_m] = ends_m.map(|end_m| pose.transform_point3(end_m));
            self.is_open(from_m, to_m)
        })
    }

    /// Whether every wheel has ground within its radius, up or down. On a rail's top none has.
    fn is_supported(&mut self, pose: DAffine3) -> bool {
        self.spec.wheels.iter().all(|wheel| {
            let down_m = pose.matrix3.y_axis * -(2.0 * wheel.radius_m + LIFT_M);
            (self.cast)(pose.transform_point3(wheel.position_m), down_m).is_some()
        })
    }
}
