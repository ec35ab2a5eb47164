//! Finds a free place to stand a vehicle on its wheels.

use std::f64::consts::TAU;

use backroads_crash::OrientedBox;
use backroads_vehicle::{ChassisState, Footprint};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use godot::classes::{PhysicsServer3D, PhysicsTestMotionParameters3D};
use godot::prelude::*;

use super::shell::Shell;
use crate::convert::{IntoCore, IntoGodot};
use crate::vehicle::car::Car;
use crate::vehicle::rig::default_gravity_m_s2;

/// Places are tried on rings round the vehicle, out to this many times its wheelbase and track.
const FURTHEST: f64 = 1.5;
const RINGS: u32 = 24;
const WAYS: u32 = 16;
/// How far over the ground it is put, and the room that its hull must have.
const LIFT_M: f64 = 0.05;
const ROOM_M: f32 = 0.04;
/// The cosine of the steepest slope that it is stood square on.
const STEEPEST: f64 = 0.7;

struct Search<'a> {
    car: &'a mut Car,
    body: ChassisState,
    sky: DVec3,
    footprint: Footprint,
    /// Its centre of mass and the box round its hull, in its own frame.
    centre_m: DVec3,
    bounds: Option<OrientedBox>,
}

impl Car {
    /// On its wheels with its heading, at the nearest free place. With none in reach, its centre of
    /// mass stays over the same spot.
    pub fn upright_pose(&mut self) -> Transform3D {
        let gravity = if self.rig.has_ticked {
            self.body.get_gravity().into_core()
        } else {
            DVec3::ZERO
        };
        let usual = default_gravity_m_s2(&self.body).normalize_or(DVec3::NEG_Y);
        let mut search = Search {
            body: self.read_body(),
            sky: -gravity.normalize_or(usual),
            footprint: Footprint::new(&self.sim.spec().wheels),
            centre_m: self.sim.spec().mass.centre_m,
            bounds: Shell::read(&self.body).hull.bounds(),
            car: self,
        };
        search.nearest().into_godot()
    }
}

impl Search<'_> {
    fn nearest(&mut self) -> DAffine3 {
        let (middle_m, level) = (self.body.to_scene_m(self.centre_m), self.basis(self.sky));
        let in_air = DAffine3::from_mat3_translation(level, middle_m - level * self.centre_m);
        let first = self.stand_under(middle_m).unwrap_or(in_air);
        let start_m = first.transform_point3(self.centre_m);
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
                && self.is_open(start_m, pose.transform_point3(self.centre_m))
                && self.is_free(pose)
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

    /// The point and the normal of what a ray hits.
    fn cast(&mut self, from_m: DVec3, by_m: DVec3) -> Option<(DVec3, DVec3)> {
        let body = &self.car.body;
        let mask = body.is_inside_tree().then(|| body.get_collision_mask())?;
        let hit = self.car.rig.caster.as_mut()?.cast(from_m, by_m, mask)?;
        Some((hit.point_m, hit.normal))
    }

    fn is_open(&mut self, from_m: DVec3, to_m: DVec3) -> bool {
        from_m.abs_diff_eq(to_m, 1e-3) || self.cast(from_m, to_m - from_m).is_none()
    }

    fn basis(&self, up: DVec3) -> DMat3 {
        // Standing on its nose or tail, it falls the way that its roof faces.
        let right = (self.body.forward().cross(up).try_normalize())
            .unwrap_or_else(|| self.body.up().cross(up).normalize());
        DMat3::from_cols(right, up, right.cross(up))
    }

    /// With its centre of mass over the ground below `place_m`.
    fn stand_under(&mut self, place_m: DVec3) -> Option<DAffine3> {
        let from_m = place_m + self.sky * self.footprint.radius_m;
        let (point_m, normal) = self.cast(from_m, self.sky * -self.size_m())?;
        let is_gentle = normal.dot(self.sky) > STEEPEST;
        let basis = self.basis(if is_gentle { normal } else { self.sky });
        let foot_m = self.centre_m.with_y(self.footprint.ground_m.y - LIFT_M);
        Some(DAffine3::from_mat3_translation(
            basis,
            point_m - basis * foot_m,
        ))
    }

    fn is_free(&mut self, pose: DAffine3) -> bool {
        // A shape does not find a one-sided triangle that most of it is behind, but a ray does.
        let centre_m = self.centre_m;
        let mut corners_m = self.bounds.into_iter().flat_map(|it| it.corners_m());
        let is_open = corners_m.all(|corner_m| {
            let ends_m = [centre_m, corner_m.with_y(centre_m.y)];
            let [from_m, to_m] = ends_m.map(|end_m| pose.transform_point3(end_m));
            self.is_open(from_m, to_m)
        });
        let (mut server, rid) = (PhysicsServer3D::singleton(), self.car.body.get_rid());
        let mut motion = PhysicsTestMotionParameters3D::new_gd();
        motion.set_from(pose.into_godot());
        motion.set_margin(ROOM_M);
        motion.set_recovery_as_collision_enabled(true);
        is_open && !(server.body_get_space(rid).is_valid() && server.body_test_motion(rid, &motion))
    }

    /// Whether every wheel has ground within its radius, up or down. On a rail's top none has.
    fn is_supported(&mut self, pose: DAffine3) -> bool {
        (0..self.car.sim.spec().wheels.len()).all(|index| {
            let wheel = &self.car.sim.spec().wheels[index];
            let down_m = pose.matrix3.y_axis * -(2.0 * wheel.radius_m + LIFT_M);
            let hub_m = pose.transform_point3(wheel.position_m);
            self.cast(hub_m, down_m).is_some()
        })
    }
}
