//! The router's properties. Its methods are in `requests.rs`.

use backroads_base::check;
use backroads_road::alignment::{DesignLimits, EFFORTS};
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::requests::Pending;
use super::route::RoadGeneratorRoute;
use crate::compat::{copied_links, free_guard};
use crate::road::{RoadGenerator, locked};
use crate::support::node_link::NodeLink;
use crate::support::{report, thread_group};
use crate::vehicle::properties::{Choice, checked_class};

/// How much of an end's node the road must meet.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fit {
    #[default]
    Place,
    Heading,
    Pose,
}

impl Choice for Fit {
    const OPTIONS: &[Self] = &[Self::Place, Self::Heading, Self::Pose];
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub limits: DesignLimits,
    pub max_bank_degrees: f64,
    pub effort: f64,
    pub start_fit: Fit,
    pub goal_fit: Fit,
}

impl Default for Settings {
    fn default() -> Self {
        let limits = DesignLimits::default();
        Self {
            limits,
            max_bank_degrees: limits.max_bank_rad.to_degrees().round(),
            effort: 1.0,
            start_fit: Fit::Place,
            goal_fit: Fit::Place,
        }
    }
}

checked_class! {
    /// Finds a road from one place to another over a [QuadTreeTerrain], and lays it in a
    /// [RoadGenerator] as ordinary way points.
    ///
    /// Make it a child of a road that has a [member RoadGenerator.terrain], set [member start]
    /// and [member goal], and press Find Route or call [method find_route]. The road goes round
    /// water, gets hairpins on steep ground, and moves as little earth as its length is worth.
    /// The search runs on workers, and the same settings always give the same road.
    pub struct RoadGeneratorRouter: Node {
        /// The road to lay, whose terrain, width, shoulders, verge and slopes the route suits.
        /// While it is empty, the parent is used.
        #[export]
        #[var(get, set)]
        road: PhantomVar<Option<Gd<RoadGenerator>>>,
        /// Any node that marks where the road starts, such as a [Marker3D] or another road's
        /// last way point.
        #[export]
        #[var(get, set)]
        start: PhantomVar<Option<Gd<Node3D>>>,
        /// Any node that marks where the road ends, up to 100 km away.
        #[export]
        #[var(get, set)]
        goal: PhantomVar<Option<Gd<Node3D>>>,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,

        pub(super) road_link: NodeLink,
        pub(super) end_links: [NodeLink; 2],
        pub(super) settings: Settings,
        accepted: Settings,
        pub(super) pending: Option<Pending>,
        shown_warnings: PackedStringArray,
    }
    settings {
        /// How much of [member start] the road meets: one of the `FIT_` constants.
        #[export(enum = (Place, Heading, Pose))]
        start_fit: i64 => settings.start_fit;
        /// How much of [member goal] the road meets: one of the `FIT_` constants.
        #[export(enum = (Place, Heading, Pose))]
        goal_fit: i64 => settings.goal_fit;

        #[export_group(name = "Limits")]
        /// The steepest climb or descent, as rise over run: 0.06 for a highway, 0.1 for a
        /// mountain pass, 0.2 for a track. Lower values give longer roads with more hairpins.
        #[export(range = (0.005, 0.5, 0.005))]
        max_grade: f64 => settings.limits.max_grade;
        /// The tightest bend of the centre line, in metres: 12 m for hairpins, 400 m for a highway.
        /// It is never under three quarters of the road's width in a bend.
        #[export(range = (5.0, 2000.0, 0.5, exp, suffix = "m"))]
        min_radius: f64 => settings.limits.min_radius_m;
        /// The tightest crest or dip, in metres. A car takes off from a crest of 300 m at 195 km/h.
        /// Raise it for a faster road, at the price of more earthwork.
        #[export(range = (20.0, 20000.0, 1.0, exp, suffix = "m"))]
        min_vertical_radius: f64 => settings.limits.min_vertical_radius_m;
        /// The deepest that the centre line may lie below the ground, in metres. Hairpins on a
        /// steep hillside need about as much as [member min_radius].
        #[export(range = (0.5, 500.0, 0.5, exp, suffix = "m"))]
        max_cut: f64 => settings.limits.max_cut_m;
        /// The highest that the centre line may stand above the ground, in metres. Lower it for a
        /// road that keeps nearer the ground.
        #[export(range = (0.5, 500.0, 0.5, exp, suffix = "m"))]
        max_fill: f64 => settings.limits.max_fill_m;
        /// The longest bridge over water, in metres. It must be about 30 m more than the water is
        /// wide. At 0 the road always goes round.
        #[export(range = (0.0, 10000.0, 1.0, exp, suffix = "m"))]
        max_bridge_length: f64 => settings.limits.max_bridge_m;

        #[export_group(name = "Style")]
        /// How much earthwork counts against length. At 1, a metre more of road is worth 50 m³
        /// less. Lower it for a more direct road, and raise it for one that hugs the ground.
        #[export(range = (0.0, 10.0, 0.05))]
        earthwork_weight: f64 => settings.limits.earthwork_weight;
        /// The bank that tight bends approach. A bend of 120 m radius has half of it.
        #[export(range = (0.0, 20.0, 0.1, suffix = "°"))]
        max_bank_degrees: f64 => settings.max_bank_degrees;
        /// The share of its width by which the road may widen in tight bends. Raise it if long
        /// vehicles cut the hairpins.
        #[export(range = (0.0, 1.0, 0.01))]
        widening: f64 => settings.limits.widening;
        /// Scales how much the search tries before it settles or gives up. Raise it where a
        /// route that should exist is not found, and lower it for a quicker answer.
        #[export(range = (0.1, 10.0, 0.1))]
        effort: f64 => settings.effort;
    }
    members {
        /// The road ends on the ground under or over the node, facing any way.
        #[constant]
        const FIT_PLACE: i64 = 0;
        /// It also runs along the node's +Z, seen from above.
        #[constant]
        const FIT_HEADING: i64 = 1;
        /// It also takes the node's height and pitch, to carry on from another road.
        #[constant]
        const FIT_POSE: i64 = 2;

        /// The search has come further. [param progress] runs from 0 to 1.
        #[signal]
        pub fn progressed(progress: f64);
        /// A search has ended, for whatever reason. It follows that route's own
        /// [signal RoadGeneratorRoute.finished].
        #[signal]
        fn finished(route: Gd<RoadGeneratorRoute>);

        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        fn get_road(&self) -> Option<Gd<RoadGenerator>> {
            self.road_link.get()
        }

        #[func]
        fn set_road(&mut self, value: Option<Gd<RoadGenerator>>) {
            self.road_link = NodeLink::to(value);
        }

        #[func]
        fn get_start(&self) -> Option<Gd<Node3D>> {
            self.end_links[0].get()
        }

        #[func]
        fn set_start(&mut self, value: Option<Gd<Node3D>>) {
            self.end_links[0] = NodeLink::to(value);
        }

        #[func]
        fn get_goal(&self) -> Option<Gd<Node3D>> {
            self.end_links[1].get()
        }

        #[func]
        fn set_goal(&mut self, value: Option<Gd<Node3D>>) {
            self.end_links[1] = NodeLink::to(value);
        }
    }
}

#[godot_api]
impl INode for RoadGeneratorRouter {
    fn on_notification(&mut self, what: NodeNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        match what {
            NodeNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            NodeNotification::INTERNAL_PROCESS => self.step(),
            NodeNotification::EXIT_TREE => self.interrupt(),
            NodeNotification::Unknown(locked::RESUME) => locked::resume(self),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(self, self.get_setup_warnings())
    }
}

impl RoadGeneratorRouter {
    fn step(&mut self) {
        self.follow_search();
        if Engine::singleton().is_editor_hint() {
            // They depend on other nodes, which do not say when they change.
            let warnings = self.get_setup_warnings();
            if warnings != self.shown_warnings {
                self.shown_warnings = warnings;
                self.base_mut().update_configuration_warnings();
            }
        } else if self.pending.is_none() {
            self.base_mut().set_process_internal(false);
        }
    }

    fn settings_changed(&mut self) {
        let settings = &mut self.settings;
        settings.limits.max_bank_rad = settings.max_bank_degrees.to_radians();
        let effort = check::within("effort", settings.effort, EFFORTS);
        match effort.and(settings.limits.check()) {
            Ok(()) => self.accepted = self.settings,
            Err(error) => {
                self.settings = self.accepted;
                report::error(&self.to_gd(), error);
            }
        }
    }
}
