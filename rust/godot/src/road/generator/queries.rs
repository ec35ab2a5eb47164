//! What a script, or another node, can ask of a road.

use backroads_base::check;
use backroads_road::junction::JunctionRoad;
use backroads_road::{Algorithm, AlgorithmValues, Nearest, Ring, Road, lane_offset};
use backroads_terrain::earthworks::SlopeProfile;
use glam::DAffine3;
use godot::classes::Material;

use super::RoadGenerator;
use crate::convert::{IntoCore, IntoGodot, packed};
use crate::road::materials::paints_lines;
use crate::road::output::{self, OutputSettings, RoadCollision};
use crate::road::way_point::RoadGeneratorWayPoint;
use crate::support::prelude::*;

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
        self.way_point_list.nodes().filter(|_| is_swept).collect()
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
        let lane_count = self.values().lane_count();
        let checked = check::within("lane", lane as f64, 0.0..=lane_count as f64 - 1.0);
        self.accept(checked).map_or(0.0, |lane| {
            lane_offset(lane as usize, lane_count) * self.get_width_at(distance)
        })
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
        self.pose
            .scene_pose()
            .transform_point3(local_m)
            .into_godot()
    }

    /// How many metres [param global_point] lies from the centre line toward +X, the driver's left.
    /// It is over the lanes while this is within half of [method get_width_at].
    #[func]
    pub fn get_sideways_offset(&mut self, global_point: Vector3) -> f64 {
        self.nearest(global_point).sideways_m
    }

    /// Where the ground should be under this road, for shaping a terrain of your own. Each strip
    /// is an unbroken length of road, as global positions under its -X and +X edges by turns, as in
    /// a triangle strip. Bridges, and road that is tilted past 35°, are left out.
    #[func]
    pub fn get_corridor(&mut self) -> Array<PackedVector3Array> {
        let pose = self.scene_pose();
        (self.model().corridor_m(pose).iter().map(|it| packed(it))).collect()
    }

    /// The next junction for a driver at `distance` metres along this road, who heads toward its
    /// start if `reverse`. It gives `junction`, the `arm` that leads in, and the metres `ahead` to
    /// that arm's mouth. With no junction ahead, it is empty.
    #[func]
    pub fn get_next_junction(
        &mut self,
        distance: f64,
        #[opt(default = false)] reverse: bool,
    ) -> VarDictionary {
        let next = self.accept(check::finite("distance", distance)).and_then(|distance_m| {
            let (id, registry) = (self.base().instance_id(), self.registry.clone());
            let path = self.model().path();
            let (opening, ahead_m) = registry.openings().next(id, path, distance_m, reverse)?;
            let junction = Gd::<Node3D>::try_from_instance_id(opening.junction).ok()?;
            Some(vdict! { "junction" => &junction, "arm" => opening.arm as i64, "ahead" => ahead_m })
        });
        next.unwrap_or_default()
    }
}

impl RoadGenerator {
    pub fn algorithm(&self) -> Algorithm {
        self.properties.algorithm
    }

    /// The chosen algorithm's properties.
    pub fn values(&self) -> &AlgorithmValues<Gd<Material>> {
        self.properties.chosen()
    }

    /// The path and shape, with every edit so far. It runs no script, since the node that asks is
    /// borrowed.
    pub fn model(&mut self) -> &Road {
        self.update_model();
        &self.model
    }

    /// From the road's space to the scene's, in 64 bits.
    pub fn scene_pose(&mut self) -> DAffine3 {
        self.follow_transform();
        self.pose.scene_pose()
    }

    /// From the road's space to true positions.
    pub fn true_pose(&mut self) -> DAffine3 {
        self.follow_transform();
        self.pose.true_pose()
    }

    /// The road as a junction sees it.
    pub fn for_junction(&mut self) -> JunctionRoad {
        let (pose, markings) = (self.true_pose(), self.values().markings(paints_lines));
        JunctionRoad::new(self.model(), pose, markings)
    }

    /// The ground beside it. Its sight is the draw distance, which is infinite with no terrain.
    pub fn slope_profile(&self) -> SlopeProfile {
        let is_limited = self.draw_distance > 0.0 && self.get_terrain().is_some();
        let sight_m = if is_limited {
            self.draw_distance
        } else {
            f64::INFINITY
        };
        SlopeProfile {
            sight_m,
            ..self.slopes
        }
    }

    pub fn output_settings(&self) -> OutputSettings {
        let (values, label) = (self.values(), |name| StringName::from(name).to_variant());
        OutputSettings {
            materials: self.materials.clone(),
            collision: self.collision_enabled.then(|| RoadCollision {
                layer: self.collision_layer as u32,
                mask: self.collision_mask as u32,
                surface: output::custom_surface(&self.base()).unwrap_or(label(&values.surface)),
                shoulder_surface: label(&values.appearance.shoulder_surface),
            }),
            terrain: self.get_terrain().map(|terrain| terrain.instance_id()),
            slopes: self.slope_profile(),
        }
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

    /// `value`, or 0 with an error.
    fn checked(&self, name: &'static str, value: f64) -> f64 {
        self.accept(check::finite(name, value)).unwrap_or_default()
    }
}
