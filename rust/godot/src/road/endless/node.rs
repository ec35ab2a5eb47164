//! The endless road's properties and methods.

use backroads_base::check;
use backroads_jobs::Task;
use backroads_road::WayPoint;
use backroads_road::endless::{EndlessSettings, EndlessStreamer};
use glam::DAffine3;

use super::streaming::OUTSIDE;
use crate::convert::IntoGodot;
use crate::support::prelude::*;
use crate::terrain::UncutTerrain;
use crate::world;

class! {
    /// Makes its parent [RoadGenerator] a road without end, laid round a car and freed behind it.
    ///
    /// The road heads along the parent's +Z and -Z, so turn the parent to choose the way. It winds
    /// through the parent's [member RoadGenerator.terrain], or over level ground with none, and
    /// never crosses itself. The same seed, settings and land always give the same road. The
    /// parent gives its width and look, and its own path is ignored.
    ///
    /// A [i]distance[/i] here is in metres along the parent's Z, as the crow flies. Unlike one
    /// along the parent's path, it names the same place for ever.
    pub struct RoadGeneratorEndless: Node {
        pub(super) target_link: NodeLink,
        pub(super) settings: EndlessSettings,
        pub(super) streamer: EndlessStreamer<UncutTerrain>,
        /// The road that has the streamer's way points.
        pub(super) laid_road: NodeLink,
        /// The terrain whose land the streamer has.
        pub(super) terrain: NodeLink,
        pub(super) planning: Task<()>,
    }
    properties() {
        /// What the road is laid round, usually the player's car. Empty means the current camera.
        #[export]
        target: Option<Gd<Node3D>> => target_link;
        /// Puts [member target] on the nearest part of the road, if it is not on it, when the game
        /// starts and when a change moves the road from under it.
        #[export]
        place_target: bool = true;
    }
    properties(then: unsettle) {
        /// How much road there is ahead of the target, and behind it, in metres. Raise it with
        /// [member RoadGenerator.draw_distance] if you can see the road end.
        #[export(range = (200.0, 10000.0, 1.0, suffix = "m"))]
        lay_distance: f64 = 2000.0, in 200.0..=10_000.0;
        /// Picks one of the roads that suit the land.
        #[export_group(name = "Course")]
        #[export]
        seed: i64 => settings.seed;
        /// How much the road winds. At 0 it bends only where the land makes it; 1 is a rally stage.
        #[export(range = (0.0, 1.0, 0.01))]
        twistiness: f64 => settings.twistiness, in EndlessSettings::TWISTINESS;
        /// The steepest rise over run: 0.04 for a motorway, 0.15 for a mountain lane. A lower one
        /// needs deeper cuttings and more bridges.
        #[export(range = (0.02, 0.25, 0.005))]
        max_grade: f64 => settings.max_grade, in EndlessSettings::GRADES;
        /// The tightest bend, in metres. A car takes 30 m at about 50 km/h, and 400 m at 180 km/h.
        #[export(range = (20.0, 400.0, 1.0, suffix = "m"))]
        min_radius: f64 => settings.min_radius_m, in EndlessSettings::RADII_M;
        /// How far the tightest bends lean inward.
        #[export(range = (0.0, 15.0, 0.1, suffix = "°"))]
        max_bank_degrees: f64 => settings.max_bank_degrees, in EndlessSettings::BANKS_DEGREES;
        /// The height in metres past which an embankment becomes a bridge. Over water the road
        /// always is one. Lower it for more viaducts.
        #[export(range = (2.0, 1000.0, 0.5, exp, suffix = "m"))]
        bridge_height: f64 => settings.bridge_height_m, in EndlessSettings::BRIDGE_HEIGHTS_M;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
    }
}

#[godot_api(secondary)]
impl RoadGeneratorEndless {
    /// Puts [member target] at rest in the rightmost lane, [param distance] metres out and heading
    /// on, and lays the road there at once. A [FloatingOrigin] goes along, and is needed past a few
    /// kilometres. A distance outside the world gives the road's end.
    #[func]
    pub fn jump_to(&mut self, distance: f64) {
        let Some(point) = self.point_at(distance) else {
            return;
        };
        match self.followed_node() {
            Some(target) => self.put_on_road(target, point),
            None => self.error("`jump_to` has nothing to move: set `target`"),
        }
    }

    /// How many metres out the target is.
    #[func]
    pub fn get_distance(&self) -> f64 {
        self.followed_m().unwrap_or(self.streamer.centre_m()).z
    }

    /// The true X, Y and Z of the middle of the road, within 6 m of [param distance] metres out,
    /// whether it is laid there or not. Pass them to [method FloatingOrigin.teleport].
    #[func]
    pub fn get_true_position_at(&mut self, distance: f64) -> PackedFloat64Array {
        self.true_pose_at(distance).translation.to_array().into()
    }

    /// The pose in the scene of the same place as [method get_true_position_at]. It faces along
    /// +Z, so turn a vehicle half round to start it there. Far from the scene's zero its position
    /// is coarse, but its basis is exact.
    #[func]
    pub fn get_global_pose_at(&mut self, distance: f64) -> Transform3D {
        let mut pose = self.true_pose_at(distance);
        if let Some(road) = self.road() {
            pose.translation -= world::origin_m(road.upcast_ref());
        }
        pose.into_godot()
    }

    /// Whether the last physics tick left nothing more to lay. The road near the target never
    /// needs waiting for.
    #[func]
    pub fn is_settled(&self) -> bool {
        self.streamer.is_settled
    }
}

impl RoadGeneratorEndless {
    fn unsettle(&mut self) {
        self.streamer.is_settled = false;
    }

    fn true_pose_at(&mut self, distance: f64) -> DAffine3 {
        let point = self.point_at(distance);
        point.map_or(DAffine3::IDENTITY, |point| self.streamer.true_pose(&point))
    }

    /// `None`, with an error, where there is no such place.
    fn point_at(&mut self, distance: f64) -> Option<WayPoint> {
        let distance_m = self.accept(check::finite("distance", distance))?;
        let mut road = self.accept(self.usable_road())?;
        self.read_road(&mut road);
        let point = self.streamer.point_at(distance_m);
        self.accept(point.ok_or(OUTSIDE))
    }
}
