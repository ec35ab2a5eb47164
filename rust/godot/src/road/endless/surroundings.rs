//! The road node and the terrain, as an endless road's plan needs them.

use std::sync::Arc;

use backroads_road::endless::LocalLand;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use godot::prelude::*;

use crate::origin;
use crate::road::RoadGenerator;
use crate::terrain::UncutTerrain;

/// All that decides an endless road, but for its node's own properties.
#[derive(Default)]
pub struct Surroundings {
    /// From the road's space to true positions.
    pub pose: DAffine3,
    site: Option<UncutTerrain>,
    terrain: Option<InstanceId>,
}

impl Surroundings {
    /// Catches up with `road`, and says whether the country under it has changed.
    pub fn follow(&mut self, road: &mut Gd<RoadGenerator>) -> bool {
        let mut pose = road.bind_mut().scene_pose();
        // Far from the scene's zero, a node that is read again may seem to have moved a little.
        let rounding_m = 1e-4 + f64::from(f32::EPSILON) * pose.translation.length();
        pose.translation += origin::position_m(road.upcast_ref());
        let has_moved = !(pose.matrix3.abs_diff_eq(self.pose.matrix3, 1e-6)
            && (pose.translation).abs_diff_eq(self.pose.translation, rounding_m));
        let has_moved = has_moved && pose.is_finite();
        if has_moved {
            self.pose = pose;
        }
        let terrain = road.bind().get_terrain();
        let mut has_other_land = false;
        if terrain.is_some() || !self.has_lost_terrain() {
            self.terrain = terrain.as_ref().map(Gd::instance_id);
            let site = terrain.map(|mut terrain| terrain.bind_mut().uncut());
            has_other_land = site != self.site;
            self.site = site;
        }
        has_other_land || (has_moved && self.site.is_some())
    }

    /// Whether the terrain was freed. Its land is kept, so that the road stays under the car.
    pub fn has_lost_terrain(&self) -> bool {
        self.terrain.is_some_and(|id| !id.lookup_validity())
    }

    /// Whether the road's node is tilted or scaled, which lifts the road off its terrain.
    pub fn is_askew(&self) -> bool {
        let upright = DMat3::from_rotation_y(self.heading_rad());
        self.site.is_some() && !self.pose.matrix3.abs_diff_eq(upright, 1e-5)
    }

    pub fn country(&self) -> LocalLand {
        let on = |site| LocalLand::new(Arc::new(site), self.pose.translation, self.heading_rad());
        self.site.clone().map(on).unwrap_or_default()
    }

    /// A true position in the road's space, if it has one there.
    pub fn localised_m(&self, position_m: DVec3) -> Option<DVec3> {
        let local_m = self.pose.matrix3.inverse() * (position_m - self.pose.translation);
        local_m.is_finite().then_some(local_m)
    }

    fn heading_rad(&self) -> f64 {
        let forward = self.pose.matrix3.z_axis;
        DVec2::new(forward.z, forward.x).to_angle()
    }
}
