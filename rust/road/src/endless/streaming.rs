//! Keeps an endless road laid round a moving target: what to plan, what to build in each tick, and
//! when the target must be put on the road.

use std::f64::consts::PI;
use std::sync::Arc;

use backroads_base::WorldPosition;
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3Swizzles};

use super::local_land::heading_rad;
use super::{EndlessPlan, EndlessSettings, EndlessWindow, LocalLand, SEGMENTS};
use crate::{BuildStage, Land, RoadSettings, WayPoint, drivable_width_m};

/// A target that moves less in a tick is still far from the end of the solid road when a new piece
/// has been through every stage.
const CALM_STEP_M: f64 = 15.0;
/// A target is on the road within this box round the nearest way point, and the road's width.
const VERGE_M: f64 = 2.0;
const HEADROOM_M: f64 = 5.0;
const ALONG_M: f64 = 13.0;

impl RoadSettings {
    /// A road with no ends has no end values, and its way points are spaced for set segments.
    pub fn suit_to_excerpt(&mut self) {
        self.course.segments = SEGMENTS;
        self.end_concave_m = self.concave_m;
        self.end_radius_m = self.radius_m;
    }

    fn excerpt_scale(&self) -> f64 {
        match self.algorithm.is_slab() {
            true => drivable_width_m(self.width_m),
            false => 1.0,
        }
    }
}

/// What the road must do in one tick.
#[derive(Debug)]
pub struct ExcerptUpdate {
    /// Its new way points, for [`crate::Road::set_excerpt`], if they have changed.
    pub points: Option<Vec<WayPoint>>,
    /// What to build of them.
    pub stage: BuildStage,
}

/// A target that is not on a road that has just been planned.
#[derive(Debug)]
pub struct OffRoadTarget {
    /// The road's nearest way point.
    pub nearest: WayPoint,
    /// Whether it was on the road before. Otherwise the game has just started.
    pub was_on_road: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum TargetState {
    Unseen,
    OnRoad,
    OffRoad,
}

/// An endless road over the land `L`.
pub struct EndlessStreamer<L> {
    /// From the road's space to true positions.
    pose: DAffine3,
    land: Option<L>,
    settings: EndlessSettings,
    /// That of its way points.
    scale: f64,
    window: Option<EndlessWindow>,
    /// The last good place of the target, in the road's space.
    centre_m: DVec3,
    target: TargetState,
    /// Whether the target has been looked at since the road was planned.
    has_checked_target: bool,
    /// The scale of the way points that the road has, if it has them.
    laid_scale: Option<f64>,
    owed: Option<BuildStage>,
    misses_world: bool,
    /// Whether the last tick left nothing more to lay.
    pub is_settled: bool,
}

impl<L> Default for EndlessStreamer<L> {
    fn default() -> Self {
        Self {
            pose: DAffine3::IDENTITY,
            land: None,
            settings: EndlessSettings::default(),
            scale: 1.0,
            window: None,
            centre_m: DVec3::ZERO,
            target: TargetState::Unseen,
            has_checked_target: false,
            laid_scale: None,
            owed: None,
            misses_world: false,
            is_settled: false,
        }
    }
}

impl<L: Land + Clone + PartialEq + Send + 'static> EndlessStreamer<L> {
    /// Takes the settings, which must be valid, and those of the road that is laid.
    pub fn set_settings(&mut self, mut settings: EndlessSettings, road: &RoadSettings) {
        self.scale = road.excerpt_scale();
        settings.deck_width_m = self.scale + 2.0 * road.shoulder_width_m + 1.0;
        if std::mem::replace(&mut self.settings, settings) != settings {
            self.outdate();
        }
    }

    /// Takes the land, or with `None`, level ground.
    pub fn set_land(&mut self, land: Option<L>) {
        if land != self.land {
            self.land = land;
            self.outdate();
        }
    }

    /// Takes the pose of the road's node in the scene.
    pub fn set_pose(&mut self, mut pose: DAffine3, origin_m: WorldPosition) {
        // Far from the scene's zero, a node that is read again may seem to have moved a little.
        let rounding_m = 1e-4 + f64::from(f32::EPSILON) * pose.translation.length();
        pose.translation += origin_m;
        let is_same = pose.matrix3.abs_diff_eq(self.pose.matrix3, 1e-6)
            && (pose.translation).abs_diff_eq(self.pose.translation, rounding_m);
        if !is_same && pose.is_finite() {
            self.pose = pose;
            if self.land.is_some() {
                self.outdate();
            }
        }
    }

    /// Moves on by a tick, toward `reach_m` of road on each side of the target. That is in the
    /// road's space, and with `None` stays where it was.
    pub fn advance(&mut self, target_m: Option<DVec3>, reach_m: f64) -> Option<ExcerptUpdate> {
        let centre_m = target_m.unwrap_or(self.centre_m);
        let step_m = centre_m.distance(std::mem::replace(&mut self.centre_m, centre_m));
        let is_new = self.window().is_empty();
        let is_calm = self.is_settled && !is_new && step_m < CALM_STEP_M;
        let is_replacement = is_new && self.laid_scale.is_some() && !self.has_checked_target;
        let window = self.window();
        let has_moved = window.follow(centre_m.xz(), reach_m);
        // It often shares most of its pieces with the old road, and those must not blink.
        while is_replacement && window.follow(centre_m.xz(), reach_m) {}
        (self.misses_world, self.is_settled) = (window.is_empty(), !has_moved);
        if self.misses_world {
            return None;
        }
        let scale = self.scale;
        let has_news = self.laid_scale.replace(scale) != Some(scale) || has_moved;
        let stage = match self.owed.take() {
            None if !has_news => return None,
            None if has_moved && is_calm => BuildStage::Meshes,
            Some(owed) if !has_news => owed,
            _ => BuildStage::Rest,
        };
        self.owed = stage.next();
        self.is_settled &= self.owed.is_none();
        let points = has_news.then(|| self.window().way_points(scale));
        Some(ExcerptUpdate { points, stage })
    }

    /// Call it when the road has given up its way points.
    pub fn withdraw(&mut self) {
        self.laid_scale = None;
    }

    /// Planning that will soon be needed, for a worker to do.
    pub fn next_job(&self) -> Option<impl FnOnce() + Send + use<L>> {
        self.window.as_ref()?.next_job()
    }

    /// Call it in each tick that has a target. It tells of one that the game has started off the
    /// road, or that a new plan has left behind.
    pub fn check_target(&mut self) -> Option<OffRoadTarget> {
        let plan = self.window.as_ref()?.plan();
        let nearest = plan.point_near(self.centre_m.xz())?;
        let offset_m = nearest.rotation.inverse() * (self.centre_m - nearest.position_m);
        let is_on_road = offset_m.x.abs() < self.scale / 2.0 + VERGE_M
            && (-0.2..HEADROOM_M).contains(&offset_m.y)
            && offset_m.z.abs() < ALONG_M;
        let now = match is_on_road {
            true => TargetState::OnRoad,
            false => TargetState::OffRoad,
        };
        let before = std::mem::replace(&mut self.target, now);
        let is_new_road = !std::mem::replace(&mut self.has_checked_target, true);
        (is_new_road && !is_on_road && before != TargetState::OffRoad).then_some(OffRoadTarget {
            nearest,
            was_on_road: before == TargetState::OnRoad,
        })
    }

    /// The true pose for a target that is put at `point`: `lift_m` above the rightmost lane, with
    /// its -Z along the road.
    pub fn place_target(&mut self, point: &WayPoint, lane_count: usize, lift_m: f64) -> DAffine3 {
        self.has_checked_target = true;
        if self.target == TargetState::Unseen {
            self.target = TargetState::OffRoad;
        }
        let offset_m = DVec3::new(crate::lane_offset(0, lane_count) * self.scale, lift_m, 0.0);
        let half_round = DQuat::from_rotation_y(PI);
        self.true_pose(point) * DAffine3::from_rotation_translation(half_round, offset_m)
    }

    /// The way point `distance_m` out, laid or not. `None` if the road misses the world.
    pub fn point_at(&mut self, distance_m: f64) -> Option<WayPoint> {
        self.window().plan().point_at(distance_m)
    }

    /// That of one of its way points, without the scale.
    pub fn true_pose(&self, point: &WayPoint) -> DAffine3 {
        self.pose * DAffine3::from_rotation_translation(point.rotation, point.position_m)
    }

    /// A true position in the road's space, if it has one there.
    pub fn to_local_m(&self, position_m: WorldPosition) -> Option<DVec3> {
        let local_m = self.pose.matrix3.inverse() * (position_m - self.pose.translation);
        local_m.is_finite().then_some(local_m)
    }

    /// The last good place of the target, in the road's space.
    pub fn centre_m(&self) -> DVec3 {
        self.centre_m
    }

    /// Whether the last tick found no road inside the world.
    pub fn misses_world(&self) -> bool {
        self.misses_world
    }

    /// Whether the road's node is tilted or scaled, which lifts the road off its land.
    pub fn is_askew(&self) -> bool {
        let upright = DMat3::from_rotation_y(self.heading_rad());
        self.land.is_some() && !self.pose.matrix3.abs_diff_eq(upright, 1e-5)
    }

    fn outdate(&mut self) {
        (self.window, self.is_settled, self.has_checked_target) = (None, false, false);
    }

    fn window(&mut self) -> &mut EndlessWindow {
        let window = self.window.take().unwrap_or_else(|| {
            let on =
                |land| LocalLand::new(Arc::new(land), self.pose.translation, self.heading_rad());
            let land = self.land.clone().map(on).unwrap_or_default();
            EndlessWindow::new(EndlessPlan::new(self.settings, land).expect("they are valid"))
        });
        self.window.insert(window)
    }

    fn heading_rad(&self) -> f64 {
        heading_rad(self.pose.z_axis.xz())
    }
}
