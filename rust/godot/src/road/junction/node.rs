//! The junction's properties.

use backroads_road::PoseTracker;
use backroads_road::junction::{JunctionModel, JunctionSettings, StopLines};
use godot::classes::Material;

use super::generated_nodes::{JunctionNodes, JunctionStyle};
use crate::compat::collection::Objects;
use crate::road::registry::RoadRegistry;
use crate::road::{RoadChange, RoadGenerator};
use crate::support::changes::Dirty;
use crate::support::prelude::*;
use crate::support::properties::Choice;

impl Choice for StopLines {
    const OPTIONS: &[Self] = &[Self::None, Self::Right, Self::Left];
}

class! {
    /// A T junction, crossroads or fork where [RoadGenerator]s meet.
    ///
    /// Put it where roads cross, where one ends on another, or where their ends come together. It
    /// opens a gap in each, and fills the gaps with one surface that has rounded corners and the
    /// roads' own shoulders, kerbs, lines and collision. It follows their edits, and leaves them
    /// whole when it goes. [method RoadGenerator.create_junctions] adds all that a road needs.
    pub struct RoadGeneratorJunction: Node3D {
        pub(super) settings: JunctionSettings,
        pub(super) changes: Dirty<RoadChange>,
        pub(super) registry: RoadRegistry,
        pub(super) pose: PoseTracker,
        pub(super) model: JunctionModel<InstanceId>,
        pub(super) style: JunctionStyle,
        /// `None` while they are being made, when the user's code may run.
        #[init(val = Some(JunctionNodes::default()))]
        pub(super) nodes: Option<JunctionNodes>,
        pub(super) join_warnings: Vec<String>,
    }
    properties(then: settings_changed) {
        /// The roads to join, wherever they meet. If they do so twice, it takes the place nearest
        /// to this node. The first that runs through is the major road, which keeps its shape and
        /// its lines. While this is empty, it joins every Road and Wood Board within
        /// [member reach] of this node, and the widest is the major one.
        #[export]
        roads: Objects<RoadGenerator>, get Self::lend_roads;
        /// The material of its lanes, whose texture coordinates are metres along X and Z. Empty
        /// gives the major road's. Set it where that road's texture has lines in it.
        #[export]
        material: Option<Gd<Material>>;
        /// The built-in surface that tyres find on its lanes. Empty gives the major road's. For
        /// one of your own, give this node the metadata `backroads_surface`.
        #[export]
        surface(hint = ENUM_SUGGESTION, hint_string = "tarmac,dirt,gravel,grass,rock,sand,snow,ice,wood,metal"):
            StringName, set Self::use_surface;
        /// How near a road must come, seen from above, in metres. Raise it for ends that stop
        /// further off, and lower it to leave out a road that passes by. Flyovers are always left
        /// out.
        #[export(range = (0.5, 50.0, 0.1, or_greater, suffix = "m"))]
        reach: f64 => settings.reach_m, in 0.1..=200.0;
        /// The radius of the lanes' edge round a square corner, in metres: 4 m in a town, 6 m for
        /// cars and 12 m for lorries. Sharper corners, and roads that are too short, take less.
        #[export(range = (0.0, 30.0, 0.1, suffix = "m"))]
        corner_radius: f64 => settings.corner_radius_m, in 0.0..=50.0;
        /// The side on which traffic drives, which is where a minor road has its stop line: one
        /// of the `STOP_LINES_` constants.
        #[export(enum = (None, Right, Left))]
        stop_lines: i64 => settings.stop_lines;
    }
    hidden {
        unnamed_links: VarDictionary, get copied_links::paths, set copied_links::restore;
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
    }
}

impl RoadGeneratorJunction {
    pub(super) fn settings_changed(&self) {
        self.changes.mark(RoadChange::Settings);
    }

    /// A script may change the list that it gets, so that is read again.
    fn use_surface(&mut self, name: StringName) -> Result<(), String> {
        if !name.is_empty() {
            crate::surface::check_name("surface", &name.to_string())?;
        }
        self.surface = name;
        Ok(())
    }

    fn lend_roads(&self) -> Objects<RoadGenerator> {
        self.settings_changed();
        self.roads.clone()
    }
}
