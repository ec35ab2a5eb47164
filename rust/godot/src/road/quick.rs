//! The quick functions, and the ways in which way points are made.

use backroads_road::{MeshPiece, ShapeWarning, SurveyPoint, WayPoint};
use godot::classes::{Engine, ResourceSaver};
use godot::global::Error;
use godot::prelude::*;

use super::endless::RoadGeneratorEndless;
use super::generator::RoadGenerator;
use super::junction::RoadGeneratorJunction;
use super::roster::Roster;
use super::way_point::RoadGeneratorWayPoint;
use super::{layer, piece};
use crate::compat::free_guard;
use crate::convert::{IntoCore, IntoGodot};
use crate::support::report;

/// Way points that a road is known to build whole.
pub struct Replacement {
    points: Vec<WayPoint>,
    is_closed: bool,
    pub segments: i64,
}

#[godot_api(secondary)]
impl RoadGenerator {
    /// Adds a copy of this road as its next sibling, placed and turned to continue it. The copy
    /// starts at this one's end width, concave, radius and V. A road with no parent, or the root
    /// of the edited scene, can have no sibling, and gives `null`.
    #[func(gd_self, rename = clone)]
    pub fn add_clone(mut this: Gd<Self>) -> Option<Gd<Self>> {
        let Some(mut parent) = this.get_parent().filter(|_| !is_edited_root(&this)) else {
            report::error(
                &this,
                "a clone is a sibling, so put the road under another node first",
            );
            return None;
        };
        if !layer::takes_children(&mut parent) {
            report::error(&this, "call `clone` from its parent's `_ready`, or later");
            return None;
        }
        let mut copy = this.duplicate_node();
        copy.bind_mut().continue_from(&mut this.bind_mut());
        parent.add_child_ex(&copy).force_readable_name(true).done();
        parent.move_child(&copy, this.get_index() + 1);
        if let Some(owner) = this.get_owner() {
            adopt(copy.clone().upcast(), &owner);
        }
        Some(copy)
    }

    /// Adds a way point at each cross-section, with its posture and width, and sets
    /// [member segments] to 1, so that the shape stays and can then be edited point by point.
    #[func]
    pub fn create_way_points(&mut self) {
        let model = self.model();
        if !model.settings().algorithm.is_swept() {
            return report::warning(&self.to_gd(), "Corner and Custom Script take no way points");
        } else if model.follows_way_points() {
            return report::warning(&self.to_gd(), "it already follows way points");
        }
        let points = model.path().rings().map(|ring| WayPoint {
            position_m: ring.position_m,
            rotation: ring.rotation,
            scale: ring.scale,
            auto_heading: false,
            starts_section: false,
            is_bridge: false,
        });
        let points: Vec<_> = points.collect();
        if !self.takes_way_points() {
            return;
        }
        self.add_way_points(&points);
        self.set_segments(1);
        self.set_closed_path(false);
    }

    /// Saves what is drawn as one [ArrayMesh] in this node's space, with a surface for each
    /// material. [param path] ends in `.res`, `.tres` or `.mesh`.
    #[func]
    pub fn save_mesh(&mut self, path: GString) -> Error {
        self.update_model_by_script();
        let mut whole = MeshPiece::default();
        self.model()
            .build()
            .pieces
            .iter()
            .for_each(|piece| whole.append(piece));
        if whole.surfaces.is_empty() {
            report::error(&self.to_gd(), "there is no mesh to save; see its warnings");
            return Error::ERR_UNCONFIGURED;
        }
        let mesh = piece::mesh(&whole, &mut self.built.palette);
        let outcome = {
            // The editor answers a save, and may look at this node meanwhile.
            let _unbound = free_guard::open(self);
            ResourceSaver::singleton().save_ex(&mesh).path(&path).done()
        };
        if outcome == Error::ERR_FILE_UNRECOGNIZED {
            report::error(
                &self.to_gd(),
                format!("\"{path}\" must end in .res, .tres or .mesh"),
            );
        }
        outcome
    }
}

impl RoadGenerator {
    /// Whether way points can be added now. If not, it says when.
    pub fn takes_way_points(&mut self) -> bool {
        let is_able = layer::takes_children(&mut self.base_mut());
        if !is_able {
            report::error(
                &self.to_gd(),
                "add way points from its own `_ready`, or later",
            );
        }
        is_able
    }

    /// The way points for `points`, and the first of `segments` with which all of them would be
    /// built. It changes nothing.
    pub fn plan_way_points(
        &mut self,
        points: &[SurveyPoint],
        is_closed: bool,
        segments: impl IntoIterator<Item = i64>,
    ) -> Result<Replacement, ShapeWarning> {
        let mut points = WayPoint::from_survey(points, is_closed);
        if !self.store.algorithm.is_slab() {
            // A road's width would multiply a rail or a tube.
            points.iter_mut().for_each(|point| point.scale = 1.0);
        }
        let mut problem = ShapeWarning::TooLarge;
        for segments in segments {
            match self.model().check_way_points(&points, is_closed, segments) {
                Ok(()) => {
                    return Ok(Replacement {
                        points,
                        is_closed,
                        segments,
                    });
                }
                Err(warning) => problem = warning,
            }
        }
        Err(problem)
    }

    /// Frees the way points among its children, and follows curves through new ones.
    pub fn replace_way_points(&mut self, replacement: &Replacement) {
        self.remove_way_points();
        self.add_way_points(&replacement.points);
        self.set_use_curve(true);
        self.set_closed_path(replacement.is_closed);
        self.set_segments(replacement.segments);
    }

    /// Why it would not follow way points, whichever they were.
    pub fn way_point_problem(&self) -> Option<&'static str> {
        let is_endless = |child: Gd<Node>| {
            !child.is_queued_for_deletion() && child.try_cast::<RoadGeneratorEndless>().is_ok()
        };
        if !self.store.algorithm.is_swept() {
            Some("the road's algorithm takes no way points: choose another")
        } else if self.base().get_children().iter_shared().any(is_endless) {
            Some("the road is endless, and ignores way points: use another road")
        } else {
            None
        }
    }

    fn remove_way_points(&mut self) {
        let children: Vec<_> = self.way_point_children().collect();
        let _unbound = free_guard::open(self);
        children
            .into_iter()
            .rev()
            .map(Gd::upcast)
            .for_each(layer::discard);
    }

    /// Adds `points` as children, and follows them and no others.
    fn add_way_points(&mut self, points: &[WayPoint]) {
        let has_others = self.way_point_children().next().is_some();
        let nodes: Vec<_> = points
            .iter()
            .map(RoadGeneratorWayPoint::from_point)
            .collect();
        let mut road = self.base_mut();
        // Godot neither saves nor copies a node that an instance of a scene owns.
        let edited = road
            .is_inside_tree()
            .then(|| road.get_tree().get_edited_scene_root());
        let this = road.clone().upcast::<Node>();
        let may_own =
            road.get_scene_file_path().is_empty() || edited.flatten().as_ref() == Some(&this);
        let owner = road.get_owner().or(may_own.then_some(this));
        for (index, mut node) in nodes.iter().cloned().enumerate() {
            node.set_name(&format!("WayPoint{index}"));
            road.add_child_ex(&node).force_readable_name(true).done();
            node.set_owner(owner.as_ref());
        }
        drop(road);
        self.set_auto_collect(!has_others);
        if has_others {
            self.set_way_points(nodes.into_iter().map(Some).collect());
        }
    }

    /// Call as it is packed. A road that made way points before it had an owner owns them itself,
    /// and its level would be saved without them.
    pub(super) fn hand_way_points_to_owner(&self) {
        let road = self.base();
        let Some(owner) = road
            .get_owner()
            .filter(|_| road.get_scene_file_path().is_empty())
        else {
            return;
        };
        for mut point in self.way_point_children() {
            if point
                .get_owner()
                .is_some_and(|it| it.instance_id() == road.instance_id())
            {
                point.set_owner(&owner);
            }
        }
    }

    /// Makes this copy of `original` start where and as that ends.
    fn continue_from(&mut self, original: &mut Self) {
        let [start, end] = original.model().path().ends();
        let mut values = self.store.chosen().clone();
        values.shape = values.shape.continued(end.v);
        let outcome = self.store.set_all(&values);
        self.note_setting(outcome);
        // Godot's copy would share the original's variables.
        self.variables = original.variables.duplicate_deep().into();
        let pose =
            original.base().get_transform().into_core() * end.pose() * start.pose().inverse();
        self.base_mut().set_transform(pose.into_godot());
        // The original's junctions join the original.
        let copy = self.base_mut();
        let children = copy.get_children();
        let junctions = children
            .iter_shared()
            .map(Gd::try_cast::<RoadGeneratorJunction>);
        junctions.flatten().for_each(Gd::free);
        drop(copy);

        if !original.model().follows_way_points() {
            return;
        }
        if original.built.roster.has_outsiders {
            let nodes = original.built.roster.nodes().map(|node| node.to_variant());
            let (_, points) = Roster::gather(&original.base(), nodes, &original.inbox);
            self.set_way_points(Default::default());
            self.remove_way_points();
            self.add_way_points(&points);
        } else if !self.auto_collect {
            // It leaves out the entries that are empty.
            let listed = self.get_active_way_points();
            self.set_way_points(listed.iter_shared().map(Some).collect());
        }
        if let Some(mut first) = self.get_active_way_points().front() {
            let scale = first.get_scale();
            first.set_scale(Vector3::new(end.scale as f32, scale.y, scale.z));
        }
    }
}

fn is_edited_root(road: &Gd<RoadGenerator>) -> bool {
    Engine::singleton().is_editor_hint()
        && road.is_inside_tree()
        && road.get_tree().get_edited_scene_root() == Some(road.clone().upcast())
}

/// Gives `owner` to each node of a copy, but for those that an instanced scene brought.
fn adopt(mut node: Gd<Node>, owner: &Gd<Node>) {
    if node
        .get_owner()
        .is_none_or(|old| old.get_scene_file_path().is_empty())
    {
        node.set_owner(owner);
    }
    for child in node.get_children().iter_shared() {
        adopt(child, owner);
    }
}
