//! The node's properties and methods.

use backroads_base::{InvalidValue, check};
use backroads_road::WayPoint;
use backroads_road::endless::EndlessSettings;
use glam::DAffine3;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::laying::Laying;
use crate::compat::{copied_links, free_guard};
use crate::convert::IntoGodot;
use crate::origin;
use crate::support::node_link::NodeLink;
use crate::support::{report, thread_group};
use crate::vehicle::properties::{Setting, checked_class};

impl Setting<i64> for i64 {
    fn shown(&self) -> i64 {
        *self
    }

    fn read(
        _: &'static str,
        value: i64,
        _: Option<std::ops::RangeInclusive<f64>>,
    ) -> Result<i64, InvalidValue> {
        Ok(value)
    }
}

checked_class! {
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
        /// What the road is laid round, usually the player's car. Empty means the current camera.
        #[export]
        #[var(get, set)]
        target: PhantomVar<Option<Gd<Node3D>>>,
        /// Puts [member target] on the nearest part of the road, if it is not on it, when the game
        /// starts and when a change moves the road from under it.
        #[export]
        #[init(val = true)]
        pub(super) place_target: bool,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,

        pub(super) target_link: Option<NodeLink>,
        pub(super) settings: EndlessSettings,
        #[init(val = 2000.0)]
        pub(super) reach_m: f64,
        pub(super) laying: Laying,
    }
    settings {
        /// How much road there is ahead of the target, and behind it, in metres. Raise it with
        /// [member RoadGenerator.draw_distance] if you can see the road end.
        #[export(range = (200.0, 10000.0, 1.0, suffix = "m"))]
        lay_distance: f64 => reach_m in 200.0..=10_000.0;
        /// Picks one of the roads that suit the land.
        #[export_group(name = "Course")]
        #[export]
        seed: i64 => settings.seed;
        /// How much the road winds. At 0 it bends only where the land makes it; 1 is a rally stage.
        #[export(range = (0.0, 1.0, 0.01))]
        twistiness: f64 => settings.twistiness in EndlessSettings::TWISTINESS;
        /// The steepest rise over run: 0.04 for a motorway, 0.15 for a mountain lane. A lower one
        /// needs deeper cuttings and more bridges.
        #[export(range = (0.02, 0.25, 0.005))]
        max_grade: f64 => settings.max_grade in EndlessSettings::GRADES;
        /// The tightest bend, in metres. A car takes 30 m at about 50 km/h, and 400 m at 180 km/h.
        #[export(range = (20.0, 400.0, 1.0, suffix = "m"))]
        min_radius: f64 => settings.min_radius_m in EndlessSettings::RADII_M;
        /// How far the tightest bends lean inward.
        #[export(range = (0.0, 15.0, 0.1, suffix = "°"))]
        max_bank_degrees: f64 => settings.max_bank_degrees in EndlessSettings::BANKS_DEGREES;
        /// The height in metres past which an embankment becomes a bridge. Over water the road
        /// always is one. Lower it for more viaducts.
        #[export(range = (2.0, 1000.0, 0.5, exp, suffix = "m"))]
        bridge_height: f64 => settings.bridge_height_m in EndlessSettings::BRIDGE_HEIGHTS_M;
    }
    members {
        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        pub fn get_target(&self) -> Option<Gd<Node3D>> {
            self.target_link.as_ref()?.get()
        }

        #[func]
        pub fn set_target(&mut self, value: Option<Gd<Node3D>>) {
            self.target_link = value.is_some().then(|| NodeLink::to(value));
        }
    }
}

#[godot_api]
impl INode for RoadGeneratorEndless {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        self.notice(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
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
            None => report::error(&self.to_gd(), "`jump_to` has nothing to move: set `target`"),
        }
    }

    /// How many metres out the target is.
    #[func]
    pub fn get_distance(&self) -> f64 {
        self.followed_m().unwrap_or(self.laying.centre_m).z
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
            pose.translation -= origin::position_m(road.upcast_ref());
        }
        pose.into_godot()
    }

    /// Whether the last physics tick left nothing more to lay. The road near the target never
    /// needs waiting for.
    #[func]
    pub fn is_settled(&self) -> bool {
        self.laying.is_settled
    }

    /// What is wrong with its set-up, each with its cure. The editor shows the same.
    #[func]
    pub fn get_setup_warnings(&self) -> PackedStringArray {
        self.problems().into_iter().map(GString::from).collect()
    }
}

impl RoadGeneratorEndless {
    fn settings_changed(&mut self) {
        self.laying.is_settled = false;
    }

    fn reach_m_changed(&mut self) {
        self.laying.is_settled = false;
    }

    fn true_pose_at(&mut self, distance: f64) -> DAffine3 {
        let point = self.point_at(distance);
        point.map_or(DAffine3::IDENTITY, |point| self.laying.true_pose(&point))
    }

    /// `None`, with an error, where there is no such place.
    fn point_at(&mut self, distance: f64) -> Option<WayPoint> {
        let found = check::finite("distance", distance).map_err(|error| error.to_string());
        let found = found.and_then(|distance_m| {
            let mut road = self.usable_road()?;
            let window = self.laying.update_plan(&mut road, self.settings);
            Ok(window.plan().point_at(distance_m).ok_or(Self::OUTSIDE)?)
        });
        found
            .inspect_err(|problem| report::error(&self.to_gd(), problem))
            .ok()
    }
}
