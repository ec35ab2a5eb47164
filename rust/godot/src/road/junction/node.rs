//! The node's properties. Its methods are in the files beside this one.

use backroads_road::junction::{JunctionSettings, StopLines};
use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::rebuild::Built;
use crate::compat::collection::Objects;
use crate::compat::{copied_links, free_guard};
use crate::road::RoadGenerator;
use crate::road::inbox::Inbox;
use crate::support::thread_group;
use crate::vehicle::properties::{Choice, checked_class};

impl Choice for StopLines {
    const OPTIONS: &[Self] = &[Self::None, Self::Right, Self::Left];
}

checked_class! {
    /// A T junction, crossroads or fork where [RoadGenerator]s meet.
    ///
    /// Put it where roads cross, where one ends on another, or where their ends come together. It
    /// opens a gap in each, and fills the gaps with one surface that has rounded corners and the
    /// roads' own shoulders, kerbs, lines and collision. It follows their edits, and leaves them
    /// whole when it goes. [method RoadGenerator.create_junctions] adds all that a road needs.
    pub struct RoadGeneratorJunction: Node3D {
        /// The roads to join, wherever they meet. If they do so twice, it takes the place nearest
        /// to this node. The first that runs through is the major road, which keeps its shape and
        /// its lines. While this is empty, it joins every Road and Wood Board within
        /// [member reach] of this node, and the widest is the major one.
        #[export]
        #[var(get, set)]
        pub(super) roads: Objects<RoadGenerator>,
        /// The material of its lanes, whose texture coordinates are metres along X and Z. Empty
        /// gives the major road's. Set it where that road's texture has lines in it.
        #[export]
        #[var(set)]
        pub(super) material: Option<Gd<Material>>,
        /// The built-in surface that tyres find on its lanes. Empty gives the major road's. For
        /// one of your own, give this node the metadata `backroads_surface`.
        #[export]
        #[var(set, hint = ENUM_SUGGESTION, hint_string = "tarmac,dirt,gravel,grass,rock,sand,snow,ice,wood,metal")]
        pub(super) surface: StringName,
        /// The paths of linked nodes that have no name of their own, which `duplicate()` needs.
        #[var(get = get_unnamed_links, set = set_unnamed_links, usage_flags = [STORAGE, INTERNAL])]
        _unnamed_links: PhantomVar<VarDictionary>,

        pub(super) options: JunctionSettings,
        pub(super) inbox: Inbox,
        pub(super) built: Built,
    }
    settings {
        /// How near a road must come, seen from above, in metres. Raise it for ends that stop
        /// further off, and lower it to leave out a road that passes by. Flyovers are always left
        /// out.
        #[export(range = (0.5, 50.0, 0.1, or_greater, suffix = "m"))]
        reach: f64 => options.reach_m in 0.1..=200.0;
        /// The radius of the lanes' edge round a square corner, in metres: 4 m in a town, 6 m for
        /// cars and 12 m for lorries. Sharper corners, and roads that are too short, take less.
        #[export(range = (0.0, 30.0, 0.1, suffix = "m"))]
        corner_radius: f64 => options.corner_radius_m in 0.0..=50.0;
        /// The side on which traffic drives, which is where a minor road has its stop line: one
        /// of the `STOP_LINES_` constants.
        #[export(enum = (None, Right, Left))]
        stop_lines: i64 => options.stop_lines;
    }
    members {
        /// Minor roads have no stop line.
        #[constant]
        const STOP_LINES_NONE: i32 = 0;
        /// Traffic keeps to the right.
        #[constant]
        const STOP_LINES_RIGHT: i32 = 1;
        /// Traffic keeps to the left.
        #[constant]
        const STOP_LINES_LEFT: i32 = 2;

        /// Emitted at the end of a frame in which it was rebuilt or taken down. Its arms may have
        /// new numbers.
        #[signal]
        fn generated();

        // A script may change a list that it gets, so the getter has it checked too.
        #[func]
        pub fn get_roads(&self) -> Objects<RoadGenerator> {
            self.inbox.post_settings();
            self.roads.clone()
        }

        #[func]
        pub fn set_roads(&mut self, value: Objects<RoadGenerator>) {
            let Some(value) = value.checked(&self.to_gd(), "roads") else {
                return;
            };
            self.roads = value;
            self.inbox.post_settings();
        }

        #[func(rename = _get_unnamed_links)]
        fn get_unnamed_links(&self) -> VarDictionary {
            copied_links::paths(self)
        }

        #[func(rename = _set_unnamed_links)]
        fn set_unnamed_links(&mut self, paths: VarDictionary) {
            copied_links::restore(self, &paths);
        }

        #[func]
        pub fn set_material(&mut self, value: Option<Gd<Material>>) {
            self.material = value;
            self.inbox.post_settings();
        }

        #[func]
        pub fn set_surface(&mut self, value: StringName) {
            self.surface = value;
            self.inbox.post_settings();
        }
    }
}

impl RoadGeneratorJunction {
    fn options_changed(&mut self) {
        self.inbox.post_settings();
    }
}

#[godot_api]
impl INode3D for RoadGeneratorJunction {
    fn on_notification(&mut self, what: Node3DNotification) {
        if thread_group::refuses(self, what) {
            return;
        }
        free_guard::notice(self, what);
        self.notice(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        thread_group::warned(
            self,
            self.built.warnings.iter().map(GString::from).collect(),
        )
    }
}
