//! Finds the obstacles on and beside a driver's path.

use super::planned_path::{LateralShift, PlannedPath};
use crate::world::HEADROOM_M;
use crate::{DrivenCar, EntityId, Obstacle, ObstacleGrid, RoadGraph, TrafficWorld};

/// No body reaches further than this from its centre.
const LONGEST_REACH_M: f64 = 12.0;
/// The room that it wants beside a body that it passes. One that comes the other way gets none,
/// since two trucks fill a country road.
const CLEARANCE_M: f64 = 0.3;
/// How far ahead it foresees a body that crosses its path.
const FORESIGHT_S: f64 = 3.0;
/// The samples that a first, coarse search steps over.
const STRIDE: usize = 3;

/// The body that calls for the most braking.
#[derive(Clone, Copy, Debug)]
pub struct LeadVehicle {
    pub id: EntityId,
    /// From the car's nose to its near end.
    pub gap_m: f64,
    /// Along the path, so negative for one that comes the other way.
    pub speed_m_s: f64,
    /// Whether it has a driver who may, in turn, be waiting for this one.
    pub may_wait_for_us: bool,
}

/// A car on its path.
pub struct Perception<'a> {
    pub car: &'a DrivenCar,
    obstacles: &'a ObstacleGrid,
    pub path: &'a PlannedPath,
    pub along_m: f64,
}

impl<'a> Perception<'a> {
    pub fn new(
        car: &'a DrivenCar,
        world: &'a TrafficWorld,
        path: &'a PlannedPath,
        along_m: f64,
    ) -> Self {
        Self {
            car,
            obstacles: &world.obstacles,
            path,
            along_m,
        }
    }

    /// The bodies in the car's path within `range_m`. It is `lateral_error_m` left of that path.
    pub fn leaders(
        &self,
        shift: &LateralShift,
        lateral_error_m: f64,
        range_m: f64,
    ) -> impl Iterator<Item = LeadVehicle> {
        let range_m = range_m.min(self.path.end_m() - self.along_m).max(0.0) + self.car.nose_m();
        let middle_m = self.path.frame_at(self.along_m + 0.5 * range_m).position_m;
        let samples = self.path.index_at(self.along_m)..=self.path.index_at(self.along_m + range_m);
        self.others(middle_m, 0.5 * range_m)
            .filter_map(move |body| {
                let off_m2 = |index: &usize| {
                    self.path.samples[*index]
                        .position_m
                        .distance_squared(body.centre_m)
                };
                let coarse = samples.clone().step_by(STRIDE);
                let nearest = coarse.min_by(|a, b| off_m2(a).total_cmp(&off_m2(b)))?;
                let along_m = self
                    .path
                    .project(body.centre_m, self.path.samples[nearest].along_m);
                self.as_leader(body, along_m, shift, lateral_error_m)
            })
    }

    /// Whether the car can move `step_m` to the left without cutting anyone up.
    pub fn is_clear_beside(&self, step_m: f64, braking_m_s2: f64) -> bool {
        let (car, frame) = (self.car, self.path.frame_at(self.along_m));
        let speed_m_s = self.car.motion.speed_m_s();
        !self.others(frame.position_m, 80.0).any(|body| {
            let to_body_m = body.centre_m - frame.position_m;
            let ahead_m = to_body_m.dot(frame.forward);
            let side_m =
                to_body_m.dot(frame.left) - 0.5 * frame.curvature_per_m * ahead_m * ahead_m;
            let gaining_m_s = body.velocity_m_s.dot(frame.forward) - speed_m_s;
            let (gap_m, closing_m_s) = match ahead_m > 0.0 {
                true => (ahead_m - car.nose_m(), -gaining_m_s),
                false => (-ahead_m - car.tail_m(), gaining_m_s),
            };
            let closing_m_s = closing_m_s.max(0.0);
            let needed_m = 3.0 + closing_m_s * (1.0 + 0.5 * closing_m_s / braking_m_s2);
            to_body_m.dot(frame.up()).abs() < HEADROOM_M
                && side_m.abs() > 0.5 * step_m.abs()
                && (side_m - step_m).abs() < car.outline.half_width_m + body.reach_m(frame.left)
                && gap_m - body.reach_m(frame.forward) < needed_m
        })
    }

    /// Whether a body is just off the car's nose, or its tail.
    pub fn is_blocked(&self, is_backwards: bool) -> bool {
        let own = Obstacle::new(self.car.id, &self.car.outline, &self.car.motion);
        let onward = own.forward * if is_backwards { -1.0 } else { 1.0 };
        let (up, across) = (self.car.motion.up(), self.car.motion.up().cross(onward));
        self.others(own.centre_m, own.reach_m(onward)).any(|body| {
            let to_body_m = body.centre_m - own.centre_m;
            let gap_m = |axis| to_body_m.dot(axis).abs() - own.reach_m(axis) - body.reach_m(axis);
            to_body_m.dot(onward) > own.reach_m(onward)
                && to_body_m.dot(up).abs() < HEADROOM_M
                && gap_m(onward) < 1.2
                && gap_m(across) < 0.0
        })
    }

    /// Whether a body with no driver, such as the player's car, is crossing a junction or soon
    /// will be. One that follows this car does not count.
    pub fn is_junction_threatened(
        &self,
        network: &RoadGraph,
        junction: EntityId,
        within_s: f64,
    ) -> bool {
        let Some(junction) = network.junction(junction) else {
            return false;
        };
        let own_way = (junction.centre_m - self.car.motion.position_m).normalize_or_zero();
        self.others(junction.centre_m, 40.0 * within_s).any(|body| {
            let to_centre_m = junction.centre_m - body.centre_m;
            let speed_m2_s2 = body.velocity_m_s.length_squared();
            let nearest_s = (to_centre_m.dot(body.velocity_m_s) / speed_m2_s2).clamp(0.0, within_s);
            let miss_m = to_centre_m - body.velocity_m_s * nearest_s;
            !body.is_driven
                && speed_m2_s2 > 0.25
                && miss_m.length() < junction.radius_m + 2.0
                && body.velocity_m_s.normalize().dot(own_way) < 0.9
        })
    }

    fn others(&self, point_m: glam::DVec3, radius_m: f64) -> impl Iterator<Item = &Obstacle> {
        let near = self.obstacles.near(point_m, radius_m + LONGEST_REACH_M);
        near.filter(|body| body.obstructs(self.car.id, &self.car.outline))
    }

    fn as_leader(
        &self,
        body: &Obstacle,
        along_m: f64,
        shift: &LateralShift,
        lateral_error_m: f64,
    ) -> Option<LeadVehicle> {
        let (car, frame) = (self.car, self.path.frame_at(along_m));
        let (to_body_m, reach_m) = (
            body.centre_m - frame.position_m,
            body.reach_m(frame.forward),
        );
        let gap_m = along_m - reach_m - self.along_m - car.nose_m();
        // Whatever is level with the car's middle, or behind it, is not for it to brake for.
        if gap_m + reach_m < -0.5 * car.outline.half_length_m
            || to_body_m.dot(frame.up()).abs() > HEADROOM_M
        {
            return None;
        }
        let speed_m_s = body.velocity_m_s.dot(frame.forward);
        let across_m_s = body.velocity_m_s.dot(frame.left);
        let own_m_s = self.car.motion.speed_m_s();
        let meeting_s = gap_m.max(0.0) / (own_m_s - speed_m_s).max(0.1);
        // A car that follows a lane only wavers, but one that crosses the road will keep coming.
        let is_crossing = across_m_s.abs() > 0.5 + 0.3 * speed_m_s.abs();
        let drift_m = match is_crossing && !body.is_driven && meeting_s < 2.0 * FORESIGHT_S {
            true => across_m_s * (meeting_s + 1.0).min(FORESIGHT_S),
            false => 0.0,
        };
        let is_oncoming = body.forward.dot(frame.forward) < -0.7;
        let clearance_m = if is_oncoming { 0.0 } else { CLEARANCE_M };
        let needed_m = car.outline.half_width_m + body.reach_m(frame.left) + clearance_m;
        let is_in_path = [along_m - reach_m, along_m + reach_m]
            .into_iter()
            .any(|end_m| {
                let settling = (1.0 - (end_m - self.along_m) / (12.0 + own_m_s)).clamp(0.0, 1.0);
                let side_m =
                    to_body_m.dot(frame.left) - shift.at(end_m)[0] - lateral_error_m * settling;
                side_m + drift_m.min(0.0) < needed_m && side_m + drift_m.max(0.0) > -needed_m
            });
        is_in_path.then_some(LeadVehicle {
            id: body.id,
            gap_m,
            speed_m_s,
            may_wait_for_us: body.is_driven && body.forward.dot(frame.forward) < 0.5,
        })
    }
}
