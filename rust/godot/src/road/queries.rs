//! What a script can ask of a road's centre line.

use backroads_base::check;
use backroads_road::{Nearest, Ring};
use glam::DAffine3;
use godot::prelude::*;

use super::generator::RoadGenerator;
use super::way_point::RoadGeneratorWayPoint;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;

#[godot_api(secondary)]
impl RoadGenerator {
    /// The pose of each cross-section, first to last, in this node's space. Each faces along +Z.
    /// A closed path ends with its first again.
    #[func]
    pub fn get_skeleton(&mut self) -> Array<Transform3D> {
        let rings = self.model().path().rings();
        rings.map(|ring| ring.pose().into_godot()).collect()
    }

    /// The way points in use, in order.
    #[func]
    pub fn get_active_way_points(&mut self) -> Array<Gd<RoadGeneratorWayPoint>> {
        let is_swept = self.model().settings().algorithm.is_swept();
        self.built.roster.nodes().filter(|_| is_swept).collect()
    }

    /// The true length of the centre line in metres, climb and offset included. Gaps between
    /// sections do not count.
    #[func]
    pub fn get_path_length(&mut self) -> f64 {
        self.model().path().length_m()
    }

    /// The pose of the last cross-section, in this node's space: where the next road starts.
    #[func]
    pub fn get_end_pose(&mut self) -> Transform3D {
        self.model().path().ends()[1].pose().into_godot()
    }

    /// The pose [param distance] metres along the centre line, in this node's space. It faces along
    /// +Z, wraps round a closed path, and stops at the ends of an open one. A vehicle faces -Z, so
    /// turn it half round to start it here.
    #[func]
    pub fn get_pose_at(&mut self, distance: f64) -> Transform3D {
        self.ring_at(distance).pose().into_godot()
    }

    /// The same as [method get_pose_at] in the scene's space. It stays exact on the far end of a
    /// long road, where multiplying by [member Node3D.global_transform] would not.
    #[func]
    pub fn get_global_pose_at(&mut self, distance: f64) -> Transform3D {
        (self.scene_pose() * self.ring_at(distance).pose()).into_godot()
    }

    /// The width in metres at [param distance] along the centre line, without shoulders.
    #[func]
    pub fn get_width_at(&mut self, distance: f64) -> f64 {
        let distance_m = self.checked("distance", distance);
        self.model().width_at_m(distance_m)
    }

    /// One over the radius in metres of the turn at [param distance], in the road's own plane. It
    /// is positive toward +X, the driver's left. Crests and loops add nothing.
    #[func]
    pub fn get_curvature_at(&mut self, distance: f64) -> f64 {
        let distance_m = self.checked("distance", distance);
        self.model().path().curvature_at_per_m(distance_m)
    }

    /// How far toward +X the middle of a lane lies at [param distance], in metres. Lane 0 is the
    /// rightmost for a driver who heads along the road. Only a Road has more than one.
    #[func]
    pub fn get_lane_offset(&mut self, lane: i64, distance: f64) -> f64 {
        let is_road = self.store.algorithm == backroads_road::Algorithm::Road;
        let lanes = if is_road {
            self.get_lane_count() as f64
        } else {
            1.0
        };
        if let Err(error) = check::within("lane", lane as f64, 0.0..=lanes - 1.0) {
            report::warning(&self.to_gd(), error);
            return 0.0;
        }
        ((lane as f64 + 0.5) / lanes - 0.5) * self.get_width_at(distance)
    }

    /// How many metres along the centre line its nearest point to [param global_point] lies.
    #[func]
    pub fn get_nearest_distance(&mut self, global_point: Vector3) -> f64 {
        self.nearest(global_point).distance_m
    }

    /// The point of the centre line that is nearest to [param global_point], in the scene's space.
    #[func]
    pub fn get_nearest_point(&mut self, global_point: Vector3) -> Vector3 {
        let local_m = self.nearest(global_point).ring.position_m;
        self.built
            .placement
            .pose
            .transform_point3(local_m)
            .into_godot()
    }

    /// How many metres [param global_point] lies from the centre line toward +X, the driver's left.
    /// It is over the lanes while this is within half of [method get_width_at].
    #[func]
    pub fn get_sideways_offset(&mut self, global_point: Vector3) -> f64 {
        self.nearest(global_point).sideways_m
    }
}

impl RoadGenerator {
    /// From the road's space to the scene's, in 64 bits.
    pub fn scene_pose(&mut self) -> DAffine3 {
        self.follow_transform();
        self.built.placement.pose
    }

    fn ring_at(&mut self, distance: f64) -> Ring {
        let distance_m = self.checked("distance", distance);
        self.model().path().ring_at(distance_m)
    }

    fn nearest(&mut self, global_point: Vector3) -> Nearest {
        let scene_m = global_point
            .into_core()
            .map(|at_m| self.checked("global_point", at_m));
        let local_m = self.scene_pose().inverse().transform_point3(scene_m);
        // A road that is scaled to nothing has no inverse.
        let local_m = Some(local_m).filter(|local_m| local_m.is_finite());
        self.model().path().nearest(local_m.unwrap_or_default())
    }

    /// `value`, or 0 with a warning.
    fn checked(&self, name: &'static str, value: f64) -> f64 {
        let checked = check::finite(name, value);
        checked
            .inspect_err(|error| report::warning(&self.to_gd(), error))
            .unwrap_or_default()
    }
}
